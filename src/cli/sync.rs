use std::path::Path;

use super::Context;
use crate::capture::{self, SyncOptions, SyncReport};
use crate::semantic::{self, Pace};
use crate::{Result, project, time};

/// Capture what is new in this project's conversations
#[derive(clap::Args)]
pub struct Args {
    /// How much history to look at this time: all, or days such as 30d
    #[arg(long, default_value = "all")]
    backfill: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    // Capture goes by the folder, whatever the conversation is bound to.
    let root = project::require_library(&context.cwd)?;
    let mut report = with_progress(context, &root, &backfill(&args.backfill)?)?;
    if let Err(error) = semantic::catch_up(&context.places, &root, Pace::Alone, &mut context.out.progress("Embedding"))
    {
        let warning = format!("nothing was embedded for semantic search: {error}");
        context.out.note(&format!("warning: {warning}"));
        report.warnings.push(warning);
    }
    context.out.print(|| &report, || summary(&report));
    Ok(())
}

pub fn backfill(window: &str) -> Result<SyncOptions> {
    let changed_after_ms = match window.to_ascii_lowercase().as_str() {
        "all" => None,
        "none" => Some(i64::MAX),
        _ => time::parse_ms(&time::period(window)?.0),
    };
    Ok(SyncOptions { changed_after_ms, ..SyncOptions::default() })
}

pub fn with_progress(context: &Context, root: &Path, options: &SyncOptions) -> Result<SyncReport> {
    let report = capture::sync(&context.places, root, options, &mut context.out.progress("Capturing"))?;
    report.warnings.iter().for_each(|warning| context.out.note(&format!("warning: {warning}")));
    Ok(report)
}

pub fn summary(report: &SyncReport) -> String {
    let SyncReport { new_sessions, new_messages, discovered, blocked, repaired, .. } = report;
    let mut lines = vec![match (report.mode, discovered, new_messages) {
        ("off", ..) => "Capture is off; `srelay mode full` turns it on.".into(),
        (_, 0, _) => "No conversation has been held in this project yet; `srelay doctor` shows where it looked.".into(),
        (_, _, 0) => "Nothing new.".into(),
        _ => format!("Captured {new_messages} message(s), with {new_sessions} new conversation(s)."),
    }];
    lines.extend((*blocked > 0).then(|| format!("Left out {blocked} ignored or forgotten conversation(s).")));
    lines.extend(
        (*repaired > 0).then(|| format!("Took noise or secrets out of {repaired} message(s) stored by SessionRelay.")),
    );
    lines.join("\n")
}
