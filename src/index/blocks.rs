//! A segment's terms in order, cut into blocks that SQLite finds by their last term.
//! An entry is: bytes shared with the term before, the rest of the term, and its postings; the last two with lengths.

use super::damaged;
use super::postings::{put, take};
use crate::Result;
use crate::library::Block;

/// Four fit in a page, and one is scanned in about a microsecond.
const BLOCK_BYTES: usize = 2000;

#[derive(Default)]
pub struct Writer(Vec<Block>);

impl Writer {
    /// Terms must come in order.
    pub fn push(&mut self, term: &[u8], postings: &[u8]) {
        if self.0.last().is_none_or(|block| block.data.len() + term.len() + postings.len() > BLOCK_BYTES) {
            self.0
                .push(Block { last_term: Vec::new(), data: Vec::with_capacity(BLOCK_BYTES.max(postings.len()) + 80) });
        }
        let Some(Block { last_term, data }) = self.0.last_mut() else { return };
        let shared = term.iter().zip(&*last_term).take_while(|(a, b)| a == b).count();
        put(data, shared as u64);
        for part in [&term[shared..], postings] {
            put(data, part.len() as u64);
            data.extend_from_slice(part);
        }
        term.clone_into(last_term);
    }

    pub fn finish(self) -> Vec<Block> {
        self.0
    }
}

/// Hands a block's terms and postings to `visit` while it answers `true`, and returns its last answer.
pub fn scan(mut data: &[u8], mut visit: impl FnMut(&[u8], &[u8]) -> Result<bool>) -> Result<bool> {
    fn part<'a>(data: &mut &'a [u8]) -> Option<&'a [u8]> {
        let length = take(data)?;
        data.split_off(..usize::try_from(length).ok()?)
    }
    let mut term = Vec::with_capacity(80);
    while !data.is_empty() {
        term.truncate(take(&mut data).ok_or_else(damaged)? as usize);
        term.extend_from_slice(part(&mut data).ok_or_else(damaged)?);
        if !visit(&term, part(&mut data).ok_or_else(damaged)?)? {
            return Ok(false);
        }
    }
    Ok(true)
}
