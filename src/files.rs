//! Small files that srelay reads whole and replaces atomically.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{Error, Result, text};

/// The file's text, or `None` if there is no such file.
pub fn read_text(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(text::decode(&bytes).into_owned())),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(path)(error)),
    }
}

/// The file's JSON, or `None` if it is missing or blank.
pub fn read_json<T: DeserializeOwned>(path: &Path) -> Result<Option<T>> {
    let text = read_text(path)?.filter(|text| !text.trim().is_empty());
    let malformed = |error: serde_json::Error| Error::BadFile { path: path.to_owned(), reason: error.to_string() };
    text.map(|text| serde_json::from_str(&text).map_err(malformed)).transpose()
}

/// Readers see the old content or the new, never a part. The result is readable by its owner only.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    let write = || {
        fs::create_dir_all(folder)?;
        let mut draft = tempfile::NamedTempFile::new_in(folder)?;
        draft.write_all(bytes)?;
        put_in_place(draft, path)
    };
    write().map_err(Error::io(path))
}

/// Renames `draft` over `path`. On Windows its own `persist` gives up while another process reads the old file.
pub fn put_in_place(draft: tempfile::NamedTempFile, path: &Path) -> std::io::Result<()> {
    let draft = draft.into_temp_path().keep()?;
    rename(&draft, path).inspect_err(|_| drop(fs::remove_file(&draft)))
}

/// Windows refuses for a moment while another program, often a virus scanner, has either file open.
pub fn rename(from: &Path, to: &Path) -> std::io::Result<()> {
    const ACCESS_DENIED: i32 = 5;
    const SHARING_VIOLATION: i32 = 32;
    let deadline = Instant::now() + Duration::from_secs(2);
    loop {
        let outcome = fs::rename(from, to);
        let code = outcome.as_ref().err().and_then(std::io::Error::raw_os_error);
        if !(cfg!(windows) && matches!(code, Some(ACCESS_DENIED | SHARING_VIOLATION))) || Instant::now() > deadline {
            return outcome;
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

pub fn write_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).map_err(|error| Error::BadInput(error.to_string()))?;
    write_atomic(path, format!("{json}\n").as_bytes())
}

/// Removes a file; `false` if it was not there.
pub fn remove(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Ok(()) => Ok(true),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(Error::io(path)(error)),
    }
}

/// An empty file to take an OS lock on. The lock ends with the handle or the process.
pub fn lock_file(path: &Path) -> Result<File> {
    File::options().create(true).write(true).truncate(false).open(path).map_err(Error::io(path))
}

/// Nanoseconds since the epoch at which the file last changed.
pub fn modified_ns(metadata: &fs::Metadata) -> i64 {
    let since_epoch = metadata.modified().ok().and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    since_epoch.map_or(0, |duration| duration.as_nanos() as i64)
}
