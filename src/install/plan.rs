//! What an install or an uninstall changes on disk, and carrying that out.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::project::paths;
use crate::{Error, Result, files};

const BACKUP_MARK: &str = ".srelay-backup-";

#[derive(Debug, Default)]
pub struct Plan {
    /// Empty when all is as wanted already.
    pub changes: Vec<Change>,
    /// What is left for the person to do.
    pub steps: Vec<String>,
}

#[derive(Debug)]
pub enum Change {
    /// Rewrites a settings file of the user's, after a backup. `None` removes one that held only our entries.
    Settings { path: PathBuf, text: Option<String> },
    /// Writes a file of our own.
    Write { path: PathBuf, bytes: Vec<u8> },
    /// Copies a binary of our own.
    Copy { path: PathBuf, source: PathBuf },
    /// Points `path` at a folder of our own.
    Link { path: PathBuf, target: PathBuf },
    /// Removes a file, a folder or a link of our own.
    Remove { path: PathBuf },
}

impl Change {
    pub fn path(&self) -> &Path {
        let (Self::Settings { path, .. }
        | Self::Write { path, .. }
        | Self::Copy { path, .. }
        | Self::Link { path, .. }
        | Self::Remove { path }) = self;
        path
    }

    pub fn verb(&self) -> &'static str {
        match self {
            Self::Settings { text: Some(_), .. } | Self::Write { .. } | Self::Copy { .. } => "write",
            Self::Link { .. } => "link",
            Self::Settings { text: None, .. } | Self::Remove { .. } => "remove",
        }
    }

    fn apply(&self) -> io::Result<()> {
        match self {
            Self::Settings { path, text: Some(text) } => replace(path, text.as_bytes()),
            Self::Settings { path, text: None } => fs::remove_file(path),
            Self::Write { path, bytes } => replace(path, bytes),
            Self::Copy { path, source } => super::copies::replace_binary(path, source),
            Self::Link { path, target } => link(path, target),
            Self::Remove { path } if path.is_file() => fs::remove_file(path),
            Self::Remove { path } => fs::remove_dir_all(path),
        }
    }
}

impl Plan {
    /// Backs up every settings file, then makes the changes in order. Returns the backups.
    pub fn apply(&self) -> Result<Vec<PathBuf>> {
        let settings = self.changes.iter().filter(|it| matches!(it, Change::Settings { .. }) && it.path().exists());
        let backups = settings.map(|change| back_up(change.path())).collect::<Result<_>>()?;
        self.changes.iter().try_for_each(|change| change.apply().map_err(Error::io(change.path())))?;
        Ok(backups)
    }
}

fn backup_path(file: &Path, number: usize) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(format!("{BACKUP_MARK}{number}"));
    name.into()
}

/// The numbers of a file's backups, newest first.
fn backup_numbers(file: &Path) -> Vec<usize> {
    let prefix = format!("{}{BACKUP_MARK}", file.file_name().unwrap_or_default().to_string_lossy());
    let siblings = file.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten().flatten();
    let mut numbers: Vec<usize> =
        siblings.filter_map(|entry| entry.file_name().to_str()?.strip_prefix(&prefix)?.parse().ok()).collect();
    numbers.sort_unstable_by(|a, b| b.cmp(a));
    numbers
}

/// Newest first.
pub(super) fn backups_of(file: &Path) -> impl Iterator<Item = PathBuf> {
    backup_numbers(file).into_iter().map(|number| backup_path(file, number))
}

fn back_up(file: &Path) -> Result<PathBuf> {
    let backup = backup_path(file, backup_numbers(file).first().map_or(1, |newest| newest.saturating_add(1)));
    fs::copy(file, &backup).map_err(Error::io(&backup))?;
    Ok(backup)
}

/// Atomic, and keeps what the user gave the file: its permissions, and its place behind a link to their dotfiles.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let path = paths::canonical(path);
    let folder = path.parent().unwrap_or(&path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(bytes)?;
    draft.as_file().sync_all()?;
    if let Ok(metadata) = fs::metadata(&path) {
        draft.as_file().set_permissions(metadata.permissions())?;
    }
    files::put_in_place(draft, &path)
}

fn link(path: &Path, target: &Path) -> io::Result<()> {
    if path.symlink_metadata().is_ok() {
        fs::remove_dir_all(path)?;
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    // A symlink needs a privilege on Windows; a junction does not.
    #[cfg(windows)]
    return junction::create(target, path);
    #[cfg(not(windows))]
    std::os::unix::fs::symlink(target, path)
}
