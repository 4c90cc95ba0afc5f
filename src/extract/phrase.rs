//! A [`Phrase`] is one sentence, tokenized and tied to its language, that can be asked for cues.

use std::ops::Range;

use super::cues::{CHINESE, Cue, ENGLISH, Language};
use super::pattern::Input;
use super::prose::{Sentence, sentences};
use super::token::{CODE, HAN, HEAD, NAME, QUOTE, Token, tokenize, word_id};

/// English words after which a clause begins without a comma.
const JOINTS: [u32; 2] = [word_id(b"so"), word_id(b"but")];

pub struct Phrase<'a> {
    pub sentence: Sentence<'a>,
    pub tokens: Vec<Token>,
    language: &'static Language,
}

/// The sentences of a turn, without the text that it introduces as pasted.
pub fn read_turn(text: &str) -> Vec<Phrase<'_>> {
    let all = sentences(text);
    let last_paragraph = all.last().map_or(0, |last| last.paragraph);
    let mut phrases = Vec::with_capacity(all.len());
    let mut rest = all.into_iter().peekable();
    while let Some(sentence) = rest.next() {
        let phrase = Phrase::new(sentence);
        if phrase.introduces() && phrase.has(Cue::Paste) {
            // What was pasted runs to the end, but for a last paragraph of the speaker's own. A fenced or quoted block is gone already.
            let first = rest.peek().map_or(0, |next| next.paragraph);
            let fenced = text.lines().skip(sentence.line + 1).find(|line| !line.trim().is_empty());
            if !fenced.is_some_and(|line| line.starts_with(['`', '>', '~', '"'])) {
                while rest.next_if(|next| next.paragraph == first || next.paragraph < last_paragraph).is_some() {}
            }
        }
        if !phrase.tokens.is_empty() {
            phrases.push(phrase);
        }
    }
    phrases
}

impl<'a> Phrase<'a> {
    pub fn new(sentence: Sentence<'a>) -> Self {
        let mut tokens = tokenize(sentence.text);
        let han = if sentence.text.is_ascii() { 0 } else { tokens.iter().filter(|token| token.is(HAN)).count() };
        let chinese = han > 0 && (han * 3 >= tokens.len() || tokens[0].is(HAN));
        if chinese {
            tokens.iter_mut().filter(|token| !token.is(HAN) && !token.is_break()).for_each(|token| token.flags |= NAME);
        }
        let mut phrase = Self { sentence, tokens, language: if chinese { &CHINESE } else { &ENGLISH } };
        phrase.mark_heads();
        phrase
    }

    /// A piece of text as one sentence.
    pub fn of(text: &'a str) -> Self {
        Self::new(Sentence { text: &text[..text.floor_char_boundary(u16::MAX.into())], ..Sentence::default() })
    }

    fn mark_heads(&mut self) {
        let mut opens = true;
        for at in 0..self.tokens.len() {
            let mut head = opens.then_some(at);
            while let Some(at) = head.filter(|&at| self.tokens.get(at).is_some_and(|token| !token.is(HEAD))) {
                self.tokens[at].flags |= HEAD;
                head = self.end_of(Cue::Lead, at);
            }
            opens = self.tokens[at].is_break() || JOINTS.contains(&self.tokens[at].id);
        }
    }

    pub fn text(&self) -> &'a str {
        self.sentence.text
    }

    pub fn all(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// The text from token `at` on.
    pub fn text_from(&self, at: usize) -> &'a str {
        let after_previous = at.checked_sub(1).and_then(|at| self.tokens.get(at)).map_or(0, |token| token.end.into());
        self.text()[after_previous..].trim_start_matches([' ', '—', '-', '…'])
    }

    /// The text before token `at`.
    pub fn text_before(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or(self.text(), |token| self.text()[..token.start.into()].trim_end())
    }

    pub fn spelling(&self, at: usize) -> &'a str {
        self.tokens.get(at).map_or("", |token| &self.text()[token.start.into()..token.end.into()])
    }

    fn input(&self) -> Input<'_> {
        Input { text: self.text(), tokens: &self.tokens }
    }

    /// The first token of `starts` at which the cue starts.
    pub fn find(&self, cue: Cue, starts: Range<usize>) -> Option<usize> {
        self.language.patterns.find(self.language.section(cue), self.input(), starts)
    }

    pub fn has_in(&self, cue: Cue, starts: Range<usize>) -> bool {
        self.find(cue, starts).is_some()
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.has_in(cue, self.all())
    }

    /// Where the cue ends, if it starts at token `at`.
    pub fn end_of(&self, cue: Cue, at: usize) -> Option<usize> {
        self.language.patterns.longest(self.language.section(cue), self.input(), at)
    }

    /// The first token from `at` on that is neither a pause nor part of one of the cues.
    pub fn skip(&self, cues: &[Cue], mut at: usize) -> usize {
        while let Some(token) = self.tokens.get(at) {
            let end =
                if token.is_break() { Some(at + 1) } else { cues.iter().filter_map(|&cue| self.end_of(cue, at)).max() };
            match end {
                Some(end) if end > at => at = end,
                _ => break,
            }
        }
        at
    }

    /// The clause around token `at`.
    pub fn clause(&self, at: usize) -> Range<usize> {
        let start = self.tokens[..at].iter().rposition(Token::is_break).map_or(0, |pause| pause + 1);
        start..self.tokens[at..].iter().position(Token::is_break).map_or(self.tokens.len(), |pause| at + pause)
    }

    fn ends_with(&self, marks: [char; 2]) -> bool {
        self.text().trim_end_matches(['*', ')', '）', '!', '！', ' ']).ends_with(marks)
    }

    pub fn is_question(&self) -> bool {
        self.ends_with(['?', '？']) || self.has(Cue::Asks)
    }

    /// Whether it is a heading or a line such as "Ground rules:".
    pub fn introduces(&self) -> bool {
        let bold = || self.sentence.opens_line && self.text().starts_with("**") && self.text().ends_with("**");
        self.sentence.heading || (self.sentence.ends_line && (self.ends_with([':', '：']) || bold()))
    }

    /// What the tokens are about: their uncommon words, and pairs of Han characters.
    pub fn topics(&self, tokens: Range<usize>) -> Vec<u32> {
        let (mut topics, mut at, mut last_han) = (Vec::new(), tokens.start, None);
        while at < tokens.end {
            let token = self.tokens[at];
            let common = if token.is_break() { Some(at + 1) } else { self.end_of(Cue::Common, at) };
            let before = std::mem::replace(&mut last_han, (common.is_none() && token.is(HAN)).then_some(token.id));
            match common {
                Some(_) => {}
                None if token.is(HAN) => topics.extend(before.map(|before: u32| before.rotate_left(7) ^ token.id)),
                None if token.id == CODE || token.id == QUOTE => {
                    topics.extend(
                        tokenize(self.spelling(at).trim_matches(|c: char| !c.is_alphanumeric()))
                            .iter()
                            .map(|inner| inner.id),
                    );
                }
                None => topics.push(token.id),
            }
            at = common.unwrap_or(at).max(at + 1);
        }
        topics
    }
}
