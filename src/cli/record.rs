use super::Context;
use crate::library::Kind;
use crate::memory::{self, RecordOptions};
use crate::{Result, shapes};

/// Write down a decision or an open question
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    text: Vec<String>,
    /// decision, negative (a rejection) or question [default: decision]
    #[arg(long)]
    kind: Option<Kind>,
    /// Keep it at the top of the brief
    #[arg(long, alias = "pinned")]
    pin: bool,
    /// The id of a decision that this replaces, or of a question that it answers
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
    /// Tags to find it by
    #[arg(long, alias = "tags", value_delimiter = ',')]
    tag: Vec<String>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let options = RecordOptions { kind: args.kind, pinned: args.pin, supersedes: args.supersedes, tags: args.tag };
    let recorded = memory::record(&context.root()?, &args.text.join(" "), &options)?;
    context.out.print(|| shapes::recorded(&recorded), || format!("Recorded {}", recorded.ids.concat()));
    Ok(())
}
