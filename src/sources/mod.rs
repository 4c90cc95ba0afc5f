//! Each client's history as one common stream.
//!
//! A [`Source`] lists its [`Transcript`]s cheaply and reads one from a saved position into [`Chunk`]s of [`Entry`]s
//! and file touches. Sources know nothing of the library. To add one, write its file and name it in [`SOURCES`].

mod calls;
mod claude_code;
mod codex;
mod collector;
mod dsh;
mod editor;
pub(crate) mod json;
mod lines;
mod listing;
pub mod noise;
mod qoder;
mod trae;
mod zcode;

use std::collections::BTreeSet;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use serde_json::Value;
use serde_json::value::RawValue;

pub use lines::LONGEST_LINE;

use crate::library::{Role, Stamp, Touch, log_file};
use crate::project::{Config, Places, Territory};
use crate::{Result, files};
use listing::files_below;

pub const SOURCES: &[&dyn Source] =
    &[&claude_code::ClaudeCode, &codex::Codex, &dsh::Dsh, &zcode::ZCode, &qoder::Qoder, &trae::Trae];

pub trait Source: Sync {
    /// As stored in `sessions.source`.
    fn id(&self) -> &'static str;

    /// The files or folders where the client keeps its history.
    fn locations(&self, context: &Context) -> Vec<PathBuf>;

    /// Every transcript that could hold some of the project's records. This runs on each sync, so it must be cheap.
    fn discover(&self, context: &Context) -> Result<Vec<Transcript>>;

    /// Reads from `position` (null at first) to the end, or until `emit` answers `false`.
    fn read(&self, context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()>;

    /// For a client that keeps all its transcripts in one file: that file. While it is unchanged, none is looked for.
    fn store(&self, _context: &Context) -> Option<Transcript> {
        None
    }

    /// The last record before SessionRelay's `cursor`, for a client whose cursor does not say.
    fn last_seq_at(&self, _context: &Context, _transcript: &Transcript, _cursor: &Value) -> Option<i64> {
        None
    }

    /// For a client whose forks repeat their parent: what a family shares, and when this member began.
    fn lineage(&self, _transcript: &Transcript) -> Option<(String, String)> {
        None
    }
}

pub type Emit<'a> = &'a mut dyn FnMut(Chunk) -> bool;

pub struct Context<'a> {
    pub places: &'a Places,
    pub config: &'a Config,
    pub root: &'a Path,
    pub territory: &'a Territory,
}

impl Context<'_> {
    /// A store named by SessionRelay's environment variable or its key under `capture`.
    fn overridden(&self, variable: &str, key: &str) -> Option<PathBuf> {
        self.places.variable(variable).or_else(|| self.config.source_location(key))
    }
}

#[derive(Clone, Debug)]
pub struct Transcript {
    /// The file's path, or whatever SessionRelay keeps in `source_file` for this client.
    pub locator: String,
    pub stamp: Stamp,
    pub modified_ms: i64,
    /// Its place suggests another project, so it can wait.
    pub elsewhere: bool,
}

impl Transcript {
    fn of_file(path: PathBuf, metadata: &Metadata) -> Self {
        let stamp = Stamp { size: metadata.len() as i64, changed: files::modified_ns(metadata) };
        let locator = path.into_os_string().into_string().unwrap_or_else(|path| path.to_string_lossy().into_owned());
        Self { locator, stamp, modified_ms: stamp.changed / 1_000_000, elsewhere: false }
    }

    /// A SQLite store, with a stamp that covers its log, where recent changes are. `None` if there is no such file.
    fn of_store(file: &Path) -> Option<Self> {
        let mut store = Self::of_file(file.to_owned(), &fs::metadata(file).ok().filter(Metadata::is_file)?);
        if let Some(log) = fs::metadata(log_file(file)).ok().filter(|log| log.len() > 0) {
            store.stamp.size += log.len() as i64;
            store.stamp.changed = store.stamp.changed.max(files::modified_ns(&log));
            store.modified_ms = store.stamp.changed / 1_000_000;
        }
        Some(store)
    }
}

/// A stretch of one transcript, which is stored in one transaction with the position after it.
#[derive(Debug, Default)]
pub struct Chunk {
    pub conversation: Conversation,
    pub entries: Vec<Entry>,
    /// Each with the id of its tool call.
    pub touches: Vec<(String, Touch)>,
    pub bad_lines: u32,
    pub position: Value,
    /// SessionRelay's cursor for the same place, if it reads this transcript.
    pub sessionrelay_cursor: Option<Value>,
    /// Working directories whose records were left out as another project's.
    pub foreign: BTreeSet<String>,
    /// More chunks follow.
    pub is_partial: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Conversation {
    /// The client's id, as in `sessions.source_session_id`.
    pub id: String,
    pub title: Option<String>,
    pub started_at: Option<String>,
    /// For a subagent, the conversation that started it.
    pub parent: Option<String>,
    /// The conversation that SessionRelay files these records under, where that is another.
    pub misfiled_under: Option<String>,
}

/// One record that holds text.
#[derive(Clone, Debug)]
pub struct Entry {
    /// The number that SessionRelay gives the record.
    pub seq: i64,
    pub at: Option<String>,
    pub role: Role,
    /// What the person or the agent said. Empty if the record is only noise.
    pub text: String,
    pub identity: Identity,
    pub echo: Echo,
}

/// How a message is known again after a fork, a rewrite or a second reading.
#[derive(Clone, Debug)]
pub enum Identity {
    /// The client's id, which a fork's copy shares.
    Id(String),
    /// The client's id within this conversation, for a client that edits messages in place.
    Revisable(String),
    /// There is no id, so its time (or else its number) must do.
    None,
}

/// What SessionRelay stores for a record, so that its row can be recognised and repaired.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Echo {
    Nothing,
    Same,
    Other(String),
}

/// The files that one tool call touches, for a hook that is told of the call.
pub fn touches_of_call(territory: &Territory, cwd: &str, tool: &str, input: Option<&RawValue>) -> Vec<Touch> {
    let mut out = collector::Collector::new(territory);
    out.enter(cwd, false);
    calls::Calls::default().call(&mut out, "", tool, input);
    out.take().touches.into_iter().map(|(_, touch)| touch).collect()
}
