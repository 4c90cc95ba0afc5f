use std::path::Path;

use napi_derive::napi;

use super::{Result, call, converted, count, options_with_filter, parsed};
use crate::organise::scope;
use crate::{library, sessions};

/// A conversation, or a note.
#[napi(object, object_from_js = false)]
pub struct Session {
    pub session_id: String,
    /// The client's own id for it.
    pub source_session_id: String,
    pub source: String,
    pub title: String,
    pub message_count: u32,
    /// ISO times in UTC.
    pub created_at: String,
    pub last_event_at: String,
    /// SessionRelay's lifecycle: `active`, `pending_end` or `confirmed`.
    pub state: String,
    /// It holds the replies of a subagent, and nothing that the person said.
    pub subagent: bool,
}

impl From<library::Session> for Session {
    fn from(session: library::Session) -> Self {
        Self {
            subagent: session.is_subagent(),
            session_id: session.id,
            source_session_id: session.source_session_id,
            source: session.source,
            title: session.title.unwrap_or_default(),
            message_count: session.message_count,
            last_event_at: session.last_event_at.unwrap_or_else(|| session.created_at.clone()),
            created_at: session.created_at,
            state: session.state,
        }
    }
}

options_with_filter! {
    pub struct ListOptions {
        /// All by default.
        pub limit: Option<f64>,
        pub state: Option<String>,
    }
}

/// The project's conversations, most recently active first.
#[napi]
pub fn list(root: String, options: Option<ListOptions>) -> Result<Vec<Session>> {
    let options = options.unwrap_or_default();
    let filter = library::Filter { states: options.state.iter().cloned().collect(), ..options.filter() };
    let root = Path::new(&root);
    call(|| sessions::list(root, &scope::narrow(root, filter)?, count("limit", options.limit)?).map(converted))
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct ShowOptions {
    /// The first and last `seq` to show, as `10:40`, `10:` or `:40`.
    pub range: Option<String>,
    #[napi(ts_type = "'user' | 'assistant'")]
    pub role: Option<String>,
    /// The most messages to return.
    pub limit: Option<f64>,
    /// The most text to return, in UTF-16 units; about 16 million by default.
    pub max_chars: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct Message {
    /// Its number in the conversation. Numbers rise, with gaps.
    pub seq: i64,
    #[napi(ts_type = "'user' | 'assistant' | 'system'")]
    pub role: &'static str,
    pub content: String,
    pub created_at: Option<String>,
}

impl From<library::Message> for Message {
    fn from(library::Message { seq, role, content, created_at }: library::Message) -> Self {
        Self { seq, role: role.name(), content, created_at }
    }
}

#[napi(object, object_from_js = false)]
pub struct Shown {
    pub session: Session,
    pub messages: Vec<Message>,
    /// Some message in the range was left out or shortened.
    pub truncated: bool,
    /// The `seq` to go on from, if messages were left out.
    pub next: Option<i64>,
}

/// A conversation's messages. `sessionId` may be a unique start of the id, or the client's own id.
#[napi]
pub fn show(root: String, session_id: String, options: Option<ShowOptions>) -> Result<Shown> {
    let ShowOptions { range, role, limit, max_chars } = options.unwrap_or_default();
    let sessions::Shown { session, messages, truncated, next } = call(|| {
        let (role, limit, max_chars) = (parsed(role)?, count("limit", limit)?, count("maxChars", max_chars)?);
        let options = sessions::ShowOptions { role, limit, max_chars, ..Default::default() };
        sessions::show(Path::new(&root), &session_id, &options.with_range(range.as_deref().unwrap_or(":"))?)
    })?;
    Ok(Shown { session: session.into(), messages: converted(messages), truncated, next })
}
