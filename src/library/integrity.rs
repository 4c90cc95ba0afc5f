//! Finding and mending damage in the file, its schema and its indexes.

use std::path::Path;

use rusqlite::OpenFlags;

use super::Library;
use crate::project::library_file;
use crate::{Error, Result};

const FULL_TEXT_TABLES: [&str; 2] = ["messages_fts", "sessions_fts"];
/// Our index. All of it follows from the other tables.
pub(super) const INDEX_TABLES: [&str; 4] = ["srelay_blocks", "srelay_segments", "srelay_documents", "srelay_stale"];

impl Library {
    /// The file as it is: not migrated, and with nothing made up for what it lacks.
    pub fn as_found(root: &Path) -> Result<Self> {
        let checked = |library: Self| library.checked_version().map(|_| library);
        match Self::open(root).and_then(checked) {
            // Even reading takes a little room beside the file, unless nothing can be written.
            Err(Error::DiskFull) => Self::open_read_only(root, &library_file(root)).and_then(checked),
            opened => opened,
        }
    }

    pub fn has_our_tables(&self) -> Result<bool> {
        Ok(self.own_version()? > 0)
    }

    /// What SQLite says is wrong with the file's pages, tables and indexes.
    pub fn structural_faults(&self) -> Result<Vec<String>> {
        let mut faults = Vec::new();
        let checked = self.scan("PRAGMA integrity_check(20)", [], |row| {
            let report: String = row.get(0)?;
            faults.extend(report.lines().filter(|line| *line != "ok" && !line.starts_with("***")).map(str::to_owned));
            Ok(true)
        });
        match checked {
            Err(Error::Corrupt(reason)) => faults.push(reason),
            other => other?,
        }
        Ok(faults)
    }

    /// SessionRelay's full-text indexes that do not match their rows. That of the messages is compared by ids alone:
    /// to compare its words would keep writers out for as long as it takes to index them.
    pub fn mismatched_full_text(&self) -> Result<Vec<&'static str>> {
        let same_ids = "SELECT (SELECT count(*), total(id) FROM messages) = (SELECT count(*), total(id) FROM messages_fts_docsize)";
        // FTS5 spells this check as an INSERT, but changes nothing.
        let same_words = "INSERT INTO sessions_fts (sessions_fts, rank) VALUES ('integrity-check', 1)";
        let outcomes = [self.value(same_ids, []), self.run(same_words, []).map(|_| Some(true))];
        let mut mismatched = Vec::new();
        for (table, outcome) in FULL_TEXT_TABLES.into_iter().zip(outcomes) {
            match outcome {
                Ok(Some(true)) | Err(Error::ReadOnly) => {}
                Ok(_) | Err(Error::Corrupt(_) | Error::Sqlite(_)) => mismatched.push(table),
                Err(other) => return Err(other),
            }
        }
        Ok(mismatched)
    }

    /// The name and definition of each table, index and trigger that a library of its version has and this one lacks.
    pub fn missing_objects(&self) -> Result<Vec<(String, String)>> {
        let model = Self::connect(&self.root, Path::new(":memory:"), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        model.migrate_to(self.own_version()?)?;
        let sql = "SELECT name, sql FROM sqlite_schema WHERE sql IS NOT NULL AND name NOT GLOB 'sqlite_*'
            AND name NOT IN (SELECT name FROM pragma_table_list WHERE type = 'shadow') ORDER BY rowid";
        let mut expected: Vec<(String, String)> = model.rows(sql, [], |row| row.try_into())?;
        let present: Vec<String> = self.rows("SELECT name FROM main.sqlite_schema", [], |row| row.get(0))?;
        expected.retain(|(name, _)| !present.contains(name));
        Ok(expected)
    }

    /// Puts back missing objects, rebuilds SQLite's indexes and empties ours, which the next digest fills.
    /// Follow it with [`Self::wipe`].
    pub fn reset_indexes(&self) -> Result<()> {
        let damaged_vectors = self.damaged_vector_tables();
        let derived = format!(
            "FROM sqlite_schema WHERE type = 'index' AND sql NOT NULL OR type <> 'trigger'
               AND (tbl_name IN ('{}') OR tbl_name GLOB 'messages_fts*' OR tbl_name GLOB 'sessions_fts*')",
            [&INDEX_TABLES[..], damaged_vectors].concat().join("', '")
        );
        self.write(|| {
            let indexes =
                "SELECT sql FROM sqlite_schema WHERE type = 'index' AND sql NOT NULL AND name NOT GLOB 'srelay_*'";
            let indexes: Vec<String> = self.rows(indexes, [], |row| row.get(0))?;
            if !damaged_vectors.is_empty() {
                self.drop_vector_triggers()?;
            }
            // DROP would have to read their pages, which may be damaged. These are just let go, until the wipe.
            self.connection.execute_batch(&format!(
                "PRAGMA writable_schema = ON; DELETE {derived}; PRAGMA writable_schema = RESET"
            ))?;
            indexes.iter().try_for_each(|definition| self.connection.execute(definition, []).map(drop))?;
            for (_, definition) in self.missing_objects()? {
                self.connection.execute_batch(&definition)?;
            }
            self.connection.execute_batch("REINDEX")?;
            self.migrate()?;
            self.mark_all_stale()?;
            self.request_wipe()
        })
    }

    pub fn clear_index(&self) -> Result<()> {
        INDEX_TABLES.iter().try_for_each(|table| self.run(&format!("DELETE FROM {table}"), []).map(drop))?;
        self.mark_all_stale()
    }

    /// Deleting a row only marks its words as gone. This writes the indexes anew, without them.
    pub(super) fn rebuild_full_text(&self) -> Result<()> {
        FULL_TEXT_TABLES.iter().try_for_each(|table| self.rebuild_full_text_of(table))
    }

    pub(super) fn rebuild_full_text_of(&self, table: &str) -> Result<()> {
        self.run(&format!("INSERT INTO {table} ({table}) VALUES ('rebuild')"), []).map(drop)
    }

    /// Sessions that the index does not know in full, although it is not marked as behind on them.
    pub fn unindexed_sessions(&self) -> Result<u32> {
        let sql = "SELECT count(*) FROM sessions s LEFT JOIN srelay_documents d ON d.session_id = s.id
            WHERE s.id NOT IN (SELECT session_id FROM srelay_stale)
              AND length(d.lengths) IS NOT 1 + (SELECT count(*) FROM messages WHERE session_id = s.id AND seq_num >= 0)";
        Ok(self.value(sql, [])?.unwrap_or_default())
    }
}
