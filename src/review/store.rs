//! Review's folder in a worktree's Git directory, and the lock on it.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use tempfile::TempDir;

use super::refused;
use super::repo::Repo;
use super::state::State;
use crate::{Error, Result, files};

const FOLDER: &str = "agent-session-relay";
const LOCK_FILE: &str = "lock";
const STATE_FILE: &str = "state.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    /// Shared with other readers.
    Read,
    /// A read that takes snapshots.
    Inspect,
    Change,
    /// A change that waits longer, since nobody is there to try again.
    Hook,
    /// A change that is let past an interrupted one.
    Recover,
}

impl Access {
    fn only_reads(self) -> bool {
        matches!(self, Self::Read | Self::Inspect)
    }
}

pub struct Store {
    pub repo: Repo,
    pub folder: PathBuf,
    /// As it was when the lock was taken.
    pub state: State,
    _lock: Option<File>,
    /// Where a reader puts its drafts and their objects. An agent's sandbox may keep all of `.git` read-only.
    scratch: Option<TempDir>,
}

/// Asks `is_done` until it says yes or the time is up.
pub fn wait_for(patience: Duration, mut is_done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let deadline = Instant::now() + patience;
    while !is_done()? {
        if Instant::now() >= deadline {
            return Ok(false);
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    Ok(true)
}

/// The state of the worktree that holds `folder`, with no lock and no Git. It is only ever replaced whole.
pub fn peek(folder: &Path) -> Result<Option<State>> {
    Repo::nearest_git_dir(folder).map(|git_dir| State::read(&git_dir.join(FOLDER).join(STATE_FILE))).transpose()
}

impl Store {
    pub fn open(cwd: &Path, access: Access) -> Result<Self> {
        let repo = Repo::open(cwd)?;
        let folder = repo.git_dir.join(FOLDER);
        // Looking at a repository that has never had a review leaves nothing in it.
        let has_lock = !access.only_reads() || folder.join(LOCK_FILE).exists();
        let lock = has_lock.then(|| lock(&folder, access)).transpose()?;
        let state = State::read(&folder.join(STATE_FILE))?;
        let scratch = (access == Access::Inspect && state.active.is_some()).then(|| scratch(&repo)).transpose()?;
        let store = Self { repo, folder, state, _lock: lock, scratch };
        if access != Access::Recover && store.journal_file().exists() {
            return Err(refused("An interrupted operation needs srelay recovery: run `srelay review recover`."));
        }
        if !access.only_reads() {
            // Drafts that a killed command left behind. One that stays does no harm.
            let _ = fs::remove_dir_all(store.drafts());
        }
        Ok(store)
    }

    pub fn save(&self, state: &State) -> Result<()> {
        files::write_json(&self.folder.join(STATE_FILE), state)
    }

    pub fn journal_file(&self) -> PathBuf {
        self.folder.join("transaction.json")
    }

    pub fn drafts(&self) -> PathBuf {
        self.scratch.as_ref().map_or_else(|| self.folder.join("drafts"), |scratch| scratch.path().into())
    }

    /// Where drafts put their objects, if not in the repository.
    pub fn scratch_objects(&self) -> Option<&Path> {
        self.scratch.as_ref().map(TempDir::path)
    }

    /// For what a session keeps outside Git's objects.
    pub fn session_folder(&self, id: &str) -> PathBuf {
        self.folder.join("sessions").join(id)
    }

    /// For a suspended session's exact files, in a folder named after the commit that holds them too.
    pub fn shelves(&self, id: &str) -> PathBuf {
        self.session_folder(id).join("files")
    }

    /// For files whose bytes no commit holds. Only the person removes them.
    pub fn kept(&self, name: &str) -> PathBuf {
        self.folder.join("kept").join(name)
    }
}

/// A folder of objects that borrows all of the repository's.
fn scratch(repo: &Repo) -> Result<TempDir> {
    let make = || {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("srelay-review-").tempdir()?;
        fs::create_dir(folder.path().join("info"))?;
        fs::write(folder.path().join("info/alternates"), &repo.objects)?;
        Ok(folder)
    };
    make().map_err(Error::io(&std::env::temp_dir()))
}

fn lock(folder: &Path, access: Access) -> Result<File> {
    let path = folder.join(LOCK_FILE);
    let file = if access.only_reads() {
        File::open(&path).map_err(Error::io(&path))?
    } else {
        fs::create_dir_all(folder).map_err(Error::io(folder))?;
        files::lock_file(&path)?
    };
    let patience = Duration::from_secs(if access == Access::Hook { 8 } else { 1 });
    let take = || match if access.only_reads() { file.try_lock_shared() } else { file.try_lock() } {
        Ok(()) => Ok(true),
        Err(TryLockError::WouldBlock) => Ok(false),
        Err(TryLockError::Error(error)) => Err(Error::io(&path)(error)),
    };
    match wait_for(patience, take)? {
        true => Ok(file),
        false => Err(refused("Another Relay command is running in this worktree; try again when it has finished.")),
    }
}
