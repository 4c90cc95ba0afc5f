//! The chain that decides a conversation's project. It never guesses: the wrong memory is worse than none.

use std::path::{Path, PathBuf};

use super::{Owner, Places, binding, dsh_logs, exclusion, locate, paths, registry};
use crate::{files, time};

const RECENT_DSH_MS: i64 = time::DAY_MS;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Resolved,
    /// The project is known and has no library yet.
    Uninitialized,
    /// The folder has no library and does not get one unasked.
    Excluded,
    /// Nothing says which project is meant.
    Dangling,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Via {
    Binding,
    Cwd,
    Env,
    DshSession,
    Registry,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolution {
    pub status: Status,
    /// Absent only when dangling.
    pub root: Option<PathBuf>,
    pub via: Option<Via>,
    /// Projects to offer when dangling.
    pub candidates: Vec<PathBuf>,
    /// Why the folder is excluded.
    pub reason: Option<&'static str>,
}

pub fn resolve(places: &Places, cwd: Option<&Path>, scope: Option<&str>) -> Resolution {
    if let Some(root) = scope.and_then(|scope| binding::bound(places, scope)) {
        return settled(places, locate(&root), Via::Binding);
    }
    if let Some(cwd) = cwd.filter(|cwd| !cwd.as_os_str().is_empty()) {
        return settled(places, project_of(places, cwd), Via::Cwd);
    }
    if let Some(owner) = places.variable("SRELAY_PROJECT_ROOT").map(|root| locate(&root)).filter(|it| it.has_library) {
        return settled(places, owner, Via::Env);
    }
    let recent = recent_dsh_projects(places);
    if let [only] = &recent[..] {
        return settled(places, only.clone(), Via::DshSession);
    }
    let registered = registered_projects(places);
    if let ([], [only]) = (&recent[..], &registered[..]) {
        return settled(places, locate(only), Via::Registry);
    }
    let mut candidates: Vec<PathBuf> = recent.into_iter().map(|owner| owner.root).collect();
    for root in registered {
        if !candidates.iter().any(|known| paths::same(known, &root)) {
            candidates.push(root);
        }
    }
    Resolution { status: Status::Dangling, root: None, via: None, candidates, reason: None }
}

/// Like [`locate`], except that a repository of dotfiles does not make the whole home folder one project.
pub fn project_of(places: &Places, folder: &Path) -> Owner {
    let owner = locate(folder);
    if owner.has_library || !paths::same(&owner.root, paths::canonical(&places.home)) {
        return owner;
    }
    let root = paths::canonical(folder);
    Owner { checkout: root.clone(), root, has_library: false }
}

fn settled(places: &Places, owner: Owner, via: Via) -> Resolution {
    let reason = if owner.has_library { None } else { exclusion(places, &owner.root) };
    let status = match (owner.has_library, reason) {
        (true, _) => Status::Resolved,
        (false, None) => Status::Uninitialized,
        (false, Some(_)) => Status::Excluded,
    };
    Resolution { status, root: Some(owner.root), via: Some(via), candidates: Vec::new(), reason }
}

/// Newest first. Those without a library count too: the conversation may well be in one of them.
fn recent_dsh_projects(places: &Places) -> Vec<Owner> {
    let mut logs = dsh_logs::current_logs(&places.dsh_sessions());
    let since_ms = time::now_ms() - RECENT_DSH_MS;
    logs.retain(|(_, metadata)| files::modified_ns(metadata) / 1_000_000 > since_ms);
    logs.sort_by_key(|(_, metadata)| std::cmp::Reverse(files::modified_ns(metadata)));
    let mut owners: Vec<Owner> = Vec::new();
    for cwd in logs.iter().filter_map(|(log, _)| dsh_logs::header_cwd(log)).filter(|cwd| cwd.is_dir()) {
        let owner = project_of(places, &cwd);
        if !owners.iter().any(|known| paths::same(&known.root, &owner.root)) {
            owners.push(owner);
        }
    }
    owners
}

/// Leftovers in the temp folder do not count against a real project.
fn registered_projects(places: &Places) -> Vec<PathBuf> {
    let temp = paths::canonical(&places.temp);
    let roots = registry::projects(places).into_iter().map(|entry| paths::canonical(&entry.root));
    let (scratch, real): (Vec<_>, Vec<_>) = roots.partition(|root| paths::is_within(root, &temp));
    if real.is_empty() { scratch } else { real }
}
