use super::Context;
use super::correction::Target;
use crate::Result;
use crate::memory::Correction;

/// Keep a decision at the top of the brief, however old it gets
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.target.correct(context, Correction::Pin, None)
}
