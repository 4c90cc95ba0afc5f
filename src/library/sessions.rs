//! The `sessions` table: one row a conversation or note.

use std::collections::BTreeMap;
use std::sync::Arc;

use rusqlite::{Row, params};
use serde::Serialize;
use serde_json::{Value, json};
use sha1::{Digest, Sha1};

use super::{Library, SqlResult, text_at};
use crate::project::Config;
use crate::text::redact_owned;
use crate::{Error, Result, time};

/// Serializes as SessionRelay's row.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Session {
    pub id: String,
    pub source: String,
    pub source_session_id: String,
    pub state: String,
    /// `auto`, `manual`, `imported`, or `workflow` for a subagent's.
    pub origin: String,
    pub title: Option<String>,
    pub created_at: String,
    pub last_event_at: Option<String>,
    pub message_count: u32,
    pub summary_rule: Option<String>,
}

impl Session {
    pub fn is_subagent(&self) -> bool {
        self.origin == "workflow"
    }
}

/// What people and SessionRelay have written about a session.
#[derive(Clone, Debug, Default)]
pub struct SessionNotes {
    pub tags: Vec<String>,
    pub summary: Option<String>,
    pub topics: Vec<String>,
    pub files: Vec<String>,
    pub decisions: Vec<Value>,
    pub questions: Vec<Value>,
}

pub struct NewSession<'a> {
    pub source: &'a str,
    pub source_session_id: &'a str,
    pub project_id: &'a str,
    pub origin: &'a str,
    pub created_at: &'a str,
    pub source_file: &'a str,
    /// The title and its tokens for `meta_text`.
    pub title: Option<(&'a str, &'a str)>,
}

#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub by_state: BTreeMap<String, u32>,
    pub by_source: BTreeMap<String, u32>,
    pub messages: u32,
    /// Transcripts that are kept out by an ignore rule or because they were forgotten.
    pub ignored: u32,
}

pub(super) const COLUMNS: &str = "s.id, s.source, s.source_session_id, s.state, s.origin, s.title, s.created_at, \
    s.last_event_at, s.message_count, s.summary_rule";

/// Redacts, since SessionRelay stored text as it came.
pub(super) fn read(row: &Row) -> SqlResult<Session> {
    Ok(Session {
        id: row.get(0)?,
        source: row.get(1)?,
        source_session_id: row.get(2)?,
        state: row.get(3)?,
        origin: row.get(4)?,
        title: text_at(row, 5)?.map(redact_owned),
        created_at: row.get(6)?,
        last_event_at: row.get(7)?,
        message_count: row.get(8)?,
        summary_rule: text_at(row, 9)?.map(redact_owned),
    })
}

/// The id that SessionRelay gives the same session.
pub fn session_id(source: &str, source_session_id: &str) -> String {
    hex::encode(&Sha1::digest(format!("{source}:{source_session_id}"))[..8])
}

impl Library {
    /// The id under which SessionRelay looks for this project's rows. We never filter on it, so a moved project
    /// keeps its memory, and a lost `config.json` is written again from the rows.
    pub fn project_id(&self, config: &Config) -> Result<String> {
        if let Some(id) = config.project_id() {
            return Ok(id.to_owned());
        }
        let commonest = self.value("SELECT project_id FROM sessions GROUP BY 1 ORDER BY count(*) DESC LIMIT 1", [])?;
        let derived = || format!("proj_{}", self.root.to_string_lossy().replace(['\\', '/', ':'], "-").to_lowercase());
        Ok(commonest.unwrap_or_else(derived))
    }

    pub fn session(&self, id: &str) -> Result<Option<Session>> {
        self.row(&format!("SELECT {COLUMNS} FROM sessions s WHERE id = ?"), [id], read)
    }

    /// The session with this id, or whose id or client's id starts so. Several matches are an error.
    pub fn find_session(&self, given: &str) -> Result<Session> {
        let given = given.trim();
        if given.is_empty() {
            return Err(Error::BadInput("the session id is empty; `srelay list` shows them".into()));
        }
        let client_id = given.strip_prefix("session-").unwrap_or(given);
        let tests = [
            ("id >= ?1 AND id < ?1 || 'z'", given.to_lowercase()),
            ("source_session_id IN (?1, 'session-' || ?1)", client_id.to_owned()),
            ("instr(source_session_id, ?1) = 1", client_id.to_owned()),
        ];
        for (test, value) in tests {
            let mut found =
                self.rows(&format!("SELECT {COLUMNS} FROM sessions s WHERE {test} LIMIT 10"), [value], read)?;
            if found.len() > 1 {
                let describe = |session: Session| format!("{} ({})", session.id, session.title.unwrap_or_default());
                return Err(Error::Ambiguous {
                    given: given.into(),
                    candidates: found.into_iter().map(describe).collect(),
                });
            }
            if let Some(session) = found.pop() {
                return Ok(session);
            }
        }
        Err(Error::NotFound(format!("no session has the id `{given}`; `srelay list` shows them")))
    }

