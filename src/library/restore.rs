//! Bringing back what SessionRelay's `rebuild` left behind in `relay.sqlite.bak-*`.
//!
//! The new file holds only what the transcripts still had, read raw. So the backup is taken as the truth, and the
//! new file as what has happened since: later messages, new notes and tags, and whatever was forgotten.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rusqlite::OpenFlags;
use rusqlite::backup::{Backup, StepResult};
use serde_json::json;

use super::backups::{copies, folder_entries};
use super::integrity::INDEX_TABLES;
use super::open::read_only_uri;
use super::tables::{Table, quoted};
use super::vectors::VECTOR_TABLES;
use super::{Access, Library};
use crate::{Error, Result, files, time};

/// SQLite attaches no more at once. It takes as many rebuilds in a row, with no use of srelay between, to matter.
const MOST_BACKUPS: usize = 10;
/// Columns of a session in both files that say how it is now. The backup has the better of all others.
#[rustfmt::skip]
const CURRENT_COLUMNS: [&str; 12] = [
    "id", "project_id", "state", "last_event_at", "confirmed_at", "pending_at", "synced_at", "source_file",
    "user_tags", "user_summary", "cleanup_at", "original_message_count",
];

pub(super) struct Lost {
    file: PathBuf,
    /// The sessions that were forgotten or deleted after this backup was made.
    removed_since: BTreeSet<String>,
}

/// When `forget --all` was last run, by either program. SessionRelay's leaves the backups in place.
fn last_reset_ms(root: &Path) -> Option<i64> {
    let receipts = folder_entries(root).filter(|(name, _)| name.starts_with("forgot-at-"));
    let time = |(_, receipt): (String, PathBuf)| {
        let text = files::read_text(&receipt).ok().flatten().unwrap_or_default();
        let stated = text.split(|c: char| !c.is_ascii_graphic()).find_map(time::parse_ms);
        stated.or_else(|| Some(files::modified_ns(&receipt.metadata().ok()?) / 1_000_000))
    };
    receipts.filter_map(time).max()
}

impl Library {
    /// For a file without our tables: the backups, newest first, down to the last one that has them.
    pub(super) fn lost_to_rebuild(&self) -> Result<Vec<Lost>> {
        let made_at = |file: &Path| i64::from_str_radix(file.extension()?.to_str()?.strip_prefix("bak-")?, 36).ok();
        let mut backups: Vec<_> = copies(&self.root).into_iter().filter_map(|it| Some((made_at(&it)?, it))).collect();
        let reset_ms = last_reset_ms(&self.root);
        backups.retain(|(made_ms, _)| Some(*made_ms) > reset_ms);
        backups.sort_unstable();

        let (mut lost, mut removed) = (Vec::new(), self.removed_ids()?);
        for (_, file) in backups.into_iter().rev() {
            let look = |backup: Self| Ok((backup.has_our_tables()?, backup.removed_ids()?));
            let Ok((is_ours, removed_before)) = Self::read_copy_at(&self.root, &file).and_then(look) else { continue };
            lost.push(Lost { file, removed_since: removed.clone() });
            if is_ours {
                return Ok(lost.split_off(lost.len().saturating_sub(MOST_BACKUPS)));
            }
            removed.extend(removed_before);
        }
        Ok(Vec::new())
    }

    fn removed_ids(&self) -> Result<BTreeSet<String>> {
        let mut ids = self.forgotten_ids()?;
        if self.has_table("cleanup_detail")? {
            let sql = "SELECT session_id FROM cleanup_detail WHERE session_id NOT IN (SELECT id FROM sessions)";
            ids.extend(self.rows(sql, [], |row| row.get(0))?);
        }
        Ok(ids)
    }

