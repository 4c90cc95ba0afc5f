use super::{Context, scope};
use crate::Result;
use crate::organise::scope::Change;

/// Undo `attach`
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    scope::change(context, Change::Detach, "cli:detach")
}
