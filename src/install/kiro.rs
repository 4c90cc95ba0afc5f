//! Kiro's hooks, which have a file to themselves. They serve review only.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Change, CommandLine, Event, Goal, Host, Plan, Setup, WiredHook, Wiring, command, copies, settings};
use crate::{Error, Result};

/// Agent-Session-Relay's name for it, so that ours replaces its file and the two never both run.
const FILE: [&str; 3] = [".kiro", "hooks", "agent-session-relay.json"];

fn file(setup: &Setup) -> PathBuf {
    FILE.iter().fold(setup.project.as_ref().unwrap_or(&setup.places.home).clone(), |path, part| path.join(part))
}

fn hooks(command: impl Fn(Event) -> String) -> Value {
    let hook = |event: Event| {
        json!({
            "name": format!("agent-session-relay-{}", event.name()),
            "trigger": event.trigger(),
            "action": { "type": "command", "command": command(event) },
            "timeout": 60,
            "enabled": true,
        })
    };
    json!({ "version": "v1", "hooks": Event::of(Host::Kiro).map(hook).collect::<Value>() })
}

/// A project's file is committed and shared, so it holds no path of this machine.
fn wanted(setup: &Setup) -> Result<Value> {
    let program = match setup.project {
        Some(_) => "srelay".into(),
        // On Windows Kiro's shell may be cmd or PowerShell, as Codex's may.
        None => command::quoted(&command::program(setup)?, Host::Codex, cfg!(windows))?,
    };
    Ok(hooks(|event| format!("{program} hook {} --host kiro", event.name())))
}

fn action(found: &Value, event: Event) -> &Value {
    let mut entries = found["hooks"].as_array().into_iter().flatten();
    entries
        .find(|hook| hook["trigger"] == event.trigger() && hook["enabled"] != false)
        .map_or(&Value::Null, |it| &it["action"])
}

/// Whether `found` is as Agent-Session-Relay or any srelay wrote it, with nothing of the user's in it.
fn is_stock(found: &Value) -> bool {
    let own = |event: Event| {
        let line = CommandLine::of(action(found, event));
        let is_ours = line.is_memory_hook() && line.words[1..] == ["hook", event.name(), "--host", "kiro"];
        line.shell_text.filter(|_| is_ours).unwrap_or_else(|| format!("relay kiro hook {}", event.name()))
    };
    *found == hooks(own)
}

fn require_no_link(file: &Path) -> Result<()> {
    match file.ancestors().take(FILE.len()).find(|part| part.is_symlink()) {
        Some(link) => Err(Error::Refused(format!("{} is a symlink; remove the link first", link.display()))),
        None => Ok(()),
    }
}

pub fn plan(setup: &Setup, goal: Goal, replaces_edits: bool) -> Result<Plan> {
    let path = file(setup);
    require_no_link(&path)?;
    let (wanted, text) = (wanted(setup)?, settings::read_text(&path)?);
    let found: Value = serde_json::from_str(&text).unwrap_or_default();
    let is_edited = path.exists() && found != wanted && !is_stock(&found);
    let mut plan = Plan::default();
    if goal == Goal::Unwired {
        let removal = if is_edited { Change::Settings { path, text: None } } else { Change::Remove { path } };
        plan.changes.extend(removal.path().exists().then_some(removal));
        return Ok(plan);
    }
    if is_edited && !replaces_edits {
        let cure = "use --force to replace it, which keeps a backup";
        return Err(Error::Refused(format!("the hook configuration in {} differs; {cure}", path.display())));
    }
    if setup.project.is_none() {
        plan.changes = copies::outdated(setup)?;
    }
    if found != wanted {
        let text = format!("{wanted:#}\n");
        plan.changes.push(match is_edited {
            true => Change::Settings { path, text: Some(text) },
            false => Change::Write { path, bytes: text.into() },
        });
        let shared = "Commit the file before `srelay review start`, and make sure that `srelay` is on Kiro's PATH.";
        plan.steps.extend(setup.project.as_ref().map(|_| shared.into()));
        plan.steps.push("Start a new session in Kiro.".into());
    }
    Ok(plan)
}

pub fn inspect(setup: &Setup) -> Result<Wiring> {
    let (file, wanted) = (file(setup), wanted(setup)?);
    let found = settings::JsonSettings::read(&file)?.value;
    let hook = |event: Event| {
        let (action, current) = (action(&found, event), action(&wanted, event));
        let hook =
            || WiredHook { event, file: file.clone(), command: CommandLine::of(action), is_current: action == current };
        action.is_object().then(hook)
    };
    Ok(Wiring { hooks: Event::of(Host::Kiro).filter_map(hook).collect(), ..Wiring::default() })
}
