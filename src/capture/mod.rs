//! Sources into the library, incrementally.
//!
//! [`sync`] lists the transcripts that changed (`plan`), reads and tokenizes them on other threads (`prepare`), and
//! writes each chunk with its cursor (`store`), repairing what SessionRelay stored first (`merge`).

mod glance;
mod ignore_rules;
mod ingest;
pub mod lifecycle;
mod merge;
mod plan;
mod prepare;
mod settled;
mod store;
mod survey;

use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde::Serialize;

pub use glance::catch_up;
pub use ignore_rules::{IGNORE_FILE, IgnoreRules};
pub use ingest::{Ingested, LARGEST_INGEST, ingest, read_conversation};
pub use plan::{check_sources, remember_roots};
pub use prepare::{LONGEST_MESSAGE, Prepared};
pub use store::Store;
pub use survey::{SourceSurvey, survey};

use crate::library::Library;
use crate::project::{Config, Mode, Places, counters, memory_folder, protect_memory_folder, registry};
use crate::sources::Context;
use crate::text::SearchText;
use crate::{Error, Result, digest, files, process};
use plan::Job;

/// Text written in one transaction: enough to be efficient, and little enough not to keep other writers waiting.
const BATCH_BYTES: usize = 4 << 20;
/// Text after which the index catches up, so that a long backfill feeds the brief as it goes.
const DIGEST_BYTES: usize = 28 << 20;
/// Input below which a sync is not worth tuning for.
const BULK_BYTES: u64 = 8 << 20;

#[derive(Clone, Debug, Default)]
pub struct SyncOptions {
    /// Only these sources; all if empty.
    pub sources: Vec<String>,
    /// Only transcripts changed after this time, in epoch milliseconds. A later sync takes the rest.
    pub changed_after_ms: Option<i64>,
    /// Stop at about this time, newest transcripts first, and do not wait for another sync.
    pub budget: Option<Duration>,
    /// Only these conversations, with their text, whatever the capture mode.
    pub by_hand: Option<Choice>,
}

/// Conversations by the client's id for them, or by a part of it.
#[derive(Clone, Debug)]
pub struct Choice {
    pub id: String,
    pub is_whole: bool,
}

