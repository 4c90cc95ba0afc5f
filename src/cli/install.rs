use std::path::Path;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use serde_json::{Value, json};

use super::Context;
use super::output::{faint, strong};
use crate::install::{self, Change, Host, Plan, Setup, copies};
use crate::project::{self, paths};
use crate::{Error, Result};

/// Wire srelay into a host: its hooks and MCP server, or DSH's plugin
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Replace Kiro's hook file even if you have edited it; a backup is kept
    #[arg(long)]
    force: bool,
}

#[derive(clap::Args)]
pub struct Target {
    /// The host to wire or unwire
    #[arg(ignore_case = true, value_parser = hosts())]
    host: Host,
    /// In the user's settings, for all projects [default]
    #[arg(long, conflicts_with = "project")]
    global: bool,
    /// In this project's settings only
    #[arg(long)]
    project: bool,
    /// Only this DSH profile; can be repeated [default: all of them]
    #[arg(long, value_name = "NAME")]
    profile: Vec<String>,
    /// Show what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// Names the hosts to the help and to completions.
fn hosts() -> impl TypedValueParser<Value = Host> {
    let named = |host: Host| PossibleValue::new(host.name()).aliases((host == Host::ClaudeCode).then_some("claude"));
    PossibleValuesParser::new(Host::ALL.map(named)).try_map(|name| name.parse())
}

pub fn run(Args { target, force }: Args, context: &Context) -> Result<()> {
    target.carry_out(context, if force { install::force } else { install::install }, "is wired")
}

/// This executable, for the user's own settings.
pub fn global_setup(context: &Context) -> Result<Setup> {
    let executable = paths::canonical(&std::env::current_exe().map_err(Error::io(Path::new("srelay")))?);
    Ok(Setup { places: context.places.clone(), executable, project: None, profiles: Vec::new() })
}

/// npm runs nothing of ours when it upgrades the package, so the first command of the new release does this.
pub fn upgrade_copies(context: &Context) {
    if !std::env::current_exe().is_ok_and(|executable| copies::is_packaged(&executable)) {
        return;
    }
    let plan = global_setup(context).and_then(|setup| copies::upgrade(&setup));
    match plan.and_then(|plan| plan.apply().map(|_| plan.changes.len())) {
        Ok(0) => {}
        Ok(_) => context.out.note("srelay: your hosts get this release when they next start"),
        Err(error) => context.out.note(&format!("srelay: your hosts keep an earlier release: {error}")),
    }
}

impl Target {
    pub fn carry_out(self, context: &Context, plan: fn(&Setup, Host) -> Result<Plan>, outcome: &str) -> Result<()> {
        let top = || match self.host {
            Host::Kiro => crate::review::top_of(&context.cwd),
            _ => Ok(project::locate(&context.cwd).checkout),
        };
        let project = self.project.then(top).transpose()?;
        let plan = plan(&Setup { project, profiles: self.profile, ..global_setup(context)? }, self.host)?;
        let backups = if self.dry_run { Vec::new() } else { plan.apply()? };
        let as_json = |change: &Change| json!({ "action": change.verb(), "path": change.path().to_string_lossy() });
        let json = || {
            json!({
                "ok": true,
                "host": self.host.name(),
                "dryRun": self.dry_run,
                "changes": plan.changes.iter().map(as_json).collect::<Value>(),
                "backups": backups.iter().map(|backup| backup.to_string_lossy()).collect::<Value>(),
                "steps": plan.steps,
            })
        };
        let prose = || {
            let title = self.host.title();
            let mut lines = vec![strong(&match (plan.changes.is_empty(), self.dry_run) {
                (true, _) => format!("{title} {outcome}; there is nothing to change."),
                (false, true) => format!("Dry run. For {title} this would:"),
                (false, false) => format!("{title} {outcome} now."),
            })];
            lines.extend(plan.changes.iter().map(|it| format!("  {} {}", it.verb(), it.path().display())));
            lines.extend(backups.iter().map(|backup| faint(&format!("  backup {}", backup.display()))));
            lines.extend((!plan.steps.is_empty()).then(|| strong("Left for you:")));
            lines.extend(plan.steps.iter().map(|step| format!("  - {step}")));
            lines.join("\n")
        };
        context.out.print(json, prose);
        Ok(())
    }
}
