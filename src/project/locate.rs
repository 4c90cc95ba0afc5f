//! The walk upwards from a folder to the project that owns it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{has_library, paths};
use crate::{Error, Result, files};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Owner {
    /// Where the library is, or where `init` would put it.
    pub root: PathBuf,
    pub has_library: bool,
    /// The top of the checkout that was walked through. It differs from `root` in a linked worktree.
    pub checkout: PathBuf,
}

/// The nearest folder with a library, not looking past a Git root. With neither, `folder` stands alone.
pub fn locate(folder: &Path) -> Owner {
    let folder = paths::canonical(folder);
    let found = |root: &Path, checkout: &Path| Owner {
        root: root.to_owned(),
        has_library: has_library(root),
        checkout: checkout.to_owned(),
    };
    for above in folder.ancestors() {
        if has_library(above) {
            return found(above, above);
        }
        if above.join(".git").exists() {
            return found(main_worktree(above).as_deref().unwrap_or(above), above);
        }
    }
    found(&folder, &folder)
}

/// The root of the project that owns `folder`, which must have a library.
pub fn require_library(folder: &Path) -> Result<PathBuf> {
    if folder.as_os_str().is_empty() {
        return Err(Error::BadInput("the project's path is empty; give its folder".into()));
    }
    let owner = locate(folder);
    // A mistyped or deleted project must not be answered by the one above it.
    if owner.has_library && folder.is_dir() { Ok(owner.root) } else { Err(Error::NoLibrary(folder.to_owned())) }
}

pub(super) fn pointer(file: &Path, prefix: &str) -> Option<PathBuf> {
    let text = files::read_text(file).ok()??;
    Some(paths::canonical(&file.parent()?.join(text.trim().strip_prefix(prefix)?.trim())))
}

/// A submodule's `.git` is a file too, but its Git folder has no `commondir`. A bare repository has no main worktree.
fn main_worktree(checkout: &Path) -> Option<PathBuf> {
    let common = pointer(&pointer(&checkout.join(".git"), "gitdir:")?.join("commondir"), "")?;
    common.parent().filter(|_| common.ends_with(".git")).map(Path::to_owned)
}

/// The linked worktrees that Git lists for the repository at `root`.
pub fn linked_worktrees(root: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(root.join(".git").join("worktrees")).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some(pointer(&entry.path().join("gitdir"), "")?.parent()?.to_owned())).collect()
}
