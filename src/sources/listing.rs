//! Finding transcripts on disk. With thousands of them, asking for each one's size and time is most of an idle sync,
//! so a long listing is shared with a second thread.

use std::fs::{self, DirEntry, Metadata};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::Transcript;
use crate::{files, time};

/// Entries that a thread takes from a folder at once.
const HANDFUL: usize = 32;
/// A listing of fewer files than this is not worth a second thread.
const SHARED_FILES: usize = 200;
/// How long a client may be keeping a transcript open.
const LIVE_MS: i64 = 2 * time::DAY_MS;

type Wanted<'a> = &'a (dyn Fn(&str) -> bool + Sync);
type Entries = Box<dyn Iterator<Item = DirEntry> + Send>;

struct Walk<'a> {
    /// The folders that are being read, each with how much deeper to go.
    open: Mutex<Vec<(Entries, usize)>>,
    wanted: Wanted<'a>,
}

/// Adds the files up to `depth` folders below `folder` whose names pass `wanted`, in no order.
pub fn files_below(folder: &Path, depth: usize, wanted: Wanted, found: &mut Vec<Transcript>) {
    let walk = Walk { open: Mutex::new(vec![(entries_of(folder.to_owned()), depth)]), wanted };
    let many = found.len() + SHARED_FILES;
    if walk.run(found, many) {
        return;
    }
    std::thread::scope(|scope| {
        let other = scope.spawn(|| {
            let mut found = Vec::new();
            walk.run(&mut found, usize::MAX);
            found
        });
        walk.run(found, usize::MAX);
        found.extend(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
    });
}

impl Walk<'_> {
    /// Goes on until `found` holds `most`, and returns whether no folder is open any more.
    fn run(&self, found: &mut Vec<Transcript>, most: usize) -> bool {
        let (open, mut entries) = (|| self.open.lock().unwrap_or_else(PoisonError::into_inner), Vec::new());
        while found.len() < most {
            let mut folders = open();
            let Some((folder, depth)) = folders.last_mut() else { return true };
            let depth = *depth;
            entries.extend(folder.take(HANDFUL));
            if entries.len() < HANDFUL {
                folders.pop();
            }
            drop(folders);
            for entry in entries.drain(..) {
                let Ok(kind) = entry.file_type() else { continue };
                if !kind.is_dir() && entry.file_name().to_str().is_some_and(self.wanted) {
                    found.extend(transcript(&entry));
                } else if !kind.is_file() && depth > 0 {
                    open().push((entries_of(entry.path()), depth - 1));
                }
            }
        }
        false
    }
}

/// The folder is opened only when its turn comes, since a process may have few files open.
fn entries_of(folder: PathBuf) -> Entries {
    Box::new(std::iter::once(folder).flat_map(fs::read_dir).flatten().flatten())
}

fn transcript(entry: &DirEntry) -> Option<Transcript> {
    // Windows lists a file that is open for writing with the size that it had when it was last closed.
    let may_lag =
        |listed: &Metadata| cfg!(windows) && files::modified_ns(listed) / 1_000_000 > time::now_ms() - LIVE_MS;
    let listed = entry.metadata().ok().filter(|listed| !listed.is_symlink() && !may_lag(listed));
    let metadata = listed.or_else(|| fs::metadata(entry.path()).ok()).filter(Metadata::is_file)?;
    Some(Transcript::of_file(entry.path(), &metadata))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_listing_has_each_file_once() {
        let top = tempfile::tempdir().unwrap();
        let mut expected = Vec::new();
        for number in 0..3 * SHARED_FILES {
            let folder = top.path().join(["flat", "a/b", &format!("own/{number}"), "a/b/too-deep"][number % 4]);
            fs::create_dir_all(&folder).unwrap();
            let file = folder.join(format!("{number}.jsonl")).components().collect::<std::path::PathBuf>();
            [&file, &file.with_extension("txt")].iter().for_each(|file| fs::write(file, "").unwrap());
            expected.extend((number % 4 < 3).then(|| file.to_string_lossy().into_owned()));
        }
        let mut found = Vec::new();
        files_below(top.path(), 2, &|name| name.ends_with(".jsonl"), &mut found);
        let mut found: Vec<_> = found.into_iter().map(|it| it.locator).collect();
        found.sort();
        expected.sort();
        assert_eq!(found, expected);
    }
}
