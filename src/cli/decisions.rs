use serde_json::{Value, json};

use super::Context;
use super::filter::FilterArgs;
use super::output::{day, faint, lines_or};
use crate::library::{Item, Kind};
use crate::memory::{self, ListOptions};
use crate::{Result, shapes, text};

/// List what was decided: pinned first, then newest first
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    listing: Listing,
    /// Only decision, or only negative (rejections)
    #[arg(long)]
    kind: Option<Kind>,
}

#[derive(clap::Args)]
pub struct Listing {
    #[command(flatten)]
    filter: FilterArgs,
    /// Include those retracted, resolved or superseded
    #[arg(long)]
    all: bool,
    /// The most to show
    #[arg(long, default_value_t = 20)]
    limit: usize,
}

impl From<Listing> for ListOptions {
    fn from(Listing { filter, all, limit }: Listing) -> Self {
        Self { limit: Some(limit), filter: filter.into(), kind: None, include_closed: all }
    }
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let items = memory::decisions(&context.root()?, &ListOptions { kind: args.kind, ..args.listing.into() })?;
    context.out.print(
        || json!({ "count": items.len(), "decisions": items.iter().map(shapes::item).collect::<Value>() }),
        || lines_or(items.iter().map(as_prose), "No decisions."),
    );
    Ok(())
}

pub fn as_prose(item: &Item) -> String {
    let state = item.closed.map(|closure| closure.name()).or(item.pinned.then_some("pinned"));
    let state = state.map(|state| format!("({state}) ")).unwrap_or_default();
    let mark = if item.kind == Kind::Negative { "✗ " } else { "" };
    let source = faint(&format!("{} #{}", &item.session_id[..item.session_id.floor_char_boundary(8)], item.seq));
    format!("{} {state}{mark}{} {source}", faint(&format!("{} {}", item.id, day(&item.at))), text::one_line(&item.text))
}
