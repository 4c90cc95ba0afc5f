use std::path::Path;

use napi_derive::napi;

use super::sessions::Session;
use super::{Result, call, converted, count, path_text};
use crate::project::Places;
use crate::{library, maintenance};

/// What forgetting a conversation would take.
#[napi(object, object_from_js = false)]
pub struct ForgetPreview {
    pub session: Session,
    pub decision_count: u32,
    pub subagents: u32,
    /// The conversations that it is linked to, which stay.
    pub linked_ids: Vec<String>,
}

/// Removes nothing. If the conversation then grows, `forget` refuses until it has been previewed again.
#[napi]
pub fn preview_forget(root: String, session_id: String) -> Result<ForgetPreview> {
    let maintenance::Preview { session, decision_count, subagents, links, .. } =
        call(|| maintenance::preview_forget(Path::new(&root), &session_id))?;
    let linked_ids = links.into_iter().map(|link| link.id).collect();
    Ok(ForgetPreview { session: session.into(), decision_count, subagents, linked_ids })
}

#[napi(object, object_from_js = false)]
pub struct Forgotten {
    /// With subagents.
    pub sessions: u32,
    pub messages: u32,
    /// Files that may still hold the text: a damaged backup, or a library that is being read or has no room.
    pub left_in: Vec<String>,
}

/// Removes a conversation or note, and its subagents, from every file under `.sessionrelay/`, for good.
#[napi]
pub fn forget(root: String, session_id: String) -> Result<Forgotten> {
    let maintenance::Forgotten { subagents, message_count, left_in, .. } =
        call(|| maintenance::forget(&Places::from_env(), Path::new(&root), &session_id))?;
    Ok(Forgotten {
        sessions: 1 + subagents,
        messages: message_count,
        left_in: left_in.into_iter().map(path_text).collect(),
    })
}

/// Removes all of a project's memory, for good. `projectId`, from its `config.json`, is the confirmation.
#[napi]
pub fn forget_all(root: String, project_id: String) -> Result<Forgotten> {
    let maintenance::ForgottenAll { sessions, messages, left_in, .. } =
        call(|| maintenance::forget_all(&Places::from_env(), Path::new(&root), &project_id))?;
    Ok(Forgotten { sessions, messages, left_in: left_in.into_iter().map(path_text).collect() })
}

/// One run of `forget` or `archive`.
#[napi(object, object_from_js = false)]
pub struct Removal {
    pub at: String,
    #[napi(ts_type = "'session' | 'note' | 'all' | 'archive' | 'hard'")]
    pub mode: String,
    pub session_ids: Vec<String>,
    pub messages: u32,
}

fn removal(at: String, mode: String, details: Option<Vec<library::AuditDetail>>) -> Removal {
    let details = details.unwrap_or_default();
    let messages = details.iter().map(|detail| detail.message_count).sum();
    Removal { at, mode, messages, session_ids: details.into_iter().map(|detail| detail.session_id).collect() }
}

/// What has been forgotten, newest first.
#[napi]
pub fn forget_history(root: String) -> Result<Vec<Removal>> {
    let entries = call(|| maintenance::forget_history(Path::new(&root), true))?;
    Ok(entries.into_iter().map(|entry| removal(entry.created_at, entry.mode, entry.details)).collect())
}

/// The last 20 runs of `archive`, newest first.
#[napi]
pub fn archive_history(root: String) -> Result<Vec<Removal>> {
    let entries = call(|| maintenance::archive_history(Path::new(&root), None, true))?;
    Ok(entries.into_iter().map(|entry| removal(entry.created_at, entry.mode, entry.details)).collect())
}

/// The selectors that are given must all hold. One of `days`, `before`, `megabytes` and `sessions` is needed.
#[napi(object, object_to_js = false)]
pub struct ArchiveOptions {
    /// Idle for at least this many days.
    pub days: Option<f64>,
    /// Last active before this day or time.
    pub before: Option<String>,
    /// Oldest first, until about this much is freed.
    pub megabytes: Option<f64>,
    pub sessions: Option<Vec<String>>,
    pub source: Option<String>,
    /// Delete the conversations whole, with their decisions.
    pub hard: Option<bool>,
    pub dry_run: Option<bool>,
    /// Also those in progress, imported or tagged `keep`. Never a note, and with `hard` never a pin.
    pub include_protected: Option<bool>,
}

