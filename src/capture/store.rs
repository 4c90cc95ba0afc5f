//! Writing prepared chunks, each in the same transaction as its cursor.

use foldhash::{HashMap, HashSet};
use serde_json::json;

use super::merge::{self, Merge};
use super::prepare::Prepared;
use super::{Choice, IgnoreRules, SyncReport, lifecycle};
use crate::library::{Library, NewMessage, NewSession, Role, Seen, Session, session_id};
use crate::project::{Config, Mode};
use crate::text::{self, SearchText};
use crate::{Result, time};

const TITLE_LENGTH: usize = 60;

pub struct Store<'a> {
    pub library: &'a Library,
    pub mode: Mode,
    pub rules: IgnoreRules,
    pub report: SyncReport,
    /// Any other conversation is left unread, for a later sync.
    pub(super) choice: Option<Choice>,
    project_id: String,
    tokens: SearchText,
    /// Messages that wait to be added in one statement, and their sessions.
    waiting: Vec<NewMessage>,
    waiting_sessions: HashSet<String>,
    /// What earlier chunks of this sync found out, by locator: the last `seq` given, and whether it is blocked.
    earlier: HashMap<String, (i64, bool)>,
    /// SessionRelay had stored a fork of a forgotten conversation, with its messages.
    held_forgotten_text: bool,
}

/// A title as SessionRelay makes one from a first message.
pub(super) fn title_from(message: &str) -> String {
    let start = &message[..message.floor_char_boundary(4096)];
    text::utf16_prefix(&text::one_line(start), TITLE_LENGTH).to_owned()
}

impl<'a> Store<'a> {
    pub fn new(library: &'a Library, config: &Config) -> Result<Self> {
        let mode = config.mode()?;
        Ok(Self {
            library,
            mode,
            rules: IgnoreRules::load(library.root())?,
            report: SyncReport { mode: mode.name(), ..SyncReport::default() },
            choice: None,
            project_id: library.project_id(config)?,
            tokens: SearchText::default(),
            waiting: Vec::new(),
            waiting_sessions: HashSet::default(),
            earlier: HashMap::default(),
            held_forgotten_text: false,
        })
    }

    /// One transaction for all of `chunks`.
    pub fn write(&mut self, chunks: Vec<Prepared>) -> Result<()> {
        if chunks.is_empty() {
            return Ok(());
        }
        let library = self.library;
        library.write(|| {
            chunks.into_iter().try_for_each(|chunk| self.write_chunk(chunk))?;
            self.add_waiting()?;
            if self.held_forgotten_text {
                library.clear_index()?;
                library.request_wipe()?;
            }
            Ok(())
        })?;
        if std::mem::take(&mut self.held_forgotten_text) { library.resume_wipe() } else { Ok(()) }
    }

    fn add_waiting(&mut self) -> Result<()> {
        self.waiting_sessions.clear();
        let waiting = std::mem::take(&mut self.waiting);
        if waiting.is_empty() { Ok(()) } else { self.library.add_messages(&waiting) }
    }

