//! Open questions: what was put off or listed as open, and questions about the design that got no answer.

use super::cues::Cue;
use super::offer::{Offer, is_chore};
use super::phrase::{Phrase, read_turn};
use super::{Finding, Kind, REACH, Speaker, Turn, reply, wording};

/// The most that one turn leaves open in any one way.
const MOST_OPEN: usize = 5;

fn open(index: usize, text: &str) -> Finding {
    Finding { index, kind: Kind::Question, text: wording::line(text) }
}

pub fn is_about_design(question: &Phrase) -> bool {
    question.has(Cue::DesignQuestion) && is_weighty(question)
}

/// Whether a question is about more than a fact at hand or the next chore.
fn is_weighty(question: &Phrase) -> bool {
    !question.has(Cue::Clarifying)
        && !question.has(Cue::GoAhead)
        && !question.span(Cue::Offer).is_some_and(|offer| is_chore(question, offer.end))
        && (question.topics(question.all()).len() > 1 || question.has(Cue::Software))
}

fn topics_of(said: &[Phrase]) -> Vec<u32> {
    said.iter().flat_map(|phrase| phrase.topics(phrase.all())).collect()
}

/// The items under a heading such as "Open questions".
pub fn listed(said: &[Phrase], index: usize) -> Vec<Finding> {
    let mut under_heading = false;
    let items = said.iter().filter(|phrase| {
        if phrase.sentence.item.is_none() {
            under_heading = phrase.introduces() && phrase.has(Cue::OpenHeading);
        }
        under_heading && phrase.sentence.item.is_some() && phrase.sentence.opens_line
    });
    items.take(MOST_OPEN).map(|item| open(index, item.text())).collect()
}

/// What the agent says is still to be decided.
pub fn flagged(said: &[Phrase], index: usize) -> Vec<Finding> {
    let flagged = said.iter().enumerate().filter(|(_, phrase)| {
        !phrase.is_skipped()
            && phrase.has(Cue::LeftOpen)
            && !phrase.introduces()
            && !phrase.has(Cue::Closed)
            && !phrase.has(Cue::Hearsay)
    });
    let worded = flagged.filter_map(|(position, phrase)| match (phrase.is_bare(), said.get(position + 1)) {
        (false, _) => Some(open(index, wording::without_filler(phrase))),
        (true, next) => next.filter(|next| next.is_question()).map(|next| open(index, next.text())),
    });
    worded.take(MOST_OPEN).collect()
}

/// What the person puts off. `decided` tells whether the turn settled anything.
pub fn put_off(offer: &Offer, said: &[Phrase], index: usize, decided: bool) -> Vec<Finding> {
    let findings = said.iter().enumerate().filter_map(|(position, phrase)| {
        let unsure = phrase.has(Cue::Unsure);
        // "Not sure whether to shard" names what is open, and "not sure" after one's own question points at it.
        let explicit = phrase.has(Cue::PutOff) || (unsure && phrase.has(Cue::Issue) && !phrase.is_marked_question());
        let follows_issue =
            || said[..position].last().is_some_and(|before| before.is_question() && before.has(Cue::Issue));
        if !(explicit || (unsure && (position == 0 || follows_issue())))
            || phrase.introduces()
            || phrase.has(Cue::Closed)
            || phrase.has(Cue::Hearsay)
        {
            return None;
        }
        let topics = phrase.topics(phrase.all());
        if let Some(before) =
            said[..position].last().filter(|before| !before.is_bare() && (before.is_question() || topics.is_empty()))
        {
            let is_found = before.has(Cue::PutOff) || (before.has(Cue::Unsure) && !before.is_question());
            return (!is_found).then(|| open(index, &wording::join(before.text(), phrase.text())));
        }
        let refers_back =
            (position == 0 || (position == 1 && said[0].is_bare())) && !decided && (topics.len() < 3 || !explicit);
        let earlier = refers_back.then(|| what_was_asked(offer, explicit)).flatten();
        earlier
            .filter(|asked| {
                topics.is_empty()
                    || !explicit
                    || phrase.has(Cue::Unsure)
                    || Phrase::of(&asked.text).shares(&topics, 1)
                    || phrase.has(Cue::Vague)
            })
            .or_else(|| (explicit && !topics.is_empty()).then(|| open(index, wording::without_filler(phrase))))
    });
    findings.take(MOST_OPEN).collect()
}

