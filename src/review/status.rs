//! Where a worktree's review stands.

use std::path::Path;

use serde_json::{Value, json};

use super::both;
use super::draft::Draft;
use super::repo::{Head, Repo, shown};
use super::scan::{Scan, require_checkpoint, require_no_operation};
use super::state::Session;
use super::store::{self, Access, Store};
use crate::Result;

#[derive(Clone, Debug)]
pub enum Status {
    Inactive { suspended: Vec<String> },
    Active(Box<Active>),
}

#[derive(Clone, Debug)]
pub struct Active {
    pub session: Session,
    /// The files differ from the checkpoint.
    pub has_pending: bool,
    /// The index differs from the checkpoint.
    pub has_staged: bool,
    /// The files differ from the index.
    pub has_unstaged: bool,
    pub provenance: Provenance,
    /// Once-ignored files that Git now shows as new.
    pub left_alone: Vec<String>,
}

/// What the latest handoff brought.
#[derive(Clone, Copy, Debug, Default)]
pub struct Provenance {
    pub is_available: bool,
    pub has_newly_reviewed: bool,
    pub has_human_edits: bool,
}

/// The active session of the worktree that holds `folder`. It starts no process and takes no lock.
pub fn active_session(folder: &Path) -> Result<Option<Session>> {
    Ok(store::peek(folder)?.and_then(|state| state.active_session().cloned()))
}

/// This worktree's sessions, oldest first.
pub fn list(cwd: &Path) -> Result<Vec<Session>> {
    Ok(Store::open(cwd, Access::Read)?.state.sessions.into_values().collect())
}

pub fn status(cwd: &Path) -> Result<Status> {
    let store = Store::open(cwd, Access::Inspect)?;
    let Some(session) = store.state.active_session() else {
        return Ok(Status::Inactive { suspended: store.state.suspended().map(|it| it.id.clone()).collect() });
    };
    let repo = &store.repo;
    let ((scan, _), provenance) =
        both(|| Scan::of_session(&store, &repo.git(), session), || provenance(repo, session))?;
    let has_staged = scan.has_staged();
    let (mut has_pending, mut has_unstaged) = (has_staged, false);
    if scan.may_differ_from_index() {
        let pending = Draft::of_files(&store, &scan)?.changes_from(&session.reviewed)?;
        let staged = scan.entries.iter().filter(|entry| entry.is_staged).map(|entry| (&entry.path, &entry.index));
        has_pending = !pending.is_empty();
        has_unstaged = !pending.iter().map(|change| (&change.path, &change.new)).eq(staged);
    }
    let is_busy = !scan.busy_submodules.is_empty();
    Ok(Status::Active(Box::new(Active {
        session: session.clone(),
        has_pending: has_pending || is_busy,
        has_staged,
        has_unstaged: has_unstaged || is_busy,
        provenance,
        left_alone: scan.left_alone.iter().map(|path| shown(path)).collect(),
    })))
}

fn provenance(repo: &Repo, session: &Session) -> Result<Provenance> {
    let Some(turn) = session.turns.last() else { return Ok(Provenance::default()) };
    let [a, b, c, d] = [&turn.reviewed_from, &turn.reviewed_to, &turn.human_from, &turn.pre]
        .map(|commit| format!("{commit}^{{tree}}"));
    let listed = repo.git().text(&["rev-parse", &a, &b, &c, &d])?;
    let trees: Vec<&str> = listed.lines().collect();
    let differ = |first: usize| trees.get(first) != trees.get(first + 1);
    Ok(Provenance { is_available: true, has_newly_reviewed: differ(0), has_human_edits: differ(2) })
}

/// The part of a scan's checks that reads no working file.
pub(super) fn require_head_at_checkpoint(repo: &Repo, session: &Session) -> Result<()> {
    require_no_operation(repo)?;
    let listed = repo.git().text(&["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"])?;
    let (commit, name) = listed.split_once('\n').unwrap_or_default();
    require_checkpoint(&Head { commit: commit.into(), branch: (name != "HEAD").then(|| name.into()) }, session)
}

impl Status {
    /// In Agent-Session-Relay's shape.
    pub fn to_json(&self) -> Value {
        let Active { session, has_pending, has_staged, has_unstaged, provenance, .. } = match self {
            Self::Active(active) => &**active,
            Self::Inactive { suspended } => {
                let lifecycle = if suspended.is_empty() { "inactive" } else { "suspended" };
                return json!({ "active": false, "lifecycle": lifecycle, "suspended_sessions": suspended });
            }
        };
        let commands = ["status", "diff reviewed", "diff human", "diff pending"].map(|it| format!("srelay agent {it}"));
        json!({
            "active": true,
            "session": session.id,
            "lifecycle": "active",
            "phase": session.phase,
            "turn": session.turn,
            "base_commit": session.base_commit,
            "origin": session.origin,
            "reviewed_checkpoint": session.reviewed,
            "pending_changes": has_pending,
            "staged_approvals": has_staged,
            "unstaged_changes": has_unstaged,
            "provenance": {
                "available": provenance.is_available,
                "newly_reviewed": provenance.has_newly_reviewed,
                "human_edits": provenance.has_human_edits,
            },
            "inspection_commands": commands,
            "diff_options": ["--name-only", "-- path/to/file [path/to/other]"],
        })
    }
}
