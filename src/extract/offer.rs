//! An [`Offer`] is what the agent said just before a reply: its questions, and the proposal that a "yes" would accept.

use std::cell::OnceCell;

use super::cues::Cue;
use super::options::{self, Pick};
use super::phrase::{Phrase, read_turn};
use super::{REACH, Speaker, Turn, claim, wording};

/// A reply is to the end of what the agent said: this many sentences.
const HEARD: usize = 40;

/// A sentence, and the index of its turn.
pub type Said<'a> = (usize, Phrase<'a>);

/// The agent's last turns before a reply, read only if the reply needs them.
pub struct Offer<'a> {
    turns: &'a [Turn<'a>],
    /// The earliest turn that the reply can refer to.
    floor: usize,
    end: usize,
    phrases: OnceCell<Vec<Said<'a>>>,
}

pub struct Proposal {
    pub index: usize,
    pub text: String,
    /// Whether it was recommended or asked about, rather than only mentioned.
    pub firm: bool,
}

impl<'a> Offer<'a> {
    pub fn before(turns: &'a [Turn<'a>], end: usize) -> Self {
        Self { turns, floor: end.saturating_sub(REACH), end, phrases: OnceCell::new() }
    }

    /// The indexes of its turns, last first.
    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        (self.floor..self.end).rev().take_while(|&index| self.turns[index].speaker == Speaker::Agent)
    }

    /// The person's question that the agent was answering, and the offer before that.
    pub fn prompt(&self) -> Option<(Said<'a>, Self)> {
        let index = self.indexes().last()?.checked_sub(1).filter(|&index| index >= self.floor)?;
        let question = read_turn(self.turns[index]).into_iter().find(Phrase::is_question)?;
        Some(((index, question), Self { end: index, phrases: OnceCell::new(), ..*self }))
    }

    /// Its last sentences.
    pub fn phrases(&self) -> &[Said<'a>] {
        self.phrases.get_or_init(|| {
            let backwards = self
                .indexes()
                .flat_map(|index| read_turn(self.turns[index]).into_iter().rev().map(move |phrase| (index, phrase)));
            let mut phrases: Vec<_> = backwards.take(HEARD).collect();
            phrases.reverse();
            phrases
        })
    }

    /// The questions that the agent ended on, last first.
    pub fn questions(&self) -> impl Iterator<Item = &Said<'a>> {
        let last = self.indexes().next().filter(|&last| has_question_mark(self.turns[last].text));
        let phrases = last.map_or(&[][..], |_| self.phrases());
        let ending = phrases
            .iter()
            .rev()
            .filter(|(_, phrase)| phrase.sentence.item.is_none() || phrase.is_marked_question())
            .take(3);
        ending.filter(move |(index, phrase)| Some(*index) == last && phrase.is_marked_question())
    }

    pub fn question(&self) -> Option<&Said<'a>> {
        self.questions().next()
    }

    /// What a yes accepts: the agent's recommendation, else what it offered to do, else the idea before "Shall I?".
    pub fn proposal(&self) -> Option<Proposal> {
        let question = self.question();
        let offered = question.and_then(|(index, phrase)| Some((*index, phrase, phrase.span(Cue::Offer)?)));
        let goes_ahead = question.is_some_and(|(_, phrase)| phrase.has(Cue::GoAhead));
        if !goes_ahead && offered.as_ref().is_some_and(|(_, phrase, cue)| is_chore(phrase, cue.end)) {
            return None;
        }
        let asks_leave = goes_ahead
            || offered
                .as_ref()
                .is_some_and(|(_, phrase, _)| phrase.topics(phrase.all()).len() < 2 && !phrase.has(Cue::Technical));
        let offered = offered.filter(|_| !asks_leave);
        if let Some(position) = self.last_with(Cue::Proposal, if question.is_some() { HEARD } else { 6 }) {
            return self.worded(position, true, offered.map(|(_, phrase, _)| phrase));
        }
        if let Some((index, phrase, cue)) = offered {
            let text = if phrase.topics(0..cue.start).is_empty() {
                phrase.text_from(cue.end)
            } else {
                wording::without_filler(phrase)
            };
            return (!phrase.has(Cue::Alternative)).then(|| Proposal { index, text: as_statement(text), firm: true });
        }
        let phrases = self.phrases();
        let stated = || {
            let is_asked = |phrase: &Phrase| asks_leave || phrase.is_marked_question();
            phrases
                .iter()
                .rposition(|(_, phrase)| is_asked(phrase) && claim::decides(&Phrase::of(&as_statement(phrase.text()))))
        };
        let idea = self.last_with(Cue::Idea, if asks_leave { 8 } else { 3 });
        // "X would help, shall I?": the sentence that asks, or the one before it, if it is about the design.
        let beside_question = || {
            let asking = phrases.iter().rposition(|(_, phrase)| phrase.is_marked_question())?;
            let position =
                if phrases[asking].1.clause(0) == phrases[asking].1.all() { asking.checked_sub(1)? } else { asking };
            let phrase = &phrases[position].1;
            (phrase.has(Cue::Technical)
                && !phrase.has(Cue::Trouble)
                && !phrase.has(Cue::Report)
                && !is_chore(phrase, 0))
            .then_some(position)
        };
        let idea = idea.filter(|&at| asks_leave || phrases[at].1.has(Cue::Technical));
        let position =
            idea.or_else(|| question.and_then(|_| stated())).or_else(|| asks_leave.then(beside_question)?)?;
        // A bare yes does not choose among options.
        let is_only_alternative =
            asks_leave && phrases.iter().filter(|(_, phrase)| phrase.has(Cue::Alternative)).count() == 1;
        let is_option = phrases[position].1.sentence.item.is_some()
            || (phrases[position].1.has(Cue::Alternative) && !is_only_alternative)
            || phrases.iter().any(|(_, phrase)| phrase.introduces() && phrase.has(Cue::Alternative));
        if is_option { None } else { self.worded(position, question.is_some(), None) }
    }

    fn last_with(&self, cue: Cue, reach: usize) -> Option<usize> {
        let proposes = |phrase: &Phrase| {
            let only_asks = || phrase.has(Cue::GoAhead) && phrase.topics(phrase.all()).len() < 3 && !phrase.has_name();
            phrase.span(cue).is_some_and(|cue| !is_chore(phrase, cue.end) && !only_asks())
        };
        self.phrases()
            .iter()
            .enumerate()
            .rev()
            .take(reach)
            .find(|(_, (_, phrase))| proposes(phrase))
            .map(|(position, _)| position)
    }

    /// The proposal at `position`, with its detail or reason, and what the agent then `offered` if that adds to it.
    fn worded(&self, position: usize, firm: bool, offered: Option<&Phrase>) -> Option<Proposal> {
        let phrases = self.phrases();
        let (index, phrase) = &phrases[position];
        if let Some((pick, _)) = Pick::in_reply(phrase)
            && let Some(option) = pick.of(&options::listed(&phrases[..position]))
        {
            return Some(Proposal { index: option.index, text: option.text.clone(), firm });
        }
        let cue = phrase.span(Cue::Proposal).unwrap_or(0..0);
        // "How about X?" and "If you agree, X" lose their opening.
        let opens_question = phrase.is_marked_question()
            && phrase.topics(0..cue.start).is_empty()
            && phrase.has_in(Cue::Asks, cue.clone());
        let asks_consent = phrase.has_in(Cue::Condition, 0..1) && cue.start == 0;
        let start = if asks_consent { phrase.skip(&[], phrase.clause(0).end) } else { cue.end };
        let is_cut = (opens_question || asks_consent) && start < phrase.tokens.len();
        let mut text = as_statement(if is_cut { phrase.text_from(start) } else { wording::around(phrase, cue.start) });
        if phrase.has(Cue::Vague) && position > 0 {
            text = wording::join(phrases[position - 1].1.text(), &text);
        }
        text += if phrase.sentence.heading && !text.ends_with([':', '：']) { ":" } else { "" };
        for (_, next) in phrases[position + 1..].iter().take(if phrase.introduces() { 5 } else { 1 }) {
            if (phrase.introduces() || next.sentence.line == phrase.sentence.line) && !next.is_question() {
                text = wording::join(&text, next.text());
            }
        }
        if let Some(offered) = offered.filter(|offered| offered.text() != phrase.text() && offered.has_name()) {
            text = wording::join(&text, &as_statement(offered.text_from(offered.span(Cue::Offer)?.end)));
        }
        Some(Proposal { index: *index, text, firm })
    }
}

