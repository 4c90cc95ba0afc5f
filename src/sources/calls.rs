//! What tool calls tell us, in any client: the files that they touch, the plans that they put forward and the
//! person's answers to multiple-choice questions.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::collector::Collector;
use super::json::{self, Text};
use crate::extract::{ANSWER_MARK, PLAN_APPROVED, PLAN_MARK};
use crate::library::{Action, Role};
use crate::text::{one_line, redact_owned};

const FEEDBACK_LEAD: &str = "the user said:\n";
const MOST_WAITING: usize = 16;

/// The calls that wait for the person's answer. It is saved with a transcript's position.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Calls(BTreeMap<String, Waiting>);

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Waiting {
    Plan,
    /// The wording of each question, by its id.
    Questions(BTreeMap<String, String>),
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct FileArguments {
    #[serde(alias = "filePath", alias = "notebook_path", alias = "target_file")]
    file_path: Option<String>,
    path: Option<String>,
}

impl Calls {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn call(&mut self, out: &mut Collector, id: &str, name: &str, arguments: Option<&RawValue>) {
        if !out.is_ours() {
            return;
        }
        let value = || json::arguments::<Value>(arguments).unwrap_or_default();
        let action = match name.to_ascii_lowercase().replace('_', "").as_str() {
            "read" | "readfile" | "notebookread" | "viewimage" => Action::Read,
            "edit" | "multiedit" | "notebookedit" | "editfile" | "strreplaceeditor" => Action::Edit,
            "write" | "writefile" | "createfile" => Action::Write,
            "grep" | "glob" | "ls" => Action::Search,
            // A hook is given the patch as a command.
            "applypatch" if arguments.is_some_and(|it| it.get().starts_with('{')) => {
                return shell_touches(out, id, &value());
            }
            "applypatch" => return patch_touches(out, id, &json::part::<Text>(arguments).unwrap_or_default()),
            "bash" | "shell" | "shellcommand" | "execcommand" => return shell_touches(out, id, &value()),
            "exitplanmode" => {
                if let Some(plan) = value()["plan"].as_str() {
                    out.message(Role::Assistant, &[&format!("{PLAN_MARK}{plan}")], &[], id);
                    self.wait(id, Waiting::Plan);
                }
                return;
            }
            "askuserquestion" | "requestuserinput" => {
                let arguments = value();
                let wordings = arguments["questions"].as_array().into_iter().flatten().filter_map(|question| {
                    let wording = redact_owned(question["question"].as_str()?.to_owned());
                    Some((question["id"].as_str()?.to_owned(), wording))
                });
                return self.wait(id, Waiting::Questions(wordings.collect()));
            }
            _ => return,
        };
        let FileArguments { file_path, path } = json::arguments(arguments).unwrap_or_default();
        out.touch(id, &file_path.or(path).unwrap_or_default(), action);
    }

    fn wait(&mut self, id: &str, waiting: Waiting) {
        if self.0.len() >= MOST_WAITING {
            self.0.clear();
        }
        self.0.insert(id.to_owned(), waiting);
    }

    pub fn result(&mut self, out: &mut Collector, id: &str, content: Option<&RawValue>, failed: bool) {
        let waiting = self.0.remove(id);
        if failed {
            out.untouch(id);
            // Refusing a call, the person may type what to do instead.
            let text = json::result_text(content);
            if let Some((_, feedback)) = text.split_once(FEEDBACK_LEAD).filter(|_| text.starts_with("The user doesn't"))
            {
                out.message(Role::User, &[feedback], &[], id);
            }
            return;
        }
        match waiting {
            Some(Waiting::Plan) => out.message(Role::User, &[PLAN_APPROVED], &[], id),
            Some(Waiting::Questions(wordings)) => {
                let result: Value = serde_json::from_str(&json::result_text(content)).unwrap_or_default();
                answered(out, id, &result["answers"], &wordings);
            }
            None => {}
        }
    }
}

/// Adds the person's answers: a map from a question or its id, or a list whose members name their question's id.
pub fn answered(out: &mut Collector, id: &str, answers: &Value, wordings: &BTreeMap<String, String>) {
    fn choices(answer: &Value) -> Vec<&str> {
        match answer {
            Value::String(choice) => vec![choice],
            Value::Array(several) => several.iter().flat_map(choices).collect(),
            Value::Object(_) => {
                ["answers", "selected", "custom"].iter().flat_map(|key| choices(&answer[key])).collect()
            }
            _ => Vec::new(),
        }
    }
    let by_key = answers.as_object().into_iter().flatten().map(|(key, answer)| (key.as_str(), answer));
    let listed = answers.as_array().into_iter().flatten().filter_map(|answer| Some((answer["id"].as_str()?, answer)));
    let lines = by_key.chain(listed).filter_map(|(key, answer)| {
        let (question, answer) = (wordings.get(key).map_or(key, String::as_str), choices(answer).join(", "));
        (!answer.is_empty()).then(|| format!("{ANSWER_MARK}{} → {}", one_line(question), one_line(&answer)))
    });
    out.message(Role::User, &[&lines.collect::<Vec<_>>().join("\n")], &[], id);
}

fn patch_touches(out: &mut Collector, id: &str, patch: &str) {
    for (verb, path) in patch.lines().filter_map(|line| line.strip_prefix("*** ")?.split_once(": ")) {
        match verb {
            "Add File" | "Move to" => out.touch(id, path.trim(), Action::Write),
            "Update File" | "Delete File" => out.touch(id, path.trim(), Action::Edit),
            _ => {}
        }
    }
}

/// Codex has no tool for reading, so the plain ways of printing a file count.
fn shell_touches(out: &mut Collector, id: &str, arguments: &Value) {
    let command = if arguments["cmd"].is_null() { &arguments["command"] } else { &arguments["cmd"] };
    let words: Vec<&str> = command.as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    let script = match (command.as_str(), &words[..]) {
        (Some(script), _) => script.to_owned(),
        (_, [_, "-c" | "-lc" | "-Command", script] | ["apply_patch", script]) => (*script).to_owned(),
        _ => words.join(" "),
    };
    if script.contains("*** Begin Patch") {
        return patch_touches(out, id, &script);
    }
    let folder = arguments["workdir"].as_str().unwrap_or(".");
    // After `cd` or a here-document, a word is no longer surely a path from the working directory.
    let commands = script.split(['\n', ';', '|', '&']).map(str::trim);
    for command in commands.take_while(|command| !command.starts_with("cd ") && !command.contains("<<")) {
        let words = shlex::split(&command.replace('\\', "/")).unwrap_or_default();
        let (program, operands) = words.split_first().map_or(("", &[][..]), |(first, rest)| (first.as_str(), rest));
        let action = match program {
            "sed" if operands.iter().any(|word| word.starts_with("-i")) => Action::Edit,
            "cat" | "head" | "tail" | "nl" | "sed" | "bat" | "less" | "Get-Content" => Action::Read,
            _ => continue,
        };
        let operands = operands.iter().take_while(|word| !word.contains('>')).filter(|word| !word.starts_with('-'));
        for path in operands.skip(usize::from(program == "sed")) {
            if path.contains(char::is_alphabetic) && !path.contains(['*', '$', '`', '<', '(', '~']) {
                let is_absolute = crate::project::paths::is_absolute(path);
                out.touch(id, &if is_absolute { path.clone() } else { format!("{folder}/{path}") }, action);
            }
        }
    }
}
