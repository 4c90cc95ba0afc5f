use super::Context;
use crate::{Result, organise, shapes};

/// Keep a note that search finds like a conversation
#[derive(clap::Args)]
pub struct Args {
    title: String,
    #[arg(required = true)]
    content: Vec<String>,
    /// Tags to find it by
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let id = organise::save_note(&context.root()?, &args.title, &args.content.join(" "), &args.tag)?;
    context.out.print(|| shapes::note(&id), || format!("Saved the note as {id}"));
    Ok(())
}
