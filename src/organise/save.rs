//! Keeping conversations by hand, whatever the capture mode.

use std::path::Path;

use serde::Serialize;

use super::Annotation;
use crate::capture::{self, Choice, SyncOptions, lifecycle};
use crate::library::{Filter, Library, Session};
use crate::project::{Places, counters};
use crate::text::SearchText;
use crate::{Error, Result, digest, time};

/// Sessions saved in one transaction.
const BATCH: usize = 50;
/// Ids of ours that are shorter than this are too likely to be part of a client's as well.
const SHORTEST_OWN_ID: usize = 6;

/// At least one of `id` and `recent` must be given. A conversation must meet all that are.
#[derive(Clone, Debug, Default)]
pub struct SaveOptions {
    /// Part of the client's id for it, or the start of ours.
    pub id: Option<String>,
    /// Active since this date, or within days such as `7d`.
    pub recent: Option<String>,
    pub source: Option<String>,
    pub tags: Vec<String>,
    pub summary: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Saved {
    pub saved: u32,
    pub new_messages: u32,
    pub resumed: u32,
    /// Kept out by an ignore rule or because they were forgotten.
    pub blocked: u32,
    pub session_ids: Vec<String>,
    pub tags: Vec<String>,
    pub summary: Option<String>,
    pub warnings: Vec<String>,
}

/// Captures the chosen conversations and no others, then tags and confirms them.
pub fn save(places: &Places, root: &Path, options: &SaveOptions) -> Result<Saved> {
    let given = options.id.as_deref().map(str::trim).filter(|id| !id.is_empty());
    if given.is_none() && options.recent.is_none() {
        return Err(Error::BadInput("say what to save: a conversation's id, or a recent period such as 7d".into()));
    }
    let annotation =
        Annotation { add_tags: options.tags.clone(), summary: options.summary.clone(), ..Annotation::default() };
    let (annotation, library) = (annotation.cleaned()?, Library::writer(root)?);
    let filter = Filter {
        sources: options.source.iter().cloned().collect(),
        since: options.recent.clone(),
        ..Filter::default()
    };
    let named = named_session(&library, given.unwrap_or_default())?;
    let part = named.as_ref().map_or(given.unwrap_or_default(), |it| &it.source_session_id);
    let choice = Choice { id: part.to_owned(), is_whole: named.is_some() };
    let since = options.recent.as_deref().map(time::period).transpose()?;
    let sync = SyncOptions {
        sources: filter.sources.clone(),
        changed_after_ms: since.and_then(|(first, _)| time::parse_ms(&first)),
        by_hand: Some(choice.clone()),
        ..SyncOptions::default()
    };
    let capture::SyncReport { new_messages, resumed, blocked, warnings, .. } =
        capture::sync(places, root, &sync, &mut |_| {})?;

    let mut chosen = library.sessions(&filter, None)?;
    chosen.retain(|it| is_conversation(it) && choice.takes(&it.source_session_id));
    let mut tokens = SearchText::default();
    for batch in chosen.chunks(BATCH) {
        library.write(|| {
            batch.iter().try_for_each(|session| {
                annotation.apply(&library, session, &mut tokens)?;
                library.mark_saved(&session.id)?;
                lifecycle::confirm(&library, &session.id, &mut tokens)
            })
        })?;
    }
    counters::add(library.root(), &[("manual_save", chosen.len() as u32)]);
    let Annotation { add_tags: tags, summary, .. } = annotation;
    let (saved, session_ids) = (chosen.len() as u32, chosen.into_iter().map(|session| session.id).collect());
    Ok(Saved { saved, new_messages, resumed, blocked, session_ids, tags, summary, warnings })
}

fn is_conversation(session: &Session) -> bool {
    session.source != "note" && session.origin != "imported" && !session.is_subagent()
}

/// The one session that `given` names by our id, or by the whole of its client's.
fn named_session(library: &Library, given: &str) -> Result<Option<Session>> {
    let is_named = |it: &Session| {
        it.source_session_id == given || given.len() >= SHORTEST_OWN_ID && it.id.starts_with(&given.to_lowercase())
    };
    match library.find_session(given) {
        Err(Error::NotFound(_) | Error::Ambiguous { .. } | Error::BadInput(_)) => Ok(None),
        found => Ok(Some(found?).filter(is_named)),
    }
}

/// Confirms a session now, without waiting for it to fall idle.
pub fn confirm(root: &Path, id: &str) -> Result<Session> {
    let library = Library::writer(root)?;
    digest::catch_up(&library, None)?;
    let session = library.write(|| {
        let id = library.find_session(id)?.id;
        lifecycle::confirm(&library, &id, &mut SearchText::default())?;
        library.find_session(&id)
    })?;
    counters::add(library.root(), &[("confirmed", 1)]);
    Ok(session)
}
