use std::path::PathBuf;

use serde_json::json;

use super::Context;
use super::handing::Project;
use crate::handoff::{self, report};
use crate::{Result, files};

/// Report the current conversation's files: as a table, with --json as a snapshot for `deposit`, or as a page
#[derive(clap::Args)]
pub struct Args {
    /// The conversation [default: the current one, else the latest]
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Write one self-contained HTML page, to this file or else to standard output
    #[arg(long, value_name = "FILE")]
    html: Option<Option<PathBuf>>,
    #[command(flatten)]
    project: Project,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let found = handoff::context(&args.project.caller(context)?, args.session.as_deref())?;
    let page = || report::page(found.title.as_deref().unwrap_or(&found.conversation), &found.snapshot);
    match args.html {
        None => context.out.print(|| &found.snapshot, || report::table(&found.snapshot)),
        Some(None) => context.out.print(|| json!({ "html": page() }), page),
        Some(Some(file)) => {
            let file = context.cwd.join(file);
            files::write_atomic(&file, page().as_bytes())?;
            context.out.print(
                || json!({ "ok": true, "file": file.to_string_lossy() }),
                || format!("Wrote {}", file.display()),
            );
        }
    }
    Ok(())
}
