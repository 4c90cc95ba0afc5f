//! Sessions as the index knows them, and the list of those that it is behind on.

use rusqlite::{Row, params};

use super::{Library, Session, SqlResult, sessions};
use crate::Result;

#[derive(Clone, Debug, Default)]
pub struct Document {
    pub id: u32,
    /// The last message and touch that are indexed.
    pub last_seq: i64,
    pub last_touch: i64,
    pub first_ms: i64,
    pub last_ms: i64,
    pub is_subagent: bool,
    /// How many more of the person's messages are in Chinese than are not.
    pub chinese_lead: i64,
    /// In terms.
    pub length: u32,
    /// One byte a passage: first the header (title, tags, touched files), then each message.
    pub lengths: Vec<u8>,
}

pub struct Stale {
    pub session_id: String,
    /// The first message that is new or changed.
    pub from_seq: i64,
}

const COLUMNS: &str = "id, last_seq, last_touch, first_ms, last_ms, is_subagent, chinese_lead, length, lengths";

fn read(row: &Row) -> SqlResult<Document> {
    Ok(Document {
        id: row.get(0)?,
        last_seq: row.get(1)?,
        last_touch: row.get(2)?,
        first_ms: row.get(3)?,
        last_ms: row.get(4)?,
        is_subagent: row.get(5)?,
        chinese_lead: row.get(6)?,
        length: row.get(7)?,
        lengths: row.get(8)?,
    })
}

impl Library {
    pub fn has_stale(&self) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM srelay_stale LIMIT 1", [])?.is_some())
    }

    /// What the brief needs most comes first: sessions with pins, then the most recent.
    pub fn stale(&self) -> Result<Vec<Stale>> {
        let sql = "SELECT session_id, from_seq FROM srelay_stale LEFT JOIN sessions s ON s.id = session_id
            ORDER BY ifnull(instr(s.decisions, '\"pinned\"'), 0) = 0, coalesce(s.last_event_at, s.created_at) DESC";
        self.rows(sql, [], |row| Ok(Stale { session_id: row.get(0)?, from_seq: row.get::<_, f64>(1)? as i64 }))
    }

    /// With no `from_seq`, only touches are new.
    pub fn mark_stale(&self, session_id: &str, from_seq: Option<i64>) -> Result<()> {
        let sql = "INSERT INTO srelay_stale VALUES (?1, ?2) ON CONFLICT DO UPDATE SET from_seq = min(from_seq, ?2)";
        self.run(sql, (session_id, from_seq.unwrap_or(i64::MAX))).map(drop)
    }

    pub fn mark_all_stale(&self) -> Result<()> {
        self.run("INSERT OR REPLACE INTO srelay_stale SELECT id, -1 FROM sessions", []).map(drop)
    }

    pub fn mark_fresh(&self, session_id: &str) -> Result<()> {
        self.run("DELETE FROM srelay_stale WHERE session_id = ?", [session_id]).map(drop)
    }

    pub fn document(&self, session_id: &str) -> Result<Option<Document>> {
        self.row(&format!("SELECT {COLUMNS} FROM srelay_documents WHERE session_id = ?"), [session_id], read)
    }

    /// In the order of their ids.
    pub fn documents(&self) -> Result<Vec<Document>> {
        self.rows(&format!("SELECT {COLUMNS} FROM srelay_documents ORDER BY id"), [], read)
    }

    pub fn document_count(&self) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM srelay_documents", [])?.unwrap_or_default())
    }

    pub fn live_document_ids(&self) -> Result<Vec<u32>> {
        self.rows("SELECT id FROM srelay_documents", [], |row| row.get(0))
    }

    pub fn session_of_document(&self, id: u32) -> Result<Option<Session>> {
        let columns = sessions::COLUMNS;
        let sql =
            format!("SELECT {columns} FROM srelay_documents d JOIN sessions s ON s.id = d.session_id WHERE d.id = ?");
        self.row(&sql, [id], sessions::read)
    }

    pub fn remove_document(&self, session_id: &str) -> Result<()> {
        self.run("DELETE FROM srelay_documents WHERE session_id = ?", [session_id]).map(drop)
    }

    /// Gives the session an empty document with a new id, which kills its earlier postings.
    pub fn restart_document(&self, session_id: &str) -> Result<Document> {
        self.remove_document(session_id)?;
        self.run("INSERT INTO srelay_documents VALUES (NULL, ?, -1, 0, 0, 0, 0, 0, 0, x'')", [session_id])?;
        Ok(Document { id: self.connection.last_insert_rowid() as u32, last_seq: -1, ..Document::default() })
    }

    pub fn update_document(&self, document: &Document) -> Result<()> {
        let Document { id, last_seq, last_touch, first_ms, last_ms, is_subagent, chinese_lead, length, lengths } =
            document;
        let sql =
            "UPDATE srelay_documents SET last_seq = ?, last_touch = ?, first_ms = ?, last_ms = ?, is_subagent = ?,
            chinese_lead = ?, length = ?, lengths = ? WHERE id = ?";
        self.run(sql, params![last_seq, last_touch, first_ms, last_ms, is_subagent, chinese_lead, length, lengths, id])
            .map(drop)
    }

    /// Whether most of the latest conversations are in Chinese.
    pub fn is_mostly_chinese(&self) -> Result<bool> {
        let sql = "SELECT sum(sign(chinese_lead)) FROM (SELECT chinese_lead FROM srelay_documents ORDER BY last_ms DESC LIMIT 30)";
        Ok(self.value::<i64>(sql, [])?.is_some_and(|lead| lead > 0))
    }
}
