//! Which project the client means: `SRELAY_PROJECT_ROOT`, the working directory, the client's roots, the registry.
//! The search ends at the first real project, with a library or not, so that it is never answered from another's memory.

use std::path::{Path, PathBuf};
use std::time::Duration;

use rmcp::{Peer, RoleServer};
use serde_json::{Value, json};

use crate::project::{self, Owner, Places, paths, registry};
use crate::text::shorten;
use crate::{Error, Result, watch};

const ROOTS_WAIT: Duration = Duration::from_secs(3);
const MOST_CANDIDATES: usize = 20;

pub struct Locator {
    /// The project that the environment names.
    named: Option<PathBuf>,
    cwd: PathBuf,
}

pub struct Found {
    /// A project's root, which may lack a library.
    pub folder: PathBuf,
    /// How each step ended.
    tried: Value,
}

impl Locator {
    /// Fails if the environment names a project that has no library.
    pub fn new(places: &Places, cwd: &Path) -> Result<Self> {
        let named = places.variable("SRELAY_PROJECT_ROOT").map(|root| project::require_library(&cwd.join(root)));
        Ok(Self { named: named.transpose()?, cwd: cwd.to_owned() })
    }

    /// Fails unless the project is known without a client's help.
    pub fn require_known(&self) -> Result<()> {
        project::require_library(self.named.as_ref().unwrap_or(&self.cwd)).map(drop)
    }

    /// Runs for every call, so a library made since the last one, or a change of roots, is seen.
    pub(super) async fn locate(&self, places: &Places, client: &Peer<RoleServer>) -> Found {
        let found = |folder: &Path, [cwd, roots, registry]: [&str; 3]| {
            let env = if self.named.is_some() { "hit" } else { "unset" };
            Found {
                folder: folder.to_owned(),
                tried: json!({ "env": env, "cwd": cwd, "roots": roots, "registry": registry }),
            }
        };
        if let Some(root) = &self.named {
            return found(root, ["skip"; 3]);
        }
        let here = project::project_of(places, &self.cwd);
        if here.has_library
            || here.checkout.join(".git").exists() && !paths::same(&here.root, paths::canonical(&places.home))
        {
            return found(&here.root, [if here.has_library { "hit" } else { "miss" }, "skip", "skip"]);
        }
        let Some(roots) = roots_of(places, client).await else {
            return found(&here.root, ["miss", "failed", "skip"]);
        };
        let is_open_here = roots.iter().any(|root| paths::is_within(&here.root, &root.root));
        let with_library: Vec<_> = roots.iter().filter(|root| root.has_library).collect();
        match (&with_library[..], &roots[..]) {
            _ if is_open_here => found(&here.root, ["miss", "miss", "skip"]),
            ([only], _) => found(&only.root, ["miss", "hit", "skip"]),
            ([], [first, ..]) => found(&first.root, ["miss", "miss", "skip"]),
            (_, [_, ..]) => found(&here.root, ["miss", "ambiguous", "skip"]),
            // Only a folder that cannot be a project, such as the home folder, lets the registry speak.
            _ if project::exclusion(places, &here.root).is_none() => found(&here.root, ["miss", "none", "skip"]),
            _ => match &registry::projects(places)[..] {
                [only] => found(&only.root, ["miss", "none", "hit"]),
                [] => found(&here.root, ["miss", "none", "none"]),
                _ => found(&here.root, ["miss", "none", "ambiguous"]),
            },
        }
    }
}

/// The distinct projects of the folders that the client has open; `None` if it has roots and did not give them.
#[expect(deprecated, reason = "clients that start a server outside the project still name it this way")]
async fn roots_of(places: &Places, client: &Peer<RoleServer>) -> Option<Vec<Owner>> {
    if client.peer_info().is_none_or(|info| info.capabilities.roots.is_none()) {
        return Some(Vec::new());
    }
    let listed = tokio::time::timeout(ROOTS_WAIT, client.list_roots()).await.ok()?.ok()?;
    let folder = |uri: &str| url::Url::parse(uri).ok()?.to_file_path().ok();
    let folders: Option<Vec<_>> = listed.roots.iter().map(|root| folder(&root.uri)).collect();
    let mut owners: Vec<_> = folders?.iter().map(|folder| project::project_of(places, folder)).collect();
    owners.sort_by_key(|owner| paths::key(&owner.root));
    owners.dedup_by_key(|owner| paths::key(&owner.root));
    Some(owners)
}

impl Found {
    /// SessionRelay's answer when there is no project to serve.
    pub fn failure(&self, places: &Places, code: &str, error: &Error) -> Value {
        let candidate = |entry: &registry::Entry| {
            json!({
                "root": entry.root.to_string_lossy(),
                "name": entry.root.file_name().unwrap_or_default().to_string_lossy(),
                "daemonAlive": watch::is_watched(&entry.root) || watch::sessionrelay_daemon(&entry.root).is_some(),
                "lastActiveAt": entry.last_active_at,
            })
        };
        json!({
            "error": shorten(code, 1000),
            "message": shorten(&error.to_string(), 1000),
            "tried": self.tried,
            "candidates": registry::projects(places).iter().take(MOST_CANDIDATES).map(candidate).collect::<Value>(),
            "howTo": "If the user means one of the candidates, pass its root as `project` in each call. Otherwise they \
                can run `srelay init` in the project, or set SRELAY_PROJECT_ROOT in this server's configuration.",
        })
    }
}
