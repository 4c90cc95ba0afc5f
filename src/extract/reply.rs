//! What the person's reply makes of the agent's words before it: "yes" accepts a proposal, "B" picks an option, and a
//! few words answer a question. The finding is worded from the agent's side, so that it reads on its own.

use super::cues::Cue;
use super::offer::{Offer, is_chore};
use super::options::{self, Listed, Pick};
use super::phrase::Phrase;
use super::{Finding, Kind, claim, question, wording};

/// The most tokens in a bare answer such as "Postgres, please".
const SHORT_ANSWER: usize = 16;

pub struct Answer {
    pub finding: Finding,
    /// How many of the reply's first sentences said no more than this.
    pub sentences_used: usize,
}

impl Answer {
    fn new(index: usize, text: &str, sentences_used: usize) -> Self {
        let text = wording::line(text);
        Self { finding: Finding { index, kind: claim::polarity(&Phrase::of(&text)), text }, sentences_used }
    }
}

pub fn settle(offer: &Offer, said: &[Phrase]) -> Option<Answer> {
    let first = said.first()?;
    offer.indexes().next()?;
    let answer = picked(offer, said).or_else(|| accepted(offer, said));
    answer.or_else(|| adjusted(offer, first)).or_else(|| named(offer, first))
}

/// "Make it 12 hours" accepts the proposal with another value.
fn adjusted(offer: &Offer, reply: &Phrase) -> Option<Answer> {
    let proposal = (reply.has(Cue::Adjust) && !wavers(reply)).then(|| offer.proposal())??;
    Some(Answer::new(proposal.index, &wording::answered(&proposal.text, wording::without_filler(reply)), 1))
}

/// Whether the reply opens with a yes that it does not take back.
pub fn accepts(said: &[Phrase]) -> bool {
    let opening = &said[..said.len().min(2)];
    let yes = |phrase: &Phrase| {
        phrase.find(Cue::Accept, phrase.all()).is_some_and(|at| {
            phrase.topics(0..at).len() < 6 && !(phrase.is_question() && phrase.clause(0) == phrase.all())
        })
    };
    let agreed = match opening {
        [first, second] => yes(first) || (yes(second) && first.topics(first.all()).len() < 4),
        _ => opening.iter().any(yes),
    };
    agreed
        && !opening[0].has(Cue::Decline)
        && !opening.iter().any(|phrase| {
            phrase.has(Cue::Decline) && (phrase.is_bare() || phrase.has(Cue::Unsure) || phrase.has(Cue::Amend))
        })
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
    let options = Some(options::listed(offer.phrases())).filter(|options| !options.is_empty());
    let options = options.or_else(|| Some(options::listed(offer.prompt()?.1.phrases())))?;
    let option = pick.of(&options).filter(|_| !wavers(reply))?;
    let sets_order = offer.question().is_some_and(|(_, question)| question.has(Cue::Clarifying));
    if sets_order || options.iter().all(|option| is_chore(&Phrase::of(&option.text), 0)) {
        return None;
    }
    let more = reply.skip(&[Cue::Accept, Cue::Filler], end.max(reply.clause(end - 1).end));
    let adds = !reply.topics(more..reply.tokens.len()).is_empty();
    let text = if adds { wording::join(&option.text, reply.text_from(more)) } else { option.text.clone() };
    Some(Answer::new(option.index, &text, position + 1))
}

fn accepted(offer: &Offer, said: &[Phrase]) -> Option<Answer> {
    let reply = said.first().filter(|_| accepts(said))?;
    let only_nods = only_nods(said);
    // The yes may come after a question about the proposal, and its answer.
    let earlier = || offer.prompt().filter(|_| !only_nods && offer.question().is_none())?.1.proposal();
    let Some(proposal) = offer.proposal().or_else(earlier).filter(|proposal| proposal.firm || !only_nods) else {
        return affirmed(offer, reply);
    };
    let proposed = Phrase::of(&proposal.text);
    let topics = proposed.topics(proposed.all());
    let rest = reply.skip(&[Cue::Accept, Cue::Filler], 0);
    let own = reply.topics(rest..reply.tokens.len());
    let amends = !own.is_empty() && reply.has_in(Cue::Amend, rest.saturating_sub(1)..rest + 1);
    if !amends && !own.is_empty() && !own.iter().any(|topic| topics.contains(topic)) {
        // "OK, use Redis" overrides the proposal, and "OK, now fix the tests" only moves on.
        let decides = claim::decides(reply);
        let bare_ok = reply.skip(&[Cue::Filler], 0) >= rest && !reply.has_in(Cue::Also, 0..rest + 1);
        let agrees = offer.question().is_some()
            || reply.has_in(Cue::Accept, rest..reply.tokens.len())
            || reply.has_in(Cue::Reason, rest..rest + 1);
        return (!bare_ok || (agrees && !decides))
            .then(|| Answer::new(proposal.index, &proposal.text, usize::from(!decides)));
    }
    let amended = amends.then(|| wording::join(&proposal.text, reply.text_from(reply.skip(&[Cue::Accept], 0))));
    let adds_nothing = |next: &&Phrase| next.topics(next.all()).iter().all(|topic| topics.contains(topic));
    let used = 1 + said[1..].iter().take_while(adds_nothing).count();
    Some(Answer::new(proposal.index, amended.as_ref().unwrap_or(&proposal.text), used))
}

