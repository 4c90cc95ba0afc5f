//! Merging a chunk's records with a session's rows, some of which SessionRelay may have written from the same lines.
//! Such a row is kept and cleaned if it is conversation, and removed if it is noise or a fork's copy. A row is only
//! ever touched when its text, or for a record that changes in place its number and time, proves that it came from the record at hand.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use foldhash::HashMap;

use super::prepare::Record;
use super::store::title_from;
use crate::Result;
use crate::library::{Library, Message, NewMessage, Role, Seen};
use crate::sources::{Echo, Entry, Identity};
use crate::text::{digest, find_secrets, redact};

pub struct Merge<'a> {
    library: &'a Library,
    id: &'a str,
    inherited_seq: i64,
    title: Option<&'a str>,
    /// A digest of `id`.
    pub session: i64,
    pub last_seq: i64,
    pub added: Vec<NewMessage>,
    pub repaired: u32,
    /// In lower case, those that the repaired rows held.
    pub secrets: Vec<String>,
    /// The session's title was made from text that is gone.
    pub lost_title: bool,
    /// The title that the person's first words of their own would make; a fork begins with its parent's.
    pub own_opening: Option<String>,
    /// Digests of the sessions whose messages were found copied into this one, and removed.
    pub copied_from: Vec<i64>,
}

/// Rows from a chunk's first record on. For a transcript that has only grown, there are none.
#[derive(Default)]
struct Rows {
    by_seq: BTreeMap<i64, Row>,
    by_time: HashMap<String, Vec<i64>>,
    /// The numbers of the rows that lie too far ahead to be loaded, or else each chunk of a long transcript would
    /// load all the rest of it.
    unloaded: Option<RangeInclusive<i64>>,
}

/// Text loaded beyond a chunk's last record, where a rewrite may have left its rows.
const LOOKAHEAD_BYTES: usize = 4 << 20;

struct Row {
    fingerprint: i64,
    at: Option<String>,
    is_matched: bool,
}

/// Blind to white space, which differs with how blocks were joined.
fn fingerprint(text: &str) -> i64 {
    digest(&[&text.split_whitespace().collect::<String>()])
}

impl Rows {
    fn load(library: &Library, id: &str, first_seq: i64, records: &[Record]) -> Result<Self> {
        let (mut rows, mut ahead, mut stopped_at) = (Self::default(), 0, None);
        let last_seq = records.last().map_or(first_seq, |last| last.entry.seq);
        library.scan_messages(id, first_seq, |Message { seq, content, created_at, .. }| {
            if ahead > LOOKAHEAD_BYTES {
                stopped_at = Some(seq);
                return false;
            }
            ahead += if seq > last_seq { content.len() } else { 0 };
            let at = created_at.as_deref().and_then(crate::time::parse_ms).map(crate::time::iso);
            rows.by_time.entry(at.clone().unwrap_or_default()).or_default().push(seq);
            rows.by_seq.insert(seq, Row { fingerprint: fingerprint(&content), at, is_matched: false });
            true
        })?;
        if let Some(from) = stopped_at {
            rows.unloaded = library.messages_until(id, i64::MAX, 1)?.pop().map(|last| from..=last.seq);
        }
        Ok(rows)
    }

    fn is_taken(&self, seq: i64) -> bool {
        self.by_seq.contains_key(&seq) || self.unloaded.as_ref().is_some_and(|unloaded| unloaded.contains(&seq))
    }

    /// The row that was made from this record: at its number, or with its time if the file has been rewritten since.
    fn take_match(&mut self, entry: &Entry) -> Option<i64> {
        let echoed = match &entry.echo {
            Echo::Other(echoed) => echoed,
            _ => &entry.text,
        };
        let same_time = entry.at.as_ref().and_then(|at| self.by_time.get(at)).into_iter().flatten();
        let mut prints = None;
        let seq = *[&entry.seq].into_iter().chain(same_time).find(|seq| {
            self.by_seq.get(seq).is_some_and(|row| {
                let prints = prints.get_or_insert_with(|| [fingerprint(echoed), fingerprint(&entry.text)]);
                let times_agree = row.at.is_none() || entry.at.is_none() || row.at == entry.at;
                !row.is_matched && times_agree && prints.contains(&row.fingerprint)
            })
        })?;
        self.by_seq.get_mut(&seq)?.is_matched = true;
        Some(seq)
    }

    /// The row that was made from an earlier text of this record: it has the same number and time.
    fn take_draft(&mut self, entry: &Entry) -> Option<i64> {
        let row = self.by_seq.get_mut(&entry.seq).filter(|row| row.at.is_some() && row.at == entry.at)?;
        (!std::mem::replace(&mut row.is_matched, true)).then_some(entry.seq)
    }
}

