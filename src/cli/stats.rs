use super::Context;
use super::output::lines_or;
use crate::Result;
use crate::project::counters;

/// Show this project's local counts of events
#[derive(clap::Args)]
pub struct Args {
    /// Accepted for SessionRelay's scripts; the counts are printed either way
    #[arg(long, hide = true)]
    report: bool,
    /// Start again from nothing
    #[arg(long)]
    reset: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    if args.reset {
        counters::reset(&root)?;
    }
    let counts = counters::read(&root)?;
    context.out.print(
        || &counts,
        || lines_or(counts.iter().map(|(name, n)| format!("{name}: {n}")), "Nothing is counted yet."),
    );
    Ok(())
}
