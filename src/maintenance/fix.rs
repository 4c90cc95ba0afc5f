//! Making all that is derived anew, in place. No conversation, note or mark is lost.

use std::path::Path;

use serde::Serialize;

use super::forget::wipe;
use super::{Fault, FaultKind, check};
use crate::capture::{self, Progress, SyncOptions};
use crate::library::{self, Library};
use crate::project::Places;
use crate::text::SearchText;
use crate::{Result, digest, index};

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Rebuilt {
    /// In the library afterwards.
    pub sessions: u32,
    pub messages: u32,
    /// Found in the transcripts.
    pub new_messages: u32,
    pub warnings: Vec<String>,
}

/// Repairs the indexes, and takes secrets out of rows, backups and freed bytes. Returns the faults that are gone.
pub fn fix(folder: &Path) -> Result<Vec<Fault>> {
    let mut faults = check(folder);
    let library = Library::writer(folder)?;
    if faults.iter().any(|fault| matches!(fault.kind, FaultKind::Database | FaultKind::FullText | FaultKind::Index)) {
        library.reset_indexes()?;
    }
    redact(&library)?;
    for file in library::copies(library.root()) {
        // A backup that cannot be changed is no reason to leave the library as it is. Its fault stays.
        let _ = Library::copy_at(library.root(), &file).and_then(|copy| redact(&copy));
    }
    digest::catch_up(&library, None)?;
    // Also when no row had a secret: one that a sync has redacted may linger in a free page.
    library.write(|| index::merge::purge(&library).and_then(|()| library.request_wipe()))?;
    wipe(&library)?;
    let left = check(folder);
    faults.retain(|fault| !left.contains(fault));
    Ok(faults)
}

/// Reads the transcripts again, and makes the indexes, decisions and topics anew.
pub fn rebuild(places: &Places, folder: &Path, progress: &mut dyn FnMut(Progress)) -> Result<Rebuilt> {
    let library = Library::writer(folder)?;
    library.write(|| library.rewind_cursors().and_then(|()| library.reset_indexes()))?;
    wipe(&library)?;
    let report = capture::sync(places, library.root(), &SyncOptions::default(), progress)?;
    let counts = library.counts()?;
    Ok(Rebuilt {
        sessions: counts.by_state.values().sum(),
        messages: counts.messages,
        new_messages: report.new_messages,
        warnings: report.warnings,
    })
}

fn redact(library: &Library) -> Result<()> {
    let mut tokens = SearchText::default();
    for id in library.sessions_with_secrets()? {
        library.write(|| library.redact_session(&id, &mut tokens))?;
    }
    library.write(|| library.redact_logs())
}
