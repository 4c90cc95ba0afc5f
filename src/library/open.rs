//! Creating, opening, migrating and closing a library. One that is newer, damaged or read-only is never changed.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use super::{Access, Library, Loan, pool};
use crate::project::{Tracked, library_file, memory_folder};
use crate::{Error, Result};

const SESSIONRELAY_SCHEMA: &str = include_str!("migrations/sessionrelay.sql");
const SESSIONRELAY_VERSION: i64 = 5;
/// A fork of SessionRelay writes 6. It only adds tables, so it is accepted and left as it is.
const NEWEST_SESSIONRELAY_VERSION: i64 = 6;

/// A connection that has changed this many rows has left much freed memory behind.
const BULK_CHANGES: u64 = 5000;

/// Our own versions, in order: the tables, then what is attached to SessionRelay's.
const MIGRATIONS: &[(&str, &str)] = &[
    (include_str!("migrations/001-tables.sql"), include_str!("migrations/001-attachments.sql")),
    (include_str!("migrations/002-tables.sql"), include_str!("migrations/002-attachments.sql")),
];
const VERSION: i64 = MIGRATIONS.len() as i64;

impl Library {
    /// Creates the library of the project at `root` unless it has one. Of two racing calls, one creates it.
    pub fn create(root: &Path) -> Result<bool> {
        let (folder, file) = (memory_folder(root), library_file(root));
        if file.exists() {
            return Ok(false);
        }
        let draft = tempfile::Builder::new().prefix("new-").tempfile_in(&folder).map_err(Error::io(&folder))?;
        let draft = draft.into_temp_path();
        let library = Self::connect(root, &draft, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        // Messages waste a fifth of the default page, and a twentieth of this one.
        library
            .connection
            .execute_batch("PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")?;
        library.migrate()?;
        library.connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL")?;
        drop(library);
        match draft.persist_noclobber(&file) {
            Ok(()) => {
                Tracked::of(root)?.note_own();
                Ok(true)
            }
            Err(_) if file.exists() => Ok(false),
            Err(failure) => Err(Error::io(&file)(failure.error)),
        }
    }

    /// Opens the library that owns `folder` for writing, and brings its schema up to date.
    pub fn writer(folder: &Path) -> Result<Loan> {
        Self::writer_within(folder, None)
    }

    /// [`Self::writer`], but one that gives [`Error::Busy`] once it has waited `patience` for another.
    pub fn writer_within(folder: &Path, patience: Option<Duration>) -> Result<Loan> {
        let mut library = pool::lend(folder, Self::is_writer, |root| Self::open_for_writing(root, patience))?;
        library.set_patience(patience)?;
        library.resume_wipe()?;
        Ok(library)
    }

    fn set_patience(&mut self, patience: Option<Duration>) -> Result<()> {
        Ok(match patience {
            Some(patience) => self.connection.busy_timeout(patience.min(Duration::from_secs(30))),
            None => self.connection.busy_handler(Some(wait_for_lock)),
        }?)
    }

    fn open_for_writing(root: &Path, patience: Option<Duration>) -> Result<Self> {
        pool::close_idle(Some(root));
        let mut library = Self::open(root)?;
        library.set_patience(patience)?;
        let version = library.checked_version()?;
        if library.is_read_only()? {
            return Err(Error::ReadOnly);
        }
        library.connection.execute_batch("PRAGMA synchronous = NORMAL; PRAGMA secure_delete = FAST")?;
        if version < VERSION {
            crate::project::protect_memory_folder(root)?;
            library.migrate_and_restore(&if version == 0 { library.lost_to_rebuild()? } else { Vec::new() })?;
        }
        if !library.tracked.has_library() {
            library.tracked.note_own();
        }
        library.access = Access::Write;
        Ok(library)
    }

    pub(super) fn open_for_reading(root: &Path) -> Result<Self> {
        let mut library = Self::as_found(root)?;
        let version = library.own_version()?;
        let lost = if version == 0 { library.lost_to_rebuild()? } else { Vec::new() };
        if !lost.is_empty() {
            return library.restored_copy(&lost);
        }
        if version < VERSION || library.is_read_only()? && library.has_stale()? {
            library.overlay()?;
        }
        Ok(library)
    }

    pub fn is_read_only(&self) -> Result<bool> {
        Ok(self.connection.is_readonly(rusqlite::MAIN_DB)?
            || self.is_overlay() && !is_writable(&library_file(&self.root)))
    }

    pub(super) fn open(root: &Path) -> Result<Self> {
        let file = library_file(root);
        if is_writable(&file) {
            let library = Self::connect(root, &file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
            if !library.is_read_only()? {
                return Ok(library);
            }
        }
        Self::open_read_only(root, &file)
    }

    pub(super) fn open_read_only(root: &Path, file: &Path) -> Result<Self> {
        Self::connect(root, Path::new(&read_only_uri(file)), OpenFlags::SQLITE_OPEN_READ_ONLY)
    }

    pub(super) fn connect(root: &Path, file: &Path, flags: OpenFlags) -> Result<Self> {
        let tracked = Tracked::of(root)?;
        let flags = flags | OpenFlags::SQLITE_OPEN_NO_MUTEX | OpenFlags::SQLITE_OPEN_URI;
        let mut connection = Connection::open_with_flags(file, flags)?;
        connection.set_prepared_statement_cache_capacity(64);
        connection.busy_handler(Some(wait_for_lock))?;
        // Otherwise SQLite plans a statement again whenever a bound value, such as a limit, could matter.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        connection.execute_batch("PRAGMA foreign_keys = ON; PRAGMA temp_store = MEMORY")?;
        Ok(Self {
            connection,
            root: root.to_owned(),
            access: Access::Read,
            is_foreign: tracked.is_foreign(),
            tracked,
            cache: Default::default(),
        })
    }

    fn user_version(&self) -> Result<i64> {
        Ok(self.value("PRAGMA user_version", [])?.unwrap_or_default())
    }

    pub(super) fn has_table(&self, name: &str) -> Result<bool> {
        Ok(self.connection.table_exists(Some("main"), name)?)
    }

    pub(super) fn own_version(&self) -> Result<i64> {
        Ok(if self.has_table("srelay_meta")? { self.meta("version")?.unwrap_or_default() } else { 0 })
    }

    /// Our version of the file, once it is known to be a library that this release can read.
    pub(super) fn checked_version(&self) -> Result<i64> {
        let newer =
            |format, found, supported| Error::NewerLibrary { path: library_file(&self.root), format, found, supported };
        let theirs = self.user_version()?;
        if theirs > NEWEST_SESSIONRELAY_VERSION {
            return Err(newer("SessionRelay schema", theirs, NEWEST_SESSIONRELAY_VERSION));
        }
        if !self.has_table("sessions")? || !self.has_table("messages")? {
            return Err(Error::Corrupt("it is empty, or some other database".into()));
        }
        let ours = self.own_version()?;
        if ours > VERSION { Err(newer("srelay schema", ours, VERSION)) } else { Ok(ours) }
    }

    pub(super) fn migrate(&self) -> Result<()> {
        self.migrate_to(VERSION)
    }

    pub(super) fn migrate_to(&self, version: i64) -> Result<()> {
        self.write(|| {
            self.connection.execute_batch(SESSIONRELAY_SCHEMA)?;
            for (column, definition) in [("cleanup_at", "TEXT"), ("original_message_count", "INTEGER DEFAULT 0")] {
                if !self.connection.column_exists(Some("main"), "sessions", column)? {
                    self.connection.execute_batch(&format!("ALTER TABLE sessions ADD COLUMN {column} {definition}"))?;
                }
            }
            if self.user_version()? < SESSIONRELAY_VERSION {
                // SessionRelay's own step to version 5, which it will now not take.
                self.run("DELETE FROM source_files WHERE source = 'zcode'", [])?;
                self.connection.pragma_update(None, "user_version", SESSIONRELAY_VERSION)?;
            }
            for (tables, attachments) in MIGRATIONS.iter().take(version as usize).skip(self.own_version()? as usize) {
                self.connection.execute_batch(tables)?;
                self.connection.execute_batch(attachments)?;
            }
            // The default of 1 MB makes FTS5 write and merge many small segments during a backfill.
            self.run("INSERT INTO messages_fts (messages_fts, rank) VALUES ('hashsize', 33554432)", [])?;
            self.set_meta("version", version)
        })
    }

    /// Shadows our tables with temporary ones, which can be brought up to date without touching the file.
    fn overlay(&mut self) -> Result<()> {
        let version = self.own_version()? as usize;
        self.access = Access::Overlay;
        self.connection.execute_batch("PRAGMA foreign_keys = OFF")?;
        let create = |migrations: &[(&str, &str)]| {
            let mut scripts = migrations.iter().map(|(tables, _)| tables.replace("CREATE TABLE", "CREATE TEMP TABLE"));
            scripts.try_for_each(|script| self.connection.execute_batch(&script))
        };
        create(&MIGRATIONS[..version])?;
        let tables = "SELECT name FROM temp.sqlite_schema WHERE type = 'table' AND name GLOB 'srelay_*'";
        for table in self.rows(tables, [], |row| row.get::<_, String>(0))? {
            let copy = format!("DELETE FROM temp.{table}; INSERT INTO temp.{table} SELECT * FROM main.{table}");
            self.connection.execute_batch(&copy)?;
        }
        if version > 0 {
            // Documents that were deleted must not lend their ids, and so their postings, to new ones.
            let counters =
                "DELETE FROM temp.sqlite_sequence; INSERT INTO temp.sqlite_sequence SELECT * FROM main.sqlite_sequence";
            self.connection.execute_batch(counters)?;
        }
        Ok(create(&MIGRATIONS[version..])?)
    }

    /// Trades memory for speed during a backfill.
    pub fn prepare_for_bulk(&self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA cache_size = -20000; PRAGMA wal_autocheckpoint = 8000")?)
    }

    /// Gives back the memory that [`Self::prepare_for_bulk`] took.
    pub fn shrink_cache(&self) -> Result<()> {
        Ok(self.connection.execute_batch("PRAGMA cache_size = -2000")?)
    }
}

impl Drop for Library {
    /// Leaves everything in the main file, so that copying or replacing that file alone is safe.
    fn drop(&mut self) {
        if self.access == Access::Write && self.connection.total_changes() > 0 {
            // Another connection may be in the way; the log is then emptied by whoever closes last.
            let _ = self.connection.busy_timeout(Duration::ZERO);
            let _ = self.connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)");
        }
        if self.connection.total_changes() > BULK_CHANGES {
            let _ = self.connection.release_memory();
            crate::process::release_memory();
        }
    }
}

/// Polls often, unlike SQLite's own back-off, so as to catch the gaps between another writer's transactions.
fn wait_for_lock(attempts: i32) -> bool {
    std::thread::sleep(Duration::from_micros(500));
    attempts < 60_000
}

fn is_writable(file: &Path) -> bool {
    let allows_writing = |path: &Path| fs::metadata(path).is_ok_and(|metadata| !metadata.permissions().readonly());
    // On Windows the read-only flag of a folder means something else.
    allows_writing(file) && (cfg!(windows) || file.parent().is_some_and(allows_writing))
}

pub(super) fn beside(file: &Path, suffix: &str) -> PathBuf {
    let mut name = file.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

/// A database's write-ahead log.
pub fn log_file(file: &Path) -> PathBuf {
    beside(file, "-wal")
}

pub(super) fn read_only_uri(file: &Path) -> String {
    // Reading a WAL database makes files beside it, unless SQLite is told that nothing is left in the log.
    uri(file, !fs::metadata(log_file(file)).is_ok_and(|log| log.len() > 0))
}

pub(super) fn uri(file: &Path, is_immutable: bool) -> String {
    let escaped = file.to_string_lossy().replace('%', "%25").replace('?', "%3F").replace('#', "%23");
    format!("file:{escaped}?mode=ro&immutable={}", u8::from(is_immutable))
}
