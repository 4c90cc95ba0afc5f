//! Conversations like a given one: those that share its distinctive words, its files and its tags.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::catalog::Catalog;
use super::query::{Form, Query, Want};
use super::rank::Ranking;
use super::units;
use crate::index::Index;
use crate::library::{Library, Session};
use crate::{Result, digest};

const DEFAULT_LIMIT: usize = 5;
const MOST_FILES: usize = 8;
const SHARED_SHOWN: usize = 5;

#[derive(Clone, Debug)]
pub struct Related {
    pub session: Session,
    pub score: f64,
    /// The words, files and tags that it shares, most telling first.
    pub shared: Vec<String>,
}

impl Related {
    pub fn reason(&self) -> String {
        format!("shares {}", self.shared.join(", "))
    }
}

/// The session that `id` names, and those most like it.
pub fn related(root: &Path, id: &str, limit: Option<usize>) -> Result<(Session, Vec<Related>)> {
    let library = digest::fresh(root)?;
    library.snapshot(|| {
        let anchor = library.find_session(id)?;
        let query = signature(&library, &anchor)?;
        let catalog = Catalog::of(&library)?;
        let mut units = units::look_up_totals(&Index::open(&library)?, &catalog, &query.wants)?;
        units.sort_by_key(|unit| unit.postings.len());
        let limit = limit.unwrap_or(DEFAULT_LIMIT);
        let mut found = Vec::new();
        for ranked in Ranking::new(&catalog, &query, &units, None).best_as_wholes(limit.saturating_add(1)) {
            if found.len() == limit {
                break;
            }
            let Some(session) = library.session_of_document(ranked.document)?.filter(|it| it.id != anchor.id) else {
                continue;
            };
            let mut known = HashSet::default();
            let shared =
                units.iter().filter(|unit| !unit.within(ranked.document).is_empty()).map(|unit| &unit.want.text);
            let shared = shared.filter(|text| known.insert(*text)).take(SHARED_SHOWN).cloned().collect();
            found.push(Related { session, score: ranked.score.into(), shared });
        }
        Ok((anchor, found))
    })
}

fn signature(library: &Library, session: &Session) -> Result<Query> {
    let notes = library.session_notes(&session.id)?;
    let mut touches: HashMap<String, u32> = HashMap::default();
    for (_, touch) in library.touches(&session.id, 0)? {
        *touches.entry(touch.path).or_default() += 1;
    }
    let mut files: Vec<(u32, &String)> = touches.iter().map(|(path, count)| (!count, path)).collect();
    files.sort_unstable();
    let files = files.into_iter().map(|(_, path)| path).chain(&notes.files).take(MOST_FILES);
    let names = files.filter_map(|path| path.rsplit('/').next());
    let words = session.title.iter().chain(&notes.tags).chain(&notes.topics).map(String::as_str).chain(names);
    let mut wants = Query::parse(&words.collect::<Vec<_>>().join(" ").replace(['"', '“', '”'], " "), 0).wants;
    wants.retain(|want: &Want| !want.is_optional && want.form != Form::Character);
    Ok(Query { wants, ..Query::default() })
}
