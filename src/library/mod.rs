//! `relay.sqlite`, and the only SQL in the crate.
//!
//! A [`Library`] is one connection. [`Library::writer`] and [`reader`] lend one for a piece of work, and a long-lived
//! host keeps it for a moment afterwards. Each other file adds the methods for one table.

mod annotations;
mod archive;
mod audit;
mod backups;
mod clients;
mod cursors;
mod documents;
mod erase;
mod facts;
mod filter;
mod integrity;
mod items;
mod lifecycle;
mod messages;
mod open;
mod packages;
mod pool;
mod restore;
mod secrets;
mod segments;
mod sessions;
mod tables;
mod timeline;
mod touches;
mod transfers;
mod vectors;
mod wipe;

use std::any::{Any, TypeId};
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rusqlite::types::FromSql;
use rusqlite::{Connection, OptionalExtension, Params, Row, ToSql};

pub use annotations::{Link, LinkKind};
pub use audit::{ArchiveEntry, AuditDetail, ForgetEntry};
pub use backups::copies;
pub use clients::{ClientStore, ZCodeMessage, ZCodeSession};
pub use cursors::{MANY_TRANSCRIPTS, Seen, Stamp};
pub use documents::{Document, Stale};
pub use facts::{Fact, FactQuery};
pub use filter::Filter;
pub use items::{Closure, Item, ItemQuery, Kind, NewItem, Origin};
pub use messages::{Message, NewMessage, Role};
pub use open::log_file;
pub use packages::{Lead, PACKAGE_SOURCE, PackageRow, Tally};
pub use pool::{Loan, close_idle, is_long_lived, keep_all_open, keep_readers_open, reader};
pub use secrets::cleaned;
pub use segments::{Block, damaged_index};
pub use sessions::{Counts, NewSession, Session, SessionNotes, session_id};
pub use touches::{Action, Touch};
pub use transfers::{Description, Provenance, Transfer};
pub use vectors::{Indexed, StoredPassage};

use crate::Result;

/// How often other connections and this one have written, and the values computed since.
type Cache = ((i64, u64), HashMap<TypeId, Arc<dyn Any + Send + Sync>>);

pub struct Library {
    connection: Connection,
    root: PathBuf,
    access: Access,
    tracked: crate::project::Tracked,
    is_foreign: bool,
    cache: RefCell<Cache>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Access {
    Read,
    Write,
    /// Our tables are temporary copies: the file is read-only, or has only SessionRelay's so far.
    Overlay,
}

impl Library {
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// It came with the repository and is not yet trusted, so nothing in it may be taken at its word.
    pub fn is_foreign(&self) -> bool {
        self.is_foreign
    }

    pub fn is_writer(&self) -> bool {
        self.access == Access::Write
    }

    pub fn is_overlay(&self) -> bool {
        self.access == Access::Overlay
    }

    /// Runs `work` in one write transaction, or as part of the one under way.
    pub fn write<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let result = self.transaction(if self.is_overlay() { "BEGIN" } else { "BEGIN IMMEDIATE" }, work);
        // A rollback is not counted as a change.
        self.cache.take();
        result
    }

