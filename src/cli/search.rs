use std::path::Path;

use serde_json::{Value, json};

use super::filter::FilterArgs;
use super::output::{faint, lines_or, session_line, strong};
use super::synthesize::{self, SynthesizeArgs};
use super::{Context, scope};
use crate::hooks::background;
use crate::search::{self, Found, Hit, Mode, SearchOptions};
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
    /// keyword, semantic, or auto: by meaning too if `srelay semantic enable` was run [default: auto]
    #[arg(long)]
    mode: Option<String>,
    #[command(flatten)]
    synthesize: SynthesizeArgs,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let query = args.query.join(" ");
    let root = context.root()?;
    let options = SearchOptions { limit: args.limit, filter: scope::narrow(context, &root, args.filter.into())? };
    let found = find(context, &root, &query, &options, args.mode.as_deref().map_or(Ok(Mode::Auto), str::parse)?)?;
    if args.synthesize.is_wanted {
        return synthesize::run(&args.synthesize, context, &root, &query, &found.hits, as_json(&query, &found));
    }
    print(context, &query, &found);
    Ok(())
}

pub fn find(context: &Context, root: &Path, query: &str, options: &SearchOptions, mode: Mode) -> Result<Found> {
    let found = search::hybrid(&context.places, root, query, options, mode)?;
    found.notice.iter().for_each(|notice| context.out.note(notice));
    if found.is_behind {
        // The notice has said what to do if this fails.
        let _ = background::sync(root);
    }
    Ok(found)
}

pub fn print(context: &Context, query: &str, found: &Found) {
    context.out.print(|| as_json(query, found), || lines_or(found.hits.iter().map(as_prose), "Nothing matches."));
}

fn as_json(query: &str, Found { hits, is_semantic, notice, .. }: &Found) -> Value {
    let shaped: Value = hits.iter().map(shapes::hit).collect();
    json!({ "query": query, "count": hits.len(), "hits": shaped, "semantic": is_semantic, "notice": notice })
}

pub fn as_prose(hit: &Hit) -> String {
    let (mut snippet, mut done) = (String::new(), 0);
    for span in &hit.matches {
        let [start, end] = [span.start, span.end].map(|units| utf16_prefix(&hit.snippet, units).len());
        snippet.extend([&hit.snippet[done..start], &strong(&hit.snippet[start..end])]);
        done = end;
    }
    let place = hit.role.map_or("about".into(), |role| format!("#{} {}", hit.seq, role.name()));
    let place = if hit.via_semantic { place + ", by meaning" } else { place };
    format!("{}\n  {} {snippet}{}", session_line(&hit.session), faint(&place), &hit.snippet[done..])
}
