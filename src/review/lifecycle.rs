//! Starting a session, putting it aside and taking it up again.

use std::fs;
use std::path::Path;

use super::draft::Draft;
use super::journal::{Intent, Journal, transact};
use super::local_files::LocalFiles;
use super::repo::{Head, Refs, Repo, RepoPath, records};
use super::scan::{Scan, refreshing, some_of};
use super::shelf::{Shelf, remove_folder};
use super::state::{self, Lifecycle, Session, invalid};
use super::store::{Access, Store};
use super::switch::Switch;
use super::{both, refused};
use crate::{Error, Result};

/// A session that was left, and where that has put the person.
#[derive(Clone, Debug)]
pub struct Returned {
    pub session: String,
    pub head: Head,
}

pub fn start(cwd: &Path, message: Option<&str>) -> Result<Session> {
    let store = Store::open(cwd, Access::Change)?;
    let repo = &store.repo;
    store.state.require_none_active()?;
    let scan = Scan::take(repo, &refreshing(repo.git()), &LocalFiles::default())?;
    if scan.head.commit.is_empty() {
        return Err(refused("Make an initial Git commit before starting a review."));
    }
    scan.require_clean()?;
    require_declared(repo, &scan.submodules)?;

    let session = Session::new(scan.head.clone());
    let described = message.filter(|text| !text.trim().is_empty()).map(|text| message_commit(repo, &session, text));
    let described = described.transpose()?;
    let mut refs = vec![("HEAD".to_owned(), Some(&*session.base_commit))];
    refs.extend(["base", "reviewed"].map(|name| (session.ref_name(name), Some(&*session.base_commit))));
    refs.extend(described.iter().map(|commit| (session.ref_name("message"), Some(&**commit))));
    let intent = Intent { operation: "start", session: &session.id, head: scan.head, ..Intent::default() };
    let remember = |_: &Journal| LocalFiles::of(&store, &session.id)?.remember(&store, &scan.ignored);
    transact(&store, intent, &[&remember, &|_| repo.set_refs(&refs)], &store.state.with(&session))?;
    Ok(session)
}

/// A repository that was committed by accident looks like a submodule, but `.gitmodules` does not name it.
fn require_declared(repo: &Repo, submodules: &[RepoPath]) -> Result<()> {
    if submodules.is_empty() {
        return Ok(());
    }
    let args = ["config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$"];
    let listed = repo.git().find(&args, b"")?;
    let declared: Vec<&[u8]> = records(&listed).filter_map(|entry| entry.splitn(2, |it| *it == b'\n').last()).collect();
    match &*some_of(submodules.iter().filter(|path| !declared.contains(&&path[..]))) {
        "" => Ok(()),
        names => Err(refused(format!(
            "A review cannot hold embedded repositories, and .gitmodules does not declare {names} as a submodule."
        ))),
    }
}

fn message_commit(repo: &Repo, session: &Session, text: &str) -> Result<String> {
    repo.commit(&format!("{}^{{tree}}", session.base_commit), &session.base_commit, text.trim())
}

pub(super) fn saved_message(repo: &Repo, session: &Session, refs: &Refs) -> Result<Option<String>> {
    let read = |commit: &String| repo.git().text(&["cat-file", "commit", commit]);
    let commit = refs.get(&session.ref_name("message")).map(read).transpose()?;
    Ok(commit.and_then(|commit| Some(commit.split_once("\n\n")?.1.to_owned())))
}

/// Sets the message for a session's result commit, if `text` is given; a blank one clears it. Returns the session's
/// id and its message. Without `prefix` the session is the active one, or else the only suspended one.
pub fn message(cwd: &Path, prefix: Option<&str>, text: Option<&str>) -> Result<(String, Option<String>)> {
    let store = Store::open(cwd, if text.is_some() { Access::Change } else { Access::Read })?;
    let (repo, prefix) = (&store.repo, prefix.unwrap_or_default());
    let active = store.state.active_session().filter(|session| session.id.starts_with(prefix));
    let session = active.cloned().map_or_else(|| store.state.find_suspended(prefix), Ok)?;
    if let Some(text) = text {
        let commit = (!text.trim().is_empty()).then(|| message_commit(repo, &session, text)).transpose()?;
        repo.set_refs(&[(session.ref_name("message"), commit.as_deref())])?;
    }
    let message = saved_message(repo, &session, &repo.refs(&[&session.ref_name("message")])?)?;
    Ok((session.id, message))
}

