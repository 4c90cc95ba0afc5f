//! jieba's words and their frequencies, as `build.rs` packs them: 1.9 MB, where an `fst` takes 3.2.
//!
//! The words are sorted, in big-endian UTF-16. Each is a byte with the number of units kept from the word before
//! (3 bits) and of new ones (5 bits), the new units, and its frequency as a varint. The first word of a block keeps
//! nothing, and the index has its first two units and its offset.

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
    while let Some((&lengths, after)) = rest.split_first() {
        let (units, after) = after.split_at(2 * usize::from(lengths & 31));
        let (frequency, length) = usize::decode_var(after).expect("build.rs wrote a frequency");
        rest = &after[length..];
        word.truncate(usize::from(lengths >> 5));
        word.extend(units.as_chunks().0.iter().map(|&unit| u16::from_be_bytes(unit)));
        match (word[0], word.get(1).copied().unwrap_or(0)).cmp(&(first, second)) {
            std::cmp::Ordering::Less => {}
            std::cmp::Ordering::Equal => found.push((String::from_utf16_lossy(&word), frequency)),
            std::cmp::Ordering::Greater => break,
        }
    }
    found
}
