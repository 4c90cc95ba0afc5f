//! Finding transcripts on disk. With thousands of them, asking for each one's size and time is most of an idle sync.

use std::fs::{self, DirEntry, Metadata};
use std::path::Path;

use super::Transcript;
use crate::{files, time};

/// Fewer files than this are not worth a second thread.
const SHARED_FILES: usize = 400;
/// How long a client may be keeping a transcript open.
const LIVE_MS: i64 = 2 * time::DAY_MS;

/// The files up to `depth` folders below `folder` whose names pass `wanted`.
pub fn files_below(folder: &Path, depth: usize, wanted: &dyn Fn(&str) -> bool, found: &mut Vec<Transcript>) {
    let mut entries = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let Ok(kind) = entry.file_type() else { continue };
        if !kind.is_dir() && entry.file_name().to_str().is_some_and(wanted) {
            entries.push(entry);
        } else if !kind.is_file() && depth > 0 {
            files_below(&entry.path(), depth - 1, wanted, found);
        }
    }
    let transcripts = |entries: &[DirEntry]| entries.iter().filter_map(transcript).collect::<Vec<_>>();
    let (shared, own) = entries.split_at(if entries.len() < SHARED_FILES { 0 } else { entries.len() / 2 });
    std::thread::scope(|scope| {
        let other = (!shared.is_empty()).then(|| scope.spawn(|| transcripts(shared)));
        found.extend(transcripts(own));
        found.extend(other.and_then(|thread| thread.join().ok()).unwrap_or_default());
    });
}

fn transcript(entry: &DirEntry) -> Option<Transcript> {
    // Windows lists a file that is open for writing with the size that it had when it was last closed.
    let may_lag =
        |listed: &Metadata| cfg!(windows) && files::modified_ns(listed) / 1_000_000 > time::now_ms() - LIVE_MS;
    let listed = entry.metadata().ok().filter(|listed| !listed.is_symlink() && !may_lag(listed));
    let metadata = listed.or_else(|| fs::metadata(entry.path()).ok()).filter(Metadata::is_file)?;
    Some(Transcript::of_file(entry.path(), &metadata))
}
