//! File touches that a hook reports, for hosts without transcripts.
//!
//! Each conversation has a file of its own, which is only ever appended to, so hooks need no lock and lose nothing.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;

use super::visits::Visit;
use crate::library::Action;
use crate::project::{Config, Mode, Places, Territory, locate, memory_folder};
use crate::{Error, Result, files, sources, text, time};

const KEPT_MS: i64 = 30 * time::DAY_MS;

#[derive(Serialize, Deserialize)]
struct Line {
    conversation: String,
    path: String,
    action: Action,
}

fn folder(root: &Path) -> PathBuf {
    memory_folder(root).join("touches")
}

fn file(root: &Path, conversation: &str) -> PathBuf {
    folder(root).join(format!("{:016x}.jsonl", text::digest(&[conversation])))
}

/// Notes the files of one tool call, if `cwd` is in a project that captures.
pub fn tool_call(places: &Places, cwd: &Path, conversation: &str, tool: &str, input: Option<&RawValue>) -> Result<()> {
    let owner = locate(cwd);
    if !owner.has_library || Config::load(&owner.root)?.mode()? != Mode::Full {
        return Ok(());
    }
    let territory = Territory::new(&owner.root, &[]);
    let mut lines = String::new();
    for touch in sources::touches_of_call(&territory, &cwd.to_string_lossy(), tool, input) {
        let at_home = crate::project::paths::relative(&touch.path, &places.home).map(|rest| format!("~/{rest}"));
        let line =
            Line { conversation: conversation.into(), path: at_home.unwrap_or(touch.path), action: touch.action };
        lines += &format!("{}\n", json!(line));
    }
    if lines.is_empty() {
        return Ok(());
    }
    let file = file(&owner.root, conversation);
    // A link that came with a repository could point anywhere.
    if folder(&owner.root).is_symlink() || file.is_symlink() {
        return Err(Error::BadFile { path: file, reason: "it or its folder is a link".into() });
    }
    let append = || {
        if !file.exists() {
            fs::create_dir_all(folder(&owner.root))?;
            let old = logs(&owner.root).filter(|(modified_ms, _)| time::now_ms() - modified_ms > KEPT_MS);
            // Another hook may be clearing the same ones.
            old.for_each(|(_, path)| drop(fs::remove_file(path)));
        }
        File::options().create(true).append(true).open(&file)?.write_all(lines.as_bytes())
    };
    append().map_err(Error::io(&file))
}

fn logs(root: &Path) -> impl Iterator<Item = (i64, PathBuf)> + use<> {
    let entries =
        fs::read_dir(folder(root)).ok().filter(|_| !folder(root).is_symlink()).into_iter().flatten().flatten();
    entries.filter_map(|entry| Some((files::modified_ns(&entry.metadata().ok()?) / 1_000_000, entry.path())))
}

fn lines(file: &Path) -> Result<Vec<Line>> {
    let text = files::read_text(file)?.unwrap_or_default();
    Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
}

pub(super) fn visits(root: &Path, conversation: &str) -> Result<Vec<Visit>> {
    Ok(lines(&file(root, conversation))?.into_iter().map(|Line { path, action, .. }| Visit { path, action }).collect())
}

/// The conversation that was logged last, if that was after `after_ms`.
pub(super) fn latest(root: &Path, after_ms: i64) -> Result<Option<String>> {
    let Some((_, file)) = logs(root).max().filter(|(modified_ms, _)| *modified_ms > after_ms) else { return Ok(None) };
    Ok(lines(&file)?.pop().map(|line| line.conversation))
}

pub fn forget(root: &Path, conversation: &str) -> Result<()> {
    if folder(root).is_symlink() { Ok(()) } else { files::remove(&file(root, conversation)).map(drop) }
}
