//! Replacing the working files with those of another commit, without touching anything that no snapshot holds.

use std::collections::{BTreeMap, HashSet};

use super::draft::Draft;
use super::local_files::LocalFiles;
use super::refused;
use super::repo::{Change, Repo, RepoPath, SUBMODULE_MODE, folders_above, shown};
use super::shelf::{files_beneath, holds, look};
use super::store::Store;
use crate::Result;
use crate::git::Git;
use crate::project::paths;

pub struct Switch<'a> {
    repo: &'a Repo,
    /// Holds the present files, and after [`Switch::apply`] the new ones.
    pub draft: Draft<'a>,
    from: String,
    to: String,
    pub changes: Vec<Change>,
    /// The paths that differ and are not touched.
    pub staying: HashSet<RepoPath>,
}

impl<'a> Switch<'a> {
    /// Out of a session. `draft` and the tree `from` both hold the files as they are. Nothing changes on disk yet.
    pub fn leaving(repo: &'a Repo, draft: Draft<'a>, from: &str, to: &str, local: &LocalFiles) -> Result<Self> {
        // A once-ignored file that the person has staged is still not deleted.
        let stays = |change: &Change| !change.new.exists() && local.contains(&change.path);
        let (staying, changes): (Vec<_>, Vec<_>) = repo.changes(from, to)?.into_iter().partition(stays);
        draft.remove(staying.iter().map(|change| &change.path).collect())?;
        let from = if staying.is_empty() { from.into() } else { draft.tree()? };
        require_room(repo, &changes)?;
        Ok(Self { repo, draft, from, to: to.into(), changes, staying: staying.into_iter().map(|it| it.path).collect() })
    }

    /// Back into a session. The files that stayed are taken as they are now.
    pub fn entering(store: &'a Store, draft: Draft<'a>, from: &str, to: &str, local: &LocalFiles) -> Result<Self> {
        let repo = &store.repo;
        let stayed = |it: &Change| !it.old.exists() && local.contains(&it.path) && holds(&repo.top, &it.path);
        let (staying, changes): (Vec<_>, Vec<_>) = repo.changes(from, to)?.into_iter().partition(stayed);
        let mut to = to.to_owned();
        if !staying.is_empty() {
            let rest = Draft::blank(store)?;
            rest.git().run(&["read-tree", &to], b"")?;
            rest.remove(staying.iter().map(|change| &change.path).collect())?;
            to = rest.tree()?;
        }
        require_room(repo, &changes)?;
        Ok(Self {
            repo,
            draft,
            from: from.into(),
            to,
            changes,
            staying: staying.into_iter().map(|it| it.path).collect(),
        })
    }

    /// Each path that changes, and the blob that it becomes.
    pub fn files(&self) -> BTreeMap<RepoPath, Vec<String>> {
        self.changes.iter().map(|change| (change.path.clone(), vec![change.new.id.clone()])).collect()
    }

    pub fn apply(&self) -> Result<()> {
        // From where the caller stands, because Git does not remove the folder that it was started in.
        let git = self.draft.through(Git::at(&self.repo.cwd));
        git.run(&["read-tree", "-m", "-u", "--no-recurse-submodules", &self.from, &self.to], b"").map(drop)
    }
}

/// Git itself would overwrite an ignored file that is in the way.
fn require_room(repo: &Repo, changes: &[Change]) -> Result<()> {
    let key = |path: &[u8]| paths::key(shown(path));
    let replaced: HashSet<String> = changes.iter().filter(|it| it.old.exists()).map(|it| key(&it.path)).collect();
    let is_foreign = |path: &[u8]| !replaced.contains(&key(path));
    for Change { path, old, new } in changes.iter().filter(|it| it.new.exists()) {
        let mut in_the_way: Vec<RepoPath> =
            folders_above(path).filter(|above| holds(&repo.top, above)).map(<[u8]>::to_vec).collect();
        match look(&repo.top, path) {
            Some(there) if there.is_dir() && new.mode != SUBMODULE_MODE => {
                in_the_way.extend(files_beneath(&repo.top, &[path, &b"/"[..]].concat())?);
            }
            Some(there) if !there.is_dir() && !old.exists() => in_the_way.push(path.clone()),
            _ => {}
        }
        if let Some(file) = in_the_way.iter().find(|file| is_foreign(file)) {
            return Err(refused(format!("An ignored file would be overwritten: {}. Move it away first.", shown(file))));
        }
    }
    Ok(())
}
