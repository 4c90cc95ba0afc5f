//! What is new in one session, on its way from the library through analysis and back.

use std::mem::take;

use super::findings::Findings;
use super::profile::{self, Profile};
use crate::extract::CONTEXT;
use crate::index::Builder;
use crate::library::{Document, Kind, Library, Message, Role, Session, SessionNotes, Stale};
use crate::text::{is_han, redact_owned};
use crate::{Result, time};

pub struct Work {
    session: Session,
    notes: SessionNotes,
    document: Document,
    /// The last few messages that were digested before, then from `first_new` on the new ones.
    messages: Vec<Message>,
    first_new: usize,
    /// The message to go on from, if not all fitted.
    rest_from: Option<i64>,
    touched: Vec<String>,
    findings: Findings,
    profile: Option<Profile>,
    pub bytes: usize,
}

impl Work {
    pub fn load(library: &Library, stale: &Stale, most_bytes: usize) -> Result<Option<Self>> {
        let id = &stale.session_id;
        library.mark_fresh(id)?;
        let Some(mut session) = library.session(id)? else {
            // The key would cascade, but not in an overlay.
            return library.remove_document(id).map(|()| None);
        };
        if session.origin == "imported" {
            // The row does not show an imported subagent, or a quarantine of SessionRelay's.
            session.origin = library.parent_of(id)?.map_or(session.origin, |_| "workflow".into());
            if library.provenance(id)?.is_quarantined && library.first_seq(id)?.is_none() {
                session.state = "quarantine".into();
            }
        }
        let appendable = library.document(id)?.filter(|document| stale.from_seq > document.last_seq);
        let mut document = appendable.map_or_else(|| library.restart_document(id), Ok)?;

        let mut messages = library.messages_until(id, document.last_seq, 2 * CONTEXT)?;
        let (first_new, mut bytes, mut rest_from) = (messages.len(), 1000, None);
        library.scan_messages(id, document.last_seq + 1, |message| {
            rest_from = (bytes > most_bytes).then_some(message.seq);
            bytes += message.content.len() + 50;
            messages.extend(rest_from.is_none().then_some(message));
            rest_from.is_none()
        })?;
        let touches = library.touches(id, document.last_touch)?;
        document.last_touch = touches.last().map_or(document.last_touch, |(number, _)| *number);

        // An item depends on its neighbours, so the last few old messages are judged again, with theirs as context.
        let first_judged = if first_new == 2 * CONTEXT { CONTEXT } else { 0 };
        let is_young = document.lengths.len() <= profile::MESSAGES && messages.len() > first_new;
        Ok(Some(Self {
            findings: Findings::load(
                library,
                &session,
                first_judged,
                messages.get(first_judged).map(|first| first.seq),
            )?,
            profile: is_young.then(|| Profile::load(library, id)).transpose()?,
            notes: library.session_notes(id)?,
            touched: touches.into_iter().map(|(_, touch)| touch.path).collect(),
            session,
            document,
            messages,
            first_new,
            rest_from,
            bytes,
        }))
    }

    pub fn document_id(&self) -> u32 {
        self.document.id
    }

    /// Needs no library, so it can run on any thread.
    pub fn analyse(&mut self, builder: &mut Builder) {
        for message in &mut self.messages {
            message.content = redact_owned(take(&mut message.content));
        }
        self.findings.find(&self.session, &self.notes, &self.messages);
        if let Some(profile) = &mut self.profile {
            profile.analyse();
        }
        self.index_header(builder);
        self.index_messages(builder);
        self.messages = Vec::new();
    }

    fn index_header(&mut self, builder: &mut Builder) {
        let Self { session, notes, document, .. } = self;
        let mut header = take(&mut self.touched);
        if document.lengths.is_empty() {
            // A title made from the first message would only count its words twice.
            let opening = self.messages.iter().find(|message| message.role == Role::User);
            let is_opening =
                |title: &&String| opening.is_some_and(|message| message.content.starts_with(title.as_str()));
            let is_quarantined = session.state == "quarantine";
            header.extend(session.title.as_ref().filter(|title| !is_opening(title) && !is_quarantined).cloned());
            header.extend(notes.tags.iter().chain(&notes.summary).cloned());
            if self.messages.is_empty() && !is_quarantined {
                header
                    .extend(self.findings.texts().map(|(_, text)| text.to_owned()).chain(notes.topics.iter().cloned()));
            }
            document.lengths.push(0);
            document.first_ms = time::parse_ms(&session.created_at).unwrap_or_default();
            document.is_subagent = session.is_subagent();
        }
        document.last_ms = session.last_event_at.as_deref().and_then(time::parse_ms).unwrap_or(document.first_ms);
        let (length, code) = builder.add(document.id, 0, &header.join("\n"));
        document.length += length;
        document.lengths[0] = f32::from(document.lengths[0]).hypot(code.into()) as u8;
        for (_, text) in self.findings.texts().filter(|(kind, _)| *kind != Kind::Question) {
            builder.add_decision(document.id, text);
        }
    }

    fn index_messages(&mut self, builder: &mut Builder) {
        let document = &mut self.document;
        for message in &self.messages[self.first_new..] {
            let (length, code) = builder.add(document.id, document.lengths.len() as u32, &message.content);
            document.length = document.length.saturating_add(length);
            document.lengths.push(code);
            document.last_seq = message.seq;
            if message.role == Role::User {
                // Chinese is full of English names, so a little of it is enough.
                let start = || message.content.chars().take(200);
                let is_chinese = 8 * start().filter(|&c| is_han(c)).count() > start().count();
                document.chinese_lead += if is_chinese { 1 } else { -1 };
            }
        }
        let first_at = self.messages.first().and_then(|first| time::parse_ms(first.created_at.as_deref()?));
        document.first_ms = document.first_ms.min(first_at.unwrap_or(i64::MAX));
    }

    pub fn save(self, library: &Library) -> Result<()> {
        let id = &self.session.id;
        library.update_document(&self.document)?;
        self.findings.save(library, id)?;
        if let Some(profile) = self.profile {
            library.set_profile(id, &profile.topics, &profile.files)?;
        }
        self.rest_from.map_or(Ok(()), |seq| library.mark_stale(id, Some(seq)))
    }
}
