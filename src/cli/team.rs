use serde_json::{Value, json};

use super::Context;
use super::output::{day, lines_or};
use crate::library::Transfer;
use crate::project::Lang;
use crate::transfer::{self, Team};
use crate::{Error, Result, trust};

/// Show who has sent conversations (status), or the latest exports and imports (log)
#[derive(clap::Args)]
pub struct Args {
    /// status or log
    #[arg(default_value = "status")]
    view: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    let Team { author, own_sessions, senders, transfers } = transfer::team(&context.places, &root)?;
    match args.view.as_str() {
        "log" => context.out.print(
            || json!({ "count": transfers.len(), "transfers": transfers }),
            || lines_or(transfers.iter().map(line), "Nothing has been exported or imported."),
        ),
        "status" => {
            let withheld = trust::withheld(&root)?;
            let rows: Value = senders.iter().map(|(name, count)| json!({ "name": name, "sessions": count })).collect();
            context.out.print(
                || json!({ "author": author, "ownSessions": own_sessions, "senders": rows, "withheld": withheld }),
                || {
                    let own = format!("{own_sessions:>5}  your own");
                    let others = senders.iter().map(|(name, count)| format!("{count:>5}  from {name}"));
                    let notice = withheld.iter().map(|it| format!("Note: {}.", it.notice(Lang::En)));
                    lines_or([own].into_iter().chain(others).chain(notice), "")
                },
            );
        }
        other => return Err(Error::BadInput(format!("`{other}` is not a view of the team; use status or log"))),
    }
    Ok(())
}

fn line(Transfer { kind, file_path, from_user, session_ids, created_at, .. }: &Transfer) -> String {
    let by = from_user.as_ref().map(|name| format!(" from {name}")).unwrap_or_default();
    format!("{} {kind} of {} conversation(s){by}: {file_path}", day(created_at), session_ids.len())
}
