//! `.sessionrelayignore`: conversations that must not enter the library.

use std::path::Path;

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
    paths: Vec<PathRule>,
}

struct PathRule {
    /// In lower case, for a whole path.
    glob: String,
    is_exception: bool,
    is_for_folders: bool,
}

impl IgnoreRules {
    pub fn load(root: &Path) -> Result<Self> {
        let path = root.join(IGNORE_FILE);
        Self::parse(files::read_text(&path)?.unwrap_or_default()).map_err(|reason| Error::BadFile { path, reason })
    }

    /// A rule that cannot be read is an error: going on without it would capture what it was meant to keep out.
    pub fn parse(text: String) -> Result<Self, String> {
        let mut rules = Self::default();
        for (number, line) in text.replace("\r\n", "\n").split(['\n', '\r']).map(str::trim).enumerate() {
            let (kind, value) = line.split_once([':', '：']).unwrap_or_default();
            let list = match kind.trim().to_ascii_lowercase().as_str() {
                _ if line.is_empty() || line.starts_with('#') => continue,
                "source" => &mut rules.sources,
                "session" => &mut rules.sessions,
                "title" => &mut rules.titles,
                _ => {
                    rules.paths.push(PathRule::parse(line).map_err(|error| format!("line {}: {error}", number + 1))?);
                    continue;
                }
            };
            list.extend(Some(fold(value.trim())).filter(|value| !value.is_empty()));
        }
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

    /// Patterns apply as in a `.gitignore` at the root of the file system. The last that names the file decides, or
    /// else the last that names its nearest folder.
    pub fn blocks_path(&self, path: &str) -> bool {
        let path = paths::slashed(path).to_lowercase();
        let names: Vec<&str> = path.split('/').filter(|name| !matches!(*name, "" | ".")).collect();
        let deciding = (1..=names.len()).rev().find_map(|depth| {
            let applies = |rule: &&PathRule| depth < names.len() || !rule.is_for_folders;
            self.paths.iter().filter(applies).rfind(|rule| fast_glob::glob_match(&rule.glob, names[..depth].join("/")))
        });
        deciding.is_some_and(|rule| !rule.is_exception)
    }
}

impl PathRule {
    fn parse(line: &str) -> Result<Self, fast_glob::Error> {
        let line = if cfg!(windows) { line.replace('\\', "/") } else { line.to_owned() }.to_lowercase();
        let pattern = line.strip_prefix('!').unwrap_or(&line);
        let name = pattern.trim_end_matches('/');
        let glob = if name.contains('/') { name.trim_start_matches('/').to_owned() } else { format!("**/{name}") };
        fast_glob::validate(&glob)?;
        Ok(Self { glob, is_exception: line.starts_with('!'), is_for_folders: line.ends_with('/') })
    }
}
