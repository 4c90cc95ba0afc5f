use serde_json::json;

use super::Context;
use super::handing::Project;
use super::output::faint;
use crate::Result;
use crate::handoff::Caller;
use crate::handoff::share::{self, PushOptions, Received};

/// Exchange handoff packages, never conversations, over a Git remote; no branch or working file is touched
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Send your deposits that the remote lacks
    Push {
        #[command(flatten)]
        remote: Remote,
        /// Only these packages
        #[arg(long, num_args = 1..)]
        id: Vec<String>,
        /// Only list what would be sent
        #[arg(long)]
        dry_run: bool,
    },
    /// Fetch other people's packages; they enter the brief once you release them or trust the remote
    Pull {
        #[command(flatten)]
        remote: Remote,
        /// Trust the remote first
        #[arg(long)]
        trust: bool,
    },
    /// Let all that has come or will come from the remote into the brief
    Trust(Remote),
    /// Hold back what comes from the remote from now on
    Untrust(Remote),
}

#[derive(clap::Args)]
struct Remote {
    /// One of the repository's remotes [default: origin]
    #[arg(value_name = "REMOTE")]
    name: Option<String>,
    #[arg(long, hide = true, conflicts_with = "name")]
    remote: Option<String>,
}

impl Remote {
    fn given(self) -> Option<String> {
        self.name.or(self.remote)
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let caller = args.project.caller(context)?;
    match args.action {
        Action::Push { remote, id, dry_run } => {
            let report = share::push(&caller, &PushOptions { remote: remote.given(), ids: id, dry_run })?;
            let verb = if dry_run { "Would push" } else { "Pushed" };
            let summary = format!("{verb} {} package(s) to {}", report.pushed.len(), report.remote);
            context.out.print(|| &report, || [&report.pushed[..], &[summary]].concat().join("\n"));
        }
        Action::Pull { remote, trust } => {
            let remote = remote.given();
            if trust {
                share::trust(&caller, remote.as_deref(), true)?;
            }
            let report = share::pull(&caller, remote.as_deref())?;
            context.out.print(|| &report, || received(&report));
        }
        Action::Trust(remote) => set_trust(&caller, remote, true, context)?,
        Action::Untrust(remote) => set_trust(&caller, remote, false, context)?,
    }
    Ok(())
}

fn set_trust(caller: &Caller, remote: Remote, is_trusted: bool, context: &Context) -> Result<()> {
    let name = share::trust(caller, remote.given().as_deref(), is_trusted)?;
    let fate = if is_trusted { "enter the brief" } else { "now wait for `srelay release`" };
    context.out.print(|| json!({ "remote": name, "trusted": is_trusted }), || format!("Packages from {name} {fate}."));
    Ok(())
}

fn received(report: &Received) -> String {
    let Received { remote, trusted, received, rejected } = report;
    let mut lines: Vec<_> =
        received.iter().map(|it| format!("{} {} ({})", faint(&it.id), it.title, it.author)).collect();
    lines.extend(rejected.iter().map(|it| format!("Rejected {}: {}", it.id, it.reason)));
    lines.push(format!("Received {} package(s) from {remote}", received.len()));
    if !trusted && !received.is_empty() {
        lines.push(format!("They stay out of the brief until `srelay release <id>` or `srelay share trust {remote}`."));
    }
    lines.join("\n")
}
