//! The `git` program, run so that it asks nothing and runs no hook.

use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::text::{self, one_line, redact};
use crate::{Error, Result};

/// Inherited from a Git hook or an alias, these would point at another repository or change what a path means.
#[rustfmt::skip]
const INHERITED: &[&str] = &[
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_DIFF_OPTS",
];
const NO_UPKEEP: &[&str] = &["gc.auto=0", "maintenance.auto=false"];
const NO_CODE: &[&str] = &["core.hooksPath=/dev/null", "core.fsmonitor=false", "protocol.ext.allow=never"];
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
    settings: Vec<&'static str>,
    variables: Vec<(&'static str, OsString)>,
}

impl<'a> Git<'a> {
    pub fn at(folder: &'a Path) -> Self {
        let variables = SILENCE.iter().map(|(name, value)| (*name, value.into())).collect();
        Self { folder, settings: [NO_UPKEEP, NO_CODE].concat(), variables }
    }

    /// For what the person has asked Git to do: their hooks run, and a signing key may ask for its passphrase.
    pub fn as_the_person(folder: &'a Path) -> Self {
        Self { folder, settings: NO_UPKEEP.to_vec(), variables: Vec::new() }
    }

    pub fn with_setting(mut self, setting: &'static str) -> Self {
        self.settings.push(setting);
        self
    }

    pub fn with_variable(mut self, name: &'static str, value: impl AsRef<OsStr>) -> Self {
        self.variables.push((name, value.as_ref().to_owned()));
        self
    }

    /// Ready for a subcommand.
    pub fn command(&self) -> Command {
        let mut command = crate::process::command("git");
        command.current_dir(self.folder).args(self.settings.iter().flat_map(|setting| ["-c", setting]));
        for name in INHERITED {
            command.env_remove(name);
        }
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn run(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.run_on(args, &[], input)
    }

    /// With `paths`, which need not be Unicode, after the arguments.
    pub fn run_on(&self, args: &[&str], paths: &[OsString], input: &[u8]) -> Result<Vec<u8>> {
        self.output(args, paths, input, &[0])
    }

    /// For a command that exits 1 when it has found nothing.
    pub fn find(&self, args: &[&str], input: &[u8]) -> Result<Vec<u8>> {
        self.output(args, &[], input, &[0, 1])
    }

    fn output(&self, args: &[&str], paths: &[OsString], input: &[u8], good_codes: &[i32]) -> Result<Vec<u8>> {
        let mut command = self.command();
        command.args(args).args(paths).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let failed = |reason: &str| Error::Git { command: args[0].into(), reason: one_line(&redact(reason)) };
        let mut child = command.spawn().map_err(|error| failed(&format!("{error}; is Git installed?")))?;
        let stdin = child.stdin.take().filter(|_| !input.is_empty());
        let output = std::thread::scope(|scope| {
            // If Git stops reading, its own message says why.
            stdin.map(|mut stdin| scope.spawn(move || stdin.write_all(input)));
            child.wait_with_output()
        });
        let output = output.map_err(|error| failed(&error.to_string()))?;
        match (output.status.code().is_some_and(|code| good_codes.contains(&code)), output.stderr.is_empty()) {
            (true, _) => Ok(output.stdout),
            (false, true) => Err(failed(&output.status.to_string())),
            (false, false) => Err(failed(&text::decode(&output.stderr))),
        }
    }

    pub fn text(&self, args: &[&str]) -> Result<String> {
        Ok(text::decode(&self.run(args, b"")?).trim_end_matches(['\n', '\r']).to_owned())
    }
}
