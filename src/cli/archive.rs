use super::Context;
use super::output::{day, faint, lines_or};
use crate::maintenance::{self, ArchiveOptions, Archived};
use crate::{Error, Result, text};

/// Drop the messages of old conversations, and keep their decisions
#[derive(clap::Args)]
pub struct Args {
    /// Those idle for this many days
    #[arg(long)]
    days: Option<u32>,
    /// Those last active before this day
    #[arg(long, value_name = "DATE")]
    before: Option<String>,
    /// The oldest, until this much is freed, such as 50mb
    #[arg(long)]
    size: Option<String>,
    /// These, separated by commas
    #[arg(long, value_name = "IDS", value_delimiter = ',')]
    sessions: Vec<String>,
    /// Only from this client
    #[arg(long)]
    source: Option<String>,
    /// Delete the conversations whole, with their decisions
    #[arg(long)]
    hard: bool,
    /// Only show what would be archived
    #[arg(long)]
    dry_run: bool,
    /// Also those in progress, imported, or tagged `keep`
    #[arg(long)]
    include_protected: bool,
    /// List earlier runs
    #[arg(long)]
    history: bool,
    /// With --history: each session too
    #[arg(long)]
    verbose: bool,
    /// With --history: only the runs that took this session
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.history {
        return history(&args, context);
    }
    let Args { days, before, size, sessions, source, hard, dry_run, include_protected, .. } = args;
    let megabytes = size.as_deref().map(parse_megabytes).transpose()?;
    let options = ArchiveOptions { days, before, megabytes, sessions, source, hard, dry_run, include_protected };
    let report = maintenance::archive(&context.root()?, &options)?;
    context.out.print(|| &report, || summary(&report, dry_run));
    Ok(())
}

fn parse_megabytes(size: &str) -> Result<f64> {
    let invalid = |_| Error::BadInput(format!("`{size}` is not a size; write it as 50mb"));
    size.to_ascii_lowercase().trim_end_matches(['m', 'b', ' ']).trim().parse().map_err(invalid)
}

fn megabytes(bytes: i64) -> String {
    format!("{:.2} MB", bytes as f64 / 1_048_576.0)
}

fn summary(report: &Archived, dry_run: bool) -> String {
    let lines = report.details.iter().filter(|it| dry_run || it.skipped).map(|it| {
        let kept = it.skip_reason.map(|reason| format!(" (kept: {reason})")).unwrap_or_default();
        format!("{} {}{kept}", faint(&it.session_id), text::one_line(it.title.as_deref().unwrap_or_default()))
    });
    let (verb, count) =
        (if dry_run { "Would archive" } else { "Archived" }, report.details.len() - report.skipped as usize);
    let total = format!("{verb} {count} conversation(s), {} of text.", megabytes(report.bytes_freed));
    lines.chain([total]).collect::<Vec<_>>().join("\n")
}

fn history(args: &Args, context: &Context) -> Result<()> {
    let entries = maintenance::archive_history(&context.root()?, args.session.as_deref(), args.verbose)?;
    let lines = entries.iter().flat_map(|entry| {
        let (count, freed) = (entry.sessions_affected, megabytes(entry.bytes_freed));
        let details = entry.details.iter().flatten();
        let details = details.map(|it| format!("  {} {}", it.session_id, it.title.as_deref().unwrap_or_default()));
        [format!("{} {}: {count} conversation(s), {freed}", day(&entry.created_at), entry.mode)]
            .into_iter()
            .chain(details)
    });
    context.out.print(|| &entries, || lines_or(lines, "Nothing has been archived."));
    Ok(())
}
