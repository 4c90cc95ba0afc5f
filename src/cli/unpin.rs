use super::Context;
use super::correction::Target;
use crate::Result;
use crate::memory::Correction;

/// Let a pinned decision age like any other
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.target.correct(context, Correction::Unpin, None)
}
