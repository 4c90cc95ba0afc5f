//! The two ends of a session: one commit of what was accepted, or one of everything.

use std::path::{Path, PathBuf};

use super::draft::Draft;
use super::journal::{Intent, Journal, transact};
use super::lifecycle::{Departure, Returned, saved_message};
use super::repo::{Head, Refs, Repo, shown};
use super::scan::{Scan, some_of};
use super::shelf::Shelf;
use super::state::{self, Session};
use super::store::{Access, Store};
use super::{both, outcome, refused};
use crate::Result;
use crate::git::Git;
use crate::project::Places;

#[derive(Clone, Debug)]
pub struct Finished {
    pub session: String,
    pub branch: String,
    pub commit: String,
    /// Once-ignored files that Git now shows as new. They are not in the commit.
    pub left_alone: Vec<String>,
    /// The id of the deposit, if the project has a library, or why it could not be made.
    pub deposit: Option<Result<String, String>>,
}

#[derive(Clone, Debug)]
pub struct Aborted {
    pub returned: Returned,
    pub branch: String,
    pub left_alone: Vec<String>,
    /// Holds the files whose bytes Git converted on their way into the branch.
    pub exact_copies: Option<PathBuf>,
}

fn exists(branch: &str) -> crate::Error {
    refused(format!("The branch {branch} already exists and is never overwritten; rename it with `git branch -m`."))
}

fn delete_refs(repo: &Repo, refs: &Refs, also: Option<String>) -> Result<()> {
    repo.set_refs(&refs.keys().cloned().chain(also).map(|name| (name, None)).collect::<Vec<_>>())
}

pub fn finish(places: &Places, cwd: &Path, message: Option<&str>) -> Result<Finished> {
    let store = Store::open(cwd, Access::Change)?;
    let (repo, session) = (&store.repo, store.state.require_active()?);
    session.require_human_turn()?;
    let branch = format!("relay/result/{}", session.id);
    let result = Head { commit: session.base_commit.clone(), branch: Some(format!("refs/heads/{branch}")) };
    let ((mut scan, _), mut refs) = both(
        || Scan::of_session(&store, &repo.git(), &session),
        || repo.refs(&[&state::refs_of(&session.id), &format!("refs/heads/{branch}")]),
    )?;
    // Staging the removal of a file that stays on disk, ignored, is a complete decision.
    scan.dropped.clear();
    require_all_staged(&store, &scan)?;
    if refs.extract_if(.., |name, _| name.starts_with("refs/heads/")).count() > 0 {
        return Err(exists(&branch));
    }
    let given = message.filter(|text| !text.trim().is_empty()).map(str::to_owned);
    let message = given.map_or_else(|| saved_message(repo, &session, &refs), |given| Ok(Some(given)))?;
    let message = message.unwrap_or_else(|| format!("Complete Relay session {}", session.id));

    // A plain `git commit` on the base, so that the person's hooks see the whole change and their key signs it.
    let args = ["commit", "--quiet", "--allow-empty", "--file=-"];
    let commit = |_: &Journal| Git::as_the_person(&repo.top).run(&args, message.as_bytes()).map(drop);
    let intent = Intent {
        operation: "finish",
        session: &session.id,
        head: scan.head.clone(),
        refs: refs.clone(),
        branch: Some(branch.clone()),
        ..Intent::default()
    };
    transact(
        &store,
        intent,
        &[&|_| repo.create_branch(&branch, &session.base_commit), &|_| repo.set_head(&result), &commit, &|_| {
            delete_refs(repo, &refs, None)
        }],
        &store.state.without(&session),
    )?;
    let commit = repo.git().text(&["rev-parse", "HEAD"])?;
    let deposit = outcome::deposit(places, repo, &session, &branch, &commit, &message);
    let left_alone = scan.left_alone.iter().map(|path| shown(path)).collect();
    Ok(Finished { session: session.id, branch, commit, left_alone, deposit })
}

fn require_all_staged(store: &Store, scan: &Scan) -> Result<()> {
    let mut pending = scan.busy_submodules.clone();
    if scan.may_differ_from_index() {
        let (staged, files) = both(|| Draft::of_index(store)?.tree(), || Draft::of_files(store, scan))?;
        pending.extend(files.changes_from(&staged)?.into_iter().map(|change| change.path));
    }
    match &*some_of(&pending) {
        "" => Ok(()),
        names => Err(refused(format!("Pending changes remain: {names}. Stage or discard them, then finish."))),
    }
}

/// The session that [`abort`] would end, so that the person can be asked first.
pub fn abortable(cwd: &Path) -> Result<Session> {
    let store = Store::open(cwd, Access::Read)?;
    let session = store.state.require_active()?;
    super::status::require_head_at_checkpoint(&store.repo, &session)?;
    Ok(session)
}

/// Ends the active session, which must be the one with this `id`.
pub fn abort(cwd: &Path, id: &str) -> Result<Aborted> {
    let store = Store::open(cwd, Access::Change)?;
    let (repo, session) = (&store.repo, store.state.require_active()?);
    if session.id != id {
        return Err(refused(format!("The active session is {}, not {id}; nothing was aborted.", session.id)));
    }
    let branch = format!("relay/aborted/{id}");
    let (earlier, departure) = both(
        || repo.git().text(&["for-each-ref", "--format=%(tree) %(parent)", &format!("refs/heads/{branch}")]),
        || Departure::plan(&store, &session),
    )?;
    // An abort that failed later on has left the branch that this one would make.
    if !earlier.is_empty() && earlier != format!("{} {}", departure.files_tree, session.base_commit) {
        return Err(exists(&branch));
    }
    let (staged, everything) = both(
        || repo.commit(&departure.staged_tree, &session.reviewed, &session.label("staged")),
        || repo.commit(&departure.files_tree, &session.base_commit, &format!("Preserve aborted Relay session {id}")),
    )?;
    let staged_ref = |journal: &Journal| format!("{}/staged", journal.own_refs());
    let exact = Shelf::at(repo, store.kept(id));
    let keep_exact = |_: &Journal| {
        let mut changes = departure.switch.changes.iter();
        changes.try_for_each(|it| exact.save(&it.path).and_then(|()| exact.drop_if_among(&it.path, &[&it.old.id])))
    };
    transact(
        &store,
        departure.intent("abort", &session),
        &[
            &|_| if earlier.is_empty() { repo.create_branch(&branch, &everything) } else { Ok(()) },
            &|journal| repo.set_refs(&[(staged_ref(journal), Some(&staged))]),
            &keep_exact,
            &|_| departure.switch.apply(),
            &|_| departure.switch.draft.install(),
            &|_| repo.set_head(&departure.origin),
            &|journal| delete_refs(repo, &departure.refs, Some(staged_ref(journal))),
        ],
        &store.state.without(&session),
    )?;
    Ok(Aborted {
        left_alone: departure.left_alone.iter().map(|path| shown(path)).collect(),
        returned: Returned { session: session.id, head: departure.origin },
        branch,
        exact_copies: exact.into_kept(),
    })
}