    /// Runs `work` on one unchanging view of the library.
    pub fn snapshot<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.transaction("BEGIN", work)
    }

    /// Not rusqlite's `Transaction`, which parses its statements anew each time: that is a third of a cached brief.
    fn transaction<T>(&self, begin: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if !self.connection.is_autocommit() {
            return work();
        }
        self.run(begin, [])?;
        let result = work().and_then(|result| self.run("COMMIT", []).map(|_| result));
        if !self.connection.is_autocommit() {
            // If this fails too, or `work` panics, closing the connection rolls back.
            let _ = self.run("ROLLBACK", []);
        }
        result
    }

    /// The last `T` that was computed here, if it still `fits` and nobody has written since. Call it in a snapshot.
    pub fn cached<T: Any + Send + Sync>(
        &self,
        fits: impl FnOnce(&T) -> bool,
        compute: impl FnOnce() -> Result<T>,
    ) -> Result<Arc<T>> {
        let version = (self.value("PRAGMA data_version", [])?.unwrap_or_default(), self.connection.total_changes());
        if self.cache.borrow().0 != version {
            self.cache.replace((version, HashMap::new()));
        }
        let known = self.cache.borrow().1.get(&TypeId::of::<T>()).and_then(|value| value.clone().downcast().ok());
        if let Some(value) = known.filter(|value: &Arc<T>| fits(value)) {
            return Ok(value);
        }
        let value = Arc::new(compute()?);
        self.cache.borrow_mut().1.insert(TypeId::of::<T>(), value.clone());
        Ok(value)
    }

    pub fn meta<T: FromSql>(&self, key: &str) -> Result<Option<T>> {
        self.value("SELECT value FROM srelay_meta WHERE key = ?", [key])
    }

    pub fn set_meta(&self, key: &str, value: impl ToSql) -> Result<()> {
        self.run("INSERT OR REPLACE INTO srelay_meta VALUES (?, ?)", (key, value)).map(drop)
    }

    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.connection.prepare_cached(sql)?.execute(params)?)
    }

    fn row<T>(&self, sql: &str, params: impl Params, read: impl FnOnce(&Row) -> SqlResult<T>) -> Result<Option<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_row(params, read).optional()?)
    }

    /// The first column of the first row, unless there is none or it is NULL.
    fn value<T: FromSql>(&self, sql: &str, params: impl Params) -> Result<Option<T>> {
        Ok(self.row(sql, params, |row| row.get(0))?.flatten())
    }

    fn rows<T>(&self, sql: &str, params: impl Params, read: impl FnMut(&Row) -> SqlResult<T>) -> Result<Vec<T>> {
        Ok(self.connection.prepare_cached(sql)?.query_map(params, read)?.collect::<SqlResult<_>>()?)
    }

    /// Hands rows to `visit` until it answers `false`.
    fn scan(&self, sql: &str, params: impl Params, mut visit: impl FnMut(&Row) -> Result<bool>) -> Result<()> {
        let mut statement = self.connection.prepare_cached(sql)?;
        let mut rows = statement.query(params)?;
        while let Some(row) = rows.next()? {
            if !visit(row)? {
                break;
            }
        }
        Ok(())
    }
}

type SqlResult<T> = rusqlite::Result<T>;

/// A text column. SessionRelay can store half a surrogate pair, which is not UTF-8.
fn text_at(row: &Row, column: usize) -> SqlResult<Option<String>> {
    Ok(row.get_ref(column)?.as_bytes_or_null()?.map(|bytes| crate::text::decode(bytes).into_owned()))
}

/// SQLite's way of saying "no limit" is a negative one.
fn sql_limit(limit: Option<usize>) -> i64 {
    limit.and_then(|limit| i64::try_from(limit).ok()).unwrap_or(-1)
}

/// An enum that is stored, printed and parsed by name.
macro_rules! named_enum {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $text:literal),+ $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
        pub enum $name { $($(#[$variant_doc])* #[serde(rename = $text)] $variant),+ }

        impl $name {
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text),+ }
            }
        }

        impl std::str::FromStr for $name {
            type Err = $crate::Error;

            fn from_str(name: &str) -> $crate::Result<Self> {
                $(if name == $text { return Ok(Self::$variant); })+
                let what = format!("valid {}", stringify!($name).to_lowercase());
                $crate::choice(&what, name, &[$(($text, Self::$variant)),+])
            }
        }

        impl rusqlite::ToSql for $name {
            fn to_sql(&self, assign: rusqlite::types::Assign) -> rusqlite::Result<()> {
                self.name().to_sql(assign)
            }
        }

        impl rusqlite::types::FromSql for $name {
            fn column_result(value: rusqlite::types::ValueRef) -> rusqlite::types::FromSqlResult<Self> {
                value.as_str()?.parse().map_err(|error| rusqlite::types::FromSqlError::Other(Box::new(error)))
            }
        }
    };
}
use named_enum;
