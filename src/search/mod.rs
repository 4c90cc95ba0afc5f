//! Finding conversations.
//!
//! `query` reads what was typed, `units` looks its words up in the index, `rank` scores sessions by their whole text
//! and by their best few messages, and `snippet` picks the passage to show. Any string is a valid query.
//! `hybrid` adds the query's meaning where that is on, and `fusion` ranks by both.

mod catalog;
mod complete;
mod dates;
mod fusion;
mod history;
mod hybrid;
mod phrase;
mod query;
mod rank;
mod recall;
mod related;
mod snippet;
mod units;

use std::ops::Range;
use std::path::Path;

pub use complete::complete;
pub use history::{FileVisit, history};
pub use hybrid::{Found, Mode, hybrid};
pub use recall::{recall, recall_text};
pub use related::{Related, related};

use crate::index::Index;
use crate::library::{Filter, Library, Message, Role, Session};
use crate::text::{redact_owned, terms};
use crate::{Result, digest, time};
use catalog::Catalog;
use query::Query;
use rank::Ranking;
use snippet::Snippet;

pub const DEFAULT_LIMIT: usize = 10;
/// The best few hits are ordered again by how close together the query's words stand in their text.
const READ_CLOSELY: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct SearchOptions {
    pub limit: Option<usize>,
    pub filter: Filter,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Hit {
    pub session: Session,
    /// The message that the snippet is from; 0 if only the title, tags or touched files matched.
    pub seq: i64,
    pub role: Option<Role>,
    pub snippet: String,
    /// Where the query's words are in the snippet, in UTF-16 units.
    pub matches: Vec<Range<usize>>,
    pub score: f64,
    /// The share of the query's words that the session has.
    pub coverage: f64,
    /// It was found by meaning alone.
    pub via_semantic: bool,
}

impl Hit {
    /// The id to pull, if the hit is a handoff package and not a conversation.
    pub fn package_id(&self) -> Option<&str> {
        (self.session.source == crate::library::PACKAGE_SOURCE).then_some(&self.session.source_session_id)
    }
}

/// What the words of a query find.
struct Matches {
    hits: Vec<Hit>,
    /// What all of its words are worth together, by which scores compare between queries.
    worth: f32,
}

/// The best sessions for the words of `query`, best first. The faces call [`hybrid`].
pub fn search(root: &Path, query: &str, options: &SearchOptions) -> Result<Vec<Hit>> {
    let library = digest::fresh(root)?;
    library.snapshot(|| Ok(by_words(&library, &mut Query::parse(query, time::now_ms()), options)?.hits))
}

fn by_words(library: &Library, query: &mut Query, options: &SearchOptions) -> Result<Matches> {
    let matches = find(library, query, options)?;
    // In a sentence, quotes often just mark a name, which may have been worded a little differently.
    if matches.hits.is_empty() && !query.is_keywords && query.loosen_phrases() {
        find(library, query, options)
    } else {
        Ok(matches)
    }
}

fn find(library: &Library, query: &Query, options: &SearchOptions) -> Result<Matches> {
    let limit = options.limit.unwrap_or(DEFAULT_LIMIT);
    let allowed = (!options.filter.is_empty()).then(|| library.document_ids(&options.filter)).transpose()?;
    let catalog = Catalog::of(library)?;
    let units = units::look_up(&Index::open(library)?, &catalog, query)?;
    let ranking = Ranking::new(&catalog, query, &units, allowed);
    let marker = snippet::Marker::new(&units, ranking.weights.clone());
    let worth = ranking.weights.iter().sum();
    let wanted = if units.len() > 1 && !query.is_path { limit.max(READ_CLOSELY) } else { limit };

    let (mut hits, file_name) = (Vec::new(), query.file_name());
    // A phrase is only known to match once the text is read, so any number of sessions may have to be tried.
    for ranked in ranking.best(if query.phrases.is_empty() { wanted } else { usize::MAX }) {
        if hits.len() >= wanted {
            break;
        }
        let Some(session) = library.session_of_document(ranked.document)? else { continue };
        let passage = |number| passage_text(library, &session, number, &file_name);
        let shown = match query.phrases.is_empty() {
            true => Some(passage(ranked.passage)?),
            false => phrase::first_match(query, &units, &ranked, passage)?,
        };
        if let Some(Message { seq, role, content, .. }) = shown {
            let Snippet { text: snippet, matches, closeness } = marker.snippet(&content);
            let bonus = if hits.len() < READ_CLOSELY { ranked.factor * closeness } else { 0.0 };
            let (score, coverage) = ((ranked.score + bonus).into(), ranked.coverage.into());
            let role = (role != Role::System).then_some(role);
            hits.push(Hit { session, seq, role, snippet, matches, score, coverage, via_semantic: false });
        }
    }
    if !query.is_path {
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    hits.truncate(limit);
    Ok(Matches { hits, worth })
}

/// A passage of the index as text that is safe to show. The header comes as a system message numbered 0, with
/// only those of its parts that have `wanted` in them.
fn passage_text(library: &Library, session: &Session, passage: u32, wanted: &str) -> Result<Message> {
    if let Some(message) =
        passage.checked_sub(1).map(|nth| library.nth_message(&session.id, nth)).transpose()?.flatten()
    {
        return Ok(Message { content: redact_owned(message.content), ..message });
    }
    let notes = library.session_notes(&session.id)?;
    let mut parts: Vec<String> = session.title.iter().cloned().chain(notes.summary).chain(notes.tags).collect();
    if session.message_count == 0 {
        parts.extend(library.items_of(&session.id, i64::MIN)?.into_iter().map(|item| item.text));
    }
    let mut known = foldhash::HashSet::default();
    parts.extend(library.touches(&session.id, 0)?.into_iter().map(|(_, touch)| touch.path));
    parts.retain(|part| (wanted.is_empty() || terms::fold(part).contains(wanted)) && known.insert(part.clone()));
    Ok(Message { seq: 0, role: Role::System, content: parts.join(" · "), created_at: None })
}