impl Choice {
    pub fn takes(&self, id: &str) -> bool {
        if self.is_whole { id == self.id } else { id.contains(&self.id) }
    }
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SyncReport {
    pub mode: &'static str,
    /// Transcripts known to hold some of this project's conversations.
    pub discovered: u32,
    pub new_sessions: u32,
    pub new_messages: u32,
    /// Finished conversations that went on.
    pub resumed: u32,
    pub bad_lines: u32,
    /// Conversations kept out by an ignore rule or because they were forgotten.
    pub blocked: u32,
    /// Rows of SessionRelay's that lost noise or secrets.
    pub repaired: u32,
    pub warnings: Vec<String>,
    pub judge: lifecycle::Judged,
    /// `false` if the budget ran out first.
    pub complete: bool,
    /// The files and folders where the next change is likely to show.
    #[serde(skip)]
    pub lively: Vec<PathBuf>,
}

/// In bytes of transcript.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// Captures all that is new in the project's conversations. A bad file or line is reported and stops nothing else.
pub fn sync(
    places: &Places,
    root: &Path,
    options: &SyncOptions,
    progress: &mut dyn FnMut(Progress),
) -> Result<SyncReport> {
    let deadline = options.budget.map(|budget| Instant::now() + budget);
    let library = Library::writer_within(root, options.budget)?;
    let mut config = Config::load(library.root())?;
    let registry_warning = maintain(places, &library, &mut config)?;
    let mut store = Store::new(&library, &config)?;
    store.report.warnings.extend(registry_warning);
    if let Some(choice) = &options.by_hand {
        (store.mode, store.choice) = (Mode::Full, Some(choice.clone()));
    }

    let mut complete = true;
    if store.mode != Mode::Off {
        let territory = remember_roots(&library)?;
        plan::reconsider(&library, &territory, &store.rules)?;
        let context = Context { places, config: &config, root: library.root(), territory: &territory };
        let changed = plan::changed(&library, &context, options, &mut store.report)?;
        if !changed.is_empty() {
            let lock = lock(library.root(), deadline)?;
            complete = lock.is_some()
                && run(&plan::jobs(&library, &context, changed)?, &context, &mut store, deadline, progress)?;
        }
    }
    store.report.complete = digest::catch_up(&library, deadline)? && complete;
    store.report.discovered = library.transcript_count()?;
    // A session is judged by all of its messages and items, so not while some are still to come.
    if store.report.complete && store.mode != Mode::Off {
        store.report.judge = lifecycle::judge(&library, &config, deadline)?;
    }
    let SyncReport { resumed, blocked, judge, .. } = store.report;
    counters::add(
        library.root(),
        &[("resumed", resumed), ("blocked_by_ignore", blocked), ("confirmed", judge.confirmed)],
    );
    Ok(store.report)
}

/// Puts back what should be around a library and may have been lost. Returns a warning if the registry, which
/// is only a convenience, cannot be written.
pub(crate) fn maintain(places: &Places, library: &Library, config: &mut Config) -> Result<Option<String>> {
    protect_memory_folder(library.root())?;
    config.ensure_identity(&library.project_id(config)?)?;
    Ok(registry::touch(places, library.root()).err().map(|error| format!("the project was not registered: {error}")))
}

/// Two syncs at once would store nothing twice, but would each do all the work.
fn lock(root: &Path, deadline: Option<Instant>) -> Result<Option<File>> {
    let path = memory_folder(root).join("sync.lock");
    let file = files::lock_file(&path)?;
    loop {
        match file.try_lock() {
            Err(TryLockError::WouldBlock) if is_past(deadline) => return Ok(None),
            Err(TryLockError::WouldBlock) => std::thread::sleep(Duration::from_millis(5)),
            // Some network file systems have no locks.
            Ok(()) | Err(TryLockError::Error(_)) => return Ok(Some(file)),
        }
    }
}

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// Reads on one thread while this one writes. Returns whether it got through all the jobs.
fn run(
    jobs: &[Job],
    context: &Context,
    store: &mut Store,
    deadline: Option<Instant>,
    progress: &mut dyn FnMut(Progress),
) -> Result<bool> {
    let total = jobs.iter().map(|job| job.unread).sum();
    if total > BULK_BYTES {
        store.library.prepare_for_bulk()?;
    }
    let batch_bytes = if deadline.is_some() { BATCH_BYTES / 8 } else { BATCH_BYTES };
    std::thread::scope(|scope| {
        let (sender, batches) = mpsc::sync_channel(0);
        let reader = scope.spawn(move || read_all(jobs, context, batch_bytes, deadline, &sender));
        let (mut done, mut undigested) = (0, 0);
        for batch in batches {
            done += batch.input;
            undigested += batch.bytes;
            store.report.warnings.extend(batch.warnings);
            store.write(batch.chunks)?;
            if undigested >= DIGEST_BYTES {
                undigested = 0;
                // Storing and indexing each take much memory, so they take turns with it.
                store.library.shrink_cache()?;
                process::release_memory();
                digest::catch_up(store.library, deadline)?;
                process::release_memory();
                store.library.prepare_for_bulk()?;
            }
            progress(Progress { done: done.min(total), total });
        }
        reader.join().map_err(|_| Error::Internal("the thread that reads transcripts failed".into()))
    })
}

#[derive(Default)]
struct Batch {
    chunks: Vec<Prepared>,
    warnings: Vec<String>,
    bytes: usize,
    input: u64,
}

fn read_all(
    jobs: &[Job],
    context: &Context,
    batch_bytes: usize,
    deadline: Option<Instant>,
    sender: &mpsc::SyncSender<Batch>,
) -> bool {
    let (mut batch, mut tokens, mut stopped) = (Batch::default(), SearchText::default(), false);
    for (number, job) in jobs.iter().enumerate() {
        let (mut cursor, mut credited) = (job.cursor.clone(), 0);
        let mut take = |chunk| {
            let prepared = Prepared::from_transcript(job, &mut cursor, chunk, &mut tokens);
            let is_last = !prepared.is_partial && number + 1 == jobs.len();
            // How far into the file a partial chunk is, only its source knows.
            let share = if prepared.is_partial { (job.unread - credited) / 8 } else { job.unread - credited };
            (credited, batch.input, batch.bytes) =
                (credited + share, batch.input + share, batch.bytes + prepared.bytes());
            batch.chunks.push(prepared);
            stopped = batch.bytes >= batch_bytes && sender.send(std::mem::take(&mut batch)).is_err();
            stopped |= !is_last && is_past(deadline);
            !stopped
        };
        let read =
            crate::catch_panic(|| job.source.read(context, &job.transcript, job.cursor.position.clone(), &mut take));
        match read {
            Err(Error::Io { source, .. }) if source.kind() == std::io::ErrorKind::NotFound => {}
            Err(error) => batch.warnings.push(format!("a transcript was not read: {error}")),
            Ok(()) => {}
        }
        if stopped {
            break;
        }
    }
    sender.send(batch).is_ok() && !stopped
}
