//! Codex: `sessions/YYYY/MM/DD/rollout-*.jsonl`, one tree for all projects.
//! Every message is written twice. The `response_item` is read, since all releases have it and SessionRelay
//! numbers messages by its line.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::Calls;
use super::collector::Collector;
use super::json::{self, Content, Text, TextBlock};
use super::lines::{self, Dialect};
use super::{Context, Conversation, Emit, Source, Transcript, files_below};
use crate::library::Role;
use crate::{Result, files};

const UUID_LENGTH: usize = 36;

pub struct Codex;

fn home(context: &Context) -> PathBuf {
    context.overridden("CODEX_DIR", "codex_dir").unwrap_or_else(|| context.places.codex_home())
}

impl Source for Codex {
    fn id(&self) -> &'static str {
        "codex"
    }

    fn locations(&self, context: &Context) -> Vec<PathBuf> {
        ["sessions", "archived_sessions"].map(|folder| home(context).join(folder)).into()
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let mut found = Vec::new();
        for folder in self.locations(context) {
            files_below(&folder, 4, &|name| name.ends_with(".jsonl") || name.ends_with(".jsonl.zst"), &mut found);
        }
        Ok(found)
    }

    fn read(&self, context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()> {
        lines::read::<Rollout>(context, transcript, position, emit)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    timestamp: Option<&'a RawValue>,
    ordinal: Option<i64>,
    payload: Option<&'a RawValue>,
    metadata: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Meta<'a> {
    id: Text<'a>,
    session_id: Text<'a>,
    timestamp: Option<&'a RawValue>,
    cwd: Text<'a>,
    git: Value,
    source: Value,
    thread_source: Text<'a>,
    parent_thread_id: Text<'a>,
    subagent_history_start_ordinal: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    id: Text<'a>,
    role: Text<'a>,
    content: Option<Content<'a, TextBlock<'a>>>,
    #[serde(rename = "internal_chat_message_metadata_passthrough")]
    labels: Value,
    name: Text<'a>,
    call_id: Text<'a>,
    #[serde(alias = "input")]
    arguments: Option<&'a RawValue>,
    output: Option<&'a RawValue>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Rollout {
    id: Option<String>,
    /// SessionRelay's name for the thread, which for a subagent is its parent's.
    session_id: Option<String>,
    parent: Option<String>,
    started_at: Option<String>,
    /// A subagent's records below this are copies of its parent's.
    first_own_ordinal: i64,
    calls: Calls,
}

impl Dialect for Rollout {
    fn read_line(&mut self, line: &str, out: &mut Collector) -> serde_json::Result<()> {
        let known = ["session_meta", "turn_context", "response_item", "message"];
        let Some(record) = json::record::<Record>(line, &known)? else { return Ok(()) };
        out.at = json::time_of(record.timestamp);
        // The earliest releases wrote bare items, after a header with no type.
        let payload = record.payload.map_or(line, RawValue::get);
        match &*record.kind {
            "session_meta" if self.id.is_none() => self.read_meta(serde_json::from_str(payload)?, out),
            "" if out.seq == 1 => self.read_meta(serde_json::from_str(payload)?, out),
            "turn_context" => out.enter(&serde_json::from_str::<Meta>(payload)?.cwd, false),
            "response_item" | "message" | "function_call" => {
                if let Some(item) = json::record(payload, &["message"])? {
                    self.read_item(&record, &item, out);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn may_return(line: &str, _: &mut Collector) -> bool {
        line.contains("\"turn_context\"")
    }

    fn conversation(&self, path: &Path, context: &Context) -> Conversation {
        let id = self.id.clone().unwrap_or_else(|| {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            let stem = name.split(".jsonl").next().unwrap_or_default();
            stem[stem.floor_char_boundary(stem.len().saturating_sub(UUID_LENGTH))..].to_owned()
        });
        let is_subagent = self.parent.is_some();
        let id = self.session_id.clone().filter(|_| !is_subagent).unwrap_or(id);
        Conversation {
            title: thread_name(&home(context), &id),
            started_at: self.started_at.clone(),
            parent: self.parent.clone(),
            misfiled_under: self.session_id.clone().filter(|session| *session != id),
            id,
        }
    }
}

impl Rollout {
    fn read_meta(&mut self, meta: Meta, out: &mut Collector) {
        out.enter(&meta.cwd, meta.git["branch"].is_string());
        let spawned_by = meta.source["subagent"]["thread_spawn"]["parent_thread_id"].as_str().map(str::to_owned);
        let is_subagent = &*meta.thread_source == "subagent" || !meta.source["subagent"].is_null();
        let parent = meta.parent_thread_id.present().or(spawned_by).or(meta.session_id.present());
        self.parent = is_subagent.then(|| parent.unwrap_or_default());
        (self.id, self.session_id) = (meta.id.present(), meta.session_id.present());
        self.started_at = json::time_of(meta.timestamp);
        self.first_own_ordinal = meta.subagent_history_start_ordinal.unwrap_or_default();
    }

    fn read_item(&mut self, record: &Record, item: &Item, out: &mut Collector) {
        let is_inherited = record.ordinal.unwrap_or(out.seq - 1) < self.first_own_ordinal;
        match (&*item.kind, item.role.parse(), &item.content) {
            ("message", Ok(role @ (Role::User | Role::Assistant)), Some(content)) => {
                let texts = content.texts();
                if let Some(cwd) = texts.iter().find_map(|text| stated_cwd(text)).filter(|_| out.cwd().is_none()) {
                    out.enter(cwd, false);
                }
                let is_summary = json::part::<Value>(record.metadata).is_some_and(|it| it["compaction_output"] == true);
                let is_noise = is_inherited || is_summary || role == Role::User && self.parent.is_some();
                let said = match role {
                    _ if is_noise => Vec::new(),
                    Role::User => typed_blocks(content, &item.labels["content_item_kinds"]),
                    _ => texts.clone(),
                };
                out.message(role, &said, if record.payload.is_some() { &texts } else { &[] }, &item.id);
            }
            ("function_call" | "custom_tool_call", ..) if !is_inherited => {
                self.calls.call(out, &item.call_id, &item.name, item.arguments);
            }
            ("function_call_output", ..) if !self.calls.is_empty() => {
                self.calls.result(out, &item.call_id, item.output, false)
            }
            _ => {}
        }
    }
}

/// Recent releases label each block with its origin.
fn typed_blocks<'a>(content: &'a Content<TextBlock>, labels: &Value) -> Vec<&'a str> {
    let Content::Blocks(blocks) = content else { return content.texts() };
    let may_be_typed =
        |at: usize| labels[at].as_str().is_none_or(|label| label.starts_with("user.") || label == "unknown");
    blocks.iter().enumerate().filter(|(at, _)| may_be_typed(*at)).map(|(_, block)| &*block.text).collect()
}

/// The earliest releases name their folder only in the context that they inject.
fn stated_cwd(text: &str) -> Option<&str> {
    let context = text.trim_start().strip_prefix("<environment_context>")?;
    let (_, rest) = context.split_once("<cwd>").or_else(|| context.split_once("Current working directory: "))?;
    rest.lines().next()?.split("</cwd>").next()
}

fn thread_name(home: &Path, id: &str) -> Option<String> {
    let index = files::read_text(&home.join("session_index.jsonl")).ok()??;
    index.lines().rev().filter(|line| line.contains(id)).find_map(|line| {
        let entry: Value = serde_json::from_str(line).ok().filter(|entry: &Value| entry["id"] == id)?;
        entry["thread_name"].as_str().map(str::to_owned)
    })
}
