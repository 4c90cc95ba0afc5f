//! What the person's reply makes of the agent's words before it: "yes" accepts a proposal, "B" picks an option, and a
//! few words answer a question. The finding is worded from the agent's side, so that it reads on its own.

use std::cell::OnceCell;

use super::cues::Cue;
use super::options::{self, Listed, Pick};
use super::phrase::{Phrase, read_turn};
use super::{Finding, Kind, REACH, Speaker, Turn, statement, wording};

/// A reply is to the end of what the agent said: this many sentences.
const HEARD: usize = 40;
/// The most tokens in a bare answer such as "Postgres, please".
const SHORT_ANSWER: usize = 16;

/// The agent's last turns before a reply, read only if the reply needs them.
pub struct Offer<'a> {
    turns: &'a [Turn<'a>],
    /// The index of the reply.
    end: usize,
    phrases: OnceCell<Vec<(usize, Phrase<'a>)>>,
}

impl<'a> Offer<'a> {
    pub fn before(turns: &'a [Turn<'a>], end: usize) -> Self {
        Self { turns, end, phrases: OnceCell::new() }
    }

    /// The indexes of its turns, last first.
    pub fn indexes(&self) -> impl Iterator<Item = usize> {
        (self.end.saturating_sub(REACH)..self.end)
            .rev()
            .take_while(|&index| self.turns[index].speaker == Speaker::Agent)
    }

    /// Its last sentences, each with the index of its turn.
    pub fn phrases(&self) -> &[(usize, Phrase<'a>)] {
        self.phrases.get_or_init(|| {
            let backwards = self.indexes().flat_map(|index| {
                read_turn(self.turns[index].text).into_iter().rev().map(move |phrase| (index, phrase))
            });
            let mut phrases: Vec<_> = backwards.take(HEARD).collect();
            phrases.reverse();
            phrases
        })
    }

    /// The question that the agent ended on.
    pub fn question(&self) -> Option<&(usize, Phrase<'a>)> {
        let last = self.turns[self.indexes().next()?].text;
        memchr::memchr2(b'?', "？".as_bytes()[2], last.as_bytes()).filter(|_| last.contains(['?', '？']))?;
        let prose = self.phrases().iter().rev().filter(|(_, phrase)| phrase.sentence.item.is_none());
        prose.take(3).find(|(index, phrase)| index + 1 == self.end && phrase.is_question())
    }
}

pub struct Answer {
    pub findings: Vec<Finding>,
    /// How many of the reply's first sentences said no more than this.
    pub sentences_used: usize,
}

pub fn settle(offer: &Offer, said: &[Phrase]) -> Option<Answer> {
    let first = said.first()?;
    offer.indexes().next()?;
    picked(offer, said)
        .or_else(|| if accepts(said) { accepted(offer, said) } else { None })
        .or_else(|| named(offer, first))
}

/// Whether the reply opens with a yes that it does not take back.
pub fn accepts(said: &[Phrase]) -> bool {
    let opening = &said[..said.len().min(2)];
    let yes = |phrase: &Phrase| phrase.has(Cue::Accept) && !(phrase.is_question() && phrase.clause(0) == phrase.all());
    opening.iter().take_while(|phrase| yes(phrase) || phrase.topics(phrase.all()).len() < 3).any(yes)
        && !opening.iter().any(|phrase| phrase.has(Cue::Decline))
}

fn answer(index: usize, text: &str, sentences_used: usize) -> Answer {
    let text = wording::line(text);
    Answer { findings: vec![Finding { index, kind: statement::polarity(&Phrase::of(&text)), text }], sentences_used }
}

/// Whether the person commits to nothing in this sentence.
fn wavers(reply: &Phrase) -> bool {
    (reply.is_question() && !reply.has(Cue::Tag))
        || [Cue::Doubt, Cue::Condition, Cue::PutOff, Cue::Unsure, Cue::TakenBack].iter().any(|&cue| reply.has(cue))
}

fn picked(offer: &Offer, said: &[Phrase]) -> Option<Answer> {
    let (position, (pick, end)) =
        said.iter().take(2).enumerate().find_map(|(at, reply)| Some((at, Pick::in_reply(reply)?)))?;
    let reply = &said[position];
    let options = options::listed(offer.phrases());
    let option = pick.of(&options).filter(|option| !wavers(reply) && !is_chore(&Phrase::of(&option.text), 0))?;
    let more = reply.skip(&[Cue::Accept, Cue::Filler], end.max(reply.clause(end - 1).end));
    let text = if reply.topics(more..reply.tokens.len()).is_empty() {
        option.text.clone()
    } else {
        wording::join(&option.text, reply.text_from(more))
    };
    Some(answer(option.index, &text, position + 1))
}

fn is_chore(phrase: &Phrase, from: usize) -> bool {
    let at = phrase.skip(&[Cue::Lead], from);
    phrase.has_in(Cue::Chore, from..at + 1) && !phrase.has(Cue::Contrast) && !phrase.has(Cue::Standing)
}

