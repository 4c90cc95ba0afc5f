use serde_json::json;

use super::Context;
use crate::{Result, organise};

/// Mark a conversation as finished now, and write its summary
#[derive(clap::Args)]
pub struct Args {
    /// Its id, or the start of it
    id: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let session = organise::confirm(&context.root()?, &args.id)?;
    context.out.print(
        || json!({ "ok": true, "session": session }),
        || format!("{} {}\n{}", session.id, session.state, session.summary_rule.as_deref().unwrap_or_default()),
    );
    Ok(())
}
