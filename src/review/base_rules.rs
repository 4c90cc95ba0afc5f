//! Asking Git what the base commit's ignore rules would ignore, once the review has changed them.

use std::fs;

use super::draft::Draft;
use super::repo::{RepoPath, nul_separated, records};
use super::scan::Scan;
use super::store::Store;
use crate::git::Git;
use crate::{Error, Result};

fn is_rules(path: &[u8]) -> bool {
    path == b".gitignore" || path.ends_with(b"/.gitignore")
}

/// Those of the scan's new files that `base` ignores. No hook may have seen them while they were ignored.
pub fn ignored_at(store: &Store, base: &str, scan: &Scan) -> Result<Vec<RepoPath>> {
    let (repo, head) = (&store.repo, &scan.head.commit);
    let staged = scan.entries.iter().filter(|entry| entry.is_new()).map(|entry| &entry.path);
    let new: Vec<&RepoPath> = scan.untracked.iter().chain(staged).collect();
    let are_edited = scan.entries.iter().map(|entry| &entry.path).chain(&scan.untracked).any(|path| is_rules(path));
    let are_sealed = || {
        Ok::<_, Error>(
            !head.is_empty() && head != base && repo.changes(base, head)?.iter().any(|it| is_rules(&it.path)),
        )
    };
    if new.is_empty() || !are_edited && !are_sealed()? {
        return Ok(Vec::new());
    }

    // A worktree of the base's rules and nothing else.
    let (index, place) = (Draft::blank(store)?, Draft::blank(store)?);
    let folder = &place.file;
    fs::create_dir(folder).map_err(Error::io(folder))?;
    let git =
        index.through(Git::at(folder)).with_variable("GIT_DIR", &repo.git_dir).with_variable("GIT_WORK_TREE", folder);
    git.run(&["read-tree", base], b"")?;
    let rules = git.run(&["ls-files", "-z", "--", ":(glob)**/.gitignore"], b"")?;
    git.run(&["checkout-index", "-z", "--stdin"], &rules)?;
    // The prefix keeps a name that begins with a colon from being read as magic.
    let asked: Vec<RepoPath> = new.into_iter().map(|path| [b"./", &path[..]].concat()).collect();
    let ignored = git.find(&["check-ignore", "--no-index", "-z", "--stdin"], &nul_separated(&asked))?;
    Ok(records(&ignored).map(|path| path.strip_prefix(b"./").unwrap_or(path).to_vec()).collect())
}
