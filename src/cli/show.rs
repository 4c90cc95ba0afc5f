use serde_json::{Value, json};

use super::Context;
use super::output::{session_line, strong};
use crate::Result;
use crate::library::{Message, Role};
use crate::sessions::{self, ShowOptions, Shown};

/// Print a conversation
#[derive(clap::Args)]
pub struct Args {
    /// Its id, or the start of it
    id: String,
    /// Only these message numbers, such as 10:40
    #[arg(long, value_name = "A:B", default_value = ":", hide_default_value = true)]
    range: String,
    /// Only the messages of user or assistant
    #[arg(long)]
    role: Option<Role>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let options = ShowOptions { role: args.role, ..ShowOptions::default() }.with_range(&args.range)?;
    let Shown { session, messages, truncated, next } = sessions::show(&context.root()?, &args.id, &options)?;
    let json = || {
        let row = |it: &Message| json!({ "role": it.role, "content": it.content, "seq_num": it.seq, "created_at": it.created_at });
        let range = [options.from.unwrap_or(1), options.to.or(messages.last().map(|last| last.seq)).unwrap_or(0)];
        json!({ "session": session, "range": range, "messages": messages.iter().map(row).collect::<Value>(), "truncated": truncated, "next": next })
    };
    let prose = || {
        let block = |it: &Message| format!("{}\n{}", strong(&format!("#{} {}", it.seq, it.role.name())), it.content);
        let more = next.map(|seq| format!("Cut here; go on with --range {seq}:"));
        [session_line(&session)]
            .into_iter()
            .chain(messages.iter().map(block))
            .chain(more)
            .collect::<Vec<_>>()
            .join("\n\n")
    };
    context.out.print(json, prose);
    Ok(())
}
