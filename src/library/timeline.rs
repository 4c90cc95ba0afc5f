//! Sessions by time, and the outline of one, for people who browse.
//!
//! A place in a timeline is a key, `<time> <id> <suffix>`, which sorts as text. The suffix lets the caller merge
//! several libraries' timelines without two keys being equal.

use super::{Library, PACKAGE_SOURCE, Session, sessions};
use crate::Result;

const AT: &str = "coalesce(last_event_at, created_at)";

impl Library {
    /// The last sessions whose key is below `before`, newest first: packages' own, the others, or with `None` both.
    pub fn sessions_before(
        &self,
        before: &str,
        suffix: &str,
        packages: Option<bool>,
        limit: usize,
    ) -> Result<Vec<Session>> {
        let sql = format!(
            "SELECT {} FROM sessions s WHERE {AT} <= ?1 AND {AT} || ' ' || id || ' ' || ?2 < ?1
               AND coalesce((source = '{PACKAGE_SOURCE}') = ?3, 1) ORDER BY {AT} DESC, id DESC LIMIT +?4",
            sessions::COLUMNS
        );
        self.rows(&sql, (before, suffix, packages, limit as i64), sessions::read)
    }

    /// The ids of the last drafts whose key is below `before`, newest first.
    pub fn drafts_before(&self, before: &str, suffix: &str, limit: usize) -> Result<Vec<String>> {
        let sql = "SELECT id FROM srelay_packages WHERE is_draft AND at <= ?1 AND at || ' ' || id || ' ' || ?2 < ?1
            ORDER BY at DESC, id DESC LIMIT +?3";
        self.rows(sql, (before, suffix, limit as i64), |row| row.get(0))
    }

    /// When each conversation and package since then was last active, and whether it is a package.
    pub fn activity(&self, since: &str) -> Result<Vec<(String, bool)>> {
        let sql =
            format!("SELECT {AT}, source = '{PACKAGE_SOURCE}' FROM sessions WHERE {AT} >= ? AND source <> 'note'");
        self.rows(&sql, [since], |row| Ok((row.get(0)?, row.get(1)?)))
    }

    /// The `seq` of each of a session's messages, in order. It reads no text.
    pub fn seqs(&self, session_id: &str) -> Result<Vec<i64>> {
        let sql = "SELECT CAST(seq_num AS INTEGER) FROM messages WHERE session_id = ? ORDER BY seq_num";
        self.rows(sql, [session_id], |row| row.get(0))
    }
}
