//! The one look that an operation takes at the worktree, and the states of it that review refuses.

use std::time::Duration;

use super::local_files::LocalFiles;
use super::repo::{Blob, Head, NO_MODE, Repo, RepoPath, SUBMODULE_MODE, records, shown};
use super::shelf::holds;
use super::state::Session;
use super::store::{Store, wait_for};
use super::{base_rules, both, refused};
use crate::git::Git;
use crate::{Error, Result};

const OPERATIONS: &[&str] =
    &["MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer", "BISECT_START"];
/// Editors run Git all the time, and it holds these for a moment.
const LOCKS: &[&str] = &["index.lock", "HEAD.lock"];
const LOCK_PATIENCE: Duration = Duration::from_millis(500);

/// A tracked path that differs between `HEAD`, the index and the disk.
#[derive(Clone, Debug)]
pub struct Entry {
    pub path: RepoPath,
    pub is_staged: bool,
    /// Git's letter for how the disk differs from the index; a dot if it does not.
    pub on_disk: u8,
    pub head_mode: String,
    pub index: Blob,
    pub disk_mode: String,
}

impl Entry {
    pub fn is_submodule(&self) -> bool {
        self.index.mode == SUBMODULE_MODE || self.disk_mode == SUBMODULE_MODE
    }

    pub fn is_new(&self) -> bool {
        self.head_mode == NO_MODE
    }
}

#[derive(Debug, Default)]
pub struct Scan {
    pub head: Head,
    pub entries: Vec<Entry>,
    /// New files that are under review.
    pub untracked: Vec<RepoPath>,
    /// New files that are not, because they were once ignored.
    pub left_alone: Vec<RepoPath>,
    /// Files, and whole folders with a slash.
    pub ignored: Vec<RepoPath>,
    /// Repositories inside this one, with a slash, that are not its submodules.
    pub embedded: Vec<RepoPath>,
    /// Files on disk whose removal is staged and that Git now passes over.
    pub dropped: Vec<RepoPath>,
    /// Submodules that have uncommitted work of their own, which no snapshot can hold.
    pub busy_submodules: Vec<RepoPath>,
    /// The index's submodules, changed or not.
    pub submodules: Vec<RepoPath>,
}

