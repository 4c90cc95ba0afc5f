//! Getting deleted text out of the file's bytes: its indexes, its free pages and its log.

use super::Library;
use crate::{Error, Result};

impl Library {
    /// Writes the full-text indexes and then the whole file anew, from the rows that remain.
    pub fn rewrite(&self) -> Result<()> {
        self.write(|| self.rebuild_full_text())?;
        self.compact()
    }

    /// Gives free pages back to the disk.
    pub fn compact(&self) -> Result<()> {
        // The new file is drafted in temporary storage, and may be too large for memory.
        self.connection.execute_batch("PRAGMA temp_store = FILE; VACUUM; PRAGMA temp_store = MEMORY")?;
        // VACUUM may renumber the rows that this index points to.
        self.write(|| self.rebuild_full_text_of("sessions_fts"))
    }

    /// Moves the log into the file and empties it. Until then both hold old pages, which a reader may still be using.
    pub fn empty_log(&self) -> Result<()> {
        match self.value::<bool>("PRAGMA wal_checkpoint(TRUNCATE)", [])? {
            Some(true) => Err(Error::Busy),
            _ => Ok(()),
        }
    }
}
