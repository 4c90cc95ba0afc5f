//! What a turn decides by itself: the person's choices, rejections and rules, and the choices that the agent reports.
//!
//! A cue makes a clause a candidate. It then has to be asserted: not asked, doubted, supposed, quoted, meant for the
//! moment only, or taken back.

use super::cues::Cue;
use super::phrase::{Phrase, read_turn};
use super::token::COLON;
use super::{Finding, Kind, Speaker, Turn, wording};

/// The most that one of the agent's turns adds, so that a long report cannot flood the brief.
const MOST_FROM_AGENT: usize = 4;

/// A clause that decides something, by its first cue's token.
#[derive(Clone, Copy)]
pub struct Claim {
    pub at: usize,
    pub kind: Kind,
}

pub fn by_person(said: &[Phrase], index: usize) -> Vec<Finding> {
    collect(said, index, Speaker::Person)
}

pub fn by_agent(turns: &[Turn], index: usize) -> Vec<Finding> {
    let mut findings = collect(&read_turn(turns[index].text), index, Speaker::Agent);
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
            list = List::under(phrase);
            if list != List::Plain || place.heading {
                continue;
            }
        } else if place.item.is_none() {
            list = List::Plain;
        }
        let claim = match list {
            List::Options => None,
            List::Decisions if place.opens_line => listed_claim(phrase),
            _ => claim(phrase, speaker),
        };
        let Some(claim) = claim else { continue };
        if said.get(next).is_some_and(|after| after.has_in(Cue::TakenBack, 0..1)) {
            continue;
        }
        let mut text = wording::around(phrase, claim.at).to_owned();
        let mut kind = claim.kind;
        if phrase.has_in(Cue::Vague, claim.at..phrase.clause(claim.at).end) {
            // "Redis looks right. Let's go with it."
            let before =
                position.checked_sub(1).map(|at| &said[at]).filter(|before| !before.topics(before.all()).is_empty());
            match before {
                _ if !phrase.topics(phrase.all()).is_empty() => {}
                Some(before) => text = wording::join(wording::without_filler(before), &text),
                None => continue,
            }
        }
        while let Some(after) = said.get(next).filter(|after| after.sentence.line == place.line) {
            let other = self::claim(after, speaker);
            let belongs = match other {
                Some(other) => next == position + 1 && completes(claim, after, other),
                None => !after.is_question() && after.has_in(Cue::Reason, 0..1),
            };
            let longer = wording::join(&text, after.text());
            if !belongs || longer.chars().count() > wording::LONGEST_LINE {
                break;
            }
            kind = if other.is_some_and(|other| other.kind == Kind::Decision) { Kind::Decision } else { kind };
            (text, next) = (longer, next + 1);
        }
        findings.push(Finding { index, kind, text: wording::line(&text) });
    }
    findings
}

/// Whether a sentence is the other half of the one before: "Don't use npm. Use pnpm." or "Use tabs. That's final."
fn completes(first: Claim, phrase: &Phrase, second: Claim) -> bool {
    let topics = phrase.topics(phrase.all()).len();
    topics == 0 || (first.kind != second.kind && (topics <= 3 || phrase.has(Cue::Contrast)))
}

/// What the line before a list makes of its items.
#[derive(Clone, Copy, PartialEq)]
enum List {
    Plain,
    Decisions,
    Options,
}

impl List {
    fn under(heading: &Phrase) -> Self {
        if [Cue::Alternative, Cue::Doubt, Cue::OpenHeading, Cue::Hearsay, Cue::Paste]
            .iter()
            .any(|&cue| heading.has(cue))
        {
            Self::Options
        } else if heading.has(Cue::DecisionHeading) {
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

/// Whether words known to decide something reject it.
pub fn polarity(phrase: &Phrase) -> Kind {
    let first = phrase.clause(phrase.skip(&[Cue::Lead], 0));
    if phrase.has_in(Cue::Rejection, first.clone()) || phrase.has_in(Cue::Ban, first) {
        Kind::Negative
    } else {
        Kind::Decision
    }
}

/// The first asserted clause of the sentence that decides something.
pub fn claim(phrase: &Phrase, speaker: Speaker) -> Option<Claim> {
    let cues: &[(Cue, Kind)] = match speaker {
        Speaker::Person => &[(Cue::Rejection, Kind::Negative), (Cue::Choice, Kind::Decision)],
        Speaker::Agent => &[(Cue::AgentRejection, Kind::Negative), (Cue::AgentChoice, Kind::Decision)],
    };
    let first = |cues: &[(Cue, Kind)]| {
        let claims = cues.iter().filter_map(|&(cue, kind)| {
            let mut from = 0;
            let mut starts =
                std::iter::from_fn(|| phrase.find(cue, from..phrase.tokens.len()).inspect(|at| from = at + 1));
            starts.find(|&at| is_asserted(phrase, at, speaker)).map(|at| Claim { at, kind })
        });
        // Within a clause the rejection counts, since it negates whatever else matched.
        claims.min_by_key(|claim| phrase.clause(claim.at).start)
    };
    first(cues).or_else(|| {
        // Any order becomes a decision when it is meant to last, or set against another way.
        let weighty = speaker == Speaker::Person && (phrase.has(Cue::Standing) || phrase.has(Cue::Contrast));
        weighty.then(|| first(&[(Cue::Ban, Kind::Negative), (Cue::Directive, Kind::Decision)]))?
    })
}

fn is_asserted(phrase: &Phrase, at: usize, speaker: Speaker) -> bool {
    let clause = phrase.clause(at);
    // A reason may be as unsure as it likes.
    let end = phrase.find(Cue::Because, at + 1..clause.end).unwrap_or(clause.end);
    let standing = phrase.has(Cue::Standing);
    let label_end = phrase.tokens[..at].iter().rposition(|token| token.id == COLON).map_or(0, |colon| colon + 1);
    let asked = phrase.is_question()
        && !phrase.has_in(Cue::Tag, clause.end..phrase.tokens.len())
        && !(speaker == Speaker::Person && phrase.has(Cue::Request));
    let vetoed = asked
        || phrase.has_in(Cue::Doubt, clause.start..end)
        || phrase.has_in(Cue::Doubt, 0..clause.start.min(1))
        || phrase.has_in(Cue::Hearsay, 0..at + 1)
        || phrase.has_in(Cue::Alternative, 0..end)
        || (!standing && phrase.has_in(Cue::Condition, label_end..end))
        || (!standing && phrase.has_in(Cue::Passing, clause.start..end))
        || phrase.has_in(Cue::PutOff, clause.start..end)
        || phrase.has_in(Cue::TakenBack, at + 1..phrase.tokens.len())
        || (speaker == Speaker::Agent && phrase.has_in(Cue::Narration, 0..end));
    !vetoed
}
