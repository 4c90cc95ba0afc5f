//! Open questions: what the person put off, and the agent's questions about the design that got no answer.

use super::cues::Cue;
use super::phrase::Phrase;
use super::reply::{self, Offer};
use super::{Finding, Kind, Turn, wording};

fn open(index: usize, text: &str) -> Finding {
    Finding { index, kind: Kind::Question, text: wording::line(text) }
}

fn design_question<'a>(offer: &'a Offer) -> Option<(usize, &'a Phrase<'a>)> {
    let (index, phrase) = offer.question()?;
    (phrase.has(Cue::DesignQuestion) && !phrase.has(Cue::Chore) && phrase.topics(phrase.all()).len() > 1)
        .then_some((*index, phrase))
}

/// What the person's turn leaves open. `decided` tells whether it settled anything.
pub fn left_open(offer: &Offer, said: &[Phrase], index: usize, decided: bool) -> Vec<Finding> {
    let mut findings = Vec::new();
    let mut listed = false;
    for (position, phrase) in said.iter().enumerate() {
        if phrase.sentence.item.is_none() {
            listed = phrase.introduces() && phrase.has(Cue::OpenHeading);
        } else if listed && phrase.sentence.opens_line {
            findings.push(open(index, phrase.text()));
            continue;
        }
        let put_off = !listed && phrase.has(Cue::PutOff) && !phrase.has(Cue::Hearsay);
        if !put_off && !(position == 0 && phrase.has(Cue::Unsure)) {
            continue;
        }
        let before =
            position.checked_sub(1).map(|at| &said[at]).filter(|before| !before.topics(before.all()).is_empty());
        let names_it = !phrase.topics(phrase.all()).is_empty();
        let finding = match (before, offer.question()) {
            (Some(before), _) if before.is_question() || !names_it => {
                open(index, &wording::join(before.text(), phrase.text()))
            }
            (None, Some((asked_in, question))) if !decided && phrase.topics(phrase.all()).len() < 3 => {
                open(*asked_in, question.text())
            }
            _ if put_off && names_it => open(index, wording::without_filler(phrase)),
            _ => continue,
        };
        findings.push(finding);
    }
    if findings.is_empty() && !decided {
        findings.extend(passed_over(offer, said));
    }
    findings
}

/// The agent's question, if the reply is about something else altogether.
fn passed_over(offer: &Offer, said: &[Phrase]) -> Option<Finding> {
    let (index, question) = design_question(offer)?;
    let asked = question.topics(question.all());
    let replied: Vec<u32> = said.iter().flat_map(|phrase| phrase.topics(phrase.all())).collect();
    let answers = reply::accepts(said)
        || said.first()?.has(Cue::Decline)
        || replied.len() < 3
        || replied.iter().any(|topic| asked.contains(topic));
    (!answers).then(|| open(index, wording::without_filler(question)))
}

/// The agent's question that the conversation ends on.
pub fn at_the_end(turns: &[Turn]) -> Option<Finding> {
    design_question(&Offer::before(turns, turns.len()))
        .map(|(index, question)| open(index, wording::without_filler(question)))
}
