use std::path::Path;

use serde_json::json;

use super::filter::FilterArgs;
use super::{Context, pick};
use crate::Result;
use crate::library::Filter;
use crate::organise::scope::{self, Change, Filters, Scope};

/// Show or change the standing filter on search, list, history and export
#[derive(clap::Args)]
pub struct Args {
    /// Show it (the default, when no filter is given)
    #[arg(long, group = "action")]
    show: bool,
    /// Replace it with the filters given (the default, when one is)
    #[arg(long, group = "action")]
    set: bool,
    /// Add the filters given to it
    #[arg(long, group = "action")]
    add: bool,
    /// Remove it
    #[arg(long, group = "action")]
    reset: bool,
    /// Choose its conversations from a list
    #[arg(long, group = "action")]
    pick: bool,
    /// Find everything, in SessionRelay too
    #[arg(long, conflicts_with_all = ["show", "add", "reset", "pick"])]
    full: bool,
    /// Only these conversations
    #[arg(long, value_delimiter = ',', value_name = "IDS")]
    sessions: Vec<String>,
    #[command(flatten)]
    filter: FilterArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Filter { topics, tags, files, sources, since, until, .. } = args.filter.into();
    let filters = Filters { topics, tags, files, sources, session_ids: args.sessions, since, until };
    let wanted = if args.reset {
        Change::Reset
    } else if args.full {
        Change::Full
    } else if args.pick {
        Change::Attach(pick::sessions(context, &context.root()?)?)
    } else if args.add {
        Change::Add(filters)
    } else if args.set || !args.show && filters != Filters::default() {
        Change::Set(filters)
    } else {
        print(context, scope::current(&context.root()?)?);
        return Ok(());
    };
    change(context, wanted, "cli")
}

pub fn change(context: &Context, change: Change, by: &str) -> Result<()> {
    print(context, scope::change(&context.root()?, change, by)?);
    Ok(())
}

fn print(context: &Context, scope: Option<Scope>) {
    context.out.print(|| json!({ "ok": true, "scope": scope }), || as_prose(scope.as_ref()));
}

pub fn as_prose(scope: Option<&Scope>) -> String {
    let narrowed = |scope: &Scope| format!("Only within {}; `srelay scope --reset` lifts that.", json!(scope.filters));
    scope.filter(|scope| scope.narrows()).map_or("Everything is in scope.".into(), narrowed)
}

/// `filter` within the project's scope. A scope is easily forgotten, so the person is told of it.
pub fn narrow(context: &Context, root: &Path, filter: Filter) -> Result<Filter> {
    let filter = scope::narrow(root, filter)?;
    if filter.scope.is_some() {
        context.out.note(&as_prose(scope::current(root)?.as_ref()));
    }
    Ok(filter)
}
