//! Wiring srelay into a host, and out again.
//!
//! A [`Setup`] names the machine, the executable and the reach. [`install`] and [`uninstall`] only read, and return a
//! [`Plan`]: a malformed file is refused before anything changes, and a dry run is a plan that is not applied.
//! [`inspect`] reads the same files for `doctor`.

mod codex;
mod command;
pub mod copies;
pub mod dsh;
mod hook_entries;
mod host;
mod inspect;
mod kiro;
mod layout;
mod plan;
mod server_entries;
mod settings;
mod zcode;

use std::path::PathBuf;

pub use command::CommandLine;
pub use host::{Event, Host};
pub use inspect::{Obstacle, WiredHook, Wiring, inspect};
pub use plan::{Change, Plan};

use crate::project::Places;
use crate::{Error, Result};
use layout::Layout;
use settings::JsonSettings;

#[derive(Clone, Debug)]
pub struct Setup {
    pub places: Places,
    /// The absolute path of this executable. Hosts run it, or a copy (see [`copies`]).
    pub executable: PathBuf,
    /// The one folder to wire, or `None` for all of the user's projects.
    pub project: Option<PathBuf>,
    /// The DSH profiles to wire; none means all of them.
    pub profiles: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Goal {
    Wired,
    Unwired,
}

pub fn install(setup: &Setup, host: Host) -> Result<Plan> {
    plan(setup, host, Goal::Wired)
}

/// [`install`], which also replaces a hook file of Kiro's that the user has edited.
pub fn force(setup: &Setup, host: Host) -> Result<Plan> {
    if host == Host::Kiro { kiro::plan(setup, Goal::Wired, true) } else { install(setup, host) }
}

pub fn uninstall(setup: &Setup, host: Host) -> Result<Plan> {
    plan(setup, host, Goal::Unwired)
}

fn plan(setup: &Setup, host: Host, goal: Goal) -> Result<Plan> {
    if host != Host::Dsh && !setup.profiles.is_empty() {
        return Err(Error::BadInput(format!("only DSH has profiles; leave out --profile for {}", host.name())));
    }
    let Some(layout) = Layout::of(setup, host) else {
        return if host == Host::Kiro { kiro::plan(setup, goal, false) } else { dsh::plan(setup, goal) };
    };
    layout.stay_inside(setup)?;
    let mut plan = Plan::default();
    if goal == Goal::Wired {
        plan.changes = copies::outdated(setup)?;
    }
    let mut hooks = JsonSettings::read(&layout.hooks_file)?;
    let moved_others = hook_entries::edit(&mut hooks, &layout, setup, goal)?;
    match host {
        Host::Codex => {
            codex::edit_server(&layout.servers_file, setup, goal, &mut plan)?;
            if moved_others {
                plan.steps.push("Your other hooks moved up, so Codex asks to trust them again: type /hooks.".into());
            }
        }
        Host::Zcode => {
            plan.steps.extend(server_entries::edit(&mut hooks, &layout, setup, goal)?);
            plan.steps.extend(zcode::set_switches(&mut hooks, &layout, goal)?);
        }
        _ => {
            let mut servers = JsonSettings::read(&layout.servers_file)?;
            plan.steps.extend(server_entries::edit(&mut servers, &layout, setup, goal)?);
            plan.changes.extend(servers.change());
        }
    }
    if goal == Goal::Wired {
        plan.steps.extend(inspect::obstacles(setup, &layout, &hooks)?.into_iter().map(|obstacle| obstacle.cure));
        plan.steps.extend(setup.project.iter().flat_map(|_| project_steps(host)));
    }
    plan.changes.extend(hooks.change());
    if !plan.changes.is_empty() {
        plan.steps.push(format!("Start a new conversation in {}.", host.title()));
    }
    Ok(plan)
}

fn project_steps(host: Host) -> [String; 2] {
    [
        format!("Accept when {} asks whether to trust this project's hooks and MCP server.", host.title()),
        "Keep these entries out of Git: they hold a path of this machine.".into(),
    ]
}