    fn write_chunk(&mut self, mut chunk: Prepared) -> Result<()> {
        let ids = || [&chunk.conversation.id].into_iter().chain(&chunk.conversation.parent);
        if self.choice.as_ref().is_some_and(|choice| !ids().any(|id| choice.takes(id))) {
            return Ok(());
        }
        let mut bookmark = chunk.bookmark.take();
        let cursor = bookmark.as_ref().map(|bookmark| &bookmark.cursor);
        let saved = cursor.map_or((0, false), |cursor| (cursor.last_seq, cursor.blocked));
        let (mut last_seq, mut blocked) = self.earlier.remove(&chunk.locator).unwrap_or(saved);
        if !chunk.conversation.id.is_empty() && !blocked {
            let id = session_id(&chunk.source, &chunk.conversation.id);
            let session = self.library.session(&id)?;
            blocked = self.is_blocked(&chunk, session.as_ref())?;
            if blocked {
                self.report.blocked += 1;
            } else {
                let inherited_seq = cursor.map_or(0, |cursor| cursor.inherited_seq);
                last_seq = self.write_conversation(&id, session, &mut chunk, last_seq, inherited_seq)?;
            }
        }
        if blocked && self.library.is_forgotten(&chunk.source, &chunk.conversation.id)? {
            self.keep_out_of_forks(&chunk)?;
        }
        self.report_faults(&chunk);
        if let Some(bookmark) = &mut bookmark {
            (bookmark.cursor.last_seq, bookmark.cursor.blocked) = (last_seq, blocked);
            if blocked {
                // The position can hold a title, which is just what a rule may be there to keep out.
                bookmark.cursor.position.take();
            } else if !chunk.is_partial {
                bookmark.cursor.inherited_seq = 0;
            }
            self.library.set_cursor(
                &chunk.source,
                &chunk.locator,
                bookmark.stamp,
                &json!(bookmark.cursor).to_string(),
            )?;
            if let Some(theirs) = &bookmark.sessionrelay_cursor {
                self.library.set_sessionrelay_cursor(
                    &chunk.source,
                    &chunk.locator,
                    &theirs.to_string(),
                    chunk.bad_lines,
                )?;
            }
        }
        if chunk.is_partial {
            self.earlier.insert(chunk.locator, (last_seq, blocked));
        }
        Ok(())
    }

    /// Claims a forgotten conversation's messages, also those that came later, so that no fork brings them in.
    fn keep_out_of_forks(&self, chunk: &Prepared) -> Result<()> {
        let session = text::digest(&[&session_id(&chunk.source, &chunk.conversation.id)]);
        let messages = chunk.records.iter().map(|record| (record.key, record.entry.seq));
        let mut all = messages.chain(chunk.touches.iter().map(|(key, touch)| (*key, touch.seq)));
        all.try_for_each(|(key, seq)| self.library.claim(key, Seen { session, seq }).map(drop))
    }

    fn report_faults(&mut self, chunk: &Prepared) {
        let Prepared { locator, bad_lines, cut_messages, .. } = chunk;
        self.report.bad_lines += bad_lines;
        if *bad_lines > 0 {
            self.report.warnings.push(format!("{locator}: skipped {bad_lines} damaged or overlong line(s)"));
        }
        if *cut_messages > 0 {
            self.report.warnings.push(format!("{locator}: cut {cut_messages} message(s) at 4 MiB"));
        }
    }

    /// A subagent shares the fate of the conversation that started it.
    fn is_blocked(&self, chunk: &Prepared, session: Option<&Session>) -> Result<bool> {
        let Prepared { source, locator, conversation, .. } = chunk;
        for id in [&conversation.id].into_iter().chain(&conversation.parent) {
            if self.rules.blocks_session(source, id) || self.library.is_forgotten(source, id)? {
                return Ok(true);
            }
        }
        let stored_title = session.and_then(|session| session.title.clone());
        let opening = stored_title.or_else(|| first_words(chunk).map(title_from));
        Ok(self.rules.blocks_path(locator)
            || opening.iter().chain(&conversation.title).any(|title| self.rules.blocks_title(title)))
    }

