//! jieba's words and their frequencies, as `build.rs` packs them: 1.7 MB, where an `fst` takes 3.2.
//!
//! The words are sorted, in big-endian UTF-16. Each opens with a byte: how many units it keeps from the word before
//! (2 bits), its frequency less one if that fits (2 bits), and how many units are new, less one. Those follow, and then
//! a larger frequency as a varint. A block's first word keeps nothing, and the index has its first two units and offset.

use integer_encoding::VarInt;

static INDEX: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/dictionary-index"));
static WORDS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/dictionary-words"));
pub const TOTAL_FREQUENCY: usize = include!(concat!(env!("OUT_DIR"), "/dictionary-total.rs"));

/// The words that start with these two characters; with NUL as the second, the first alone, if it is a word.
pub fn words_from(first: char, second: char) -> Vec<(String, usize)> {
    let (Ok(first), Ok(second)) = (u16::try_from(first), u16::try_from(second)) else { return Vec::new() };
    let blocks = INDEX.as_chunks::<8>().0;
    let key = (u64::from(first) << 16 | u64::from(second)) << 32;
    let block = blocks[blocks.partition_point(|block| u64::from_be_bytes(*block) < key).saturating_sub(1)];
    let (mut rest, mut word, mut found) = (&WORDS[u64::from_be_bytes(block) as u32 as usize..], Vec::new(), Vec::new());
    while let Some((&head, after)) = rest.split_first() {
        let (units, after) = after.split_at(2 * usize::from(head & 15) + 2);
        let (frequency, length) = match head >> 4 & 3 {
            0 => usize::decode_var(after).expect("build.rs wrote a frequency"),
            small => (usize::from(small) + 1, 0),
        };
        rest = &after[length..];
        word.truncate(usize::from(head >> 6));
        word.extend(units.as_chunks().0.iter().map(|&unit| u16::from_be_bytes(unit)));
        match (word[0], word.get(1).copied().unwrap_or(0)).cmp(&(first, second)) {
            std::cmp::Ordering::Less => {}
            std::cmp::Ordering::Equal => found.push((String::from_utf16_lossy(&word), frequency)),
            std::cmp::Ordering::Greater => break,
        }
    }
    found
}
