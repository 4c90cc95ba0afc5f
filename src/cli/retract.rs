use super::Context;
use super::correction::Target;
use crate::Result;
use crate::memory::Correction;

/// Take a wrong decision out of the brief; it stays in the history
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
    /// Why it is wrong
    #[arg(long)]
    note: Option<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    args.target.correct(context, Correction::Retract, args.note.as_deref())
}
