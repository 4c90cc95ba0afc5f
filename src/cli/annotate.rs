use serde_json::json;

use super::Context;
use crate::organise::{self, Annotation};
use crate::{Result, shapes};

/// Show or change a conversation's tags and summary
#[derive(clap::Args)]
pub struct Args {
    /// Its id, or the start of it
    id: String,
    /// Tags to add
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// Tags to take off
    #[arg(long, value_delimiter = ',')]
    untag: Vec<String>,
    /// A summary in your own words, which replaces the last
    #[arg(long)]
    summary: Option<String>,
}

pub fn run(Args { id, tag, untag, summary }: Args, context: &Context) -> Result<()> {
    let now = organise::annotate(&context.root()?, &id, &Annotation { add_tags: tag, remove_tags: untag, summary })?;
    context.out.print(
        || shapes::with(json!({ "ok": true }), json!(now)),
        || {
            format!(
                "Tags     {}\nSummary  {}",
                now.user_tags.join(", "),
                now.user_summary.as_deref().unwrap_or_default()
            )
        },
    );
    Ok(())
}
