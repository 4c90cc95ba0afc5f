//! Dropping the text of old conversations.

use super::Library;
use crate::{Result, time};

/// A file this small is rewritten in an instant.
const SMALL_BYTES: i64 = 2 << 20;
/// Less unused room than this, and than a twentieth of the file, is left for new conversations to fill.
const WORTH_RETURNING: i64 = 5 << 20;

impl Library {
    pub fn is_archived(&self, id: &str) -> Result<bool> {
        Ok(self.value::<String>("SELECT cleanup_at FROM sessions WHERE id = ?", [id])?.is_some())
    }

    /// The bytes of a session's messages and of their tokens.
    pub fn text_bytes(&self, id: &str) -> Result<i64> {
        let sql = "SELECT sum(octet_length(content) + ifnull(octet_length(search_text), 0)) FROM messages WHERE session_id = ?";
        Ok(self.value(sql, [id])?.unwrap_or_default())
    }

    /// Whether to write the file anew once `freed` more bytes of it are unused. That takes time in proportion to all of it.
    pub fn is_worth_rewriting(&self, freed: i64) -> Result<bool> {
        let number = |pragma| Ok::<i64, crate::Error>(self.value(pragma, [])?.unwrap_or_default());
        let page = number("PRAGMA page_size")?;
        let (size, unused) = (page * number("PRAGMA page_count")?, freed + page * number("PRAGMA freelist_count")?);
        Ok(size < SMALL_BYTES || unused >= WORTH_RETURNING.min(size / 20))
    }

    /// Takes a session's messages out of SessionRelay's index, in one statement, which is quicker than its trigger.
    pub fn unlist_messages(&self, id: &str) -> Result<()> {
        let sql = "INSERT INTO messages_fts (messages_fts, rowid, search_text)
            SELECT 'delete', id, search_text FROM messages WHERE session_id = ? ORDER BY id";
        self.run(sql, [id]).map(drop)
    }

    /// Deletes a session's messages and keeps the rest. In the same transaction, call [`Self::unlist_messages`] before
    /// it or [`Self::request_wipe`] after it.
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
