use serde_json::json;

use super::Context;
use super::handing::Project;
use super::output::Output;
use crate::Result;
use crate::handoff::{self, Listing};

/// Print handoff packages as JSON, newest first, each with the files that have changed since
#[derive(clap::Args)]
pub struct Args {
    /// One package, by its id or the start of it
    #[arg(group = "which")]
    id: Option<String>,
    /// Only the newest
    #[arg(long, group = "which")]
    latest: bool,
    /// The packages that best match these words
    #[arg(long, group = "which")]
    query: Option<String>,
    /// The same as no option
    #[arg(long, hide = true)]
    next: bool,
    /// The most to print [default: 20, or 25 matches]
    #[arg(long)]
    limit: Option<usize>,
    /// Only up to this day or time
    #[arg(long, conflicts_with = "which")]
    until: Option<String>,
    #[command(flatten)]
    project: Project,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let caller = args.project.caller(context)?;
    let result = match (args.id, args.query) {
        (Some(id), _) => json!(handoff::pull(&caller, &id)?),
        (_, Some(query)) => json!(handoff::find(&caller, &query, args.limit)?),
        _ if args.latest => json!(handoff::latest(&caller)?),
        _ => json!(handoff::list(&caller, &Listing { limit: args.limit, until: args.until, ..Listing::default() })?),
    };
    Output::new(true).print(|| result, String::new);
    Ok(())
}
