use super::output::lines_or;
use super::{Context, decisions, scope, search};
use crate::search::{FileVisit, SearchOptions, history};
use crate::{Result, shapes};

const DECISIONS_SHOWN: usize = 5;

/// Tell which conversations touched a file, and what they decided
#[derive(clap::Args)]
pub struct Args {
    /// Its path, or just its name
    file: String,
    /// The most conversations to show [default: 20]
    #[arg(long)]
    limit: Option<usize>,
}

pub fn run(Args { file, limit }: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    let filter = scope::narrow(context, &root, Default::default())?;
    let visits = history(&root, &file, &SearchOptions { limit, filter })?;
    context.out.print(
        || shapes::file_history(&file, &visits),
        || lines_or(visits.iter().map(as_prose), "No conversation touched or mentioned that file."),
    );
    Ok(())
}

fn as_prose(visit: &FileVisit) -> String {
    let touched = visit.action.map(|action| format!("{} tool call(s), up to: {}", visit.touches, action.name()));
    let decided = visit.decisions.iter().take(DECISIONS_SHOWN).map(decisions::as_prose);
    touched.into_iter().chain(decided).fold(search::as_prose(&visit.hit), |text, line| format!("{text}\n  {line}"))
}
