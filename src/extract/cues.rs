//! The cues of each language, compiled on first use. Both files have a section for every [`Cue`], and say what it means.

use once_cell::sync::Lazy;

use super::pattern::{GroupId, Patterns};

macro_rules! cues {
    ($($cue:ident $name:literal),* $(,)?) => {
        #[derive(Clone, Copy, Debug)]
        pub enum Cue { $($cue),* }
        const SECTIONS: &[&str] = &[$($name),*];
    };
}

cues! {
    Filler "filler", Lead "lead", Chore "chore", Standing "standing", Contrast "contrast",
    Because "because", Reason "reason", Asks "asks", Request "request", Tag "tag",
    Doubt "doubt", Condition "condition", Hearsay "hearsay", Passing "passing", TakenBack "taken-back", Vague "vague",
    Choice "choice", Rejection "rejection", Directive "directive", Ban "ban",
    AgentChoice "agent-choice", AgentRejection "agent-rejection", Narration "narration",
    Paste "paste", DecisionHeading "decision-heading", OpenHeading "open-heading",
    Accept "accept", Decline "decline", Amend "amend", Proposal "proposal", Idea "idea", Offer "offer", GoAhead "go-ahead",
    Pick "pick", Recommended "recommended", Alternative "alternative",
    PutOff "put-off", Unsure "unsure", DesignQuestion "design-question", Common "common",
}

pub struct Language {
    pub patterns: Patterns,
    sections: Vec<GroupId>,
}

impl Language {
    fn compile(source: &'static str) -> Self {
        let patterns = Patterns::compile(source);
        Self { sections: SECTIONS.iter().map(|name| patterns.section(name)).collect(), patterns }
    }

    pub fn section(&self, cue: Cue) -> GroupId {
        self.sections[cue as usize]
    }
}

pub static ENGLISH: Lazy<Language> = Lazy::new(|| Language::compile(include_str!("cues/en.txt")));
pub static CHINESE: Lazy<Language> = Lazy::new(|| Language::compile(include_str!("cues/zh.txt")));
