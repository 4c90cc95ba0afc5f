//! Reading packages back, each with what has happened since it was deposited.

use serde::Serialize;

use super::seen::{self, Drift};
use super::{Caller, Package, store};
use crate::library::{self, Closure, Filter, Library, PACKAGE_SOURCE, PackageRow};
use crate::search::{self, SearchOptions};
use crate::{Result, time};

const DEFAULT_LIMIT: usize = 20;
const DEFAULT_HITS: usize = 25;
/// Sorts after every time.
const END_OF_TIME: &str = "~";

/// The manifest's fields, and beside them those that are no part of the package.
#[derive(Clone, Debug, Serialize)]
pub struct Pulled {
    #[serde(flatten)]
    pub package: Package,
    pub content_hash: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<Drift>,
    /// Those of its decisions and questions that no longer stand.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub closed: Vec<Closed>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shared: Option<Shared>,
}

impl Pulled {
    pub fn is_released(&self) -> bool {
        self.shared.as_ref().is_none_or(|shared| shared.released)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Closed {
    pub text: String,
    pub how: Closure,
}

#[derive(Clone, Debug, Serialize)]
pub struct Shared {
    pub author: String,
    /// Whether it may enter the brief.
    pub released: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Listing {
    pub limit: Option<usize>,
    /// Only up to this day or time, for paging back.
    pub until: Option<String>,
    pub without_drafts: bool,
    /// Spares looking at the packages' files.
    pub without_drift: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Found {
    pub package_id: String,
    pub title: String,
    pub created_at: String,
    pub content_type: &'static str,
    pub content: String,
    /// The score as a share of the best one.
    pub similarity: f64,
}

/// With a `caller`, drift is measured in their checkout.
pub(super) fn opened(library: &Library, caller: Option<&Caller>, row: &PackageRow) -> Result<Pulled> {
    let own_session = row.session_id.as_ref().filter(|_| !row.is_draft);
    let items = own_session.map(|id| library.items_of(id, i64::MIN)).transpose()?.unwrap_or_default();
    let closed = items.into_iter().rev().filter_map(|item| Some(Closed { how: item.closed?, text: item.text }));
    Ok(Pulled {
        package: store::package(row)?,
        content_hash: row.hash.clone(),
        drift: caller.map(|caller| store::seen(row).map(|seen| seen::drift(caller, &seen))).transpose()?,
        closed: closed.collect(),
        shared: (row.author.clone().or_else(|| library.is_foreign().then(|| "this repository".into())))
            .map(|author| Shared { author, released: row.is_trusted }),
    })
}

/// The package with this id, or a unique start of it.
pub fn pull(caller: &Caller, id: &str) -> Result<Pulled> {
    let library = library::reader(&caller.root)?;
    library.snapshot(|| opened(&library, Some(caller), &library.find_package(id)?))
}

pub fn latest(caller: &Caller) -> Result<Option<Pulled>> {
    let library = library::reader(&caller.root)?;
    library.snapshot(|| latest_row(&library, caller)?.map(|row| opened(&library, Some(caller), &row)).transpose())
}

fn latest_row(library: &Library, caller: &Caller) -> Result<Option<PackageRow>> {
    let newest = |with_drafts| library.packages(with_drafts, END_OF_TIME, Some(1)).map(|mut rows| rows.pop());
    Ok(telling_draft(library, caller)?.or(newest(false)?).or(newest(true)?))
}

/// The newest draft with files, if it tells the caller of work that no deposit does: it is another conversation's,
/// which began after the last deposit.
pub(super) fn telling_draft(library: &Library, caller: &Caller) -> Result<Option<PackageRow>> {
    let Some(draft) = library.latest_draft_with_files(&caller.actor.session_id)? else { return Ok(None) };
    let session = draft.session_id.as_deref().map(|id| library.session(id)).transpose()?.flatten();
    let began = session.map(|session| session.created_at).unwrap_or_default();
    let deposited = library.packages(false, END_OF_TIME, Some(1))?.pop();
    Ok(deposited.is_none_or(|deposited| deposited.at < began).then_some(draft))
}

/// The newest deposits, after one draft at most, so that drafts cannot crowd out what somebody wrote.
pub fn recent(caller: &Caller, count: usize) -> Result<Vec<Pulled>> {
    let library = library::reader(&caller.root)?;
    library.snapshot(|| {
        let draft = latest_row(&library, caller)?.filter(|row| row.is_draft);
        let rows = draft.into_iter().chain(library.packages(false, END_OF_TIME, Some(count))?).take(count);
        rows.map(|row| opened(&library, Some(caller), &row)).collect()
    })
}

/// Newest first.
pub fn list(caller: &Caller, listing: &Listing) -> Result<Vec<Pulled>> {
    let until = listing.until.as_deref().map(time::period).transpose()?.map(|(_, last)| last);
    let (until, limit) = (until.as_deref().unwrap_or(END_OF_TIME), listing.limit.or(Some(DEFAULT_LIMIT)));
    let library = library::reader(&caller.root)?;
    library.snapshot(|| {
        let rows = library.packages(!listing.without_drafts, until, limit)?;
        rows.iter().map(|row| opened(&library, Some(caller).filter(|_| !listing.without_drift), row)).collect()
    })
}

/// The packages that best match `query`.
pub fn find(caller: &Caller, query: &str, limit: Option<usize>) -> Result<Vec<Found>> {
    let filter = Filter { sources: vec![PACKAGE_SOURCE.into()], ..Filter::default() };
    let options = SearchOptions { limit: limit.or(Some(DEFAULT_HITS)), filter };
    let hits = search::hybrid(&caller.places, &caller.root, query, &options, search::Mode::Auto)?.hits;
    let best = hits.iter().map(|hit| hit.score).fold(f64::MIN_POSITIVE, f64::max);
    let found = |hit: search::Hit| Found {
        package_id: hit.session.source_session_id,
        title: hit.session.title.unwrap_or_default(),
        created_at: hit.session.created_at,
        content_type: if hit.seq == 0 { "files" } else { "context" },
        content: hit.snippet,
        similarity: (hit.score / best * 1000.0).round() / 1000.0,
    };
    Ok(hits.into_iter().map(found).collect())
}
