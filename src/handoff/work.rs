//! What Git says of the work in a checkout.

use std::path::Path;

use crate::git::Git;

/// The state of a checkout, by name only.
pub struct Work {
    pub branch: String,
    pub commit: String,
    pub subject: Option<String>,
    /// Staged, unstaged and untracked.
    pub changed: Vec<String>,
}

impl Work {
    /// `None` outside a repository, or without Git.
    pub fn of(checkout: &Path) -> Option<Self> {
        let git = Git::at(checkout);
        let unstaged = git.text(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"]).ok()?;
        let head = git.text(&["rev-list", "-1", "--format=%h %s", "HEAD", "--"]).unwrap_or_default();
        let head = head.lines().nth(1).and_then(|line| line.split_once(' '));
        let staged: &[&str] = match head {
            Some(_) => &["diff-index", "-z", "--cached", "--name-only", "--relative", "HEAD", "--"],
            None => &["ls-files", "-z", "--cached"],
        };
        let listed = format!("{unstaged}\0{}", git.text(staged).ok()?);
        let mut changed: Vec<String> = listed.split('\0').filter(|path| !path.is_empty()).map(str::to_owned).collect();
        changed.sort();
        changed.dedup();
        Some(Self {
            branch: git.text(&["symbolic-ref", "--short", "HEAD"]).unwrap_or_else(|_| "(detached)".into()),
            commit: head.map_or("(none)", |(commit, _)| commit).into(),
            subject: head.map(|(_, subject)| subject.into()),
            changed,
        })
    }
}
