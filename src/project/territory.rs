//! Whether a working directory named in a transcript belongs to a project.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::{linked_worktrees, locate, paths};

pub struct Territory {
    root: PathBuf,
    /// Where the project or one of its worktrees used to be.
    former: Vec<PathBuf>,
    checkouts: Mutex<HashMap<(String, bool), Option<PathBuf>>>,
}

impl Territory {
    /// `remembered` is what [`Territory::roots`] gave last time.
    pub fn new(root: &Path, remembered: &[PathBuf]) -> Self {
        // A path that exists speaks for itself: it may be another project's by now.
        let former = remembered.iter().filter(|path| !path.exists()).cloned().collect();
        Self { root: root.to_owned(), former, checkouts: Mutex::default() }
    }

    /// The paths to remember, so that their transcripts still belong once they are moved or removed.
    pub fn roots(&self) -> Vec<PathBuf> {
        let mut roots = linked_worktrees(&self.root);
        roots.retain(|worktree| !worktree.exists() || self.is_root_of(worktree));
        roots.extend(self.former.iter().chain([&self.root]).cloned());
        roots.sort();
        roots.dedup();
        roots
    }

    /// The top of this project's checkout that holds `cwd`; `None` if `cwd` is not this project's.
    /// `had_branch` says that the client saw a Git branch there.
    pub fn checkout(&self, cwd: &str, had_branch: bool) -> Option<PathBuf> {
        let mut known = self.checkouts.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry((cwd.to_owned(), had_branch)).or_insert_with(|| self.find_checkout(cwd, had_branch)).clone()
    }

    fn is_root_of(&self, folder: &Path) -> bool {
        paths::same(locate(folder).root, &self.root)
    }

    fn find_checkout(&self, cwd: &str, had_branch: bool) -> Option<PathBuf> {
        let real = Path::new(cwd).is_absolute().then(|| paths::canonical(Path::new(cwd)));
        let spelled = real.as_ref().map_or(cwd.into(), |real| real.to_string_lossy());
        let moved = self.former.iter().rev().find_map(|former| Some((former, paths::relative(&spelled, former)?)));
        let today = match &moved {
            Some((_, inside)) => self.root.join(inside),
            None => real.clone()?,
        };
        let owner = locate(&today);
        // A deleted folder with a branch, beneath a project that is no repository, was a repository of its own.
        let was_nested = had_branch && !today.exists() && !owner.checkout.join(".git").exists();
        (paths::same(&owner.root, &self.root) && !was_nested)
            .then(|| moved.map_or(owner.checkout, |(former, _)| former.clone()))
    }
}
