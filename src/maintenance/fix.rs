//! Mending what [`check`] finds.

use std::path::Path;

use super::{Fault, FaultKind, check};
use crate::library::{self, Library};
use crate::text::SearchText;
use crate::{Result, digest};

/// Repairs the indexes, and takes secrets out of rows, backups and freed bytes. Returns the faults that are gone.
pub fn fix(folder: &Path) -> Result<Vec<Fault>> {
    let mut faults = check(folder);
    let library = Library::writer(folder)?;
    if faults.iter().any(|fault| fault.kind != FaultKind::Secrets) {
        library.reset_indexes()?;
    }
    redact(&library)?;
    digest::catch_up(&library, None)?;
    library.write(|| crate::index::merge::purge(&library))?;
    // Also when no row had a secret: one that a sync has redacted may linger in a free page.
    library.rewrite()?;
    library.empty_log()?;
    for file in library::copies(library.root()) {
        let copy = Library::copy_at(library.root(), &file)?;
        if redact(&copy)? {
            copy.rewrite()?;
            copy.empty_log()?;
        }
    }
    let left = check(folder);
    faults.retain(|fault| !left.contains(fault));
    Ok(faults)
}

fn redact(library: &Library) -> Result<bool> {
    let (sessions, mut tokens) = (library.sessions_with_secrets()?, SearchText::default());
    sessions.iter().try_for_each(|id| library.write(|| library.redact_session(id, &mut tokens)))?;
    library.write(|| library.redact_logs())?;
    Ok(!sessions.is_empty())
}
