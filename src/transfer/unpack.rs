//! Adding to an imported session what a packed one has and it lacks. Nothing is taken away or overwritten.

use foldhash::{HashMap, HashSet};
use serde::Serialize;
use serde_json::{Value, json};

use super::packed::Packed;
use super::place::BESIDE;
use crate::Result;
use crate::digest::fold_of;
use crate::handoff::share::carried;
use crate::library::{Closure, Description, Library, Message, NewItem, NewMessage, SessionNotes, Touch};
use crate::text::SearchText;

pub struct Additions<'a> {
    id: &'a str,
    packed: &'a Packed,
    notes: SessionNotes,
    messages: Vec<&'a super::packed::Message>,
    /// Those that are new, or newly pinned or closed.
    items: Vec<(NewItem, Option<Closure>)>,
    touches: Vec<Touch>,
}

/// `stored`, then the members of `packed` that differ from them all in `key`, or wholly if they have none.
fn united(stored: &[impl Serialize], packed: &[impl Serialize], key: &str) -> Vec<Value> {
    let mut known = HashSet::default();
    let all = stored.iter().map(|it| json!(it)).chain(packed.iter().map(|it| json!(it)));
    all.filter(|value| known.insert(value.get(key).unwrap_or(value).to_string())).collect()
}

impl<'a> Additions<'a> {
    pub fn find(library: &Library, id: &'a str, packed: &'a Packed) -> Result<Self> {
        let mut stored_seqs = HashSet::default();
        library.scan_messages(id, i64::MIN, |message| {
            stored_seqs.insert(message.seq);
            true
        })?;
        let stored_items = library.items_of(id, i64::MIN)?;
        let stored_items: HashMap<&str, _> = stored_items.iter().map(|item| (item.id.as_str(), item)).collect();
        let items = packed.srelay.items.iter().cloned().filter_map(|item| {
            let super::packed::Item { kind, text, seq, at, origin, pinned, closed } = item;
            let new = NewItem { fold: fold_of(kind, &text), kind, text, at, pinned, origin, seq };
            let stored = stored_items.get(new.id(id).as_str());
            stored
                .is_none_or(|it| pinned && !it.pinned || closed.is_some() && it.closed.is_none())
                .then_some((new, closed))
        });
        let touched: HashSet<_> =
            library.touches(id, 0)?.into_iter().map(|(_, touch)| (touch.seq, touch.path)).collect();
        let touches = packed.srelay.touches.iter().cloned().map(|(seq, path, action)| Touch { seq, path, action });
        Ok(Self {
            messages: packed.messages.iter().filter(|message| !stored_seqs.contains(&message.seq)).collect(),
            items: items.collect(),
            touches: touches.filter(|touch| !touched.contains(&(touch.seq, touch.path.clone()))).collect(),
            notes: library.session_notes(id)?,
            id,
            packed,
        })
    }

    /// Topics, files, decisions, questions and tags.
    fn lists(&self) -> [Vec<Value>; 5] {
        let (notes, packed) = (&self.notes, self.packed);
        [
            united(&notes.topics, &packed.topics, ""),
            united(&notes.files, &packed.files, ""),
            united(&notes.decisions, &packed.decisions, "text"),
            united(&notes.questions, &packed.questions, "q"),
            united(&notes.tags, &packed.srelay.tags, ""),
        ]
    }

    pub fn is_empty(&self) -> bool {
        let SessionNotes { topics, files, decisions, questions, tags, summary } = &self.notes;
        let stored = topics.len() + files.len() + decisions.len() + questions.len() + tags.len();
        self.messages.is_empty()
            && self.items.is_empty()
            && self.touches.is_empty()
            && self.lists().iter().map(Vec::len).sum::<usize>() <= stored
            && (summary.is_some() || self.packed.srelay.summary.is_none())
    }

    /// Also ends the session's quarantine, and withdraws its release: nobody has seen the new text.
    pub fn store(self, library: &Library, tokens: &mut SearchText) -> Result<()> {
        let Self { id, packed, .. } = self;
        let new = |message: &&super::packed::Message| {
            let super::packed::Message { seq, role, content, created_at } = (*message).clone();
            let search_text = tokens.of(&content);
            NewMessage { session_id: id.to_owned(), message: Message { seq, role, content, created_at }, search_text }
        };
        library.add_messages(&self.messages.iter().map(new).collect::<Vec<_>>())?;
        for (item, closed) in &self.items {
            let item_id = library.add_item(id, item)?;
            item.pinned.then(|| library.set_pinned(&item_id, true)).transpose()?;
            closed.map(|closure| library.set_closed(&item_id, Some(closure), None)).transpose()?;
        }
        self.touches.iter().try_for_each(|touch| library.add_touch(id, touch))?;
        packed.srelay.parent.iter().try_for_each(|parent| library.set_parent(id, parent))?;
        // A session that was put beside another under a new id is no longer that package.
        if let Some(envelope) = packed.srelay.handoff.as_ref().filter(|_| !packed.source_session_id.contains(BESIDE)) {
            carried::put(library, id, &packed.source_session_id, envelope)?;
        }

        let about = packed.title.iter().chain(&packed.topics).chain(&packed.srelay.tags);
        let meta_text = tokens.of(&about.map(String::as_str).collect::<Vec<_>>().join(" "));
        let description = Description {
            title: packed.title.as_deref().map(|title| (title, meta_text.as_str())),
            summary_rule: packed.summary_rule.as_deref(),
            user_summary: self.notes.summary.as_deref().or(packed.srelay.summary.as_deref()),
            lists: self.lists().map(Value::from),
            last_event_at: packed.last_event_at.as_deref().unwrap_or(&packed.created_at),
            content_hash: &packed.content_hash(),
        };
        library.describe_import(id, &description)?;
        library.set_admitted(id, false)?;
        library.end_quarantine(id)
    }
}
