//! Tells talk about a project from a story, an article or small talk, in which people also decide and forbid things.
//! It takes a whole turn to tell, and a sentence that states a decision outright counts in any of them.

use super::Finding;
use super::cues::Cue;
use super::phrase::Phrase;

/// Nobody says this many tokens about a project with hardly a word of the trade.
const LONG_TURN: usize = 120;

/// Whether a third of the sentences tell a story or make no sense, or half of them read like a book.
fn is_story(said: &[Phrase]) -> bool {
    let reaches = |enough: usize, cues: &[Cue]| {
        let signs = |phrase: &&Phrase| cues.iter().any(|&cue| phrase.has(cue)) && !phrase.has(Cue::Personal);
        said.len() >= enough && said.iter().filter(signs).nth(enough - 1).is_some()
    };
    reaches(said.len().div_ceil(3).max(1), &[Cue::Narrative])
        || reaches(said.len().div_ceil(2).max(2), &[Cue::Bookish, Cue::Narrative])
}

/// Leaves of a story only what it decides outright.
pub fn drop_story(said: &mut Vec<Phrase>) {
    if is_story(said) {
        said.retain(|phrase| phrase.has(Cue::Outright));
    }
}

/// Drops what was found in a turn that is not about software.
pub fn keep_on_subject(findings: &mut Vec<Finding>, said: &[Phrase]) {
    if findings.is_empty() {
        return;
    }
    let any = |cue| said.iter().any(|phrase| phrase.has(cue));
    let is_long = || said.iter().map(|phrase| phrase.tokens.len()).sum::<usize>() >= LONG_TURN;
    let on_subject = said.iter().filter(|phrase| phrase.has(Cue::Software)).count();
    let strays = (on_subject == 0 && any(Cue::SmallTalk)) || (on_subject * 5 < said.len() && is_long());
    let story = is_story(said);
    if strays || story {
        findings.retain(|finding| {
            let line = Phrase::of(&finding.text);
            line.has(Cue::Outright) || (!story && line.has(Cue::Software))
        });
    }
}
