//! The flags and the printing of `search --synthesize`.

use std::path::Path;

use serde_json::{Value, json};

use super::Context;
use super::output::{faint, session_line};
use crate::search::Hit;
use crate::synthesize::{Depth, Request};
use crate::{Error, Result, shapes};

#[derive(clap::Args)]
pub struct SynthesizeArgs {
    /// Send excerpts of the best hits to Claude, with ANTHROPIC_API_KEY, and print a summary that cites them
    #[arg(long = "synthesize")]
    pub is_wanted: bool,
    /// How thorough the summary is: quick, standard or deep [default: standard]
    #[arg(long, requires = "is_wanted")]
    depth: Option<Depth>,
    /// Print what --synthesize would send, and send nothing
    #[arg(long, requires = "is_wanted")]
    dry_run: bool,
}

/// `found` is the search's own JSON, to which the summary is added.
pub fn run(
    args: &SynthesizeArgs,
    context: &Context,
    root: &Path,
    query: &str,
    hits: &[Hit],
    found: Value,
) -> Result<()> {
    let out = &context.out;
    if hits.is_empty() {
        out.print(|| shapes::with(found, json!({ "synthesis": null })), || "Nothing matches; nothing was sent.".into());
        return Ok(());
    }
    let hits: Vec<_> = hits.iter().map(|hit| (root, hit)).collect();
    let request = Request::new(&context.places, query, &hits, args.depth.unwrap_or_default())?;
    if args.dry_run {
        out.note(&format!("This would send {}:", request.disclosure_text()));
        let json = || shapes::with(found, json!({ "wouldSend": request.disclosure(), "request": request.body }));
        out.print(json, || format!("{:#}", request.body));
        return Ok(());
    }
    if !request.has_key() {
        return Err(Error::NoKey);
    }
    out.note(&format!("Sending {}.", request.disclosure_text()));
    let synthesis = request.send()?;
    let (text, cited, false_citations) = (synthesis.text(), synthesis.cited(), synthesis.false_citations());
    let json = || {
        let summary = json!({
            "text": text, "cited": cited, "falseCitations": false_citations, "truncated": synthesis.is_cut,
            "sent": request.disclosure(),
        });
        shapes::with(found, json!({ "synthesis": summary }))
    };
    out.print(json, || {
        let lines = request.sources.iter().zip(1..).map(|(source, number)| {
            format!("\n[{number}] {} {}", session_line(&source.hit.session), faint(&format!("#{}", source.hit.seq)))
        });
        format!("{text}\n{}", lines.collect::<String>())
    });
    let warnings = [
        (cited.is_empty(), "The summary cites none of the hits; do not rely on it."),
        (false_citations > 0, "[?] marks where the model cited a source that it was not given."),
        (synthesis.is_cut, "The summary was cut short; a greater --depth allows more."),
    ];
    warnings.into_iter().filter(|(applies, _)| *applies).for_each(|(_, warning)| out.note(warning));
    Ok(())
}
