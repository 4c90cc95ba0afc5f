//! Imported sessions, how far each has been released, and the log of exports and imports.

use rusqlite::params;
use serde::Serialize;
use serde_json::{Value, json};

use super::{Library, text_at};
use crate::{Result, time};

/// Of `sessions s` and its `srelay_imports m`. SessionRelay keeps what it holds back in the file that `source_file` names.
const IS_QUARANTINED: &str = "(m.held IS NOT NULL OR s.state = 'quarantine'
    OR s.source_file LIKE '%.sessionrelay_quarantine_%' AND s.source_file NOT LIKE 'released:%')";
const IMPORTS: &str = "sessions s LEFT JOIN srelay_imports m ON m.session_id = s.id WHERE s.origin = 'imported'";

/// A condition on the row of `sessions` called `alias`: it is the person's own, or they released it.
pub(super) fn is_admitted(alias: &str) -> String {
    format!(
        "({alias}.origin <> 'imported' OR EXISTS (SELECT 1 FROM srelay_imports WHERE session_id = {alias}.id AND admitted))"
    )
}

/// Where a session came from.
#[derive(Clone, Debug, Default)]
pub struct Provenance {
    /// The project that it was first captured in.
    pub project_id: String,
    pub author: Option<String>,
    pub source_file: String,
    /// Of the package's entry that was imported last.
    pub digest: Option<i64>,
    pub is_quarantined: bool,
    pub is_admitted: bool,
}

/// What SessionRelay keeps about a session beside its messages.
pub struct Description<'a> {
    /// The title and its tokens for `meta_text`.
    pub title: Option<(&'a str, &'a str)>,
    pub summary_rule: Option<&'a str>,
    pub user_summary: Option<&'a str>,
    /// Topics, files, decisions, questions and tags.
    pub lists: [Value; 5],
    pub last_event_at: &'a str,
    pub content_hash: &'a str,
}

/// Serializes as SessionRelay's row.
#[derive(Clone, Debug, Serialize)]
pub struct Transfer {
    #[serde(rename = "type")]
    pub kind: String,
    pub file_path: String,
    pub from_user: Option<String>,
    pub to_user: Option<String>,
    pub session_ids: Vec<String>,
    pub created_at: String,
}

impl Library {
    pub fn provenance(&self, id: &str) -> Result<Provenance> {
        let sql = format!(
            "SELECT coalesce(s.origin_project, s.project_id), s.author, s.source_file, m.digest,
               s.origin = 'imported' AND {IS_QUARANTINED}, m.admitted
             FROM sessions s LEFT JOIN srelay_imports m ON m.session_id = s.id WHERE s.id = ?"
        );
        let found = self.row(&sql, [id], |row| {
            Ok(Provenance {
                project_id: row.get(0)?,
                author: text_at(row, 1)?,
                source_file: text_at(row, 2)?.unwrap_or_default(),
                digest: row.get(3)?,
                is_quarantined: row.get::<_, Option<bool>>(4)? == Some(true),
                is_admitted: row.get::<_, Option<bool>>(5)? == Some(true),
            })
        })?;
        Ok(found.unwrap_or_default())
    }

    /// Completes a session that `add_session` has just made for an import. It is in quarantine until it is described.
    pub fn mark_imported(
        &self,
        id: &str,
        author: Option<&str>,
        sender: Option<&str>,
        project_id: &str,
        count: u32,
    ) -> Result<()> {
        let sql = "UPDATE sessions SET state = 'quarantine', confirmed_at = synced_at, author = ?2, imported_from = ?3,
            origin_project = ?4, message_count = ?5 WHERE id = ?1";
        self.run(sql, (id, author, sender, project_id, count)).map(drop)
    }

    /// Notes which entry was imported, and keeps its text `held` if that is in quarantine.
    pub fn set_import(&self, id: &str, digest: Option<i64>, held: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO srelay_imports VALUES (?1, 0, ?2, ?3) ON CONFLICT DO UPDATE SET digest = ?2, held = ?3";
        self.run(sql, (id, digest, held)).map(drop)
    }

