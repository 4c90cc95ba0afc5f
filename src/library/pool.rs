//! Keeps connections open for a moment in a long-lived host. Only for a moment, because an open file stops
//! a Windows user from moving or deleting the project.

use std::fs;
use std::ops::{Deref, DerefMut};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::open::log_file;
use super::{Access, Library};
use crate::project::{library_file, require_library};
use crate::{Result, files};

const IDLE: Duration = Duration::from_secs(1);

static KEEPS_READERS: AtomicBool = AtomicBool::new(false);
static KEEPS_WRITERS: AtomicBool = AtomicBool::new(false);
static POOL: Mutex<Pool> = Mutex::new(Pool { idle: Vec::new(), writing: Vec::new(), has_reaper: false });

struct Pool {
    idle: Vec<(Instant, Connected)>,
    /// The project of each writer that is on loan.
    writing: Vec<PathBuf>,
    has_reaper: bool,
}

struct Connected {
    library: Library,
    /// The database and its log as this connection knew them. SQLite would not notice them being replaced.
    files: [Option<FileState>; 2],
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct FileState {
    identity: u64,
    size: u64,
    /// When its content last changed, and when anything about it did.
    changed: (i64, i64),
}

/// A library on loan. Dropping it closes the connection, or keeps it for the next call.
pub struct Loan(Option<Connected>);

/// For hosts that live long enough to read again.
pub fn keep_readers_open() {
    KEEPS_READERS.store(true, Ordering::Relaxed);
}

/// Whether this process is such a host.
pub fn is_long_lived() -> bool {
    KEEPS_READERS.load(Ordering::Relaxed)
}

/// Keeps writers open too, until this is dropped, so that an answer need not wait for the log to be emptied.
#[must_use]
pub fn keep_all_open() -> impl Drop {
    struct Kept;
    impl Drop for Kept {
        fn drop(&mut self) {
            KEEPS_WRITERS.store(false, Ordering::Relaxed);
            close_idle(None);
        }
    }
    keep_readers_open();
    KEEPS_WRITERS.store(true, Ordering::Relaxed);
    Kept
}

/// Opens the library that owns `folder`, without changing it or waiting for a writer.
pub fn reader(folder: &Path) -> Result<Loan> {
    lend(folder, |_| true, Library::open_for_reading)
}

/// A connection that is idle and `fits`, or else a new one.
pub(super) fn lend(
    folder: &Path,
    fits: fn(&Library) -> bool,
    open: impl FnOnce(&Path) -> Result<Library>,
) -> Result<Loan> {
    if let Some(connected) = take_idle(folder, fits) {
        return Ok(Loan::of(connected));
    }
    let root = require_library(folder)?;
    if let Some(connected) = take_idle(&root, fits) {
        return Ok(Loan::of(connected));
    }
    let [database, _] = file_states(&root);
    let library = open(&root)?;
    let [_, log] = file_states(&root);
    Ok(Loan::of(Connected { library, files: [database, log] }))
}

/// Closes the idle connections to one project's library, or to all.
pub fn close_idle(root: Option<&Path>) {
    let is_meant = |(_, connected): &mut (Instant, Connected)| root.is_none_or(|root| connected.library.root == root);
    // Closing takes time, so it happens once the pool is free again.
    let closing: Vec<_> = pool().idle.extract_if(.., is_meant).collect();
    drop(closing);
}

fn pool() -> MutexGuard<'static, Pool> {
    POOL.lock().unwrap_or_else(PoisonError::into_inner)
}

fn take_idle(root: &Path, fits: fn(&Library) -> bool) -> Option<Connected> {
    let ((_, connected), is_being_written) = {
        let mut pool = pool();
        let position = pool.idle.iter().position(|(_, it)| it.library.root == root && fits(&it.library))?;
        (pool.idle.swap_remove(position), pool.writing.iter().any(|written| written == root))
    };
    let now = file_states(root);
    // SQLite follows our own writes. Opening the library again at each step of a backfill would hold a host up.
    let follows = is_being_written && connected.library.access == Access::Read && !connected.library.is_foreign;
    (connected.files == now || follows && identity(&connected.files) == identity(&now)).then_some(connected)
}

fn identity([database, _]: &[Option<FileState>; 2]) -> Option<u64> {
    database.map(|database| database.identity)
}

fn file_states(root: &Path) -> [Option<FileState>; 2] {
    let state = |path: PathBuf| {
        let metadata = fs::metadata(path).ok()?;
        #[cfg(unix)]
        let (identity, status_changed) = {
            use std::os::unix::fs::MetadataExt;
            (metadata.ino(), metadata.ctime_nsec())
        };
        // Windows does not let an open database be deleted or renamed over.
        #[cfg(not(unix))]
        let (identity, status_changed) = (0, 0);
        Some(FileState { identity, size: metadata.len(), changed: (files::modified_ns(&metadata), status_changed) })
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

impl Connected {
    fn is_worth_keeping(&mut self) -> bool {
        let is_writer = self.library.is_writer();
        if !(if is_writer { &KEEPS_WRITERS } else { &KEEPS_READERS }).load(Ordering::Relaxed) {
            return false;
        }
        let opened = identity(&self.files);
        if is_writer {
            self.files = file_states(&self.library.root);
        }
        identity(&self.files) == opened && self.library.connection.is_autocommit()
    }
}

impl Loan {
    fn of(connected: Connected) -> Self {
        if connected.library.is_writer() {
            pool().writing.push(connected.library.root.clone());
        }
        Self(Some(connected))
    }
}

impl Deref for Loan {
    type Target = Library;

    fn deref(&self) -> &Library {
        &self.0.as_ref().expect("present until dropped").library
    }
}

impl DerefMut for Loan {
    fn deref_mut(&mut self) -> &mut Library {
        &mut self.0.as_mut().expect("present until dropped").library
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let written = self.is_writer().then(|| self.root.clone());
        let kept = self.0.take_if(Connected::is_worth_keeping);
        // Closing a writer changes the files too.
        self.0 = None;
        let mut pool = pool();
        if let Some(position) = pool.writing.iter().position(|root| Some(root) == written.as_ref()) {
            pool.writing.swap_remove(position);
        }
        if let Some(connected) = kept {
            pool.has_reaper = pool.has_reaper || std::thread::Builder::new().spawn(reap).is_ok();
            if pool.has_reaper {
                pool.idle.push((Instant::now(), connected));
            }
        }
    }
}
