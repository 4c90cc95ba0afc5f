//! Handoffs that nobody wrote: a conversation's context, an automatic deposit, and the draft that each turn replaces.

use super::deposit::classify;
use super::package::{AUTO_MARK, Deliverable, LONGEST_TITLE, Package};
use super::seen::Survey;
use super::snapshot::MOST_FILES;
use super::store::{self, Sealed};
use super::visits::Trail;
use super::work::Work;
use super::{Caller, Deposit, Snapshot};
use crate::library::Library;
use crate::project::{Config, Mode};
use crate::text::{one_line, shorten};
use crate::{Error, Result};

/// A conversation's files as they are now.
#[derive(Clone, Debug)]
pub struct Context {
    /// The host's id.
    pub conversation: String,
    pub title: Option<String>,
    pub snapshot: Snapshot,
}

/// The files of the conversation that is `named`, else of the caller's, else of the latest.
pub fn context(caller: &Caller, named: Option<&str>) -> Result<Context> {
    let Trail { conversation, session, visits } = Trail::current(caller, named)?.ok_or_else(|| {
        Error::NotFound("no conversation of this project has been captured yet; `srelay doctor` says why".into())
    })?;
    let mut snapshot = Snapshot::observe(&visits, &mut Survey::new(caller, Default::default())).unwrap_or_default();
    snapshot.redact(caller);
    snapshot.group();
    let title = session.and_then(|session| session.title).map(|title| caller.stored_text(&title));
    Ok(Context { conversation, title, snapshot })
}

fn auto_title(subject: &str) -> String {
    shorten(&format!("{AUTO_MARK} {}", one_line(subject)), LONGEST_TITLE).into_owned()
}

/// Fills in what `package` lacks. It may be shared, so nothing that was said in the conversation goes into it.
pub(super) fn complete(package: &mut Package, named: Option<&str>, survey: &mut Survey) -> Result<()> {
    let caller = survey.caller;
    if let Some(trail) = Trail::current(caller, named)? {
        if package.context_snapshot.is_none() {
            package.context_snapshot = Snapshot::observe(&trail.visits, survey);
        }
        package.created_by.session_id = trail.conversation;
    }
    let work = Work::of(&caller.checkout);
    if package.title.trim().is_empty() {
        let files = package.context_snapshot.as_ref().map_or("No files in context".into(), Snapshot::summary);
        package.title = auto_title(work.as_ref().and_then(|work| work.subject.as_ref()).unwrap_or(&files));
    }
    let Some(work) = work else { return Ok(()) };
    if package.description.trim().is_empty() {
        let state = if work.changed.is_empty() { "Working tree clean" } else { "Has uncommitted changes" };
        package.description =
            format!("Branch: {}\nCommit: {}\nChanged files: {}\n{state}", work.branch, work.commit, work.changed.len());
    }
    if package.deliverables.is_empty() {
        package.deliverables = work.changed.into_iter().take(MOST_FILES).map(Deliverable::new).collect();
    }
    Ok(())
}

/// Brings the draft of the caller's conversation up to date with what has been captured or logged.
/// It reads only the files that changed since the last turn, and writes only if something did.
pub fn replace_draft(caller: &Caller) -> Result<()> {
    let conversation = &caller.actor.session_id;
    if conversation.is_empty() || Config::load(&caller.root)?.mode()? != Mode::Full {
        return Ok(());
    }
    let library = Library::writer(&caller.root)?;
    let Some(Trail { session, visits, .. }) = Trail::of(&library, conversation)? else { return Ok(()) };
    if session.is_none() && library.is_conversation_forgotten(conversation)? {
        return Ok(());
    }
    let previous = library.draft_of(conversation)?;
    let mut survey = Survey::new(caller, previous.as_ref().map(store::seen).transpose()?.unwrap_or_default());
    let title = session.as_ref().and_then(|session| session.title.as_deref()).unwrap_or("Work in progress");
    let input = Deposit { title: Some(auto_title(title)), status: Some("draft".into()), ..Deposit::default() };
    let mut package = input.into_package(caller)?;
    package.context_snapshot = Snapshot::observe(&visits, &mut survey);
    classify(&mut package);
    let sealed = Sealed::new(package, survey)?;
    match previous {
        // Its files may have settled since, which spares the next turn reading them.
        Some(previous) if sealed.repeats(&previous)? => sealed.refresh(&library, &previous),
        _ => library.write(|| library.replace_draft(&sealed.draft_row(session.map(|session| session.id)))),
    }
}