fn accepted(offer: &Offer, said: &[Phrase]) -> Option<Answer> {
    let (index, mut text) = proposal(offer)?;
    let proposed = Phrase::of(&text);
    let topics = proposed.topics(proposed.all());
    let reply = &said[0];
    let rest = reply.skip(&[Cue::Accept, Cue::Filler], 0);
    let own = reply.topics(rest..reply.tokens.len());
    let restates = own.iter().any(|topic| topics.contains(topic));
    let amends = reply.has_in(Cue::Amend, rest.saturating_sub(1)..reply.tokens.len());
    if !restates && !amends && !own.is_empty() && statement::claim(reply, Speaker::Person).is_some() {
        return Some(answer(index, &text, 0));
    }
    // "OK, now fix the tests" moves on, and accepts nothing unless it was asked to.
    if !restates && !amends && !own.is_empty() && offer.question().is_none() && reply.skip(&[Cue::Filler], 0) >= rest {
        return None;
    }
    if amends {
        text = wording::join(&text, reply.text_from(reply.skip(&[Cue::Accept], 0)));
    }
    let agreeing =
        said.iter().skip(1).take_while(|next| next.topics(next.all()).iter().all(|topic| topics.contains(topic)));
    Some(answer(index, &text, 1 + agreeing.count()))
}

/// What a yes accepts: the agent's recommendation, else what it offered to do, else the idea before "Shall I go ahead?".
fn proposal(offer: &Offer) -> Option<(usize, String)> {
    let phrases = offer.phrases();
    let question = offer.question();
    let offered = question.and_then(|(index, phrase)| {
        let start = phrase.find(Cue::Offer, phrase.all())?;
        Some((*index, phrase, start, phrase.end_of(Cue::Offer, start)?))
    });
    let specific = offered.filter(|(_, phrase, ..)| !phrase.has(Cue::GoAhead));
    if specific.is_some_and(|(_, phrase, _, end)| is_chore(phrase, end)) {
        return None;
    }
    let last_with = |cue: Cue, reach: usize| {
        phrases.iter().enumerate().rev().take(reach).find(|(_, (_, phrase))| {
            let end = phrase.find(cue, phrase.all()).and_then(|start| phrase.end_of(cue, start));
            end.is_some_and(|end| !is_chore(phrase, end)) && !phrase.has(Cue::GoAhead)
                || end.is_some() && phrase.topics(phrase.all()).len() > 3 && phrase.has(Cue::GoAhead)
        })
    };
    let stated = last_with(Cue::Proposal, if question.is_some() { HEARD } else { 6 });
    if let (None, Some((index, phrase, start, end))) = (stated, specific) {
        let text =
            if phrase.topics(0..start).is_empty() { phrase.text_from(end) } else { wording::without_filler(phrase) };
        return (!phrase.has(Cue::Alternative)).then(|| (index, as_statement(text)));
    }
    let asked = question.is_some_and(|(_, phrase)| phrase.has(Cue::GoAhead));
    let before_question = || {
        phrases.iter().enumerate().rev().find(|(_, (_, phrase))| {
            asked && !phrase.is_question() && statement::claim(phrase, Speaker::Person).is_some()
        })
    };
    let (position, (index, phrase)) =
        stated.or_else(|| last_with(Cue::Idea, if asked { 8 } else { 3 })).or_else(before_question)?;
    if let Some((pick, _)) = Pick::in_reply(phrase)
        && let Some(option) = pick.of(&options::listed(&phrases[..position]))
    {
        return Some((option.index, option.text.clone()));
    }
    let mut text = as_statement(wording::around(phrase, phrase.find(Cue::Proposal, phrase.all()).unwrap_or(0)));
    for (_, next) in phrases[position + 1..].iter().take(if phrase.introduces() { 5 } else { 1 }) {
        let detail = phrase.introduces() || next.sentence.line == phrase.sentence.line;
        if detail && !next.is_question() {
            text = wording::join(&text, next.text());
        }
    }
    Some((*index, text))
}

/// Drops the "?" or the "OK?" that ends a proposal.
fn as_statement(text: &str) -> String {
    let phrase = Phrase::of(text);
    let last = phrase.clause(phrase.tokens.len()).start;
    let tagged =
        last > 1 && (phrase.has_in(Cue::GoAhead, last..phrase.tokens.len()) || phrase.has_in(Cue::Tag, last - 1..last));
    if tagged && phrase.is_question() {
        phrase.text_before(last - 1)
    } else {
        text.trim_end_matches(['?', '？', '吗'])
    }
    .to_owned()
}

/// A reply of a few words that names an option or answers the agent's question about the design.
fn named(offer: &Offer, reply: &Phrase) -> Option<Answer> {
    let (index, question) = offer.question()?;
    let opening = reply.clause(reply.skip(&[Cue::Filler], 0));
    let topics = reply.topics(opening.clone());
    if opening.len() > SHORT_ANSWER || wavers(reply) || reply.has(Cue::Decline) || is_chore(reply, opening.start) {
        return None;
    }
    if statement::claim(reply, Speaker::Person).is_some() && !topics.is_empty() {
        return None;
    }
    let options = options::listed(offer.phrases());
    let is_named = |option: &&Listed| {
        let option = Phrase::of(&option.text);
        let known = option.topics(option.all());
        let recommended = reply.has(Cue::Recommended) && option.has(Cue::Recommended);
        recommended || topics.iter().filter(|topic| known.contains(topic)).count() * 2 >= topics.len().max(1)
    };
    let matching: Vec<_> = options.iter().filter(is_named).collect();
    match matching[..] {
        [option] if is_chore(&Phrase::of(&option.text), 0) => None,
        [option] if !question.has(Cue::Alternative) || !question.text().contains(&option.text) => {
            Some(answer(option.index, &option.text, 1))
        }
        _ if (matching.len() == 1 || (options.is_empty() && (1..=4).contains(&topics.len())))
            && question.has(Cue::DesignQuestion)
            || matching.len() == 1 =>
        {
            let text =
                wording::line(&wording::answered(wording::without_filler(question), wording::without_filler(reply)));
            Some(Answer { findings: vec![Finding { index: index + 1, kind: Kind::Decision, text }], sentences_used: 1 })
        }
        _ => None,
    }
}
