//! The cues of each language, compiled on first use. Both files have a section for every [`Cue`], and
//! `cues/en.txt` says what it is for.

use once_cell::sync::{Lazy, OnceCell};

use super::notation::Compiler;
use super::pattern::{Group, Index, Patterns};

macro_rules! cues {
    ($($cue:ident $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Cue { $($cue),* }
        const SECTIONS: &[&str] = &[$($name),*];
    };
}

cues! {
    // Words
    Filler "filler", Lead "lead", NoSubject "no-subject", Common "common", Chore "chore", Technical "technical",
    Convention "convention", Standing "standing", Contrast "contrast", Because "because", Reason "reason",
    Narrative "narrative", Bookish "bookish", Personal "personal", Outright "outright", Software "software", SmallTalk "small-talk",
    // Mood
    Asks "asks", Request "request", Tag "tag", Doubt "doubt", Condition "condition", Hearsay "hearsay", Pivot "pivot",
    Passing "passing", Errand "errand", Trouble "trouble", TakenBack "taken-back", Alternative "alternative",
    Weighed "weighed", Volition "volition",
    // Decisions
    Choice "choice", LikelyChoice "likely-choice", Directive "directive", Hint "hint", Final "final", Vague "vague", Prescription "prescription",
    Rejection "rejection", LikelyRejection "likely-rejection", Ban "ban",
    AgentSign "agent-sign", AgentChoice "agent-choice", AgentRejection "agent-rejection", Narration "narration",
    // Headings
    Paste "paste", Handover "handover", OwnWords "own-words", DecisionHeading "decision-heading", RulesHeading "rules-heading",
    OpenHeading "open-heading", Background "background",
    // Proposals and replies
    Proposal "proposal", Idea "idea", Report "report", Offer "offer", GoAhead "go-ahead", Recommended "recommended",
    Accept "accept", Nod "nod", Decline "decline", Amend "amend", Adjust "adjust", Also "also", Pick "pick",
    // Open questions
    PutOff "put-off", Unsure "unsure", Closed "closed", CannotTell "cannot-tell", DesignQuestion "design-question",
    Clarifying "clarifying", LeftOpen "left-open", Issue "issue", Aside "aside",
}

pub struct Language {
    pub patterns: Patterns,
    /// In tokens: words, or characters.
    pub longest_subject: usize,
    sections: Vec<(Group, OnceCell<Box<Index>>)>,
}

impl Language {
    fn compile(source: &'static str, longest_subject: usize) -> Self {
        let compiler = Compiler::run(source);
        let sections = SECTIONS.iter().map(|name| (compiler.section(name), OnceCell::new())).collect();
        Self { patterns: compiler.patterns, longest_subject, sections }
    }

    #[inline]
    pub fn index(&self, cue: Cue) -> &Index {
        let (group, index) = &self.sections[cue as usize];
        index.get_or_init(|| Box::new(self.patterns.index(*group)))
    }
}

pub static ENGLISH: Lazy<Language> = Lazy::new(|| Language::compile(include_str!("cues/en.txt"), 5));
pub static CHINESE: Lazy<Language> = Lazy::new(|| Language::compile(include_str!("cues/zh.txt"), 10));
