//! The `git` program, run so that it asks nothing, runs no hook and changes no branch, index or working file.

use std::io::Write;
use std::path::Path;
use std::process::Stdio;

use crate::text::{self, one_line, redact};
use crate::{Error, Result};

/// Inherited from a Git hook, these would point at another repository.
const LOCATORS: &[&str] = &["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE"];
const SETTINGS: &[&str] = &[
    "core.hooksPath=/dev/null",
    "core.fsmonitor=false",
    "protocol.ext.allow=never",
    "gc.auto=0",
    "maintenance.auto=false",
];
const SILENCE: &[(&str, &str)] = &[
    ("GIT_TERMINAL_PROMPT", "0"),
    ("GCM_INTERACTIVE", "never"),
    // With these two, ssh fails instead of asking for a password or about a host.
    ("SSH_ASKPASS", "false"),
    ("SSH_ASKPASS_REQUIRE", "force"),
    ("GIT_OPTIONAL_LOCKS", "0"),
];

pub struct Git<'a> {
    folder: &'a Path,
}

/// The state of a checkout, by name only.
pub struct Work {
    pub branch: String,
    pub commit: String,
    pub subject: Option<String>,
    /// Staged, unstaged and untracked.
    pub changed: Vec<String>,
}

impl<'a> Git<'a> {
    pub fn at(folder: &'a Path) -> Self {
        Self { folder }
    }

    pub fn run(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        let mut command = crate::process::command("git");
        command.current_dir(self.folder).args(SETTINGS.iter().flat_map(|setting| ["-c", setting])).args(args);
        for name in LOCATORS {
            command.env_remove(name);
        }
        command.envs(SILENCE.iter().copied()).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |reason: &str| Error::Git { command: args[0].into(), reason: one_line(&redact(reason)) };
        let mut child = command.spawn().map_err(|error| failed(&format!("{error}; is Git installed?")))?;
        let stdin = child.stdin.take();
        let output = std::thread::scope(|scope| {
            // If Git stops reading, its own message says why.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        });
        let output = output.map_err(|error| failed(&error.to_string()))?;
        if output.status.success() { Ok(output.stdout) } else { Err(failed(&text::decode(&output.stderr))) }
    }

    pub fn text(&self, args: &[&str]) -> Result<String> {
        Ok(text::decode(&self.run(args, b"")?).trim_end_matches(['\n', '\r']).to_owned())
    }

    /// `None` outside a repository, or without Git.
    pub fn work(&self) -> Option<Work> {
        let unstaged = self.text(&["ls-files", "-z", "--modified", "--others", "--exclude-standard"]).ok()?;
        let head = self.text(&["rev-list", "-1", "--format=%h %s", "HEAD", "--"]).unwrap_or_default();
        let head = head.lines().nth(1).and_then(|line| line.split_once(' '));
        let staged: &[&str] = match head {
            Some(_) => &["diff-index", "-z", "--cached", "--name-only", "--relative", "HEAD", "--"],
            None => &["ls-files", "-z", "--cached"],
        };
        let listed = format!("{unstaged}\0{}", self.text(staged).ok()?);
        let mut changed: Vec<String> = listed.split('\0').filter(|path| !path.is_empty()).map(str::to_owned).collect();
        changed.sort();
        changed.dedup();
        Some(Work {
            branch: self.text(&["symbolic-ref", "--short", "HEAD"]).unwrap_or_else(|_| "(detached)".into()),
            commit: head.map_or("(none)", |(commit, _)| commit).into(),
            subject: head.map(|(_, subject)| subject.into()),
            changed,
        })
    }
}
