//! Codex's `config.toml`: its MCP servers, its switch for hooks, and the hooks that the person has trusted.

use std::path::Path;

use serde_json::json;
use sha2::{Digest, Sha256};
use toml_edit::{Array, DocumentMut, Item, Table, value};

use super::hook_entries::Found;
use super::settings::{self, line_at, malformed};
use super::{CommandLine, Goal, Plan, Setup, command, server_entries};
use crate::Result;
use crate::project::paths;

const SERVERS: &str = "mcp_servers";

pub struct CodexConfig {
    text: String,
    document: DocumentMut,
}

impl CodexConfig {
    pub fn read(path: &Path) -> Result<Self> {
        let text = settings::read_text(path)?;
        let document = text.parse().map_err(|error: toml_edit::TomlError| {
            let line = line_at(text.as_bytes(), error.span().map_or(0, |span| span.start));
            malformed(path, format!("{} at line {line}", error.message().trim()))
        })?;
        Ok(Self { text, document })
    }

    fn get(&self, keys: &[&str]) -> Option<&Item> {
        keys.iter().try_fold(self.document.as_item(), |item, key| item.get(key))
    }

    fn entries(&self, keys: &[&str]) -> impl Iterator<Item = (&str, &Item)> {
        self.get(keys).and_then(Item::as_table_like).into_iter().flat_map(|table| table.iter())
    }

    /// Our servers and SessionRelay's, by name.
    pub fn servers(&self) -> Vec<(String, CommandLine)> {
        let commands = self.entries(&[SERVERS]).map(|(name, entry)| {
            let args = entry.get("args").and_then(Item::as_array).into_iter().flatten().filter_map(|it| it.as_str());
            (name.to_owned(), CommandLine::direct(entry.get("command").and_then(Item::as_str).into_iter().chain(args)))
        });
        commands.filter(|(name, command)| server_entries::is_ours(name, command)).collect()
    }

    /// The feature that is set to turn hooks off, if there is one.
    pub fn hooks_turned_off(&self) -> Option<&'static str> {
        let is_off = |name: &&str| self.get(&["features", name]).and_then(Item::as_bool) == Some(false);
        ["hooks", "codex_hooks"].into_iter().find(is_off)
    }

    /// Codex files its trust under the hook's file and position, as a hash of the handler with its defaults filled in.
    pub fn trusts(&self, hooks_file: &Path, hook: &Found) -> bool {
        let event = snake_case(hook.event.trigger());
        let (command, timeout) = (&hook.handler["command"], &hook.handler["timeout"]);
        let handler = json!({ "async": false, "command": command, "timeout": timeout, "type": "command" });
        let identity = json!({ "event_name": event, "hooks": [handler] });
        let hash = format!("sha256:{}", hex::encode(Sha256::digest(identity.to_string())));
        let place = format!(":{event}:{}:{}", hook.position.0, hook.position.1);
        let is_this_file = |file: &str| paths::same(paths::canonical(Path::new(file)), paths::canonical(hooks_file));
        self.entries(&["hooks", "state"]).any(|(key, state)| {
            key.strip_suffix(&place).is_some_and(is_this_file)
                && state.get("trusted_hash").and_then(Item::as_str) == Some(&hash)
                && state.get("enabled").and_then(Item::as_bool) != Some(false)
        })
    }
}

fn snake_case(name: &str) -> String {
    let spelled = name.chars().flat_map(|it| it.is_uppercase().then_some('_').into_iter().chain(it.to_lowercase()));
    spelled.skip(1).collect()
}

/// Comments and layout are kept.
pub fn edit_server(path: &Path, setup: &Setup, goal: Goal, plan: &mut Plan) -> Result<()> {
    let config = CodexConfig::read(path)?;
    let program = command::program(setup)?;
    let current = CommandLine::direct([&*program, "serve"]);
    let mut ours = config.servers();
    if goal == Goal::Wired && ours.is_empty() {
        ours.push((server_entries::NAME.into(), CommandLine::direct([""])));
    }
    ours.retain(|(_, command)| goal == Goal::Unwired || *command != current);
    if ours.is_empty() {
        return Ok(());
    }

    let CodexConfig { text, mut document } = config;
    let not_a_table = |key: &str| {
        let line = line_at(text.as_bytes(), text.find(key).unwrap_or(0));
        malformed(path, format!("`{key}` must be a table at line {line}"))
    };
    let mut headless = Table::new();
    headless.set_implicit(true);
    let servers = document.entry(SERVERS).or_insert(headless.into());
    let blank = if servers.is_table() { toml_edit::table() } else { value(toml_edit::InlineTable::new()) };
    let servers = servers.as_table_like_mut().ok_or_else(|| not_a_table(SERVERS))?;
    for (name, _) in &ours {
        if goal == Goal::Unwired {
            servers.remove(name);
            continue;
        }
        let entry =
            servers.entry(name).or_insert(blank.clone()).as_table_like_mut().ok_or_else(|| not_a_table(name))?;
        entry.insert("command", value(&program));
        entry.insert("args", value(Array::from_iter(["serve"])));
        if setup.project.is_none() {
            let variables = entry.get_mut("env").and_then(Item::as_table_like_mut);
            let variable = variables.and_then(|variables| variables.remove(server_entries::PROJECT_VARIABLE));
            plan.steps.extend(entry.remove("cwd").or(variable).map(|_| server_entries::UNPINNED.into()));
        }
    }
    let edited = document.to_string();
    plan.changes.push(settings::saved(path, &text, &edited, edited.trim().is_empty()));
    Ok(())
}
