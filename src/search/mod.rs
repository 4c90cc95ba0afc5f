//! Finding conversations.
//!
//! `query` reads what was typed, `units` looks its words up in the index, `rank` scores sessions by their whole text
//! and by their best few messages, and `snippet` picks the passage to show. Any string is a valid query.

mod dates;
mod history;
mod phrase;
mod query;
mod rank;
mod recall;
mod related;
mod snippet;
mod units;

use std::ops::Range;
use std::path::Path;

pub use history::{FileVisit, history};
pub use recall::{recall, recall_text};
pub use related::{Related, related};

use crate::index::Index;
use crate::library::{Filter, Library, Message, Role, Session};
use crate::text::redact_owned;
use crate::{Result, digest, time};
use query::Query;
use rank::{Catalog, Ranked, Ranking};

pub const DEFAULT_LIMIT: usize = 10;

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
}

/// The best sessions for `query`, best first.
pub fn search(root: &Path, query: &str, options: &SearchOptions) -> Result<Vec<Hit>> {
    let library = digest::fresh(root)?;
    library.snapshot(|| find(&library, &Query::parse(query, time::now_ms()), options))
}

fn find(library: &Library, query: &Query, options: &SearchOptions) -> Result<Vec<Hit>> {
    let limit = options.limit.unwrap_or(DEFAULT_LIMIT);
    let allowed = (!options.filter.is_empty()).then(|| library.document_ids(&options.filter)).transpose()?;
    let catalog = Catalog::of(library)?;
    let units = units::look_up(&Index::open(library)?, &catalog, query)?;
    let ranking = Ranking::new(&catalog, query, &units, allowed);
    let marker = snippet::Marker::new(&units);

    let mut hits = Vec::new();
    // A phrase is only known to match once the text is read, so any number of sessions may have to be tried.
    for ranked in ranking.best(if query.phrases.is_empty() { limit } else { usize::MAX }) {
        if hits.len() >= limit {
            break;
        }
        let Some(session) = library.session_of_document(ranked.document)? else { continue };
        let passage = |number| passage_text(library, &session, number);
        let shown = match query.phrases.is_empty() {
            true => Some(passage(ranked.passage)?),
            false => phrase::first_match(query, &units, &ranked, passage)?,
        };
        if let Some(Message { seq, role, content, .. }) = shown {
            let (snippet, matches) = marker.snippet(&content);
            let (Ranked { score, coverage, .. }, role) = (ranked, (role != Role::System).then_some(role));
            hits.push(Hit { session, seq, role, snippet, matches, score: score.into(), coverage: coverage.into() });
        }
    }
    Ok(hits)
}

/// A passage of the index as text that is safe to show. The header comes as a system message numbered 0.
fn passage_text(library: &Library, session: &Session, passage: u32) -> Result<Message> {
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
    let paths = library.touches(&session.id, 0)?.into_iter().map(|(_, touch)| touch.path);
    parts.extend(paths.filter(|path| known.insert(path.clone())));
    Ok(Message { seq: 0, role: Role::System, content: parts.join(" · "), created_at: None })
}
