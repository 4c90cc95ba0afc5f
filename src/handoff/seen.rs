//! Digests of files as they were at a deposit, and which of them have drifted since.

use std::collections::BTreeMap;
use std::fs::{self, File, Metadata};
use std::io::Read;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::Caller;
use super::snapshot::MOST_FILES;
use crate::text::sensitive::{is_concealed, is_sensitive};
use crate::{files, time};

/// Of a larger file only this much is read: its lines are estimated, and any write counts as a change.
const MOST_BYTES: u64 = 4 << 20;
/// The coarsest clock that a file system keeps. A file younger than this may change again without a new time.
const CLOCK_TICK_MS: i64 = 2000;

/// Each file by its stored path; `None` if it was not there.
pub type Seen = BTreeMap<String, Option<Sighting>>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sighting {
    pub digest: String,
    pub lines: Option<u64>,
    /// The file's size and times, which spare reading it again. They hold on this machine only.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stamp: Option<String>,
}

/// The files of a package that are no longer as its author saw them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Drift {
    pub changed: Vec<String>,
    pub gone: Vec<String>,
}

/// Looks at files, each once.
pub struct Survey<'a> {
    pub caller: &'a Caller,
    pub seen: Seen,
    earlier: Seen,
}

impl<'a> Survey<'a> {
    pub fn new(caller: &'a Caller, earlier: Seen) -> Self {
        Self { caller, seen: Seen::new(), earlier }
    }

    /// Notes the file at a stored path and gives its lines. A sensitive file is never opened.
    pub fn look(&mut self, path: &str) -> Option<u64> {
        if !self.seen.contains_key(path) {
            if is_concealed(path) || self.seen.len() >= 2 * MOST_FILES || self.caller.stored_path(path) != path {
                return None;
            }
            let earlier = self.earlier.get(path).and_then(Option::as_ref);
            self.seen.insert(path.to_owned(), sight(self.caller, path, earlier));
        }
        self.seen[path].as_ref()?.lines
    }

    /// A group that came ready-made does not name its members, so all files that fit `folder/*.ext` stand for them.
    pub fn look_at_group(&mut self, pattern: &str) {
        let Some((folder, ending)) = pattern.split_once('*') else { return };
        let entries = fs::read_dir(self.caller.file(folder)).into_iter().flatten().flatten();
        for name in entries.filter_map(|entry| entry.file_name().into_string().ok()).filter(|it| it.ends_with(ending)) {
            self.look(&format!("{folder}{name}"));
        }
    }
}

fn stamp(metadata: &Metadata) -> String {
    #[cfg(unix)]
    let changed = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let changed = (0, 0);
    format!("{:x}-{:x}-{:x}-{:x}", metadata.len(), files::modified_ns(metadata), changed.0, changed.1)
}

fn sight(caller: &Caller, path: &str, earlier: Option<&Sighting>) -> Option<Sighting> {
    let file = caller.file(path);
    let metadata = fs::metadata(&file).ok().filter(Metadata::is_file)?;
    let stamp = stamp(&metadata);
    if let Some(same) = earlier.filter(|earlier| earlier.stamp.as_ref() == Some(&stamp)) {
        return Some(same.clone());
    }
    let mut bytes = Vec::with_capacity(metadata.len().min(MOST_BYTES) as usize);
    let is_read = File::open(&file).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)).is_ok();
    let is_whole = is_read && metadata.len() <= MOST_BYTES;
    let is_text = is_read && memchr::memchr(0, &bytes).is_none();

    let mut hasher = Xxh3::new();
    // A checkout with other line endings is the same file.
    bytes.split(|&byte| is_text && byte == b'\r').for_each(|part| hasher.update(part));
    hasher.update(if is_whole { b"" } else { stamp.as_bytes() });
    let breaks = memchr::memchr_iter(b'\n', &bytes).count() as u64;
    let breaks = if is_whole { breaks } else { breaks.saturating_mul(metadata.len()) / MOST_BYTES };
    let is_settled = time::now_ms() - files::modified_ns(&metadata) / 1_000_000 > CLOCK_TICK_MS;
    Some(Sighting {
        digest: format!("{:016x}", hasher.digest()),
        lines: is_text.then_some(breaks + 1),
        stamp: is_settled.then_some(stamp),
    })
}

pub fn drift(caller: &Caller, seen: &Seen) -> Drift {
    let mut drift = Drift::default();
    for (path, then) in seen {
        match (then, sight(caller, path, then.as_ref())) {
            (None, None) => {}
            (Some(then), Some(now)) if then.digest == now.digest => {}
            (_, Some(_)) => drift.changed.push(path.clone()),
            (_, None) => drift.gone.push(path.clone()),
        }
    }
    drift
}

/// What means something on another machine, and is safe to look at there: files inside the project, by content.
pub fn portable(mut seen: Seen) -> Seen {
    seen.retain(|path, _| {
        let is_plain = |component: &str| !matches!(component, "" | "." | ".." | "~");
        let is_odd = |c: char| c.is_control() || matches!(c, '\\' | ':');
        path.split('/').all(is_plain) && !path.contains(is_odd) && !is_sensitive(path)
    });
    seen.values_mut().flatten().for_each(|sighting| sighting.stamp = None);
    seen
}
