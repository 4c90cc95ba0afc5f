//! One ranking from two: a session's score is its keyword score, as a share of what the query's words are worth, plus
//! its similarity to the query. So words decide where they match well, and meaning where they match little or not at all.

use foldhash::{HashMap, HashSet};

use super::catalog::Catalog;
use super::query::{Form, Query, Want};
use super::snippet::Marker;
use super::{DEFAULT_LIMIT, Hit, Matches, SearchOptions, by_words, rank};
use crate::Result;
use crate::library::{Library, Role};
use crate::semantic::{Meaning, Near};
use crate::text::{redact, terms};

const MEANING_WEIGHT: f64 = 2.0;
/// Below this, a passage is about something else.
const LEAST_SIMILARITY: f32 = 0.25;
/// From this on, it is plainly about the same. Short of it, a few stray words of the query count for less.
const SURE_SIMILARITY: f32 = 0.5;
/// With less of the query's words than this, a hit shows the passage that is near in meaning.
const TELLING_COVERAGE: f64 = 0.5;
/// The fewest keyword hits that take part.
const DEPTH: usize = 30;

/// Names from code and quoted phrases mean just what they say. Something that merely resembles one is no answer.
pub fn is_literal(query: &Query) -> bool {
    let is_name = |Want { form, text, .. }: &Want| {
        let has_signs = text.starts_with('-') || text.contains(|c: char| c.is_ascii_digit() || "_.".contains(c));
        *form == Form::Word && (has_signs || !text.contains('-') && terms::parts(text).nth(1).is_some())
    };
    query.wants.is_empty() || query.is_keywords && (!query.phrases.is_empty() || query.wants.iter().all(is_name))
}

pub fn fuse(library: &Library, query: &mut Query, meaning: &Meaning, options: &SearchOptions) -> Result<Vec<Hit>> {
    let limit = options.limit.unwrap_or(DEFAULT_LIMIT);
    let Matches { mut hits, worth } =
        by_words(library, query, &SearchOptions { limit: Some(limit.max(DEPTH)), ..options.clone() })?;
    let allowed = (!options.filter.is_empty()).then(|| library.document_ids(&options.filter)).transpose()?;
    let allowed: Option<HashSet<u32>> = allowed.map(HashSet::from_iter);
    let matched: HashSet<String> = hits.iter().map(|hit| hit.session.id.clone()).collect();
    let is_allowed = |document| allowed.as_ref().is_none_or(|allowed| allowed.contains(&document));
    let nearest = meaning.nearest(library, limit, is_allowed, |id| matched.contains(id))?;

    let catalog = Catalog::of(library)?;
    let gain = |near: &Near| {
        let factor = catalog.slot(near.document).map_or(1.0, |slot| rank::factor(query, &catalog.documents[slot]));
        MEANING_WEIGHT * f64::from(near.similarity.max(0.0) * factor)
    };
    let by_session: HashMap<&str, &Near> = nearest.iter().map(|near| (&*near.session_id, near)).collect();
    // A hit that has no vectors, being new or archived, is taken to be as near as the best few others are.
    let known: Vec<f64> = hits.iter().filter_map(|hit| Some(gain(by_session.get(&*hit.session.id)?))).take(3).collect();
    let usual = known.iter().sum::<f64>() / known.len().max(1) as f64;
    // Having all of a few keywords comes before any likeness.
    let whole = query.is_keywords.then(|| nearest.iter().map(gain).fold(0.0, f64::max));
    for hit in &mut hits {
        let near = by_session.get(&*hit.session.id).copied();
        let trust = near.map_or(1.0, |near| f64::from(near.similarity / SURE_SIMILARITY).max(hit.coverage).min(1.0));
        let gain = whole.filter(|_| hit.coverage == 1.0).or(near.map(gain)).unwrap_or(usual);
        hit.score = trust * hit.score / f64::from(worth) + gain;
    }

    let is_new = |near: &&Near| near.similarity >= LEAST_SIMILARITY && !matched.contains(&near.session_id);
    for near in nearest.iter().filter(is_new).filter(|_| query.phrases.is_empty()) {
        hits.extend(library.session(&near.session_id)?.map(|session| Hit {
            session,
            seq: near.seq,
            role: None,
            snippet: String::new(),
            matches: Vec::new(),
            score: gain(near),
            coverage: 0.0,
            via_semantic: true,
        }));
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    hits.truncate(limit);
    for hit in hits.iter_mut().filter(|hit| hit.coverage < TELLING_COVERAGE && query.phrases.is_empty()) {
        let near = by_session.get(&*hit.session.id).filter(|near| near.similarity >= LEAST_SIMILARITY);
        if let Some(near) = near.filter(|near| hit.via_semantic || near.seq != hit.seq) {
            show(library, near, hit)?;
        }
    }
    Ok(hits)
}

fn show(library: &Library, near: &Near, hit: &mut Hit) -> Result<()> {
    let Some(message) = library.messages_until(&near.session_id, near.seq, 1)?.pop() else { return Ok(()) };
    let content = redact(&message.content);
    let start = content.floor_char_boundary(near.start);
    let lead = if content[..start].trim().is_empty() { "" } else { "…" };
    hit.snippet = lead.to_owned() + &Marker::new(&[], Vec::new()).snippet(&content[start..]).text;
    (hit.seq, hit.role) = (message.seq, (message.role != Role::System).then_some(message.role));
    hit.matches.clear();
    Ok(())
}