    /// What a writer will make of this file, for a reader, who must not change it or wait.
    pub(super) fn restored_copy(&self, lost: &[Lost]) -> Result<Self> {
        let mut copy = Self::connect(&self.root, Path::new(""), OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        if Backup::new(&self.connection, &mut copy.connection)?.step(-1)? != StepResult::Done {
            return Err(Error::Busy);
        }
        copy.access = Access::Overlay;
        copy.migrate_and_restore(lost)?;
        Ok(copy)
    }

    /// Adds our tables and what was lost, all or nothing.
    pub(super) fn migrate_and_restore(&self, lost: &[Lost]) -> Result<()> {
        for (number, Lost { file, .. }) in lost.iter().enumerate() {
            self.run(&format!("ATTACH ? AS old{number}"), [read_only_uri(file)])?;
        }
        // Tables are filled in any order.
        self.connection.execute_batch("PRAGMA foreign_keys = OFF")?;
        self.write(|| {
            let is_done = self.has_our_tables()?;
            self.migrate()?;
            if is_done || lost.is_empty() {
                return Ok(());
            }
            for (number, Lost { file, removed_since }) in lost.iter().enumerate() {
                let restored = self.without_triggers(|| self.restore_from(&format!("old{number}"), removed_since));
                restored.map_err(|error| match error {
                    Error::Corrupt(_) | Error::Sqlite(_) => Error::BadFile {
                        path: file.clone(),
                        reason: format!("nothing can be restored from it ({error})"),
                    },
                    other => other,
                })?;
            }
            self.erase(&self.tombstoned_ids()?)?;
            self.remove_orphans()?;
            self.clear_index()?;
            self.request_wipe()
        })?;
        self.connection.execute_batch("PRAGMA foreign_keys = ON")?;
        (0..lost.len()).try_for_each(|number| self.run(&format!("DETACH old{number}"), []).map(drop))
    }

    fn restore_from(&self, old: &str, removed: &BTreeSet<String>) -> Result<()> {
        let (present, tables) = (self.tables("main")?, self.tables(old)?);
        let kept = format!("(SELECT id FROM {old}.sessions WHERE id NOT IN (SELECT value FROM json_each(?1)))");
        let removed = json!(removed).to_string();
        self.merge_messages(old, &kept, &removed)?;
        let is_derived = |name: &str| INDEX_TABLES.contains(&name) || VECTOR_TABLES.contains(&name);
        let is_restored = |table: &&Table| !is_derived(&table.name) && !table.is_tag_graph();
        for table in tables.iter().filter(is_restored).filter(|table| table.name != "messages") {
            let mut columns = table.columns.clone();
            match present.iter().find(|it| it.name == table.name) {
                Some(current) => columns.retain(|column| current.columns.contains(column)),
                None => self.connection.execute(&table.definition, []).map(drop)?,
            }
            if table.name == "sessions" {
                self.merge_sessions(old, &columns)?;
            }
            self.make_room(old, table, &present)?;
            let owners = match &*table.name {
                "sessions" => &["id".to_owned()][..],
                // The audit is about sessions that are gone.
                "forget_detail" | "cleanup_detail" => &[],
                _ => &table.session_columns,
            };
            let unless_removed: String = (owners.iter().map(|column| quoted(column)))
                .map(|column| format!(" AND ifnull({column}, '') NOT IN (SELECT value FROM json_each(?1))"))
                .collect();
            let (name, list) =
                (quoted(&table.name), columns.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(", "));
            let sql = format!(
                "INSERT OR IGNORE INTO main.{name} ({list}) SELECT {list} FROM {old}.{name} WHERE ?1 NOT NULL {unless_removed}"
            );
            self.run(&sql, [&removed])?;
        }
        Ok(())
    }

    /// Where both files cover a stretch of a conversation, the backup's rows replace the raw ones.
    fn merge_messages(&self, old: &str, kept: &str, removed: &str) -> Result<()> {
        let in_backup = format!("FROM {old}.messages WHERE session_id = m.session_id");
        self.connection.execute_batch(&format!(
            "DELETE FROM main.messages AS m WHERE EXISTS (SELECT 1 FROM {old}.sessions s WHERE s.id = m.session_id
               AND coalesce(m.created_at <= s.last_event_at, m.seq_num <= (SELECT max(seq_num) {in_backup})));

             -- After a transcript is rewritten, its line numbers start again.
             CREATE TEMP TABLE clashes AS SELECT session_id, max(max(seq_num), (SELECT max(seq_num) {in_backup})) AS step
               FROM main.messages m GROUP BY 1 HAVING min(seq_num) <= (SELECT max(seq_num) {in_backup});
             UPDATE main.messages AS m SET seq_num = seq_num + step + 1 FROM clashes c WHERE c.session_id = m.session_id;
             DROP TABLE clashes"
        ))?;
        let columns = "session_id, role, content, search_text, seq_num, created_at";
        let sql = format!(
            "INSERT INTO main.messages ({columns}) SELECT {columns} FROM {old}.messages WHERE session_id IN {kept}
               AND session_id NOT IN (SELECT id FROM main.sessions WHERE cleanup_at NOT NULL) ORDER BY id"
        );
        self.run(&sql, [removed]).map(drop)
    }

