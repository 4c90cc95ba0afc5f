//! Notes, and the tags and summary of a session. Both programs find a session by them at once.

use std::path::Path;

use serde::Serialize;

use crate::capture::{LONGEST_MESSAGE, lifecycle};
use crate::library::{Library, Session};
use crate::memory::{self, Note};
use crate::text::terms::fold;
use crate::text::{SearchText, one_line, redact, utf16_len};
use crate::{Error, Result};

/// In UTF-16 units.
const LONGEST_TAG: usize = 100;
const LONGEST_SUMMARY: usize = 4000;
const MOST_TAGS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct Annotation {
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
    /// Replaces the summary. A blank one changes nothing.
    pub summary: Option<String>,
}

/// A session's tags and summary as they are now.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Annotated {
    pub session_id: String,
    pub user_tags: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub user_summary: Option<String>,
}

impl Annotation {
    /// As it may be stored: trimmed, redacted, within the limits, and with no tag twice.
    pub(super) fn cleaned(&self) -> Result<Self> {
        let summary = self.summary.as_deref().map(str::trim).filter(|summary| !summary.is_empty());
        if summary.is_some_and(|summary| utf16_len(summary) > LONGEST_SUMMARY) {
            return Err(Error::BadInput(format!(
                "a summary may have {LONGEST_SUMMARY} characters; save a note instead"
            )));
        }
        let summary = summary.map(|summary| redact(summary).into_owned());
        Ok(Self { add_tags: clean_tags(&self.add_tags)?, remove_tags: clean_tags(&self.remove_tags)?, summary })
    }

    /// Call it on a cleaned annotation, in a write transaction.
    pub(super) fn apply(&self, library: &Library, session: &Session, tokens: &mut SearchText) -> Result<Annotated> {
        let mut notes = library.session_notes(&session.id)?;
        notes.tags.retain(|tag| !has_tag(&self.remove_tags, tag));
        let new: Vec<_> = self.add_tags.iter().filter(|tag| !has_tag(&notes.tags, tag)).cloned().collect();
        notes.tags.extend(new);
        notes.summary = self.summary.clone().or(notes.summary);
        library.set_annotations(&session.id, &notes.tags, notes.summary.as_deref())?;
        library.set_meta_text(&session.id, &lifecycle::meta_text(session.title.as_deref(), &notes, tokens))?;
        Ok(Annotated { session_id: session.id.clone(), user_tags: notes.tags, user_summary: notes.summary })
    }
}

fn has_tag(tags: &[String], wanted: &str) -> bool {
    let wanted = fold(wanted);
    tags.iter().any(|tag| fold(tag) == wanted)
}

fn clean_tags(given: &[String]) -> Result<Vec<String>> {
    if given.len() > MOST_TAGS || given.iter().any(|tag| utf16_len(tag) > LONGEST_TAG) {
        return Err(Error::BadInput(format!(
            "give at most {MOST_TAGS} tags, of at most {LONGEST_TAG} characters each"
        )));
    }
    let mut tags = Vec::new();
    for tag in given.iter().map(|tag| one_line(&redact(tag))) {
        if !tag.is_empty() && !has_tag(&tags, &tag) {
            tags.push(tag);
        }
    }
    Ok(tags)
}

/// Changes the tags and summary of the session that `id` names.
pub fn annotate(root: &Path, id: &str, annotation: &Annotation) -> Result<Annotated> {
    let (annotation, library) = (annotation.cleaned()?, Library::writer(root)?);
    library.write(|| annotation.apply(&library, &library.find_session(id)?, &mut SearchText::default()))
}

/// Stores a note, in which decisions are found as in any message. Returns its session id.
pub fn save_note(root: &Path, title: &str, content: &str, tags: &[String]) -> Result<String> {
    if title.trim().chars().count() < 2 || content.trim().chars().count() < 4 || content.len() > LONGEST_MESSAGE {
        return Err(Error::BadInput(
            "a note needs a title of 2 characters or more, and content of 4 characters to 4 MiB".into(),
        ));
    }
    let (tags, library) = (clean_tags(tags)?, Library::writer(root)?);
    library.write(|| {
        let id = memory::add_note(&library, &Note { title, content, tags: &tags, ..Note::default() })?.session_id;
        lifecycle::confirm(&library, &id, &mut SearchText::default())?;
        Ok(id)
    })
}
