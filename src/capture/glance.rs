//! Catching up before each of a burst of calls, without looking at every transcript each time.
//!
//! For a moment after a whole sync, only what is likely to change is looked at: the settings, each client's store,
//! and the latest transcripts with their folders. Any other change is seen when that moment has passed.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::{IGNORE_FILE, SyncOptions};
use crate::project::{Places, memory_folder};
use crate::sources::Transcript;
use crate::{Result, files};

const TRUSTED_FOR: Duration = Duration::from_secs(2);
const LATEST_TRANSCRIPTS: usize = 6;

static LAST: Mutex<Option<Glance>> = Mutex::new(None);

struct Glance {
    root: PathBuf,
    at: Instant,
    stamps: Vec<(Option<(u64, i64)>, PathBuf)>,
}

fn stamp(path: &Path) -> Option<(u64, i64)> {
    fs::metadata(path).ok().map(|metadata| (metadata.len(), files::modified_ns(&metadata)))
}

/// Captures what is new, for at most `budget`. Returns whether it got through everything.
pub fn catch_up(places: &Places, root: &Path, budget: Duration) -> Result<bool> {
    let mut last = LAST.lock().unwrap_or_else(PoisonError::into_inner);
    let holds = |it: &Glance| {
        it.root == root && it.at.elapsed() < TRUSTED_FOR && it.stamps.iter().all(|(was, path)| *was == stamp(path))
    };
    if last.as_ref().is_some_and(holds) {
        return Ok(true);
    }
    *last = None;
    let options = SyncOptions { budget: Some(budget), ..SyncOptions::default() };
    let (at, report) = (Instant::now(), super::sync(places, root, &options, &mut |_| {})?);
    let settings = [memory_folder(root).join("config.json"), root.join(IGNORE_FILE)];
    let stamps = report.lively.into_iter().chain(settings).map(|path| (stamp(&path), path)).collect();
    *last = report.complete.then(|| Glance { root: root.to_owned(), at, stamps });
    Ok(report.complete)
}

/// Where a client that keeps `transcripts` under `locations` is likely to write next.
pub(super) fn lively(locations: &[PathBuf], transcripts: &[Transcript]) -> BTreeSet<PathBuf> {
    let mut latest: Vec<&Transcript> = transcripts.iter().collect();
    if latest.len() > LATEST_TRANSCRIPTS {
        latest.select_nth_unstable_by_key(LATEST_TRANSCRIPTS, |transcript| -transcript.modified_ms);
    }
    let paths = latest.iter().take(LATEST_TRANSCRIPTS).flat_map(|it| Path::new(&it.locator).ancestors());
    let inside = paths.filter(|path| locations.iter().any(|location| path.starts_with(location)));
    inside.map(Path::to_owned).chain(locations.iter().cloned()).collect()
}
