//! Checking quoted phrases against the text. The index only knows that their words share a message.

use super::query::Query;
use super::rank::Ranked;
use super::units::{Unit, in_both};
use crate::Result;
use crate::library::Message;
use crate::text::terms::{self, Piece};

/// `text` with case, accents and punctuation ironed out, and a space around every word and unspaced character.
fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(2 * text.len()) + " ";
    for (_, piece) in terms::pieces(text) {
        match piece {
            Piece::Word(word) if word.bytes().all(|byte| byte.is_ascii_lowercase()) => plain.extend([word, " "]),
            Piece::Word(word) => terms::fold(word)
                .split(['_', '-', '.'])
                .filter(|part| !part.is_empty())
                .for_each(|part| plain.extend([part, " "])),
            Piece::Run(run) => plain.extend(run.chars().flat_map(|c| [c, ' '])),
        }
    }
    plain
}

/// A passage that holds the first phrase, if the session holds them all.
pub fn first_match(
    query: &Query,
    units: &[Unit],
    ranked: &Ranked,
    passage_text: impl Fn(u32) -> Result<Message>,
) -> Result<Option<Message>> {
    let mut first = None;
    for (number, phrase) in query.phrases.iter().enumerate() {
        let mut lists =
            units.iter().filter(|unit| unit.want.phrase == Some(number)).map(|unit| unit.within(ranked.document));
        let mut shared = lists.next().map(|first| lists.fold(first.to_vec(), in_both)).unwrap_or_default();
        shared.sort_by_key(|posting| (posting.passage == 0, posting.passage != ranked.passage));
        let phrase = plain(phrase);
        let mut passages = shared.iter().map(|posting| passage_text(posting.passage));
        match passages.find(|passage| passage.as_ref().map_or(true, |it| plain(&it.content).contains(&phrase))) {
            Some(found) => first = first.or(Some(found?)),
            None => return Ok(None),
        }
    }
    Ok(first)
}
