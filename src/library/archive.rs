//! Dropping the text of old conversations.

use super::Library;
use crate::{Result, time};

impl Library {
    pub fn is_archived(&self, id: &str) -> Result<bool> {
        Ok(self.value::<String>("SELECT cleanup_at FROM sessions WHERE id = ?", [id])?.is_some())
    }

    /// The bytes of a session's messages and of their tokens.
    pub fn text_bytes(&self, id: &str) -> Result<i64> {
        let sql = "SELECT sum(octet_length(content) + ifnull(octet_length(search_text), 0)) FROM messages WHERE session_id = ?";
        Ok(self.value(sql, [id])?.unwrap_or_default())
    }

    /// Deletes a session's messages and keeps the rest. Follow it with [`Self::request_wipe`] in the same transaction.
    pub fn archive(&self, id: &str) -> Result<()> {
        self.without_triggers(|| self.run("DELETE FROM messages WHERE session_id = ?", [id]))?;
        self.run("DELETE FROM session_vectors WHERE session_id = ?", [id])?;
        self.remove_vectors(id)?;
        // Confirmed, or SessionRelay would confirm it later and find no decisions in it.
        let sql = "UPDATE sessions SET cleanup_at = ?2, state = 'confirmed', confirmed_at = coalesce(confirmed_at, ?2),
            pending_at = NULL, original_message_count = ifnull(original_message_count, 0) + message_count,
            message_count = 0 WHERE id = ?1";
        self.run(sql, (id, time::now()))?;
        self.mark_stale(id, Some(-1))
    }
}
