use super::Context;
use super::correction::Target;
use crate::Result;
use crate::memory::Correction;

/// Undo a retract, a resolve or a supersede
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.target.correct(context, Correction::Reopen, None)
}
