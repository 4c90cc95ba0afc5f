//! Keeps read connections open for a moment in a long-lived host. Only for a moment, because an open file stops
//! a Windows user from moving or deleting the project.

use std::fs;
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::Library;
use super::open::log_file;
use crate::project::{library_file, require_library};
use crate::{Result, files};

const IDLE: Duration = Duration::from_secs(1);

static ENABLED: AtomicBool = AtomicBool::new(false);
static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), has_reaper: false });

struct Pool {
    idle: Vec<(Instant, Connected)>,
    has_reaper: bool,
}

struct Connected {
    library: Library,
    /// The database and its log as they were at opening. SQLite would not notice them being replaced.
    files: [Option<FileState>; 2],
}

/// Identity, size and time of last change.
type FileState = (i64, u64, i64);

/// A library lent for reading.
pub struct Reader(Option<Connected>);

/// For hosts that live long enough to read again.
pub fn keep_readers_open() {
    ENABLED.store(true, Ordering::Relaxed);
}

/// Opens the library that owns `folder`, without changing it or waiting for a writer.
pub fn reader(folder: &Path) -> Result<Reader> {
    if let Some(connected) = take_idle(folder) {
        return Ok(Reader(Some(connected)));
    }
    let root = require_library(folder)?;
    if let Some(connected) = take_idle(&root) {
        return Ok(Reader(Some(connected)));
    }
    let [database, _] = file_states(&root);
    let library = Library::open_for_reading(&root)?;
    let [_, log] = file_states(&root);
    Ok(Reader(Some(Connected { library, files: [database, log] })))
}

/// Closes the idle connections to one project's library, or to all.
pub fn close_idle(root: Option<&Path>) {
    pool().idle.retain(|(_, connected)| root.is_some_and(|root| connected.library.root != root));
}

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_idle(root: &Path) -> Option<Connected> {
    let (_, connected) = {
        let mut pool = pool();
        let position = pool.idle.iter().position(|(_, connected)| connected.library.root == root)?;
        pool.idle.swap_remove(position)
    };
    (connected.files == file_states(root)).then_some(connected)
}

fn file_states(root: &Path) -> [Option<FileState>; 2] {
    let state = |path: PathBuf| {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let identity = {
            use std::os::unix::fs::MetadataExt;
            metadata.ino() as i64 ^ metadata.ctime_nsec() << 32
        };
        // Windows does not let an open database be deleted or renamed over.
        #[cfg(not(unix))]
        let identity = 0;
        Some((identity, metadata.len(), files::modified_ns(&metadata)))
    };
    let database = library_file(root);
    let log = log_file(&database);
    [state(database), state(log)]
}

fn reap() {
    loop {
        std::thread::sleep(IDLE / 4);
        let expired: Vec<_> = pool().idle.extract_if(.., |(since, _)| since.elapsed() >= IDLE).collect();
        drop(expired);
        let mut pool = pool();
        if pool.idle.is_empty() {
            pool.has_reaper = false;
            return;
        }
    }
}

impl Deref for Reader {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.0.as_ref().expect("present until dropped").library
    }
}

impl Drop for Reader {
    fn drop(&mut self) {
        let is_reusable = |it: &Connected| ENABLED.load(Ordering::Relaxed) && it.library.connection.is_autocommit();
        if let Some(connected) = self.0.take().filter(is_reusable) {
            let mut pool = pool();
            pool.has_reaper = pool.has_reaper || std::thread::Builder::new().spawn(reap).is_ok();
            if pool.has_reaper {
                pool.idle.push((Instant::now(), connected));
            }
        }
    }
}
