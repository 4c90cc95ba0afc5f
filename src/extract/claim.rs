//! Whether one sentence decides something.
//!
//! A cue makes a clause a candidate, and the weaker the cue, the more the rest of the sentence has to back it. The
//! clause then has to be asserted: not asked, doubted, supposed, quoted, meant for the moment only, or taken back.

use std::cell::OnceCell;
use std::ops::Range;

use super::cues::Cue;
use super::phrase::Phrase;
use super::token::COLON;
use super::{Kind, Speaker};

/// How many matches of a cue are examined in one sentence, which bounds the work on a very long one.
const MOST_TRIES: usize = 4;

/// How many tokens after its cue a technical word still counts as the subject of the clause.
const OBJECT_REACH: usize = 9;

/// In tokens, with its comma.
const LONGEST_TOPIC: usize = 8;

const SPECIFIC_TOPICS: Range<usize> = 3..9;

/// A clause that decides something.
#[derive(Clone, Copy)]
pub struct Claim {
    /// The token at which its cue starts.
    pub at: usize,
    pub kind: Kind,
}

/// What a cue needs from the rest of the sentence.
#[derive(Clone, Copy)]
enum Backing {
    Nothing,
    /// A technical subject, a reason, a lasting scope or a contrast.
    AnySign,
    /// A lasting scope or a contrast.
    Scope,
    /// A technical subject, and one of the other signs.
    TwoSigns,
}

type Tiers = &'static [(Cue, Backing)];

const PERSON_CHOOSES: Tiers = &[(Cue::Choice, Backing::Nothing), (Cue::LikelyChoice, Backing::AnySign)];
const PERSON_REJECTS: Tiers = &[(Cue::Rejection, Backing::Nothing), (Cue::LikelyRejection, Backing::AnySign)];
const PERSON_ORDERS: Tiers = &[(Cue::Directive, Backing::Scope), (Cue::Hint, Backing::TwoSigns)];
const PERSON_BANS: Tiers = &[(Cue::Ban, Backing::Scope)];
const AGENT_CHOOSES: Tiers = &[(Cue::AgentChoice, Backing::Nothing)];
const AGENT_REJECTS: Tiers = &[(Cue::AgentRejection, Backing::Nothing)];

/// The first clause of the sentence that decides something. `explained` tells whether the next sentence gives a reason.
pub fn claim(phrase: &Phrase, speaker: Speaker, explained: &dyn Fn() -> bool) -> Option<Claim> {
    let reading = Reading { phrase, speaker, explained, scope: OnceCell::new() };
    match speaker {
        Speaker::Agent if phrase.is_skipped() => None,
        Speaker::Agent => reading.either(AGENT_CHOOSES, AGENT_REJECTS),
        Speaker::Person => {
            reading.either(PERSON_CHOOSES, PERSON_REJECTS).or_else(|| reading.either(PERSON_ORDERS, PERSON_BANS))
        }
    }
}

/// Whether the sentence would decide something if the person said it alone.
pub fn decides(phrase: &Phrase) -> bool {
    claim(phrase, Speaker::Person, &|| false).is_some()
}

/// Whether words known to decide something reject it.
pub fn polarity(phrase: &Phrase) -> Kind {
    let first = phrase.clause(phrase.skip(&[Cue::Lead], 0));
    let rejects = [Cue::Rejection, Cue::LikelyRejection, Cue::Ban].iter().any(|&cue| phrase.has_in(cue, first.clone()));
    if rejects { Kind::Negative } else { Kind::Decision }
}

struct Reading<'a> {
    phrase: &'a Phrase<'a>,
    speaker: Speaker,
    explained: &'a dyn Fn() -> bool,
    scope: OnceCell<bool>,
}

