use serde_json::{Value, json};

use super::Context;
use crate::brief::{self, BriefOptions};
use crate::library::Kind;
use crate::project::Lang;
use crate::{Result, sessions, shapes};

/// Print what an agent is told at the start of a conversation
#[derive(clap::Args)]
pub struct Args {
    /// The most characters to use [default: 1200]
    #[arg(long)]
    max_chars: Option<usize>,
    /// en or zh [default: the configured one, else that of the conversations]
    #[arg(long)]
    lang: Option<Lang>,
}

pub fn run(Args { max_chars, lang }: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    let brief = brief::brief(&root, &BriefOptions { max_chars, lang })?;
    let reason =
        brief.text.is_empty().then(|| sessions::status(&root).map(|status| status.why_brief_is_empty())).transpose()?;
    let json = || {
        let (questions, decided): (Vec<_>, Vec<_>) = brief.items.iter().partition(|item| item.kind == Kind::Question);
        json!({
            "brief": brief.text,
            "decisions": decided.into_iter().map(shapes::item).collect::<Value>(),
            "unresolved": questions.into_iter().map(shapes::question).collect::<Value>(),
            "reason": reason,
        })
    };
    context.out.print(json, || brief.text.clone());
    reason.iter().for_each(|reason| context.out.note(&format!("The brief is empty: {reason}.")));
    Ok(())
}
