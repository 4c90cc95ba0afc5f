use std::path::Path;

use napi_derive::napi;

use super::sessions::Session;
use super::{Result, call, converted, parsed};
use crate::project::{Places, counters, require_library};
use crate::{library, organise};

/// At least one of `id` and `recent` must be given. A conversation must meet all that are.
#[napi(object, object_to_js = false)]
pub struct SaveOptions {
    /// Part of the client's id for it, or the start of its `sessionId`.
    pub id: Option<String>,
    /// Active since this date, or within days such as `7d`.
    pub recent: Option<String>,
    pub source: Option<String>,
    pub tags: Option<Vec<String>>,
    pub summary: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Saved {
    pub saved: u32,
    pub session_ids: Vec<String>,
    pub new_messages: u32,
    /// Conversations kept out by an ignore rule or because they were forgotten.
    pub blocked: u32,
    pub warnings: Vec<String>,
}

/// Captures the chosen conversations, in any capture mode, then tags and confirms them.
#[napi]
pub fn save(root: String, options: SaveOptions) -> Result<Saved> {
    let SaveOptions { id, recent, source, tags, summary } = options;
    let options = organise::SaveOptions { id, recent, source, tags: tags.unwrap_or_default(), summary };
    let organise::Saved { saved, session_ids, new_messages, blocked, warnings, .. } =
        call(|| organise::save(&Places::from_env(), Path::new(&root), &options))?;
    Ok(Saved { saved, session_ids, new_messages, blocked, warnings })
}

/// Marks a conversation as finished now, so that SessionRelay lists its decisions.
#[napi]
pub fn confirm(root: String, session_id: String) -> Result<Session> {
    call(|| organise::confirm(Path::new(&root), &session_id).map(Into::into))
}

#[napi(object, object_to_js = false)]
pub struct Note {
    pub title: String,
    pub content: String,
    pub tags: Option<Vec<String>>,
}

#[napi(object, object_from_js = false)]
pub struct SavedNote {
    pub session_id: String,
}

/// Keeps a note, which search finds like a conversation.
#[napi]
pub fn save_note(root: String, note: Note) -> Result<SavedNote> {
    let Note { title, content, tags } = note;
    let session_id = call(|| organise::save_note(Path::new(&root), &title, &content, &tags.unwrap_or_default()))?;
    Ok(SavedNote { session_id })
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct Annotation {
    pub add_tags: Option<Vec<String>>,
    pub remove_tags: Option<Vec<String>>,
    /// Replaces the summary.
    pub summary: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Annotated {
    pub session_id: String,
    pub tags: Vec<String>,
    pub summary: Option<String>,
}

/// Changes a conversation's tags and summary, and returns them.
#[napi]
pub fn annotate(root: String, session_id: String, annotation: Option<Annotation>) -> Result<Annotated> {
    let Annotation { add_tags, remove_tags, summary } = annotation.unwrap_or_default();
    let [add_tags, remove_tags] = [add_tags, remove_tags].map(Option::unwrap_or_default);
    let annotation = organise::Annotation { add_tags, remove_tags, summary };
    let now = call(|| organise::annotate(Path::new(&root), &session_id, &annotation))?;
    Ok(Annotated { session_id: now.session_id, tags: now.user_tags, summary: now.user_summary })
}

#[napi(object, object_to_js = false)]
pub struct LinkOptions {
    /// `related` by default.
    #[napi(ts_type = "'continues' | 'related' | 'pinned'")]
    pub kind: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Linked {
    pub linked: Vec<String>,
    /// The ids, as given, that name no other conversation.
    pub missed: Vec<String>,
}

/// Links a conversation to others.
#[napi]
pub fn link(root: String, session_id: String, others: Vec<String>, options: Option<LinkOptions>) -> Result<Linked> {
    let kind = options.and_then(|options| options.kind);
    let organise::Linked { linked, missed, .. } =
        call(|| organise::link(Path::new(&root), &session_id, &others, parsed(kind)?))?;
    Ok(Linked { linked, missed })
}

#[napi(object, object_from_js = false)]
pub struct Link {
    /// The conversation at the other end.
    pub session: Session,
    #[napi(ts_type = "'continues' | 'related' | 'pinned'")]
    pub kind: String,
    #[napi(ts_type = "'out' | 'in'")]
    pub direction: String,
}

impl From<library::Link> for Link {
    fn from(library::Link { session, kind, direction }: library::Link) -> Self {
        Self { session: session.into(), kind, direction }
    }
}

/// A conversation's links in both directions, oldest first.
#[napi]
pub fn links(root: String, session_id: String) -> Result<Vec<Link>> {
    call(|| organise::links(Path::new(&root), &session_id).map(|(_, links)| converted(links)))
}

/// Chooses how much is captured: everything, only titles and counts, or nothing.
#[napi]
pub fn set_mode(root: String, #[napi(ts_arg_type = "'full' | 'meta' | 'off'")] mode: String) -> Result<()> {
    call(|| organise::set_mode(Path::new(&root), mode.parse()?))
}

/// The project's local counts of events, by name.
#[napi(ts_return_type = "Record<string, number>")]
pub fn stats(root: String) -> Result<serde_json::Value> {
    call(|| Ok(serde_json::json!(counters::read(&require_library(Path::new(&root))?)?)))
}