pub fn has_question_mark(text: &str) -> bool {
    memchr::memchr(b'?', text.as_bytes()).is_some() || text.contains("？")
}

/// Whether the words from token `from` on ask for a piece of the day's work.
pub fn is_chore(phrase: &Phrase, from: usize) -> bool {
    let at = phrase.skip(&[Cue::Lead], from);
    let chore = phrase.has_in(Cue::Chore, from..at + 1) || phrase.has_in(Cue::Errand, from..phrase.clause(at).end);
    chore && !phrase.has(Cue::Contrast) && !phrase.has(Cue::Standing)
}

/// Drops the "?" or the "OK?" that ends a proposal.
fn as_statement(text: &str) -> String {
    let phrase = Phrase::of(text);
    let last = phrase.clause(phrase.tokens.len()).start;
    let tagged = last > 1
        && phrase.is_question()
        && (phrase.has_in(Cue::GoAhead, last..phrase.tokens.len()) || phrase.has_in(Cue::Tag, last - 1..last));
    let text = if tagged { phrase.text_before(last - 1) } else { text.trim_end_matches(['?', '？']) };
    ["可以吗", "好吗", "行吗", "怎么样", "如何", "吗"]
        .iter()
        .find_map(|tag| text.strip_suffix(tag))
        .unwrap_or(text)
        .to_owned()
}
