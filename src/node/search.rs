use std::path::Path;

use napi_derive::napi;

use super::memory::Item;
use super::sessions::Session;
use super::{Result, call, converted, count, options_with_filter, parsed};
use crate::organise::scope;
use crate::project::Places;
use crate::search as core;

options_with_filter! {
    pub struct SearchOptions {
        /// 10 by default, and 20 for `history`.
        pub limit: Option<f64>,
        /// For `search`. `auto`, the default, goes by meaning too if the project has semantic search on; `semantic`
        /// also gives a notice if it has not.
        #[napi(ts_type = "'auto' | 'keyword' | 'semantic'")]
        pub mode: Option<String>,
    }
}

fn search_options(root: &str, options: Option<SearchOptions>) -> crate::Result<core::SearchOptions> {
    let options = options.unwrap_or_default();
    Ok(core::SearchOptions {
        limit: count("limit", options.limit)?,
        filter: scope::narrow(Path::new(root), options.filter())?,
    })
}

/// Offsets into a snippet, as for `slice`.
#[napi(object, object_from_js = false)]
pub struct Span {
    pub start: u32,
    pub end: u32,
}

#[napi(object, object_from_js = false)]
pub struct Hit {
    pub session_id: String,
    pub source_session_id: String,
    pub source: String,
    pub title: String,
    pub created_at: String,
    /// Set if the hit is a handoff package, whose `source` is then `package`.
    pub package_id: Option<String>,
    /// The message that the snippet is from; 0 if only the title, tags or touched files matched.
    pub seq: i64,
    pub snippet: String,
    /// Where the query's words are in the snippet.
    pub matches: Vec<Span>,
    /// Higher is better; comparable within one search only.
    pub score: f64,
    /// It was found by meaning alone.
    pub via_semantic: bool,
}

impl From<core::Hit> for Hit {
    fn from(hit: core::Hit) -> Self {
        let package_id = hit.package_id().map(str::to_owned);
        let core::Hit { session, seq, snippet, matches, score, via_semantic, .. } = hit;
        let Session { session_id, source_session_id, source, title, created_at, .. } = session.into();
        let matches = matches.iter().map(|span| Span { start: span.start as u32, end: span.end as u32 }).collect();
        Self {
            session_id,
            source_session_id,
            source,
            title,
            created_at,
            package_id,
            seq,
            snippet,
            matches,
            score,
            via_semantic,
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct SearchResult {
    /// One a conversation, best first.
    pub hits: Vec<Hit>,
    /// Whether meaning took part in the ranking.
    pub semantic: bool,
    /// Why it did not, or did for some conversations only, and the cure.
    pub notice: Option<String>,
}

/// Finds conversations by words, a question or a `"quoted phrase"`, in any language. Any string is a valid query.
#[napi]
pub fn search(root: String, query: String, options: Option<SearchOptions>) -> Result<SearchResult> {
    call(|| {
        let mode = parsed(options.as_ref().and_then(|options| options.mode.clone()))?.unwrap_or_default();
        let found =
            core::hybrid(&Places::from_env(), Path::new(&root), &query, &search_options(&root, options)?, mode)?;
        Ok(SearchResult { hits: converted(found.hits), semantic: found.is_semantic, notice: found.notice })
    })
}

#[napi(object, object_from_js = false)]
pub struct FileVisit {
    pub session_id: String,
    pub source_session_id: String,
    pub source: String,
    pub title: String,
    pub created_at: String,
    pub snippet: String,
    /// The most that a tool call did with the file; absent if it was only mentioned.
    #[napi(ts_type = "'search' | 'read' | 'edit' | 'write'")]
    pub action: Option<&'static str>,
    pub decisions: Vec<Item>,
}

impl From<core::FileVisit> for FileVisit {
    fn from(core::FileVisit { hit, action, decisions, .. }: core::FileVisit) -> Self {
        let Hit { session_id, source_session_id, source, title, created_at, snippet, .. } = hit.into();
        let (action, decisions) = (action.map(|action| action.name()), converted(decisions));
        Self { session_id, source_session_id, source, title, created_at, snippet, action, decisions }
    }
}

/// The conversations that touched or mentioned a file, newest first, with what they decided.
#[napi]
pub fn history(root: String, file: String, options: Option<SearchOptions>) -> Result<Vec<FileVisit>> {
    call(|| core::history(Path::new(&root), &file, &search_options(&root, options)?).map(converted))
}

#[napi(object, object_to_js = false)]
pub struct RelatedOptions {
    /// 5 by default.
    pub limit: Option<f64>,
}

#[napi(object, object_from_js = false)]
pub struct Related {
    pub session_id: String,
    pub source_session_id: String,
    pub source: String,
    pub title: String,
    pub score: f64,
    /// The words, files and tags that it shares.
    pub shared: Vec<String>,
}

impl From<core::Related> for Related {
    fn from(core::Related { session, score, shared }: core::Related) -> Self {
        let Session { session_id, source_session_id, source, title, .. } = session.into();
        Self { session_id, source_session_id, source, title, score, shared }
    }
}

/// The conversations most like a given one.
#[napi]
pub fn related(root: String, session_id: String, options: Option<RelatedOptions>) -> Result<Vec<Related>> {
    let limit = options.and_then(|options| options.limit);
    call(|| Ok(converted(core::related(Path::new(&root), &session_id, count("limit", limit)?)?.1)))
}
