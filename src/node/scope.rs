use std::path::Path;

use napi_derive::napi;

use super::{Result, call};
use crate::organise::scope::{self, Change, Filters};

/// A standing filter on `search`, `list`, `history` and export. A conversation must meet every field that is given.
#[napi(object)]
pub struct Scope {
    pub topics: Option<Vec<String>>,
    pub tags: Option<Vec<String>>,
    pub files: Option<Vec<String>>,
    pub sources: Option<Vec<String>>,
    pub session_ids: Option<Vec<String>>,
    pub since: Option<String>,
    pub until: Option<String>,
}

impl From<Scope> for Filters {
    fn from(Scope { topics, tags, files, sources, session_ids, since, until }: Scope) -> Self {
        let [topics, tags, files, sources, session_ids] =
            [topics, tags, files, sources, session_ids].map(Option::unwrap_or_default);
        Self { topics, tags, files, sources, session_ids, since, until }
    }
}

fn narrowing(scope: Option<scope::Scope>) -> Option<Scope> {
    let Filters { topics, tags, files, sources, session_ids, since, until } =
        scope.filter(scope::Scope::narrows)?.filters;
    let [topics, tags, files, sources, session_ids] =
        [topics, tags, files, sources, session_ids].map(|list| Some(list).filter(|list| !list.is_empty()));
    Some(Scope { topics, tags, files, sources, session_ids, since, until })
}

fn change(root: &str, change: Change) -> Result<Option<Scope>> {
    call(|| scope::change(Path::new(root), change, "api").map(narrowing))
}

/// The project's scope, or `null` if everything is found.
#[napi]
pub fn get_scope(root: String) -> Result<Option<Scope>> {
    call(|| scope::current(Path::new(&root)).map(narrowing))
}

/// Replaces the project's scope, for every client; `null` removes it. Returns the new one.
#[napi]
pub fn set_scope(root: String, scope: Option<Scope>) -> Result<Option<Scope>> {
    change(&root, scope.map_or(Change::Reset, |scope| Change::Set(scope.into())))
}

/// Replaces the scope with these conversations.
#[napi]
pub fn attach(root: String, session_ids: Vec<String>) -> Result<Option<Scope>> {
    change(&root, Change::Attach(session_ids))
}

/// Takes the conversations out of the scope, and leaves its other filters.
#[napi]
pub fn detach(root: String) -> Result<Option<Scope>> {
    change(&root, Change::Detach)
}
