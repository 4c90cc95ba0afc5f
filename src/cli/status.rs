use serde_json::{Value, json};

use super::Context;
use super::output::session_line;
use crate::organise::scope::{self, Scope};
use crate::sessions::{self, Status};
use crate::{Result, shapes, watch};

/// Show which project this is and what its library holds
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let status = sessions::status(&context.root()?)?;
    let scope = scope::current(&status.root)?;
    context.out.print(|| as_json(&status, scope.as_ref()), || as_prose(&status, scope.as_ref()));
    Ok(())
}

fn as_json(status: &Status, scope: Option<&Scope>) -> Value {
    let recent = status.recent.iter().map(|session| {
        json!({ "id": session.id, "title": session.title, "source": session.source, "state": session.state, "lastEventAt": session.last_event_at })
    });
    let pid = watch::sessionrelay_daemon(&status.root);
    let more = json!({
        "daemon": { "alive": pid.is_some() || watch::is_watched(&status.root), "pid": pid, "service": "not needed" },
        "notes": status.counts.by_source.get("note").unwrap_or(&0),
        "ignoredByRules": status.counts.ignored,
        "recent": recent.collect::<Value>(),
    });
    shapes::with(shapes::totals(status, scope), more)
}

fn as_prose(status: &Status, scope: Option<&Scope>) -> String {
    let sources: Vec<_> = status.counts.by_source.iter().map(|(source, count)| format!("{count} {source}")).collect();
    let mut lines = vec![
        format!("Project   {}", status.root.display()),
        format!("Capture   {}", status.mode.name()),
        format!("Sessions  {}", if sources.is_empty() { "none; run `srelay sync`".into() } else { sources.join(", ") }),
        format!("Messages  {} in {} MB", status.counts.messages, status.megabytes()),
    ];
    lines.extend((status.counts.ignored > 0).then(|| format!("Ignored   {} conversation(s)", status.counts.ignored)));
    lines.extend(scope.is_some_and(Scope::narrows).then(|| format!("Scope     {}", super::scope::as_prose(scope))));
    lines.extend(status.recent.iter().map(|session| format!("Recent    {}", session_line(session))));
    lines.join("\n")
}
