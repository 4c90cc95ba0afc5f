//! Storage for the index: immutable segments, each a run of blocks in term order. See `index` for their content.

use super::Library;
use crate::{Error, Result};

pub struct Block {
    pub last_term: Vec<u8>,
    pub data: Vec<u8>,
}

/// SQLite does not notice changed bytes, which in a block would silently change what is found.
fn checksum(data: &[u8]) -> i64 {
    xxhash_rust::xxh3::xxh3_64(data) as i64
}

pub fn damaged_index() -> Error {
    Error::Corrupt("its search index cannot be read".into())
}

impl Library {
    /// The id and size in bytes of each segment, smallest first.
    pub fn segments(&self) -> Result<Vec<(i64, i64)>> {
        let sql = "SELECT id, bytes, EXISTS (SELECT 1 FROM srelay_blocks WHERE segment = id) FROM srelay_segments ORDER BY bytes";
        let segments = self.rows(sql, [], |row| row.try_into())?.into_iter();
        segments
            .map(|(id, bytes, has_blocks)| if has_blocks { Ok((id, bytes)) } else { Err(damaged_index()) })
            .collect()
    }

    pub fn add_segment(&self, blocks: &[Block]) -> Result<()> {
        if blocks.is_empty() {
            return Ok(());
        }
        let bytes: usize = blocks.iter().map(|block| block.data.len()).sum();
        self.run("INSERT INTO srelay_segments (bytes) VALUES (?)", [bytes as i64])?;
        let segment = self.connection.last_insert_rowid();
        for block in blocks {
            self.run(
                "INSERT INTO srelay_blocks VALUES (?, ?, ?, ?)",
                (segment, &block.last_term, checksum(&block.data), &block.data),
            )?;
        }
        Ok(())
    }

    pub fn remove_segment(&self, segment: i64) -> Result<()> {
        self.run("DELETE FROM srelay_blocks WHERE segment = ?", [segment])?;
        self.run("DELETE FROM srelay_segments WHERE id = ?", [segment]).map(drop)
    }

    /// Hands over a segment's blocks from the one that could hold `term`, until `visit` answers `false`.
    pub fn scan_blocks(&self, segment: i64, term: &[u8], mut visit: impl FnMut(&[u8]) -> Result<bool>) -> Result<()> {
        let sql = "SELECT data, checksum FROM srelay_blocks WHERE segment = ? AND last_term >= ? ORDER BY last_term";
        self.scan(sql, (segment, term), |row| {
            let data = row.get_ref(0)?.as_bytes().ok().filter(|data| row.get(1) == Ok(checksum(data)));
            visit(data.ok_or_else(damaged_index)?)
        })
    }
}
