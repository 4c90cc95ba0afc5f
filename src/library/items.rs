//! Decisions and open questions, with what people have said about them: pinned, retracted, resolved, superseded.

use once_cell::sync::Lazy;
use rusqlite::{Row, params, params_from_iter};

use super::transfers::is_admitted;
use super::{Filter, Library, SqlResult, named_enum, text_at};
use crate::text::{digest, redact_owned};
use crate::{Result, time};

named_enum! {
    Kind {
        Decision = "decision",
        /// A rejection.
        Negative = "negative",
        Question = "question",
    }
}

named_enum! {
    Origin {
        Extracted = "extracted",
        Recorded = "recorded",
        /// Taken from `sessions.decisions` or `key_questions`, where the messages cannot give it back.
        Inherited = "inherited",
    }
}

named_enum! {
    /// Why an item no longer counts. It stays in the library.
    Closure { Retracted = "retracted", Resolved = "resolved", Superseded = "superseded" }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Item {
    pub id: String,
    pub kind: Kind,
    pub text: String,
    pub at: String,
    pub pinned: bool,
    pub closed: Option<Closure>,
    pub origin: Origin,
    /// Equal for restatements.
    pub fold: i64,
    pub seq: i64,
    pub session_id: String,
    pub source: String,
    pub source_session_id: String,
    pub title: Option<String>,
}

#[derive(Clone, Debug)]
pub struct NewItem {
    pub kind: Kind,
    pub text: String,
    pub at: String,
    pub pinned: bool,
    pub origin: Origin,
    pub fold: i64,
    pub seq: i64,
}

impl NewItem {
    /// The same each time that the same words are extracted from the same message.
    pub fn id(&self, session_id: &str) -> String {
        format!("{:016x}", digest(&[session_id, &self.seq.to_string(), &self.text]))[..12].to_owned()
    }
}

#[derive(Clone, Debug, Default)]
pub struct ItemQuery {
    /// Questions instead of decisions.
    pub questions: bool,
    /// Only this kind.
    pub kind: Option<Kind>,
    pub include_closed: bool,
    /// Only what an agent may be told unasked.
    pub for_brief: bool,
    pub filter: Filter,
}

const SELECT: &str = "SELECT i.id, i.kind, i.text, i.at, i.pinned, i.closed, i.origin, i.fold, i.seq, s.id, s.source,
    s.source_session_id, s.title FROM srelay_items i CROSS JOIN sessions s ON s.id = i.session_id";

/// Closing an item also covers earlier statements of it, even those that are captured afterwards. An import closes
/// nothing outside itself until it is released.
static IS_OPEN: Lazy<String> = Lazy::new(|| {
    format!(
        "AND i.closed IS NULL AND NOT EXISTS (SELECT 1 FROM srelay_items c CROSS JOIN sessions cs ON cs.id = c.session_id
           WHERE c.closed IS NOT NULL AND c.fold = i.fold AND c.at >= i.at AND (cs.id = s.id OR {}))",
        is_admitted("cs")
    )
});

fn read(row: &Row) -> SqlResult<Item> {
    Ok(Item {
        id: row.get(0)?,
        kind: row.get(1)?,
        text: row.get(2)?,
        at: row.get(3)?,
        pinned: row.get(4)?,
        closed: row.get(5)?,
        origin: row.get(6)?,
        fold: row.get(7)?,
        seq: row.get(8)?,
        session_id: row.get(9)?,
        source: row.get(10)?,
        source_session_id: row.get(11)?,
        title: text_at(row, 12)?.map(redact_owned),
    })
}

impl Library {
    /// Hands over items, pinned first and then newest first, until `visit` answers `false`.
    pub fn scan_items(&self, query: &ItemQuery, mut visit: impl FnMut(Item) -> bool) -> Result<()> {
        if query.for_brief && self.is_foreign {
            return Ok(());
        }
        let (condition, values) = query.filter.within(self).condition()?;
        let open = if query.include_closed { "" } else { &IS_OPEN };
        let trusted = if query.for_brief { format!("AND {}", is_admitted("s")) } else { String::new() };
        let kind = query.kind.map(|kind| format!("AND +i.kind = '{}'", kind.name())).unwrap_or_default();
        // The items of a few sessions are quicker to sort than to pick out of the whole listing.
        let few = if query.filter.session_ids.is_some() { "+" } else { "" };
        let select = if few.is_empty() { SELECT.to_owned() } else { SELECT.replace("CROSS JOIN", "JOIN") };
        let sql = format!(
            "{select} WHERE {few}(i.kind = 'question') = {} {kind} {open} {trusted} AND s.state <> 'quarantine' AND {condition}
             ORDER BY i.pinned DESC, i.at DESC, i.seq DESC, i.rowid DESC",
            u8::from(query.questions)
        );
        self.scan(&sql, params_from_iter(values), |row| Ok(visit(read(row)?)))
    }

    /// A session's items from `first_seq` on, closed ones too, in order.
    pub fn items_of(&self, session_id: &str, first_seq: i64) -> Result<Vec<Item>> {
        let sql = format!("{SELECT} WHERE i.session_id = ? AND i.seq >= ? ORDER BY i.seq, i.rowid");
        self.rows(&sql, (session_id, first_seq), read)
    }

    /// The ids of a session's items that still count.
    pub fn open_item_ids(&self, session_id: &str) -> Result<foldhash::HashSet<String>> {
        let sql = format!(
            "SELECT i.id FROM srelay_items i CROSS JOIN sessions s ON s.id = i.session_id WHERE i.session_id = ? {}",
            *IS_OPEN
        );
        Ok(self.rows(&sql, [session_id], |row| row.get(0))?.into_iter().collect())
    }

    pub fn items_by_id_prefix(&self, prefix: &str) -> Result<Vec<Item>> {
        self.rows(&format!("{SELECT} WHERE i.id >= ?1 AND i.id < ?1 || 'z' LIMIT 10"), [prefix], read)
    }

    /// Adds the item unless it is there, and returns its id.
    pub fn add_item(&self, session_id: &str, item: &NewItem) -> Result<String> {
        let NewItem { kind, text, at, pinned, origin, fold, seq } = item;
        let id = item.id(session_id);
        let sql = "INSERT OR IGNORE INTO srelay_items (id, session_id, seq, kind, text, at, fold, origin, pinned)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        self.run(sql, params![id, session_id, seq, kind, text, at, fold, origin, pinned])?;
        Ok(id)
    }

    pub fn remove_item(&self, id: &str) -> Result<()> {
        self.run("DELETE FROM srelay_items WHERE id = ?", [id]).map(drop)
    }

    pub fn set_pinned(&self, id: &str, pinned: bool) -> Result<()> {
        self.run("UPDATE srelay_items SET pinned = ? WHERE id = ?", (pinned, id)).map(drop)
    }

    /// Closes an item, `by` the item that supersedes it or with a note; no `closure` opens it again.
    pub fn set_closed(&self, id: &str, closure: Option<Closure>, by: Option<&str>) -> Result<()> {
        let sql = "UPDATE srelay_items SET closed = ?, closed_at = ?, closed_by = ? WHERE id = ?";
        self.run(sql, (closure, closure.map(|_| time::now()), by, id)).map(drop)
    }

    /// The keys of a session's decisions that SessionRelay's fork has marked as overturned.
    pub fn overturned_keys(&self, session_id: &str) -> Result<Vec<String>> {
        if !self.has_table("decision_validity")? {
            return Ok(Vec::new());
        }
        let sql = "SELECT decision_key FROM decision_validity WHERE session_id = ? AND NOT active";
        self.rows(sql, [session_id], |row| row.get(0))
    }
}
