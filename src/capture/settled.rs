//! Notes that say of many transcripts at once that they hold nothing unread. Each is saved as a cursor.

use serde_json::json;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::library::{Library, MANY_TRANSCRIPTS, Stamp};
use crate::sources::Transcript;
use crate::{Result, time};

/// A file's time moves in ticks, so a file that has only just changed may change again unseen.
const TICK_MS: u64 = 50;
/// Fewer transcripts are as quick to compare one by one.
const WORTH_A_NOTE: usize = 400;
/// With more later transcripts than this, the note is renewed.
const MOST_LATER: usize = 64;

pub struct Note {
    locator: String,
    stamp: Stamp,
    /// What else decides which transcripts are read.
    terms: String,
}

impl Note {
    fn new(library: &Library, locator: &str, stamp: Stamp) -> Result<Self> {
        let terms = json!({ "terms": library.meta::<i64>("capture_terms")? }).to_string();
        Ok(Self { locator: locator.to_owned(), stamp, terms })
    }

    /// For a client's whole store as it is now, unless it has only just changed.
    pub fn of_store(library: &Library, store: &Transcript) -> Result<Option<Self>> {
        let is_still = time::now_ms().abs_diff(store.modified_ms) > TICK_MS;
        is_still.then(|| Self::new(library, &store.locator, store.stamp)).transpose()
    }

    /// For the transcripts that were last changed by `until_ms`. It has that time, and a digest of their stamps.
    fn of_earlier(library: &Library, transcripts: &[Transcript], until_ms: i64) -> Result<Self> {
        let digest = |it: &Transcript| {
            xxh3_64_with_seed(it.locator.as_bytes(), (it.stamp.size.rotate_left(32) ^ it.stamp.changed) as u64) as i64
        };
        let changed = transcripts.iter().filter(|it| it.modified_ms <= until_ms).map(digest).fold(0, i64::wrapping_add);
        Self::new(library, MANY_TRANSCRIPTS, Stamp { size: until_ms, changed })
    }

    pub fn is_saved(&self, library: &Library, source: &str) -> Result<bool> {
        Ok(library.cursor(source, &self.locator)? == Some((self.stamp, self.terms.clone())))
    }

    pub fn save(&self, library: &Library, source: &str) -> Result<()> {
        match library.is_writer() {
            true => library.write(|| library.set_cursor(source, &self.locator, self.stamp, &self.terms)),
            false => Ok(()),
        }
    }
}

/// The stamp of each transcript when it was last read to its end. Of thousands, only the latest are looked up.
pub fn saved_stamps(library: &Library, source: &str, transcripts: &[Transcript]) -> Result<Vec<Option<Stamp>>> {
    let are_few_after = |until_ms| transcripts.iter().filter(|it| it.modified_ms > until_ms).count() <= MOST_LATER;
    let are_many = transcripts.len() >= WORTH_A_NOTE;
    if are_many
        && let Some((Stamp { size: until_ms, .. }, _)) = library.cursor(source, MANY_TRANSCRIPTS)?
        && are_few_after(until_ms)
        && Note::of_earlier(library, transcripts, until_ms)?.is_saved(library, source)?
    {
        let saved = |it: &Transcript| match it.modified_ms <= until_ms {
            true => Ok(Some(it.stamp)),
            false => Ok(library.cursor(source, &it.locator)?.map(|(stamp, _)| stamp)),
        };
        return transcripts.iter().map(saved).collect();
    }
    let look_up = || library.stamps(source, transcripts.iter().map(|it| it.locator.as_str()));
    let stamps = look_up()?;
    let unread = transcripts.iter().zip(&stamps).filter(|(it, saved)| **saved != Some(it.stamp));
    let until_ms = unread.map(|(it, _)| it.modified_ms - 1).fold(time::now_ms(), i64::min);
    if are_many && are_few_after(until_ms) && library.is_writer() {
        // Another process may have rewound the cursors since they were read.
        library.write(|| match look_up()? == stamps {
            true => Note::of_earlier(library, transcripts, until_ms)?.save(library, source),
            false => Ok(()),
        })?;
    }
    Ok(stamps)
}