impl<'a> Merge<'a> {
    pub fn new(library: &'a Library, id: &'a str, last_seq: i64, inherited_seq: i64, title: Option<&'a str>) -> Self {
        let session = digest(&[id]);
        Self {
            library,
            id,
            inherited_seq,
            title,
            session,
            last_seq,
            added: Vec::new(),
            repaired: 0,
            secrets: Vec::new(),
            lost_title: false,
            own_opening: None,
            copied_from: Vec::new(),
        }
    }

    pub fn absorb(&mut self, records: Vec<Record>, session_exists: bool) -> Result<()> {
        let (library, id) = (self.library, self.id);
        let first_seq = records.first().filter(|_| session_exists).map(|first| first.entry.seq.min(self.last_seq + 1));
        let mut rows = first_seq.map(|first| Rows::load(library, id, first, &records)).transpose()?.unwrap_or_default();
        // What SessionRelay has read and holds no longer was archived, or read in mode `meta`. It stays out.
        let withheld_until = match self.inherited_seq {
            0 => -1,
            read => library.first_seq(id)?.map_or(read, |first_kept| read.min(first_kept - 1)),
        };

        let mut last_added = -1;
        for Record { entry, key, search_text } in records {
            let (is_revisable, is_echoed) =
                (matches!(entry.identity, Identity::Revisable(_)), entry.echo != Echo::Nothing);
            if let Some(place) = is_revisable.then(|| library.seen(key)).transpose()?.flatten() {
                rows.by_seq.entry(place.seq).and_modify(|row| row.is_matched = true);
                if !entry.text.is_empty() {
                    library.replace_message(id, place.seq, &entry.text, &search_text)?;
                }
                continue;
            }
            let stored = if is_revisable && !is_echoed { None } else { rows.take_match(&entry) };
            if entry.text.is_empty() {
                stored.map(|seq| self.remove(seq, &entry)).transpose()?;
                continue;
            }
            // A record that is filled in later keeps its own number, though others have been stored since.
            let keeps_number = is_revisable && is_echoed;
            let draft = (keeps_number && stored.is_none()).then(|| rows.take_draft(&entry)).flatten();
            let (stored, taken_until) = (stored.or(draft), if keeps_number { last_added } else { self.last_seq });
            let free_seq = || (entry.seq.max(taken_until + 1)..).find(|&seq| !rows.is_taken(seq));
            let seq = stored.or_else(free_seq).unwrap_or(entry.seq);
            let here = Seen { session: self.session, seq };
            let earlier = library.claim(key, here)?;
            let place = earlier.unwrap_or(here);
            if place.session == self.session {
                self.last_seq = self.last_seq.max(place.seq);
                if self.own_opening.is_none() && entry.role == Role::User {
                    self.own_opening = Some(title_from(&entry.text));
                }
            } else if stored.is_some() {
                self.copied_from.push(place.session);
                self.lost_title |= self.title.is_some_and(|title| title.trim() == title_from(&entry.text).trim());
            }
            let is_withheld = entry.seq <= withheld_until && (session_exists || is_echoed);
            if stored.is_some() && place != here {
                self.remove(seq, &entry)?;
            } else if draft.is_some() || stored.is_some() && entry.echo != Echo::Same {
                let changed = library.replace_message(id, place.seq, &entry.text, &search_text)?;
                self.note_repair(changed && draft.is_none(), &entry);
            } else if earlier.is_none() && stored.is_none() && !is_withheld {
                last_added = seq;
                let message = Message { seq, role: entry.role, content: entry.text, created_at: entry.at };
                self.added.push(NewMessage { session_id: id.to_owned(), message, search_text });
            }
        }
        Ok(())
    }

    fn remove(&mut self, seq: i64, entry: &Entry) -> Result<()> {
        self.note_repair(true, entry);
        self.library.remove_message(self.id, seq)
    }

    fn note_repair(&mut self, happened: bool, entry: &Entry) {
        self.repaired += u32::from(happened);
        if let (Echo::Other(echoed), true) = (&entry.echo, happened) {
            self.secrets.extend(find_secrets(echoed).into_iter().map(|it| echoed[it.range].to_ascii_lowercase()));
        }
        if let (Echo::Other(echoed), Some(title), true) = (&entry.echo, self.title, happened) {
            self.lost_title |= redact(&title_from(echoed)).trim() == title.trim();
        }
    }
}

/// Takes a Codex subagent's records out of its parent's session, where SessionRelay puts them. Returns how many.
pub fn remove_misfiled(library: &Library, parent_id: &str, records: &mut [Record]) -> Result<u32> {
    let mut rows = Rows::load(library, parent_id, records.first().map_or(i64::MAX, |first| first.entry.seq), records)?;
    let mut removed = 0;
    for Record { entry, .. } in records {
        // The parent's own row may say the same, but not at the same number and time.
        if rows.take_match(entry) == Some(entry.seq) {
            library.remove_message(parent_id, entry.seq)?;
            removed += 1;
        }
        entry.echo = Echo::Nothing;
    }
    Ok(removed)
}
