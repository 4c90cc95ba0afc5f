use std::path::PathBuf;

use serde_json::json;

use super::Context;
use super::filter::FilterArgs;
use crate::transfer::{self, ExportOptions, Exported, Format};
use crate::{Result, shapes};

/// Write this project's memory to a package for a colleague, or to Markdown, without secrets
#[derive(clap::Args)]
pub struct Args {
    /// [default: <project>-handoff.hop, HANDOFF.md or SUMMARY.md]
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// hop, markdown or summary
    #[arg(long, default_value = "hop")]
    format: Format,
    /// Disregard the project's scope
    #[arg(long)]
    all: bool,
    #[command(flatten)]
    filter: FilterArgs,
    /// Leave out the conversations with one of these tags
    #[arg(long, value_delimiter = ',', value_name = "TAG")]
    exclude_tag: Vec<String>,
    /// Leave out the messages
    #[arg(long)]
    decisions_only: bool,
    /// Accepted for SessionRelay's scripts; secrets are always taken out
    #[arg(long, hide = true)]
    no_redact: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { output, format, all, filter, exclude_tag: exclude_tags, decisions_only, no_redact } = args;
    let root = context.root()?;
    let options =
        ExportOptions { format, filter: filter.into(), exclude_tags, all, decisions_only, overwrite: output.is_some() };
    let output = context.cwd.join(output.unwrap_or_else(|| format.file_name(&root).into()));
    let exported = transfer::export(&context.places, &root, &output, &options)?;
    if no_redact {
        context.out.note("--no-redact has no effect: secrets are always taken out.");
    }
    let Exported { file, session_count, message_count, .. } = &exported;
    context.out.print(
        || shapes::with(json!({ "ok": true }), json!(exported)),
        || match format {
            Format::Hop => format!(
                "Exported {session_count} conversation(s) and {message_count} message(s) to {}\nThe receiver runs `srelay import` on it.",
                file.display()
            ),
            _ => format!("Wrote up {session_count} conversation(s) in {}", file.display()),
        },
    );
    Ok(())
}
