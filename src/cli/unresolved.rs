use serde_json::{Value, json};

use super::output::lines_or;
use super::{Context, decisions};
use crate::{Result, memory, shapes};

/// List the questions that were put off or never answered
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listing: decisions::Listing,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let items = memory::unresolved(&context.root()?, &args.listing.into())?;
    context.out.print(
        || json!({ "count": items.len(), "unresolved": items.iter().map(shapes::question).collect::<Value>() }),
        || lines_or(items.iter().map(decisions::as_prose), "No open questions."),
    );
    Ok(())
}
