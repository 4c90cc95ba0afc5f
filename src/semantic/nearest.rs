//! The sessions nearest to a query: roughly by the signs of every passage, then closely for the few that lead.

use std::cmp::Reverse;

use super::engine::Engine;
use super::vector::{SignTable, similarity};
use super::{Model, passages};
use crate::library::Library;
use crate::project::Places;
use crate::{Error, Result};

/// A longer query makes several points, so its sentences are compared too.
const PART_BYTES: usize = 160;
const QUERY_BYTES: usize = 2048;
/// How many sessions beyond those asked for, and how many passages of each, are compared closely.
const SHORTLIST: usize = 60;
const PASSAGES_EACH: usize = 4;

/// What a query means.
pub struct Meaning {
    model_id: String,
    whole: Vec<f32>,
    parts: Vec<Vec<f32>>,
}

/// A session's nearest passage.
pub struct Near {
    pub session_id: String,
    pub document: u32,
    /// Near 0 for unrelated texts, and 1 for the same.
    pub similarity: f32,
    /// The message, and the byte in it, to show it from.
    pub seq: i64,
    pub start: usize,
}

struct Rough {
    session_id: String,
    document: u32,
    /// The scores and numbers of its best passages, best first.
    leaders: Vec<(i32, u32)>,
}

impl Meaning {
    pub fn of(places: &Places, model: &Model, query: &str) -> Result<Self> {
        let query = query[..query.floor_char_boundary(QUERY_BYTES)].trim();
        let parts = passages::pieces(query, PART_BYTES).map(|(_, part)| part).filter(|part| *part != query);
        let texts: Vec<&str> = parts.chain([query]).collect();
        Engine::with(places, model, |engine| {
            let mut parts = engine.embed(&texts)?;
            Ok(Self { model_id: engine.model_id.clone(), whole: parts.pop().unwrap_or_default(), parts })
        })
    }

    /// At least the `count` nearest of the `allowed` documents, and those of `also` that have vectors, in no order.
    pub fn nearest(
        &self,
        library: &Library,
        count: usize,
        allowed: impl Fn(u32) -> bool,
        also: impl Fn(&str) -> bool,
    ) -> Result<Vec<Near>> {
        if library.vector_model()?.as_ref() != Some(&self.model_id) {
            return Err(Error::Semantic(
                "this model has embedded nothing here yet; run `srelay semantic index`".into(),
            ));
        }
        let (table, mut sessions) = (SignTable::new(&self.whole), Vec::new());
        library.scan_signs(|session_id, document, signs| {
            if allowed(document) {
                sessions.push(Rough { session_id: session_id.to_owned(), document, leaders: leaders(&table, signs) });
            }
        })?;
        sessions.sort_unstable_by_key(|rough| Reverse((rough.leaders.first().copied(), rough.document)));
        let is_wanted =
            |(place, rough): &(usize, &Rough)| *place < count.saturating_add(SHORTLIST) || also(&rough.session_id);
        let wanted = sessions.iter().enumerate().filter(is_wanted);
        wanted.filter_map(|(_, rough)| self.closely(library, rough).transpose()).collect()
    }

    fn closely(&self, library: &Library, rough: &Rough) -> Result<Option<Near>> {
        let mut passages = Vec::new();
        for (_, number) in &rough.leaders {
            let passage = library.passage(&rough.session_id, *number)?;
            passages.extend(passage.map(|passage| (self.similarity(&passage.vector), passage)));
        }
        Ok(passages.into_iter().max_by(|a, b| a.0.total_cmp(&b.0)).map(|(similarity, passage)| Near {
            session_id: rough.session_id.clone(),
            document: rough.document,
            similarity,
            seq: passage.seq,
            start: passage.start as usize,
        }))
    }

    fn similarity(&self, stored: &[u8]) -> f32 {
        let whole = similarity(&self.whole, stored);
        let best_part = self.parts.iter().map(|part| similarity(part, stored)).reduce(f32::max);
        best_part.map_or(whole, |part| whole.midpoint(part))
    }
}

fn leaders(table: &SignTable, signs: &[u8]) -> Vec<(i32, u32)> {
    let mut leaders = Vec::with_capacity(PASSAGES_EACH + 1);
    for scored in table.scores(signs).zip(0..) {
        if leaders.get(PASSAGES_EACH - 1).is_none_or(|last| scored > *last) {
            leaders.insert(leaders.partition_point(|leader| *leader > scored), scored);
            leaders.truncate(PASSAGES_EACH);
        }
    }
    leaders
}
