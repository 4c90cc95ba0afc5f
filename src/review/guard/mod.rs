//! Keeps an agent from running Git, or the person's commands, during a review. It is a workflow aid, and no sandbox:
//! it sees only what the call itself spells out.
//!
//! [`check`] finds the command text in a tool call. `bash` walks its syntax tree, or `windows` splits it, and each hands
//! simple commands to `programs`, which knows the wrappers and shells that lead back to more text.

mod bash;
mod programs;
mod windows;

use std::collections::HashMap;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::Value;
use serde_json::value::RawValue;

use super::among;

/// Of substitutions, wrappers and shells within each other.
const DEEPEST: usize = 12;
/// In bytes, which is more than a model writes in one answer.
const LONGEST: usize = 256 << 10;
/// Bytes of text to read for one call, counting each expansion.
const BUDGET: usize = 8 << 20;
/// Some of the parser's recursion is bounded only by the length of the text.
const STACK: usize = 256 << 20;
/// Some of its work is quadratic, and a host lets a call through when its hook times out.
const PATIENCE: Duration = Duration::from_secs(3);

const COMMAND_KEYS: [&str; 5] = ["command", "cmd", "commands", "script", "code"];
const PATH_KEYS: [&str; 5] = ["file_path", "path", "filePath", "notebook_path", "targetFile"];
const RUNNERS: &str = "bash shell powershell pwsh terminal execute_bash executebash execute_shell execute_cmd \
    execute_command executecommand exec_command run_command run_commands run_shell_command shell_command local_shell";

/// Why a call is denied, as a sentence.
pub type Denial = String;
type Verdict<T = ()> = Result<T, Denial>;

/// What has been learnt of one call so far.
#[derive(Default)]
struct Judge {
    variables: HashMap<String, String>,
    aliases: HashMap<String, String>,
    /// What the latest `<(…)` prints.
    substituted: Option<String>,
    depth: usize,
    spent: usize,
}

impl Judge {
    fn spend(&mut self, bytes: usize) -> Verdict {
        self.spent += bytes;
        if bytes > LONGEST || self.spent > BUDGET { Err("The command is too long to check.".into()) } else { Ok(()) }
    }

    fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Verdict<T>) -> Verdict<T> {
        if self.depth > DEEPEST {
            return Err(too_deep());
        }
        self.depth += 1;
        let verdict = work(self);
        self.depth -= 1;
        verdict
    }
}

fn too_deep() -> Denial {
    format!("The command is nested more than {DEEPEST} deep.")
}

fn require_outside_git_folder(path: &str) -> Verdict {
    match path.split(['/', '\\']).any(|part| part.eq_ignore_ascii_case(".git")) {
        true => Err("This writes inside .git.".into()),
        false => Ok(()),
    }
}

/// Judges a call of the tool `name` with the JSON `input`.
pub fn check(name: &str, input: Option<&RawValue>) -> Result<(), Denial> {
    let name = name.to_lowercase();
    let own_name = name.rsplit("__").next().and_then(|it| it.rsplit(['/', '.', ':']).next()).unwrap_or_default();
    if name.is_empty() {
        return Err("The call names no tool.".into());
    }
    if is_git_tool(&name, own_name) {
        return Err("This is a Git tool.".into());
    }
    let is_shell = name.contains("shell") || name.contains("bash") || among(RUNNERS, own_name);
    let is_writer = ["write", "edit", "replace", "append", "create", "delete"].iter().any(|it| own_name.contains(it));
    if !is_shell && !is_writer {
        return Ok(());
    }
    let fields: HashMap<String, &RawValue> =
        input.and_then(|input| serde_json::from_str(input.get()).ok()).unwrap_or_default();
    let field = |key: &str| fields.get(key).and_then(|raw| serde_json::from_str::<Value>(raw.get()).ok());
    if !is_shell {
        let mut paths =
            PATH_KEYS.into_iter().filter_map(field).filter(|_| field("command").is_none_or(|it| it != "view"));
        return paths.try_for_each(|path| require_outside_git_folder(path.as_str().unwrap_or_default()));
    }
    let commands: Vec<_> = COMMAND_KEYS.into_iter().filter_map(|key| Some((key, field(key)?))).collect();
    let commands: Vec<_> = commands.into_iter().filter(|(_, value)| !value.is_null()).collect();
    // Others, such as `BashOutput`, only look after a command that was judged when it began.
    if commands.is_empty() && among(RUNNERS, own_name) {
        return Err("Missing shell command payload.".into());
    }
    let is_windows_shell = own_name.contains("powershell") || own_name == "pwsh";
    let (answer, verdict) = mpsc::channel();
    let judge = move || answer.send(commands.iter().try_for_each(|(key, it)| judge_value(key, it, is_windows_shell)));
    let started = std::thread::Builder::new().stack_size(STACK).spawn(judge);
    let verdict = started.ok().and_then(|_| verdict.recv_timeout(PATIENCE).ok());
    verdict.unwrap_or_else(|| Err("The command could not be read.".into()))
}

fn is_git_tool(name: &str, own_name: &str) -> bool {
    own_name == "git"
        || own_name.starts_with("git_")
        || ["git_", "@git/", "mcp__git__"].iter().any(|it| name.starts_with(it))
}

fn judge_value(key: &str, value: &Value, is_windows_shell: bool) -> Verdict {
    let script = |text: &str| match is_windows_shell {
        true => Judge::default().windows_script(text),
        false => Judge::default().script_of_unknown_shell(text),
    };
    if let Some(text) = value.as_str() {
        return script(text);
    }
    let words = value.as_array().and_then(|list| list.iter().map(|it| it.as_str().map(str::to_owned)).collect());
    let words: Vec<String> = words.ok_or("Missing shell command payload.")?;
    if key == "commands" || words.first().is_some_and(|first| first.contains(char::is_whitespace)) {
        words.iter().try_for_each(|text| script(text))?;
    }
    if key == "commands" { Ok(()) } else { Judge::default().program(&words, None).map(drop) }
}
