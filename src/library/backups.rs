//! Other copies of the library in its folder, above all the `relay.sqlite.bak-*` that SessionRelay's `rebuild` leaves.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::OpenFlags;

use super::{Access, Library};
use crate::Result;
use crate::project::memory_folder;

/// The name and path of each entry of the project's memory folder.
pub(super) fn folder_entries(root: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(memory_folder(root)).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

/// Every `relay.sqlite.*` that is a file of its own, and not a link or part of another database.
pub fn copies(root: &Path) -> Vec<PathBuf> {
    let is_copy = |(name, path): &(String, PathBuf)| {
        name.starts_with("relay.sqlite.")
            && !["-wal", "-shm", "-journal"].iter().any(|part| name.ends_with(part))
            && path.symlink_metadata().is_ok_and(|metadata| metadata.is_file())
    };
    folder_entries(root).filter(is_copy).map(|(_, path)| path).collect()
}

impl Library {
    /// Opens one of the [`copies`] for changing, whatever its version.
    pub fn copy_at(root: &Path, file: &Path) -> Result<Self> {
        let mut copy = Self::connect(root, file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        copy.access = Access::Write;
        Ok(copy)
    }

    /// Opens one of the [`copies`] without making a file beside it.
    pub fn read_copy_at(root: &Path, file: &Path) -> Result<Self> {
        Self::open_read_only(root, file)
    }
}
