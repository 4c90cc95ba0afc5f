//! A library's tables as the file has them. SessionRelay's forks add their own, and those must be forgotten from
//! and restored like any other.

use rusqlite::config::DbConfig;

use super::Library;
use crate::Result;

pub(super) struct Table {
    pub name: String,
    pub definition: String,
    pub columns: Vec<String>,
    /// Those that name a session: by a foreign key, or by being called `session_id`.
    pub session_columns: Vec<String>,
}

/// A name as SQL.
pub(super) fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

impl Table {
    /// The tag graph of SessionRelay's fork, which that program builds again when it is empty.
    pub fn is_tag_graph(&self) -> bool {
        self.name.starts_with("graph_")
    }
}

impl Library {
    /// The ordinary tables of `main`, or of an attached database.
    pub(super) fn tables(&self, schema: &str) -> Result<Vec<Table>> {
        let sql = format!(
            "SELECT name, sql FROM {schema}.sqlite_schema WHERE name NOT GLOB 'sqlite_*'
               AND name IN (SELECT name FROM pragma_table_list WHERE schema = ? AND type = 'table') ORDER BY rowid"
        );
        let describe = |(name, definition): (String, String)| {
            let names = |sql| self.rows(sql, (&name, schema), |row| row.get(0));
            let columns = names("SELECT name FROM pragma_table_info(?1, ?2)")?;
            let session_columns = names(
                "SELECT \"from\" FROM pragma_foreign_key_list(?1, ?2) WHERE \"table\" = 'sessions'
                 UNION SELECT name FROM pragma_table_info(?1, ?2) WHERE name = 'session_id'",
            )?;
            Ok(Table { name, definition, columns, session_columns })
        };
        self.rows(&sql, [schema], |row| row.try_into())?.into_iter().map(describe).collect()
    }

    /// Runs `work` with triggers off, for this connection only. The caller must do their work.
    pub(super) fn without_triggers<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, false)?;
        let result = work();
        self.connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_TRIGGER, true)?;
        result
    }
}
