//! Pointing one conversation (a scope) at another project, in two steps: a proposal, then a person's confirmation.
//! Each is a small file of its own, so that hooks and restarts see it and conversations never share one.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use sha1::{Digest, Sha1};

use super::{Places, has_library, require_library};
use crate::{Error, Result, files};

const DAY: Duration = Duration::from_secs(86_400);

#[derive(Clone, Copy)]
enum Stage {
    Proposed,
    Confirmed,
}

impl Stage {
    fn folder(self, places: &Places) -> PathBuf {
        places.registry().join(match self {
            Self::Proposed => "proposals",
            Self::Confirmed => "bindings",
        })
    }

    fn file(self, places: &Places, scope: &str) -> PathBuf {
        self.folder(places).join(format!("{}.json", hex::encode(Sha1::digest(scope))))
    }

    /// What is in `file`, unless it has gone unused for too long.
    fn read(self, file: &Path) -> Option<Target> {
        let lifetime = match self {
            Self::Proposed => DAY,
            Self::Confirmed => 30 * DAY,
        };
        (idle_for(file)? < lifetime).then(|| files::read_json::<Target>(file).ok()?)?
    }
}

#[derive(Serialize, Deserialize)]
pub struct Target {
    scope: String,
    pub root: PathBuf,
    /// New for each proposal, so that consent to one is not consent to the next.
    pub token: String,
}

fn idle_for(file: &Path) -> Option<Duration> {
    Some(fs::metadata(file).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}

fn store(places: &Places, stage: Stage, scope: &str, root: &Path) -> Result<()> {
    for stage in [Stage::Proposed, Stage::Confirmed] {
        for entry in fs::read_dir(stage.folder(places)).into_iter().flatten().flatten() {
            let file = entry.path();
            if file.extension().is_some_and(|extension| extension == "json") && stage.read(&file).is_none() {
                files::remove(&file)?;
            }
        }
    }
    let token = crate::text::random_hex(16);
    files::write_json(&stage.file(places, scope), &Target { scope: scope.to_owned(), root: root.to_owned(), token })
}

/// Records a proposal, which changes nothing until it is confirmed. Returns the project's root.
pub fn propose(places: &Places, scope: &str, project: &Path) -> Result<PathBuf> {
    if scope.trim().is_empty() {
        return Err(Error::BadInput("the scope is empty; give the conversation's id".into()));
    }
    let root = require_library(project)?;
    store(places, Stage::Proposed, scope, &root)?;
    Ok(root)
}

pub fn proposal(places: &Places, scope: &str) -> Option<PathBuf> {
    pending(places, scope).map(|proposal| proposal.root)
}

/// The scope's proposal, to be shown to a person and then given to [`apply`].
pub fn pending(places: &Places, scope: &str) -> Option<Target> {
    Stage::Proposed.read(&Stage::Proposed.file(places, scope))
}

/// Applies the scope's proposal. The caller must have the person's consent.
pub fn confirm(places: &Places, scope: &str) -> Result<PathBuf> {
    let proposal = pending(places, scope)
        .ok_or_else(|| Error::NotFound(format!("no binding is proposed for `{scope}`; propose one first")))?;
    apply(places, &proposal)
}

/// Applies this very proposal, whatever has been proposed since.
pub fn apply(places: &Places, Target { scope, root, .. }: &Target) -> Result<PathBuf> {
    if !has_library(root) {
        return Err(Error::NoLibrary(root.clone()));
    }
    store(places, Stage::Confirmed, scope, root)?;
    cancel(places, scope)?;
    Ok(root.clone())
}

/// Drops the scope's proposal; `false` if it had none. A confirmed binding stays.
pub fn cancel(places: &Places, scope: &str) -> Result<bool> {
    files::remove(&Stage::Proposed.file(places, scope))
}

/// Ends the scope's confirmed binding; `false` if it had none.
pub fn unbind(places: &Places, scope: &str) -> Result<bool> {
    files::remove(&Stage::Confirmed.file(places, scope))
}

/// The project that the scope is bound to, while that has a library.
pub fn bound(places: &Places, scope: &str) -> Option<PathBuf> {
    let file = Stage::Confirmed.file(places, scope);
    let root = Stage::Confirmed.read(&file).map(|binding| binding.root).filter(|root| has_library(root))?;
    if idle_for(&file)? > DAY {
        // Use keeps a binding alive; failing to say so only lets it expire sooner.
        let _ = fs::File::options().write(true).open(&file).and_then(|file| file.set_modified(SystemTime::now()));
    }
    Some(root)
}
