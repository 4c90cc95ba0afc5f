//! The files around a library that forgetting has to change.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use crate::capture::IGNORE_FILE;
use crate::library::{self, Library, Session};
use crate::project::memory_folder;
use crate::{Error, Result, files};

/// SessionRelay's log and its leftovers from an import, which can quote any conversation.
const SCRATCH: [&str; 2] = ["watch.log", "tmp-import"];
/// What else can name or hold conversations, when none is to be left.
const OTHER_MEMORY: [&str; 5] = ["quarantine", "events", "recalled", "touches", "scope.json"];

/// Whether a transcript could bring the session back.
pub fn is_captured(session: &Session) -> bool {
    !["note", library::PACKAGE_SOURCE].contains(&&*session.source) && session.origin != "imported"
}

/// Adds a `session:` rule for each. Unlike a tombstone, that outlives SessionRelay's `rebuild`.
pub fn ignore(root: &Path, sessions: &[Session]) -> Result<()> {
    let path = root.join(IGNORE_FILE);
    let text = files::read_text(&path)?.unwrap_or_default();
    let known: foldhash::HashSet<&str> = text.lines().map(str::trim).collect();
    // A subagent is kept out by its parent's rule, or by its own tombstone. A line break would start another rule.
    let rules: String = (sessions.iter().filter(|session| is_captured(session) && !session.is_subagent()))
        .map(|session| format!("session:{}/{}", session.source, session.source_session_id))
        .filter(|rule| !known.contains(rule.as_str()) && !rule.contains(char::is_control))
        .map(|rule| rule + "\n")
        .collect();
    // A link may have come with the repository, and lead to any file. The tombstones hold without the rules.
    if rules.is_empty() || path.is_symlink() {
        return Ok(());
    }
    let line_end = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    let append = |mut file: File| file.write_all([line_end, &rules].concat().as_bytes());
    File::options().create(true).append(true).open(&path).and_then(append).map_err(Error::io(&path))
}

/// Removes the bodies that a quarantined import holds back for these sessions, their logged touches, and any scratch files.
pub fn remove_files_of(library: &Library, ids: &[String]) -> Result<()> {
    let folder = memory_folder(library.root());
    let mut names = Vec::new();
    for id in ids {
        names.push(format!("{id}.json"));
        if let Some(session) = library.session(id)? {
            crate::handoff::log::forget(library.root(), &session.source_session_id)?;
        }
        // The file has the sender's id, and the project may have moved since.
        let held = library.source_file_of(id)?.filter(|file| file.contains("quarantine"));
        names.extend(held.map(|file| file.rsplit(['/', '\\']).take(3).collect::<Vec<_>>().join("/")));
    }
    let is_named = |file: &Path| {
        let parts: Vec<_> = file.iter().rev().take(3).map(|part| part.to_string_lossy()).collect();
        names.iter().any(|name| *name == parts[0] || *name == parts.join("/"))
    };
    let held = entries(&folder.join("quarantine")).flat_map(|package| entries(&package.join("sessions")));
    held.filter(|file| is_named(file)).chain(SCRATCH.map(|name| folder.join(name))).try_for_each(|path| remove(&path))
}

pub fn remove_all_files(root: &Path) -> Result<()> {
    let is_backup =
        |path: &PathBuf| path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("relay.sqlite."));
    let others = SCRATCH.iter().chain(&OTHER_MEMORY).map(|name| memory_folder(root).join(name));
    library::close_idle(Some(root));
    entries(&memory_folder(root)).filter(is_backup).chain(others).try_for_each(|path| remove(&path))
}

/// Follows no link, since a folder that came with a repository could point anywhere.
fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let listing = fs::read_dir(folder).ok().filter(|_| !folder.is_symlink());
    listing.into_iter().flatten().flatten().filter(|it| !it.path().is_symlink()).map(|entry| entry.path())
}

fn remove(path: &Path) -> Result<()> {
    match if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::io(path)(error)),
        _ => Ok(()),
    }
}