/// What "let's decide later" or "not sure" refers to.
fn what_was_asked(offer: &Offer, explicit: bool) -> Option<Finding> {
    let counts = if explicit { is_weighty } else { is_about_design };
    if let Some((index, question)) = offer.questions().find(|(_, question)| counts(question)) {
        return Some(open(*index, wording::without_filler(question)));
    }
    let proposed = offer.proposal().map(|proposal| open(proposal.index, &proposal.text));
    proposed.or_else(|| offer.prompt().filter(|_| explicit).map(|((index, question), _)| open(index, question.text())))
}

/// The agent's questions that the reply does not touch.
pub fn passed_over(offer: &Offer, said: &[Phrase], decided: bool) -> Vec<Finding> {
    let asked: Vec<_> = offer.questions().filter(|(_, question)| is_about_design(question)).collect();
    let Some(first) = said.first().filter(|_| !asked.is_empty()) else { return Vec::new() };
    let replied = topics_of(said);
    let touched = |question: &Phrase| question.shares(&replied, 1);
    let answers_another =
        offer.questions().any(|(_, question)| touched(question)) && said.len() == 1 && first.clause(0) == first.all();
    let moves_on = !decided
        && !reply::accepts(said)
        && !first.has(Cue::Decline)
        && !first.has(Cue::Unsure)
        && !first.is_question()
        && (replied.len() > 3 || is_chore(first, 0));
    let moves_on = moves_on || (!decided && first.has(Cue::Aside));
    let left = asked.into_iter().filter(|(_, question)| (answers_another || moves_on) && !touched(question));
    left.map(|(index, question)| open(*index, wording::without_filler(question))).collect()
}

/// The person's questions that the agent says it cannot answer, or passes over for the other thing that was asked.
pub fn unanswered(turns: &[Turn], said: &[Phrase], index: usize) -> Option<Finding> {
    let question =
        said.iter().find(|phrase| phrase.is_marked_question() || (said.len() == 1 && phrase.is_question()))?;
    let mut replies = turns[index + 1..].iter().take(REACH + 1).take_while(|turn| turn.speaker == Speaker::Agent);
    let answer: Vec<Phrase> = replies.by_ref().take(REACH).flat_map(|&turn| read_turn(turn)).collect();
    if answer.is_empty() || replies.next().is_some() || question.is_bare() {
        return None;
    }
    let ignored = || {
        let answered = topics_of(&answer);
        !question.shares(&answered, 1) && said.iter().any(|other| !other.is_question() && other.shares(&answered, 1))
    };
    let is_left = answer[0].has(Cue::CannotTell) || (answer.len() <= 2 && is_about_design(question) && ignored());
    is_left.then(|| open(index, wording::without_filler(question)))
}

/// The agent's questions that the conversation ends on.
pub fn at_the_end(turns: &[Turn]) -> Vec<Finding> {
    let offer = Offer::before(turns, turns.len());
    let asked = offer.questions().filter(|(_, question)| is_about_design(question));
    asked.map(|(index, question)| open(*index, wording::without_filler(question))).collect()
}

/// Drops each question that a decision on the same subject follows closely. `findings` are in the order of their turns.
pub fn drop_settled(findings: &mut Vec<Finding>) {
    let settled: Vec<bool> =
        findings.iter().map(|finding| finding.kind == Kind::Question && is_settled(finding, findings)).collect();
    let mut settled = settled.into_iter();
    findings.retain(|_| settled.next() == Some(false));
}

fn is_settled(question: &Finding, findings: &[Finding]) -> bool {
    let asked = Phrase::of(&question.text);
    let topics = asked.topics(asked.all());
    let later = findings[findings.partition_point(|other| other.index <= question.index)..].iter();
    let mut decisions = later
        .take_while(|other| other.index <= question.index + REACH)
        .take(4 * REACH)
        .filter(|other| other.kind != Kind::Question);
    decisions.any(|decision| Phrase::of(&decision.text).shares(&topics, topics.len().div_ceil(3).max(1)))
}
