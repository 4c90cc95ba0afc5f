//! ZCode: one SQLite store for all projects, whose rows change in place and not always with a newer time.
//! So a session's stamp is a digest of its rows, and one that has changed is read again from its start.

use std::path::PathBuf;

use foldhash::HashMap;
use rusqlite::{Connection, Row};
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::calls::Calls;
use super::collector::Collector;
use super::json::Text;
use super::{Chunk, Context, Conversation, Emit, Source, Transcript, database};
use crate::library::{Role, Stamp};
use crate::{Result, text, time};

const LOCATOR_PREFIX: &str = "zcode:";
/// How long SessionRelay's cursor waits before a message whose text has not arrived.
const TEXT_WAIT_MS: i64 = 600_000;
const NOISE_KINDS: &[&str] = &["system_reminder", "timeline_event", "compact_summary", "fork_notice"];

pub struct ZCode;

fn store_file(context: &Context) -> PathBuf {
    let places = context.places;
    let named =
        context.overridden("ZCODE_DB_PATH", "zcode_db_path").or_else(|| places.variable("ZCODE_SESSION_DB_PATH"));
    named.unwrap_or_else(|| places.variable_or_home("ZCODE_STORAGE_DIR", ".zcode").join("cli/db/db.sqlite"))
}

fn session_id(transcript: &Transcript) -> &str {
    transcript.locator.strip_prefix(LOCATOR_PREFIX).unwrap_or_default()
}

impl Source for ZCode {
    fn id(&self) -> &'static str {
        "zcode"
    }

    fn locations(&self, context: &Context) -> Vec<PathBuf> {
        vec![store_file(context)]
    }

    fn store(&self, context: &Context) -> Option<Transcript> {
        database::as_transcript(&store_file(context))
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let file = store_file(context);
        if file.is_file() { database::read(&file, |store| transcripts(store, context)) } else { Ok(Vec::new()) }
    }

    fn read(&self, context: &Context, transcript: &Transcript, _: Value, emit: Emit) -> Result<()> {
        let chunk = database::read(&store_file(context), |store| {
            let session =
                store.query_row("SELECT * FROM session WHERE id = ?", [session_id(transcript)], Session::read)?;
            session.chunk(store, context)
        })?;
        emit(chunk);
        Ok(())
    }

    fn last_seq_at(&self, context: &Context, transcript: &Transcript, cursor: &Value) -> Option<i64> {
        let sql = "SELECT max(coalesce(sequence, rowid)) FROM message WHERE session_id = ? AND rowid <= ?";
        let values = (session_id(transcript), cursor["rowid"].as_i64()?);
        database::read(&store_file(context), |store| store.query_row(sql, values, |row| row.get(0))).ok()?
    }
}

/// A text column by name; empty if it is null or this release lacks it.
fn column(row: &Row, name: &str) -> String {
    row.get_ref(name).ok().and_then(|value| Some(text::decode(value.as_bytes().ok()?).into_owned())).unwrap_or_default()
}

