//! The command lines in a host's settings: writing ours for the host's shell, and telling ours from the user's.

use std::path::Path;

use serde_json::Value;

use super::{Event, Host, Setup, copies};
use crate::{Error, Result};

/// On Windows, Codex and Kiro may run a hook in PowerShell or in cmd. Only this calls a quoted path in both.
const WINDOWS_CALL: &str = "cmd /d /c call ";
/// The ZCode hooks that SessionRelay installed, and our drop-in for them.
const HOOK_SCRIPTS: [&str; 3] = ["/statebrief/brief.mjs", "/statebrief/brief-turn.mjs", "/zcode/brief.mjs"];

/// The executable that hosts run, as a settings file can hold it.
pub fn program(setup: &Setup) -> Result<String> {
    copies::for_hosts(setup).into_os_string().into_string().map_err(|path| {
        Error::BadInput(format!("the path {} is not Unicode; move srelay to another folder", path.display()))
    })
}

/// `program` as the first word of a line for the shell that `host` uses.
pub fn quoted(program: &str, host: Host, on_windows: bool) -> Result<String> {
    let is_plain = |text: &str| text.chars().all(|it| it.is_alphanumeric() || r"\/:._-".contains(it));
    let quote = |text: &str| {
        shlex::try_quote(text).map(String::from).map_err(|error| Error::BadInput(format!("{program}: {error}")))
    };
    match (on_windows, host) {
        (false, _) => quote(program),
        (true, Host::Codex | Host::Kiro) if is_plain(program) => Ok(program.to_owned()),
        (true, Host::Codex | Host::Kiro) => Ok(format!("{WINDOWS_CALL}\"{program}\"")),
        // The shell is Git Bash or PowerShell. To the latter a line that starts with a quote is a string, not a command.
        (true, _) => {
            let parts =
                program.split(['\\', '/']).map(|part| if is_plain(part) { Ok(part.into()) } else { quote(part) });
            Ok(parts.collect::<Result<Vec<_>>>()?.join("/"))
        }
    }
}

/// A hook handler or an MCP server, as the words that it runs.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CommandLine {
    pub words: Vec<String>,
    /// The text for a shell, if the host uses one.
    pub shell_text: Option<String>,
}

impl CommandLine {
    pub(super) fn direct(words: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { words: words.into_iter().map(Into::into).collect(), shell_text: None }
    }

    /// From an entry with a `command` and perhaps `args`.
    pub(super) fn of(entry: &Value) -> Self {
        let command = entry["command"].as_str().unwrap_or_default();
        if let Some(args) = entry["args"].as_array() {
            return Self::direct([command].into_iter().chain(args.iter().filter_map(Value::as_str)));
        }
        let line = command.strip_prefix(WINDOWS_CALL).unwrap_or(command);
        let has_windows_path = line.contains(r":\") || line.trim_start_matches('"').starts_with(r"\\");
        let line = if has_windows_path { line.replace('\\', "/") } else { line.to_owned() };
        Self { words: shlex::split(&line).unwrap_or_default(), shell_text: Some(command.to_owned()) }
    }

    pub fn program(&self) -> &Path {
        Path::new(self.words.first().map_or("", String::as_str))
    }

    /// The words after the one that names srelay or SessionRelay, however that is launched.
    fn after_srelay(&self) -> &[String] {
        let names_srelay = |word: &String| {
            let name = word.rsplit(['/', '\\']).next().unwrap_or_default().to_ascii_lowercase();
            name.starts_with("srelay") || name.starts_with("sessionrelay")
        };
        self.words.iter().position(names_srelay).map_or(&[], |position| &self.words[position + 1..])
    }

    /// A line that also does something else is the user's own, and replacing it would lose that.
    pub(super) fn is_memory_hook(&self) -> bool {
        let is_compound = self.words.iter().any(|word| ["&&", "||", "|"].contains(&&**word) || word.ends_with(';'));
        let calls_hook =
            matches!(self.after_srelay(), [hook, event, ..] if hook == "hook" && event.parse::<Event>().is_ok());
        !is_compound && (calls_hook || self.hook_script().is_some())
    }

    pub fn hook_script(&self) -> Option<&Path> {
        let is_script = |word: &&String| HOOK_SCRIPTS.iter().any(|script| word.replace('\\', "/").ends_with(script));
        self.words.iter().find(is_script).map(Path::new)
    }

    pub(super) fn is_memory_server(&self) -> bool {
        self.after_srelay().first().is_some_and(|word| word == "serve")
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    fn line(command: &str) -> CommandLine {
        CommandLine::of(&json!({ "command": command }))
    }

    #[test]
    fn windows_paths_are_written_for_each_shell_and_read_back() {
        let program = r"C:\Users\小 明\srelay.exe";
        assert_eq!(quoted(program, Host::Codex, true).unwrap(), r#"cmd /d /c call "C:\Users\小 明\srelay.exe""#);
        assert_eq!(quoted(program, Host::ClaudeCode, true).unwrap(), "C:/Users/'小 明'/srelay.exe");
        assert_eq!(quoted(r"C:\小明\srelay.exe", Host::Codex, true).unwrap(), r"C:\小明\srelay.exe");
        for program in [program, r"C:\Users\O'Brien (x)\srelay.exe", r"\\nas\my home\srelay.exe", r"\\nas\a\srelay.exe"]
        {
            for host in [Host::Codex, Host::ClaudeCode] {
                let read = line(&format!("{} hook agent-stop", quoted(program, host, true).unwrap()));
                assert!(read.is_memory_hook());
                assert_eq!(read.words[0], program.replace('\\', "/"));
            }
        }
    }

    #[test]
    fn only_whole_memory_hooks_are_ours() {
        for ours in [
            "srelay hook session-end --id $ID",
            "npx -y @ewanjasper/sessionrelay hook session-end --id x",
            r#"node "C:\Users\a\.zcode\hooks\statebrief\brief.mjs""#,
        ] {
            assert!(line(ours).is_memory_hook(), "{ours}");
        }
        for theirs in ["srelay sync", "srelay hook agent-stop && say done", "/srelay/lint.sh hook agent-stop", "'"] {
            assert!(!line(theirs).is_memory_hook(), "{theirs}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_folder_name_is_read_back_as_written(folder in r#"[a-z 项目'"$`!&;|()*\\~#-]{1,12}"#) {
            let program = format!("/{folder}/srelay");
            let read = line(&format!("{} hook session-start", quoted(&program, Host::Codex, false).unwrap()));
            prop_assert!(read.is_memory_hook());
            prop_assert_eq!(&read.words[0], &program);
        }
    }
}
