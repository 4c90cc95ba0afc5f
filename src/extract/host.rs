//! Decisions made in the host's own dialogs: answers to multiple-choice questions, and approved plans.

use super::cues::Cue;
use super::offer::Offer;
use super::phrase::{Phrase, read_turn};
use super::reply::{self, Answer};
use super::{ANSWER_MARK, Finding, Kind, PLAN_APPROVED, PLAN_MARK, Speaker, Turn, claim, wording};

/// How many of a plan's sentences are considered for its line.
const MOST_STEPS: usize = 60;

pub fn answers(text: &str, index: usize) -> Vec<Finding> {
    let pairs = text.lines().filter_map(|line| line.strip_prefix(ANSWER_MARK)?.split_once(" → "));
    let findings = pairs.filter_map(|(question, answer)| {
        let answer = answer.trim().trim_end_matches("(Recommended)").trim_end_matches("（推荐）").trim_end();
        let reply = Phrase::of(answer);
        let (kind, text) = if reply.tokens.is_empty() && answer.is_ascii() {
            return None;
        } else if reply.has(Cue::PutOff) || reply.has(Cue::Unsure) {
            (Kind::Question, question.to_owned())
        } else {
            let refuses = reply.has_in(Cue::Decline, 0..1) && reply.topics(reply.all()).is_empty();
            (if refuses { Kind::Negative } else { claim::polarity(&reply) }, wording::answered(question, answer))
        };
        Some(Finding { index, kind, text: wording::line(&text) })
    });
    findings.collect()
}

/// The plan that the person approves, as one line: its title, the sentences that choose something, then the rest.
pub fn approved_plan(turns: &[Turn], reply: usize, said: &[Phrase]) -> Option<Answer> {
    let (index, plan) = Offer::before(turns, reply)
        .indexes()
        .find_map(|index| Some((index, turns[index].text.strip_prefix(PLAN_MARK)?)))?;
    if !turns[reply].text.starts_with(PLAN_APPROVED) && !reply::accepts(said) {
        return None;
    }
    let phrases = read_turn(Turn { speaker: Speaker::Agent, text: plan });
    let (title, body) = phrases.split_first()?;
    let mut in_background = false;
    let steps = body.iter().filter(|phrase| {
        if phrase.sentence.heading {
            in_background = phrase.has(Cue::Background);
        }
        !in_background && !phrase.introduces() && !phrase.is_question()
    });
    let mut steps: Vec<&Phrase> = steps.take(MOST_STEPS).collect();
    steps.sort_by_cached_key(|step| !claim::decides(step));
    let mut text = title.text().to_owned();
    for step in steps {
        if text.chars().count() >= wording::LONGEST_LINE * 5 / 6 {
            break;
        }
        text = wording::join(&text, step.text());
    }
    let finding = Finding { index, kind: Kind::Decision, text: wording::line(&text) };
    Some(Answer { finding, sentences_used: said.len().min(1) })
}
