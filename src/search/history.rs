//! Which conversations touched or mentioned a file, and what they decided.

use std::path::Path;

use super::query::Query;
use super::{Hit, SearchOptions};
use crate::library::Filter;
use crate::library::{Action, Item, ItemQuery};
use crate::project::paths;
use crate::{Error, Result, digest, memory};

const DEFAULT_LIMIT: usize = 20;

#[derive(Clone, Debug)]
pub struct FileVisit {
    pub hit: Hit,
    /// The strongest thing that a tool call did with the file; `None` if it was only mentioned.
    pub action: Option<Action>,
    pub touches: u32,
    pub decisions: Vec<Item>,
}

/// Newest first. `file` is a path in the project, its last components, or an absolute path.
pub fn history(root: &Path, file: &str, options: &SearchOptions) -> Result<Vec<FileVisit>> {
    let library = digest::fresh(root)?;
    let file = library.stored_path(file);
    if file.is_empty() {
        return Err(Error::BadInput("the file's path is empty".into()));
    }
    let wanted = paths::key(&file);
    let is_file = |path: &str| {
        paths::key(path).strip_suffix(&wanted).is_some_and(|folder| folder.is_empty() || folder.ends_with('/'))
    };
    library.snapshot(|| {
        let query = Query::of_path(&file);
        let options = SearchOptions { limit: options.limit.or(Some(DEFAULT_LIMIT)), ..options.clone() };
        let mut visits = Vec::new();
        for hit in super::find(&library, &query, &options)?.hits {
            let touches = library.touches(&hit.session.id, 0)?;
            let actions: Vec<Action> =
                touches.iter().filter(|(_, it)| is_file(&it.path)).map(|(_, it)| it.action).collect();
            // A subagent decides nothing; the conversation that it worked for does.
            let deciding = library.parent_of(&hit.session.id)?.unwrap_or_else(|| hit.session.id.clone());
            let filter = Filter { session_ids: Some(vec![deciding]), ..Filter::default() };
            let decisions = memory::distinct_items(&library, &ItemQuery { filter, ..ItemQuery::default() }, None)?;
            visits.push(FileVisit {
                hit,
                action: actions.iter().max().copied(),
                touches: actions.len() as u32,
                decisions,
            });
        }
        Ok(visits)
    })
}
