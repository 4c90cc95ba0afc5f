//! What a turn decides by itself: the person's choices, rejections and rules, and the choices that the agent reports.
//! Here a sentence's claim gets its context: the heading above it, what its "it" refers to, and the reason after it.

use super::claim::{Claim, claim, polarity};
use super::cues::Cue;
use super::phrase::Phrase;
use super::{Finding, Kind, Speaker, wording};

/// The most that one of the agent's turns adds, so that a long report cannot flood the brief.
const MOST_FROM_AGENT: usize = 4;

pub fn by_person(said: &[Phrase], index: usize) -> Vec<Finding> {
    collect(said, index, Speaker::Person)
}

pub fn by_agent(said: &[Phrase], index: usize) -> Vec<Finding> {
    let mut findings = collect(said, index, Speaker::Agent);
    findings.truncate(MOST_FROM_AGENT);
    findings
}

fn collect(said: &[Phrase], index: usize, speaker: Speaker) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut list = List::Plain;
    let mut next = 0;
    while let Some(phrase) = said.get(next) {
        let (position, place) = (next, phrase.sentence);
        next += 1;
        if phrase.introduces() && place.item.is_none() {
            list = List::under(phrase, speaker);
            if list != List::Plain || place.heading {
                continue;
            }
        } else if place.item.is_none() {
            list = List::Plain;
        }
        let claim = match list {
            List::Options => None,
            List::Decisions if place.opens_line => listed_claim(phrase),
            _ => claim(phrase, speaker, &|| said.get(next).is_some_and(gives_reason)),
        };
        let Some(claim) = claim else { continue };
        if said.get(next).is_some_and(|after| after.has_in(Cue::TakenBack, 0..1)) {
            continue;
        }
        let mut text = wording::around(phrase, claim.at).to_owned();
        let mut kind = claim.kind;
        if refers_back(phrase, claim) && (position > 0 || !phrase.has_name()) {
            let Some(before) = said[..position].last().filter(|before| can_be_meant(before)) else {
                continue;
            };
            text = wording::join(wording::without_filler(before), &text);
            // "Postgres. Not Mongo."
            if phrase.has_name() && before.tokens.len() <= 3 {
                kind = Kind::Decision;
            }
        }
        while let Some(after) = said.get(next).filter(|after| after.sentence.line == place.line) {
            let other = self::claim(after, speaker, &|| false);
            let belongs = match other {
                Some(other) => next == position + 1 && completes(claim, after, other),
                None => gives_reason(after),
            };
            let longer = wording::join(&text, after.text());
            if !belongs || longer.chars().count() > wording::LONGEST_LINE {
                break;
            }
            kind = if other.is_some_and(|other| other.kind == Kind::Decision && !after.is_bare()) {
                Kind::Decision
            } else {
                kind
            };
            (text, next) = (longer, next + 1);
        }
        findings.push(Finding { index, kind, text: wording::line(&text) });
    }
    findings
}

/// Whether a sentence is the other half of the one before: "Don't use npm. Use pnpm.", "Use tabs. That's final." or
/// "No Redis. I don't want another service."
fn completes(first: Claim, phrase: &Phrase, second: Claim) -> bool {
    let topics = phrase.topics(phrase.all()).len();
    let explains = gives_reason(phrase) && second.kind == Kind::Negative && !phrase.has_name();
    topics == 0
        || explains
        || (first.kind != second.kind && ((topics <= 1 && phrase.tokens.len() <= 4) || phrase.has(Cue::Contrast)))
}

/// What the line before a list makes of its items.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Plain,
    Decisions,
    Options,
}

impl List {
    fn under(heading: &Phrase, speaker: Speaker) -> Self {
        if [Cue::Alternative, Cue::Doubt, Cue::OpenHeading, Cue::Hearsay, Cue::Paste]
            .iter()
            .any(|&cue| heading.has(cue))
        {
            Self::Options
        } else if heading.has(Cue::DecisionHeading) || (speaker == Speaker::Person && heading.has(Cue::RulesHeading)) {
            Self::Decisions
        } else {
            Self::Plain
        }
    }
}

fn listed_claim(item: &Phrase) -> Option<Claim> {
    let open = item.is_question() || item.has(Cue::PutOff) || item.introduces();
    (!open).then(|| Claim { at: 0, kind: polarity(item) })
}

/// Whether what is decided was named in the sentence before: "Redis looks right. Let's go with it."
fn refers_back(phrase: &Phrase, claim: Claim) -> bool {
    let clause = phrase.clause(claim.at);
    let pronoun = phrase.find(Cue::Vague, claim.at..clause.end).is_some_and(|at| phrase.topics(0..at).is_empty());
    pronoun || phrase.is_bare()
}

fn can_be_meant(phrase: &Phrase) -> bool {
    !phrase.is_bare() && !phrase.has(Cue::Errand)
}

fn gives_reason(phrase: &Phrase) -> bool {
    !phrase.sentence.opens_line && phrase.has_in(Cue::Reason, 0..1) && !phrase.is_question()
}
