//! What the model is shown of one hit: the matching message, and its neighbours if there is room.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::Result;
use crate::library::{self, Library, Message};
use crate::search::Hit;
use crate::text::{one_line, redact, shorten, utf16_len};

/// Less of a neighbour than this says nothing.
const SHORTEST_NEIGHBOUR: usize = 100;
const NEIGHBOURS: usize = 2;
const MOST_CLOSED: usize = 5;
const LONGEST_LINE: usize = 200;

#[derive(Clone, Debug)]
pub struct Source {
    pub root: PathBuf,
    pub hit: Hit,
    /// Who said what, in order.
    excerpt: Vec<(&'static str, String)>,
    /// The decisions and questions in those messages that have been closed.
    closed: Vec<String>,
}

impl Source {
    pub(super) fn read(root: &Path, hit: &Hit, room: usize) -> Result<Self> {
        let library = library::reader(root)?;
        library.snapshot(|| {
            let messages = around(&library, hit, room)?;
            let items = library.items_of(&hit.session.id, i64::MIN)?.into_iter();
            let closed = items.filter(|item| item.closed.is_some() && messages.iter().any(|it| it.seq == item.seq));
            let closed = closed.take(MOST_CLOSED).map(|item| shorten(&item.text, LONGEST_LINE).into_owned()).collect();
            let about = (hit.seq == 0 || messages.is_empty()).then(|| ("title, tags and files", hit.snippet.clone()));
            let said = messages.into_iter().map(|message| (message.role.name(), message.content));
            Ok(Self {
                root: root.to_owned(),
                hit: hit.clone(),
                excerpt: about.into_iter().chain(said).collect(),
                closed,
            })
        })
    }

    pub(super) fn quoted(&self, number: usize) -> Value {
        let session = &self.hit.session;
        let at = session.last_event_at.as_ref().unwrap_or(&session.created_at);
        let mut quoted = json!({
            "number": number,
            "project": self.root.file_name().unwrap_or_default().to_string_lossy(),
            "title": shorten(session.title.as_deref().unwrap_or_default(), LONGEST_LINE),
            "date": at.get(..10),
            "excerpt": self.excerpt.iter().map(|(from, text)| json!({ "from": from, "text": text })).collect::<Value>(),
        });
        if !self.closed.is_empty() {
            quoted["noLongerStands"] = json!(self.closed);
        }
        quoted
    }
}

/// Redacted messages within `room`, in order. The match is served first, and then whatever is nearest to it.
fn around(library: &Library, hit: &Hit, mut room: usize) -> Result<Vec<Message>> {
    let mut later = Vec::new();
    library.scan_messages(&hit.session.id, hit.seq, |message| {
        later.push(message);
        later.len() <= NEIGHBOURS
    })?;
    let mut earlier = library.messages_until(&hit.session.id, hit.seq - 1, NEIGHBOURS)?;
    let mut later = later.into_iter();
    let mut nearest_first = Vec::from_iter(later.next());
    for _ in 0..NEIGHBOURS {
        nearest_first.extend(later.next().into_iter().chain(earlier.pop()));
    }
    let mut kept = Vec::new();
    for message in nearest_first {
        if room < SHORTEST_NEIGHBOUR {
            break;
        }
        let text = one_line(&redact(&message.content));
        let content = if kept.is_empty() {
            window(&text, &hit.snippet, room)
        } else {
            shorten(&text, (room / 2).max(SHORTEST_NEIGHBOUR)).into_owned()
        };
        room = room.saturating_sub(utf16_len(&content));
        kept.push(Message { content, ..message });
    }
    kept.sort_by_key(|message| message.seq);
    Ok(kept)
}

/// As much of `text` as fits, from a little before `snippet`.
fn window(text: &str, snippet: &str, room: usize) -> String {
    let found = text.find(snippet.trim_matches('…').trim()).filter(|_| utf16_len(text) > room);
    match text.floor_char_boundary(found.unwrap_or_default().saturating_sub(room / 3)) {
        0 => shorten(text, room).into_owned(),
        start => format!("…{}", shorten(&text[start..], room - 1)),
    }
}
