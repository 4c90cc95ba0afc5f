//! Getting deleted text out of the bytes of the library, its log and its backups.
//!
//! That cannot be one transaction. So the one that deletes also notes that a wipe is due, and if its process is
//! killed, the next writer finishes the work.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rusqlite::OpenFlags;

use super::open::log_file;
use super::{Library, copies};
use crate::project::{library_file, memory_folder};
use crate::{Result, files};

/// Counts the requests not yet met. At zero, only the log is left to empty.
const DUE: &str = "wipe";
/// How long a wipe waits for other programs to finish reading the old pages.
const PATIENCE: Duration = Duration::from_secs(10);
const ATTEMPT: Duration = Duration::from_millis(50);

impl Library {
    /// Writes the full-text indexes anew, and notes that the rest is due. Call it in the transaction that deletes.
    pub fn request_wipe(&self) -> Result<()> {
        self.rebuild_full_text()?;
        self.set_meta(DUE, self.meta::<i64>(DUE)?.unwrap_or_default() + 1)
    }

    pub fn is_wipe_due(&self) -> Result<bool> {
        Ok(self.meta::<i64>(DUE)?.is_some())
    }

    /// Does the wipe that is due. Returns the files that may still hold deleted text.
    pub fn wipe(&self) -> Result<Vec<PathBuf>> {
        let lock = files::lock_file(&self.wipe_lock())?;
        // Some network file systems have no locks. Two wipes at once only waste time.
        let _ = lock.lock();
        self.wipe_within(PATIENCE)
    }

    /// Finishes a wipe that nobody is working on. A failure must not stop the caller's own work; `check` reports it.
    pub fn resume_wipe(&self) -> Result<()> {
        if self.is_wipe_due()?
            && let Ok(lock) = files::lock_file(&self.wipe_lock())
            && !matches!(lock.try_lock(), Err(std::fs::TryLockError::WouldBlock))
        {
            let _ = self.wipe_within(Duration::ZERO);
        }
        Ok(())
    }

    fn wipe_lock(&self) -> PathBuf {
        memory_folder(&self.root).join("wipe.lock")
    }

    fn wipe_within(&self, patience: Duration) -> Result<Vec<PathBuf>> {
        let mut left = Vec::new();
        if let Some(requests @ 1..) = self.meta::<i64>(DUE)? {
            self.compact()?;
            for file in copies(&self.root) {
                match self.wipe_copy(&file) {
                    Err(full @ crate::Error::DiskFull) => return Err(full),
                    wiped => left.extend((!wiped.unwrap_or(false)).then_some(file)),
                }
            }
            self.run("UPDATE srelay_meta SET value = 0 WHERE key = ? AND value = ?", (DUE, requests))?;
        }
        if self.empty_log(&library_file(&self.root), patience)? {
            self.run("DELETE FROM srelay_meta WHERE key = ? AND value = 0", [DUE])?;
        } else {
            left.push(library_file(&self.root));
            left.push(log_file(&library_file(&self.root)));
        }
        Ok(left)
    }

    fn wipe_copy(&self, file: &Path) -> Result<bool> {
        let copy = Self::copy_at(&self.root, file)?;
        let forgotten: Vec<String> = self.forgotten_ids()?.into_iter().collect();
        copy.write(|| {
            for (id, seq) in copy.repeats_of(&forgotten)? {
                // A fork's rows, which the library itself holds in better shape.
                if self.session(&id)?.is_some() {
                    copy.remove_message(&id, seq)?;
                    copy.drop_derived_columns(&id)?;
                    copy.set_title(&id, None)?;
                }
            }
            copy.erase(&forgotten)?;
            if copy.has_our_tables()? {
                copy.clear_index()?;
            }
            copy.rebuild_full_text()
        })?;
        copy.compact()?;
        copy.empty_log(file, Duration::ZERO)
    }

    /// Writes the file anew, without its free pages and the free space within pages.
    fn compact(&self) -> Result<()> {
        // The new file is drafted in temporary storage, and may be too large for memory.
        self.connection.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")?;
        // VACUUM may renumber the rows that this index points to.
        self.write(|| self.rebuild_full_text_of("sessions_fts"))
    }

    /// Moves the log into the file and empties it, unless a reader keeps using the old pages.
    fn empty_log(&self, file: &Path, patience: Duration) -> Result<bool> {
        // A checkpoint keeps writers out while it waits, so it is tried in short turns.
        let impatient = Self::connect(&self.root, file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
        impatient.connection.busy_timeout(ATTEMPT)?;
        let started = Instant::now();
        while impatient.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", [])? == Some(true) {
            if started.elapsed() >= patience {
                return Ok(false);
            }
            std::thread::sleep(ATTEMPT / 5);
        }
        Ok(true)
    }
}
