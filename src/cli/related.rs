use super::Context;
use super::output::{lines_or, session_line};
use crate::search::related;
use crate::{Result, shapes};

/// Find conversations like a given one
#[derive(clap::Args)]
pub struct Args {
    /// Its id, or the start of it
    id: String,
    /// The most conversations to show [default: 5]
    #[arg(long)]
    limit: Option<usize>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (anchor, found) = related(&context.root()?, &args.id, args.limit)?;
    context.out.print(
        || shapes::related(&anchor, &found),
        || {
            lines_or(
                found.iter().map(|it| format!("{}\n  {}", session_line(&it.session), it.reason())),
                "Nothing is like it.",
            )
        },
    );
    Ok(())
}
