use serde_json::{Value, json};

use super::Context;
use super::output::session_line;
use crate::Result;
use crate::sessions::{self, Status};

/// Show which project this is and what its library holds
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let status = sessions::status(&context.root()?)?;
    context.out.print(|| as_json(&status), || as_prose(&status));
    Ok(())
}

fn as_json(status: &Status) -> Value {
    let recent = status.recent.iter().map(|session| {
        json!({ "id": session.id, "title": session.title, "source": session.source, "state": session.state, "lastEventAt": session.last_event_at })
    });
    json!({
        "project": status.project_id,
        "root": status.root.to_string_lossy(),
        "mode": status.mode.name(),
        "sessions": status.sessions_by_state(),
        "messages": status.counts.messages,
        "notes": status.counts.by_source.get("note").unwrap_or(&0),
        "bySource": status.counts.by_source,
        "dbSizeMB": status.megabytes(),
        "recent": recent.collect::<Value>(),
    })
}

fn as_prose(status: &Status) -> String {
    let sources: Vec<_> = status.counts.by_source.iter().map(|(source, count)| format!("{count} {source}")).collect();
    let mut lines = vec![
        format!("Project   {}", status.root.display()),
        format!("Capture   {}", status.mode.name()),
        format!("Sessions  {}", if sources.is_empty() { "none; run `srelay sync`".into() } else { sources.join(", ") }),
        format!("Messages  {} in {} MB", status.counts.messages, status.megabytes()),
    ];
    lines.extend(status.recent.iter().map(|session| format!("Recent    {}", session_line(session))));
    lines.join("\n")
}
