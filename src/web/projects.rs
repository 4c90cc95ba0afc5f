//! The projects on show: the one that the dashboard was started in, and the registered ones.
//!
//! The page names a project by a digest of its path, so no request can reach a folder that is not on this list.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::Site;
use super::api::Call;
use crate::library::{self, Filter, PACKAGE_SOURCE};
use crate::project::{has_library, paths, registry};
use crate::{Error, Result, semantic, shapes, text};

#[derive(Clone)]
pub struct Project {
    pub id: String,
    pub root: PathBuf,
}

impl Project {
    fn at(root: &Path) -> Self {
        let root = paths::canonical(root);
        Self { id: format!("{:016x}", text::digest(&[&paths::key(&root)])), root }
    }

    /// Something to tell the person about this project.
    pub fn notice(&self, message: &str) -> Value {
        json!({ "project": self.id, "message": message })
    }
}

/// Only those that have a library now: without its own, a folder would be answered by the project above it.
pub fn all(site: &Site) -> Vec<Project> {
    let home = Project::at(&site.home);
    let registered = registry::projects(&site.places).into_iter().map(|entry| Project::at(&entry.root));
    let others: Vec<_> = registered.filter(|project| project.id != home.id).collect();
    has_library(&home.root).then_some(home).into_iter().chain(others).collect()
}

pub fn find(site: &Site, id: &str) -> Result<Project> {
    all(site).into_iter().find(|project| project.id == id).ok_or_else(|| {
        Error::NotFound("this project has been moved or has lost its library; run `srelay init` in its folder".into())
    })
}

pub fn list(call: &Call) -> Result<Value> {
    let describe = |Project { id, root }: Project| {
        let name = root.file_name().unwrap_or(root.as_os_str()).to_string_lossy();
        let totals = totals(&root).unwrap_or_else(|error| json!({ "problem": error.to_string() }));
        shapes::with(json!({ "id": id, "name": name, "root": root.to_string_lossy() }), totals)
    };
    let home = &call.site.home;
    Ok(json!({
        "current": has_library(home).then(|| Project::at(home).id),
        "projects": all(call.site).into_iter().map(describe).collect::<Value>(),
    }))
}

fn totals(root: &Path) -> Result<Value> {
    let is_semantic = semantic::is_on(root);
    let library = library::reader(root)?;
    let (counts, latest) = (library.counts()?, library.sessions(&Filter::default(), Some(1))?.pop());
    let [handoffs, notes] = [PACKAGE_SOURCE, "note"].map(|source| counts.by_source.get(source).map_or(0, |it| *it));
    Ok(json!({
        "conversations": counts.by_source.values().sum::<u32>() - handoffs - notes,
        "handoffs": handoffs,
        "messages": counts.messages.saturating_sub(handoffs + notes),
        "lastAt": latest.map(|session| session.last_event_at.unwrap_or(session.created_at)),
        "semantic": is_semantic,
    }))
}
