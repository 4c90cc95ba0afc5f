//! Scoring sessions: BM25 over the whole conversation, plus BM25 over its best run of three messages, where a
//! question and its answer tend to sit. A date in the query then raises the sessions near it.

use std::sync::Arc;

use super::query::Query;
use super::units::Unit;
use crate::Result;
use crate::index::passage_length;
use crate::library::{Document, Library};

pub fn knob(name: &str, default: f32) -> f32 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

const SUBAGENT_FACTOR: f32 = 0.8;
/// How many sessions, beyond those asked for, get the costlier second look.
const SHORTLIST: usize = 40;

/// Every live document.
pub struct Catalog {
    documents: Vec<Document>,
    /// For each id from the first document's on: its position in `documents` plus one, or 0.
    slots: Vec<u32>,
    mean_length: f32,
    passages: f32,
}

impl Catalog {
    pub fn of(library: &Library) -> Result<Arc<Self>> {
        library.cached(|_| true, || Ok(Self::new(library.documents()?)))
    }

    fn new(documents: Vec<Document>) -> Self {
        let (first, last) = (documents.first().map_or(0, |it| it.id), documents.last().map_or(0, |it| it.id));
        let mut slots = vec![0; (last - first) as usize + 1];
        (1..).zip(&documents).for_each(|(slot, document)| slots[(document.id - first) as usize] = slot);
        let length: f32 = documents.iter().map(|document| document.length as f32).sum();
        let passages =
            documents.iter().map(|document| document.lengths.len().saturating_sub(1).max(1)).sum::<usize>() as f32;
        Self { mean_length: (length / documents.len() as f32).max(1.0), passages, documents, slots }
    }

    pub fn len(&self) -> usize {
        self.documents.len()
    }

    pub fn slot(&self, id: u32) -> Option<usize> {
        let slot = self.slots.get(id.checked_sub(self.documents.first()?.id)? as usize)?;
        (*slot as usize).checked_sub(1)
    }

    /// How rare a thing is that this many sessions have.
    pub fn rarity(&self, sessions: usize) -> f32 {
        rarity(sessions as f32, self.len() as f32)
    }
}

fn rarity(having: f32, all: f32) -> f32 {
    (1.0 + ((all - having).max(0.0) + 0.5) / (having + 0.5)).ln()
}

fn saturated(count: f32, relative_length: f32, k: f32, b: f32) -> f32 {
    count * (k + 1.0) / (count + k * (1.0 - b + b * relative_length))
}

#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    pub document: u32,
    /// The passage that matches best.
    pub passage: u32,
    pub score: f32,
    pub coverage: f32,
    last_ms: i64,
}

pub struct Ranking<'a> {
    catalog: &'a Catalog,
    query: &'a Query,
    units: &'a [Unit],
    /// Scored on their whole text only.
    candidates: Vec<Ranked>,
}

impl<'a> Ranking<'a> {
    pub fn new(catalog: &'a Catalog, query: &'a Query, units: &'a [Unit], allowed: Option<Vec<u32>>) -> Self {
        #[derive(Clone, Copy, Default)]
        struct Tally {
            score: f32,
            required: u16,
            in_phrases: u16,
        }
        let mut tallies = vec![Tally::default(); catalog.len()];
        let (k, b) = (knob("K", 1.2), knob("B", 0.75));
        for unit in units {
            let weight = unit.want.weight * catalog.rarity(unit.by_document().count());
            for postings in unit.by_document() {
                let Some(slot) = catalog.slot(postings[0].document) else { continue };
                let count: f32 = postings.iter().map(|posting| posting.count as f32).sum();
                let tally = &mut tallies[slot];
                tally.score +=
                    weight * saturated(count, catalog.documents[slot].length as f32 / catalog.mean_length, k, b);
                tally.required += u16::from(!unit.want.is_optional);
                tally.in_phrases += u16::from(unit.want.phrase.is_some());
            }
        }
        let required = units.iter().filter(|unit| !unit.want.is_optional).count();
        let in_phrases = units.iter().filter(|unit| unit.want.phrase.is_some()).count();
        let slots: Vec<usize> = match allowed {
            Some(ids) => ids.into_iter().filter_map(|id| catalog.slot(id)).collect(),
            None => (0..catalog.len()).collect(),
        };
        let has_match = |tally: &Tally| tally.score > 0.0 && (tally.required > 0 || required == 0);
        let mut candidates: Vec<Ranked> = (slots.into_iter().map(|slot| (&catalog.documents[slot], &tallies[slot])))
            .filter(|(_, tally)| has_match(tally) && usize::from(tally.in_phrases) == in_phrases)
            .map(|(document, tally)| Ranked {
                document: document.id,
                passage: 0,
                score: tally.score * factor(query, document),
                coverage: if required == 0 { 1.0 } else { f32::from(tally.required) / required as f32 },
                last_ms: document.last_ms,
            })
            .collect();
        if query.is_keywords && candidates.iter().any(|candidate| candidate.coverage == 1.0) {
            candidates.retain(|candidate| candidate.coverage == 1.0);
        }
        Self { catalog, query, units, candidates }
    }

