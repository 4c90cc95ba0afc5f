//! Copies of our binaries that outlive the npm package which they came in.
//!
//! A package's folder moves at an upgrade and vanishes with npx's cache, and Windows cannot replace it while a host
//! runs a file in it. So hosts are given a copy: the executable's is made here, and the addon's in [`super::dsh`].

use std::env::consts::EXE_SUFFIX;
use std::path::{Path, PathBuf};
use std::{fs, io};

use semver::Version;

use super::{Change, Plan, Setup, dsh};
use crate::project::paths;
use crate::{Error, Result, files};

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
const SET_ASIDE: &str = ".replaced-";

/// Whether a package manager owns this file. Any other executable stays where it is, and is upgraded in place.
pub fn is_packaged(executable: &Path) -> bool {
    executable.components().any(|part| part.as_os_str() == "node_modules")
}

fn folder(setup: &Setup) -> PathBuf {
    paths::canonical(&setup.places.registry()).join("bin")
}

/// The executable that hosts are told to run.
pub(super) fn for_hosts(setup: &Setup) -> PathBuf {
    if is_packaged(&setup.executable) {
        folder(setup).join(format!("srelay{EXE_SUFFIX}"))
    } else {
        setup.executable.clone()
    }
}

/// The changes that would make the executable's copy this release's.
pub(super) fn outdated(setup: &Setup) -> Result<Vec<Change>> {
    if !is_packaged(&setup.executable) {
        return Ok(Vec::new());
    }
    let executable = copy(&setup.executable, for_hosts(setup))?;
    Ok(executable.into_iter().chain(write(folder(setup).join("version"), VERSION)).collect())
}

/// `None` if `path` has the content of `source` already.
pub(super) fn copy(source: &Path, path: PathBuf) -> Result<Option<Change>> {
    let wanted = fs::read(source).map_err(Error::io(source))?;
    Ok((fs::read(&path).ok() != Some(wanted)).then(|| Change::Copy { path, source: source.to_owned() }))
}

/// `None` if `path` holds `text` already.
pub(super) fn write(path: PathBuf, text: &str) -> Option<Change> {
    (fs::read(&path).ok().as_deref() != Some(text.as_bytes())).then(|| Change::Write { path, bytes: text.into() })
}

fn is_older(version: &str) -> bool {
    matches!((Version::parse(version.trim()), Version::parse(VERSION)), (Ok(theirs), Ok(ours)) if theirs < ours)
}

/// Whether hosts run a copy that an earlier release made.
pub fn is_behind(setup: &Setup) -> bool {
    let version = files::read_text(&folder(setup).join("version"));
    is_packaged(&setup.executable) && matches!(version, Ok(Some(version)) if is_older(&version))
}

/// Brings the copies of an earlier release up to this one, since they may not open a library that this one has written.
/// No settings are touched, and no copy is made that was not there.
pub fn upgrade(setup: &Setup) -> Result<Plan> {
    let mut plan = Plan::default();
    if is_behind(setup) {
        plan.changes = outdated(setup)?;
    }
    if dsh::installed_version(&setup.places).is_some_and(|version| is_older(&version)) {
        plan.changes.extend(dsh::outdated_files(setup)?);
    }
    Ok(plan)
}

/// Puts a copy of `source` at `path`, even while a process runs the file that is there.
pub(super) fn replace_binary(path: &Path, source: &Path) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let drafts = tempfile::tempdir_in(folder)?;
    let draft = drafts.path().join("draft");
    fs::copy(source, &draft)?;
    // Windows lets a running program be renamed, but neither replaced nor removed.
    let aside = folder.join(format!("{SET_ASIDE}{}", drafts.path().file_name().unwrap_or_default().display()));
    if cfg!(windows) && path.exists() {
        files::rename(path, &aside)?;
    }
    files::rename(&draft, path).inspect_err(|_| drop(fs::rename(&aside, path)))?;
    let entries = fs::read_dir(folder)?.flatten();
    for old in entries.filter(|entry| entry.file_name().to_string_lossy().starts_with(SET_ASIDE)) {
        // One that still runs is left for the next upgrade.
        let _ = fs::remove_file(old.path());
    }
    Ok(())
}
