//! The SQLite stores of other programs, ZCode and editors built on VS Code, which are only ever read.

use std::io;
use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags, OptionalExtension, Row};

use super::open::{beside, uri};
use super::{SqlResult, text_at};
use crate::{Error, Result, text};

/// One unchanging view of a store.
pub struct ClientStore<'a>(&'a Connection);

pub struct ZCodeSession {
    pub id: String,
    pub directory: String,
    pub title: String,
    /// Set for a subagent.
    pub parent: Option<String>,
    /// JSON that notes a rewind.
    pub revert: String,
    pub created_ms: Option<i64>,
    pub updated_ms: i64,
    pub is_deleted: bool,
}

pub struct ZCodeMessage {
    pub rowid: i64,
    pub id: String,
    pub seq: i64,
    pub created_ms: Option<i64>,
    pub data: String,
}

/// A text column by name; empty if it is null or this release lacks it.
fn column(row: &Row, name: &str) -> String {
    row.get_ref(name).ok().and_then(|value| Some(text::decode(value.as_bytes().ok()?).into_owned())).unwrap_or_default()
}

fn read_session(row: &Row) -> SqlResult<ZCodeSession> {
    Ok(ZCodeSession {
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

impl ClientStore<'_> {
    pub fn read<T>(file: &Path, work: impl FnOnce(&ClientStore) -> SqlResult<T>) -> Result<T> {
        // Even a reader leaves files beside a WAL database, unless SQLite is told that nobody has it open.
        let is_in_use = ["-wal", "-journal"].iter().any(|suffix| beside(file, suffix).exists());
        let read = || {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            let mut store = Connection::open_with_flags(uri(file, !is_in_use), flags)?;
            store.busy_timeout(Duration::from_millis(500))?;
            work(&ClientStore(&*store.transaction()?))
        };
        // As an error of SQLite's, it would be blamed on our library.
        read().map_err(|error| Error::io(file)(io::Error::other(error)))
    }

    /// One value of an editor's `state.vscdb`.
    pub fn editor_state(&self, key: &str) -> SqlResult<Option<String>> {
        let value = self.0.query_row("SELECT value FROM ItemTable WHERE key = ?", [key], |row| text_at(row, 0));
        Ok(value.optional()?.flatten())
    }

    pub fn zcode_sessions(&self) -> SqlResult<Vec<ZCodeSession>> {
        self.0.prepare("SELECT * FROM session")?.query_map([], read_session)?.collect()
    }

    pub fn zcode_session(&self, id: &str) -> SqlResult<ZCodeSession> {
        self.0.query_row("SELECT * FROM session WHERE id = ?", [id], read_session)
    }

    /// Hands over each message and part of these sessions: its session, `[rowid, length, time]`, and its data if short.
    pub fn zcode_rows(&self, sessions: &[&str], mut visit: impl FnMut(&str, [i64; 3], &[u8])) -> SqlResult<()> {
        for table in ["message", "part"].into_iter().filter(|_| !sessions.is_empty()) {
            // Long rows are tool output, and most of the store. Their length and time stand for them.
            let mut statement = self.0.prepare(&format!(
                "SELECT session_id, rowid, octet_length(data), time_updated, iif(octet_length(data) < 32768, data, '')
                 FROM {table} WHERE session_id IN (SELECT value FROM json_each(?))"
            ))?;
            let mut rows = statement.query([serde_json::json!(sessions).to_string()])?;
            while let Some(row) = rows.next()? {
                let numbers = [1, 2, 3].map(|at| row.get(at).unwrap_or_default());
                visit(row.get_ref(0)?.as_str()?, numbers, row.get_ref(4)?.as_bytes().unwrap_or_default());
            }
        }
        Ok(())
    }

    /// The number of the session's last message up to this row.
    pub fn zcode_last_seq(&self, session: &str, rowid: i64) -> SqlResult<Option<i64>> {
        let sql = "SELECT max(coalesce(sequence, rowid)) FROM message WHERE session_id = ? AND rowid <= ?";
        self.0.query_row(sql, (session, rowid), |row| row.get(0))
    }

    pub fn zcode_messages(&self, session: &str) -> SqlResult<Vec<ZCodeMessage>> {
        let sql = "SELECT rowid, id, coalesce(sequence, rowid) AS seq, time_created, data FROM message
            WHERE session_id = ? ORDER BY seq, rowid";
        let read = |row: &Row| {
            let (id, data) = (column(row, "id"), column(row, "data"));
            Ok(ZCodeMessage { rowid: row.get(0)?, id, seq: row.get(2)?, created_ms: row.get(3).ok(), data })
        };
        self.0.prepare(sql)?.query_map([session], read)?.collect()
    }

    /// Hands over the session's parts in order, each as its message's id, its data and its time.
    pub fn zcode_parts(&self, session: &str, mut visit: impl FnMut(String, &str, i64)) -> SqlResult<()> {
        // Sorting row ids, and not rows, keeps tool output out of the sorter.
        let order = "SELECT rowid FROM part WHERE session_id = ? ORDER BY coalesce(sequence, rowid), rowid";
        let mut fetch = self.0.prepare("SELECT message_id, data, time_created FROM part WHERE rowid = ?")?;
        for rowid in self.0.prepare(order)?.query_map([session], |row| row.get::<_, i64>(0))? {
            fetch.query_row([rowid?], |row| {
                visit(column(row, "message_id"), &column(row, "data"), row.get(2).unwrap_or_default());
                Ok(())
            })?;
        }
        Ok(())
    }
}
