use super::Context;
use crate::maintenance::{self, Rebuilt};
use crate::{Error, Result, project};

/// Read the transcripts again and make the indexes and decisions anew, in place; nothing is lost
#[derive(clap::Args)]
pub struct Args {
    /// Do not ask first
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let root = project::require_library(&context.cwd)?;
    let unasked = || Error::BadInput("there is no terminal to ask at; add --force".into());
    if !args.force && !context.out.ask("Rebuild the library? Nothing is lost.").ok_or_else(unasked)? {
        return Ok(());
    }
    let rebuilt = maintenance::rebuild(&context.places, &root, &mut context.out.progress("Rebuilding"))?;
    let Rebuilt { sessions, messages, warnings, .. } = &rebuilt;
    warnings.iter().for_each(|warning| context.out.note(&format!("warning: {warning}")));
    context.out.print(|| &rebuilt, || format!("Rebuilt {sessions} conversation(s) with {messages} message(s)."));
    Ok(())
}
