use serde_json::json;

use super::Context;
use super::output::{lines_or, session_line};
use crate::project::Lang;
use crate::trust::{self, Released};
use crate::{Result, shapes};

/// Let imported conversations into the brief; with no argument, list those that wait
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Their ids, or the start of each
    ids: Vec<String>,
    /// Release all of them, and trust a library that came with the repository
    #[arg(long)]
    all: bool,
}

pub fn run(Args { ids, all }: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    if all || !ids.is_empty() {
        let released = if all { trust::release_all(&root) } else { trust::release(&root, &ids) }?;
        context.out.print(|| shapes::with(json!({ "ok": true }), json!(released)), || summary(&released));
        return Ok(());
    }
    let (foreign, sessions) = (trust::withheld(&root)?.filter(|it| it.is_foreign), trust::unreleased(&root)?);
    context.out.print(
        || json!({ "isForeign": foreign.is_some(), "count": sessions.len(), "sessions": sessions }),
        || {
            let how = (!sessions.is_empty()).then(|| "Release some by id, or all with --all.".to_owned());
            let notice = foreign.iter().map(|it| format!("Note: {}.", it.notice(Lang::En)));
            lines_or(sessions.iter().map(session_line).chain(how).chain(notice), "Nothing is being withheld.")
        },
    );
    Ok(())
}

pub fn summary(&Released { released, trusted_library }: &Released) -> String {
    let library = if trusted_library { " The library is now trusted." } else { "" };
    format!("Released {released} conversation(s) into the brief.{library}")
}
