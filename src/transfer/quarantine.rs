//! Imported text that is held out of search and listings: ours in the library, SessionRelay's in a file.

use std::path::{Path, PathBuf};

use super::unpack::Additions;
use super::{LARGEST_ENTRY, Packed};
use crate::library::{Library, Provenance};
use crate::project::{memory_folder, paths};
use crate::text::SearchText;
use crate::{Error, Result, digest, files};

/// Makes a quarantined session searchable, and no more: it stays out of the brief. `false` if it was not in quarantine.
pub fn lift_quarantine(root: &Path, session: &str) -> Result<bool> {
    let library = Library::writer(root)?;
    let id = library.find_session(session)?.id;
    let was_quarantined = library.provenance(&id)?.is_quarantined;
    lift(&library, &[id], |_| Ok(()))?;
    Ok(was_quarantined)
}

/// Takes these sessions out of any quarantine and runs `then` on each, in one transaction.
pub fn lift(library: &Library, ids: &[String], then: impl Fn(&str) -> Result<()>) -> Result<()> {
    let (mut tokens, mut emptied) = (SearchText::default(), Vec::new());
    library.write(|| {
        for id in ids {
            let provenance = library.provenance(id)?;
            if provenance.is_quarantined {
                match waiting(library, id, &provenance)? {
                    Some(packed) => Additions::find(library, id, &packed)?.store(library, &mut tokens)?,
                    None => library.end_quarantine(id)?,
                }
                emptied.extend(their_file(library.root(), &provenance));
            }
            then(id)?;
        }
        Ok(())
    })?;
    emptied.iter().try_for_each(|file| files::remove(file).map(drop))?;
    digest::catch_up(library, None).map(drop)
}

/// What a quarantined session holds back.
pub fn waiting(library: &Library, id: &str, provenance: &Provenance) -> Result<Option<Packed>> {
    let (path, json) = match (library.held(id)?, their_file(library.root(), provenance)) {
        (Some(json), _) => (crate::project::library_file(library.root()), json),
        (None, Some(file)) => (file.clone(), files::read_text(&file)?.unwrap_or_default()),
        (None, None) => return Ok(None),
    };
    Packed::parse(json.as_bytes()).map(Some).map_err(|reason| Error::BadFile { path, reason })
}

/// The project may have moved since the path was stored, and whoever wrote the library may have put any path there.
fn their_file(root: &Path, provenance: &Provenance) -> Option<PathBuf> {
    let stored = provenance.source_file.replace('\\', "/");
    let folder = paths::canonical(&memory_folder(root)).join("quarantine");
    let file = paths::canonical(&folder.join(stored.rsplit_once(".sessionrelay/quarantine/")?.1));
    let is_readable = file.metadata().is_ok_and(|it| it.is_file() && it.len() <= LARGEST_ENTRY);
    (is_readable && file.starts_with(folder)).then_some(file)
}