impl Reading<'_> {
    fn either(&self, choosing: Tiers, rejecting: Tiers) -> Option<Claim> {
        let phrase = self.phrase;
        let Some(no) = self.first(rejecting, phrase.all()) else {
            return self.first(choosing, phrase.all()).map(|at| Claim { at, kind: Kind::Decision });
        };
        // A line that also names what is chosen must not be marked as rejected.
        let names_a_choice = |&at: &usize| {
            let clause = self.core(at);
            let is_label = phrase.tokens.get(clause.end).is_some_and(|end| end.id == COLON);
            !is_label
                && !phrase.has_in(Cue::Final, at..at + 1)
                && self.first(rejecting, clause.clone()).is_none()
                && (phrase.has_in(Cue::Technical, clause.clone()) || (at < no && !phrase.topics(clause).is_empty()))
        };
        // "Use X so that we don't need Y": a rejection in the reason is no verdict of its own.
        let clause = phrase.clause(no);
        let rejection =
            phrase.find(Cue::Because, clause.start + 1..no.max(clause.start + 1)).unwrap_or(clause.start)..clause.end;
        let prescribes =
            phrase.has_in(Cue::Prescription, rejection.start.saturating_sub(OBJECT_REACH * 2)..rejection.start);
        if prescribes && !phrase.has(Cue::Trouble) && self.first(rejecting, 0..rejection.start).is_none() {
            return Some(Claim { at: 0, kind: Kind::Decision });
        }
        let yes = [0..rejection.start, rejection.end..phrase.tokens.len()]
            .into_iter()
            .find_map(|rest| self.first(choosing, rest).filter(names_a_choice));
        Some(yes.map_or(Claim { at: no, kind: Kind::Negative }, |yes| Claim { at: yes.min(no), kind: Kind::Decision }))
    }

    fn first(&self, tiers: Tiers, within: Range<usize>) -> Option<usize> {
        tiers.iter().find_map(|&(cue, backing)| {
            // These cues fit almost any order, so what they need is the quicker test.
            if matches!(backing, Backing::Scope) && !self.has_scope() {
                return None;
            }
            let mut from = within.start;
            let starts = std::iter::from_fn(|| self.phrase.find(cue, from..within.end).inspect(|at| from = at + 1));
            starts.take(MOST_TRIES).find(|&at| {
                self.is_backed(at, backing) && self.is_asserted(at..self.phrase.end_of(cue, at).unwrap_or(at))
            })
        })
    }

    /// The clause of token `at`, without a reason at its end: a reason may be as unsure or unhappy as it likes.
    fn core(&self, at: usize) -> Range<usize> {
        let clause = self.phrase.clause(at);
        clause.start..self.phrase.find(Cue::Because, at + 1..clause.end).unwrap_or(clause.end)
    }

    fn has_scope(&self) -> bool {
        *self.scope.get_or_init(|| self.phrase.has(Cue::Standing) || self.phrase.has(Cue::Contrast))
    }

    fn is_backed(&self, at: usize, backing: Backing) -> bool {
        let phrase = self.phrase;
        let core = || self.core(at);
        let scope = || self.has_scope();
        let technical = || {
            let core = core();
            // What follows a label such as "Agreed:" belongs to it.
            let is_label = phrase.tokens.get(core.end).is_some_and(|end| end.id == COLON);
            let end = if is_label { phrase.tokens.len() } else { core.end.min(at + OBJECT_REACH) };
            // So does a few words' topic before it: "For logging, …".
            let start = if (3..=LONGEST_TOPIC).contains(&core.start) { 0 } else { core.start };
            phrase.has_in(Cue::Technical, start..end)
        };
        let reason = || {
            let after = phrase.skip(&[], core().end);
            phrase.has_in(Cue::Reason, after..after + 1) || (self.explained)()
        };
        // No list holds every subject. Where the speaker says what they want, a few uncommon words are one.
        let specific = || {
            phrase.has_in(Cue::Volition, core().start..at + 1)
                && SPECIFIC_TOPICS.contains(&phrase.topics(core()).len())
                && !phrase.has(Cue::SmallTalk)
        };
        let backed = match backing {
            Backing::Nothing => return true,
            Backing::AnySign => technical() || reason() || scope() || specific(),
            Backing::Scope => scope(),
            Backing::TwoSigns => technical() && (reason() || scope() || phrase.has_in(Cue::Convention, core())),
        };
        backed && !phrase.has_in(Cue::Trouble, core()) && (!phrase.has(Cue::Narrative) || phrase.has(Cue::Personal))
    }

    fn is_asserted(&self, cue: Range<usize>) -> bool {
        let (phrase, core) = (self.phrase, self.core(cue.start));
        // What follows "we decided to use X" in its clause only says what for.
        let outright =
            phrase.find(Cue::Outright, core.start..cue.start + 1).and_then(|at| phrase.end_of(Cue::Outright, at));
        let core = core.start..outright.map_or(core.end, |end| end.max(cue.end).min(core.end));
        let from = (0..=cue.start).rfind(|&at| phrase.has_in(Cue::Pivot, at..at + 1)).unwrap_or(0);
        let rest = cue.start + 1..phrase.tokens.len();
        let asked = || {
            let ends_asking = phrase.is_marked_question()
                || phrase.has_in(
                    Cue::Asks,
                    if outright.is_some() { phrase.tokens.len().saturating_sub(2)..rest.end } else { rest.clone() },
                );
            let asks =
                phrase.has_in(Cue::Asks, from..core.end) || (ends_asking && !phrase.has_in(Cue::Tag, rest.clone()));
            asks && !(self.speaker == Speaker::Person && phrase.has(Cue::Request))
        };
        let unsettled = || {
            phrase.has_in(Cue::Doubt, core.start.max(from)..core.end)
                || phrase.has_in(Cue::Doubt, from..from + 1)
                || (phrase.has_in(Cue::Alternative, from..core.end) && !phrase.has_in(Cue::Weighed, from..core.end))
                || phrase.has_in(Cue::PutOff, core.clone())
                || (phrase.tokens[..core.start].last().is_some_and(|before| before.id == COLON)
                    && phrase.has_in(Cue::PutOff, 0..core.start))
                || phrase.has_in(Cue::TakenBack, rest.clone())
        };
        let short_lived = || {
            let label = phrase.tokens[..cue.start].iter().rposition(|token| token.id == COLON).unwrap_or(0);
            let limited = phrase.has_in(Cue::Condition, from.max(label)..core.end)
                || phrase.has_in(Cue::Passing, core.clone())
                || phrase.has_in(Cue::Errand, core.clone());
            limited && !phrase.has(Cue::Standing)
        };
        let narrated = || self.speaker == Speaker::Agent && phrase.has_in(Cue::Narration, 0..core.end);
        let reported =
            || phrase.has_in(Cue::Hearsay, from..cue.end.min(core.end)) || phrase.has_in(Cue::Handover, 0..cue.start);
        !(asked() || reported() || unsettled() || short_lived() || narrated())
    }
}
