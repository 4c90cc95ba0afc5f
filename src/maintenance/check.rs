//! Finding what is wrong with a library, without changing it.

use std::path::Path;

use serde::Serialize;

use crate::library::{self, Library};
use crate::project::require_library;
use crate::{Error, Result, index};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum FaultKind {
    /// There is no library, or it cannot be opened. The only kind that [`super::fix`] cannot mend.
    Unusable,
    /// Damaged pages or SQLite indexes, or a missing table or trigger.
    Database,
    /// One of SessionRelay's two full-text indexes.
    FullText,
    /// Our own index.
    Index,
    /// Rows that were stored with a secret in them.
    Secrets,
    /// Deleted text that is still in the file's free space, because wiping it was cut short.
    Unwiped,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Fault {
    pub kind: FaultKind,
    /// Names the cause and the cure.
    pub message: String,
}

impl Fault {
    fn fixable(kind: FaultKind, cause: String) -> Self {
        Self { kind, message: format!("{cause}; run `srelay doctor --fix`") }
    }

    pub fn is_fixable(&self) -> bool {
        self.kind != FaultKind::Unusable
    }
}

/// All that is wrong with the library that owns `folder`. It reads the whole file.
pub fn check(folder: &Path) -> Vec<Fault> {
    let mut faults = Vec::new();
    let checked = require_library(folder).and_then(|root| find_faults(&root, &mut faults));
    // Damage that has been reported makes later checks fail too.
    if let (Err(error), true) = (checked, faults.is_empty()) {
        faults.push(Fault { kind: FaultKind::Unusable, message: error.to_string() });
    }
    faults
}

/// SQLite's own check takes longer than all of ours, so it runs beside them.
fn find_faults(root: &Path, faults: &mut Vec<Fault>) -> Result<()> {
    let (library, mut in_content) = (Library::as_found(root)?, Vec::new());
    let (structural, checked) = std::thread::scope(|scope| {
        let structural = scope.spawn(|| Library::as_found(root)?.structural_faults());
        let checked = find_in_content(&library, &mut in_content);
        (structural.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), checked)
    });
    let mut report = |kind, cause| faults.push(Fault::fixable(kind, cause));
    let (full_text, pages): (Vec<_>, Vec<_>) =
        structural?.into_iter().partition(|fault| fault.to_lowercase().contains("fts5"));
    if let Some(first) = pages.first() {
        report(FaultKind::Database, format!("the library is damaged ({first})"));
    }
    let mismatched = library.mismatched_full_text()?;
    if !mismatched.is_empty() || !full_text.is_empty() {
        let which = if mismatched.is_empty() { full_text.join(", ") } else { mismatched.join(", ") };
        report(FaultKind::FullText, format!("the full-text index is damaged ({which})"));
    }
    faults.extend(in_content);
    checked
}

fn find_in_content(library: &Library, faults: &mut Vec<Fault>) -> Result<()> {
    let mut report = |kind, cause| faults.push(Fault::fixable(kind, cause));
    if library.has_our_tables()? {
        let missing: Vec<String> = library.missing_objects()?.into_iter().map(|(name, _)| name).collect();
        if !missing.is_empty() {
            report(FaultKind::Database, format!("the library has lost {}", missing.join(", ")));
        }
        if library.is_wipe_due()? {
            report(FaultKind::Unwiped, "deleted text may still be in the file's free space".into());
        }
        match library.snapshot(|| index::verify(library)) {
            Err(Error::Corrupt(_) | Error::Sqlite(_)) => report(FaultKind::Index, "the search index is damaged".into()),
            other => other?,
        }
    }
    let sessions = library.sessions_with_secrets()?.len();
    if sessions > 0 {
        report(FaultKind::Secrets, format!("{sessions} conversation(s) were stored with a secret in them"));
    }
    for file in library::copies(library.root()) {
        let sessions = Library::read_copy_at(library.root(), &file).and_then(|copy| copy.sessions_with_secrets());
        if sessions.is_ok_and(|sessions| !sessions.is_empty()) {
            report(FaultKind::Secrets, format!("the backup {} has a secret in it", file.display()));
        }
    }
    Ok(())
}
