//! ZCode: one SQLite store for all projects, whose rows change in place and not always with a newer time.
//! So a session's stamp is a digest of its rows, and one that has changed is read again from its start.

use std::path::PathBuf;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::calls::Calls;
use super::collector::Collector;
use super::json::Text;
use super::{Chunk, Context, Conversation, Emit, Source, Transcript};
use crate::library::{ClientStore, Role, Stamp, ZCodeMessage, ZCodeSession};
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
        Transcript::of_store(&store_file(context))
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let file = store_file(context);
        if file.is_file() { ClientStore::read(&file, |store| transcripts(store, context)) } else { Ok(Vec::new()) }
    }

    fn read(&self, context: &Context, transcript: &Transcript, _: Value, emit: Emit) -> Result<()> {
        let chunk = ClientStore::read(&store_file(context), |store| {
            let session = store.zcode_session(session_id(transcript))?;
            let (mut out, mut parts) = (Collector::new(context.territory), HashMap::<_, Parts>::default());
            store.zcode_parts(&session.id, |message, data, created_ms| {
                out.chunk.bad_lines += u32::from(parts.entry(message).or_default().add(data, created_ms).is_err());
            })?;
            let messages = store.zcode_messages(&session.id)?;
            Ok(chunk_of(session, &messages, &parts, out))
        })?;
        emit(chunk);
        Ok(())
    }

    fn last_seq_at(&self, context: &Context, transcript: &Transcript, cursor: &Value) -> Option<i64> {
        let rowid = cursor["rowid"].as_i64()?;
        ClientStore::read(&store_file(context), |store| store.zcode_last_seq(session_id(transcript), rowid)).ok()?
    }
}

fn transcripts(store: &ClientStore, context: &Context) -> rusqlite::Result<Vec<Transcript>> {
    let (sessions, mut found) = (store.zcode_sessions()?, HashMap::default());
    for ZCodeSession { id, directory, title, revert, updated_ms, is_deleted, .. } in &sessions {
        if !is_deleted && context.territory.checkout(directory, false).is_some() {
            let stamp = Stamp { size: 1, changed: text::digest(&[directory, title, revert]) };
            let locator = format!("{LOCATOR_PREFIX}{id}");
            found.insert(id.as_str(), Transcript { locator, stamp, modified_ms: *updated_ms, elsewhere: false });
        }
    }
    store.zcode_rows(&found.keys().copied().collect::<Vec<_>>(), |id, [rowid, length, updated_ms], data| {
        let Some(transcript) = found.get_mut(id) else { return };
        let digest = xxh3_64_with_seed(data, (rowid << 44 ^ length << 20 ^ updated_ms) as u64);
        transcript.stamp.size += length;
        transcript.stamp.changed = transcript.stamp.changed.wrapping_add(digest as i64);
        transcript.modified_ms = transcript.modified_ms.max(updated_ms);
    })?;
    Ok(found.into_values().collect())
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

impl Parts {
    fn add(&mut self, data: &str, created_ms: i64) -> serde_json::Result<()> {
        let part: PartData = serde_json::from_str(data)?;
        match &*part.kind {
            "text" if !part.text.trim().is_empty() => {
                self.texts.push((part.text.to_string(), part.synthetic != true && part.ignored != true));
            }
            "tool" => self.calls.extend(
                super::json::part(part.state).map(|state| (part.call_id.to_string(), part.tool.to_string(), state)),
            ),
            "compaction" => self.compacted_ms = created_ms,
            _ => {}
        }
        Ok(())
    }
}

fn chunk_of(
    session: ZCodeSession,
    messages: &[ZCodeMessage],
    parts: &HashMap<String, Parts>,
    mut out: Collector,
) -> Chunk {
    out.enter(&session.directory, false);
    let revert: Value = serde_json::from_str(&session.revert).unwrap_or_default();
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
        if !is_withdrawn && collect(&session, message, parts, &mut out).is_err() {
            out.chunk.bad_lines += 1;
        }
    }
    let last_compaction = parts.values().map(|parts| parts.compacted_ms).max().unwrap_or_default();
    let conversation = Conversation {
        id: session.id,
        title: Some(session.title).filter(|title| !title.trim().is_empty()),
        started_at: session.created_ms.map(time::iso),
        parent: session.parent,
        misfiled_under: None,
    };
    let sessionrelay_cursor = Some(json!({ "rowid": their_rowid, "lastCompaction": last_compaction }));
    Chunk { conversation, sessionrelay_cursor, ..out.take() }
}

fn collect(
    session: &ZCodeSession,
    message: &ZCodeMessage,
    parts: &Parts,
    out: &mut Collector,
) -> serde_json::Result<()> {
    let MessageData { role, semantics, visibility, synthetic, summary } = serde_json::from_str(&message.data)?;
    let role = role.parse().unwrap_or(Role::System);
    let is_by_machine = session.parent.is_some() || semantics["origin"].as_str().is_some_and(|it| it != "real_user");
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
