//! What a query asks for. There is no syntax but double quotes, so nothing can be malformed.

use super::dates::{self, Period};
use crate::text::stop_words::is_stop_word;
use crate::text::terms::{self, Piece};
use crate::text::{Segmenter, is_han};

/// What lies beyond these is ignored.
const LONGEST_QUERY: usize = 8192;
const MOST_WANTS: usize = 256;
/// A pair of characters that straddles two words says less than a word does.
const STRADDLING_WEIGHT: f32 = 0.5;
const CHARACTER_WEIGHT: f32 = 0.6;
const FRAMING_WEIGHT: f32 = 0.3;
const DATE_WORD_WEIGHT: f32 = 0.25;

#[derive(Debug, Default)]
pub struct Query {
    pub wants: Vec<Want>,
    /// Each must occur, word for word, in one message.
    pub phrases: Vec<String>,
    pub period: Option<Period>,
    /// Bare keywords, as opposed to a sentence: sessions that have them all shut out the rest.
    pub is_keywords: bool,
    /// Its one phrase is a file's path: the names in it count only as wholes, and the newest session comes first.
    pub is_path: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Want {
    pub form: Form,
    pub text: String,
    pub weight: f32,
    /// It helps a session's score, but a session without it still has the whole query.
    pub is_optional: bool,
    /// The phrase that it is part of.
    pub phrase: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Word,
    /// Two characters of an unspaced script.
    Pair,
    Character,
}

impl Query {
    pub fn parse(text: &str, now_ms: i64) -> Self {
        let text = &text[..text.floor_char_boundary(LONGEST_QUERY)];
        let spans: Vec<&str> = text.split(['"', '“', '”']).collect();
        let mut query = Self { is_keywords: !text.contains(['?', '？']), ..Self::default() };
        let mut loose = String::new();
        for (position, span) in spans.iter().enumerate() {
            // An unclosed quote is only a character.
            if position % 2 == 1 && position + 1 < spans.len() {
                query.add_phrase(span);
            } else {
                loose.extend([span, " "]);
            }
        }
        let (period, said_at) = dates::find(&loose, now_ms).unzip();
        let said_at = said_at.unwrap_or_default();
        query.add_sentence(&format!("{} {}", &loose[..said_at.start], &loose[said_at.end..]));
        if query.wants.is_empty() {
            // Nothing but stop words or a date: then those are what is sought.
            query.add_all(&loose, |want| want);
        } else {
            query.add_all(&loose[said_at], |want| Want { weight: DATE_WORD_WEIGHT, is_optional: true, ..want });
        }
        query.period = period;
        query
    }

    pub fn of_path(text: &str) -> Self {
        let mut query = Self { is_keywords: true, is_path: true, ..Self::default() };
        query.add_phrase(&text[..text.floor_char_boundary(LONGEST_QUERY)]);
        query
    }

    /// The last word of a path, folded; empty for any other query.
    pub fn file_name(&self) -> String {
        let last = self.phrases.first().filter(|_| self.is_path).and_then(|path| terms::pieces(path).last());
        last.map(|(_, Piece::Word(name) | Piece::Run(name))| terms::fold(name)).unwrap_or_default()
    }

    /// Lets the words of phrases stand anywhere; `false` if there are no phrases.
    pub fn loosen_phrases(&mut self) -> bool {
        self.wants.retain(|want| want.phrase.is_none() || !is_stop_word(&want.text.to_ascii_lowercase()));
        self.wants.iter_mut().for_each(|want| want.phrase = None);
        !std::mem::take(&mut self.phrases).is_empty()
    }

    fn add_phrase(&mut self, text: &str) {
        if terms::pieces(text).next().is_some() && self.wants.len() < MOST_WANTS {
            let phrase = Some(self.phrases.len());
            self.phrases.push(text.to_owned());
            self.add_all(text, |want| Want { phrase, ..want });
        }
    }

    fn add(&mut self, want: Want) {
        let same = |known: &&mut Want| known.phrase == want.phrase && known.text.eq_ignore_ascii_case(&want.text);
        if let Some(known) = self.wants.iter_mut().find(same) {
            known.weight = known.weight.max(want.weight);
            known.is_optional &= want.is_optional;
        } else if self.wants.len() < MOST_WANTS {
            self.wants.push(want);
        }
    }

