//! Merging segments, which keeps lookups quick and drops the postings of dead documents.

use std::collections::BTreeMap;

use foldhash::HashSet;

use super::{blocks, damaged, postings};
use crate::Result;
use crate::library::Library;

/// This many segments of about one size are merged, so each posting is rewritten only a few times.
const FAN_IN: usize = 4;
/// Larger ones are left alone, which bounds the time and memory of a merge.
const LARGEST_INPUT: i64 = 1 << 20;

/// Call it in a write transaction.
pub fn tidy(library: &Library) -> Result<()> {
    loop {
        let mut segments = library.segments()?;
        segments.retain(|&(_, bytes)| bytes <= LARGEST_INPUT);
        let tier = |bytes: i64| (bytes / 4096 + 1).ilog(FAN_IN as i64);
        let Some(crowd) = segments.chunk_by(|a, b| tier(a.1) == tier(b.1)).find(|same| same.len() >= FAN_IN) else {
            return Ok(());
        };
        merge(library, crowd.iter().take(4 * FAN_IN).map(|&(id, _)| id))?;
    }
}

/// Rewrites each segment that has a term of a removed session. Call it in a write transaction.
pub fn purge(library: &Library) -> Result<()> {
    let (live, mut found): (HashSet<u32>, _) = (library.live_document_ids()?.into_iter().collect(), Vec::new());
    for (segment, _) in library.segments()? {
        let mut is_all_live = true;
        library.scan_blocks(segment, b"", |block| {
            blocks::scan(block, |_, encoded| {
                postings::decode_totals(encoded, &mut found).ok_or_else(damaged)?;
                is_all_live = found.drain(..).all(|total| live.contains(&total.document));
                Ok(is_all_live)
            })
        })?;
        if !is_all_live {
            merge(library, [segment])?;
        }
    }
    Ok(())
}

fn merge(library: &Library, segments: impl IntoIterator<Item = i64>) -> Result<()> {
    let live: HashSet<u32> = library.live_document_ids()?.into_iter().collect();
    let mut terms: BTreeMap<Vec<u8>, Vec<_>> = BTreeMap::new();
    for segment in segments {
        library.scan_blocks(segment, b"", |block| {
            blocks::scan(block, |term, encoded| {
                postings::decode(encoded, terms.entry(term.to_vec()).or_default()).ok_or_else(damaged)?;
                Ok(true)
            })
        })?;
        library.remove_segment(segment)?;
    }
    let (mut writer, mut encoded) = (blocks::Writer::default(), Vec::new());
    for (term, mut found) in terms {
        found.retain(|posting| live.contains(&posting.document));
        postings::normalize(&mut found);
        if !found.is_empty() {
            encoded.clear();
            postings::encode(found, &mut encoded);
            writer.push(&term, &encoded);
        }
    }
    library.add_segment(&writer.finish())
}
