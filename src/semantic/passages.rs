//! Cutting a conversation into passages of a few sentences. Short messages share one, since "yes" means nothing alone.

use crate::library::Message;
use crate::text::{digest, redact};

/// In bytes, which gives Chinese about as much meaning as English.
const PASSAGE_BYTES: usize = 512;
/// What goes on beyond this in one message is pasted data, which keywords find better.
const MESSAGE_BYTES: usize = 32 << 10;

pub struct Passage {
    pub text: String,
    /// Where its longest piece begins: the message, and the byte in it.
    pub seq: i64,
    pub start: u32,
    longest: usize,
}

impl Passage {
    pub fn digest(&self) -> i64 {
        digest(&[&self.text])
    }
}

/// Adds a message to a conversation's passages. Of those that it had, only the last can change.
pub fn add(passages: &mut Vec<Passage>, message: &Message) {
    let content = redact(&message.content);
    for (start, piece) in pieces(&content, PASSAGE_BYTES).take_while(|(start, _)| *start < MESSAGE_BYTES) {
        let own = Passage { text: piece.to_owned(), seq: message.seq, start: start as u32, longest: piece.len() };
        match passages.pop_if(|last| last.text.len() + piece.len() < PASSAGE_BYTES) {
            None => passages.push(own),
            Some(last) => {
                let text = format!("{}\n{piece}", last.text);
                passages.push(Passage { text, ..if own.longest > last.longest { own } else { last } });
            }
        }
    }
}

/// `text` in pieces of at most `limit` bytes, each with its offset, cut after a line or a sentence where possible.
pub fn pieces(text: &str, limit: usize) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let rest = text[at..].trim_start();
        let (start, window) = (text.len() - rest.len(), &rest[..rest.floor_char_boundary(limit)]);
        let after_last = |marks: &[&str]| {
            let ends = marks.iter().filter_map(|mark| Some(window.rfind(mark)? + mark.len()));
            ends.max().filter(|&end| end > limit / 3 && rest.len() > limit)
        };
        let breaks: [&[&str]; 3] = [&["\n"], &[". ", "? ", "! ", "。", "？", "！"], &[" ", "，", "；"]];
        at = start + breaks.into_iter().find_map(after_last).unwrap_or(window.len());
        (at > start).then(|| (start, text[start..at].trim_end()))
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::library::Role;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn pieces_are_short_and_lose_only_space(text in "([a-z]{1,90}|[登录很卡]{1,40}|[ \n.。，😀]){0,30}") {
            let ink = |text: &str| text.split_whitespace().collect::<String>();
            let pieces: Vec<_> = pieces(&text, 64).collect();
            prop_assert!(pieces.iter().all(|(at, it)| (1..=64).contains(&it.len()) && text[*at..].starts_with(it)));
            prop_assert_eq!(pieces.iter().map(|(_, piece)| ink(piece)).collect::<String>(), ink(&text));
        }

        #[test]
        fn a_new_message_changes_only_the_last_passage(texts in prop::collection::vec("[a-z .]{0,700}", 1..8)) {
            let mut passages = Vec::new();
            for (seq, content) in (1..).zip(texts) {
                let mut before: Vec<i64> = passages.iter().map(Passage::digest).collect();
                before.pop();
                add(&mut passages, &Message { seq, role: Role::User, content, created_at: None });
                prop_assert!(passages.iter().map(Passage::digest).collect::<Vec<_>>().starts_with(&before));
                prop_assert!(passages.iter().all(|passage| passage.text.len() <= PASSAGE_BYTES));
            }
        }
    }
}
