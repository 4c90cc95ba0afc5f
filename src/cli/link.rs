use super::Context;
use super::output::{lines_or, session_line};
use crate::library::{Link, LinkKind};
use crate::{Result, organise, shapes};

/// Link a conversation to others, or list its links
#[derive(clap::Args)]
pub struct Args {
    /// Its id, or the start of it
    id: String,
    /// The conversations to link it to
    others: Vec<String>,
    /// continues, related or pinned [default: related]
    #[arg(long, requires = "others")]
    kind: Option<LinkKind>,
}

pub fn run(Args { id, others, kind }: Args, context: &Context) -> Result<()> {
    let root = context.root()?;
    if others.is_empty() {
        let (session, links) = organise::links(&root, &id)?;
        let line = |link: &Link| format!("{:<3} {} {}", link.direction, link.kind, session_line(&link.session));
        context.out.print(|| shapes::links(&session, &links), || lines_or(links.iter().map(line), "No links."));
        return Ok(());
    }
    let linked = organise::link(&root, &id, &others, kind)?;
    context
        .out
        .print(|| &linked, || format!("Linked {} to {} conversation(s).", linked.session_id, linked.linked.len()));
    if !linked.ok {
        context.out.note(&format!("srelay: no other session has the id {}", linked.missed.join(", ")));
        context.exit_code.set(1);
    }
    Ok(())
}
