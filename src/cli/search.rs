use serde_json::{Value, json};

use super::filter::FilterArgs;
use super::output::{faint, lines_or, session_line, strong};
use super::synthesize::{self, SynthesizeArgs};
use super::{Context, scope};
use crate::search::{self, Hit, SearchOptions};
use crate::text::utf16_prefix;
use crate::{Result, shapes};

/// Find conversations by words, a question or a "quoted phrase"
#[derive(clap::Args)]
pub struct Args {
    /// Put `--` before a query that starts with a dash
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    filter: FilterArgs,
    /// The most conversations to show [default: 10]
    #[arg(long)]
    limit: Option<usize>,
    #[command(flatten)]
    synthesize: SynthesizeArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let query = args.query.join(" ");
    let root = context.root()?;
    let filter = scope::narrow(context, &root, args.filter.into())?;
    let hits = search::search(&root, &query, &SearchOptions { limit: args.limit, filter })?;
    let json =
        || json!({ "query": query, "count": hits.len(), "hits": hits.iter().map(shapes::hit).collect::<Value>() });
    if args.synthesize.is_wanted {
        return synthesize::run(&args.synthesize, context, &root, &query, &hits, json());
    }
    context.out.print(json, || lines_or(hits.iter().map(as_prose), "Nothing matches."));
    Ok(())
}

pub fn as_prose(hit: &Hit) -> String {
    let (mut snippet, mut done) = (String::new(), 0);
    for span in &hit.matches {
        let [start, end] = [span.start, span.end].map(|units| utf16_prefix(&hit.snippet, units).len());
        snippet.extend([&hit.snippet[done..start], &strong(&hit.snippet[start..end])]);
        done = end;
    }
    let place = hit.role.map_or("about".into(), |role| format!("#{} {}", hit.seq, role.name()));
    format!("{}\n  {} {snippet}{}", session_line(&hit.session), faint(&place), &hit.snippet[done..])
}
