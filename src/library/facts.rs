//! Facts: the changeable state of a project, with its history.

use rusqlite::params;
use serde::Serialize;

use super::{Library, sql_limit};
use crate::Result;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fact {
    pub id: String,
    pub subject: String,
    pub relation: String,
    pub object: String,
    pub valid_from: String,
    pub ended_at: Option<String>,
    pub source_package_id: Option<String>,
    pub asserted_by_type: String,
    pub asserted_by_id: String,
}

#[derive(Clone, Debug, Default)]
pub struct FactQuery {
    pub subject: Option<String>,
    pub relation: Option<String>,
    pub object: Option<String>,
    /// What held at this time, instead of now.
    pub as_of: Option<String>,
    pub include_ended: bool,
    pub limit: Option<usize>,
}

impl Library {
    /// Newest first.
    pub fn facts(&self, query: &FactQuery) -> Result<Vec<Fact>> {
        let FactQuery { subject, relation, object, as_of, include_ended, limit } = query;
        let test = |column: &str, number: u8, value: &Option<String>| match value {
            Some(_) => format!("{column} = ?{number}"),
            None => format!("?{number} IS NULL"),
        };
        let held = match (as_of, include_ended) {
            (None, false) => "ended_at IS NULL AND ?4 IS NULL",
            (None, true) => "?4 IS NULL",
            (Some(_), false) => "valid_from <= ?4 AND ifnull(ended_at > ?4, 1)",
            (Some(_), true) => "valid_from <= ?4",
        };
        let tests =
            [test("subject", 1, subject), test("relation", 2, relation), test("object", 3, object)].join(" AND ");
        let sql = format!(
            "SELECT * FROM srelay_facts WHERE {tests} AND {held} ORDER BY valid_from DESC, rowid DESC LIMIT ?5"
        );
        self.rows(&sql, (subject, relation, object, as_of, sql_limit(*limit)), |row| {
            Ok(Fact {
                id: row.get(0)?,
                subject: row.get(1)?,
                relation: row.get(2)?,
                object: row.get(3)?,
                valid_from: row.get(4)?,
                ended_at: row.get(5)?,
                source_package_id: row.get(6)?,
                asserted_by_type: row.get(7)?,
                asserted_by_id: row.get(8)?,
            })
        })
    }

    pub fn count_facts(&self) -> Result<u32> {
        Ok(self.value("SELECT count(*) FROM srelay_facts WHERE ended_at IS NULL", [])?.unwrap_or_default())
    }

    pub fn add_fact(&self, fact: &Fact) -> Result<()> {
        let Fact { id, subject, relation, object, valid_from, source_package_id: source, .. } = fact;
        let values =
            params![id, subject, relation, object, valid_from, source, fact.asserted_by_type, fact.asserted_by_id];
        self.run("INSERT INTO srelay_facts VALUES (?, ?, ?, ?, ?, NULL, ?, ?, ?)", values).map(drop)
    }

    /// Ends the current fact of this subject and relation, if it has this `object` or none is given.
    pub fn end_fact(&self, subject: &str, relation: &str, object: Option<&str>, at: &str) -> Result<usize> {
        let sql = "UPDATE srelay_facts SET ended_at = ?4
            WHERE subject = ?1 AND relation = ?2 AND ended_at IS NULL AND object = ifnull(?3, object)";
        self.run(sql, (subject, relation, object, at))
    }
}
