//! How far each transcript has been read, by us and by SessionRelay, and what has been captured from any of them.

use foldhash::HashMap;

use super::Library;
use crate::{Result, time};

/// The locator of a cursor that stands for many of a source's. Rewinding any of them must rewind it too.
pub const MANY_TRANSCRIPTS: &str = "";

/// Differs whenever a transcript may have changed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    pub size: i64,
    /// A modification time, or any digest of the content.
    pub changed: i64,
}

/// Where a message went when it was first captured.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seen {
    /// A digest of the session's id.
    pub session: i64,
    pub seq: i64,
}

impl Library {
    /// The stamp of each of these transcripts when it was last read to its end.
    pub fn stamps<'a>(&self, source: &str, locators: impl Iterator<Item = &'a str>) -> Result<Vec<Option<Stamp>>> {
        let locators: Vec<&str> = locators.collect();
        let positions: HashMap<&[u8], usize> = locators.iter().map(|it| it.as_bytes()).zip(0..).collect();
        let mut stamps = vec![None; locators.len()];
        if !stamps.is_empty() {
            self.scan("SELECT locator, size, stamp FROM srelay_cursors WHERE source = ?", [source], |row| {
                if let Some(&at) = positions.get(row.get_ref(0)?.as_bytes().unwrap_or_default()) {
                    stamps[at] = Some(Stamp { size: row.get(1)?, changed: row.get(2)? });
                }
                Ok(true)
            })?;
        }
        Ok(stamps)
    }

    pub fn cursor(&self, source: &str, locator: &str) -> Result<Option<(Stamp, String)>> {
        let sql = "SELECT size, stamp, state FROM srelay_cursors WHERE source = ? AND locator = ?";
        self.row(sql, (source, locator), |row| Ok((Stamp { size: row.get(0)?, changed: row.get(1)? }, row.get(2)?)))
    }

    /// How many transcripts have held some of this project's conversations.
    pub fn transcript_count(&self) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM source_files", [])?.unwrap_or_default())
    }

    /// Source, locator and state of every cursor.
    pub fn cursors(&self) -> Result<Vec<(String, String, String)>> {
        self.rows("SELECT source, locator, state FROM srelay_cursors", [], |row| row.try_into())
    }

    pub fn set_cursor(&self, source: &str, locator: &str, stamp: Stamp, state: &str) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO srelay_cursors VALUES (?, ?, ?, ?, ?)";
        self.run(sql, (source, locator, stamp.size, stamp.changed, state)).map(drop)
    }

    pub fn sessionrelay_cursor(&self, source: &str, locator: &str) -> Result<Option<String>> {
        self.value("SELECT cursor FROM source_files WHERE source = ? AND file_path = ?", (source, locator))
    }

    pub fn set_sessionrelay_cursor(&self, source: &str, locator: &str, cursor: &str, bad_lines: u32) -> Result<()> {
        let sql =
            "INSERT INTO source_files (source, file_path, cursor, bad_lines, last_seen) VALUES (?1, ?2, ?3, ?4, ?5)
            ON CONFLICT DO UPDATE SET cursor = ?3, bad_lines = bad_lines + ?4, last_seen = ?5";
        self.run(sql, (source, locator, cursor, bad_lines, time::now())).map(drop)
    }

    /// Claims `key` for `place`, or says where it went before.
    pub fn claim(&self, key: i64, place: Seen) -> Result<Option<Seen>> {
        if self.run("INSERT OR IGNORE INTO srelay_seen VALUES (?, ?, ?)", (key, place.session, place.seq))? > 0 {
            return Ok(None);
        }
        self.seen(key)
    }

    pub fn seen(&self, key: i64) -> Result<Option<Seen>> {
        let sql = "SELECT session, seq FROM srelay_seen WHERE key = ?";
        self.row(sql, [key], |row| Ok(Seen { session: row.get(0)?, seq: row.get(1)? }))
    }
}
