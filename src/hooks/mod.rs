//! The hooks of ZCode, Claude Code, Codex and Kiro.
//!
//! A [`Payload`] is what the host wrote to standard input. [`review`] answers it first. [`respond`] then hands it to a
//! `Conversation` and returns a [`Response`]: the one envelope that the three hosts with memory accept, and the
//! projects to finish in the [`background`].

pub mod background;
mod payload;
pub mod review;

use std::path::PathBuf;
use std::time::Duration;

use serde_json::json;

pub use payload::{PROBE_KEY, Payload};

use crate::conversation::{CatchUp, Conversation};
use crate::install::Event;
use review::Answer;

/// Hosts allow about a second for all the hooks that run at the end of a conversation.
const CAPTURE_BUDGET: Duration = Duration::from_millis(300);

#[derive(Debug)]
pub struct Response {
    /// For standard output; empty if there is nothing to tell.
    pub output: String,
    pub unfinished: Vec<PathBuf>,
    pub unembedded: Vec<PathBuf>,
}

pub fn respond(event: Event, conversation: &Conversation, payload: &Payload, of_review: &Answer) -> Response {
    let (text, catch_up) = match event {
        Event::PreToolUse => Default::default(),
        _ if payload.is_probe => (conversation.text(&CatchUp::default()), CatchUp::default()),
        Event::SessionStart => conversation.start(),
        // A subagent's prompt was written by a model.
        Event::PromptSubmit if payload.is_subagent => Default::default(),
        Event::PromptSubmit => (conversation.recall(&payload.prompt), CatchUp::default()),
        Event::AgentStop | Event::SessionEnd => (String::new(), conversation.end_turn(CAPTURE_BUDGET)),
    };
    let output = match (event, of_review) {
        (Event::AgentStop, Answer::Notice(notice) | Answer::Failure(notice)) => {
            format!("{}\n", json!({ "systemMessage": format!("srelay review: {notice}") }))
        }
        (Event::SessionStart | Event::PromptSubmit, _) => {
            let parts: Vec<String> = [of_review.for_agent(), text].into_iter().filter(|it| !it.is_empty()).collect();
            envelope(event, &parts.join("\n"))
        }
        _ => envelope(event, &text),
    };
    Response { output, unfinished: catch_up.unfinished, unembedded: catch_up.unembedded }
}

/// Codex drops the whole output if it has any other top-level key.
fn envelope(event: Event, text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    format!("{}\n", json!({ "hookSpecificOutput": { "hookEventName": event.trigger(), "additionalContext": text } }))
}
