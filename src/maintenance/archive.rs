//! Freeing the space that old conversations take, when a person asks. What was decided in them stays.

use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::forget::{decision_count, purge_index, wipe};
use super::traces;
use crate::library::{self, ArchiveEntry, AuditDetail, Filter, Library, Origin, Session};
use crate::{Error, Result, digest, time};

/// SessionRelay's tag for this is the first.
const KEEP_TAGS: [&str; 2] = ["保留", "keep"];
/// As in SessionRelay, a conversation is over once it has been idle for this long.
const IDLE_MS: i64 = 600_000;

/// The selectors that are given must all hold. At least one of the first four is needed.
#[derive(Clone, Debug, Default)]
pub struct ArchiveOptions {
    /// Idle for at least this many days.
    pub days: Option<u32>,
    /// Last active before this day or time.
    pub before: Option<String>,
    /// Oldest first, until about this much is freed.
    pub megabytes: Option<f64>,
    /// Ids, or unique starts of them.
    pub sessions: Vec<String>,
    pub source: Option<String>,
    /// Delete the whole session, with its decisions.
    pub hard: bool,
    pub dry_run: bool,
    /// Also what is in progress, imported or tagged to be kept. Never a note, and with `hard` never a pin.
    pub include_protected: bool,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Archived {
    pub archived: u32,
    pub skipped: u32,
    /// Of text; in a dry run, what would be freed.
    pub bytes_freed: i64,
    pub details: Vec<Candidate>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Candidate {
    pub session_id: String,
    pub title: Option<String>,
    pub source: String,
    pub message_count: u32,
    pub decision_count: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<&'static str>,
}

pub fn archive(folder: &Path, options: &ArchiveOptions) -> Result<Archived> {
    let ArchiveOptions { days, before, megabytes, sessions, source, hard, .. } = options;
    if days.is_none() && before.is_none() && megabytes.is_none() && sessions.is_empty() {
        return Err(Error::BadInput("say what to archive: by days, a date before, a size or sessions".into()));
    }
    if megabytes.is_some_and(|size| size.is_nan() || size <= 0.0) {
        return Err(Error::BadInput("the size to free must be above 0, such as 50mb".into()));
    }
    if options.dry_run {
        return choose(&*digest::fresh(folder)?, options);
    }
    let library = Library::writer(folder)?;
    digest::catch_up(&library, None)?;
    let report = library.write(|| {
        // Decisions must have been taken from every message that is about to go.
        digest::catch_up(&library, None)?;
        let report = choose(&library, options)?;
        let done: Vec<AuditDetail> = report.details.iter().filter(|it| !it.skipped).map(audited).collect();
        if done.is_empty() {
            return Ok(report);
        }
        let ids: Vec<String> = done.iter().map(|it| it.session_id.clone()).collect();
        let rewrites = *hard || library.is_worth_rewriting(report.bytes_freed)?;
        if *hard {
            traces::remove_files_of(&library, &ids)?;
            library.erase(&ids)?;
        } else {
            ids.iter().filter(|_| !rewrites).try_for_each(|id| library.unlist_messages(id))?;
            ids.iter().try_for_each(|id| library.archive(id))?;
            digest::catch_up(&library, None)?;
        }
        let criteria =
            json!({ "days": days, "before": before, "sizeMb": megabytes, "sessions": sessions, "source": source });
        let mode = if *hard { "hard" } else { "archive" };
        library.log_archiving(mode, &criteria.to_string(), report.skipped, report.bytes_freed, &done)?;
        if rewrites {
            purge_index(&library)?;
            library.request_wipe()?;
        }
        Ok(Archived { archived: done.len() as u32, ..report })
    })?;
    if library.is_wipe_due()? {
        wipe(&library)?;
    }
    Ok(report)
}

/// The last 20 runs, newest first, or those that took the session whose id starts so.
pub fn archive_history(folder: &Path, session: Option<&str>, with_details: bool) -> Result<Vec<ArchiveEntry>> {
    library::reader(folder)?.archive_log(session, with_details)
}

fn audited(candidate: &Candidate) -> AuditDetail {
    let Candidate { session_id, title, source, message_count, decision_count, .. } = candidate.clone();
    AuditDetail { session_id, title, source: Some(source), message_count, decision_count: Some(decision_count) }
}

fn last_active(session: &Session) -> &str {
    session.last_event_at.as_deref().unwrap_or(&session.created_at)
}

fn choose(library: &Library, options: &ArchiveOptions) -> Result<Archived> {
    let mut named = Vec::new();
    for given in &options.sessions {
        match library.find_session(given) {
            Err(Error::NotFound(_)) => {}
            found => named.push(found?.id),
        }
    }
    let by_age = options.days.map(|days| time::iso(time::now_ms() - i64::from(days) * time::DAY_MS));
    let by_date = options.before.as_deref().map(time::period).transpose()?.map(|(start, _)| start);
    let session_ids = (!options.sessions.is_empty()).then_some(named);
    let filter = Filter { sources: options.source.iter().cloned().collect(), session_ids, ..Filter::default() };

    let mut report = Archived::default();
    for session in library.sessions(&filter, None)?.into_iter().rev() {
        if options.megabytes.is_some_and(|size| report.bytes_freed as f64 >= size * 1_048_576.0) {
            break;
        }
        let is_selected = by_age.iter().chain(&by_date).all(|limit| last_active(&session) < limit.as_str());
        if !is_selected || !options.hard && library.is_archived(&session.id)? {
            continue;
        }
        let skip_reason = protection(library, &session, options)?;
        match skip_reason {
            Some(_) => report.skipped += 1,
            None => report.bytes_freed += library.text_bytes(&session.id)?,
        }
        let (decision_count, skipped) = (decision_count(library, &session.id)?, skip_reason.is_some());
        let Session { id: session_id, title, source, message_count, .. } = session;
        report.details.push(Candidate {
            session_id,
            title,
            source,
            message_count,
            decision_count,
            skipped,
            skip_reason,
        });
    }
    Ok(report)
}

/// Why the session must stay as it is.
fn protection(library: &Library, session: &Session, options: &ArchiveOptions) -> Result<Option<&'static str>> {
    let (items, tags) = (library.items_of(&session.id, i64::MIN)?, library.session_notes(&session.id)?.tags);
    let is_in_progress = session.state == "active" && *last_active(session) > *time::iso(time::now_ms() - IDLE_MS);
    let is_tagged = tags.iter().any(|tag| KEEP_TAGS.iter().any(|keep| keep.eq_ignore_ascii_case(tag)));
    Ok(match () {
        _ if ["note", crate::library::PACKAGE_SOURCE].contains(&&*session.source) => Some("note"),
        _ if items.iter().any(|item| item.origin == Origin::Recorded) => Some("note"),
        _ if session.state == "quarantine" => Some("quarantined"),
        _ if options.hard && items.iter().any(|item| item.pinned) => Some("pinned"),
        _ if options.include_protected => None,
        _ if is_in_progress => Some("active"),
        _ if session.origin == "imported" => Some("imported"),
        _ => is_tagged.then_some("tagged"),
    })
}
