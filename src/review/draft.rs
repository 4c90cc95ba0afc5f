//! A private copy of the index, in which snapshots are built. Git does all the reading of files, so ignore rules,
//! attributes, filters and line endings are exactly its own.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::random_hex;
use super::repo::{Change, Repo, RepoPath, index_changes, nul_separated};
use super::scan::Scan;
use super::store::Store;
use crate::git::Git;
use crate::{Error, Result, files};

/// What we write in Git's `index.lock`, so that `recover` can tell one that we left from one that Git holds.
const OUR_LOCK: &[u8] = b"srelay review\n";

pub struct Draft<'a> {
    repo: &'a Repo,
    objects: Option<&'a Path>,
    pub file: PathBuf,
}

/// Keeps the time, by which Git knows that a file may have changed again in the second in which it was staged.
/// Returns `false` if there is no such index.
pub fn copy_index(from: &Path, to: &Path) -> Result<bool> {
    let mut source = match File::open(from) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(false),
        opened => opened.map_err(Error::io(from))?,
    };
    let mut copy = || {
        let mut target = File::create(to)?;
        io::copy(&mut source, &mut target)?;
        target.set_modified(source.metadata()?.modified()?)
    };
    copy().map(|()| true).map_err(Error::io(to))
}

pub fn remove_our_index_lock(repo: &Repo) -> Result<()> {
    let lock = repo.git_dir.join("index.lock");
    match fs::read(&lock) {
        Ok(content) if content == OUR_LOCK => fs::remove_file(&lock).map_err(Error::io(&lock)),
        _ => Ok(()),
    }
}

impl<'a> Draft<'a> {
    /// One with no file yet.
    pub fn blank(store: &'a Store) -> Result<Self> {
        let folder = store.drafts();
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        Ok(Self { repo: &store.repo, objects: store.scratch_objects(), file: folder.join(random_hex(16)) })
    }

    pub fn copy_of(store: &'a Store, index: &Path) -> Result<Self> {
        let draft = Self::blank(store)?;
        if !copy_index(index, &draft.file)? {
            draft.git().run(&["read-tree", "--empty"], b"")?;
        }
        Ok(draft)
    }

    pub fn of_index(store: &'a Store) -> Result<Self> {
        Self::copy_of(store, &store.repo.index_file())
    }

    /// The files that `scan` saw.
    pub fn of_files(store: &'a Store, scan: &Scan) -> Result<Self> {
        let draft = Self::of_index(store)?;
        draft.take_files(scan)?;
        Ok(draft)
    }

    /// Points `git` at this index. Writing a split one could expire the part that the real index shares.
    pub fn through<'g>(&self, git: Git<'g>) -> Git<'g> {
        let git = self.objects.iter().fold(git, |git, objects| git.with_variable("GIT_OBJECT_DIRECTORY", objects));
        git.with_variable("GIT_INDEX_FILE", &self.file).with_setting("core.splitIndex=false")
    }

    pub fn git(&self) -> Git<'a> {
        self.through(self.repo.git())
    }

    /// For steps whose result only Git's next step reads. The checksum is a third of the cost of a write.
    fn quick_git(&self) -> Git<'a> {
        self.git().with_setting("index.skipHash=true").with_setting("core.safecrlf=false")
    }

    pub fn take_files(&self, scan: &Scan) -> Result<()> {
        let (gone, changed): (Vec<_>, Vec<_>) = scan.unstaged().partition(|entry| entry.on_disk == b'D');
        self.remove(gone.iter().map(|entry| &entry.path).collect())?;
        let present = changed.iter().map(|entry| &entry.path).chain(&scan.untracked).chain(&scan.dropped);
        self.update(&["--add", "--remove", "--replace"], present.collect())
    }

    pub fn remove(&self, paths: Vec<&RepoPath>) -> Result<()> {
        self.update(&["--force-remove"], paths)
    }

    fn update(&self, options: &[&str], paths: Vec<&RepoPath>) -> Result<()> {
        if paths.is_empty() {
            return Ok(());
        }
        self.quick_git()
            .run(&[&["update-index"], options, &["-z", "--stdin"]].concat(), &nul_separated(paths))
            .map(drop)
    }

    pub fn tree(&self) -> Result<String> {
        self.quick_git().text(&["write-tree"])
    }

    pub fn commit(&self, parent: &str, message: &str) -> Result<String> {
        self.repo.commit(&self.tree()?, parent, message)
    }

    pub fn changes_from(&self, tree: &str) -> Result<Vec<Change>> {
        index_changes(&self.git(), tree)
    }

    /// Makes this the real index, under Git's own lock.
    pub fn install(&self) -> Result<()> {
        let lock = self.repo.git_dir.join("index.lock");
        let written = File::create_new(&lock).map_err(Error::io(&lock))?.write_all(OUR_LOCK);
        let index = self.repo.index_file();
        let installed = written.and_then(|()| files::rename(&self.file, &index));
        fs::remove_file(&lock).map_err(Error::io(&lock))?;
        installed.map_err(Error::io(&index))
    }
}

impl Drop for Draft<'_> {
    fn drop(&mut self) {
        // The next change clears away one that stays.
        let _ = fs::remove_file(&self.file).or_else(|_| fs::remove_dir_all(&self.file));
    }
}