    /// Returns the last `seq` given.
    fn write_conversation(
        &mut self,
        id: &str,
        session: Option<Session>,
        chunk: &mut Prepared,
        last_seq: i64,
        inherited_seq: i64,
    ) -> Result<i64> {
        let library = self.library;
        let misfiled = chunk.conversation.misfiled_under.as_ref().map(|other| session_id(&chunk.source, other));
        if self.waiting_sessions.contains(id) || misfiled.is_some() {
            self.add_waiting()?;
        }
        if let Some(other) = misfiled {
            self.report.repaired += merge::remove_misfiled(library, &other, &mut chunk.records)?;
        }
        let opening = first_words(chunk).filter(|_| chunk.conversation.parent.is_some()).map(title_from);
        let stored_title = session.as_ref().and_then(|session| session.title.as_deref());
        let mut merge = Merge::new(library, id, last_seq, inherited_seq, stored_title);
        merge.absorb(std::mem::take(&mut chunk.records), session.is_some())?;
        let mut touches = Vec::new();
        for (key, touch) in chunk.touches.drain(..).filter(|_| self.mode == Mode::Full) {
            if library.claim(key, Seen { session: merge.session, seq: touch.seq })?.is_none() {
                touches.push(touch);
            }
        }
        let Merge { added, repaired, secrets, lost_title, last_seq, own_opening, copied_from, .. } = merge;
        if session.is_none() && added.is_empty() && touches.is_empty() {
            return Ok(last_seq);
        }

        let modified_at = time::iso(chunk.modified_ms);
        let times = || added.iter().filter_map(|new| new.message.created_at.as_deref());
        let first_at =
            chunk.conversation.started_at.as_deref().into_iter().chain(times()).min().unwrap_or(&modified_at);
        let title =
            chunk.conversation.title.as_deref().map(|title| text::shorten(&text::one_line(title), 200).into_owned());
        let title = match &session {
            None => title.or(own_opening).or(opening),
            Some(_) if lost_title => title.or(self.stored_opening(id)?).or(own_opening),
            Some(session) => title.or(session.title.clone()).or(own_opening),
        };
        let meta_text = title.as_ref().map(|title| self.tokens.of(title));
        let title = title.as_deref().zip(meta_text.as_deref());
        match &session {
            None => self.add_session(chunk, first_at, title)?,
            Some(session) if lost_title || session.title.as_deref() != title.unzip().0 => {
                // Its tags and summary must stay findable under the new title.
                let title = title.unzip().0;
                let meta_text = lifecycle::meta_text(title, &library.session_notes(id)?, &mut self.tokens);
                library.set_title(id, title.zip(Some(&meta_text)))?
            }
            Some(_) => {}
        }
        if !copied_from.is_empty() {
            library.drop_derived_columns(id)?;
            self.held_forgotten_text |=
                library.tombstoned_ids()?.iter().any(|id| copied_from.contains(&text::digest(&[id])));
        }
        if repaired > 0 {
            library.scrub_session(id, &secrets, &mut self.tokens)?;
        }
        touches.iter().try_for_each(|touch| library.add_touch(id, touch))?;
        if !touches.is_empty() {
            library.mark_stale(id, None)?;
        }
        if !added.is_empty() {
            library.note_activity(id, added.len() as u32, first_at, times().max().unwrap_or(&modified_at))?;
            self.report.resumed += u32::from(session.is_some_and(|session| session.state != "active"));
        }
        self.report.repaired += repaired;
        self.report.new_messages += added.len() as u32;
        if self.mode == Mode::Full {
            self.waiting_sessions.insert(id.to_owned());
            self.waiting.extend(added);
        }
        Ok(last_seq)
    }

    fn stored_opening(&self, id: &str) -> Result<Option<String>> {
        let mut opening = None;
        self.library.scan_messages(id, i64::MIN, |message| {
            opening = (message.role == Role::User).then(|| title_from(&message.content));
            opening.is_none()
        })?;
        Ok(opening)
    }

    fn add_session(&mut self, chunk: &Prepared, created_at: &str, title: Option<(&str, &str)>) -> Result<()> {
        let Prepared { source, locator, conversation, .. } = chunk;
        let id = self.library.add_session(&NewSession {
            source,
            source_session_id: &conversation.id,
            project_id: &self.project_id,
            origin: if conversation.parent.is_some() { "workflow" } else { "auto" },
            created_at,
            source_file: locator,
            title,
        })?;
        self.report.new_sessions += 1;
        conversation.parent.iter().try_for_each(|parent| self.library.set_parent(&id, &session_id(source, parent)))
    }
}

/// The person's first message, or a subagent's own.
fn first_words(chunk: &Prepared) -> Option<&str> {
    let speaker = if chunk.conversation.parent.is_some() { Role::Assistant } else { Role::User };
    let entries = chunk.records.iter().map(|record| &record.entry);
    entries.filter(|entry| entry.role == speaker).map(|entry| entry.text.as_str()).find(|text| !text.is_empty())
}
