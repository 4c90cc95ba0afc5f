//! Who hands off or receives, and how paths and prose from their machine are spelled for storage.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::project::{self, Places, paths};
use crate::text::sensitive::{is_concealed, is_sensitive, redact_paths};
use crate::text::{REDACTED, digest, redact};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Actor {
    pub id: String,
    /// `human`, `agent` or `script`.
    #[serde(rename = "type")]
    pub kind: String,
    /// The host's id for the conversation; empty if there is none.
    #[serde(default)]
    pub session_id: String,
}

#[derive(Clone, Debug)]
pub struct Caller {
    pub places: Places,
    pub root: PathBuf,
    /// Where the project's files are for this caller: `root`, or one of its worktrees.
    pub checkout: PathBuf,
    /// Where the caller stands. In a bound conversation, that is outside the project.
    pub cwd: PathBuf,
    pub actor: Actor,
}

impl Caller {
    /// For the project that owns `project`, which must have a library.
    pub fn new(places: &Places, project: &Path, cwd: &Path) -> Result<Self> {
        let root = project::require_library(project)?;
        let owner = project::locate(cwd);
        let checkout = if owner.root == root { owner.checkout } else { root.clone() };
        let actor = Actor { id: "api".into(), kind: "script".into(), session_id: String::new() };
        Ok(Self { places: places.clone(), root, checkout, cwd: paths::canonical(cwd), actor })
    }

    pub fn acting_as(self, id: &str, kind: &str, conversation: Option<&str>) -> Self {
        let session_id = conversation.unwrap_or_default().trim().to_owned();
        Self { actor: Actor { id: id.into(), kind: kind.into(), session_id }, ..self }
    }

    /// The conversation that a host names to the programs that its agent runs.
    pub fn hosts_conversation(&self) -> Option<String> {
        let named = ["CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID"].iter().find_map(|name| self.places.variable(name));
        named.map(|id| id.to_string_lossy().into_owned())
    }

    /// The folder's name. The library's own project id spells out its path, which must not travel.
    pub fn project_name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Relative to the project if inside it, from `~` if in a home folder, and `[redacted]` if sensitive.
    pub(super) fn stored_path(&self, path: &str) -> String {
        let spelled = self.spelled_path(path);
        let is_hidden = is_concealed(path) || is_sensitive(&spelled) || redact(&spelled) != spelled;
        if is_hidden { REDACTED.into() } else { spelled }
    }

    pub(super) fn spelled_path(&self, path: &str) -> String {
        let path = path.trim();
        let path = if paths::is_absolute(path) { paths::slashed(path) } else { path.to_owned() }.replace('\\', "/");
        let absolute = paths::joined(&self.checkout.to_string_lossy(), &self.with_home(&path));
        let inside = |path: &str| [&self.checkout, &self.root].into_iter().find_map(|top| paths::relative(path, top));
        let through_links = || {
            let is_local = Path::new(&absolute).is_absolute() && !absolute.starts_with("//");
            is_local.then(|| inside(&paths::canonical(Path::new(&absolute)).to_string_lossy()))?
        };
        let at_home = || {
            let own = self.places.home.parent().and_then(|_| paths::relative(&absolute, &self.places.home));
            Some(format!("~/{}", own.or_else(|| below_a_home(&absolute).map(str::to_owned))?))
        };
        inside(&absolute).or_else(through_links).or_else(at_home).unwrap_or_else(|| absolute.clone())
    }

    fn with_home(&self, path: &str) -> String {
        path.strip_prefix("~/").map_or_else(|| path.to_owned(), |rest| format!("{}/{rest}", self.places.home.display()))
    }

    /// Where a stored path is on this machine.
    pub(super) fn file(&self, stored: &str) -> PathBuf {
        self.checkout.join(self.with_home(stored))
    }

    /// Prose without secrets, sensitive paths, or the part of a path that names this machine.
    pub(super) fn stored_text(&self, text: &str) -> String {
        let mut text = redact(text.trim()).into_owned();
        for (folder, instead) in [(&self.checkout, ""), (&self.root, ""), (&self.places.home, "~/")] {
            if folder.parent().is_some() {
                text = replace_path_start(&text, &format!("{}/", folder.display()), instead);
            }
        }
        redact_paths(&text)
    }
}

/// The rest of a path in anybody's home folder, on any system.
fn below_a_home(path: &str) -> Option<&str> {
    match path.splitn(4, '/').collect::<Vec<_>>()[..] {
        [_, homes, _, rest] if homes == "home" || homes.eq_ignore_ascii_case("users") => Some(rest),
        _ => None,
    }
}

/// Windows takes either slash and any letter case, and its programs mix them.
fn replace_path_start(text: &str, start: &str, instead: &str) -> String {
    let spelled = |it: &str| if cfg!(windows) { it.replace('\\', "/").to_ascii_lowercase() } else { it.to_owned() };
    let (mut done, mut copied) = (String::new(), 0);
    for (at, _) in spelled(text).match_indices(&spelled(start)) {
        let is_inside_a_path = text[..at].ends_with(|c: char| c.is_ascii_alphanumeric() || "._-~".contains(c));
        if !is_inside_a_path {
            done.extend([&text[copied..at], instead]);
            copied = at + start.len();
        }
    }
    done + &text[copied..]
}

impl Actor {
    /// A name for the conversation that is easier to say than its id. It is not unique.
    pub fn callsign(&self) -> Option<String> {
        #[rustfmt::skip]
        const WORDS: [[&str; 16]; 2] = [
            ["amber", "brisk", "calm", "dusky", "eager", "frosty", "gentle", "hazel", "ivory", "jolly", "keen", "lunar",
             "mossy", "nimble", "olive", "plucky"],
            ["adder", "bison", "crane", "dingo", "egret", "finch", "gecko", "hare", "ibis", "jackal", "koi", "lynx",
             "marten", "newt", "otter", "puffin"],
        ];
        let number = digest(&[&self.session_id]) as usize;
        (!self.session_id.is_empty()).then(|| format!("{}-{}", WORDS[0][number % 16], WORDS[1][number / 16 % 16]))
    }
}
