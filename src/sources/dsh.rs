//! DeepSeek Harness: `sessions/<slug>/<session>/session[.vN].jsonl[.zstd]`, log formats 0 to 4.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::calls::Calls;
use super::collector::Collector;
use super::json::{self, Content, Text, TextBlock};
use super::lines::{self, Dialect};
use super::{Context, Conversation, Emit, Source, Transcript};
use crate::Result;
use crate::library::Role;
use crate::project::{dsh_logs, paths};
use crate::text::redact_owned;

pub struct Dsh;

impl Source for Dsh {
    fn id(&self) -> &'static str {
        "dsh"
    }

    fn locations(&self, context: &Context) -> Vec<PathBuf> {
        vec![
            context.overridden("DSH_SESSIONS_DIR", "dsh_sessions_dir").unwrap_or_else(|| context.places.dsh_sessions()),
        ]
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let logs = self.locations(context).into_iter().flat_map(|sessions| dsh_logs::current_logs(&sessions));
        Ok(logs.map(|(path, metadata)| Transcript::of_file(path, &metadata)).collect())
    }

    fn read(&self, context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()> {
        lines::read::<Log>(context, transcript, position, emit)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Event<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    seq: Option<u32>,
    time: Option<&'a RawValue>,
    data: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Header<'a> {
    id: Text<'a>,
    created_at: Option<&'a RawValue>,
    cwd: Text<'a>,
    origin: Text<'a>,
    delegation_depth: Option<u32>,
    parent_session: Text<'a>,
    seed_length: Option<i64>,
    is_seeded: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Data<'a> {
    id: Text<'a>,
    content: Option<&'a RawValue>,
    source: Value,
    message: Option<Box<Data<'a>>>,
    #[serde(alias = "toolCallId")]
    call_id: Text<'a>,
    name: Text<'a>,
    arguments: Option<&'a RawValue>,
    is_error: Option<bool>,
    title: Text<'a>,
    inherited: Option<bool>,
    #[serde(alias = "path", alias = "directory", alias = "to")]
    cwd: Text<'a>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Log {
    id: Option<String>,
    parent: Option<String>,
    started_at: Option<String>,
    title: Option<String>,
    /// A fork's events below this are copies of its parent's.
    first_own_seq: i64,
    last_seq: i64,
    calls: Calls,
}

const MOVE: &str = "working-directory/change";
#[rustfmt::skip]
const KNOWN: &[&str] = &[
    "session", "user/message", "assistant/message", "tool/call", "tool/result", "tool/code-dispatch",
    "tool/ptc-dispatch", "session/title", "session/end-seed", MOVE,
];

/// SessionRelay's fork stores the bare UUID.
fn bare(id: &str) -> String {
    id.strip_prefix("session-").unwrap_or(id).to_owned()
}

impl Dialect for Log {
    fn read_line(&mut self, line: &str, out: &mut Collector) -> serde_json::Result<()> {
        let Some(event) = json::record::<Event>(line, KNOWN)? else { return Ok(()) };
        self.last_seq = event.seq.map_or(self.last_seq, i64::from);
        if &*event.kind == "session" {
            self.read_header(serde_json::from_str(line)?, out);
        } else if let Some(data) = event.data.filter(|_| KNOWN.contains(&&*event.kind)) {
            (out.seq, out.at) = (self.last_seq, json::time_of(event.time));
            self.read_event(&event.kind, &serde_json::from_str(data.get())?, out);
        }
        Ok(())
    }

    fn may_return(line: &str, _: &mut Collector) -> bool {
        line.contains(MOVE) || line.contains("session/end-seed")
    }

    fn conversation(&self, path: &Path, _: &Context) -> Conversation {
        let folder = || bare(&path.parent().and_then(Path::file_name).unwrap_or_default().to_string_lossy());
        Conversation {
            id: self.id.clone().unwrap_or_else(folder),
            title: self.title.clone(),
            started_at: self.started_at.clone(),
            parent: self.parent.clone(),
            misfiled_under: None,
        }
    }

    fn sessionrelay_cursor(&self, _: u64, _: i64) -> Option<Value> {
        Some(json!({ "lastSeq": self.last_seq }))
    }
}

impl Log {
    fn read_header(&mut self, header: Header, out: &mut Collector) {
        out.enter(&header.cwd, false);
        self.id = header.id.present().as_deref().map(bare);
        let is_subagent = &*header.origin == "subagent" || header.delegation_depth.is_some_and(|depth| depth > 0);
        self.parent = is_subagent.then(|| bare(&header.parent_session));
        self.started_at = json::time_of(header.created_at);
        // From format 2 on, the end of the copies is known only when it comes.
        self.first_own_seq = header.seed_length.unwrap_or(if header.is_seeded == Some(true) { i64::MAX } else { 0 });
    }

    fn read_event(&mut self, kind: &str, data: &Data, out: &mut Collector) {
        let is_own = out.seq >= self.first_own_seq;
        let message = data.message.as_deref().unwrap_or(data);
        match kind {
            "user/message" | "assistant/message" => {
                let role = if kind == "user/message" { Role::User } else { Role::Assistant };
                let is_typed =
                    message.source["kind"].as_str().is_none_or(|kind| kind == "user") && self.parent.is_none();
                let content: Content<TextBlock> = json::part(message.content).unwrap_or_default();
                let texts = content.texts();
                let is_said = is_own && (role == Role::Assistant || is_typed);
                // An upgrade keeps a message's id, which is only promised to be unique in its session.
                let id = message.id.present().map(|id| format!("{}/{id}", self.id.as_deref().unwrap_or_default()));
                out.message(role, if is_said { &texts } else { &[] }, &texts, &id.unwrap_or_default());
            }
            MOVE if !data.cwd.is_empty() => {
                let cwd = paths::joined(out.cwd().unwrap_or_default(), &data.cwd);
                out.enter(&cwd, false);
            }
            "session/end-seed" if data.inherited == Some(true) => {
                // A fork of a fork has several such ends, and only the last is its own.
                out.chunk.entries.iter_mut().for_each(|entry| entry.text.clear());
                out.chunk.touches.clear();
                (self.first_own_seq, self.title) = (out.seq, None);
            }
            _ if !is_own => {}
            "tool/call" | "tool/code-dispatch" | "tool/ptc-dispatch" if data.is_error != Some(true) => {
                self.calls.call(out, &data.call_id, &data.name, data.arguments);
            }
            "tool/result" => {
                // Before format 4 the result is a block of the message, not the message itself.
                let blocks: Vec<Data> = json::part(message.content).unwrap_or_default();
                let result = blocks.first().filter(|_| message.call_id.is_empty()).unwrap_or(message);
                self.calls.result(out, &result.call_id, result.content, result.is_error == Some(true));
            }
            "session/title" if out.is_ours() => self.title = data.title.present().map(redact_owned),
            _ => {}
        }
    }
}
