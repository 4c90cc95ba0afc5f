//! Removing conversations for good: from every byte under `.sessionrelay/`, and from all later syncs.

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::{Value, json};

use super::traces;
use crate::capture::{self, SyncOptions};
use crate::library::{self, Filter, ForgetEntry, Kind, Library, Session};
use crate::project::{Config, Places, memory_folder};
use crate::{Error, Result, digest, files, index, time};

/// The last preview. SessionRelay keeps its own in the same file.
const PENDING_FILE: &str = "forget-pending.json";

/// What forgetting a session would take.
#[derive(Clone, Debug)]
pub struct Preview {
    pub session: Session,
    pub decision_count: u32,
    pub subagents: u32,
    pub links: Vec<Link>,
    /// It has a transcript, which will be kept from bringing it back.
    pub barriers: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Link {
    pub id: String,
    pub kind: String,
    pub direction: String,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Forgotten {
    pub id: String,
    pub message_count: u32,
    pub barriers: bool,
    pub subagents: u32,
    /// Files that may still hold its text: a damaged backup, or pages that another program is still reading.
    pub left_in: Vec<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ForgottenAll {
    pub sessions: u32,
    pub messages: u32,
    /// Earlier entries of the audit, which are gone too.
    pub logs: u32,
    /// The name of the receipt in `.sessionrelay/`.
    pub summary: String,
    pub left_in: Vec<PathBuf>,
}

/// Removes nothing. If the session then grows, [`forget`] refuses until it has been previewed again.
pub fn preview_forget(folder: &Path, given: &str) -> Result<Preview> {
    let library = digest::fresh(folder)?;
    let session = library.find_session(given)?;
    let links = library.links_at_stake(&session.id)?;
    let preview = Preview {
        decision_count: decision_count(&library, &session.id)?,
        subagents: library.family_of(&session.id)?.len() as u32 - 1,
        links: links.into_iter().map(|(id, kind, direction)| Link { id, kind, direction }).collect(),
        barriers: traces::is_captured(&session),
        session,
    };
    if !library.is_read_only()? {
        let Preview { session, decision_count, links, .. } = &preview;
        let pending = json!({
            "id": session.id, "messageCount": session.message_count, "decisionCount": decision_count,
            "linkCount": links.len(), "previewedAt": time::now(),
        });
        files::write_json(&memory_folder(library.root()).join(PENDING_FILE), &pending)?;
    }
    Ok(preview)
}

pub(super) fn decision_count(library: &Library, id: &str) -> Result<u32> {
    Ok(library.items_of(id, i64::MIN)?.iter().filter(|item| item.kind != Kind::Question).count() as u32)
}

/// Forgets the session with this id or unique start of one, and its subagents.
pub fn forget(places: &Places, folder: &Path, given: &str) -> Result<Forgotten> {
    let library = Library::writer(folder)?;
    let (session, pending_file) = (library.find_session(given)?, memory_folder(library.root()).join(PENDING_FILE));
    let pending: Value = files::read_json(&pending_file).ok().flatten().unwrap_or_default();
    if pending["id"] == session.id
        && (pending["messageCount"] != session.message_count
            || pending["linkCount"] != library.links_at_stake(&session.id)?.len())
    {
        return Err(Error::Refused(format!("{} has changed since the preview; preview it again", session.id)));
    }
    capture_first(places, &library);
    let family = library.write(|| {
        let ids = library.family_of(&session.id)?;
        let family = ids.iter().filter_map(|id| library.session(id).transpose()).collect::<Result<Vec<_>>>()?;
        traces::remove_files_of(&library, &ids)?;
        bar(&library, &family)?;
        library.erase(&ids)?;
        // By its id, since what was typed could be a name that gives it away.
        library.log_forgetting(if session.source == "note" { "note" } else { "session" }, &session.id, &family)?;
        purge_index(&library)?;
        library.request_wipe()?;
        Ok(family)
    })?;
    files::remove(&pending_file)?;
    Ok(Forgotten {
        message_count: family.first().unwrap_or(&session).message_count,
        barriers: traces::is_captured(&session),
        subagents: family.len().saturating_sub(1) as u32,
        left_in: wipe(&library)?,
        id: session.id,
    })
}

/// Forgets everything, backups too. `confirmation` must be the project's id.
pub fn forget_all(places: &Places, folder: &Path, confirmation: &str) -> Result<ForgottenAll> {
    let library = Library::writer(folder)?;
    let project_id = library.project_id(&Config::load(library.root())?)?;
    if confirmation != project_id {
        return Err(Error::Refused(format!("to forget everything, confirm with this project's id: {project_id}")));
    }
    capture_first(places, &library);
    let (sessions, logs) = library.write(|| {
        let (sessions, logs) = (library.sessions(&Filter::default(), None)?, library.forget_log(false)?.len());
        bar(&library, &sessions)?;
        library.erase_all()?;
        library.log_forgetting("all", "--all", &sessions)?;
        library.request_wipe()?;
        traces::remove_all_files(library.root())?;
        Ok((sessions, logs as u32))
    })?;
    let (messages, now) = (sessions.iter().map(|session| session.message_count).sum(), time::now());
    let summary = format!("forgot-at-{}.txt", now.chars().filter(char::is_ascii_digit).take(14).collect::<String>());
    let receipt = format!("{now} srelay forget --all: {} conversation(s), {messages} message(s)\n", sessions.len());
    files::write_atomic(&memory_folder(library.root()).join(&summary), receipt.as_bytes())?;
    Ok(ForgottenAll { sessions: sessions.len() as u32, messages, logs, summary, left_in: wipe(&library)? })
}

/// Newest first.
pub fn forget_history(folder: &Path, with_details: bool) -> Result<Vec<ForgetEntry>> {
    library::reader(folder)?.forget_log(with_details)
}

/// Finds the subagents not yet captured, and takes the copies out of forks that SessionRelay stored.
fn capture_first(places: &Places, library: &Library) {
    // Whatever stops a sync must not stop a person from forgetting. The next one that works does the same.
    let _ = capture::sync(places, library.root(), &SyncOptions::default(), &mut |_| {});
}

fn bar(library: &Library, sessions: &[Session]) -> Result<()> {
    traces::ignore(library.root(), sessions)?;
    sessions.iter().try_for_each(|session| library.add_tombstone(session))
}

/// An index too damaged to pick words out of is dropped, and built again by the next search.
pub(super) fn purge_index(library: &Library) -> Result<()> {
    match index::merge::purge(library) {
        Err(Error::Corrupt(_)) => library.clear_index(),
        other => other,
    }
}

/// The rows are gone by now, so a lack of room for rewriting the file is no failure to remove them.
pub(super) fn wipe(library: &Library) -> Result<Vec<PathBuf>> {
    match library.wipe() {
        Err(Error::DiskFull | Error::Busy) => Ok(vec![crate::project::library_file(library.root())]),
        other => other,
    }
}