    fn add_all(&mut self, text: &str, adjust: impl Fn(Want) -> Want) {
        for (_, piece) in terms::pieces(text) {
            match piece {
                Piece::Word(word) => self.add(adjust(Want::new(Form::Word, word))),
                Piece::Run(run) => run_wants(run).for_each(|(_, want)| self.add(adjust(want))),
            }
        }
    }

    fn add_sentence(&mut self, text: &str) {
        let mut segmenter = None;
        for (_, piece) in terms::pieces(text) {
            match piece {
                Piece::Word(word) if is_stop_word(&word.to_ascii_lowercase()) => self.is_keywords = false,
                Piece::Word(word) if is_framing(&terms::stem(word)) => {
                    self.add(Want { weight: FRAMING_WEIGHT, ..Want::new(Form::Word, word) })
                }
                Piece::Word(word) => self.add(Want::new(Form::Word, word)),
                Piece::Run(run) if run.chars().all(is_han) => self.add_chinese(run, segmenter.get_or_insert_default()),
                Piece::Run(run) => run_wants(run).for_each(|(_, want)| self.add(want)),
            }
        }
    }

    /// The segmenter only weighs the pairs here; a wrong cut cannot make a text unfindable.
    fn add_chinese(&mut self, run: &str, segmenter: &mut Segmenter) {
        let words: Vec<&str> = segmenter.cut(run).collect();
        let word_at: Vec<usize> =
            words.iter().enumerate().flat_map(|(number, word)| word.bytes().map(move |_| number)).collect();
        self.is_keywords &= !words.iter().any(|word| word.len() > 3 && is_stop_word(word));
        for (at, want) in run_wants(run) {
            let (left, right) = (word_at[at], word_at[at + want.text.len() - 1]);
            let stop_words = [left, right].iter().filter(|&&word| is_stop_word(words[word])).count();
            match (stop_words, left == right) {
                (0, true) => self.add(want),
                (0 | 1, false) => self.add(Want { weight: STRADDLING_WEIGHT, is_optional: true, ..want }),
                _ => {}
            }
        }
        for word in words.iter().filter(|word| word.chars().count() == 1 && !is_stop_word(word)) {
            self.add(Want {
                weight: CHARACTER_WEIGHT,
                is_optional: words.len() > 2,
                ..Want::new(Form::Character, word)
            });
        }
    }
}

/// Stems that frame a question about the past, and are seldom in its answer.
#[rustfmt::skip]
fn is_framing(stem: &str) -> bool {
    matches!(stem, "kind" | "type" | "sort" | "mention" | "discuss" | "talk" | "say" | "tell"
        | "think" | "like" | "happen" | "describ" | "rememb" | "recent" | "accord")
}

impl Want {
    /// The index's term for all of it.
    pub fn whole_term(&self) -> String {
        if self.form == Form::Word { terms::whole(&self.text) } else { self.text.clone() }
    }

    fn new(form: Form, text: &str) -> Self {
        Self { form, text: text.to_owned(), weight: 1.0, is_optional: false, phrase: None }
    }
}

fn run_wants(run: &str) -> impl Iterator<Item = (usize, Want)> {
    let pairs = run.chars().count() - 1;
    let form = if pairs == 0 { Form::Character } else { Form::Pair };
    terms::run_terms(run).take(pairs.max(1)).map(move |(at, term)| (at, Want::new(form, term)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn required(text: &str) -> Vec<String> {
        Query::parse(text, 0).wants.into_iter().filter(|want| !want.is_optional).map(|want| want.text).collect()
    }

    #[test]
    fn stop_words_and_dates_are_not_required_unless_they_are_all() {
        assert_eq!(required("why did we drop Redis last week?"), ["drop", "Redis"]);
        assert_eq!(required("我们为什么放弃缓存"), ["放弃", "缓存"]);
        assert_eq!(required("to be"), ["to", "be"]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_string_is_a_query(text in "([\"“*(:^ 的月年周]|last|May|[0-9]{1,5}|\\PC){0,20}") {
            let query = Query::parse(&text, 1_700_000_000_000);
            prop_assert!(query.wants.iter().all(|want| !want.text.is_empty() && want.weight > 0.0));
        }
    }
}
