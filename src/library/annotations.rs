//! What people add to sessions: tags, summaries, links, and the log of scopes.

use serde_json::{Value, json};

use super::{Library, Session, named_enum, sessions};
use crate::{Result, time};

named_enum! {
    LinkKind { Continues = "continues", Related = "related", Pinned = "pinned" }
}

#[derive(Clone, Debug)]
pub struct Link {
    /// The session at the other end.
    pub session: Session,
    pub kind: String,
    /// `out` if the link was made from this end, else `in`.
    pub direction: String,
}

impl Library {
    pub fn set_annotations(&self, id: &str, tags: &[String], summary: Option<&str>) -> Result<()> {
        let sql = "UPDATE sessions SET user_tags = ?, user_summary = ? WHERE id = ?";
        self.run(sql, (json!(tags).to_string(), summary, id)).map(drop)
    }

    pub fn add_link(&self, from: &str, to: &str, kind: LinkKind) -> Result<()> {
        self.run("INSERT OR IGNORE INTO session_links VALUES (?, ?, ?, ?)", (from, to, kind, time::now())).map(drop)
    }

    /// In both directions, oldest first.
    pub fn links(&self, id: &str) -> Result<Vec<Link>> {
        let sql = format!(
            "SELECT {}, l.kind AS kind, iif(l.session_id = ?1, 'out', 'in') AS direction FROM session_links l
             JOIN sessions s ON s.id = iif(l.session_id = ?1, l.linked_session_id, l.session_id)
             WHERE ?1 IN (l.session_id, l.linked_session_id) ORDER BY l.created_at",
            sessions::COLUMNS
        );
        self.rows(&sql, [id], |row| {
            Ok(Link { session: sessions::read(row)?, kind: row.get("kind")?, direction: row.get("direction")? })
        })
    }

    pub fn log_scope(&self, action: &str, filters: &Value, by: &str) -> Result<()> {
        let sql = "INSERT INTO scope_log (action, predicate, issued_by, created_at) VALUES (?, ?, ?, ?)";
        self.run(sql, (action, filters.to_string(), by, time::now())).map(drop)
    }
}
