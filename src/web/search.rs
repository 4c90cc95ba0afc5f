//! Search over one project or all, and the summary of its hits.

use serde_json::{Value, json};

use super::api::Call;
use super::projects::Project;
use crate::handoff::content_hash;
use crate::library::Filter;
use crate::search::{self, Hit, Mode, SearchOptions};
use crate::synthesize::{Part, Request};
use crate::{Error, Result, semantic, shapes};

const DEFAULT_HITS: usize = 20;
const MOST_HITS: usize = 200;

struct Found {
    hits: Vec<(Project, Hit)>,
    notices: Vec<Value>,
    problems: Vec<Value>,
}

fn find(call: &Call) -> Result<Found> {
    let query = call.query.required("q")?;
    let mode: Mode = call.query.get("mode").map(str::parse).transpose()?.unwrap_or_default();
    let limit = call.query.number("limit")?.unwrap_or(DEFAULT_HITS).min(MOST_HITS);
    let since = call.query.number::<u16>("days")?.map(|days| format!("{days}d"));
    let options = SearchOptions { limit: Some(limit), filter: Filter { since, ..Filter::default() } };
    let (mut ranked, mut notices) = (Vec::new(), Vec::new());
    let problems = call.each_project(&mut |project| {
        // By meaning, a word that the project lacks is as good as any.
        let is_by_meaning = mode != Mode::Keyword && semantic::is_on(&project.root);
        let query = if is_by_meaning { query.to_owned() } else { search::complete(&project.root, query)? };
        let found = search::hybrid(&call.site.places, &project.root, &query, &options, mode)?;
        notices.extend(found.notice.map(|notice| project.notice(&notice)));
        let standings = standings(&found.hits, found.is_semantic);
        ranked.extend(standings.into_iter().zip(found.hits).map(|(it, hit)| (it, project.clone(), hit)));
        Ok(())
    })?;
    ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
    let hits = ranked.into_iter().take(limit).map(|(_, project, hit)| (project, hit)).collect();
    Ok(Found { hits, notices, problems })
}

/// Fused scores compare between libraries, but keyword scores do not. So such a hit stands, on a like scale, by how much
/// of the query it has and by its share of its project's best score. None passes one that its project ranked higher.
fn standings(hits: &[Hit], is_fused: bool) -> Vec<f64> {
    let best = hits.iter().map(|hit| hit.score).fold(f64::MIN_POSITIVE, f64::max);
    let mut ceiling = f64::INFINITY;
    let standing = |hit: &Hit| {
        ceiling = ceiling.min(if is_fused { hit.score } else { hit.coverage * (1.5 + hit.score / best) });
        ceiling
    };
    hits.iter().map(standing).collect()
}

fn shape((project, hit): &(Project, Hit)) -> Value {
    let at = hit.session.last_event_at.as_ref().unwrap_or(&hit.session.created_at);
    shapes::with(shapes::hit(hit), json!({ "project": project.id, "at": at, "role": hit.role }))
}

pub fn hits(call: &Call) -> Result<Value> {
    let Found { hits, notices, problems } = find(call)?;
    Ok(json!({ "hits": hits.iter().map(shape).collect::<Value>(), "notices": notices, "problems": problems }))
}

fn request(call: &Call, found: &Found) -> Result<Request> {
    let depth = call.query.get("depth").map(str::parse).transpose()?.unwrap_or_default();
    let hits: Vec<_> = found.hits.iter().map(|(project, hit)| (project.root.as_path(), hit)).collect();
    Request::new(&call.site.places, call.query.required("q")?, &hits, depth)
}

/// What [`synthesize`] would send.
pub fn preview(call: &Call) -> Result<Value> {
    let request = request(call, &find(call)?)?;
    let more = json!({ "hasKey": request.has_key(), "request": request.body, "hash": content_hash(&request.body) });
    Ok(shapes::with(request.disclosure(), more))
}

/// Sends only what the person has been shown, which the call proves with the preview's hash.
pub fn synthesize(call: &Call) -> Result<Value> {
    let found = find(call)?;
    let request = request(call, &found)?;
    if call.query.required("hash")? != content_hash(&request.body) {
        return Err(Error::Refused("the hits have changed since they were shown, so nothing was sent".into()));
    }
    let synthesis = request.send()?;
    let part = |part: &Part| match part {
        Part::Text(text) => json!(text),
        Part::Citation(number) => json!(number),
        Part::FalseCitation => Value::Null,
    };
    Ok(json!({
        "parts": synthesis.parts.iter().map(part).collect::<Value>(),
        "truncated": synthesis.is_cut,
        "sources": found.hits.iter().take(request.sources.len()).map(shape).collect::<Value>(),
    }))
}
