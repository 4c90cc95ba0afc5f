//! Our MCP server among the user's, in a JSON settings file.
//!
//! An entry that is there already keeps its name and its other keys, since the user's tool permissions hang on them.
//! The exception is a key that ties a server for all projects to one of them, whose memory the others would then get.

use serde_json::{Map, Value, json};

use super::layout::Layout;
use super::settings::JsonSettings;
use super::{CommandLine, Goal, Setup, command};
use crate::Result;

pub const NAME: &str = "srelay";
pub const PROJECT_VARIABLE: &str = "SRELAY_PROJECT_ROOT";
pub const UNPINNED: &str = "The MCP server was tied to one folder (`cwd` or SRELAY_PROJECT_ROOT), and now follows the open \
    project. To tie it again, install with --project there.";

pub fn is_ours(name: &str, command: &CommandLine) -> bool {
    name == NAME || command.is_memory_server()
}

/// The names of our entries, and SessionRelay's, in a map of servers.
pub fn names(servers: &Value) -> Vec<String> {
    let entries = servers.as_object().into_iter().flatten();
    entries.filter(|(name, entry)| is_ours(name, &CommandLine::of(entry))).map(|(name, _)| name.clone()).collect()
}

/// Returns what the person should know.
pub fn edit(settings: &mut JsonSettings, layout: &Layout, setup: &Setup, goal: Goal) -> Result<Option<String>> {
    let mut was_pinned = false;
    let key = layout.servers_key;
    let mut ours = names(settings.get(key));
    if goal == Goal::Unwired {
        ours.iter().for_each(|name| settings.remove(&[key, &[name]].concat()));
    } else {
        if ours.is_empty() {
            ours.push(NAME.into());
        }
        for name in &ours {
            point_at_us(settings.object(&[key, &[name]].concat())?, setup)?;
            for pin in [&["cwd"][..], &["env", PROJECT_VARIABLE]].map(|pin| [key, &[name], pin].concat()) {
                if setup.project.is_none() && !settings.get(&pin).is_null() {
                    settings.remove(&pin);
                    was_pinned = true;
                }
            }
        }
    }
    // By default `claude mcp add` files a server under its project, where SessionRelay's would go on running.
    let projects = settings.get_mut(&["projects"]).and_then(Value::as_object_mut).into_iter().flatten();
    for servers in projects.filter_map(|(_, project)| project.get_mut("mcpServers")) {
        let ours = names(servers);
        let Some(servers) = servers.as_object_mut() else { continue };
        servers.retain(|name, _| goal == Goal::Wired || !ours.contains(name));
        for entry in servers.iter_mut().filter(|(name, _)| ours.contains(name)).filter_map(|it| it.1.as_object_mut()) {
            point_at_us(entry, setup)?;
        }
    }
    Ok(was_pinned.then(|| UNPINNED.into()))
}

fn point_at_us(entry: &mut Map<String, Value>, setup: &Setup) -> Result<()> {
    entry.insert("type".into(), json!("stdio"));
    entry.insert("command".into(), json!(command::program(setup)?));
    entry.insert("args".into(), json!(["serve"]));
    if let Some(enabled) = entry.get_mut("enabled") {
        *enabled = json!(true);
    }
    Ok(())
}
