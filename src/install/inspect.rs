//! How a host with hooks is wired now, and what would still keep it from running them.

use std::path::{Path, PathBuf};

use super::codex::CodexConfig;
use super::layout::Layout;
use super::settings::JsonSettings;
use super::{CommandLine, Event, Host, Setup, hook_entries, server_entries, zcode};
use crate::Result;

#[derive(Debug, Default)]
pub struct Wiring {
    pub hooks: Vec<WiredHook>,
    /// Our MCP servers and SessionRelay's.
    pub servers: Vec<CommandLine>,
    pub obstacles: Vec<Obstacle>,
}

#[derive(Debug)]
pub struct WiredHook {
    pub event: Event,
    pub file: PathBuf,
    pub command: CommandLine,
    /// Whether it runs what this executable's `install` would write.
    pub is_current: bool,
}

/// A setting, beside our entries, that keeps the host from running them.
#[derive(Debug)]
pub struct Obstacle {
    pub problem: String,
    pub cure: String,
}

/// Reads the user's settings, or the project's if `setup` names one. For DSH see [`super::dsh::inspect`].
pub fn inspect(setup: &Setup, host: Host) -> Result<Wiring> {
    if host == Host::Kiro {
        return super::kiro::inspect(setup);
    }
    let Some(layout) = Layout::of(setup, host) else { return Ok(Wiring::default()) };
    let settings = JsonSettings::read(&layout.hooks_file)?;
    let mut hooks = Vec::new();
    for found in hook_entries::find(&settings, &layout, setup)?.iter().filter(|it| it.handler["enabled"] != false) {
        let command = CommandLine::of(found.handler);
        let is_current = command == CommandLine::of(&hook_entries::handler(setup, host, found.event)?);
        hooks.push(WiredHook { event: found.event, file: settings.path.clone(), command, is_current });
    }
    let servers = if host == Host::Codex {
        CodexConfig::read(&layout.servers_file)?.servers().into_iter().map(|(_, command)| command).collect()
    } else {
        let file = JsonSettings::read(&layout.servers_file)?;
        let servers = file.get(layout.servers_key);
        server_entries::names(servers).iter().map(|name| CommandLine::of(&servers[name])).collect()
    };
    Ok(Wiring { hooks, servers, obstacles: obstacles(setup, &layout, &settings)? })
}

pub(super) fn obstacles(setup: &Setup, layout: &Layout, hooks: &JsonSettings) -> Result<Vec<Obstacle>> {
    let switched = |file: &Path, key: &str, wanted: bool| Obstacle {
        problem: format!("`{key}` in {} turns srelay off", file.display()),
        cure: format!("Set `{key}` to {wanted} in {}.", file.display()),
    };
    let ours = hook_entries::find(hooks, layout, setup)?;
    let mut obstacles = Vec::new();
    match layout.host {
        Host::ClaudeCode => {
            let local = setup.project.as_ref().map(|_| hooks.path.with_file_name("settings.local.json"));
            let local = local.map(|file| JsonSettings::read(&file)).transpose()?;
            let off = [hooks].into_iter().chain(&local).filter(|file| file.get(&["disableAllHooks"]) == true);
            obstacles.extend(off.map(|file| switched(&file.path, "disableAllHooks", false)));
        }
        Host::Zcode if !ours.is_empty() => {
            let off = [zcode::HOOKS_SWITCH, zcode::SERVERS_SWITCH].into_iter().filter(|key| hooks.get(key) != true);
            obstacles.extend(off.map(|key| switched(&hooks.path, &key.join("."), true)));
        }
        Host::Codex if !ours.is_empty() => {
            let file = setup.places.codex_home().join("config.toml");
            let config = CodexConfig::read(&file)?;
            obstacles.extend(config.hooks_turned_off().map(|name| switched(&file, &format!("features.{name}"), true)));
            if !ours.iter().all(|hook| config.trusts(&hooks.path, hook)) {
                obstacles.push(Obstacle {
                    problem: format!("Codex skips the hooks in {} until you trust them", hooks.path.display()),
                    cure: "In Codex, type /hooks and trust each srelay hook; until then it skips them silently.".into(),
                });
            }
        }
        _ => {}
    }
    Ok(obstacles)
}
