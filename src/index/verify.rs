//! Whether the index still says what was put into it.

use foldhash::HashMap;

use super::{DECISION_MARK, blocks, damaged, postings};
use crate::Result;
use crate::library::Library;
use crate::text::terms::PathSteps;

/// Fails unless every block can be read and each document has as many terms as its length. Call it in a snapshot.
pub fn verify(library: &Library) -> Result<()> {
    let (mut lengths, mut found) = (HashMap::<u32, u32>::default(), Vec::new());
    for (segment, _) in library.segments()? {
        library.scan_blocks(segment, b"", |block| {
            blocks::scan(block, |term, encoded| {
                postings::decode_totals(encoded, &mut found).ok_or_else(damaged)?;
                let is_word =
                    !term.starts_with(DECISION_MARK.as_bytes()) && !term.starts_with(&[PathSteps::MARK as u8]);
                for total in found.drain(..).filter(|_| is_word) {
                    let length = lengths.entry(total.document).or_default();
                    *length = length.saturating_add(total.count);
                }
                Ok(true)
            })
        })?;
    }
    let is_whole = library.documents()?.iter().all(|it| lengths.get(&it.id).copied().unwrap_or_default() == it.length);
    if is_whole && library.unindexed_sessions()? == 0 { Ok(()) } else { Err(damaged()) }
}
