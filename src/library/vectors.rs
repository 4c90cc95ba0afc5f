//! The vectors of semantic search. See `vectors.sql` for their tables, and `semantic::vector` for their bytes.

use rusqlite::params;

use super::Library;
use crate::Result;

pub(super) const VECTOR_TABLES: [&str; 2] = ["srelay_embedded", "srelay_passages"];
const MODEL: &str = "vectors";

/// A session as far as the index knows it.
#[derive(Clone, Debug)]
pub struct Indexed {
    pub session_id: String,
    pub document: u32,
    pub last_seq: i64,
}

#[derive(Clone, Debug)]
pub struct StoredPassage {
    pub seq: i64,
    pub start: u32,
    pub digest: i64,
    pub vector: Vec<u8>,
}

impl Library {
    /// The model that made the vectors; `None` if there are no tables for any.
    pub fn vector_model(&self) -> Result<Option<String>> {
        if self.has_table(VECTOR_TABLES[0])? { self.meta(MODEL) } else { Ok(None) }
    }

    /// Makes the tables, without any other model's vectors. Call it in a write transaction.
    pub fn use_vector_model(&self, model: &str) -> Result<()> {
        if self.vector_model()?.as_deref() != Some(model) {
            self.drop_vectors()?;
            self.connection.execute_batch(include_str!("vectors.sql"))?;
            self.set_meta(MODEL, model)?;
        }
        Ok(())
    }

    /// Call it in a write transaction.
    pub fn drop_vectors(&self) -> Result<()> {
        self.drop_vector_triggers()?;
        VECTOR_TABLES.iter().try_for_each(|table| self.run(&format!("DROP TABLE IF EXISTS {table}"), []).map(drop))
    }

    pub(super) fn drop_vector_triggers(&self) -> Result<()> {
        let sql = "DROP TRIGGER IF EXISTS srelay_vectors_changed; DROP TRIGGER IF EXISTS srelay_vectors_removed";
        Ok(self.connection.execute_batch(sql)?)
    }

    /// Both tables, unless both are sound. Vectors take long to make, so a repair keeps them if it can.
    pub(super) fn damaged_vector_tables(&self) -> &'static [&'static str] {
        let check = |table| self.value::<String>(&format!("PRAGMA integrity_check({table})"), []);
        let is_sound = |table| check(table).is_ok_and(|verdict| verdict.as_deref() == Some("ok"));
        if VECTOR_TABLES.into_iter().all(is_sound) { &[] } else { &VECTOR_TABLES }
    }

    /// What the triggers do, for when they are off.
    pub(super) fn remove_vectors(&self, session_id: &str) -> Result<()> {
        for table in VECTOR_TABLES {
            if self.has_table(table)? {
                self.run(&format!("DELETE FROM {table} WHERE session_id = ?"), [session_id])?;
            }
        }
        Ok(())
    }

    /// The sessions with messages that may not be embedded yet, most recent first.
    pub fn unembedded(&self) -> Result<Vec<Indexed>> {
        let unless_embedded = match self.vector_model()? {
            Some(_) => "AND NOT EXISTS (SELECT 1 FROM srelay_embedded WHERE document = d.id AND last_seq = d.last_seq)",
            None => "",
        };
        let sql = format!(
            "SELECT session_id, id, last_seq FROM srelay_documents d WHERE last_seq >= 0 {unless_embedded}
             ORDER BY +last_ms DESC"
        );
        self.rows(&sql, [], |row| Ok(Indexed { session_id: row.get(0)?, document: row.get(1)?, last_seq: row.get(2)? }))
    }

    /// Whether the messages up to `last_seq` are still those that were indexed.
    pub fn is_unchanged(&self, indexed: &Indexed) -> Result<bool> {
        let sql = "SELECT 1 FROM srelay_documents WHERE id = ?1 AND session_id = ?2
            AND NOT EXISTS (SELECT 1 FROM srelay_stale WHERE session_id = ?2 AND from_seq <= ?3)";
        Ok(self.value::<i64>(sql, (indexed.document, &indexed.session_id, indexed.last_seq))?.is_some())
    }

    pub fn passage_count(&self) -> Result<u32> {
        let count = self.vector_model()?.map(|_| self.value("SELECT count(*) FROM srelay_passages", []));
        Ok(count.transpose()?.flatten().unwrap_or_default())
    }

    pub fn passage_digests(&self, session_id: &str) -> Result<Vec<i64>> {
        self.rows("SELECT digest FROM srelay_passages WHERE session_id = ? ORDER BY number", [session_id], |row| {
            row.get(0)
        })
    }

    pub fn signs(&self, session_id: &str) -> Result<Vec<u8>> {
        Ok(self.value("SELECT signs FROM srelay_embedded WHERE session_id = ?", [session_id])?.unwrap_or_default())
    }

    /// Replaces a session's passages from number `first` on. `signs` are those of all its passages.
    pub fn put_passages(
        &self,
        session: &Indexed,
        first: u32,
        passages: &[StoredPassage],
        signs: &[u8],
        is_complete: bool,
    ) -> Result<()> {
        let id = &session.session_id;
        self.run("DELETE FROM srelay_passages WHERE session_id = ? AND number >= ?", (id, first))?;
        for (number, StoredPassage { seq, start, digest, vector }) in (first..).zip(passages) {
            let sql = "INSERT INTO srelay_passages VALUES (?, ?, ?, ?, ?, ?)";
            self.run(sql, params![id, number, seq, start, digest, vector])?;
        }
        let sql = "INSERT OR REPLACE INTO srelay_embedded VALUES (?, ?, ?, ?)";
        self.run(sql, (id, session.document, is_complete.then_some(session.last_seq), signs)).map(drop)
    }

    /// Hands over each session's id, document and signs.
    pub fn scan_signs(&self, mut visit: impl FnMut(&str, u32, &[u8])) -> Result<()> {
        let sql =
            "SELECT session_id, d.id, signs FROM srelay_embedded CROSS JOIN srelay_documents d USING (session_id)";
        self.scan(sql, [], |row| {
            let (id, signs) = (row.get_ref(0)?.as_str(), row.get_ref(2)?.as_bytes());
            visit(id.unwrap_or_default(), row.get(1)?, signs.unwrap_or_default());
            Ok(true)
        })
    }

    pub fn passage(&self, session_id: &str, number: u32) -> Result<Option<StoredPassage>> {
        let sql = "SELECT seq, start, digest, vector FROM srelay_passages WHERE session_id = ? AND number = ?";
        self.row(sql, (session_id, number), |row| {
            Ok(StoredPassage { seq: row.get(0)?, start: row.get(1)?, digest: row.get(2)?, vector: row.get(3)? })
        })
    }
}
