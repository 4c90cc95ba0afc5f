//! A [`Phrase`] is one sentence, tokenized and tied to its language, that can be asked for cues.

use std::ops::Range;

use super::cues::{CHINESE, Cue, ENGLISH, Language};
use super::pattern::Input;
use super::prose::{Sentence, sentences};
use super::token::{CODE, COLON, HAN, HEAD, NAME, PREDICATE, QUOTE, Token, tokenize, word_id};
use super::{Speaker, Turn};

/// English words after which a clause begins without a comma.
const JOINTS: [u32; 2] = [word_id(b"so"), word_id(b"but")];

pub struct Phrase<'a> {
    pub sentence: Sentence<'a>,
    pub tokens: Vec<Token>,
    language: &'static Language,
}

/// The sentences of a turn, without the text that it introduces as pasted.
pub fn read_turn(turn: Turn<'_>) -> Vec<Phrase<'_>> {
    read(turn, |_| true)
}

/// Like [`read_turn`], but finds the clauses only where the agent may be reporting a choice. Most of a conversation is
/// the agent's text, and most of that holds no cue.
pub fn skim_turn(turn: Turn<'_>) -> Vec<Phrase<'_>> {
    read(turn, |phrase| phrase.sentence.item.is_some() || phrase.has(Cue::AgentSign) || phrase.introduces())
}

fn read(turn: Turn<'_>, needs_clauses: impl Fn(&Phrase) -> bool) -> Vec<Phrase<'_>> {
    let all = sentences(turn.text);
    let last_paragraph = all.last().map_or(0, |last| last.paragraph);
    let mut phrases = Vec::with_capacity(all.len());
    let mut rest = all.into_iter().peekable();
    while let Some(sentence) = rest.next() {
        let mut phrase = Phrase::new(sentence);
        if needs_clauses(&phrase) {
            phrase.mark_clauses();
        }
        if let Some(next) = rest.peek().copied().filter(|next| phrase.introduces_pasted(next, turn.speaker)) {
            // What was pasted runs to the end, but for a last paragraph of the speaker's own.
            while rest.next_if(|later| later.paragraph == next.paragraph || later.paragraph < last_paragraph).is_some()
            {
            }
        }
        if phrase.opens_quotation() || (turn.speaker == Speaker::Person && phrase.has(Cue::Handover)) {
            while rest.next_if(|later| later.line == sentence.line).is_some() {}
        }
        if !phrase.tokens.is_empty() {
            phrases.push(phrase);
        }
    }
    phrases
}

impl<'a> Phrase<'a> {
    fn new(sentence: Sentence<'a>) -> Self {
        let mut tokens = tokenize(sentence.text);
        let han = if sentence.text.is_ascii() { 0 } else { tokens.iter().filter(|token| token.is(HAN)).count() };
        let chinese = han > 0 && (han * 3 >= tokens.len() || tokens[0].is(HAN));
        if chinese {
            tokens.iter_mut().filter(|token| !token.is(HAN) && !token.is_break()).for_each(|token| token.flags |= NAME);
        }
        Self { sentence, tokens, language: if chinese { &CHINESE } else { &ENGLISH } }
    }

    /// A piece of text as one sentence.
    pub fn of(text: &'a str) -> Self {
        let text = &text[..text.floor_char_boundary(u16::MAX.into())];
        let mut phrase = Self::new(Sentence { text, ..Sentence::default() });
        phrase.mark_clauses();
        phrase
    }

    fn mark_clauses(&mut self) {
        let longest_subject = self.language.longest_subject;
        let mut at = 0;
        while at < self.tokens.len() {
            let mut head = at;
            self.tokens[head].flags |= HEAD;
            while let Some(next) = self.end_of(Cue::Lead, head).filter(|&next| next > head && next < self.tokens.len())
            {
                head = next;
                self.tokens[head].flags |= HEAD;
            }
            let ends = |token: &Token| token.is_break() || JOINTS.contains(&token.id);
            at = self.tokens[head..].iter().position(ends).map_or(self.tokens.len(), |last| head + last + 1);
            if !self.has_in(Cue::NoSubject, head..head + 1) {
                self.tokens[head + 1..at].iter_mut().take(longest_subject).for_each(|token| token.flags |= PREDICATE);
            }
        }
    }

    /// Whether [`skim_turn`] saw nothing in it.
    pub fn is_skipped(&self) -> bool {
        self.tokens.first().is_none_or(|first| !first.is(HEAD))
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
        self.language.patterns.find(self.language.index(cue), self.input(), starts)
    }

    pub fn has_in(&self, cue: Cue, starts: Range<usize>) -> bool {
        self.find(cue, starts).is_some()
    }

    pub fn has(&self, cue: Cue) -> bool {
        self.has_in(cue, self.all())
    }

    /// The tokens of the cue's first match.
    pub fn span(&self, cue: Cue) -> Option<Range<usize>> {
        let start = self.find(cue, self.all())?;
        Some(start..self.end_of(cue, start)?)
    }

    /// Where the cue ends, if it starts at token `at`.
    pub fn end_of(&self, cue: Cue, at: usize) -> Option<usize> {
        self.language.patterns.longest(self.language.index(cue), self.input(), at)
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

    pub fn is_marked_question(&self) -> bool {
        self.ends_with(['?', '？'])
    }

    pub fn has_name(&self) -> bool {
        self.tokens.iter().any(|token| token.is(NAME))
    }

    pub fn is_question(&self) -> bool {
        self.is_marked_question() || self.has(Cue::Asks)
    }

    /// Whether it is a heading or a line such as "Ground rules:".
    pub fn introduces(&self) -> bool {
        let bold = || self.sentence.opens_line && self.text().starts_with("**") && self.text().ends_with("**");
        self.sentence.heading || (self.sentence.ends_line && (self.ends_with([':', '：']) || bold()))
    }

    /// As in "The vendor wrote: …", which covers the rest of the line.
    fn opens_quotation(&self) -> bool {
        let colon =
            (!self.sentence.ends_line).then(|| self.tokens.iter().position(|token| token.id == COLON)).flatten();
        colon.is_some_and(|at| {
            self.tokens.get(at + 1).is_some_and(|next| next.id != QUOTE) && self.has_in(Cue::Hearsay, 0..at)
        })
    }

    fn introduces_pasted(&self, next: &Sentence, speaker: Speaker) -> bool {
        // A block that is marked as code, a log or a quotation is gone already.
        if !self.sentence.ends_line || next.follows_block || !self.ends_with([':', '：']) {
            return false;
        }
        self.has(Cue::Paste) || (speaker == Speaker::Person && next.item.is_none() && !self.has(Cue::OwnWords))
    }

    /// Whether it says nothing of any subject, like "Let's go with that."
    pub fn is_bare(&self) -> bool {
        self.topics(self.all()).is_empty()
    }

    /// Whether at least `count` of its topics are among `others`.
    pub fn shares(&self, others: &[u32], count: usize) -> bool {
        self.topics(self.all()).iter().filter(|topic| others.contains(topic)).count() >= count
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
