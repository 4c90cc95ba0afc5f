//! Keeps all that is derived from messages up to date: the index, the extracted items, and topics.
//!
//! Whoever changes a session, we or SessionRelay, leaves it marked stale. [`catch_up`] loads what is new in stale
//! sessions as `Work`, analyses it on all cores, and saves the result, in bounded transactions.

mod findings;
mod profile;
mod work;

use std::path::Path;
use std::time::{Duration, Instant};

pub use findings::{fold_of, overlap};

use crate::extract::RULES_VERSION;
use crate::index::{Builder, merge};
use crate::library::{self, Block, ItemQuery, Library, Loan, Stale};
use crate::{Error, Result};
use work::Work;

/// Text that one thread indexes into one segment, with no deadline and with one.
const SEGMENT_BYTES: usize = 7 << 20;
const HURRIED_SEGMENT_BYTES: usize = 512 << 10;
const MOST_THREADS: usize = 2;
/// Less text than this is not worth a thread.
const SHARED_BYTES: usize = 256 << 10;

/// The library that owns `folder`, with nothing stale in it, also if SessionRelay wrote last or it is read-only.
pub fn fresh(folder: &Path) -> Result<Loan> {
    let reader = library::reader(folder)?;
    if !reader.has_stale()? {
        return Ok(reader);
    }
    if reader.is_read_only()? {
        catch_up(&reader, None)?;
        return Ok(reader);
    }
    drop(reader);
    catch_up(&*Library::writer(folder)?, None)?;
    library::reader(folder)
}

/// For a brief from a library that we have never written to: digests, in memory, until there is enough to tell.
pub fn enough_for_brief(library: &Library, decisions: usize) -> Result<()> {
    while library.is_overlay() && library.has_stale()? {
        let mut found = 0;
        library.scan_items(&ItemQuery::default(), |_| {
            found += 1;
            found < decisions
        })?;
        if found >= decisions {
            break;
        }
        library.write(|| step(library, HURRIED_SEGMENT_BYTES))?;
    }
    Ok(())
}

/// Digests stale sessions, most recent first: all of them, or some until `deadline`. Returns whether none is left.
pub fn catch_up(library: &Library, deadline: Option<Instant>) -> Result<bool> {
    if library.meta::<i64>("rules")?.is_none_or(|rules| rules < RULES_VERSION) {
        library.write(|| library.mark_all_stale().and_then(|()| library.set_meta("rules", RULES_VERSION)))?;
    }
    let segment_bytes = if deadline.is_some() { HURRIED_SEGMENT_BYTES } else { SEGMENT_BYTES };
    while library.has_stale()? {
        library.write(|| step(library, segment_bytes))?;
        if library.has_stale()? {
            if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                return Ok(false);
            }
            // Lets a waiting writer in.
            std::thread::sleep(Duration::from_millis(1));
        }
    }
    Ok(true)
}

/// Digests one session at once, so that a note can be found as soon as it is written. Call it in a write transaction.
pub fn session(library: &Library, session_id: &str) -> Result<()> {
    digest(library, &[Stale { session_id: session_id.to_owned(), from_seq: -1 }], SEGMENT_BYTES)
}

fn step(library: &Library, segment_bytes: usize) -> Result<()> {
    digest(library, &library.stale()?, segment_bytes)
}

fn digest(library: &Library, stale: &[Stale], segment_bytes: usize) -> Result<()> {
    let (mut works, mut bytes) = (Vec::new(), 0);
    for stale in stale {
        if bytes >= MOST_THREADS * segment_bytes {
            break;
        }
        if let Some(work) = Work::load(library, stale, segment_bytes)? {
            bytes += work.bytes;
            works.push(work);
        }
    }
    works.sort_by_key(Work::document_id);
    let running_totals = works.iter().scan(0, |sum, work| {
        *sum += work.bytes;
        Some(*sum)
    });
    let half = running_totals.take_while(|&sum| bytes >= SHARED_BYTES && sum <= bytes / 2).count();
    let (first, second) = works.split_at_mut(half);
    let segments = std::thread::scope(|scope| {
        let other = (!first.is_empty()).then(|| scope.spawn(|| analyse(first)));
        let own = analyse(second);
        let other = other.map(|thread| thread.join()).transpose();
        other.map(|other| [other.unwrap_or_default(), own]).map_err(|_| Error::Internal("indexing failed".into()))
    })?;
    segments.iter().try_for_each(|blocks| library.add_segment(blocks))?;
    works.into_iter().try_for_each(|work| work.save(library))?;
    merge::tidy(library)
}

fn analyse(works: &mut [Work]) -> Vec<Block> {
    let mut builder = Builder::default();
    works.iter_mut().for_each(|work| work.analyse(&mut builder));
    builder.finish()
}
