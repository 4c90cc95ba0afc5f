//! Reading what the library holds: its conversations, their messages, and its totals.

use std::path::{Path, PathBuf};

use crate::library::{self, Counts, Filter, Message, Role, Session};
use crate::project::{Config, Lang, Mode, library_file};
use crate::text::{self, redact_owned};
use crate::trust::Withheld;
use crate::{Error, Result};

/// In UTF-16 units of text, so that a huge conversation cannot exhaust a host's memory.
pub const DEFAULT_SHOW_CHARS: usize = 16 << 20;

/// Most recently active first.
pub fn list(root: &Path, filter: &Filter, limit: Option<usize>) -> Result<Vec<Session>> {
    let needs_digest = !filter.topics.is_empty() || !filter.files.is_empty();
    if needs_digest { crate::digest::fresh(root) } else { library::reader(root) }?.sessions(filter, limit)
}

#[derive(Clone, Debug, Default)]
pub struct ShowOptions {
    /// The first and last `seq` to show.
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub role: Option<Role>,
    /// At most this many messages, this much text in all, and this much of each.
    pub limit: Option<usize>,
    pub max_chars: Option<usize>,
    pub max_message_chars: Option<usize>,
}

impl ShowOptions {
    /// Takes `from` and `to` from `a:b`, `a:`, `:b` or a single number.
    pub fn with_range(self, range: &str) -> Result<Self> {
        let bound = |text: &str| {
            let invalid = |_| Error::BadInput(format!("`{range}` is not a range; write it as 10:40, 10: or :40"));
            Some(text.trim()).filter(|text| !text.is_empty()).map(|text| text.parse().map_err(invalid)).transpose()
        };
        let (from, to) = range.split_once([':', '：']).unwrap_or((range, range));
        Ok(Self { from: bound(from)?, to: bound(to)?, ..self })
    }
}

#[derive(Clone, Debug)]
pub struct Shown {
    pub session: Session,
    pub messages: Vec<Message>,
    /// Some message in the range was left out or shortened.
    pub truncated: bool,
    /// The `seq` to go on from, if messages were left out.
    pub next: Option<i64>,
}

/// A session's messages, by its id or a unique start of it.
pub fn show(root: &Path, id: &str, options: &ShowOptions) -> Result<Shown> {
    let library = library::reader(root)?;
    library.snapshot(|| {
        let mut shown =
            Shown { session: library.find_session(id)?, messages: Vec::new(), truncated: false, next: None };
        let mut room = options.max_chars.unwrap_or(DEFAULT_SHOW_CHARS);
        library.scan_messages(&shown.session.id, options.from.unwrap_or(i64::MIN), |mut message| {
            if options.to.is_some_and(|to| message.seq > to) {
                return false;
            }
            if options.role.is_some_and(|role| role != message.role) {
                return true;
            }
            message.content = redact_owned(message.content);
            let whole = text::utf16_len(&message.content);
            let length = whole.min(options.max_message_chars.unwrap_or(usize::MAX));
            if Some(shown.messages.len()) == options.limit || length > room && !shown.messages.is_empty() {
                (shown.truncated, shown.next) = (true, Some(message.seq));
                return false;
            }
            if length.min(room) < whole {
                message.content = text::shorten(&message.content, length.min(room)).into_owned();
                shown.truncated = true;
            }
            room = room.saturating_sub(length);
            shown.messages.push(message);
            true
        })?;
        Ok(shown)
    })
}

#[derive(Clone, Debug)]
pub struct Status {
    pub root: PathBuf,
    pub project_id: String,
    pub mode: Mode,
    pub counts: Counts,
    pub bytes: u64,
    pub recent: Vec<Session>,
    pub withheld: Option<Withheld>,
}

impl Status {
    /// The total, then each state that has any.
    pub fn sessions_by_state(&self) -> serde_json::Map<String, serde_json::Value> {
        let total = ("total".to_owned(), self.counts.by_state.values().sum());
        [total].into_iter().chain(self.counts.by_state.clone()).map(|(state, count)| (state, count.into())).collect()
    }

    pub fn megabytes(&self) -> f64 {
        (self.bytes as f64 / 1_048_576.0 * 100.0).round() / 100.0
    }

    pub fn why_brief_is_empty(&self) -> String {
        if let Some(withheld) = &self.withheld {
            return withheld.notice(Lang::En);
        }
        let reason = match self.mode {
            Mode::Off => "capture is off; `srelay mode full` turns it on",
            Mode::Meta => "mode `meta` keeps no message text; `srelay mode full` does",
            Mode::Full if self.recent.is_empty() => {
                "no conversation has been captured; run `srelay sync`, then `srelay doctor`"
            }
            Mode::Full => {
                "no decision or open question has been found in the conversations so far; `srelay record` adds one"
            }
        };
        reason.into()
    }
}

pub fn status(root: &Path) -> Result<Status> {
    let library = library::reader(root)?;
    let (config, file) = (Config::load(library.root())?, library_file(library.root()));
    Ok(Status {
        root: library.root().to_owned(),
        project_id: library.project_id(&config)?,
        mode: config.mode()?,
        counts: library.counts()?,
        withheld: Withheld::of(&library)?,
        bytes: file.metadata().map_err(Error::io(&file))?.len(),
        recent: library.sessions(&Filter::default(), Some(3))?,
    })
}