/// A session about to be left for its origin: all that `suspend` and `abort` need, with nothing changed yet.
pub(super) struct Departure<'a> {
    pub refs: Refs,
    pub staged_tree: String,
    pub files_tree: String,
    pub origin: Head,
    pub switch: Switch<'a>,
    /// New files that stay behind, because they were once ignored.
    pub left_alone: Vec<RepoPath>,
}

impl<'a> Departure<'a> {
    pub fn plan(store: &'a Store, session: &Session) -> Result<Self> {
        let repo = &store.repo;
        let draft = Draft::of_index(store)?;
        let ((scan, local), (refs, origin)) = both(
            || Scan::of_session(store, &refreshing(draft.git()), session),
            || Ok((repo.refs(&[&state::refs_of(&session.id)])?, origin_now(repo, session)?)),
        )?;
        let (staged_tree, files_tree) =
            both(|| Draft::of_index(store)?.tree(), || draft.take_files(&scan).and_then(|()| draft.tree()))?;
        let switch = Switch::leaving(repo, draft, &files_tree, &origin.commit, &local)?;
        local.remember(store, &scan.ignored)?;
        Ok(Self { refs, staged_tree, files_tree, origin, switch, left_alone: scan.left_alone })
    }

    pub fn intent<'i>(&self, operation: &'i str, session: &'i Session) -> Intent<'i> {
        let (refs, files) = (self.refs.clone(), self.switch.files());
        Intent {
            operation,
            session: &session.id,
            head: session.checkpoint(),
            refs,
            changes_index: true,
            files,
            branch: None,
        }
    }
}

/// The origin branch's present tip, unless the branch is gone or another worktree has it.
fn origin_now(repo: &Repo, session: &Session) -> Result<Head> {
    let first = Head::detached(&session.origin.commit);
    let Some(branch) = &session.origin.branch else { return Ok(first) };
    let listed =
        repo.git().text(&["for-each-ref", "--format=%(refname) %(objectname) %(worktreepath)", "--", branch])?;
    Ok(match listed.split(' ').collect::<Vec<_>>()[..] {
        [name, tip, ""] if name == branch => Head { commit: tip.into(), branch: Some(branch.clone()) },
        _ => first,
    })
}

pub fn suspend(cwd: &Path) -> Result<Returned> {
    let store = Store::open(cwd, Access::Change)?;
    let (repo, session) = (&store.repo, store.state.require_active()?);
    session.require_human_turn()?;
    let ((index, empty), departure) = both(|| save_index(&store), || Departure::plan(&store, &session))?;
    let commit = |tree: &str, name: &str| repo.commit(tree, &session.reviewed, &session.label(name));
    let (staged, workspace) = both(
        || commit(&departure.staged_tree, "suspend-staged"),
        || commit(&departure.files_tree, "suspend-workspace"),
    )?;
    let saved = [("workspace", &workspace), ("staged", &staged), ("index", &index), ("intent-to-add", &empty)];
    let refs = saved.map(|(name, id)| (session.ref_name(&format!("suspend-{name}")), Some(&**id)));
    let shelve = |_: &Journal| {
        remove_folder(&store.shelves(&session.id))?;
        let shelf = Shelf::at(repo, store.shelves(&session.id).join(&workspace));
        departure.switch.changes.iter().try_for_each(|change| shelf.save(&change.path))
    };
    let suspended = Session {
        state: Lifecycle::Suspended,
        suspended_at: Some(state::now()),
        suspended_index: Some(index.clone()),
        suspended_index_tree: Some(departure.staged_tree.clone()),
        suspended_workspace: Some(workspace.clone()),
        ..session.clone()
    };
    transact(
        &store,
        departure.intent("suspend", &session),
        &[
            &|_| repo.set_refs(&refs),
            &shelve,
            &|_| departure.switch.apply(),
            &|_| departure.switch.draft.install(),
            &|_| repo.set_head(&departure.origin),
        ],
        &store.state.with(&suspended),
    )?;
    Ok(Returned { session: session.id, head: departure.origin })
}

