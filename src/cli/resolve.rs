use super::Context;
use super::correction::Target;
use crate::Result;
use crate::memory::Correction;

/// Close an open question; it stays in the history
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// How it was settled
    #[arg(long)]
    note: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.target.correct(context, Correction::Resolve, args.note.as_deref())
}
