use std::path::PathBuf;

use serde_json::json;

use super::Context;
use crate::project::binding;
use crate::{Error, Result};

/// Point one conversation (--scope) at another project's memory
#[derive(clap::Args)]
#[group(multiple = false)]
pub struct Args {
    /// Propose this project, and at a terminal ask to confirm it
    project: Option<PathBuf>,
    /// Confirm the proposal; this needs a terminal
    #[arg(long)]
    confirm: bool,
    /// Drop the proposal
    #[arg(long)]
    cancel: bool,
    /// End the binding
    #[arg(long)]
    clear: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let places = &context.places;
    let scope = context.scope.as_deref().ok_or(Error::BadInput("name the conversation with --scope <id>".into()))?;
    if let Some(project) = &args.project {
        binding::propose(places, scope, &context.cwd.join(project))?;
    }
    if args.confirm || args.project.is_some() {
        let question = |root: PathBuf| format!("Let {scope} read and write the memory of {}?", root.display());
        // With no proposal there is nothing to ask, and confirming says so.
        match binding::proposal(places, scope).map_or(Some(true), |root| context.out.ask(&question(root))) {
            Some(true) => drop(binding::confirm(places, scope)?),
            Some(false) => drop(binding::cancel(places, scope)?),
            None if args.confirm => {
                return Err(Error::BadInput("only a person can confirm; run this at a terminal".into()));
            }
            None => {}
        }
    } else if args.cancel {
        binding::cancel(places, scope)?;
    } else if args.clear {
        binding::unbind(places, scope)?;
    }
    let [bound, proposed] = [binding::bound(places, scope), binding::proposal(places, scope)]
        .map(|root| root.map(|root| root.display().to_string()));
    context.out.print(
        || json!({ "scope": scope, "bound": bound, "proposed": proposed }),
        || {
            let state = bound.as_ref().map_or("is not bound".into(), |root| format!("is bound to {root}"));
            let next =
                proposed.as_ref().map(|root| format!("\n{root} is proposed; confirm it at a terminal with --confirm."));
            format!("{scope} {state}.{}", next.unwrap_or_default())
        },
    );
    Ok(())
}
