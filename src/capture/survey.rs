//! What each client has on disk against what was captured, found by the same reading as a sync but storing nothing.

use std::path::{Path, PathBuf};

use super::{SyncOptions, SyncReport, plan};
use crate::Result;
use crate::library;
use crate::project::{Config, Places};
use crate::sources::{Chunk, Context, SOURCES};

#[derive(Debug)]
pub struct SourceSurvey {
    pub source: &'static str,
    pub locations: Vec<PathBuf>,
    /// `false` if the project's config turns it off.
    pub is_captured: bool,
    /// This project's conversations in the library.
    pub conversations: u32,
    /// Transcripts with messages of this project's that have not been read.
    pub waiting: u32,
    /// Each names a store or a file that cannot be read.
    pub failures: Vec<String>,
}

pub fn survey(places: &Places, root: &Path) -> Result<Vec<SourceSurvey>> {
    let library = library::reader(root)?;
    let (config, territory) = (Config::load(library.root())?, plan::territory(&library)?);
    let context = Context { places, config: &config, root: library.root(), territory: &territory };
    let by_source = library.counts()?.by_source;
    let mut surveys = Vec::new();
    for source in SOURCES {
        let options = SyncOptions { sources: vec![source.id().into()], ..SyncOptions::default() };
        let mut report = SyncReport::default();
        let jobs = plan::jobs(&library, &context, plan::changed(&library, &context, &options, &mut report)?)?;
        let mut waiting = 0;
        for job in jobs.into_iter().filter(|job| !job.cursor.blocked) {
            let mut has_messages = false;
            let mut look = |chunk: Chunk| {
                has_messages = chunk.entries.iter().any(|entry| !entry.text.is_empty());
                !has_messages
            };
            let read = source.read(&context, &job.transcript, job.cursor.position, &mut look);
            report.warnings.extend(read.err().map(|error| error.to_string()));
            waiting += u32::from(has_messages);
        }
        surveys.push(SourceSurvey {
            source: source.id(),
            locations: source.locations(&context),
            is_captured: config.captures(source.id()),
            conversations: by_source.get(source.id()).copied().unwrap_or_default(),
            waiting,
            failures: report.warnings,
        });
    }
    Ok(surveys)
}
