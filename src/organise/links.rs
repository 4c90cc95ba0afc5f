//! Links between sessions.

use std::path::Path;

use serde::Serialize;

use crate::library::{self, Library, Link, LinkKind, Session};
use crate::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Linked {
    /// No id was missed.
    pub ok: bool,
    pub session_id: String,
    pub linked: Vec<String>,
    /// The ids, as given, that name no other session.
    pub missed: Vec<String>,
    pub kind: LinkKind,
}

/// Links one session to others, as `related` by default. An ambiguous id fails the whole call.
pub fn link(root: &Path, id: &str, others: &[String], kind: Option<LinkKind>) -> Result<Linked> {
    if others.is_empty() {
        return Err(Error::BadInput("give at least one session to link to".into()));
    }
    let (library, kind) = (Library::writer(root)?, kind.unwrap_or(LinkKind::Related));
    library.write(|| {
        let (session_id, mut linked, mut missed) = (library.find_session(id)?.id, Vec::new(), Vec::new());
        for given in others {
            match library.find_session(given) {
                Ok(other) if other.id != session_id => {
                    library.add_link(&session_id, &other.id, kind)?;
                    linked.push(other.id);
                }
                Ok(_) | Err(Error::NotFound(_)) => missed.push(given.clone()),
                Err(error) => return Err(error),
            }
        }
        Ok(Linked { ok: missed.is_empty(), session_id, linked, missed, kind })
    })
}

/// The session that `id` names, and its links in both directions.
pub fn links(root: &Path, id: &str) -> Result<(Session, Vec<Link>)> {
    let library = library::reader(root)?;
    let session = library.find_session(id)?;
    let links = library.links(&session.id)?;
    Ok((session, links))
}
