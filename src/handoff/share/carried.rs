//! A package travelling with its session in an export, so that `pull` can open it at the other end.

use super::envelope;
use crate::handoff::Caller;
use crate::library::{Library, PACKAGE_SOURCE, PackageRow};
use crate::project::Places;
use crate::{Error, Result};

/// Stands where a Git remote would, and is none that could be trusted.
const ROUTE: &str = "import";

fn stored(library: &Library, session_id: &str) -> Result<Option<PackageRow>> {
    match library.find_package(session_id) {
        Ok(row) => Ok(Some(row).filter(|row| row.session_id.as_deref() == Some(session_id))),
        Err(Error::NotFound(_)) => Ok(None),
        Err(error) => Err(error),
    }
}

/// The envelope of the package that this session stands for, if it does.
pub fn take(library: &Library, source: &str, session_id: &str) -> Result<Option<String>> {
    let Some(row) = (source == PACKAGE_SOURCE).then(|| stored(library, session_id)).transpose()?.flatten() else {
        return Ok(None);
    };
    let depositor = crate::handoff::store::package(&row)?.created_by.id;
    envelope::pack(&row, row.author.as_deref().unwrap_or(&depositor)).map(Some)
}

/// Checks an envelope and files it under the session that was imported with it.
pub fn put(library: &Library, session_id: &str, package_id: &str, envelope: &str) -> Result<()> {
    if library.find_package(package_id).is_ok() {
        return Ok(());
    }
    // Its paths were respelled on the sender's machine, so this one's home plays no part.
    let root = library.root();
    let caller = Caller::new(&Places::under(root), root, root)?;
    let (sealed, author) = envelope::unpack(package_id, envelope.as_bytes(), &caller)
        .map_err(|error| Error::BadPackage(format!("the handoff {session_id} is damaged: {error}")))?;
    library.add_package(&PackageRow { session_id: Some(session_id.to_owned()), ..sealed.received_row(&author, ROUTE) })
}
