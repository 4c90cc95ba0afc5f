//! The four differences that an agent can ask for.

use std::ffi::OsString;
use std::path::{Component, Path, PathBuf};
use std::str::FromStr;

use super::draft::Draft;
use super::repo::Repo;
use super::scan::Scan;
use super::status::require_head_at_checkpoint;
use super::store::{Access, Store};
use super::{both, refused};
use crate::git::Git;
use crate::project::paths;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffKind {
    /// What the latest handoff sealed.
    Reviewed,
    /// What the person edited or discarded before it.
    Human,
    /// From the checkpoint to the files.
    Pending,
    /// From the base to the files.
    Session,
}

impl FromStr for DiffKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let kinds = [
            ("reviewed", Self::Reviewed),
            ("human", Self::Human),
            ("pending", Self::Pending),
            ("session", Self::Session),
        ];
        crate::choice("diff", name, &kinds)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiffFormat {
    Patch,
    Names,
    NulSeparatedNames,
    Stat,
}

impl DiffFormat {
    /// From the options `--name-only`, `--null` and `--stat`.
    pub fn chosen(name_only: bool, null: bool, stat: bool) -> Result<Self> {
        match (name_only, null, stat) {
            (true, _, true) => Err(Error::BadInput("choose either the names or the statistics of a diff".into())),
            (true, true, _) => Ok(Self::NulSeparatedNames),
            (true, false, _) => Ok(Self::Names),
            (false, true, _) => Err(refused("--null requires --name-only.")),
            (false, false, _) => Ok(if stat { Self::Stat } else { Self::Patch }),
        }
    }
}

/// `filters` are literal files or folders, from `cwd`. The names printed are from the top of the worktree.
pub fn diff(cwd: &Path, kind: DiffKind, format: DiffFormat, filters: &[PathBuf]) -> Result<Vec<u8>> {
    let is_live = matches!(kind, DiffKind::Pending | DiffKind::Session);
    let store = Store::open(cwd, if is_live { Access::Inspect } else { Access::Read })?;
    let (repo, session) = (&store.repo, store.state.require_active()?);
    let filters: Vec<OsString> = filters.iter().map(|path| from_top(repo, path)).collect::<Result<_>>()?;
    let shape: &[&str] = match format {
        DiffFormat::Patch => &["--patch", "--binary", "--full-index", "--src-prefix=a/", "--dst-prefix=b/"],
        DiffFormat::Names => &["--name-only"],
        DiffFormat::NulSeparatedNames => &["--name-only", "-z"],
        DiffFormat::Stat => &["--stat=1000", "--stat-graph-width=20"],
    };
    let print = |git: Git, command: &[&str], trees: &[&str]| {
        let plain = ["--no-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"];
        git.with_setting("core.quotePath=false").run_on(
            &[command, &plain, shape, trees, &["--"]].concat(),
            &filters,
            b"",
        )
    };
    let fixed = |ends: Option<[&str; 2]>| {
        let printed = || ends.map_or(Ok(Vec::new()), |ends| print(repo.git(), &["diff-tree", "-r"], &ends));
        Ok(both(|| require_head_at_checkpoint(repo, &session), printed)?.1)
    };
    let live = |from: &str| {
        let draft = Draft::of_files(&store, &Scan::of_session(&store, &repo.git(), &session)?.0)?;
        print(draft.git(), &["diff-index", "--cached"], &[from])
    };
    let turn = session.turns.last();
    match kind {
        DiffKind::Reviewed => fixed(turn.map(|turn| [&*turn.reviewed_from, &turn.reviewed_to])),
        DiffKind::Human => fixed(turn.map(|turn| [&*turn.human_from, &turn.pre])),
        DiffKind::Pending => live(&session.reviewed),
        DiffKind::Session => live(&session.base_commit),
    }
}

fn from_top(repo: &Repo, given: &Path) -> Result<OsString> {
    let mut whole = PathBuf::new();
    for part in repo.cwd.join(given).components() {
        if part == Component::ParentDir {
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    // The way to the worktree may lead through a link. One inside it is a file under review, and is not followed.
    let above: Vec<&Path> = whole.ancestors().collect();
    let top = above.into_iter().rev().find(|above| paths::same(paths::canonical(above), &repo.top));
    let inside = top.and_then(|top| whole.strip_prefix(top).ok());
    let inside = inside.ok_or_else(|| refused(format!("The path {} is outside the repository.", given.display())))?;
    Ok(if inside.as_os_str().is_empty() { ".".into() } else { inside.into() })
}