/// A yes to a question about the design that proposed nothing: "Should failed jobs be retried?"
fn affirmed(offer: &Offer, reply: &Phrase) -> Option<Answer> {
    let (index, question) = offer.question().filter(|(_, question)| question::is_about_design(question))?;
    let text = wording::answered(wording::without_filler(question), reply.text());
    let finding = Finding { index: index + 1, kind: Kind::Decision, text: wording::line(&text) };
    (options::listed(offer.phrases()).is_empty() && !claim::decides(reply))
        .then_some(Answer { finding, sentences_used: 1 })
}

/// Whether the yes is a lone "ok" or comes with a "thanks", and so may only mean "heard you".
fn only_nods(said: &[Phrase]) -> bool {
    let first = &said[0];
    let no_firmer = said.iter().take(2).all(|phrase| phrase.has(Cue::Nod) || !phrase.has(Cue::Accept));
    (no_firmer && first.clause(0) == first.all()) || first.has_in(Cue::Nod, 1..first.tokens.len())
}

/// A reply of a few words that names an option or answers the agent's question about the design.
fn named(offer: &Offer, reply: &Phrase) -> Option<Answer> {
    let opening = reply.clause(reply.skip(&[Cue::Filler], 0));
    let topics = reply.topics(opening.clone());
    let stands_alone = || claim::decides(reply) && !topics.is_empty();
    let asked = offer.question();
    let is_a_name = (reply.tokens.len() <= 3 && reply.has(Cue::Technical)) || reply.tokens.len() == 1;
    if (asked.is_none() && !is_a_name)
        || opening.len() > SHORT_ANSWER
        || wavers(reply)
        || reply.has(Cue::Decline)
        || reply.has(Cue::Aside)
        || (is_chore(reply, opening.start)
            && !asked.is_some_and(|(_, question)| question.text().contains(reply.text())))
        || stands_alone()
    {
        return None;
    }
    let options = options::listed(offer.phrases());
    let is_named = |option: &&Listed| {
        let option = Phrase::of(&option.text);
        (reply.has(Cue::Recommended) && option.has(Cue::Recommended))
            || option.shares(&topics, topics.len().div_ceil(2).max(1))
    };
    let matching: Vec<_> = options.iter().filter(is_named).collect();
    let question = match (&matching[..], asked) {
        (_, Some((_, question))) if question.has(Cue::Clarifying) => return None,
        ([option], _) if is_chore(&Phrase::of(&option.text), 0) => return None,
        // One side of "X or Y?" does not read without the question.
        ([option], Some((_, question))) if question.text().contains(&option.text) => question,
        ([option], _) => return Some(Answer::new(option.index, &option.text, 1)),
        _ => question_answered(offer, reply, &topics)?,
    };
    let text = wording::line(&wording::answered(wording::without_filler(question), wording::without_filler(reply)));
    Some(Answer { finding: Finding { index: asked?.0 + 1, kind: Kind::Decision, text }, sentences_used: 1 })
}

/// The question about the design that shares a topic with the reply, or the only one if the reply is a bare value.
fn question_answered<'a>(offer: &'a Offer, reply: &Phrase, topics: &[u32]) -> Option<&'a Phrase<'a>> {
    let is_value = offer.questions().count() == 1 && (1..=3).contains(&topics.len()) && !reply.has(Cue::Accept);
    let mut questions = offer.questions().map(|(_, question)| question);
    questions.find(|question| {
        question.has(Cue::DesignQuestion) && !question.has(Cue::Clarifying) && (is_value || question.shares(topics, 1))
    })
}
