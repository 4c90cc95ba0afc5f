//! SessionRelay's list of the user's projects, `projects.json`.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::{Places, has_library, paths};
use crate::{Error, Result, files, time};

/// `lastActiveAt` only orders the list, so it is not worth a write on every sync.
const REFRESH_MS: i64 = 600_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    pub root: PathBuf,
    #[serde(default)]
    pub registered_at: String,
    #[serde(default)]
    pub last_active_at: String,
    #[serde(flatten)]
    other: Map<String, Value>,
}

fn file(places: &Places) -> PathBuf {
    places.registry().join("projects.json")
}

/// Like SessionRelay, takes an unreadable registry for an empty one: every sync fills it again.
fn listed(places: &Places) -> Vec<Entry> {
    let registry: Value = files::read_json(&file(places)).ok().flatten().unwrap_or_default();
    registry["projects"].as_array().into_iter().flatten().filter_map(|entry| Entry::deserialize(entry).ok()).collect()
}

/// The registered projects that still have a library, most recently active first.
pub fn projects(places: &Places) -> Vec<Entry> {
    let mut entries = listed(places);
    entries.sort_by(|a, b| b.last_active_at.cmp(&a.last_active_at));
    let mut distinct = std::collections::HashSet::new();
    entries.retain(|entry| has_library(&entry.root) && distinct.insert(paths::key(paths::canonical(&entry.root))));
    entries
}

/// Notes that the project is in use, and drops the projects that are gone.
pub fn touch(places: &Places, root: &Path) -> Result<()> {
    let fresh_since = time::iso(time::now_ms() - REFRESH_MS);
    if listed(places).iter().any(|entry| paths::same(&entry.root, root) && entry.last_active_at > fresh_since) {
        return Ok(());
    }
    let folder = places.registry();
    fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
    let lock = files::lock_file(&folder.join("projects.lock"))?;
    lock.lock().map_err(Error::io(&folder))?;

    let (known, mut entries): (Vec<_>, Vec<_>) =
        projects(places).into_iter().partition(|entry| paths::same(paths::canonical(&entry.root), root));
    let (registered_at, other) =
        known.into_iter().next().map_or_else(|| (time::now(), Map::new()), |entry| (entry.registered_at, entry.other));
    entries.insert(0, Entry { root: root.to_owned(), registered_at, last_active_at: time::now(), other });
    let entries = serde_json::to_value(entries).map_err(|error| Error::BadInput(error.to_string()))?;
    files::write_json(&file(places), &json!({ "version": 1, "projects": entries }))
}
