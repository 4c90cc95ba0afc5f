//! Deciding which transcripts to read, from where, and in which order.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::PathBuf;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::{IgnoreRules, SyncOptions, SyncReport, glance, settled};
use crate::library::{Library, Stamp, log_file};
use crate::project::Territory;
use crate::sources::{Context, SOURCES, Source, Transcript};
use crate::{Error, Result, text};

/// What is saved about a transcript between syncs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    /// The source's own note of where it stopped.
    pub position: Value,
    /// Working directories whose records were left out. If one turns out to be ours, the file is read again.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub foreign: BTreeSet<String>,
    /// The last record that SessionRelay had read before we first did.
    pub inherited_seq: i64,
    /// Kept out by an ignore rule, so read again if the rules change.
    pub blocked: bool,
    /// The last number given to a message, which after a rewrite is no longer its line.
    pub last_seq: i64,
}

pub struct Job {
    pub source: &'static dyn Source,
    pub transcript: Transcript,
    pub cursor: Cursor,
    pub unread: u64,
}

pub struct Changed {
    source: &'static dyn Source,
    transcript: Transcript,
    before: Option<Stamp>,
}

fn remembered_roots(library: &Library) -> Result<Vec<PathBuf>> {
    // A library that came with the repository could claim any folder.
    let roots = library.meta::<String>("roots")?.filter(|_| !library.is_foreign());
    Ok(roots.and_then(|roots| serde_json::from_str(&roots).ok()).unwrap_or_default())
}

/// The project's territory, without noting anything.
pub fn territory(library: &Library) -> Result<Territory> {
    Ok(Territory::new(library.root(), &remembered_roots(library)?))
}

/// Notes where the project and its worktrees are now, and returns its territory.
pub fn remember_roots(library: &Library) -> Result<Territory> {
    let remembered = remembered_roots(library)?;
    let roots = Territory::new(library.root(), &remembered).roots();
    if roots != remembered {
        let roots: Vec<_> = roots.iter().map(|root| root.to_string_lossy()).collect();
        library.write(|| library.set_meta("roots", json!(roots).to_string()))?;
    }
    Ok(Territory::new(library.root(), &roots))
}

/// After the project's paths or ignore rules have changed, rewinds the transcripts that may now belong.
pub fn reconsider(library: &Library, territory: &Territory, rules: &IgnoreRules) -> Result<()> {
    let terms = text::digest(&[&library.meta::<String>("roots")?.unwrap_or_default(), rules.text()]);
    if library.meta("capture_terms")? == Some(terms) {
        return Ok(());
    }
    library.write(|| {
        for (source, locator, state) in library.cursors()? {
            let cursor: Cursor = serde_json::from_str(&state).unwrap_or_default();
            if cursor.blocked || cursor.foreign.iter().any(|cwd| territory.checkout(cwd, false).is_some()) {
                let rewound = Cursor { inherited_seq: cursor.inherited_seq, ..Cursor::default() };
                library.set_cursor(&source, &locator, Stamp::default(), &json!(rewound).to_string())?;
            }
        }
        library.set_meta("capture_terms", terms)
    })
}

pub fn check_sources(ids: &[String]) -> Result<()> {
    let known: Vec<_> = SOURCES.iter().map(|source| source.id()).collect();
    let unknown = ids.iter().find(|id| !known.contains(&id.as_str()));
    unknown
        .map_or(Ok(()), |id| Err(Error::BadInput(format!("`{id}` is not a source; use one of: {}", known.join(", ")))))
}

