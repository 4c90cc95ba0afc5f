//! The states of a session, and what is written about it for SessionRelay to list.

use serde_json::Value;

use super::Library;
use crate::{Result, time};

const IS_IDLE: &str = "state = 'active' AND coalesce(last_event_at, created_at) <= ?1";

impl Library {
    /// Makes pending the active sessions with no message after `since`. It takes no write lock if there are none.
    pub fn mark_idle(&self, since: &str) -> Result<u32> {
        // The index of active sessions is short; the one of all sessions by time is not.
        let table = "sessions INDEXED BY idx_sessions_state";
        if self.value::<i64>(&format!("SELECT 1 FROM {table} WHERE {IS_IDLE} LIMIT 1"), [since])?.is_none() {
            return Ok(0);
        }
        let sql = format!("UPDATE {table} SET state = 'pending_end', pending_at = ?2 WHERE {IS_IDLE}");
        self.write(|| Ok(self.run(&sql, (since, time::now()))? as u32))
    }

    /// Some of the sessions that were already pending at `since`.
    pub fn pending_since(&self, since: &str, limit: u32) -> Result<Vec<String>> {
        let sql = "SELECT id FROM sessions WHERE pending_at <= ? AND +state = 'pending_end' LIMIT ?";
        self.rows(sql, (since, limit), |row| row.get(0))
    }

    pub fn set_confirmed(&self, id: &str, summary: &str, decisions: &Value, questions: &Value) -> Result<()> {
        let sql = "UPDATE sessions SET state = 'confirmed', confirmed_at = ?2, pending_at = NULL, summary_rule = ?3,
            decisions = ?4, key_questions = ?5 WHERE id = ?1";
        self.run(sql, (id, time::now(), summary, decisions.to_string(), questions.to_string())).map(drop)
    }

    /// Notes that a person chose to keep a captured conversation.
    pub fn mark_saved(&self, id: &str) -> Result<()> {
        self.run("UPDATE sessions SET origin = 'manual' WHERE id = ? AND origin = 'auto'", [id]).map(drop)
    }

    pub fn set_meta_text(&self, id: &str, meta_text: &str) -> Result<()> {
        self.run("UPDATE sessions SET meta_text = ?2 WHERE id = ?1 AND meta_text IS NOT ?2", (id, meta_text)).map(drop)
    }
}
