//! The review's part in a hook, the same for every host. With no active review it reads one small file and does nothing.

use std::path::{Path, PathBuf};

use super::Payload;
use crate::install::{Event, Host};
use crate::review::turns::{self, End, Prompted, Stopped};
use crate::review::{self, Session, guard, protocol};
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Answer {
    #[default]
    Nothing,
    /// For the agent.
    Context(String),
    /// For the person.
    Notice(String),
    /// The prompt or the tool call must not go ahead, for this reason.
    Block(String),
    /// Review could not do its part. That must not stop the host.
    Failure(String),
}

impl Answer {
    /// What is added to a prompt. The agent is the only one whom every host lets a hook tell of a failure.
    pub fn for_agent(&self) -> String {
        match self {
            Self::Context(text) => text.clone(),
            Self::Failure(failure) => format!("[srelay] Review did not record this turn. Tell the user: {failure}"),
            _ => String::new(),
        }
    }
}

/// `folders` are searched in order for an active review.
pub fn answer(event: Event, host: Option<Host>, folders: &[PathBuf], payload: Result<&Payload, &Error>) -> Answer {
    let found = folders.iter().map(|folder| Ok(review::active_session(folder)?.map(|session| (folder, session))));
    let answered = match (found.filter_map(Result::transpose).next(), payload) {
        (None, _) => Ok(Answer::Nothing),
        // Once a turn is enough to say that the state cannot be read.
        (Some(Err(error)), _) if event == Event::PromptSubmit => Err(error),
        (Some(Err(_)), _) => Ok(Answer::Nothing),
        (Some(Ok(_)), Err(error)) => Ok(unreadable(event, error)),
        (Some(Ok((folder, session))), Ok(payload)) => {
            crate::catch_panic(|| in_review(event, host, folder, &session, payload))
        }
    };
    answered.unwrap_or_else(|error| Answer::Failure(error.to_string()))
}

fn unreadable(event: Event, error: &Error) -> Answer {
    let reason = format!("Invalid hook JSON, so the active Relay session was not changed: {error}");
    if event == Event::PreToolUse { Answer::Block(reason) } else { Answer::Failure(reason) }
}

fn in_review(event: Event, host: Option<Host>, folder: &Path, session: &Session, payload: &Payload) -> Result<Answer> {
    let conversation = payload.session_id.as_deref();
    let is_owner = |turn: &review::Turn| conversation.is_some() && turn.owner.as_deref() == conversation;
    let cut_in = || Answer::Block(protocol::cut_in(if host == Some(Host::Kiro) { "Kiro" } else { "agent" }));
    let stop = |end| {
        Ok(match turns::stop(folder, conversation, end)? {
            // The other hosts would answer a block by making the agent go on.
            Stopped::CutIn if host == Some(Host::Kiro) => cut_in(),
            Stopped::HandedBack { unstaged: Some(saved) } => Answer::Notice(format!(
                "What was staged during the agent's turn is pending again; `git read-tree {saved}` stages it as it was."
            )),
            _ => Answer::Nothing,
        })
    };
    match event {
        Event::PreToolUse => Ok(match guard::check(&payload.tool_name, payload.tool_input.as_deref()) {
            Ok(()) => Answer::Nothing,
            Err(denial) => Answer::Block(format!("{denial} {}", protocol::INSTEAD)),
        }),
        _ if payload.is_subagent || payload.is_probe => Ok(Answer::Nothing),
        Event::PromptSubmit => Ok(match turns::prompt(folder, conversation)? {
            Prompted::NoReview => Answer::Nothing,
            // In DSH the text is a standing context, which a shorter one would replace.
            Prompted::HandedOver { is_briefed: true } if host != Some(Host::Dsh) => {
                Answer::Context(protocol::REMINDER.into())
            }
            Prompted::HandedOver { .. } => Answer::Context(protocol::FULL.into()),
            Prompted::CutIn => cut_in(),
        }),
        Event::AgentStop => stop(End::Completed),
        Event::SessionEnd if session.turns.last().is_some_and(|it| it.post.is_none() && is_owner(it)) => {
            stop(End::Interrupted)
        }
        // Compaction has dropped the full text, and from now on this conversation would get only reminders.
        Event::SessionStart if payload.is_compacted && session.turns.iter().any(is_owner) => {
            Ok(Answer::Context(protocol::FULL.into()))
        }
        Event::SessionStart | Event::SessionEnd => Ok(Answer::Nothing),
    }
}