    /// SessionRelay leaves no tombstone when it forgets an import or a note, only this line in its audit.
    pub fn is_audited_as_forgotten(&self, id: &str) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM forget_detail WHERE session_id = ?", [id])?.is_some())
    }

    pub fn held(&self, id: &str) -> Result<Option<String>> {
        self.value("SELECT held FROM srelay_imports WHERE session_id = ?", [id])
    }

    pub fn set_admitted(&self, id: &str, admitted: bool) -> Result<()> {
        let sql = "INSERT INTO srelay_imports VALUES (?1, ?2, NULL, NULL) ON CONFLICT DO UPDATE SET admitted = ?2";
        self.run(sql, (id, admitted)).map(drop)
    }

    pub fn describe_import(&self, id: &str, description: &Description) -> Result<()> {
        let Description { title, summary_rule, user_summary, lists, last_event_at, content_hash } = description;
        let [topics, files, decisions, questions, tags] = lists.each_ref().map(Value::to_string);
        let sql = "UPDATE sessions SET title = ?2, meta_text = ?3, summary_rule = ?4, user_summary = ?5, topics = ?6,
              files_mentioned = ?7, decisions = ?8, key_questions = ?9, user_tags = ?10, content_hash = ?11,
              last_event_at = max(coalesce(last_event_at, ''), ?12) WHERE id = ?1";
        let (title, tokens) = title.unzip();
        #[rustfmt::skip]
        let values = params![
            id, title, tokens, summary_rule, user_summary, topics, files, decisions, questions, tags, content_hash, last_event_at
        ];
        self.run(sql, values).map(drop)
    }

    /// Ends a session's quarantine, ours or SessionRelay's, once its messages are in.
    pub fn end_quarantine(&self, id: &str) -> Result<()> {
        self.run("UPDATE srelay_imports SET held = NULL WHERE session_id = ?", [id])?;
        let sql = "UPDATE sessions SET source_file = 'released:' || source_file
            WHERE id = ? AND source_file LIKE '%.sessionrelay_quarantine_%' AND source_file NOT LIKE 'released:%'";
        self.run(sql, [id])?;
        let sql = "UPDATE sessions SET state = iif(state = 'quarantine', 'confirmed', state),
              message_count = (SELECT count(*) FROM messages WHERE session_id = ?1) WHERE id = ?1";
        self.run(sql, [id])?;
        self.mark_stale(id, Some(-1))
    }

    /// The imported sessions that are not wholly released, each with whether it is in quarantine.
    pub fn unreleased(&self) -> Result<Vec<(String, bool)>> {
        let sql = format!(
            "SELECT s.id, {IS_QUARANTINED} IS 1 AS quarantined FROM {IMPORTS} AND (m.admitted IS NOT 1 OR quarantined)"
        );
        self.rows(&sql, [], |row| row.try_into())
    }

    /// How many imported sessions each person sent.
    pub fn senders(&self) -> Result<Vec<(Option<String>, u32)>> {
        let sql =
            format!("SELECT coalesce(s.imported_from, s.author), count(*) FROM {IMPORTS} GROUP BY 1 ORDER BY 2 DESC");
        self.rows(&sql, [], |row| Ok((text_at(row, 0)?, row.get(1)?)))
    }

    pub fn log_transfer(
        &self,
        kind: &str,
        file: &str,
        from: Option<&str>,
        to: Option<&str>,
        ids: &[String],
    ) -> Result<()> {
        let sql = "INSERT INTO transfer_log VALUES (NULL, ?, ?, ?, ?, ?, ?)";
        self.run(sql, (kind, file, from, to, json!(ids).to_string(), time::now())).map(drop)
    }

    /// Newest first.
    pub fn transfers(&self, limit: Option<usize>) -> Result<Vec<Transfer>> {
        let sql = "SELECT type, file_path, from_user, to_user, session_ids, created_at FROM transfer_log ORDER BY id DESC LIMIT ?";
        self.rows(sql, [super::sql_limit(limit)], |row| {
            Ok(Transfer {
                kind: row.get(0)?,
                file_path: row.get(1)?,
                from_user: row.get(2)?,
                to_user: row.get(3)?,
                session_ids: text_at(row, 4)?.and_then(|ids| serde_json::from_str(&ids).ok()).unwrap_or_default(),
                created_at: row.get(5)?,
            })
        })
    }
}