#[napi(object, object_from_js = false)]
pub struct ArchiveCandidate {
    pub session_id: String,
    pub title: String,
    pub source: String,
    pub message_count: u32,
    pub decision_count: u32,
    /// Why it was left as it is.
    #[napi(ts_type = "'note' | 'quarantined' | 'pinned' | 'active' | 'imported' | 'tagged'")]
    pub skip_reason: Option<&'static str>,
}

impl From<maintenance::Candidate> for ArchiveCandidate {
    fn from(candidate: maintenance::Candidate) -> Self {
        let maintenance::Candidate { session_id, title, source, message_count, decision_count, skip_reason, .. } =
            candidate;
        Self { session_id, title: title.unwrap_or_default(), source, message_count, decision_count, skip_reason }
    }
}

#[napi(object, object_from_js = false)]
pub struct Archived {
    /// 0 in a dry run.
    pub archived: u32,
    pub skipped: u32,
    /// Of text; in a dry run, what would be freed.
    pub bytes_freed: i64,
    pub details: Vec<ArchiveCandidate>,
}

/// Drops the messages of old conversations. Notes, decisions and pins stay. Nothing else ever calls it.
#[napi]
pub fn archive(root: String, options: ArchiveOptions) -> Result<Archived> {
    let maintenance::Archived { archived, skipped, bytes_freed, details } = call(|| {
        let options = maintenance::ArchiveOptions {
            days: count("days", options.days)?.map(|days| days.try_into().unwrap_or(u32::MAX)),
            before: options.before,
            megabytes: options.megabytes,
            sessions: options.sessions.unwrap_or_default(),
            source: options.source,
            hard: options.hard.unwrap_or_default(),
            dry_run: options.dry_run.unwrap_or_default(),
            include_protected: options.include_protected.unwrap_or_default(),
        };
        maintenance::archive(Path::new(&root), &options)
    })?;
    Ok(Archived { archived, skipped, bytes_freed, details: converted(details) })
}

#[napi(object, object_from_js = false)]
pub struct Rebuilt {
    /// In the library afterwards.
    pub sessions: u32,
    pub messages: u32,
    /// Found in the transcripts.
    pub new_messages: u32,
    pub warnings: Vec<String>,
}

/// Reads the transcripts again and makes the indexes and decisions anew, in place. Nothing is lost.
#[napi]
pub fn rebuild(root: String) -> Result<Rebuilt> {
    let maintenance::Rebuilt { sessions, messages, new_messages, warnings } =
        call(|| maintenance::rebuild(&Places::from_env(), Path::new(&root), &mut |_| {}))?;
    Ok(Rebuilt { sessions, messages, new_messages, warnings })
}

#[napi(object, object_from_js = false)]
pub struct LibraryFault {
    #[napi(ts_type = "'unusable' | 'database' | 'full-text' | 'index' | 'secrets' | 'unwiped'")]
    pub kind: String,
    /// Names the cause and the cure.
    pub message: String,
}

impl From<maintenance::Fault> for LibraryFault {
    fn from(maintenance::Fault { kind, message }: maintenance::Fault) -> Self {
        Self { kind: serde_json::json!(kind).as_str().unwrap_or_default().to_owned(), message }
    }
}

/// Reads the whole library, and changes nothing. A sound one has no fault.
#[napi]
pub fn check_library(root: String) -> Result<Vec<LibraryFault>> {
    call(|| Ok(converted(maintenance::check(Path::new(&root)))))
}

/// Repairs the indexes, and takes secrets out of rows, backups and freed bytes. Returns the faults that are gone.
#[napi]
pub fn fix_library(root: String) -> Result<Vec<LibraryFault>> {
    call(|| maintenance::fix(Path::new(&root)).map(converted))
}
