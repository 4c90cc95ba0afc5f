//! Whether `.sessionrelay/` came with the repository, and so may have been written by anyone.
//!
//! A library that Git tracks is foreign unless it is vouched for: made or first written here while untracked, or
//! released by the person. The mark lies in the Git folder, which no clone or pull can fill, and names the very file,
//! so it lapses when Git writes another in its place.

use std::fs;
use std::path::{Path, PathBuf};

use super::git_index::{self, Entry};
use super::locate::pointer;
use super::{library_file, memory_folder};
use crate::{Error, Result, files, text};

const LIBRARY: &str = "RELAY.SQLITE";
/// Git's ids for a file with nothing in it, with SHA-1 and SHA-256.
const EMPTY_BLOBS: [&str; 2] = ["e69de29bb2d1d643", "473a0f4c3be8a936"];

/// What Git tracks in one project's `.sessionrelay/`.
#[derive(Default)]
pub struct Tracked {
    root: PathBuf,
    /// `None` outside a repository.
    mark_file: Option<PathBuf>,
    /// With paths below the folder, in upper case, since the file system may ignore case.
    entries: Vec<Entry>,
}

impl Tracked {
    /// Fails if a symbolic link came with the folder: reading or writing through it could reach any file.
    pub fn of(root: &Path) -> Result<Self> {
        let Some(top) = root.ancestors().find(|above| above.join(".git").exists()) else { return Ok(Self::default()) };
        let git = top.join(".git");
        let git = if git.is_dir() { git } else { pointer(&git, "gitdir:").unwrap_or(git) };
        let names = root.strip_prefix(top).unwrap_or(root).iter();
        let folder: String = names.map(|name| format!("{}/", name.to_string_lossy())).collect();
        let inside = |entry: Entry| {
            let path = entry.path.to_uppercase();
            let (first, rest) = path.split_once('/').unwrap_or((&path, ""));
            (first == ".SESSIONRELAY").then(|| Entry { path: rest.to_owned(), ..entry })
        };
        let entries: Vec<Entry> = match git_index::dotted_entries(&git, &folder) {
            Ok(entries) => entries.into_iter().filter_map(inside).collect(),
            // With no telling what is tracked, the library is taken to be.
            Err(_) => vec![Entry { path: LIBRARY.into(), is_link: false, blob: String::new() }],
        };
        // Of a submodule, Git lists the folder and not what is in it.
        if entries.iter().any(|entry| entry.is_link || entry.path.is_empty()) && has_link(&memory_folder(root)) {
            let reason = "it came with the repository and is, or holds, a symbolic link, which is not followed".into();
            return Err(Error::BadFile { path: memory_folder(root), reason });
        }
        let mark_file = git.is_dir().then(|| git.join(format!("srelay-trust-{:016x}", text::digest(&[&folder]))));
        Ok(Self { root: root.to_owned(), mark_file, entries })
    }

    /// Logs and backups, whose content can become the library's.
    fn companions(&self) -> impl Iterator<Item = &Entry> {
        let is_companion =
            |path: &str| path.strip_prefix(LIBRARY).is_some_and(|rest| !rest.is_empty() && !rest.ends_with("-SHM"));
        (self.entries.iter())
            .filter(move |it| is_companion(&it.path) && !EMPTY_BLOBS.iter().any(|empty| it.blob.starts_with(empty)))
    }

    pub fn has_library(&self) -> bool {
        self.entries.iter().any(|entry| entry.path.is_empty() || entry.path == LIBRARY)
            || self.companions().next().is_some()
    }

    pub fn is_foreign(&self) -> bool {
        self.has_library() && !self.is_vouched_for()
    }

    /// Whether the config may be another's, and so must not say where to read.
    pub fn has_foreign_config(&self) -> bool {
        if self.has_library() {
            self.is_foreign()
        } else {
            self.entries.iter().any(|entry| entry.path == "CONFIG.JSON")
        }
    }

    fn is_vouched_for(&self) -> bool {
        self.mark_file.as_ref().and_then(|file| fs::read_to_string(file).ok()) == Some(self.mark())
    }

    /// The identity of the library's file, which writing to it does not change.
    fn mark(&self) -> String {
        let (number, created) = identity(&library_file(&self.root)).unwrap_or_default();
        let companions: String = self.companions().map(|entry| format!(" {}", entry.blob)).collect();
        format!("{number} {created}{companions}\n")
    }

    /// Marks the library, as it now is, as the person's own.
    pub fn vouch(&self) -> Result<()> {
        let file = self.mark_file.as_ref().filter(|_| !self.is_vouched_for());
        file.map_or(Ok(()), |file| files::write_atomic(file, self.mark().as_bytes()))
    }

    /// Marks a library that is known to be the person's, so that it stays theirs if they commit it.
    pub fn note_own(&self) {
        // While Git holds its lock, it may have written a file that its index does not list yet.
        let is_git_at_work = self.mark_file.as_ref().is_some_and(|file| file.with_file_name("index.lock").exists());
        if self.companions().next().is_none() && !is_git_at_work {
            // A Git folder may be read-only, as in an agent's sandbox; the mark matters only once the file is tracked.
            let _ = self.vouch();
        }
    }
}

/// A file's number, which may be given out again, and when it was made.
#[cfg(unix)]
fn identity(file: &Path) -> Option<(u64, u128)> {
    let metadata = fs::metadata(file).ok()?;
    let created = metadata.created().ok().and_then(|at| at.duration_since(std::time::UNIX_EPOCH).ok());
    Some((std::os::unix::fs::MetadataExt::ino(&metadata), created.unwrap_or_default().as_nanos()))
}

/// Its number alone, since Windows gives a new file the creation time of one that it has just replaced.
#[cfg(windows)]
fn identity(file: &Path) -> Option<(u64, u128)> {
    Some((winapi_util::file::information(fs::File::open(file).ok()?).ok()?.file_index(), 0))
}

fn has_link(path: &Path) -> bool {
    path.is_symlink() || fs::read_dir(path).into_iter().flatten().flatten().any(|entry| has_link(&entry.path()))
}
