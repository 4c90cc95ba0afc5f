use serde_json::{Value, json};

use super::Context;
use super::output::{lines_or, session_line};
use crate::Result;
use crate::search::{Related, related};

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
    let suggestion = |it @ Related { session, score, .. }: &Related| {
        json!({
            "sessionId": session.id, "title": session.title, "source": session.source, "createdAt": session.created_at,
            "state": session.state, "score": score, "reason": it.reason(), "viaVector": false,
        })
    };
    context.out.print(
        || json!({ "anchor": { "sessionId": anchor.id, "title": anchor.title }, "count": found.len(), "suggestions": found.iter().map(suggestion).collect::<Value>() }),
        || lines_or(found.iter().map(|it| format!("{}\n  {}", session_line(&it.session), it.reason())), "Nothing is like it."),
    );
    Ok(())
}
