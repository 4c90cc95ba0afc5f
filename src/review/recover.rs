//! The way out of an interrupted operation, a stray commit or an embedded repository. It begins by putting the present
//! files on a branch.

use std::path::{Path, PathBuf};

use super::draft::{Draft, remove_our_index_lock};
use super::journal::Journal;
use super::local_files::LocalFiles;
use super::repo::{Change, shown};
use super::scan::Scan;
use super::state::{Phase, Session};
use super::store::{Access, Store};
use super::{random_hex, refused};
use crate::Result;

#[derive(Clone, Debug, Default)]
pub struct Recovered {
    pub branch: String,
    /// The operation that was undone.
    pub undone: Option<String>,
    /// Where `HEAD` had been moved to.
    pub stray_head: Option<String>,
    /// The embedded repositories that are now left out of the review.
    pub left_out: Vec<String>,
    /// Holds the files that were written after the interruption, where the earlier ones had to go back.
    pub exact_copies: Option<PathBuf>,
}

pub fn recover(cwd: &Path) -> Result<Recovered> {
    let store = Store::open(cwd, Access::Recover)?;
    let nothing = || refused("No interrupted operation needs recovery.");
    let (journal, active) = (Journal::read(&store)?, store.state.active_session());
    if journal.is_none() && active.is_none() {
        return Err(nothing());
    }
    remove_our_index_lock(&store.repo)?;
    let git = store.repo.git();
    let (mut scan, local) = match journal.as_ref().map_or(active, Journal::session) {
        Some(session) => Scan::as_it_is(&store, &git, session)?,
        None => (Scan::take(&store.repo, &git, &LocalFiles::default())?, LocalFiles::default()),
    };
    match (journal, active) {
        (Some(journal), _) => {
            let branch = preserve(&store, &mut scan, &local)?;
            let exact_copies = journal.roll_back(&store)?;
            Ok(Recovered { branch, undone: Some(journal.operation), exact_copies, ..Recovered::default() })
        }
        (None, Some(session)) if scan.head != session.checkpoint() || !scan.embedded.is_empty() => {
            let branch = preserve(&store, &mut scan, &local)?;
            Ok(Recovered { branch, ..bring_back(&store, session, &scan, &local)? })
        }
        _ => Err(nothing()),
    }
}

/// On top of `HEAD`, so that the branch keeps a stray commit too. Content that is only staged gets a commit between.
fn preserve(store: &Store, scan: &mut Scan, local: &LocalFiles) -> Result<String> {
    // Halfway through a switch the index and `HEAD` disagree, which makes nothing the person's choice to commit.
    let is_left_out =
        |path: &[u8], is_new: bool| scan.embedded.contains(&[path, b"/"].concat()) || is_new && local.contains(path);
    let (left_out, entries): (Vec<_>, Vec<_>) =
        std::mem::take(&mut scan.entries).into_iter().partition(|entry| is_left_out(&entry.path, entry.is_new()));
    scan.entries = entries;
    scan.dropped.retain(|path| !local.contains(path));
    let draft = Draft::of_index(store)?;
    draft.remove(left_out.iter().map(|entry| &entry.path).collect())?;

    let mut parent = scan.head.commit.clone();
    if scan.has_staged_only() {
        parent = draft.commit(&parent, "Preserve the index before Relay recovery")?;
    }
    draft.take_files(scan)?;
    let branch = format!("relay/recovered/{}", random_hex(12));
    store.repo.create_branch(&branch, &draft.commit(&parent, "Preserve the files before Relay recovery")?)?;
    Ok(branch)
}

/// Touches no file. `HEAD` moves last, so that after a kill there is still something to recover from.
fn bring_back(store: &Store, session: &Session, scan: &Scan, local: &LocalFiles) -> Result<Recovered> {
    let repo = &store.repo;
    let is_on_top = || repo.git().run(&["merge-base", "--is-ancestor", &session.reviewed, "HEAD"], b"").is_ok();
    // What the person committed on top of the checkpoint they had staged, so it stays accepted.
    let stays_staged = scan.head.commit == session.reviewed || session.phase == Phase::Human && is_on_top();
    let is_embedded = |it: &Change| it.new.mode == super::repo::SUBMODULE_MODE && it.old.mode != it.new.mode;
    let mut unstaged = repo.staged_changes(&session.reviewed)?;
    let committed = unstaged.iter().filter(|it| is_embedded(it)).map(|it| [&it.path[..], b"/"].concat());
    let mut embedded: Vec<_> = committed.chain(scan.embedded.iter().cloned()).collect();
    embedded.sort();
    embedded.dedup();
    unstaged.retain(|change| !stays_staged || is_embedded(change));

    local.remember(store, &[&scan.ignored[..], &embedded].concat())?;
    repo.unstage(&unstaged)?;
    repo.set_head(&session.checkpoint())?;
    Ok(Recovered {
        stray_head: (scan.head != session.checkpoint()).then(|| scan.head.name().to_owned()),
        left_out: embedded.iter().map(|path| shown(path)).collect(),
        ..Recovered::default()
    })
}
