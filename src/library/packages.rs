//! Handoff packages, and the conversations that they come from. No query here grows with the number of packages,
//! except those that list them all.

use rusqlite::{Params, Row, params};

use super::transfers::is_admitted;
use super::{Library, Session, SqlResult, sessions, sql_limit};
use crate::{Error, Result};

/// The `source` of a package's session, whose `source_session_id` is the package's id.
pub const PACKAGE_SOURCE: &str = "package";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PackageRow {
    pub id: String,
    /// Its own session; for a draft, its conversation's, if that has one.
    pub session_id: Option<String>,
    pub is_draft: bool,
    pub conversation: String,
    pub at: String,
    pub status: String,
    pub significance: u8,
    /// What it is counted under in its day.
    pub kind: String,
    pub topic: String,
    /// Who shared it, and through which remote.
    pub author: Option<String>,
    pub remote: Option<String>,
    /// The start of the handoff note.
    pub note: String,
    /// One a line.
    pub key_files: String,
    pub hash: String,
    pub manifest: String,
    pub seen: String,
    /// It may be told to an agent unasked. This is read from its session, and never written.
    pub is_trusted: bool,
}

/// What leads the brief.
pub struct Lead {
    pub at: String,
    pub author: Option<String>,
    pub note: String,
    pub key_files: String,
}

pub struct Tally {
    pub day: String,
    pub kind: String,
    pub topic: String,
    pub count: u32,
}

const FROM: &str = "FROM srelay_packages p LEFT JOIN sessions s ON s.id = p.session_id";
const NEWEST: &str = "ORDER BY p.at DESC, p.rowid DESC";

fn read(row: &Row) -> SqlResult<PackageRow> {
    Ok(PackageRow {
        id: row.get(0)?,
        session_id: row.get(1)?,
        is_draft: row.get(2)?,
        conversation: row.get(3)?,
        at: row.get(4)?,
        status: row.get(5)?,
        significance: row.get(6)?,
        kind: row.get(7)?,
        topic: row.get(8)?,
        author: row.get(9)?,
        remote: row.get(10)?,
        note: row.get(11)?,
        key_files: row.get(12)?,
        hash: row.get(13)?,
        manifest: row.get(14)?,
        seen: row.get(15)?,
        is_trusted: row.get(16)?,
    })
}

impl Library {
    fn is_trusted_package(&self) -> String {
        if self.is_foreign() { "0".into() } else { format!("(s.id IS NULL OR {})", is_admitted("s")) }
    }

    fn packages_where(&self, rest: &str, params: impl Params) -> Result<Vec<PackageRow>> {
        let trusted = self.is_trusted_package();
        self.rows(&format!("SELECT p.*, {trusted} {FROM} WHERE {}", rest.replace("TRUSTED", &trusted)), params, read)
    }

    fn newest_package(&self, condition: &str, params: impl Params) -> Result<Option<PackageRow>> {
        Ok(self.packages_where(&format!("{condition} {NEWEST} LIMIT 1"), params)?.pop())
    }