    pub fn session_notes(&self, id: &str) -> Result<SessionNotes> {
        fn list<T: serde::de::DeserializeOwned>(row: &Row, column: usize) -> SqlResult<Vec<T>> {
            Ok(text_at(row, column)?.and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default())
        }
        let sql = "SELECT user_tags, user_summary, topics, files_mentioned, decisions, key_questions FROM sessions WHERE id = ?";
        let notes = self.row(sql, [id], |row| {
            Ok(SessionNotes {
                tags: list(row, 0)?,
                summary: text_at(row, 1)?.map(redact_owned),
                topics: list(row, 2)?,
                files: list(row, 3)?,
                decisions: list(row, 4)?,
                questions: list(row, 5)?,
            })
        })?;
        Ok(notes.unwrap_or_default())
    }

    /// Adds an empty, active session and returns its id.
    pub fn add_session(&self, session: &NewSession) -> Result<String> {
        let NewSession { source, source_session_id, project_id, origin, created_at, source_file, title } = session;
        let id = session_id(source, source_session_id);
        self.run(
            "INSERT INTO sessions (id, source, source_session_id, project_id, origin, created_at, last_event_at,
               source_file, synced_at, title, meta_text) VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?6, ?7, ?8, ?9, ?10)",
            params![
                id,
                source,
                source_session_id,
                project_id,
                origin,
                created_at,
                source_file,
                time::now(),
                title.map(|title| title.0),
                title.map(|title| title.1)
            ],
        )?;
        Ok(id)
    }

    pub fn set_title(&self, id: &str, title: Option<(&str, &str)>) -> Result<()> {
        self.run("UPDATE sessions SET title = ?2, meta_text = ?3 WHERE id = ?1", (id, title.unzip().0, title.unzip().1))
            .map(drop)
    }

    /// Counts new messages, which make the session active again, as they do in SessionRelay.
    pub fn note_activity(&self, id: &str, added: u32, first_at: &str, last_at: &str) -> Result<()> {
        self.run("DELETE FROM session_vectors WHERE session_id = ?", [id])?;
        let sql = "UPDATE sessions SET message_count = message_count + ?2, created_at = min(created_at, ?3),
              last_event_at = max(coalesce(last_event_at, ''), ?4), synced_at = ?5, summary_rule = NULL,
              state = iif(state = 'quarantine', state, 'active'), pending_at = NULL, cleanup_at = NULL WHERE id = ?1";
        self.run(sql, (id, added, first_at, last_at, time::now())).map(drop)
    }

    /// Completes a session that a person or an agent wrote in one go, with decisions in SessionRelay's shape.
    pub fn seal_note(&self, id: &str, tags: &[String], decisions: &Value, questions: &Value) -> Result<()> {
        let sql = "UPDATE sessions SET state = 'confirmed', confirmed_at = created_at, summary_rule = title,
              message_count = (SELECT count(*) FROM messages WHERE session_id = ?1),
              user_tags = ?2, decisions = ?3, key_questions = ?4 WHERE id = ?1";
        self.run(sql, (id, json!(tags).to_string(), decisions.to_string(), questions.to_string())).map(drop)
    }

    /// An imported session keeps the sender's, and a read-only library its own.
    pub fn set_profile(&self, id: &str, topics: &[String], files: &[String]) -> Result<()> {
        if !self.is_overlay() {
            let sql = "UPDATE sessions SET topics = ?2, files_mentioned = ?3
                WHERE id = ?1 AND (origin <> 'imported' OR topics IS NULL)";
            self.run(sql, (id, json!(topics).to_string(), json!(files).to_string()))?;
        }
        Ok(())
    }

    pub fn set_parent(&self, id: &str, parent_id: &str) -> Result<()> {
        self.run("INSERT OR IGNORE INTO srelay_subagents VALUES (?, ?)", (id, parent_id)).map(drop)
    }

    /// The conversation that started this subagent.
    pub fn parent_of(&self, id: &str) -> Result<Option<String>> {
        self.value("SELECT parent_id FROM srelay_subagents WHERE session_id = ?", [id])
    }

    pub fn is_forgotten(&self, source: &str, source_session_id: &str) -> Result<bool> {
        let sql = "SELECT 1 FROM forget_tombstones WHERE source = ? AND source_session_id = ?";
        Ok(self.value::<i64>(sql, (source, source_session_id))?.is_some())
    }

    pub fn counts(&self) -> Result<Counts> {
        self.snapshot(|| self.cached(|_| true, || self.count_sessions())).map(Arc::unwrap_or_clone)
    }

    fn count_sessions(&self) -> Result<Counts> {
        let ignored = self.value(r#"SELECT count(*) FROM srelay_cursors WHERE instr(state, '"blocked":true')"#, [])?;
        let mut counts = Counts { ignored: ignored.unwrap_or_default(), ..Counts::default() };
        self.scan("SELECT state, source, count(*), sum(message_count) FROM sessions GROUP BY 1, 2", [], |row| {
            let sessions: u32 = row.get(2)?;
            *counts.by_state.entry(row.get(0)?).or_default() += sessions;
            *counts.by_source.entry(row.get(1)?).or_default() += sessions;
            counts.messages += row.get::<_, u32>(3)?;
            Ok(true)
        })?;
        Ok(counts)
    }
}
