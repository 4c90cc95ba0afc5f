//! A conversation handed to us as JSON, from a client that has no source of its own.

use std::io::Read;
use std::path::Path;

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::Value;

use super::Store;
use super::plan::Cursor;
use super::prepare::{Bookmark, Prepared};
use crate::library::{Library, Role, Stamp, session_id};
use crate::project::{Config, Mode};
use crate::sources::{Chunk, Conversation, Echo, Entry, Identity, noise};
use crate::text::{self, SearchText};
use crate::{Error, Result, digest, time};

/// In bytes of JSON text.
pub const LARGEST_INGEST: u64 = 64 << 20;
const LONGEST_ID: usize = 200;

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Ingested {
    /// `None` if the library does not hold the conversation.
    pub session_id: Option<String>,
    pub mode: &'static str,
    pub new_sessions: u32,
    pub new_messages: u32,
    /// 1 if an ignore rule or `forget` keeps it out.
    pub blocked: u32,
    pub warnings: Vec<String>,
}

/// The JSON in a file or pipe called `name`.
pub fn read_conversation(name: &Path, input: impl Read) -> Result<Value> {
    let mut bytes = Vec::new();
    input.take(LARGEST_INGEST + 1).read_to_end(&mut bytes).map_err(Error::io(name))?;
    let refuse = |reason: String| Error::BadInput(format!("{} {reason}", name.display()));
    if bytes.len() as u64 > LARGEST_INGEST {
        return Err(refuse(format!("is over {} MiB; ingest it in parts", LARGEST_INGEST >> 20)));
    }
    serde_json::from_str(&text::decode(&bytes))
        .map_err(|error| refuse(format!("is not one JSON conversation: {error}")))
}

/// Stores what is new in `conversation`, under the same rules as any transcript.
pub fn ingest(root: &Path, conversation: &Value) -> Result<Ingested> {
    let (source, chunk) = parse(conversation).map_err(|fault| Error::BadInput(format!("cannot ingest: {fault}")))?;
    let (id, locator) = (session_id(&source, &chunk.conversation.id), format!("ingest:{}", chunk.conversation.id));
    let library = Library::writer(root)?;
    let mut store = Store::new(&library, &Config::load(library.root())?)?;
    if store.mode != Mode::Off {
        let mut prepared = Prepared::new(&source, &locator, chunk, &mut SearchText::default());
        library.write(|| {
            // The cursor remembers the last number given, which the rows do not once they are archived.
            let saved = library.cursor(&source, &locator)?.and_then(|(_, state)| serde_json::from_str(&state).ok());
            let Cursor { last_seq, .. } = saved.unwrap_or_default();
            let last_stored = library.messages_until(&id, i64::MAX, 1)?.first().map_or(0, |last| last.seq);
            let cursor = Cursor { last_seq: last_seq.max(last_stored), ..Cursor::default() };
            prepared.bookmark = Some(Bookmark { stamp: Stamp::default(), cursor, sessionrelay_cursor: None });
            store.write(vec![prepared])
        })?;
        digest::catch_up(&library, None)?;
    }
    let super::SyncReport { mode, new_sessions, new_messages, blocked, warnings, .. } = store.report;
    let session_id = library.session(&id)?.map(|session| session.id);
    Ok(Ingested { session_id, mode, new_sessions, new_messages, blocked, warnings })
}

type Parsed<T> = std::result::Result<T, String>;

