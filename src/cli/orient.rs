use super::Context;
use super::handing::Project;
use crate::Result;
use crate::handoff::{self, OrientOptions};

/// Say where the project stands: the latest handoff and its changed files, open questions, facts, recent packages
#[derive(clap::Args)]
pub struct Args {
    /// How many days to look back [default: 14]
    #[arg(long, value_name = "DAYS")]
    window: Option<usize>,
    /// How many open questions to list [default: 5]
    #[arg(long, value_name = "N")]
    open_questions: Option<usize>,
    /// Ignored: each day keeps its own key packages
    #[arg(long, hide = true)]
    key_packages: Option<usize>,
    #[command(flatten)]
    project: Project,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let options = OrientOptions { window_days: args.window, open_questions: args.open_questions };
    match args.project.caller(context).and_then(|caller| handoff::orient(&caller, &options)) {
        Ok(orientation) => context.out.print(|| &orientation, || orientation.markdown()),
        Err(error) if context.out.is_json => return Err(error),
        // It may be run as a hook, and must never keep a conversation from starting.
        Err(error) => context.out.failure(error.code(), &error.to_string()),
    }
    Ok(())
}
