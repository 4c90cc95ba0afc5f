//! Where each host with hooks keeps its hooks and its MCP servers.

use std::path::PathBuf;

use super::{Host, Setup};
use crate::project::paths;
use crate::{Error, Result};

pub struct Layout {
    pub host: Host,
    pub hooks_file: PathBuf,
    /// The keys that lead to the map from a trigger to its groups of handlers.
    pub hooks_key: &'static [&'static str],
    pub servers_file: PathBuf,
    pub servers_key: &'static [&'static str],
}

impl Layout {
    /// `None` for DSH, which takes a plugin, and for Kiro, where we have a file of our own.
    pub fn of(setup: &Setup, host: Host) -> Option<Self> {
        let Setup { places, project, .. } = setup;
        let folder = |name: &str, of_user: PathBuf| project.as_ref().map_or(of_user, |root| root.join(name));
        Some(match host {
            Host::Dsh | Host::Kiro => return None,
            Host::Zcode => {
                let file = folder(".zcode", places.home.join(".zcode").join("cli")).join("config.json");
                Self {
                    host,
                    hooks_file: file.clone(),
                    hooks_key: &["hooks", "events"],
                    servers_file: file,
                    servers_key: &["mcp", "servers"],
                }
            }
            Host::ClaudeCode => Self {
                host,
                hooks_file: folder(".claude", places.claude_home()).join("settings.json"),
                hooks_key: &["hooks"],
                servers_file: match project {
                    Some(root) => root.join(".mcp.json"),
                    None => places.variable("CLAUDE_CONFIG_DIR").unwrap_or(places.home.clone()).join(".claude.json"),
                },
                servers_key: &["mcpServers"],
            },
            Host::Codex => {
                let folder = folder(".codex", places.codex_home());
                Self {
                    host,
                    hooks_file: folder.join("hooks.json"),
                    hooks_key: &["hooks"],
                    servers_file: folder.join("config.toml"),
                    servers_key: &["mcp_servers"],
                }
            }
        })
    }

    /// A link in the user's own settings is theirs and is followed. One that came with a clone must not lead out of it.
    pub fn stay_inside(&self, setup: &Setup) -> Result<()> {
        let Some(root) = setup.project.as_deref().map(paths::canonical) else { return Ok(()) };
        let mut files = [&self.hooks_file, &self.servers_file].into_iter();
        match files.find(|file| !paths::is_within(paths::canonical(file), &root)) {
            Some(file) => Err(Error::BadInput(format!(
                "{} is behind a symlink that leaves the project; remove the link, or use --global",
                file.display()
            ))),
            None => Ok(()),
        }
    }
}
