use std::path::{Path, PathBuf};

use napi_derive::napi;

use super::{Result, call, converted, path_text};
use crate::project::Places;
use crate::review::{self, DiffFormat, Lifecycle, Phase, Status, turns};

/// A review that is active or suspended.
#[napi(object, object_from_js = false)]
pub struct Review {
    pub id: String,
    #[napi(ts_type = "'active' | 'suspended'")]
    pub state: String,
    /// Whose turn it is.
    #[napi(ts_type = "'human' | 'agent'")]
    pub phase: String,
    /// How many turns the agent has begun.
    pub turn: u32,
    pub created_at: String,
    pub base_commit: String,
    /// The commit of all that has been accepted.
    pub reviewed_checkpoint: String,
    /// The branch that it began on, such as `refs/heads/main`.
    pub origin_ref: Option<String>,
}

impl From<review::Session> for Review {
    fn from(session: review::Session) -> Self {
        Self {
            id: session.id,
            state: if session.state == Lifecycle::Active { "active" } else { "suspended" }.into(),
            phase: if session.phase == Phase::Agent { "agent" } else { "human" }.into(),
            turn: session.turn,
            created_at: session.created_at,
            base_commit: session.base_commit,
            reviewed_checkpoint: session.reviewed,
            origin_ref: session.origin.branch,
        }
    }
}

