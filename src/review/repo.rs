//! A worktree, and the Git plumbing that the rest of review is written in: commits, refs and tree differences.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::refused;
use crate::git::Git;
use crate::project::paths;
use crate::{Error, Result, files};

/// A path as Git gives it: from the top, with forward slashes, and not always Unicode.
pub type RepoPath = Vec<u8>;
/// Full names, and what they point at.
pub type Refs = BTreeMap<String, String>;

pub const SUBMODULE_MODE: &str = "160000";
pub const NO_MODE: &str = "000000";

pub struct Repo {
    pub top: PathBuf,
    /// This worktree's own.
    pub git_dir: PathBuf,
    /// The folder of objects, as Git spells it.
    pub objects: Vec<u8>,
    /// Where the caller stands.
    pub cwd: PathBuf,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Head {
    /// Empty before the first commit.
    pub commit: String,
    /// The full name, or `None` when detached.
    pub branch: Option<String>,
}

impl Head {
    pub fn detached(commit: &str) -> Self {
        Self { commit: commit.into(), branch: None }
    }

    /// As a person would call it.
    pub fn name(&self) -> &str {
        self.branch.as_deref().map_or(&self.commit, |branch| branch.trim_start_matches("refs/heads/"))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Blob {
    pub mode: String,
    pub id: String,
}

impl Blob {
    pub fn exists(&self) -> bool {
        self.mode != NO_MODE
    }
}

#[derive(Clone, Debug)]
pub struct Change {
    pub path: RepoPath,
    pub old: Blob,
    pub new: Blob,
}

pub fn records(output: &[u8]) -> impl Iterator<Item = &[u8]> {
    output.split(|byte| *byte == 0).filter(|record| !record.is_empty())
}

pub fn nul_separated<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> Vec<u8> {
    paths.into_iter().flat_map(|path| path.iter().copied().chain([0])).collect()
}

pub fn shown(path: &[u8]) -> String {
    String::from_utf8_lossy(path).into_owned()
}

pub fn native(path: &[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(path.to_vec());
    #[cfg(not(unix))]
    shown(path).into()
}

/// The folders above `path`, outermost first.
pub fn folders_above(path: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    (0..path.len()).filter(|end| path[*end] == b'/').map(|end| &path[..end])
}

/// Reads what `diff-tree` and `diff-index` print with `--raw -z`.
pub fn parse_changes(output: &[u8]) -> Vec<Change> {
    let mut records = records(output);
    let next = || {
        let (about, path) = (shown(records.next()?.get(1..)?), records.next()?.to_vec());
        let [old_mode, new_mode, old_id, new_id, _] = about.split(' ').collect::<Vec<_>>()[..] else { return None };
        let blob = |mode: &str, id: &str| Blob { mode: mode.into(), id: id.into() };
        Some(Change { path, old: blob(old_mode, old_id), new: blob(new_mode, new_id) })
    };
    std::iter::from_fn(next).collect()
}

/// The top of the worktree that holds `folder`.
pub fn top_of(folder: &Path) -> Result<PathBuf> {
    Ok(Repo::open(folder)?.top)
}

impl Repo {
    pub fn open(folder: &Path) -> Result<Self> {
        let outside = |why: &str| refused(format!("Run srelay inside a non-bare Git working tree: {why}"));
        if !folder.is_dir() {
            return Err(outside(&format!("{} is not a folder", folder.display())));
        }
        let args = ["rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-path", "objects"];
        let found = match Git::at(folder).run(&args, b"") {
            Err(Error::Git { reason, .. }) => return Err(outside(&reason)),
            found => found?,
        };
        match found.split(|byte| *byte == b'\n').collect::<Vec<_>>()[..] {
            [top, git_dir, objects, []] => {
                let real = |path: &[u8]| paths::canonical(Path::new(&native(path)));
                Ok(Self {
                    top: real(top),
                    git_dir: real(git_dir),
                    objects: objects.to_vec(),
                    cwd: paths::canonical(folder),
                })
            }
            _ => Err(outside("this one has a line break in its path")),
        }
    }

    /// The nearest Git folder, found without starting Git. Hooks ask this on every tool call, in every project.
    pub fn nearest_git_dir(folder: &Path) -> Option<PathBuf> {
        let marks = paths::canonical(folder).ancestors().map(|above| above.join(".git")).collect::<Vec<_>>();
        let mark = marks.into_iter().find(|mark| mark.is_file() || mark.join("HEAD").exists())?;
        if mark.is_dir() {
            return Some(mark);
        }
        Some(mark.parent()?.join(files::read_text(&mark).ok()??.strip_prefix("gitdir:")?.trim()))
    }

    pub fn git(&self) -> Git<'_> {
        Git::at(&self.top).with_variable("GIT_LITERAL_PATHSPECS", "1")
    }

    pub fn file(&self, path: &[u8]) -> PathBuf {
        self.top.join(native(path))
    }

    pub fn index_file(&self) -> PathBuf {
        self.git_dir.join("index")
    }

    /// A commit of our own, which needs no identity of the person's and is never signed.
    pub fn commit(&self, tree: &str, parent: &str, message: &str) -> Result<String> {
        let names = ["GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"].map(|name| (name, "Agent-Session-Relay"));
        let emails = ["GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"].map(|name| (name, "relay@localhost"));
        let git = names.into_iter().chain(emails).fold(self.git(), |git, (name, value)| git.with_variable(name, value));
        let parent: &[&str] = if parent.is_empty() { &[] } else { &["-p", parent] };
        let args = [&["commit-tree", "--no-gpg-sign", tree], parent].concat();
        Ok(shown(git.run(&args, format!("{message}\n").as_bytes())?.trim_ascii_end()))
    }

    /// The refs that have one of these names or lie beneath one.
    pub fn refs(&self, names: &[&str]) -> Result<Refs> {
        let listed =
            self.git().text(&[&["for-each-ref", "--format=%(refname) %(objectname)", "--"], names].concat())?;
        Ok(listed.lines().filter_map(|line| line.split_once(' ')).map(|(name, id)| (name.into(), id.into())).collect())
    }

    /// Sets each ref, or deletes it for `None`: all of them or none. `HEAD` is detached by being set.
    pub fn set_refs(&self, updates: &[(String, Option<&str>)]) -> Result<()> {
        let line = |(name, id): &(String, Option<&str>)| match id {
            Some(id) => format!("update {name} {id}\n"),
            None => format!("delete {name}\n"),
        };
        self.update_refs(&updates.iter().map(line).collect::<String>())
    }

    /// Fails if the branch exists.
    pub fn create_branch(&self, name: &str, commit: &str) -> Result<()> {
        self.update_refs(&format!("create refs/heads/{name} {commit}\n"))
    }

    fn update_refs(&self, script: &str) -> Result<()> {
        // Without the `commit`, a script that a kill has cut short does nothing.
        let script = format!("start\n{script}commit\n");
        self.git().run(&["update-ref", "-m", "srelay review", "--no-deref", "--stdin"], script.as_bytes()).map(drop)
    }

    /// Moves neither the index nor any file.
    pub fn set_head(&self, head: &Head) -> Result<()> {
        match &head.branch {
            Some(branch) => self.git().run(&["symbolic-ref", "-m", "srelay review", "HEAD", branch], b"").map(drop),
            None => self.set_refs(&[("HEAD".into(), Some(&head.commit))]),
        }
    }

    pub fn changes(&self, from: &str, to: &str) -> Result<Vec<Change>> {
        let args = ["diff-tree", "-r", "--raw", "-z", "--no-renames", "--ignore-submodules=none", from, to, "--"];
        Ok(parse_changes(&self.git().run(&args, b"")?))
    }

    /// How the real index differs from `tree`. A file that is only intended to be added counts.
    pub fn staged_changes(&self, tree: &str) -> Result<Vec<Change>> {
        index_changes(&self.git(), tree)
    }

    /// Gives these entries of the real index their old values. The others keep what Git has cached about their files.
    pub fn unstage(&self, changes: &[Change]) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        // Removals go first, since a file may be about to take the place of a folder.
        let (restored, removed): (Vec<_>, Vec<_>) = changes.iter().partition(|change| change.old.exists());
        let line =
            |Change { path, old, .. }: &Change| [format!("{} {}\t", old.mode, old.id).as_bytes(), path, b"\0"].concat();
        let script: Vec<u8> = removed.into_iter().chain(restored).flat_map(line).collect();
        self.git().run(&["update-index", "-z", "--index-info"], &script).map(drop)
    }
}

pub fn index_changes(git: &Git, tree: &str) -> Result<Vec<Change>> {
    let args = ["diff-index", "--cached", "--raw", "-z", "--no-renames", "--ignore-submodules=none", tree, "--"];
    Ok(parse_changes(&git.run(&args, b"")?))
}
