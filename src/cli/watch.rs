use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::json;

use super::{Context, sync};
use crate::capture::SyncReport;
use crate::watch::{self, Watcher};
use crate::{Error, Result, project, time};

/// Keep capturing until interrupted, for clients that have no hooks
#[derive(clap::Args)]
pub struct Args {
    /// Milliseconds between looks
    #[arg(long, value_name = "MS", default_value_t = 2000, value_parser = clap::value_parser!(u32).range(10..))]
    interval: u32,
    /// Say whether the project is being watched
    #[arg(long)]
    status: bool,
    /// Accepted for SessionRelay's scripts; it always runs in the foreground
    #[arg(long, hide = true)]
    foreground: bool,
    /// Refused, with what to do instead: there is no service
    #[arg(long, hide = true, alias = "uninstall")]
    install_service: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.install_service {
        let instead = "`srelay install <host>` makes a client capture as it goes, and `srelay watch` covers the others";
        return Err(Error::BadInput(format!("srelay has no service to install or remove; {instead}")));
    }
    let root = project::require_library(&context.cwd)?;
    let watcher = if args.status { None } else { Watcher::start(&root)? };
    let Some(watcher) = watcher else {
        print_status(&root, context);
        return Ok(());
    };
    let (interrupt, stop) = mpsc::channel();
    ctrlc::set_handler(move || interrupt.send(()).unwrap_or_default())
        .map_err(|error| Error::Internal(format!("signals cannot be handled: {error}")))?;
    context.out.note(&format!("Watching {}; Ctrl-C stops.", root.display()));
    let (mut last_lines, mut sessions, mut messages) = (Vec::new(), 0, 0);
    watcher.run(&context.places, Duration::from_millis(args.interval.into()), &stop, |outcome| {
        let lines = match outcome {
            Ok(report) => {
                (sessions, messages) = (sessions + report.new_sessions, messages + report.new_messages);
                if report.new_messages > 0 {
                    context.out.note(&format!("{} {}", time::now(), sync::summary(&report)));
                }
                standing_notices(&report)
            }
            Err(error) => vec![format!("This cycle failed and will be tried again: {error}")],
        };
        for line in lines.iter().filter(|line| !last_lines.contains(*line)) {
            context.out.note(&format!("{} {line}", time::now()));
        }
        last_lines = lines;
    });
    context.out.print(|| json!({ "newSessions": sessions, "newMessages": messages }), String::new);
    Ok(())
}

/// What is told once, for as long as it stays true.
fn standing_notices(report: &SyncReport) -> Vec<String> {
    let warnings = report.warnings.iter().map(|warning| format!("warning: {warning}"));
    [format!("Capture mode is {}.", report.mode)].into_iter().chain(warnings).collect()
}

fn print_status(root: &Path, context: &Context) {
    let (watching, daemon) = (watch::is_watched(root), watch::sessionrelay_daemon(root));
    context.out.print(
        || json!({ "watching": watching, "sessionRelayDaemon": daemon }),
        || {
            let theirs = daemon.map(|pid| format!("\nA SessionRelay daemon is running here (process {pid})."));
            format!(
                "srelay is {} watching this project.{}",
                if watching { "already" } else { "not" },
                theirs.unwrap_or_default()
            )
        },
    );
}
