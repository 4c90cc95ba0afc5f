use std::path::PathBuf;

use serde_json::json;

use super::{Context, sync};
use crate::project::Config;
use crate::sources::SOURCES;
use crate::{Result, capture, setup};

/// Give this project a memory library and capture its history
#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the current one]
    folder: Option<PathBuf>,
    /// How much history to capture now: all, none, or days such as 30d. The next sync takes the rest
    #[arg(long, default_value = "all")]
    backfill: String,
    /// Capture only these clients, now and later
    #[arg(long, value_delimiter = ',')]
    sources: Vec<String>,
    /// Accepted for SessionRelay's scripts; nothing is asked
    #[arg(long, short, hide = true)]
    yes: bool,
    /// Accepted for SessionRelay's scripts; no service is needed
    #[arg(long, hide = true)]
    install_service: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let options = sync::backfill(&args.backfill)?;
    capture::check_sources(&args.sources)?;
    let folder = context.cwd.join(args.folder.unwrap_or_default());
    let setup::Initialized { root, created } = setup::init(&context.places, &folder, false)?;
    if !args.sources.is_empty() {
        let others: Vec<_> =
            SOURCES.iter().map(|source| source.id()).filter(|id| !args.sources.iter().any(|it| it == id)).collect();
        Config::load(&root)?.set("capture", "ignore_sources", json!(others))?;
    }
    if args.install_service {
        context.out.note("srelay needs no service: `srelay install <host>` makes each client capture as it goes.");
    }
    let report = sync::with_progress(context, &root, &options)?;
    let verb = if created { "Created" } else { "Found" };
    context.out.print(
        || json!({ "root": root.to_string_lossy(), "created": created, "sync": report }),
        || format!("{verb} the memory library of {}\n{}", root.display(), sync::summary(&report)),
    );
    Ok(())
}
