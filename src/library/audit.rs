//! The logs of what was forgotten and archived, which SessionRelay reads and writes too.

use rusqlite::params;
use serde::Serialize;

use super::{Library, Session, text_at};
use crate::text::redact_owned;
use crate::{Result, time};

/// Serializes as SessionRelay's row, as do the three below.
#[derive(Clone, Debug, Serialize)]
pub struct ForgetEntry {
    pub id: i64,
    pub triggered_by: String,
    /// `session`, `note` or `all`.
    pub mode: String,
    pub criteria: String,
    pub sessions_affected: u32,
    pub messages_affected: u32,
    pub created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Vec<AuditDetail>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct ArchiveEntry {
    pub id: i64,
    pub triggered_by: String,
    /// `archive` or `hard`.
    pub mode: String,
    pub criteria: String,
    pub sessions_affected: u32,
    pub sessions_skipped: u32,
    pub bytes_freed: i64,
    pub created_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub details: Option<Vec<AuditDetail>>,
}

#[derive(Clone, Debug, Serialize)]
pub struct AuditDetail {
    pub session_id: String,
    /// We keep none for what was forgotten.
    pub title: Option<String>,
    pub source: Option<String>,
    pub message_count: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub decision_count: Option<u32>,
}

impl Library {
    pub fn log_forgetting(&self, mode: &str, criteria: &str, sessions: &[Session]) -> Result<()> {
        let messages: u32 = sessions.iter().map(|session| session.message_count).sum();
        self.run(
            "INSERT INTO forget_log VALUES (NULL, 'cli:forget', ?, ?, ?, ?, ?)",
            (mode, criteria, sessions.len() as i64, messages, time::now()),
        )?;
        let entry = self.connection.last_insert_rowid();
        sessions.iter().try_for_each(|Session { id, source, message_count, created_at, .. }| {
            let sql = "INSERT INTO forget_detail VALUES (?, ?, NULL, ?, ?, ?)";
            self.run(sql, (entry, id, source, message_count, created_at)).map(drop)
        })
    }

    pub fn log_archiving(
        &self,
        mode: &str,
        criteria: &str,
        skipped: u32,
        bytes: i64,
        done: &[AuditDetail],
    ) -> Result<()> {
        let now = time::now();
        self.run(
            "INSERT INTO cleanup_log VALUES (NULL, 'manual', ?, ?, ?, ?, ?, ?)",
            (mode, criteria, done.len() as i64, skipped, bytes, &now),
        )?;
        let entry = self.connection.last_insert_rowid();
        done.iter().try_for_each(|AuditDetail { session_id, title, source, message_count, decision_count }| {
            let sql = "INSERT INTO cleanup_detail VALUES (?, ?, ?, ?, ?, ?, ?)";
            self.run(sql, params![entry, session_id, title, source, message_count, decision_count, now]).map(drop)
        })
    }

    /// Newest first.
    pub fn forget_log(&self, with_details: bool) -> Result<Vec<ForgetEntry>> {
        if !self.has_table("forget_log")? {
            return Ok(Vec::new());
        }
        let rows = self.rows("SELECT * FROM forget_log ORDER BY id DESC", [], |row| row.try_into())?;
        let entry = |(id, triggered_by, mode, criteria, sessions_affected, messages_affected, created_at)| {
            let details = with_details.then(|| self.audit_details("NULL FROM forget_detail WHERE forget_log_id", id));
            let details = details.transpose()?;
            Ok(ForgetEntry {
                id,
                triggered_by,
                mode,
                criteria,
                sessions_affected,
                messages_affected,
                created_at,
                details,
            })
        };
        rows.into_iter().map(entry).collect()
    }

    /// The last 20 runs, newest first, or those that took a session whose id starts so.
    pub fn archive_log(&self, session: Option<&str>, with_details: bool) -> Result<Vec<ArchiveEntry>> {
        if !self.has_table("cleanup_log")? {
            return Ok(Vec::new());
        }
        let sql = "SELECT * FROM cleanup_log WHERE ?1 ISNULL
            OR id IN (SELECT cleanup_log_id FROM cleanup_detail WHERE instr(session_id, ?1) = 1) ORDER BY id DESC LIMIT 20";
        let entry =
            |(id, triggered_by, mode, criteria, sessions_affected, sessions_skipped, bytes_freed, created_at)| {
                let source = "decision_count FROM cleanup_detail WHERE cleanup_log_id";
                let details = with_details.then(|| self.audit_details(source, id)).transpose()?;
                Ok(ArchiveEntry {
                    id,
                    triggered_by,
                    mode,
                    criteria,
                    sessions_affected,
                    sessions_skipped,
                    bytes_freed,
                    created_at,
                    details,
                })
            };
        self.rows(sql, [session], |row| row.try_into())?.into_iter().map(entry).collect()
    }

    fn audit_details(&self, source: &str, entry: i64) -> Result<Vec<AuditDetail>> {
        self.rows(
            &format!("SELECT session_id, title, source, ifnull(message_count, 0), {source} = ?"),
            [entry],
            |row| {
                Ok(AuditDetail {
                    session_id: row.get(0)?,
                    title: text_at(row, 1)?.map(redact_owned),
                    source: row.get(2)?,
                    message_count: row.get(3)?,
                    decision_count: row.get(4)?,
                })
            },
        )
    }
}
