use super::{Context, scope};
use crate::Result;
use crate::organise::scope::Change;

/// Narrow search, list, history and export to some conversations
#[derive(clap::Args)]
pub struct Args {
    /// Their ids, or the start of each
    #[arg(required = true, value_delimiter = ',')]
    ids: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    scope::change(context, Change::Attach(args.ids), "cli:attach")
}
