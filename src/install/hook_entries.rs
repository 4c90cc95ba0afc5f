//! Our handlers among the user's, in the shape that all three hosts share: trigger, groups, handlers.

use serde_json::{Value, json};

use super::layout::Layout;
use super::settings::JsonSettings;
use super::{CommandLine, Event, Goal, Host, Setup, command};
use crate::Result;

/// The handler that `install` writes.
pub fn handler(setup: &Setup, host: Host, event: Event) -> Result<Value> {
    let program = command::program(setup)?;
    let args = ["hook", event.name(), "--host", host.name()];
    if host == Host::Zcode {
        let timeout = event.timeout_seconds() * 1000;
        return Ok(json!({ "type": "process", "command": program, "args": args, "timeoutMs": timeout }));
    }
    // Not Claude Code's `args`: a release that ignores them would run a bare `srelay`, whose usage error blocks.
    let line = format!("{} {}", command::quoted(&program, host, cfg!(windows))?, args.join(" "));
    Ok(json!({ "type": "command", "command": line, "timeout": event.timeout_seconds() }))
}

/// A renamed executable is known by writing the same handler.
fn is_ours(handler: &Value, current: &Value) -> bool {
    let line = CommandLine::of(handler);
    handler == current || line.is_memory_hook() || is_agent_session_relays(&line)
}

/// Ours take the place of these, which would refuse the state that the two share.
fn is_agent_session_relays(line: &CommandLine) -> bool {
    matches!(&line.words[..], [relay, host, hook, event]
        if relay == "relay" && host.parse::<Host>().is_ok() && hook == "hook" && event.parse::<Event>().is_ok())
}

fn groups_key(layout: &Layout, event: Event) -> Vec<&'static str> {
    [layout.hooks_key, &[event.trigger()]].concat()
}

/// A handler of ours or of SessionRelay's.
pub struct Found<'a> {
    pub event: Event,
    /// Which group it is in, and which handler of that group.
    pub position: (usize, usize),
    pub handler: &'a Value,
}

pub fn find<'a>(settings: &'a JsonSettings, layout: &Layout, setup: &Setup) -> Result<Vec<Found<'a>>> {
    let entries = |list: &'a Value| list.as_array().into_iter().flatten().enumerate();
    let mut found = Vec::new();
    for event in Event::ALL {
        let current = handler(setup, layout.host, event)?;
        for (group_index, group) in entries(settings.get(&groups_key(layout, event))) {
            let ours = entries(&group["hooks"]).filter(|(_, handler)| is_ours(handler, &current));
            found.extend(ours.map(|(index, handler)| Found { event, position: (group_index, index), handler }));
        }
    }
    Ok(found)
}

/// Leaves exactly one handler of ours an event, or none. Returns whether any handler of the user's changed position.
pub fn edit(settings: &mut JsonSettings, layout: &Layout, setup: &Setup, goal: Goal) -> Result<bool> {
    let mut moved_others = false;
    for event in Event::ALL {
        let key = groups_key(layout, event);
        let is_wanted = goal == Goal::Wired && Event::of(layout.host).any(|known| known == event);
        if !is_wanted && settings.get(&key).as_array().is_none_or(Vec::is_empty) {
            continue;
        }
        let current = handler(setup, layout.host, event)?;
        let groups = settings.list(&key)?;
        let before = positions_of_others(groups, &current);
        place(groups, &current, is_wanted);
        moved_others |= before != positions_of_others(groups, &current);
        if groups.is_empty() {
            settings.remove(&key);
        }
    }
    Ok(moved_others)
}

/// An earlier entry is replaced where it stands, because Codex ties its trust in a hook to the hook's position.
fn place(groups: &mut Vec<Value>, current: &Value, is_wanted: bool) {
    let mut unplaced = is_wanted.then(|| current.clone());
    groups.retain_mut(|group| {
        let always_runs = matches!(group["matcher"].as_str(), None | Some("" | "*"));
        let Some(handlers) = group.get_mut("hooks").and_then(Value::as_array_mut) else { return true };
        let was_empty = handlers.is_empty();
        handlers.retain_mut(|handler| {
            !is_ours(handler, current) || unplaced.take_if(|_| always_runs).map(|new| *handler = new).is_some()
        });
        was_empty || !handlers.is_empty()
    });
    groups.extend(unplaced.map(|handler| json!({ "hooks": [handler] })));
}

fn positions_of_others(groups: &[Value], current: &Value) -> Vec<(usize, usize)> {
    let mut positions = Vec::new();
    for (group_index, group) in groups.iter().enumerate() {
        let handlers = group["hooks"].as_array().into_iter().flatten().enumerate();
        positions.extend(handlers.filter(|(_, it)| !is_ours(it, current)).map(|(index, _)| (group_index, index)));
    }
    positions
}