/// Stores the index file, and the empty blob that its intended additions point at. Returns the two ids.
fn save_index(store: &Store) -> Result<(String, String)> {
    let (draft, empty) = (Draft::of_index(store)?, Draft::blank(store)?);
    fs::write(&empty.file, b"").map_err(Error::io(&empty.file))?;
    // A blob has no time and no shared part. In writing, Git marks each entry that it could trust only by the time.
    draft.git().run(&["update-index", "--no-split-index", "--force-write-index"], b"")?;
    // Deflating a large index would take longer than all the rest.
    let git = store.repo.git().with_setting("core.looseCompression=0");
    let ids = git.run_on(&["hash-object", "-w", "--no-filters"], &[(&draft.file).into(), (&empty.file).into()], b"")?;
    let ids = String::from_utf8_lossy(&ids);
    let (index, empty) = ids.trim().split_once('\n').unwrap_or_default();
    Ok((index.into(), empty.into()))
}

/// Without `prefix`, the only suspended session.
pub fn resume(cwd: &Path, prefix: Option<&str>) -> Result<Session> {
    let store = Store::open(cwd, Access::Change)?;
    let repo = &store.repo;
    store.state.require_none_active()?;
    let session = Session { state: Lifecycle::Active, ..store.state.find_suspended(prefix.unwrap_or_default())? };
    let (Some(workspace), Some(index)) = (&session.suspended_workspace, &session.suspended_index) else {
        return Err(invalid(&store.folder, "the session has no saved files"));
    };
    let (local, draft) = (LocalFiles::of(&store, &session.id)?, Draft::of_index(&store)?);
    let (mut scan, (refs, index)) = both(
        || Scan::take(repo, &refreshing(draft.git()), &local),
        || Ok((repo.refs(&[&state::refs_of(&session.id)])?, saved_index(&store, index)?)),
    )?;
    // No switch touches a submodule's own files, so they may well be as the session left them.
    scan.entries.retain(|entry| entry.is_staged || !entry.is_submodule());
    scan.busy_submodules.clear();
    scan.require_clean()?;
    if scan.head.commit.is_empty() {
        return Err(refused("This branch has no initial Git commit; switch to one that has."));
    }
    let switch = Switch::entering(&store, draft, &scan.head.commit, workspace, &local)?;
    local.remember(&store, &scan.ignored)?;

    let shelf = Shelf::at(repo, store.shelves(&session.id).join(workspace));
    let mut exact = shelf.paths()?;
    exact.retain(|path| !switch.staying.contains(path));
    let mut files = switch.files();
    for path in &exact {
        files.entry(path.clone()).or_default().extend(shelf.blob_id(path, workspace));
    }
    let head = scan.head;
    transact(
        &store,
        Intent { operation: "resume", session: &session.id, head, refs, changes_index: true, files, branch: None },
        &[
            &|_| switch.apply(),
            &|_| exact.iter().try_for_each(|path| shelf.restore(path)),
            &|_| index.install(),
            &|_| repo.set_head(&session.checkpoint()),
        ],
        &store.state.with(&session),
    )?;
    Ok(session)
}

fn saved_index<'a>(store: &'a Store, blob: &str) -> Result<Draft<'a>> {
    let (draft, bytes) = (Draft::blank(store)?, store.repo.git().run(&["cat-file", "blob", blob], b"")?);
    fs::write(&draft.file, bytes).map_err(Error::io(&draft.file))?;
    Ok(draft)
}
