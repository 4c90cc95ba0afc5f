//! `.sessionrelayignore`: conversations that must not enter the library.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::project::paths;
use crate::text::terms::fold;
use crate::{Error, Result, files};

pub const IGNORE_FILE: &str = ".sessionrelayignore";

#[derive(Default)]
pub struct IgnoreRules {
    text: String,
    sources: Vec<String>,
    /// Each as `source/id`.
    sessions: Vec<String>,
    titles: Vec<String>,
    paths: Option<Gitignore>,
}

impl IgnoreRules {
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(IGNORE_FILE);
        Self::parse(files::read_text(&path)?.unwrap_or_default()).map_err(|reason| Error::BadFile { path, reason })
    }

    /// A rule that cannot be read is an error: going on without it would capture what it was meant to keep out.
    pub fn parse(text: String) -> Result<Self, String> {
        let (mut rules, mut globs) = (Self::default(), None);
        for (number, line) in text.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim).enumerate() {
            let (kind, value) = line.split_once([':', '：']).unwrap_or_default();
            let list = match kind.trim().to_ascii_lowercase().as_str() {
                _ if line.is_empty() || line.starts_with('#') => continue,
                "source" => &mut rules.sources,
                "session" => &mut rules.sessions,
                "title" => &mut rules.titles,
                _ => {
                    add_glob(globs.get_or_insert_with(|| GitignoreBuilder::new("")), line)
                        .map_err(|error| format!("line {}: {error}", number + 1))?;
                    continue;
                }
            };
            list.extend(Some(fold(value.trim())).filter(|value| !value.is_empty()));
        }
        rules.paths = globs.map(|globs| globs.build()).transpose().map_err(|error| error.to_string())?;
        Ok(Self { text, ..rules })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn blocks_session(&self, source: &str, id: &str) -> bool {
        self.sources.contains(&fold(source)) || self.sessions.contains(&fold(&format!("{source}/{id}")))
    }

    pub fn blocks_title(&self, title: &str) -> bool {
        self.titles.iter().any(|part| fold(title).contains(part))
    }

    /// Patterns apply as in a `.gitignore` at the root of the file system.
    pub fn blocks_path(&self, path: &str) -> bool {
        self.paths.as_ref().is_some_and(|globs| {
            // The matcher panics on a path that is still absolute once it has dropped a leading `./`.
            let path = paths::slashed(path);
            let names: Vec<&str> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
            globs.matched_path_or_any_parents(names.join("/"), false).is_ignore()
        })
    }
}

fn add_glob(globs: &mut GitignoreBuilder, line: &str) -> Result<(), ignore::Error> {
    let pattern = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() };
    globs.case_insensitive(true)?.add_line(None, &pattern).map(drop)
}