fn parse(json: &Value) -> Parsed<(String, Chunk)> {
    let messages = json["messages"].as_array().ok_or("give an object with `source`, `id` and a list of `messages`")?;
    let source = name(json, &["source"])?.ok_or("`source` is missing; give the client's name, such as cursor")?;
    if ["note", crate::library::PACKAGE_SOURCE].contains(&&*source)
        || !source.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    {
        return Err(format!(
            "`{source}` cannot be a source; use letters, digits and `-_.`, and not `note` or `package`"
        ));
    }
    let conversation = Conversation {
        id: name(json, &["sourceSessionId", "id", "sessionId"])?
            .ok_or("`id` is missing; give the conversation's own")?,
        title: match &json["title"] {
            Value::Null => None,
            title => {
                Some(text::one_line(title.as_str().ok_or("`title` must be a string")?)).filter(|it| !it.is_empty())
            }
        },
        started_at: created_at(json)?,
        ..Conversation::default()
    };
    let (mut entries, mut ids, mut repeats) = (Vec::new(), HashSet::default(), HashMap::default());
    for (position, message) in messages.iter().enumerate() {
        let mut read = || {
            let (Some(role), at) = (role(message)?, created_at(message)?) else { return Ok(None) };
            let content = content(&message["content"])?;
            let id = match name(message, &["id"])? {
                Some(id) if !ids.insert(id.clone()) => return Err(format!("the id `{id}` is used twice")),
                Some(id) => id,
                None => {
                    let likeness = text::digest(&[role.name(), at.as_deref().unwrap_or_default(), &content]);
                    format!("\n{likeness}/{}", repeats.entry(likeness).and_modify(|count| *count += 1).or_insert(0))
                }
            };
            let text = if role == Role::User { noise::typed(&content).into_owned() } else { content.trim().to_owned() };
            Ok(Some(Entry { seq: 1, at, role, text, identity: Identity::Revisable(id), echo: Echo::Nothing }))
        };
        let entry: Option<Entry> = read().map_err(|fault| format!("messages[{position}]: {fault}"))?;
        entries.extend(entry.filter(|entry| !entry.text.is_empty()));
    }
    Ok((source, Chunk { conversation, entries, ..Chunk::default() }))
}

/// The first of `keys` that is given, as one short line.
fn name(json: &Value, keys: &[&str]) -> Parsed<Option<String>> {
    let Some(key) = keys.iter().find(|key| !json[**key].is_null()) else { return Ok(None) };
    let name = match &json[*key] {
        Value::Number(number) => number.to_string(),
        other => other.as_str().unwrap_or_default().trim().to_owned(),
    };
    if name.is_empty() || name.len() > LONGEST_ID || name.contains(char::is_control) {
        return Err(format!("`{key}` must be a number or one line of 1 to {LONGEST_ID} bytes"));
    }
    Ok(Some(name))
}

/// `None` for a tool's output, which is not conversation.
fn role(message: &Value) -> Parsed<Option<Role>> {
    let role = message["role"].as_str().ok_or("`role` is missing; give user, assistant or system")?;
    if role.trim().eq_ignore_ascii_case("tool") {
        Ok(None)
    } else {
        role.parse().map(Some).map_err(|it| format!("{it}"))
    }
}

fn content(content: &Value) -> Parsed<String> {
    match content {
        Value::String(text) => Ok(text.clone()),
        Value::Array(blocks) => {
            let texts = blocks.iter().filter_map(|block| block.as_str().or(block["text"].as_str()));
            Ok(texts.collect::<Vec<_>>().join("\n"))
        }
        _ => Err("`content` must be a string, or a list of blocks with `text`".into()),
    }
}

fn created_at(json: &Value) -> Parsed<Option<String>> {
    // Below this, in 1973, a number is taken for seconds.
    const LEAST_MS: f64 = 1e11;
    let written = &json["createdAt"];
    let at = match (written.as_f64(), written.as_str()) {
        (Some(ms @ LEAST_MS..1e14), _) => Some(time::iso(ms as i64)),
        (Some(seconds @ 0.0..LEAST_MS), _) => Some(time::iso((seconds * 1000.0) as i64)),
        (_, Some(text)) => time::period(text).ok().map(|(first, _)| first),
        _ if written.is_null() => return Ok(None),
        _ => None,
    };
    at.map(Some).ok_or_else(|| "`createdAt` must be a time such as 2026-03-05T14:00:00Z, or epoch milliseconds".into())
}
