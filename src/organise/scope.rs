//! `.sessionrelay/scope.json`: a standing filter on search, list, file history and export, shared by every client and
//! by SessionRelay. It never narrows decisions, questions or the brief.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::library::{Filter, Library};
use crate::project::{has_library, memory_folder, require_library};
use crate::{Error, Result, files, time};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    #[default]
    Predicate,
    /// Everything is found. To SessionRelay this also lifts its limit of 30 days.
    Full,
}

/// A session must meet every list that is not empty, by any one of its values.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filters {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tags: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub session_ids: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub until: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Scope {
    pub mode: Mode,
    pub filters: Filters,
    pub issued_at: String,
    pub issued_by: String,
}

pub enum Change {
    Set(Filters),
    /// Adds to the lists, and replaces the dates that are given.
    Add(Filters),
    Full,
    Reset,
    /// Replaces the scope with these sessions.
    Attach(Vec<String>),
    /// Drops the sessions and keeps any other filter.
    Detach,
}

impl Scope {
    pub fn narrows(&self) -> bool {
        self.mode == Mode::Predicate && self.filters != Filters::default()
    }
}

impl Filters {
    /// With whole ids, and with dates in a form that SessionRelay can compare.
    fn checked(mut self, library: &Library) -> Result<Self> {
        for id in &mut self.session_ids {
            *id = library.find_session(id)?.id;
        }
        let bound = |typed: String, end: fn((String, String)) -> String| {
            let exact = end(time::period(&typed)?);
            Ok::<_, Error>(if typed == exact[..10] { typed } else { exact })
        };
        self.since = self.since.map(|since| bound(since, |(first, _)| first)).transpose()?;
        self.until = self.until.map(|until| bound(until, |(_, last)| last)).transpose()?;
        Ok(Self::default().and(self))
    }

    fn and(self, more: Self) -> Self {
        let union = |mut values: Vec<String>, more: Vec<String>| {
            for value in more.iter().map(|value| value.trim()) {
                if !value.is_empty() && !values.iter().any(|known| known == value) {
                    values.push(value.to_owned());
                }
            }
            values
        };
        Self {
            topics: union(self.topics, more.topics),
            tags: union(self.tags, more.tags),
            files: union(self.files, more.files),
            sources: union(self.sources, more.sources),
            session_ids: union(self.session_ids, more.session_ids),
            since: more.since.or(self.since),
            until: more.until.or(self.until),
        }
    }
}

impl From<Filters> for Filter {
    fn from(Filters { topics, tags, files, sources, session_ids, since, until }: Filters) -> Self {
        let session_ids = Some(session_ids).filter(|ids| !ids.is_empty());
        Self { topics, tags, files, sources, session_ids, since, until, ..Self::default() }
    }
}

fn file(root: &Path) -> PathBuf {
    memory_folder(root).join("scope.json")
}

/// The scope of the project that owns `folder`, if it has one.
pub fn current(folder: &Path) -> Result<Option<Scope>> {
    // Every search comes through here, and nearly always with the root itself.
    files::read_json(&if has_library(folder) { file(folder) } else { file(&require_library(folder)?) })
}

/// `filter` within the project's scope. The result has a `scope` only if that leaves something out.
pub fn narrow(root: &Path, filter: Filter) -> Result<Filter> {
    let scope = current(root)?.filter(Scope::narrows).map(|scope| Box::new(scope.filters.into()));
    Ok(Filter { scope, ..filter })
}

/// Changes the scope and logs who did, such as `cli`. Returns the new one.
pub fn change(root: &Path, change: Change, by: &str) -> Result<Option<Scope>> {
    let library = Library::writer(root)?;
    let (path, mode) =
        (file(library.root()), if matches!(change, Change::Full) { Mode::Full } else { Mode::Predicate });
    let before = || current(library.root()).map(|scope| scope.unwrap_or_default().filters);
    library.write(|| {
        let (action, filters) = match change {
            Change::Set(filters) => ("set", Some(filters.checked(&library)?)),
            Change::Add(filters) => ("add", Some(before()?.and(filters.checked(&library)?))),
            Change::Full => ("set", Some(Filters::default())),
            Change::Reset => ("reset", None),
            Change::Attach(ids) if ids.is_empty() => return Err(Error::BadInput("name a session to attach".into())),
            Change::Attach(session_ids) => {
                ("attach", Some(Filters { session_ids, ..Filters::default() }.checked(&library)?))
            }
            Change::Detach => (
                "detach",
                Some(Filters { session_ids: Vec::new(), ..before()? }).filter(|rest| *rest != Filters::default()),
            ),
        };
        library.log_scope(action, &json!(filters.clone().unwrap_or_default()), by)?;
        let scope = filters.map(|filters| Scope { mode, filters, issued_at: time::now(), issued_by: by.to_owned() });
        match &scope {
            Some(scope) => {
                let mut stored = json!(scope);
                stored["version"] = "1.0".into();
                files::write_json(&path, &stored)?;
            }
            None => drop(files::remove(&path)?),
        }
        Ok(scope)
    })
}
