use super::{Context, pick};
use crate::organise::{self, SaveOptions, Saved};
use crate::{Result, project};

/// Capture conversations now, in any capture mode, then tag and confirm them
#[derive(clap::Args)]
pub struct Args {
    /// Part of the client's id for it, or the start of the id that `list` shows
    id: Option<String>,
    /// All that were active in this period, such as 7d
    #[arg(long, value_name = "DAYS")]
    recent: Option<String>,
    /// Choose among the latest captured conversations
    #[arg(long, conflicts_with_all = ["id", "recent"])]
    interactive: bool,
    /// Only from this client
    #[arg(long)]
    source: Option<String>,
    /// Tags to add
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// A summary in your own words
    #[arg(long)]
    summary: Option<String>,
}

pub fn run(Args { id, recent, interactive, source, tag, summary }: Args, context: &Context) -> Result<()> {
    // Capture goes by the folder, whatever the conversation is bound to.
    let root = project::require_library(&context.cwd)?;
    let ids = if interactive { pick::sessions(context, &root)?.into_iter().map(Some).collect() } else { vec![id] };
    let mut options = SaveOptions { id: None, recent, source, tags: tag, summary };
    for id in ids {
        options.id = id;
        let saved = organise::save(&context.places, &root, &options)?;
        saved.warnings.iter().for_each(|warning| context.out.note(&format!("warning: {warning}")));
        context.out.print(|| &saved, || as_prose(&saved));
    }
    Ok(())
}

fn as_prose(Saved { saved, new_messages, blocked, session_ids, .. }: &Saved) -> String {
    let mut lines = vec![match saved {
        0 => "No conversation matches.".into(),
        _ => format!("Saved {saved} conversation(s), with {new_messages} new message(s): {}", session_ids.join(" ")),
    }];
    lines.extend((*blocked > 0).then(|| format!("Left out {blocked} ignored or forgotten conversation(s).")));
    lines.join("\n")
}
