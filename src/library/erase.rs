//! Deleting conversations from every table, and remembering that they must stay out.

use std::collections::BTreeSet;

use serde_json::json;

use super::tables::{Table, quoted};
use super::{Library, MANY_TRANSCRIPTS, Session, session_id, text_at};
use crate::{Result, time};

/// What keeps forgotten conversations out. None of it holds any of their words.
const BARRIERS: [&str; 5] = ["srelay_meta", "srelay_seen", "srelay_cursors", "source_files", "forget_tombstones"];
/// Makes cursors start again, which also drops the titles and tool calls that they hold.
const REWIND: &str = "UPDATE srelay_cursors SET size = 0, stamp = 0,
    state = json_object('inherited_seq', iif(json_valid(state), ifnull(state ->> 'inherited_seq', 0), 0))";
const GIVEN: &str = "(SELECT value FROM json_each(?1))";

/// For a table that refers to the given sessions otherwise than by a column of ids, the statement that clears that.
fn traces_in(table: &Table) -> Option<String> {
    let names_one = |column| format!("EXISTS (SELECT 1 FROM json_each(?1) WHERE instr({column}, value))");
    Some(match &*table.name {
        "srelay_cursors" => format!(
            "{REWIND} WHERE locator = '{MANY_TRANSCRIPTS}' OR EXISTS (SELECT 1 FROM sessions s WHERE id IN {GIVEN} AND s.source = srelay_cursors.source
               AND (locator = source_file OR instr(locator, source_session_id) OR instr(state, source_session_id)))"
        ),
        "scope_log" => format!("DELETE FROM scope_log WHERE action = 'note' AND {}", names_one("predicate")),
        "decision_validity" if table.columns.iter().any(|column| column == "superseded_by") => format!(
            "UPDATE decision_validity SET superseded_by = NULL WHERE {}
               OR superseded_by IN (SELECT decision_key FROM decision_validity WHERE session_id IN {GIVEN})",
            names_one("superseded_by")
        ),
        _ => return None,
    })
}

impl Library {
    /// A session's id, then those of its subagents and of theirs.
    pub fn family_of(&self, id: &str) -> Result<Vec<String>> {
        let sql = "WITH RECURSIVE family (id) AS (
            SELECT ? UNION SELECT session_id FROM srelay_subagents JOIN family ON parent_id = id) SELECT id FROM family";
        self.rows(sql, [id], |row| row.get(0))
    }

    /// The other end, kind and direction (`out` or `in`) of each link that forgetting a session would cut.
    pub fn links_at_stake(&self, id: &str) -> Result<Vec<(String, String, String)>> {
        let sql = "SELECT linked_session_id, kind, 'out' FROM session_links WHERE session_id = ?1
            UNION ALL SELECT session_id, kind, 'in' FROM session_links WHERE linked_session_id = ?1";
        self.rows(sql, [id], |row| row.try_into())
    }

    pub fn source_file_of(&self, id: &str) -> Result<Option<String>> {
        self.value("SELECT source_file FROM sessions WHERE id = ?", [id])
    }

    pub fn add_tombstone(&self, session: &Session) -> Result<()> {
        let sql = "INSERT OR IGNORE INTO forget_tombstones VALUES (?, ?, ?)";
        self.run(sql, (&session.source, &session.source_session_id, time::now())).map(drop)
    }

    pub fn tombstoned_ids(&self) -> Result<Vec<String>> {
        if !self.has_table("forget_tombstones")? {
            return Ok(Vec::new());
        }
        self.rows("SELECT source, source_session_id FROM forget_tombstones", [], |row| {
            Ok(session_id(&text_at(row, 0)?.unwrap_or_default(), &text_at(row, 1)?.unwrap_or_default()))
        })
    }

    /// The sessions that either program has forgotten here. SessionRelay gives a note no tombstone, but audits it.
    pub(super) fn forgotten_ids(&self) -> Result<BTreeSet<String>> {
        let mut ids: BTreeSet<String> = self.tombstoned_ids()?.into_iter().collect();
        if self.has_table("forget_detail")? {
            let sql = "SELECT session_id FROM forget_detail WHERE session_id NOT IN (SELECT id FROM sessions)";
            ids.extend(self.rows(sql, [], |row| row.get(0))?);
        }
        Ok(ids)
    }

    /// Deletes sessions, with every row that names one. The library may be a backup of any version.
    /// Follow it with [`Self::request_wipe`] in the same transaction.
    pub fn erase(&self, ids: &[String]) -> Result<()> {
        let given = json!(ids).to_string();
        let run = |sql: &str| self.run(sql, [&given]).map(drop);
        for table in self.tables("main")? {
            if let Some(sql) = traces_in(&table) {
                run(&sql)?;
            }
            match &*table.name {
                "messages" => {}
                "forget_detail" => self.run("UPDATE forget_detail SET title = NULL", []).map(drop)?,
                name if table.is_tag_graph() => self.run(&format!("DELETE FROM {}", quoted(name)), []).map(drop)?,
                name => table.session_columns.iter().try_for_each(|column| {
                    run(&format!("DELETE FROM {} WHERE {} IN {GIVEN}", quoted(name), quoted(column)))
                })?,
            }
        }
        // These triggers only keep indexes, which are about to be written anew, and may be damaged.
        self.without_triggers(|| {
            run(&format!("DELETE FROM messages WHERE session_id IN {GIVEN}"))?;
            run(&format!("DELETE FROM sessions WHERE id IN {GIVEN}"))?;
            self.recount_package_days()
        })
    }

    /// Empties every table but the barriers. Follow it with [`Self::request_wipe`] in the same transaction.
    pub fn erase_all(&self) -> Result<()> {
        self.rewind_cursors()?;
        self.connection.execute_batch("PRAGMA defer_foreign_keys = ON")?;
        self.without_triggers(|| {
            let mut tables = self.tables("main")?.into_iter().filter(|table| !BARRIERS.contains(&&*table.name));
            tables.try_for_each(|table| self.run(&format!("DELETE FROM {}", quoted(&table.name)), []).map(drop))
        })
    }

    /// Has the next sync read this project's transcripts from their start.
    pub fn rewind_cursors(&self) -> Result<()> {
        // ZCode has one more cursor, for its whole store.
        let ours = "source = 'zcode' OR (source, locator) IN (SELECT source, file_path FROM source_files)";
        self.run(&format!("{REWIND} WHERE locator = '{MANY_TRANSCRIPTS}' OR {ours}"), []).map(drop)
    }

    /// The session and number of each message elsewhere that repeats one of these sessions', as a fork does.
    pub(super) fn repeats_of(&self, ids: &[String]) -> Result<Vec<(String, i64)>> {
        let sql = format!(
            "SELECT session_id, seq_num FROM messages WHERE session_id NOT IN {GIVEN} AND (created_at, role, content)
               IN (SELECT created_at, role, content FROM messages WHERE session_id IN {GIVEN})"
        );
        self.rows(&sql, [json!(ids).to_string()], |row| row.try_into())
    }

    /// Drops what SessionRelay made from a session's messages, after some turned out to be another's. Pins stay.
    pub fn drop_derived_columns(&self, id: &str) -> Result<()> {
        let pinned: Vec<_> = self.session_notes(id)?.decisions.into_iter().filter(|it| it["pinned"] == true).collect();
        let sql = "UPDATE sessions SET decisions = ?2, key_questions = NULL, code_changes = NULL, summary_rule = NULL,
            topics = NULL, files_mentioned = NULL WHERE id = ?1";
        self.run(sql, (id, json!(pinned).to_string())).map(drop)
    }
}