fn transcripts(store: &Connection, context: &Context) -> rusqlite::Result<Vec<Transcript>> {
    let mut found = HashMap::default();
    for session in store.prepare("SELECT * FROM session")?.query_map([], Session::read)? {
        let Session { id, directory, title, revert, updated_ms, is_deleted, .. } = session?;
        if !is_deleted && context.territory.checkout(&directory, false).is_some() {
            let stamp = Stamp { size: 1, changed: text::digest(&[&directory, &title, &revert]) };
            let locator = format!("{LOCATOR_PREFIX}{id}");
            found.insert(id, Transcript { locator, stamp, modified_ms: updated_ms, elsewhere: false });
        }
    }
    let ids = json!(found.keys().collect::<Vec<_>>()).to_string();
    for table in ["message", "part"].into_iter().filter(|_| ids != "[]") {
        // Long rows are tool output, and most of the store. Their length and time stand for them.
        let mut statement = store.prepare(&format!(
            "SELECT session_id, rowid, octet_length(data), time_updated, iif(octet_length(data) < 32768, data, '')
             FROM {table} WHERE session_id IN (SELECT value FROM json_each(?))"
        ))?;
        let mut rows = statement.query([&ids])?;
        while let Some(row) = rows.next()? {
            let Some(transcript) = found.get_mut(row.get_ref(0)?.as_str()?) else { continue };
            let [rowid, length, updated_ms] = [1, 2, 3].map(|at| row.get::<_, i64>(at).unwrap_or_default());
            let seed = rowid << 44 ^ length << 20 ^ updated_ms;
            let digest = xxh3_64_with_seed(row.get_ref(4)?.as_bytes().unwrap_or_default(), seed as u64);
            transcript.stamp.size += length;
            transcript.stamp.changed = transcript.stamp.changed.wrapping_add(digest as i64);
            transcript.modified_ms = transcript.modified_ms.max(updated_ms);
        }
    }
    Ok(found.into_values().collect())
}

struct Session {
    id: String,
    directory: String,
    title: String,
    /// Set for a subagent.
    parent: Option<String>,
    /// JSON that notes a rewind.
    revert: String,
    created_ms: Option<i64>,
    updated_ms: i64,
    is_deleted: bool,
}

