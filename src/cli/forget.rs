use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;

use super::Context;
use super::output::{day, lines_or, session_line};
use crate::maintenance::{self, Preview};
use crate::{Error, Result, library, time};

/// Remove a conversation or note for good; without --yes, only show what would go
#[derive(clap::Args)]
pub struct Args {
    /// Its id, a unique start of that, or the client's own id
    id: Option<String>,
    /// Do it
    #[arg(long)]
    yes: bool,
    /// Refuse if it is a note
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Refuse unless it is a note
    #[arg(long, value_name = "ID")]
    note: Option<String>,
    /// Forget everything in this project, backups too
    #[arg(long, conflicts_with_all = ["id", "session", "note"])]
    all: bool,
    /// With --all: the project's id, word for word
    #[arg(long, value_name = "PROJECT_ID")]
    confirm: Option<String>,
    /// List what has been forgotten
    #[arg(long)]
    history: bool,
    /// With --history: each session's id too
    #[arg(long)]
    verbose: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    if args.history {
        return history(context, &root, args.verbose);
    }
    if args.all {
        let all = maintenance::forget_all(&context.places, &root, &args.confirm.unwrap_or_default())?;
        let prose = format!("Forgot {} conversation(s) with {} message(s).", all.sessions, all.messages);
        finish(context, &all, &all.left_in, prose);
        return Ok(());
    }
    let usage = "say what to forget: an id, or --all --confirm <project id>; --history lists what is gone";
    let given = args.id.ok_or_else(|| Error::BadInput(usage.into()))?;
    let is_note = library::reader(&root)?.find_session(&given)?.source == "note";
    if if is_note { args.session.is_some() } else { args.note.is_some() } {
        return Err(Error::Refused(format!("`{given}` is {} note", if is_note { "a" } else { "not a" })));
    }
    if args.yes {
        let gone = maintenance::forget(&context.places, &root, &given)?;
        finish(context, &gone, &gone.left_in, format!("Forgot {} with {} message(s).", gone.id, gone.message_count));
    } else {
        preview(context, &maintenance::preview_forget(&root, &given)?);
    }
    Ok(())
}

fn preview(context: &Context, preview: &Preview) {
    let Preview { session, decision_count, subagents, links, barriers } = preview;
    let age_days = time::parse_ms(&session.created_at).map_or(0, |created| (time::now_ms() - created) / time::DAY_MS);
    let json = || {
        json!({
            "id": session.id, "title": session.title, "source": session.source, "origin": session.origin,
            "state": session.state, "createdAt": session.created_at, "ageDays": format!("{age_days} day(s) ago"),
            "messageCount": session.message_count, "decisionCount": decision_count, "subagents": subagents,
            "links": links, "barriers": barriers, "reversible": false,
        })
    };
    context.out.print(json, || {
        format!(
            "{}\n{} message(s), {decision_count} decision(s), {subagents} subagent(s) and {} link(s) would go, for good.\n\
             To do it: srelay forget {} --yes",
            session_line(session),
            session.message_count,
            links.len(),
            session.id
        )
    });
}

/// Succeeds only if no byte is left.
fn finish(context: &Context, result: &impl Serialize, left_in: &[PathBuf], prose: String) {
    let mut json = json!(result);
    json["ok"] = json!(left_in.is_empty());
    context.out.print(|| json, || prose);
    for file in left_in {
        let cure =
            "delete it if it is a backup; else free some space, close other programs and run `srelay doctor --fix`";
        context.out.note(&format!("srelay: {} may still hold its text; {cure}", file.display()));
        context.exit_code.set(1);
    }
}

fn history(context: &Context, root: &Path, verbose: bool) -> Result<()> {
    let entries = maintenance::forget_history(root, verbose)?;
    let lines = entries.iter().flat_map(|entry| {
        let (sessions, messages) = (entry.sessions_affected, entry.messages_affected);
        let head =
            format!("{} {}: {sessions} session(s), {messages} message(s)", day(&entry.created_at), entry.criteria);
        [head].into_iter().chain(entry.details.iter().flatten().map(|detail| format!("  {}", detail.session_id)))
    });
    context.out.print(|| &entries, || lines_or(lines, "Nothing has been forgotten."));
    Ok(())
}
