//! Text from elsewhere is data: it can be searched, but no agent is told it unasked until the person releases it.
//!
//! There are two kinds: imported sessions, and a whole library that came tracked in a repository (see
//! [`Tracked`]). [`withheld`] says what is waiting. [`release`] and [`release_all`] are the person's, so no agent tool
//! may call them.

use std::path::Path;

use serde::Serialize;

use crate::library::{self, Library};
use crate::project::{Lang, Tracked};
use crate::{Error, Result, transfer};

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Withheld {
    /// The library came with the repository, so all of it is withheld.
    pub is_foreign: bool,
    /// Imported sessions that are not released, and how many of those are in quarantine.
    pub unreleased: u32,
    pub quarantined: u32,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Released {
    /// Sessions.
    pub released: u32,
    /// A library that came with the repository is now the person's own.
    pub trusted_library: bool,
}

impl Withheld {
    pub(crate) fn of(library: &Library) -> Result<Option<Self>> {
        let (is_foreign, sessions) = (library.is_foreign(), library.unreleased()?);
        let quarantined = sessions.iter().filter(|(_, is_quarantined)| *is_quarantined).count() as u32;
        Ok((is_foreign || !sessions.is_empty()).then_some(Self {
            is_foreign,
            unreleased: sessions.len() as u32,
            quarantined,
        }))
    }

    /// One line that gives the cause and the cure, and holds none of the withheld text.
    pub fn notice(&self, lang: Lang) -> String {
        let count = self.unreleased;
        match (lang, self.is_foreign) {
            (Lang::En, true) => "this library is tracked in Git, so it may have come with the repository, and it stays out \
                of the brief; the user can run `srelay release --all` to trust it, or delete .sessionrelay to start afresh"
                .into(),
            (Lang::Zh, true) => "记忆库被 Git 跟踪，可能是随仓库带来的，因此不进入简报；\
                用户可运行 `srelay release --all` 信任它，或删除 .sessionrelay 重新开始"
                .into(),
            (Lang::En, false) => format!(
                "{count} imported conversation(s) stay out of the brief until the user releases them with `srelay release`"
            ),
            (Lang::Zh, false) => format!("{count} 个导入的会话不进入简报，直到用户用 `srelay release` 放行"),
        }
    }
}

/// What is being kept out of the brief, if anything.
pub fn withheld(root: &Path) -> Result<Option<Withheld>> {
    Withheld::of(&*library::reader(root)?)
}

/// The imported sessions that wait to be released.
pub fn unreleased(root: &Path) -> Result<Vec<library::Session>> {
    let library = library::reader(root)?;
    let ids = library.unreleased()?.into_iter().map(|(id, _)| id).collect();
    library.sessions(&library::Filter { session_ids: Some(ids), ..Default::default() }, None)
}

/// Lets imported sessions, each named by its id or the start of it, out of any quarantine and into the brief.
pub fn release(root: &Path, sessions: &[String]) -> Result<Released> {
    let library = Library::writer(root)?;
    let mut ids = std::collections::BTreeSet::new();
    for given in sessions {
        let session = library.find_session(given)?;
        if session.origin != "imported" {
            return Err(Error::BadInput(format!("{} was not imported, so there is nothing to release", session.id)));
        }
        let provenance = library.provenance(&session.id)?;
        ids.extend((provenance.is_quarantined || !provenance.is_admitted).then_some(session.id));
    }
    admit(&library, &Vec::from_iter(ids))
}

/// Releases every imported session, and trusts the library if it came with the repository.
pub fn release_all(root: &Path) -> Result<Released> {
    let library = Library::writer(root)?;
    let released = admit(&library, &library.unreleased()?.into_iter().map(|(id, _)| id).collect::<Vec<_>>())?;
    if library.is_foreign() {
        // Trusting what it says is not to adopt the folders that it claims.
        library.set_meta("roots", "[]")?;
        Tracked::of(library.root())?.vouch()?;
        // A host that has the library open looks again when the file changes.
        library.set_meta("trusted_at", crate::time::now())?;
    }
    Ok(Released { trusted_library: library.is_foreign(), ..released })
}

fn admit(library: &Library, ids: &[String]) -> Result<Released> {
    transfer::lift(library, ids, |id| library.set_admitted(id, true))?;
    Ok(Released { released: ids.len() as u32, trusted_library: false })
}
