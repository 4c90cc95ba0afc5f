//! ZCode's two switches, without which it runs no hook and no MCP server.

use serde_json::{Value, json};

use super::layout::Layout;
use super::settings::JsonSettings;
use super::{Goal, plan, server_entries};
use crate::Result;

pub const HOOKS_SWITCH: [&str; 2] = ["hooks", "enabled"];
pub const SERVERS_SWITCH: [&str; 2] = ["features", "mcp"];

/// Call it after the entries were edited. Returns what the person should know.
pub fn set_switches(settings: &mut JsonSettings, layout: &Layout, goal: Goal) -> Result<Vec<String>> {
    let switches = [(HOOKS_SWITCH, layout.hooks_key), (SERVERS_SWITCH, layout.servers_key)];
    let as_found = JsonSettings::read(&settings.path)?;
    let mut steps = Vec::new();
    for (switch @ [group, name], entries) in switches {
        if goal == Goal::Wired {
            if as_found.get(&switch) != true && !is_empty(as_found.get(entries)) {
                let (switch, entries) = (switch.join("."), entries.join("."));
                steps.push(format!("Look over your other entries in `{entries}`: `{switch}` is on now, so they run."));
            }
            settings.object(&[group])?.insert(name.into(), json!(true));
        } else if settings.get(entries) != as_found.get(entries) {
            let earlier = before_install(settings, layout);
            let earlier = |keys: &[&str]| earlier.as_ref().map_or(&Value::Null, |earlier| earlier.get(keys)).clone();
            // An entry that the user added since may need the switch, so then it stays on.
            if is_empty(settings.get(entries)) || *settings.get(entries) == earlier(entries) {
                match earlier(&switch) {
                    Value::Null => settings.remove(&switch),
                    position => drop(settings.object(&[group])?.insert(name.into(), position)),
                }
            }
        }
    }
    Ok(steps)
}

fn is_empty(entries: &Value) -> bool {
    entries.as_object().is_none_or(|entries| entries.is_empty())
}

/// The newest backup that does not have our server.
fn before_install(settings: &JsonSettings, layout: &Layout) -> Option<JsonSettings> {
    (plan::backups_of(&settings.path).filter_map(|backup| JsonSettings::read(&backup).ok()))
        .find(|backup| server_entries::names(backup.get(layout.servers_key)).is_empty())
}