    pub fn add_package(&self, row: &PackageRow) -> Result<()> {
        let PackageRow { id, session_id, is_draft, conversation, at, status, significance, kind, topic, .. } = row;
        let PackageRow { author, remote, note, key_files, hash, manifest, seen, .. } = row;
        #[rustfmt::skip]
        let values = params![
            id, session_id, is_draft, conversation, at, status, significance, kind, topic, author, remote, note,
            key_files, hash, manifest, seen
        ];
        self.run("INSERT INTO srelay_packages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
            .map(drop)
    }

    /// Call it in a write transaction.
    pub fn replace_draft(&self, row: &PackageRow) -> Result<()> {
        let sql = "DELETE FROM srelay_packages WHERE conversation = ? AND is_draft = 1 AND remote IS NULL";
        self.run(sql, [&row.conversation])?;
        self.add_package(row)
    }

    /// By its id, or a unique start of it, with or without `pkg_`; or by its session's id, as listings show it.
    pub fn find_package(&self, given: &str) -> Result<PackageRow> {
        let start = given.trim().to_lowercase();
        let start = format!("pkg_{}", start.strip_prefix("pkg_").unwrap_or(&start));
        let mut found = self.packages_where("p.id >= ?1 AND p.id < ?1 || 'z' AND ?1 <> 'pkg_' LIMIT 10", [start])?;
        if found.is_empty() {
            found = self.packages_where("p.session_id = ? AND +p.is_draft = 0", [given.trim()])?;
        }
        if found.len() > 1 {
            let candidates = found.into_iter().map(|row| row.id).collect();
            return Err(Error::Ambiguous { given: given.into(), candidates });
        }
        found.pop().ok_or_else(|| Error::NotFound(format!("no package has the id `{given}`; `srelay pull` lists them")))
    }

    /// Newest first, up to and including the time `until`.
    pub fn packages(&self, with_drafts: bool, until: &str, limit: Option<usize>) -> Result<Vec<PackageRow>> {
        let deposited = if with_drafts { "" } else { "AND NOT p.is_draft" };
        self.packages_where(&format!("p.at <= ? {deposited} {NEWEST} LIMIT ?"), (until, sql_limit(limit)))
    }

    /// The ids of the packages that were deposited here, oldest first.
    pub fn own_package_ids(&self) -> Result<Vec<String>> {
        let sql = "SELECT id FROM srelay_packages WHERE NOT is_draft AND remote IS NULL ORDER BY at";
        self.rows(sql, [], |row| row.get(0))
    }

    pub fn set_sender(&self, session_id: &str, author: &str) -> Result<()> {
        self.run("UPDATE sessions SET author = ?2, imported_from = ?2 WHERE id = ?1", (session_id, author)).map(drop)
    }

    pub fn package_sessions_from(&self, remote: &str) -> Result<Vec<String>> {
        self.rows("SELECT session_id FROM srelay_packages WHERE remote = ?", [remote], |row| row.get(0))
    }

    pub fn last_package_of(&self, conversation: &str) -> Result<Option<PackageRow>> {
        self.newest_package("p.conversation = ? AND p.is_draft = 0 AND p.remote IS NULL", [conversation])
    }

    pub fn draft_of(&self, conversation: &str) -> Result<Option<PackageRow>> {
        self.newest_package("p.conversation = ? AND p.is_draft = 1 AND p.remote IS NULL", [conversation])
    }

    pub fn latest_noted_package(&self) -> Result<Option<PackageRow>> {
        self.newest_package("p.note <> '' AND TRUSTED", [])
    }

    pub fn latest_package_with_files(&self) -> Result<Option<PackageRow>> {
        self.newest_package("p.key_files <> '' AND p.is_draft = 0 AND TRUSTED", [])
    }

    pub fn latest_draft_with_files(&self, except_conversation: &str) -> Result<Option<PackageRow>> {
        self.newest_package(
            "p.key_files <> '' AND p.is_draft = 1 AND p.conversation <> ? AND TRUSTED",
            [except_conversation],
        )
    }

    pub fn lead(&self) -> Result<Option<Lead>> {
        let trusted = self.is_trusted_package();
        let sql = format!(
            "SELECT p.at, p.author, p.note, p.key_files {FROM} WHERE p.note <> '' AND {trusted} {NEWEST} LIMIT 1"
        );
        self.row(&sql, [], |row| {
            Ok(Lead { at: row.get(0)?, author: row.get(1)?, note: row.get(2)?, key_files: row.get(3)? })
        })
    }

    /// A day's trusted deposits, the most significant first and then the newest.
    pub fn best_packages_of(&self, day: &str, limit: usize) -> Result<Vec<PackageRow>> {
        let rest = "substr(p.at, 1, 10) = ? AND NOT p.is_draft AND TRUSTED
            ORDER BY p.significance DESC, p.at DESC, p.rowid DESC LIMIT ?";
        self.packages_where(rest, (day, limit as i64))
    }

    pub fn first_package_of(&self, day: &str, significance: u8) -> Result<Option<PackageRow>> {
        let rest = "substr(p.at, 1, 10) = ? AND p.significance = ? AND NOT p.is_draft AND TRUSTED
            ORDER BY p.at, p.rowid LIMIT 1";
        Ok(self.packages_where(rest, (day, significance))?.pop())
    }

    /// Newest day first.
    pub fn package_days(&self, first_day: &str) -> Result<Vec<Tally>> {
        let sql = "SELECT day, kind, topic, count FROM srelay_package_days WHERE day >= ? AND NOT ? ORDER BY day DESC";
        self.rows(sql, (first_day, self.is_foreign()), |row| {
            Ok(Tally { day: row.get(0)?, kind: row.get(1)?, topic: row.get(2)?, count: row.get(3)? })
        })
    }

    /// After packages were changed with the triggers off. The library may be a backup that has none of our tables.
    pub(super) fn recount_package_days(&self) -> Result<()> {
        if self.has_table("srelay_package_days")? {
            self.connection.execute_batch(
                "DELETE FROM srelay_package_days; INSERT INTO srelay_package_days
                 SELECT substr(at, 1, 10), kind, topic, count(*) FROM srelay_packages WHERE NOT is_draft GROUP BY 1, 2, 3",
            )?;
        }
        Ok(())
    }

    pub fn count_packages_awaiting_review(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM srelay_packages WHERE status IN ('pending_review', 'awaiting_review')";
        Ok(self.value(sql, [])?.unwrap_or_default())
    }

    /// A conversation by its host's id, whichever host that is.
    pub fn conversation(&self, id: &str) -> Result<Option<Session>> {
        // Steps through the few sources, so that the index on both columns serves.
        let sql = format!(
            "WITH RECURSIVE known (source) AS (SELECT min(source) FROM sessions UNION ALL
               SELECT (SELECT min(source) FROM sessions WHERE source > known.source) FROM known WHERE source NOT NULL)
             SELECT {} FROM known CROSS JOIN sessions s ON s.source = known.source
             WHERE s.source_session_id IN (?1, ?2) AND s.origin <> 'imported' LIMIT 1",
            sessions::COLUMNS
        );
        self.row(&sql, (id, id.strip_prefix("session-").unwrap_or(id)), sessions::read)
    }

    pub fn latest_conversation(&self) -> Result<Option<Session>> {
        let sql = format!(
            "SELECT {} FROM sessions s WHERE origin NOT IN ('imported', 'workflow') AND source NOT IN ('note', ?)
             ORDER BY coalesce(last_event_at, created_at) DESC LIMIT 1",
            sessions::COLUMNS
        );
        self.row(&sql, [PACKAGE_SOURCE], sessions::read)
    }

    pub fn subagents_of(&self, session_id: &str) -> Result<Vec<String>> {
        self.rows("SELECT session_id FROM srelay_subagents WHERE parent_id = ?", [session_id], |row| row.get(0))
    }

    pub fn is_conversation_forgotten(&self, id: &str) -> Result<bool> {
        Ok(self.value::<i64>("SELECT 1 FROM forget_tombstones WHERE source_session_id = ?", [id])?.is_some())
    }
}