/// The transcripts whose stamp differs from the saved one. None is opened.
pub fn changed(
    library: &Library,
    context: &Context,
    options: &SyncOptions,
    report: &mut SyncReport,
) -> Result<Vec<Changed>> {
    check_sources(&options.sources)?;
    let is_wanted = |id: &str| {
        context.config.captures(id) && (options.sources.is_empty() || options.sources.iter().any(|it| it == id))
    };
    let mut changed = Vec::new();
    for &source in SOURCES.iter().filter(|source| is_wanted(source.id())) {
        let store = source.store(context);
        report.lively.extend(store.iter().flat_map(|it| [it.locator.clone().into(), log_file(it.locator.as_ref())]));
        let mut store = store.map(|store| settled::Note::of_store(library, &store)).transpose()?.flatten();
        if store.as_ref().map(|store| store.is_saved(library, source.id())).transpose()? == Some(true) {
            continue;
        }
        let transcripts = source.discover(context).unwrap_or_else(|error| {
            store = None;
            report.warnings.push(format!("{} was not read: {error}", source.id()));
            Vec::new()
        });
        report.lively.extend(glance::lively(&source.locations(context), &transcripts));
        let stamps = settled::saved_stamps(library, source.id(), &transcripts)?;
        for (transcript, before) in transcripts.into_iter().zip(stamps) {
            let is_recent = options.changed_after_ms.is_none_or(|after| transcript.modified_ms >= after);
            if before != Some(transcript.stamp) {
                store = None;
                changed.extend(is_recent.then_some(Changed { source, transcript, before }));
            }
        }
        store.iter().try_for_each(|store| store.save(library, source.id()))?;
    }
    Ok(changed)
}

/// Newest first, since a brief needs those most; but a parent before its forks, so that it keeps what they repeat.
/// Any transcript that has been read before may be the parent of a new one.
pub fn jobs(library: &Library, context: &Context, mut changed: Vec<Changed>) -> Result<Vec<Job>> {
    let is_new = |changed: &Changed| changed.before.unwrap_or_default() == Stamp::default();
    let urgency = |it: &Changed| (it.transcript.elsewhere, is_new(it), Reverse(it.transcript.modified_ms));
    changed.sort_unstable_by(|a, b| (urgency(a), &a.transcript.locator).cmp(&(urgency(b), &b.transcript.locator)));
    let has_several_new = changed.iter().filter(|it| is_new(it)).count() > 1;
    let mut families = HashMap::default();
    let mut jobs = Vec::new();
    for (rank, changed) in changed.into_iter().enumerate() {
        let (may_be_fork, Changed { source, transcript, before }) = (has_several_new && is_new(&changed), changed);
        let lineage = may_be_fork.then(|| source.lineage(&transcript)).flatten();
        let order = match lineage {
            Some((family, began)) => (*families.entry(family).or_insert(rank), began, Reverse(rank)),
            None => (rank, String::new(), Reverse(rank)),
        };
        let cursor = match library.cursor(source.id(), &transcript.locator)? {
            // Another sync has been here while we waited for the lock.
            Some((stamp, _)) if stamp == transcript.stamp => continue,
            Some((_, state)) => serde_json::from_str(&state).unwrap_or_default(),
            None => {
                Cursor { inherited_seq: inherited_seq(library, context, source, &transcript)?, ..Cursor::default() }
            }
        };
        let unread = (transcript.stamp.size - before.unwrap_or_default().size).max(1) as u64;
        jobs.push((order, Job { source, transcript, cursor, unread }));
    }
    jobs.sort_by(|a, b| a.0.cmp(&b.0));
    Ok(jobs.into_iter().map(|(_, job)| job).collect())
}

fn inherited_seq(library: &Library, context: &Context, source: &dyn Source, transcript: &Transcript) -> Result<i64> {
    let theirs = library.sessionrelay_cursor(source.id(), &transcript.locator)?;
    let theirs: Value = theirs.and_then(|cursor| serde_json::from_str(&cursor).ok()).unwrap_or_default();
    let was_shortened = theirs["offset"].as_i64() > Some(transcript.stamp.size);
    let last_seq = theirs["lines"].as_i64().or(theirs["lastSeq"].as_i64());
    Ok(last_seq
        .or_else(|| source.last_seq_at(context, transcript, &theirs))
        .filter(|_| !was_shortened)
        .unwrap_or_default())
}