struct Message {
    rowid: i64,
    id: String,
    seq: i64,
    created_ms: Option<i64>,
    data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct MessageData<'a> {
    role: Text<'a>,
    semantics: Value,
    visibility: Value,
    synthetic: Value,
    summary: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct PartData<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    text: Text<'a>,
    synthetic: Value,
    ignored: Value,
    tool: Text<'a>,
    #[serde(rename = "callID")]
    call_id: Text<'a>,
    state: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct CallState {
    input: Option<Box<RawValue>>,
    status: Option<String>,
}

/// What is kept of one message's parts.
#[derive(Default)]
struct Parts {
    /// Each with whether it is conversation.
    texts: Vec<(String, bool)>,
    /// Id, tool and state.
    calls: Vec<(String, String, CallState)>,
    /// The time of a compaction.
    compacted_ms: i64,
}

impl Session {
    fn read(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            directory: row.get::<_, Option<_>>("directory")?.unwrap_or_default(),
            title: column(row, "title"),
            parent: column(row, "task_type").contains("subagent").then(|| column(row, "parent_id")),
            revert: column(row, "revert"),
            created_ms: row.get("time_created").ok(),
            updated_ms: row.get("time_updated").unwrap_or_default(),
            is_deleted: row.get("time_deleted").is_ok_and(|at: i64| at > 0),
        })
    }

    fn chunk(self, store: &Connection, context: &Context) -> rusqlite::Result<Chunk> {
        let mut out = Collector::new(context.territory);
        out.enter(&self.directory, false);
        let (parts, messages) = (self.parts(store, &mut out.chunk.bad_lines)?, self.messages(store)?);
        let revert: Value = serde_json::from_str(&self.revert).unwrap_or_default();
        let cut = messages.iter().position(|message| revert["branchCutAfterMessageID"] == *message.id);
        let kept = revert["keptMessageIDs"].as_array();
        let none = Parts::default();
        let mut their_rowid = messages.iter().map(|message| message.rowid).max().unwrap_or_default();
        for (position, message) in messages.iter().enumerate() {
            let parts = parts.get(&message.id).unwrap_or(&none);
            if parts.texts.is_empty() && message.created_ms > Some(time::now_ms() - TEXT_WAIT_MS) {
                their_rowid = their_rowid.min(message.rowid - 1);
            }
            let is_withdrawn = Some(position) <= cut && kept.is_some_and(|ids| ids.iter().all(|id| *id != *message.id));
            if !is_withdrawn && self.collect(message, parts, &mut out).is_err() {
                out.chunk.bad_lines += 1;
            }
        }
        let last_compaction = parts.values().map(|parts| parts.compacted_ms).max().unwrap_or_default();
        let conversation = Conversation {
            id: self.id,
            title: Some(self.title).filter(|title| !title.trim().is_empty()),
            started_at: self.created_ms.map(time::iso),
            parent: self.parent,
            misfiled_under: None,
        };
        let sessionrelay_cursor = Some(json!({ "rowid": their_rowid, "lastCompaction": last_compaction }));
        Ok(Chunk { conversation, sessionrelay_cursor, ..out.take() })
    }

    fn messages(&self, store: &Connection) -> rusqlite::Result<Vec<Message>> {
        let sql = "SELECT rowid, id, coalesce(sequence, rowid) AS seq, time_created, data FROM message
            WHERE session_id = ? ORDER BY seq, rowid";
        let read = |row: &Row| {
            let (id, data) = (column(row, "id"), column(row, "data"));
            Ok(Message { rowid: row.get(0)?, id, seq: row.get(2)?, created_ms: row.get(3).ok(), data })
        };
        store.prepare(sql)?.query_map([&self.id], read)?.collect()
    }

    fn parts(&self, store: &Connection, bad_rows: &mut u32) -> rusqlite::Result<HashMap<String, Parts>> {
        let mut by_message: HashMap<String, Parts> = HashMap::default();
        // Sorting row ids, and not rows, keeps tool output out of the sorter.
        let order = "SELECT rowid FROM part WHERE session_id = ? ORDER BY coalesce(sequence, rowid), rowid";
        let mut fetch = store.prepare("SELECT message_id, data, time_created FROM part WHERE rowid = ?")?;
        for rowid in store.prepare(order)?.query_map([&self.id], |row| row.get::<_, i64>(0))? {
            let (message_id, data, created_ms) = fetch.query_row([rowid?], |row| {
                Ok((column(row, "message_id"), column(row, "data"), row.get(2).unwrap_or_default()))
            })?;
            let parts = by_message.entry(message_id).or_default();
            let Ok(part) = serde_json::from_str::<PartData>(&data) else {
                *bad_rows += 1;
                continue;
            };
            match &*part.kind {
                "text" if !part.text.trim().is_empty() => {
                    parts.texts.push((part.text.to_string(), part.synthetic != true && part.ignored != true));
                }
                "tool" => parts.calls.extend(
                    super::json::part(part.state).map(|state| (part.call_id.to_string(), part.tool.to_string(), state)),
                ),
                "compaction" => parts.compacted_ms = created_ms,
                _ => {}
            }
        }
        Ok(by_message)
    }

    fn collect(&self, message: &Message, parts: &Parts, out: &mut Collector) -> serde_json::Result<()> {
        let MessageData { role, semantics, visibility, synthetic, summary } = serde_json::from_str(&message.data)?;
        let role = role.parse().unwrap_or(Role::System);
        let is_by_machine = self.parent.is_some() || semantics["origin"].as_str().is_some_and(|it| it != "real_user");
        let is_noise = role == Role::System
            || role == Role::User && is_by_machine
            || NOISE_KINDS.iter().any(|kind| semantics["kind"] == *kind)
            || semantics["transcriptVisibility"] == "hidden"
            || visibility == "model-only"
            || synthetic == true
            || summary == true;
        let all: Vec<&str> = parts.texts.iter().map(|(text, _)| text.as_str()).collect();
        let said = parts.texts.iter().filter(|(_, is_said)| *is_said && !is_noise).map(|(text, _)| text.as_str());
        (out.seq, out.at) = (message.seq, message.created_ms.map(time::iso));
        out.revisable(role, &said.collect::<Vec<_>>(), &all.join("\n"), &message.id);
        for (id, tool, CallState { input, status }) in &parts.calls {
            if matches!(status.as_deref(), None | Some("completed")) {
                Calls::default().call(out, id, tool, input.as_deref());
            }
        }
        Ok(())
    }
}
