//! A client's own SQLite store, which is only ever read.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{Connection, OpenFlags};

use super::Transcript;
use crate::{Error, Result, files};

fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// The store with a stamp that covers its log, where recent changes are. `None` if there is no such file.
pub fn as_transcript(file: &Path) -> Option<Transcript> {
    let mut store = Transcript::of_file(file.to_owned(), &fs::metadata(file).ok().filter(fs::Metadata::is_file)?);
    if let Some(log) = fs::metadata(beside(file, "-wal")).ok().filter(|log| log.len() > 0) {
        store.stamp.size += log.len() as i64;
        store.stamp.changed = store.stamp.changed.max(files::modified_ns(&log));
        store.modified_ms = store.stamp.changed / 1_000_000;
    }
    Some(store)
}

/// Runs `work` on one unchanging view of the store.
pub fn read<T>(file: &Path, work: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
    // Even a reader leaves files beside a WAL database, unless SQLite is told that nobody has it open.
    let is_in_use = ["-wal", "-journal"].iter().any(|suffix| beside(file, suffix).exists());
    let escaped = file.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    let read = || {
        let uri = format!("file:{escaped}?immutable={}", u8::from(!is_in_use));
        let mut store =
            Connection::open_with_flags(uri, OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI)?;
        store.busy_timeout(std::time::Duration::from_millis(500))?;
        work(&*store.transaction()?)
    };
    // As an error of SQLite's, it would be blamed on our library.
    read().map_err(|error| Error::io(file)(io::Error::other(error)))
}
