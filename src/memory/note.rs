//! What a person or an agent writes into memory on purpose. It is stored as one of SessionRelay's notes, a session
//! with one message, so that both programs list and find it.

use std::path::Path;

use serde_json::{Value, json};

use super::correct::{self, Correction};
use crate::library::{Kind, Library, Message, NewItem, NewMessage, NewSession, Origin, Role, Touch, session_id};
use crate::project::Config;
use crate::text::{self, SearchText, redact};
use crate::{Error, Result, digest, time};

/// In UTF-16 units.
const LONGEST_RECORD: usize = 20_000;
const LONGEST_TITLE: usize = 120;

#[derive(Clone, Debug, Default)]
pub struct RecordOptions {
    /// A decision if not given.
    pub kind: Option<Kind>,
    pub pinned: bool,
    /// Items that this one replaces or answers, each by its id or by words of its own.
    pub supersedes: Vec<String>,
    pub tags: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Recorded {
    /// The items' ids, in the order given.
    pub ids: Vec<String>,
    pub session_id: String,
}

#[derive(Clone, Debug, Default)]
pub struct Note<'a> {
    pub title: &'a str,
    pub content: &'a str,
    pub tags: &'a [String],
    /// With none, the content is searched for decisions like any message.
    pub items: Vec<(Kind, &'a str)>,
    pub pinned: bool,
}

pub fn record(root: &Path, text: &str, options: &RecordOptions) -> Result<Recorded> {
    let text = text.trim();
    if text::one_line(text).is_empty() || text::utf16_len(text) > LONGEST_RECORD {
        return Err(Error::BadInput(format!("the text to record must have 1 to {LONGEST_RECORD} characters")));
    }
    let library = Library::writer(root)?;
    if !options.supersedes.is_empty() {
        digest::catch_up(&library, None)?;
    }
    library.write(|| {
        let old = options.supersedes.iter().map(|given| correct::find(&library, given, Correction::Supersede));
        let old = old.collect::<Result<Vec<_>>>()?.concat();
        let items = vec![(options.kind.unwrap_or(Kind::Decision), text)];
        // What replaces a pinned rule is as lasting as it was.
        let pinned = options.pinned || old.iter().any(|item| item.pinned);
        let recorded = add_note(&library, &Note { title: text, content: text, tags: &options.tags, items, pinned })?;
        correct::apply(&library, &old, Correction::Supersede, recorded.ids.first().map(String::as_str))?;
        Ok(recorded)
    })
}

/// Under what name and time a note is stored, and the files that it is about.
pub struct Filing<'a> {
    pub source: &'a str,
    pub id: &'a str,
    pub origin: &'a str,
    pub source_file: &'a str,
    pub at: &'a str,
    pub touches: &'a [Touch],
}

/// Redacts and stores a note, which can be found at once.
pub fn add_note(library: &Library, note: &Note) -> Result<Recorded> {
    let at = &time::now();
    library.write(|| {
        let id = &free_note_id(library, at)?;
        let filing = Filing { source: "note", id, origin: "manual", source_file: "mcp:save_note", at, touches: &[] };
        file_note(library, note, &filing)
    })
}

pub fn file_note(library: &Library, note: &Note, filing: &Filing) -> Result<Recorded> {
    let mut tokens = SearchText::default();
    let (now, content) = (filing.at.to_owned(), redact(note.content).into_owned());
    let title = text::utf16_prefix(&text::one_line(&redact(note.title)), LONGEST_TITLE).to_owned();
    let mut tags: Vec<String> =
        note.tags.iter().map(|tag| text::one_line(&redact(tag))).filter(|tag| !tag.is_empty()).collect();
    tags.dedup();
    let item = |&(kind, text): &(Kind, &str)| {
        let text = redact(text).into_owned();
        NewItem {
            fold: digest::fold_of(kind, &text),
            kind,
            text,
            at: now.clone(),
            pinned: note.pinned,
            origin: Origin::Recorded,
            seq: 1,
        }
    };
    let items: Vec<NewItem> = note.items.iter().map(item).collect();
    library.write(|| {
        let id = library.add_session(&NewSession {
            source: filing.source,
            source_session_id: filing.id,
            project_id: &library.project_id(&Config::load(library.root())?)?,
            origin: filing.origin,
            created_at: &now,
            source_file: filing.source_file,
            title: Some((&title, &tokens.of(&format!("{title} {}", tags.join(" "))))),
        })?;
        let search_text = tokens.of(&content);
        let message = Message { seq: 1, role: Role::User, content, created_at: Some(now.clone()) };
        library.add_messages(&[NewMessage { session_id: id.clone(), message, search_text }])?;
        let (questions, decisions): (Vec<_>, Vec<_>) = items.iter().partition(|item| item.kind == Kind::Question);
        let decisions: Value =
            decisions.iter().map(|it| json!({ "text": it.text, "seq": 1, "at": now, "kind": it.kind })).collect();
        let questions: Value =
            questions.iter().map(|it| json!({ "q": it.text, "seq": 1, "at": now, "unresolved": true })).collect();
        library.seal_note(&id, &tags, &decisions, &questions)?;
        let ids = items.iter().map(|item| library.add_item(&id, item)).collect::<Result<_>>()?;
        filing.touches.iter().try_for_each(|touch| library.add_touch(&id, touch))?;
        digest::session(library, &id)?;
        Ok(Recorded { ids, session_id: id })
    })
}

fn free_note_id(library: &Library, now: &str) -> Result<String> {
    let stamp: String = now.chars().filter(char::is_ascii_digit).take(14).collect();
    loop {
        let id = format!("note-{stamp}-{}", text::random_hex(4));
        if library.session(&session_id("note", &id))?.is_none() {
            return Ok(id);
        }
    }
}