    /// At least the best `count`, best first. Of two equal matches the newer wins.
    pub fn best(mut self, count: usize) -> Vec<Ranked> {
        let order = |a: &Ranked, b: &Ranked| {
            b.score.total_cmp(&a.score).then((b.last_ms, b.document).cmp(&(a.last_ms, a.document)))
        };
        let mut best = std::mem::take(&mut self.candidates);
        // Common words are in every long conversation, and then only the second look tells sessions apart.
        let shortlist = count.saturating_add(SHORTLIST.max(best.len() / 4));
        if best.len() > shortlist {
            best.select_nth_unstable_by(shortlist, order);
            best.truncate(shortlist);
        }
        let weights: Vec<f32> = (self.units.iter())
            .map(|unit| {
                let mix = knob("MIX", 0.5);
                unit.want.weight
                    * (mix * rarity(unit.postings.len() as f32, self.catalog.passages)
                        + (1.0 - mix) * self.catalog.rarity(unit.by_document().count()))
            })
            .collect();
        let mut scratch = Scratch::default();
        let ww = knob("WW", 1.0);
        for ranked in &mut best {
            let Some(document) = self.catalog.slot(ranked.document).map(|slot| &self.catalog.documents[slot]) else {
                continue;
            };
            let (passage, score) = self.best_window(document, &weights, &mut scratch);
            (ranked.passage, ranked.score) = (passage, ranked.score + ww * score * factor(self.query, document));
        }
        best.sort_unstable_by(order);
        if self.query.newest_first {
            best.sort_by_key(|ranked| std::cmp::Reverse(ranked.last_ms));
        }
        best
    }

    /// The score of the document's best window, and the best single passage in that window.
    fn best_window(&self, document: &Document, weights: &[f32], scratch: &mut Scratch) -> (u32, f32) {
        let size = document.lengths.len();
        let Scratch { windows, singles, counts } = scratch;
        for scores in [&mut *windows, &mut *singles, &mut *counts] {
            scores.clear();
            scores.resize(size, 0.0);
        }
        let (k, b, side, sw) = (knob("WK", 1.2), knob("WB", 0.3), knob("SIDE", 1.0), knob("SW", 0.0));
        let mean = self.catalog.mean_length * self.catalog.len() as f32 / self.catalog.passages;
        let length = |passage: usize| passage_length(document.lengths[passage]) / mean;
        // The header is no neighbour of the first message.
        let around = |passage: usize| if passage == 0 { 0..1 } else { (passage - 1).max(1)..(passage + 2).min(size) };
        for (unit, weight) in self.units.iter().zip(weights) {
            let postings = unit.within(document.id);
            let passages =
                || postings.iter().map(|it| (it.passage as usize, it.count as f32)).filter(|(at, _)| *at < size);
            for (passage, count) in passages() {
                singles[passage] += weight * saturated(count, length(passage), k, b);
                around(passage)
                    .for_each(|centre| counts[centre] += if centre == passage { count } else { side * count });
            }
            for centre in passages().flat_map(|(passage, _)| around(passage)) {
                let count = std::mem::take(&mut counts[centre]);
                if count > 0.0 {
                    let relative = around(centre).map(length).sum::<f32>() / around(centre).len() as f32;
                    windows[centre] += weight * saturated(count, relative, k, b);
                }
            }
        }
        // Of equals the first, and a message rather than the header.
        let top = |range: std::ops::Range<usize>, score: &dyn Fn(usize) -> f32| {
            range.rev().max_by(|&a, &b| score(a).total_cmp(&score(b)).then((a > 0).cmp(&(b > 0)))).unwrap_or_default()
        };
        let total = |centre: usize| windows[centre] + sw * singles[centre];
        let centre = top(0..size, &total);
        if size == 0 { (0, 0.0) } else { (top(around(centre), &|passage| singles[passage]) as u32, total(centre)) }
    }
}

#[derive(Default)]
struct Scratch {
    windows: Vec<f32>,
    singles: Vec<f32>,
    counts: Vec<f32>,
}

fn factor(query: &Query, document: &Document) -> f32 {
    let closeness = query.period.map_or(0.0, |period| period.closeness(document.first_ms, document.last_ms));
    (1.0 + knob("DATE", 1.0) * closeness) * if document.is_subagent { SUBAGENT_FACTOR } else { 1.0 }
}