/// `git`, allowed to note in its index which files it found unchanged, so that it need not read them again.
pub fn refreshing(git: Git<'_>) -> Git<'_> {
    git.with_variable("GIT_OPTIONAL_LOCKS", "1")
}

/// The first few, for a message.
pub fn some_of<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> String {
    let mut names: Vec<String> = paths.into_iter().take(6).map(|path| shown(path)).collect();
    names.iter_mut().skip(5).for_each(|name| *name = "…".into());
    names.join(", ")
}

pub fn require_checkpoint(head: &Head, session: &Session) -> Result<()> {
    if *head == session.checkpoint() {
        return Ok(());
    }
    Err(refused(format!(
        "HEAD changed outside Relay: it is at {}, not detached at the checkpoint {}. `srelay review recover` saves \
         your files on a branch and brings the review back. Suspend a review before you commit or switch.",
        head.name(),
        session.reviewed
    )))
}

pub fn require_no_operation(repo: &Repo) -> Result<()> {
    let present = |names: &[&str]| names.iter().map(|name| repo.git_dir.join(name)).find(|file| file.exists());
    if let Some(mark) = present(OPERATIONS) {
        return Err(refused(format!("A Git operation is in progress ({}); finish or abort it.", mark.display())));
    }
    wait_for(LOCK_PATIENCE, || Ok(present(LOCKS).is_none()))?;
    present(LOCKS).map_or(Ok(()), |lock| {
        Err(refused(format!("A Git command is in progress; if none is running, remove {}.", lock.display())))
    })
}

impl Scan {
    /// For a session that is active, through `git`, which may name a draft of the index.
    pub fn of_session(store: &Store, git: &Git, session: &Session) -> Result<(Self, LocalFiles)> {
        let (scan, local) = Self::as_it_is(store, git, session)?;
        require_checkpoint(&scan.head, session)?;
        if !scan.embedded.is_empty() {
            return Err(refused(format!(
                "A review cannot hold embedded repositories or new submodules: {}. Move it away or ignore it, or run \
                 `srelay review recover`, which leaves it out of the review.",
                some_of(&scan.embedded)
            )));
        }
        Ok((scan, local))
    }

    /// Wherever `HEAD` is, and whatever lies embedded.
    pub fn as_it_is(store: &Store, git: &Git, session: &Session) -> Result<(Self, LocalFiles)> {
        let mut local = LocalFiles::of(store, &session.id)?;
        let mut scan = Self::take(&store.repo, git, &local)?;
        local.extend(base_rules::ignored_at(store, &session.base_commit, &scan)?);
        scan.left_alone.extend(scan.untracked.extract_if(.., |path| local.contains(path)));
        scan.left_alone.sort();
        Ok((scan, local))
    }

    pub fn take(repo: &Repo, git: &Git, local: &LocalFiles) -> Result<Self> {
        require_no_operation(repo)?;
        #[rustfmt::skip]
        let status = [
            "status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all",
            "--ignored=matching", "--ignore-submodules=none",
        ];
        let (submodules, listed) = both(|| whole_index(git), || git.run(&status, b""))?;
        let mut scan = Self { submodules, ..Self::default() };
        records(&listed).try_for_each(|record| scan.read(record, local))?;

        let removed = scan.entries.iter().filter(|entry| !entry.index.exists() && !entry.is_new());
        let passed_over = removed.filter(|entry| scan.untracked.binary_search(&entry.path).is_err());
        scan.dropped = passed_over.map(|entry| entry.path.clone()).filter(|path| holds(&repo.top, path)).collect();
        Ok(scan)
    }

    fn read(&mut self, record: &[u8], local: &LocalFiles) -> Result<()> {
        match record {
            [b'?', b' ', path @ ..] if local.contains(path) => self.left_alone.push(path.to_vec()),
            [b'?', b' ', path @ ..] if path.ends_with(b"/") => self.embedded.push(path.to_vec()),
            [b'?', b' ', path @ ..] => self.untracked.push(path.to_vec()),
            [b'!', b' ', path @ ..] => self.ignored.push(path.to_vec()),
            [b'u', ..] => return Err(refused("The index has unmerged files; resolve the conflicts first.")),
            [b'#', ..] => match shown(record).splitn(3, ' ').collect::<Vec<_>>()[..] {
                [_, _, "(initial)" | "(detached)"] => {}
                [_, "branch.oid", commit] => self.head.commit = commit.into(),
                [_, "branch.head", branch] => self.head.branch = Some(format!("refs/heads/{branch}")),
                _ => {}
            },
            _ => self.read_entry(record)?,
        }
        Ok(())
    }

    fn read_entry(&mut self, record: &[u8]) -> Result<()> {
        let fields: Vec<&[u8]> = record.splitn(9, |byte| *byte == b' ').collect();
        let [b"1", &[staged, on_disk], submodule, head_mode, index_mode, disk_mode, _, index_id, path] = fields[..]
        else {
            return Err(Error::Git { command: "status".into(), reason: format!("it printed `{}`", shown(record)) });
        };
        let mut entry = Entry {
            path: path.to_vec(),
            is_staged: staged != b'.',
            on_disk,
            head_mode: shown(head_mode),
            index: Blob { mode: shown(index_mode), id: shown(index_id) },
            disk_mode: shown(disk_mode),
        };
        if entry.is_submodule() && entry.head_mode != SUBMODULE_MODE {
            self.embedded.push([path, b"/"].concat());
        }
        if let [b'S', moved, modified, untracked] = *submodule {
            if modified != b'.' || untracked != b'.' {
                self.busy_submodules.push(entry.path.clone());
            }
            if moved == b'.' && on_disk == b'M' {
                entry.on_disk = b'.';
            }
        }
        if entry.is_staged || entry.on_disk != b'.' {
            self.entries.push(entry);
        }
        Ok(())
    }

    pub fn has_staged(&self) -> bool {
        self.entries.iter().any(|entry| entry.is_staged)
    }

    pub fn unstaged(&self) -> impl Iterator<Item = &Entry> {
        self.entries.iter().filter(|entry| entry.on_disk != b'.')
    }

    /// If not, the files are what the index says. If so they may still be, once Git has converted their line endings.
    pub fn may_differ_from_index(&self) -> bool {
        self.unstaged().next().is_some() || !self.untracked.is_empty() || !self.dropped.is_empty()
    }

    /// Whether some content is in the index and nowhere else.
    pub fn has_staged_only(&self) -> bool {
        self.unstaged().any(|entry| entry.is_staged)
    }

    /// An intended addition shows as added on disk, or once its file is gone as deleted.
    pub fn may_intend_to_add(&self) -> bool {
        self.unstaged().any(|entry| matches!(entry.on_disk, b'A' | b'D'))
    }

    pub fn require_clean(&self) -> Result<()> {
        let changed = self.entries.iter().map(|entry| &entry.path).chain(&self.busy_submodules);
        let names = some_of(changed.chain(&self.untracked).chain(&self.embedded));
        if names.is_empty() {
            return Ok(());
        }
        let embedded = if self.embedded.is_empty() { "" } else { " Move or ignore embedded repositories." };
        Err(refused(format!("A clean workspace is required; commit, stash or discard: {names}.{embedded}")))
    }
}

/// Refuses an index that hides files from `status`, since a snapshot would miss their edits. Returns its submodules.
fn whole_index(git: &Git) -> Result<Vec<RepoPath>> {
    if git.text(&["config", "--type=bool", "--default=false", "core.sparseCheckout"])? == "true" {
        return Err(refused("Sparse checkouts cannot be reviewed; run `git sparse-checkout disable`."));
    }
    let listed = git.run(&["ls-files", "-z", "-v", "--stage"], b"")?;
    let path = |record: &[u8]| record.splitn(2, |byte| *byte == b'\t').last().unwrap_or_default().to_vec();
    let (mut submodules, mut start) = (Vec::new(), 0);
    for end in memchr::memchr_iter(0, &listed) {
        match &listed[start..end] {
            record @ [b'S' | b'a'..=b'z', ..] => {
                return Err(refused(format!(
                    "{} is marked assume-unchanged or skip-worktree, which hides its edits; clear that with \
                     `git update-index`.",
                    shown(&path(record))
                )));
            }
            record @ [_, _, b'1', b'6', ..] => submodules.push(path(record)),
            _ => {}
        }
        start = end + 1;
    }
    Ok(submodules)
}
