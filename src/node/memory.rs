use std::path::Path;

use napi::Either;
use napi_derive::napi;

use super::{Result, call, converted, count, options_with_filter, parsed};
use crate::memory::{self, Correction};
use crate::{brief as briefing, library, search};

/// A decision or an open question.
#[napi(object, object_from_js = false)]
pub struct Item {
    pub id: String,
    pub text: String,
    /// `negative` is a rejection.
    #[napi(ts_type = "'decision' | 'negative' | 'question'")]
    pub kind: &'static str,
    pub pinned: bool,
    /// Why it no longer counts, if it does not.
    #[napi(ts_type = "'retracted' | 'resolved' | 'superseded'")]
    pub closed: Option<&'static str>,
    /// When it was said, as an ISO time in UTC.
    pub at: String,
    pub source: String,
    pub session_id: String,
    pub source_session_id: String,
    /// The message that it is from.
    pub seq: i64,
}

impl From<library::Item> for Item {
    fn from(item: library::Item) -> Self {
        let library::Item { id, text, kind, pinned, closed, at, source, session_id, source_session_id, seq, .. } = item;
        let (kind, closed) = (kind.name(), closed.map(|closure| closure.name()));
        Self { id, text, kind, pinned, closed, at, source, session_id, source_session_id, seq }
    }
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct BriefOptions {
    /// The most UTF-16 units to use; 1200 by default.
    pub max_chars: Option<f64>,
    /// By default the configured language, else that of the project's conversations.
    #[napi(ts_type = "'en' | 'zh'")]
    pub lang: Option<String>,
}

/// What to tell an agent: pinned and recent decisions, then open questions; `''` if there are none.
/// It only reads, never waits for a writer, and is byte-identical until memory changes.
#[napi]
pub fn brief(root: String, options: Option<BriefOptions>) -> Result<String> {
    let BriefOptions { max_chars, lang } = options.unwrap_or_default();
    call(|| {
        let options = briefing::BriefOptions { max_chars: count("maxChars", max_chars)?, lang: parsed(lang)? };
        Ok(briefing::brief(Path::new(&root), &options)?.text.clone())
    })
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct RecallOptions {
    /// The conversation's id. With it, each decision is recalled only once.
    pub scope: Option<String>,
    #[napi(ts_type = "'en' | 'zh'")]
    pub lang: Option<String>,
}

/// Up to three earlier decisions that clearly bear on a prompt and are not in the brief, as text; usually `''`.
#[napi]
pub fn recall(root: String, prompt: String, options: Option<RecallOptions>) -> Result<String> {
    let RecallOptions { scope, lang } = options.unwrap_or_default();
    call(|| search::recall_text(Path::new(&root), &prompt, scope.as_deref(), parsed(lang)?))
}

options_with_filter! {
    pub struct ItemOptions {
        /// All by default.
        pub limit: Option<f64>,
        #[napi(ts_type = "'decision' | 'negative'")]
        pub kind: Option<String>,
        /// Include those retracted, resolved or superseded.
        pub include_closed: Option<bool>,
    }
}

fn list_options(options: Option<ItemOptions>) -> crate::Result<memory::ListOptions> {
    let options = options.unwrap_or_default();
    Ok(memory::ListOptions {
        limit: count("limit", options.limit)?,
        filter: options.filter(),
        kind: parsed(options.kind)?,
        include_closed: options.include_closed.unwrap_or_default(),
    })
}

/// What was decided: pinned first, then newest first, with restatements folded.
#[napi]
pub fn decisions(root: String, options: Option<ItemOptions>) -> Result<Vec<Item>> {
    call(|| memory::decisions(Path::new(&root), &list_options(options)?).map(converted))
}

/// The questions that were put off or never answered, newest first.
#[napi]
pub fn unresolved(root: String, options: Option<ItemOptions>) -> Result<Vec<Item>> {
    call(|| memory::unresolved(Path::new(&root), &list_options(options)?).map(converted))
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct RecordOptions {
    /// `decision` by default.
    #[napi(ts_type = "'decision' | 'negative' | 'question'")]
    pub kind: Option<String>,
    /// Keep it at the top of the brief.
    pub pinned: Option<bool>,
    /// The id of a decision that this replaces, or of a question that it answers; or several.
    pub supersedes: Option<Either<String, Vec<String>>>,
    pub tags: Option<Vec<String>>,
}

#[napi(object, object_from_js = false)]
pub struct Recorded {
    pub id: String,
    /// The note that holds it.
    pub session_id: String,
}

/// Writes down a decision or a question, with secrets redacted. It is in the next brief.
#[napi]
pub fn record(root: String, text: String, options: Option<RecordOptions>) -> Result<Recorded> {
    let RecordOptions { kind, pinned, supersedes, tags } = options.unwrap_or_default();
    let supersedes = match supersedes {
        Some(Either::A(one)) => vec![one],
        Some(Either::B(several)) => several,
        None => Vec::new(),
    };
    call(|| {
        let (pinned, tags) = (pinned.unwrap_or_default(), tags.unwrap_or_default());
        let recorded = memory::record(
            Path::new(&root),
            &text,
            &memory::RecordOptions { kind: parsed(kind)?, pinned, supersedes, tags },
        )?;
        Ok(Recorded { id: recorded.ids.concat(), session_id: recorded.session_id })
    })
}

fn correct(root: &str, item: &str, correction: Correction, note: Option<String>) -> Result<Item> {
    call(|| Ok(memory::correct(Path::new(root), item, correction, note.as_deref())?.swap_remove(0).into()))
}

/// Keeps a decision at the top of the brief. `item` is its id, or words that only it has.
#[napi]
pub fn pin(root: String, item: String) -> Result<Item> {
    correct(&root, &item, Correction::Pin, None)
}

/// Lets a pinned decision age like any other.
#[napi]
pub fn unpin(root: String, item: String) -> Result<Item> {
    correct(&root, &item, Correction::Unpin, None)
}

/// Takes a wrong decision out of the brief and the listing. It stays in the history.
#[napi]
pub fn retract(root: String, item: String, note: Option<String>) -> Result<Item> {
    correct(&root, &item, Correction::Retract, note)
}

/// Closes an open question. It stays in the history.
#[napi]
pub fn resolve(root: String, item: String, note: Option<String>) -> Result<Item> {
    correct(&root, &item, Correction::Resolve, note)
}

/// Undoes a `retract`, a `resolve` or a `supersedes`.
#[napi]
pub fn reopen(root: String, item: String) -> Result<Item> {
    correct(&root, &item, Correction::Reopen, None)
}
