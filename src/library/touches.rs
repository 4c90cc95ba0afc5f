//! The files that a session's tool calls read and changed.

use super::{Library, named_enum};
use crate::Result;
use crate::project::paths;

named_enum! {
    /// What a tool call did with a path, weakest first.
    Action { Search = "search", Read = "read", Edit = "edit", Write = "write" }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Touch {
    pub seq: i64,
    /// With forward slashes; relative to the project's root if it lies inside.
    pub path: String,
    pub action: Action,
}

impl Library {
    /// A path that a person typed, spelled as touches are.
    pub fn stored_path(&self, path: &str) -> String {
        let path = path.trim();
        let as_typed = || path.replace('\\', "/").trim_start_matches("./").to_owned();
        crate::text::sensitive::conceal(paths::relative(path, &self.root).unwrap_or_else(as_typed))
    }

    pub fn add_touch(&self, session_id: &str, touch: &Touch) -> Result<()> {
        let sql = "INSERT INTO srelay_touches (session_id, seq, path, action) VALUES (?, ?, ?, ?)";
        self.run(sql, (session_id, touch.seq, &touch.path, touch.action)).map(drop)
    }

    /// A session's touches after the one numbered `after`, in order, each with its number.
    pub fn touches(&self, session_id: &str, after: i64) -> Result<Vec<(i64, Touch)>> {
        let sql = "SELECT id, seq, path, action FROM srelay_touches WHERE session_id = ? AND id > ? ORDER BY id";
        self.rows(sql, (session_id, after), |row| {
            Ok((row.get(0)?, Touch { seq: row.get(1)?, path: row.get(2)?, action: row.get(3)? }))
        })
    }
}
