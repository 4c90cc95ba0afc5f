//! The `messages` table, and SessionRelay's full-text index over it.

use rusqlite::Row;

use super::{Library, SqlResult, named_enum, text_at};
use crate::Result;

/// For so few, turning the triggers off costs more than it saves: SQLite then compiles every statement again.
const FEW_MESSAGES: usize = 4;

named_enum! {
    Role { User = "user", Assistant = "assistant", System = "system" }
}

/// As stored: a row that SessionRelay wrote may hold secrets, so redact before showing it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message {
    pub seq: i64,
    pub role: Role,
    pub content: String,
    pub created_at: Option<String>,
}

pub struct NewMessage {
    pub session_id: String,
    pub message: Message,
    pub search_text: String,
}

fn read(row: &Row) -> SqlResult<Message> {
    Ok(Message {
        seq: row.get::<_, f64>(0)? as i64,
        // SessionRelay's custom adapters could store any role.
        role: row.get(1).unwrap_or(Role::System),
        content: text_at(row, 2)?.unwrap_or_default(),
        created_at: row.get(3).unwrap_or_default(),
    })
}

impl Library {
    /// Hands over a session's messages in order, from `first_seq` on, until `visit` answers `false`.
    pub fn scan_messages(
        &self,
        session_id: &str,
        first_seq: i64,
        mut visit: impl FnMut(Message) -> bool,
    ) -> Result<()> {
        let sql = "SELECT seq_num, role, content, created_at FROM messages WHERE session_id = ? AND seq_num >= ? ORDER BY seq_num";
        self.scan(sql, (session_id, first_seq), |row| Ok(visit(read(row)?)))
    }

    /// The last `count` messages up to and including `last_seq`, in order.
    pub fn messages_until(&self, session_id: &str, last_seq: i64, count: usize) -> Result<Vec<Message>> {
        let sql = "SELECT seq_num, role, content, created_at FROM messages WHERE session_id = ? AND seq_num <= ?
            ORDER BY seq_num DESC LIMIT ?";
        let mut messages = self.rows(sql, (session_id, last_seq, count as i64), read)?;
        messages.reverse();
        Ok(messages)
    }

    /// A session's message by its position, counted from 0.
    pub fn nth_message(&self, session_id: &str, position: u32) -> Result<Option<Message>> {
        let sql = "SELECT seq_num, role, content, created_at FROM messages
            WHERE id = (SELECT id FROM messages WHERE session_id = ? ORDER BY seq_num LIMIT 1 OFFSET ?)";
        self.row(sql, (session_id, position), read)
    }

    /// The role, and the start of the text and of the tokens, of a session's first messages.
    pub fn opening_messages(&self, session_id: &str, count: usize) -> Result<Vec<(Role, String, String)>> {
        let sql = "SELECT role, content, search_text FROM messages WHERE session_id = ? ORDER BY seq_num LIMIT ?";
        self.rows(sql, (session_id, count as i64), |row| {
            let start = |column| {
                let bytes = row.get_ref(column)?.as_bytes_or_null()?.unwrap_or_default();
                SqlResult::Ok(crate::text::decode(&bytes[..bytes.len().min(4096)]).into_owned())
            };
            Ok((row.get(0).unwrap_or(Role::System), start(1)?, start(2)?))
        })
    }

    pub fn first_seq(&self, session_id: &str) -> Result<Option<i64>> {
        self.value("SELECT min(seq_num) FROM messages WHERE session_id = ?", [session_id])
    }

    /// Adds messages, but does not count them in their sessions. Call it in a write transaction.
    pub fn add_messages(&self, messages: &[NewMessage]) -> Result<()> {
        if messages.len() <= FEW_MESSAGES {
            return self.insert_messages(messages);
        }
        // Through its trigger FTS5 writes a segment for every row, which is three times slower than one statement
        // for all. So the triggers are off, for this connection only, and their work is done here.
        let last_id: i64 = self.value("SELECT max(id) FROM messages", [])?.unwrap_or_default();
        self.without_triggers(|| self.insert_messages(messages))?;
        self.run(
            "INSERT INTO messages_fts (rowid, search_text) SELECT id, search_text FROM messages WHERE id > ?",
            [last_id],
        )?;
        for session in messages.chunk_by(|a, b| a.session_id == b.session_id) {
            self.mark_stale(&session[0].session_id, session.iter().map(|new| new.message.seq).min())?;
        }
        Ok(())
    }

    fn insert_messages(&self, messages: &[NewMessage]) -> Result<()> {
        let mut insert = self.connection.prepare_cached(
            "INSERT INTO messages (session_id, role, content, search_text, seq_num, created_at) VALUES (?, ?, ?, ?, ?, ?)",
        )?;
        for NewMessage { session_id, message, search_text } in messages {
            insert.execute((
                session_id,
                message.role,
                &message.content,
                search_text,
                message.seq,
                &message.created_at,
            ))?;
        }
        Ok(())
    }

    /// Changes a message's text; `false` if it is gone or says the same.
    pub fn replace_message(&self, session_id: &str, seq: i64, content: &str, search_text: &str) -> Result<bool> {
        let sql = "UPDATE messages SET content = ?3, search_text = ?4 WHERE session_id = ?1 AND seq_num = ?2 AND content <> ?3";
        Ok(self.run(sql, (session_id, seq, content, search_text))? > 0)
    }

    pub fn remove_message(&self, session_id: &str, seq: i64) -> Result<()> {
        let removed = self.run("DELETE FROM messages WHERE session_id = ? AND seq_num = ?", (session_id, seq))?;
        if self.has_table("srelay_items")? {
            // Items before a session's first message would pass for those of an archived one, and stay.
            let unmarked = "origin <> 'recorded' AND NOT pinned AND closed IS NULL";
            self.run(
                &format!("DELETE FROM srelay_items WHERE session_id = ? AND seq = ? AND {unmarked}"),
                (session_id, seq),
            )?;
        }
        let sql = "UPDATE sessions SET message_count = max(0, message_count - ?) WHERE id = ?";
        self.run(sql, (removed as i64, session_id)).map(drop)
    }
}
