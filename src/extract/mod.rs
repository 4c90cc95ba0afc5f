//! Finds what a conversation decided, rejected and left open, in English and Chinese, with no model.
//!
//! [`extract`] takes [`Turn`]s and gives [`Finding`]s. `prose` cuts a turn into the sentences that its speaker wrote,
//! and `phrase` reads one against the cues of its language (`cues/*.txt`, written in `notation`, matched by `pattern`).
//! `claim` judges one sentence and `statement` one turn; `reply` finds what the person's answer makes of the agent's
//! `offer`, `host` reads the host's dialogs, and `question` finds what stayed open. `genre` drops what is not about
//! software, `wording` makes the stored line, and `fold` tells when two lines say the same.

mod claim;
mod cues;
mod fold;
mod genre;
mod host;
mod notation;
mod offer;
mod options;
mod pattern;
mod phrase;
mod prose;
mod question;
mod reply;
mod statement;
mod token;
mod wording;

#[cfg(test)]
mod tests;

pub use fold::{Ending, fold_key, near_duplicates};

/// Raised whenever the rules or cues change, so that stored findings are extracted again.
pub const RULES_VERSION: i64 = 3;
/// A finding depends only on turns at most this far before or after its `index`.
pub const CONTEXT: usize = 12;
/// Opens each line of a person's answers to a host's multiple-choice questions: `[Answered] <question> → <answer>`.
pub const ANSWER_MARK: &str = "[Answered] ";
/// Opens an agent's turn that is a plan in Markdown.
pub const PLAN_MARK: &str = "[Plan]\n";
/// A person's turn that approves the plan before it.
pub const PLAN_APPROVED: &str = "[Approved the plan]";

/// How many of the agent's turns a reply can refer to. Half of [`CONTEXT`], since a finding in one of them depends on
/// the others.
const REACH: usize = CONTEXT / 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speaker {
    Person,
    Agent,
}

/// One message, free of client wrappers.
#[derive(Clone, Copy, Debug)]
pub struct Turn<'a> {
    pub speaker: Speaker,
    pub text: &'a str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Decision,
    /// A rejection or a ban.
    Negative,
    /// Something put off or never answered.
    Question,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// The turn that holds the words.
    pub index: usize,
    pub kind: Kind,
    /// One line that reads on its own.
    pub text: String,
}

/// The findings of a conversation, in the order of its turns.
pub fn extract(turns: &[Turn]) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (index, &turn) in turns.iter().enumerate() {
        match turn.speaker {
            Speaker::Agent if turn.text.starts_with(PLAN_MARK) => {}
            Speaker::Agent => findings.extend(by_agent(turn, index)),
            Speaker::Person if turn.text.starts_with(ANSWER_MARK) => findings.extend(host::answers(turn.text, index)),
            Speaker::Person => findings.extend(by_person(turns, index)),
        }
    }
    findings.extend(question::at_the_end(turns));
    findings.sort_by_key(|finding| finding.index);
    let mut seen = std::collections::HashSet::new();
    findings.retain(|finding| !finding.text.is_empty() && seen.insert((finding.index, fold_key(&finding.text))));
    question::drop_settled(&mut findings);
    findings
}

fn by_agent(turn: Turn, index: usize) -> Vec<Finding> {
    let said = phrase::skim_turn(turn);
    let mut findings = statement::by_agent(&said, index);
    findings.extend(question::listed(&said, index));
    findings.extend(question::flagged(&said, index));
    genre::keep_on_subject(&mut findings, &said);
    findings
}

fn by_person(turns: &[Turn], index: usize) -> Vec<Finding> {
    let mut said = phrase::read_turn(turns[index]);
    genre::drop_story(&mut said);
    let offer = offer::Offer::before(turns, index);
    let answer = host::approved_plan(turns, index, &said).or_else(|| reply::settle(&offer, &said));
    let (mut findings, used) = answer.map_or((Vec::new(), 0), |answer| (vec![answer.finding], answer.sentences_used));
    findings.extend(statement::by_person(&said[used..], index));
    let decided = !findings.is_empty();
    findings.extend(question::listed(&said, index));
    findings.extend(question::put_off(&offer, &said, index, decided));
    findings.extend(question::passed_over(&offer, &said, decided));
    findings.extend(question::unanswered(turns, &said, index));
    genre::keep_on_subject(&mut findings, &said);
    findings
}
