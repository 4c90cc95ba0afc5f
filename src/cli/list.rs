use serde_json::json;

use super::filter::FilterArgs;
use super::output::{faint, lines_or, session_line};
use super::{Context, scope};
use crate::library::{Filter, Session};
use crate::{Result, sessions};

/// List conversations, most recently active first
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    filter: FilterArgs,
    /// Only in these states: active, pending_end, confirmed
    #[arg(long, value_delimiter = ',')]
    state: Vec<String>,
    /// The most conversations to show
    #[arg(long, default_value_t = 20)]
    limit: usize,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    let filter = scope::narrow(context, &root, Filter { states: args.state, ..args.filter.into() })?;
    let sessions = sessions::list(&root, &filter, Some(args.limit))?;
    let line =
        |session: &Session| format!("{} {}", session_line(session), faint(&format!("({})", session.message_count)));
    context.out.print(
        || json!({ "count": sessions.len(), "sessions": sessions }),
        || lines_or(sessions.iter().map(line), "No conversations."),
    );
    Ok(())
}
