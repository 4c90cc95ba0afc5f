//! Choosing sessions by what they are about, where they came from and when they began.

use serde_json::json;

use super::{Library, Session, sessions, sql_limit};
use crate::{Result, time};

/// A session must meet every list that is not empty, by any one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Filter {
    pub sources: Vec<String>,
    pub states: Vec<String>,
    /// One of the session's topics, or part of its title.
    pub topics: Vec<String>,
    pub tags: Vec<String>,
    /// A path, its start or its last components, among the files that the session touched or mentioned.
    pub files: Vec<String>,
    /// Unlike the other lists, an empty one here matches nothing.
    pub session_ids: Option<Vec<String>>,
    /// Dates as people type them (see [`time::period`]). Both ends are included.
    pub since: Option<String>,
    pub until: Option<String>,
    /// A standing filter that must be met as well.
    pub scope: Option<Box<Filter>>,
}

impl Filter {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// A condition on `sessions s`, and the values for its `?` marks. No value is ever part of the SQL.
    pub(super) fn condition(&self) -> Result<(String, Vec<String>)> {
        let (mut tests, mut values) = (vec!["1".to_owned()], Vec::new());
        let mut any_of = |wanted: &[String], test: &str| {
            if !wanted.is_empty() {
                tests.push(format!("EXISTS (SELECT 1 FROM json_each(?) wanted WHERE {test})"));
                values.push(json!(wanted).to_string());
            }
        };
        let among = |column: &str, test: &str| {
            format!("EXISTS (SELECT 1 FROM json_each(iif(json_valid(s.{column}), s.{column}, '[]')) had WHERE {test})")
        };
        let equal = "had.value = wanted.value COLLATE NOCASE";
        let names_file = |path: &str| {
            let fold = if crate::project::paths::IGNORES_CASE { "lower" } else { "" };
            let (path, wanted) = (format!("{fold}({path})"), format!("{fold}(wanted.value)"));
            format!("instr({path}, {wanted}) = 1 OR substr({path}, -1 - length({wanted})) = '/' || {wanted}")
        };
        let touched =
            format!("EXISTS (SELECT 1 FROM srelay_touches WHERE session_id = s.id AND ({}))", names_file("path"));

        any_of(&self.states, "s.state = wanted.value COLLATE NOCASE");
        any_of(&self.topics, &format!("instr(lower(s.title), lower(wanted.value)) OR {}", among("topics", equal)));
        any_of(&self.tags, &among("user_tags", equal));
        any_of(&self.files, &format!("{touched} OR {}", among("files_mentioned", &names_file("had.value"))));
        if !self.sources.is_empty() {
            // From an index alone, so that the rows of other sources are not read.
            let of_sources =
                "SELECT rowid FROM sessions WHERE source COLLATE NOCASE IN (SELECT value FROM json_each(?))";
            tests.push(format!("+s.rowid IN ({of_sources})"));
            values.push(json!(self.sources).to_string());
        }
        if let Some(ids) = &self.session_ids {
            tests.push("s.id IN (SELECT value FROM json_each(?))".into());
            values.push(json!(ids).to_string());
        }
        if let Some(since) = &self.since {
            tests.push("coalesce(s.last_event_at, s.created_at) >= ?".into());
            values.push(time::period(since)?.0);
        }
        if let Some(until) = &self.until {
            tests.push("s.created_at <= ?".into());
            values.push(time::period(until)?.1);
        }
        if let Some(scope) = &self.scope {
            let (test, more) = scope.condition()?;
            tests.push(test);
            values.extend(more);
        }
        Ok((tests.join(" AND "), values))
    }

    /// The filter with its files spelled as the library stores them.
    pub(super) fn within(&self, library: &Library) -> Self {
        let scope = self.scope.as_ref().map(|scope| Box::new(scope.within(library)));
        Self { files: self.files.iter().map(|file| library.stored_path(file)).collect(), scope, ..self.clone() }
    }
}

impl Library {
    /// Most recently active first.
    pub fn sessions(&self, filter: &Filter, limit: Option<usize>) -> Result<Vec<Session>> {
        let (condition, values) = filter.within(self).condition()?;
        let sql = format!(
            "SELECT {} FROM sessions s WHERE {condition} ORDER BY coalesce(last_event_at, created_at) DESC LIMIT {}",
            sessions::COLUMNS,
            sql_limit(limit)
        );
        self.rows(&sql, rusqlite::params_from_iter(values), sessions::read)
    }

    /// The index's ids of the sessions that pass `filter`.
    pub fn document_ids(&self, filter: &Filter) -> Result<Vec<u32>> {
        let (condition, values) = filter.within(self).condition()?;
        let sql =
            format!("SELECT d.id FROM sessions s JOIN srelay_documents d ON d.session_id = s.id WHERE {condition}");
        self.rows(&sql, rusqlite::params_from_iter(values), |row| row.get(0))
    }
}
