//! Capturing as conversations go on, for clients that have no hooks.
//!
//! A [`Watcher`] syncs at short intervals. Each cycle starts afresh from the config and the library, so it has no
//! state to go stale. It leaves SessionRelay's `lock` to SessionRelay: both can capture side by side.

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::time::Duration;

use serde_json::Value;

use crate::capture::{self, SyncOptions, SyncReport};
use crate::project::{Places, has_library, memory_folder, protect_memory_folder};
use crate::{Error, Result, files, semantic, time};

/// A long backfill is cut into cycles of this length, so that a request to stop is soon heard.
const CYCLE_BUDGET: Duration = Duration::from_secs(1);
const LOCK_FILE: &str = "watch.lock";
/// The age at which SessionRelay takes its daemon for dead.
const HEARTBEAT_MS: i64 = 60_000;

pub struct Watcher {
    root: PathBuf,
    _lock: File,
}

impl Watcher {
    /// `None` if the project is being watched already.
    pub fn start(root: &Path) -> Result<Option<Self>> {
        protect_memory_folder(root)?;
        let lock = files::lock_file(&memory_folder(root).join(LOCK_FILE))?;
        // `is_watched` holds the lock for an instant too.
        for _ in 0..5 {
            if !matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) {
                return Ok(Some(Self { root: root.to_owned(), _lock: lock }));
            }
            std::thread::sleep(Duration::from_millis(10));
        }
        Ok(None)
    }

    /// Hands the outcome of each cycle to `observe`, until something arrives on `stop`.
    pub fn run(
        &self,
        places: &Places,
        interval: Duration,
        stop: &Receiver<()>,
        mut observe: impl FnMut(Result<SyncReport>),
    ) {
        loop {
            let outcome = crate::catch_panic(|| self.cycle(places));
            let pause = if outcome.as_ref().is_ok_and(|report| !report.complete) { Duration::ZERO } else { interval };
            observe(outcome);
            if stop.recv_timeout(pause) != Err(RecvTimeoutError::Timeout) {
                return;
            }
        }
    }

    fn cycle(&self, places: &Places) -> Result<SyncReport> {
        // Without its own library, the folder would resolve to a project above it.
        if !has_library(&self.root) {
            return Err(Error::NoLibrary(self.root.clone()));
        }
        let options = SyncOptions { budget: Some(CYCLE_BUDGET), ..Default::default() };
        let report = capture::sync(places, &self.root, &options, &mut |_| {})?;
        semantic::catch_up_in_background(places, &self.root);
        Ok(report)
    }
}

pub fn is_watched(root: &Path) -> bool {
    let lock = File::open(memory_folder(root).join(LOCK_FILE));
    lock.is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// The process id of a SessionRelay daemon that has lately shown a sign of life here.
pub fn sessionrelay_daemon(root: &Path) -> Option<u64> {
    let lock: Value = files::read_json(&memory_folder(root).join("lock")).ok()??;
    lock["pid"].as_u64().filter(|_| lock["heartbeat"].as_i64() > Some(time::now_ms() - HEARTBEAT_MS))
}