/// With no active review, every flag is false.
#[napi(object, object_from_js = false)]
#[derive(Default)]
pub struct ReviewStatus {
    pub active: bool,
    /// The active review.
    pub review: Option<Review>,
    /// The ids that `reviewResume` would take now.
    pub suspended_sessions: Vec<String>,
    /// The files differ from the checkpoint.
    pub pending_changes: bool,
    /// The index differs from the checkpoint.
    pub staged_approvals: bool,
    /// The files differ from the index.
    pub unstaged_changes: bool,
    /// The latest prompt sealed something.
    pub newly_reviewed: bool,
    /// The person edited or discarded something before the latest prompt.
    pub human_edits: bool,
    /// Files that were once ignored, and so are left out unless they are staged.
    pub left_alone: Vec<String>,
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct ReviewMessageOptions {
    /// For the result commit.
    pub message: Option<String>,
}

/// Begins a review in the worktree that holds `cwd`, which must be clean.
#[napi]
pub fn review_start(cwd: String, options: Option<ReviewMessageOptions>) -> Result<Review> {
    call(|| Ok(review::start(cwd.as_ref(), options.unwrap_or_default().message.as_deref())?.into()))
}

/// Where the worktree's review stands.
#[napi]
pub fn review_status(cwd: String) -> Result<ReviewStatus> {
    call(|| {
        Ok(match review::status(cwd.as_ref())? {
            Status::Inactive { suspended } => ReviewStatus { suspended_sessions: suspended, ..Default::default() },
            Status::Active(active) => ReviewStatus {
                active: true,
                review: Some(active.session.into()),
                suspended_sessions: Vec::new(),
                pending_changes: active.has_pending,
                staged_approvals: active.has_staged,
                unstaged_changes: active.has_unstaged,
                newly_reviewed: active.provenance.has_newly_reviewed,
                human_edits: active.provenance.has_human_edits,
                left_alone: active.left_alone,
            },
        })
    })
}

/// The worktree's reviews, oldest first.
#[napi]
pub fn review_list(cwd: String) -> Result<Vec<Review>> {
    call(|| review::list(cwd.as_ref()).map(converted))
}

#[napi(object, object_from_js = false)]
pub struct ReviewSuspended {
    pub session: String,
    /// A branch's name, or a commit if the branch was not to be had.
    pub returned_to: String,
}

/// Puts the active review aside, and returns to the branch that it began on.
#[napi]
pub fn review_suspend(cwd: String) -> Result<ReviewSuspended> {
    let left = call(|| review::suspend(cwd.as_ref()))?;
    Ok(ReviewSuspended { returned_to: left.head.name().into(), session: left.session })
}

/// Takes a suspended review up again: the only one, or the one whose id begins with `session`.
#[napi]
pub fn review_resume(cwd: String, session: Option<String>) -> Result<Review> {
    call(|| Ok(review::resume(cwd.as_ref(), session.as_deref())?.into()))
}

#[napi(object, object_from_js = false)]
pub struct ReviewFinished {
    pub session: String,
    pub branch: String,
    pub commit: String,
    /// Files that were once ignored, and are not in the commit.
    pub left_alone: Vec<String>,
    /// The id of the deposit, if the project has a library.
    pub deposit: Option<String>,
    /// Why there is none although it has.
    pub deposit_failure: Option<String>,
}

/// Makes one commit of all that was accepted, on a new branch. Nothing may be unstaged.
#[napi]
pub fn review_finish(cwd: String, options: Option<ReviewMessageOptions>) -> Result<ReviewFinished> {
    let message = options.unwrap_or_default().message;
    let review::Finished { session, branch, commit, left_alone, deposit } =
        call(|| review::finish(&Places::from_env(), cwd.as_ref(), message.as_deref()))?;
    let (deposit_failure, deposit) = (deposit.clone().and_then(|it| it.err()), deposit.and_then(|it| it.ok()));
    Ok(ReviewFinished { session, branch, commit, left_alone, deposit, deposit_failure })
}

#[napi(object, object_from_js = false)]
pub struct ReviewAborted {
    /// Holds all the files.
    pub branch: String,
    pub returned_to: String,
    /// A folder with the files whose bytes Git converted on their way into the branch.
    pub exact_copies: Option<String>,
}

/// Saves all files on a branch and ends the active review, whose whole id `session` must be. Ask the person first.
#[napi]
pub fn review_abort(cwd: String, session: String) -> Result<ReviewAborted> {
    let review::Aborted { branch, returned, exact_copies, .. } = call(|| review::abort(cwd.as_ref(), &session))?;
    Ok(ReviewAborted { branch, returned_to: returned.head.name().into(), exact_copies: exact_copies.map(path_text) })
}

#[napi(object, object_from_js = false)]
pub struct ReviewRecovered {
    /// Holds the files as they were found.
    pub branch: String,
    /// The interrupted operation.
    pub undone: Option<String>,
    /// Where `HEAD` had been moved to.
    pub stray_head: Option<String>,
    /// The embedded repositories that are now left out of the review.
    pub left_out: Vec<String>,
    /// A folder with the files that had to make way.
    pub exact_copies: Option<String>,
}

/// Saves the files on a branch, then undoes an interrupted operation or a stray commit.
#[napi]
pub fn review_recover(cwd: String) -> Result<ReviewRecovered> {
    let review::Recovered { branch, undone, stray_head, left_out, exact_copies } =
        call(|| review::recover(cwd.as_ref()))?;
    Ok(ReviewRecovered { branch, undone, stray_head, left_out, exact_copies: exact_copies.map(path_text) })
}

/// The message for a review's result commit, after setting it to `message` if that is given.
#[napi]
pub fn review_message(cwd: String, message: Option<String>, session: Option<String>) -> Result<Option<String>> {
    call(|| Ok(review::message(cwd.as_ref(), session.as_deref(), message.as_deref())?.1))
}

/// Takes the turn back from an agent that was interrupted. What is staged stays staged.
#[napi]
pub fn review_end_interrupted_agent_turn(cwd: String) -> Result<()> {
    call(|| turns::end_interrupted(cwd.as_ref()).map(drop))
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct ReviewDiffOptions {
    pub name_only: Option<bool>,
    /// End each name with NUL. Needs `nameOnly`.
    pub null: Option<bool>,
    /// How many lines changed in each file.
    pub stat: Option<bool>,
    /// Only these files and folders, taken literally from `cwd`.
    pub paths: Option<Vec<String>>,
}

/// What the latest prompt sealed, what the person changed before it, what is pending, or all since the base.
#[napi]
pub fn review_diff(
    cwd: String,
    #[napi(ts_arg_type = "'reviewed' | 'human' | 'pending' | 'session'")] kind: String,
    options: Option<ReviewDiffOptions>,
) -> Result<String> {
    let ReviewDiffOptions { name_only, null, stat, paths } = options.unwrap_or_default();
    let paths: Vec<PathBuf> = converted(paths.unwrap_or_default());
    call(|| {
        let format = DiffFormat::chosen(name_only == Some(true), null == Some(true), stat == Some(true))?;
        Ok(String::from_utf8_lossy(&review::diff(cwd.as_ref(), kind.parse()?, format, &paths)?).into_owned())
    })
}

#[napi(object, object_from_js = false)]
pub struct GitOutput {
    pub exit_code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

/// Runs a Git command that only reads, such as `['log', '-3']`, and throws for any other.
#[napi]
pub fn review_git(cwd: String, args: Vec<String>) -> Result<GitOutput> {
    let cwd = Path::new(&cwd);
    let output = call(|| review::query::command(cwd, &args)?.output().map_err(crate::Error::io(cwd)))?;
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Ok(GitOutput { exit_code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) })
}
