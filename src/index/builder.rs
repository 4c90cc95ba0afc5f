//! Turning passages into a segment.

use foldhash::HashMap;

use super::{Posting, blocks, postings};
use crate::library::Block;
use crate::text::terms::{self, PathSteps, Piece};

/// Put before the terms of a session's decisions, which are looked up apart from its messages.
pub const DECISION_MARK: &str = "\u{1}";

#[derive(Default)]
pub struct Builder {
    /// Term numbers. Pairs of characters are most of the terms, and are quicker to find as one integer.
    numbers: HashMap<String, u32>,
    pair_numbers: HashMap<u64, u32>,
    /// The terms of each word met so far, as a range of `word_terms`, since stemming costs more than all the rest.
    words: HashMap<Box<str>, (u32, u32)>,
    word_terms: Vec<u32>,
    /// The term of each occurrence, and for each passage its place and where its occurrences end.
    occurrences: Vec<u32>,
    passages: Vec<((u32, u32), usize)>,
}

/// A passage's length in one byte.
fn length_code(terms: usize) -> u8 {
    ((terms as f32).sqrt() * 4.0).round() as u8
}

/// The length in terms that a byte of `Document::lengths` stands for.
pub fn passage_length(code: u8) -> f32 {
    (f32::from(code) / 4.0).powi(2)
}

impl Builder {
    /// Adds text to a passage, and returns its length and length code. Passages must come in order.
    pub fn add(&mut self, document: u32, passage: u32, text: &str) -> (u32, u8) {
        let (mut start, mut steps) = (self.occurrences.len(), PathSteps::default());
        for (at, piece) in terms::pieces(text) {
            match piece {
                Piece::Word(word) => {
                    self.add_word(word);
                    if let Some(step) = steps.next(text, at, word) {
                        let number = self.numbers.get(step).copied().unwrap_or_else(|| self.number(step.to_owned()));
                        self.occurrences.push(number);
                        // It is no word, so it adds no length.
                        start += 1;
                    }
                }
                Piece::Run(run) => terms::run_terms(run).for_each(|(_, pair)| self.add_pair(pair)),
            }
        }
        let length = self.occurrences.len() - start;
        self.end_passage(document, passage);
        (length as u32, length_code(length))
    }

    /// Makes a document findable by the terms of one of its decisions. Call it before adding the document's messages.
    pub fn add_decision(&mut self, document: u32, text: &str) {
        for term in terms::of(text) {
            let number = self.number(format!("{DECISION_MARK}{term}"));
            self.occurrences.push(number);
        }
        self.end_passage(document, 0);
    }

    fn end_passage(&mut self, document: u32, passage: u32) {
        self.passages.pop_if(|(place, _)| *place == (document, passage));
        self.passages.push(((document, passage), self.occurrences.len()));
    }

    fn term_count(&self) -> usize {
        self.numbers.len() + self.pair_numbers.len()
    }

    fn number(&mut self, term: String) -> u32 {
        let next = self.term_count() as u32;
        *self.numbers.entry(term).or_insert(next)
    }

    fn add_word(&mut self, word: &str) {
        let (start, end) = self.words.get(word).copied().unwrap_or_else(|| {
            let start = self.word_terms.len() as u32;
            for term in terms::word_terms(word) {
                let number = self.number(term);
                self.word_terms.push(number);
            }
            self.words.insert(word.into(), (start, self.word_terms.len() as u32));
            (start, self.word_terms.len() as u32)
        });
        self.occurrences.extend(self.word_terms[start as usize..end as usize].iter().copied());
    }

    fn add_pair(&mut self, pair: &str) {
        let next = self.term_count() as u32;
        let packed = pair.bytes().fold(0, |packed, byte| packed << 8 | u64::from(byte)) << (64 - 8 * pair.len());
        self.occurrences.push(*self.pair_numbers.entry(packed).or_insert(next));
    }

    pub fn finish(mut self) -> Vec<Block> {
        drop((std::mem::take(&mut self.words), std::mem::take(&mut self.word_terms)));
        // A counting sort groups the occurrences by term, each group in passage order.
        let mut starts = vec![0u32; self.term_count() + 1];
        self.occurrences.iter().for_each(|&term| starts[term as usize + 1] += 1);
        (1..starts.len()).for_each(|term| starts[term] += starts[term - 1]);
        let (mut next, mut grouped, mut from) = (starts.clone(), vec![0u32; self.occurrences.len()], 0);
        for (passage, &(_, end)) in self.passages.iter().enumerate() {
            for &term in &self.occurrences[from..end] {
                grouped[next[term as usize] as usize] = passage as u32;
                next[term as usize] += 1;
            }
            from = end;
        }
        drop((next, self.occurrences));

        let mut pairs: Vec<(u64, u32)> = self.pair_numbers.into_iter().collect();
        pairs.sort_unstable();
        let pairs: Vec<([u8; 8], u32)> =
            pairs.into_iter().map(|(packed, number)| (packed.to_be_bytes(), number)).collect();
        let mut sorted: Vec<(&[u8], u32)> =
            self.numbers.iter().map(|(term, &number)| (term.as_bytes(), number)).collect();
        sorted.sort_unstable();
        sorted.extend(pairs.iter().map(|(bytes, number)| (&bytes[..memchr::memchr(0, bytes).unwrap_or(8)], *number)));
        sorted.sort();

        let (mut writer, mut encoded) = (blocks::Writer::default(), Vec::new());
        for (term, number) in sorted {
            let group = &grouped[starts[number as usize] as usize..starts[number as usize + 1] as usize];
            let found = group.chunk_by(|a, b| a == b).map(|same| {
                let ((document, passage), _) = self.passages[same[0] as usize];
                Posting { document, passage, count: same.len() as u32 }
            });
            encoded.clear();
            postings::encode(found, &mut encoded);
            writer.push(term, &encoded);
        }
        writer.finish()
    }
}