    fn merge_sessions(&self, old: &str, columns: &[String]) -> Result<()> {
        let replaced: String = (columns.iter().filter(|column| !CURRENT_COLUMNS.contains(&column.as_str())))
            .filter(|column| *column != "message_count")
            .map(|column| format!("{0} = o.{0}, ", quoted(column)))
            .collect();
        let tags =
            |row: &str| format!("SELECT value FROM json_each(iif(json_valid({row}.user_tags), {row}.user_tags, '[]'))");
        let (ours, theirs) = (tags("o"), tags("s"));
        let stored = "(SELECT count(*) FROM main.messages WHERE session_id = s.id)";
        let sql = format!(
            "UPDATE main.sessions AS s SET {replaced}
               user_summary = coalesce(s.user_summary, o.user_summary),
               user_tags = iif(s.user_tags ISNULL, o.user_tags, (SELECT json_group_array(value) FROM ({ours} UNION {theirs}))),
               last_event_at = nullif(max(ifnull(s.last_event_at, ''), ifnull(o.last_event_at, '')), ''),
               cleanup_at = coalesce(s.cleanup_at, iif({stored} = 0, o.cleanup_at, NULL)),
               original_message_count = max(ifnull(s.original_message_count, 0), ifnull(o.original_message_count, 0)),
               message_count = iif({stored} = 0 AND s.cleanup_at ISNULL, o.message_count, {stored})
             FROM {old}.sessions o WHERE o.id = s.id"
        );
        self.run(&sql, []).map(drop)
    }

    /// Both files number their logs from 1, so the newer entries move up, with the rows that point to them.
    fn make_room(&self, old: &str, table: &Table, present: &[Table]) -> Result<()> {
        let name = quoted(&table.name);
        if !table.definition.to_uppercase().contains("AUTOINCREMENT") {
            return Ok(());
        }
        let highest =
            format!("SELECT max((SELECT max(rowid) FROM main.{name}), (SELECT max(rowid) FROM {old}.{name}))");
        let Some(step) = self.value::<i64>(&highest, [])? else { return Ok(()) };
        self.run(&format!("UPDATE main.{name} SET rowid = rowid + ?"), [step])?;
        for child in present {
            let keys = "SELECT \"from\" FROM pragma_foreign_key_list(?, 'main') WHERE \"table\" = ?";
            for key in self.rows(keys, (&child.name, &table.name), |row| row.get::<_, String>(0))? {
                self.run(&format!("UPDATE main.{} SET {1} = {1} + ?", quoted(&child.name), quoted(&key)), [step])?;
            }
        }
        Ok(())
    }

    /// What keys would have cascaded to, had they been on.
    fn remove_orphans(&self) -> Result<()> {
        let sql = "SELECT \"table\", rowid FROM pragma_foreign_key_check(NULL, 'main') WHERE rowid NOT NULL";
        loop {
            let orphans: Vec<(String, i64)> = self.rows(sql, [], |row| row.try_into())?;
            let mut removed = 0;
            for (table, rowid) in orphans {
                let sql = format!("DELETE FROM main.{} WHERE rowid = ?", quoted(&table));
                removed += self.without_triggers(|| self.run(&sql, [rowid]))?;
            }
            if removed == 0 {
                return Ok(());
            }
        }
    }
}
