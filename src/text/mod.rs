//! Text without context: cutting it into tokens, and taking secrets out of it.
//!
//! There are two tokenizers. [`SearchText`] writes the column that SessionRelay searches, exactly as it would.
//! [`terms`] feeds our own index. [`redact`] runs before anything is stored, and again on what is shown.

mod dictionary;
mod redact;
mod search_text;
mod segment;
pub mod sensitive;
pub mod stop_words;
pub mod terms;

use std::borrow::Cow;

pub use redact::{REDACTED, Secret, find_secrets, redact, redact_owned};
pub use search_text::SearchText;
pub use segment::Segmenter;

/// Bytes as text: drops a BOM and replaces what is not UTF-8.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The characters that SessionRelay gives to jieba.
pub fn is_han(c: char) -> bool {
    matches!(c, '\u{4E00}'..='\u{9FFF}' | '\u{3400}'..='\u{4DBF}' | '\u{F900}'..='\u{FAFF}')
}

/// Full-width ASCII, as Chinese input methods type it, becomes ASCII.
pub fn narrow(c: char) -> char {
    if matches!(c, '\u{FF01}'..='\u{FF5E}') { char::from((c as u32 - 0xFEE0) as u8) } else { c }
}

/// Length as JavaScript counts it.
pub fn utf16_len(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}

/// The longest start of `text` within `limit` UTF-16 units.
pub fn utf16_prefix(text: &str, limit: usize) -> &str {
    let mut used = 0;
    let overflow = text.char_indices().find(|(_, c)| {
        used += c.len_utf16();
        used > limit
    });
    &text[..overflow.map_or(text.len(), |(at, _)| at)]
}

/// `text` within `limit` UTF-16 units, ending in an ellipsis if it was cut.
pub fn shorten(text: &str, limit: usize) -> Cow<'_, str> {
    if utf16_prefix(text, limit).len() == text.len() {
        return text.into();
    }
    format!("{}…", utf16_prefix(text, limit.saturating_sub(1)).trim_end()).into()
}

/// Runs of white space and control characters become one space.
pub fn one_line(text: &str) -> String {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join(" ")
}

/// For ids and secrets.
pub fn random_hex(digits: usize) -> String {
    let mut bytes = vec![0; digits.div_ceil(2)];
    getrandom::fill(&mut bytes).expect("the system has random numbers");
    hex::encode(bytes)[..digits].to_owned()
}

/// A stable 64-bit digest of several strings.
pub fn digest(parts: &[&str]) -> i64 {
    parts.iter().fold(0, |seed, part| xxhash_rust::xxh3::xxh3_64_with_seed(part.as_bytes(), seed)) as i64
}
