//! The work on a chunk that needs no library: redacting, bounding, identifying and tokenizing its messages.

use std::borrow::Cow;

use serde_json::Value;

use super::plan::{Cursor, Job};
use crate::library::{Stamp, Touch};
use crate::sources::{Chunk, Conversation, Echo, Entry, Identity};
use crate::text::{self, SearchText, redact, redact_owned};

/// In bytes. The rest of a longer message is left out, and the message says so.
pub const LONGEST_MESSAGE: usize = 4 << 20;
const CUT_MARK: &str = "\n[cut: the message was over 4 MiB]";

pub struct Prepared {
    pub(super) source: String,
    pub(super) locator: String,
    pub(super) conversation: Conversation,
    pub(super) records: Vec<Record>,
    /// Each with its identity.
    pub(super) touches: Vec<(i64, Touch)>,
    pub(super) bad_lines: u32,
    pub(super) cut_messages: u32,
    /// For conversations and messages that have no time of their own.
    pub(super) modified_ms: i64,
    pub(super) bookmark: Option<Bookmark>,
    pub(super) is_partial: bool,
}

pub(super) struct Bookmark {
    pub stamp: Stamp,
    pub cursor: Cursor,
    pub sessionrelay_cursor: Option<Value>,
}

pub(super) struct Record {
    pub entry: Entry,
    pub key: i64,
    pub search_text: String,
}

impl Prepared {
    /// A chunk that has no transcript to come back to. `locator` says where it came from.
    pub fn new(source: &str, locator: &str, chunk: Chunk, tokens: &mut SearchText) -> Self {
        let Chunk { mut conversation, entries, touches, bad_lines, is_partial, .. } = chunk;
        conversation.title = conversation.title.map(redact_owned);
        let touches = touches.into_iter().map(|(call, touch)| {
            // A long id is unique, and known again in a fork; `call_1` is neither.
            let scope = if call.len() >= 16 { "" } else { &conversation.id };
            let place = if call.len() >= 16 { String::new() } else { touch.seq.to_string() };
            (
                text::digest(&[source, scope, &place, &call, &touch.path]),
                Touch { path: redact_owned(touch.path), ..touch },
            )
        });
        Self {
            source: source.to_owned(),
            locator: locator.to_owned(),
            cut_messages: entries.iter().filter(|entry| entry.text.len() > LONGEST_MESSAGE).count() as u32,
            records: entries.into_iter().map(|entry| record(source, &conversation.id, entry, tokens)).collect(),
            touches: touches.collect(),
            conversation,
            bad_lines,
            modified_ms: crate::time::now_ms(),
            bookmark: None,
            is_partial,
        }
    }

    pub(super) fn from_transcript(job: &Job, cursor: &mut Cursor, mut chunk: Chunk, tokens: &mut SearchText) -> Self {
        cursor.position = chunk.position.take();
        cursor.foreign.append(&mut chunk.foreign);
        // Only a transcript that was read to its end may be passed over next time.
        let stamp = if chunk.is_partial { Stamp::default() } else { job.transcript.stamp };
        let bookmark =
            Bookmark { stamp, cursor: cursor.clone(), sessionrelay_cursor: chunk.sessionrelay_cursor.take() };
        let prepared = Self::new(job.source.id(), &job.transcript.locator, chunk, tokens);
        Self { bookmark: Some(bookmark), modified_ms: job.transcript.modified_ms, ..prepared }
    }

    /// Roughly how much there is to write.
    pub(super) fn bytes(&self) -> usize {
        1000 + 100 * self.touches.len() + self.records.iter().map(|record| 100 + record.entry.text.len()).sum::<usize>()
    }
}

fn record(source: &str, conversation: &str, mut entry: Entry, tokens: &mut SearchText) -> Record {
    // The text is part of the identity so that a client that reuses ids loses nothing. It is taken before redaction,
    // whose rules may change.
    let key = match &entry.identity {
        Identity::Id(id) => text::digest(&[source, id, &entry.text]),
        Identity::Revisable(id) => text::digest(&[source, conversation, id]),
        Identity::None => {
            let when = entry.at.clone().unwrap_or_else(|| entry.seq.to_string());
            text::digest(&[source, conversation, &when, entry.role.name(), &entry.text])
        }
    };
    let mut clean = redact(&entry.text);
    if clean.len() > LONGEST_MESSAGE {
        clean = format!("{}{CUT_MARK}", &clean[..clean.floor_char_boundary(LONGEST_MESSAGE)]).into();
    }
    if let Cow::Owned(clean) = clean {
        let raw = std::mem::replace(&mut entry.text, clean);
        if entry.echo == Echo::Same {
            entry.echo = Echo::Other(raw);
        }
    }
    Record { search_text: tokens.of(&entry.text), key, entry }
}
