//! Scoring sessions: BM25 over the whole conversation, plus BM25 over its best run of three messages, where a
//! question and its answer tend to sit. A date in the query then raises the sessions near it.

use std::cmp::Ordering;
use std::ops::Range;

use super::catalog::Catalog;
use super::query::Query;
use super::units::Unit;
use crate::index::passage_length;
use crate::library::Document;

/// BM25's `k1`, and its `b` for sessions and for windows.
const SATURATION: f32 = 1.2;
const SESSION_LENGTH_PENALTY: f32 = 0.75;
const WINDOW_LENGTH_PENALTY: f32 = 0.6;
/// In a window, a word's rarity among messages counts this much, and its rarity among sessions the rest.
const MESSAGE_RARITY_SHARE: f32 = 0.7;
const DATE_BOOST: f32 = 3.0;
const SUBAGENT_FACTOR: f32 = 0.8;
/// The fewest sessions, beyond those asked for, whose windows are scored.
const SHORTLIST: usize = 40;

fn rarity(having: usize, all: f32) -> f32 {
    (1.0 + ((all - having as f32).max(0.0) + 0.5) / (having as f32 + 0.5)).ln()
}

fn saturated(count: f32, relative_length: f32, penalty: f32) -> f32 {
    count * (SATURATION + 1.0) / (count + SATURATION * (1.0 - penalty + penalty * relative_length))
}

#[derive(Clone, Copy, Debug)]
pub struct Ranked {
    pub document: u32,
    /// The passage that matches best.
    pub passage: u32,
    pub score: f32,
    pub coverage: f32,
    /// What its date and kind multiply a score by.
    pub factor: f32,
    slot: usize,
}

pub struct Ranking<'a> {
    catalog: &'a Catalog,
    query: &'a Query,
    units: &'a [Unit],
    /// What each unit is worth within a few messages.
    pub weights: Vec<f32>,
    /// Scored on their whole text only.
    candidates: Vec<Ranked>,
}

#[derive(Clone, Copy, Default)]
struct Tally {
    score: f32,
    required: u16,
    in_phrases: u16,
}

impl<'a> Ranking<'a> {
    pub fn new(catalog: &'a Catalog, query: &'a Query, units: &'a [Unit], allowed: Option<Vec<u32>>) -> Self {
        let (mut tallies, mut whole, mut weights) =
            (vec![Tally::default(); catalog.len()], Tally::default(), Vec::new());
        let sessions = catalog.len() as f32;
        for unit in units {
            let note = |tally: &mut Tally| {
                tally.required += u16::from(!unit.want.is_optional);
                tally.in_phrases += u16::from(unit.want.phrase.is_some());
            };
            let weight = unit.want.weight * rarity(unit.by_document().count(), sessions);
            for postings in unit.by_document() {
                let Some(slot) = catalog.slot(postings[0].document) else { continue };
                let count = postings.iter().map(|posting| posting.count as f32).sum();
                let length = catalog.documents[slot].length as f32 * sessions / catalog.length;
                tallies[slot].score += weight * saturated(count, length, SESSION_LENGTH_PENALTY);
                note(&mut tallies[slot]);
            }
            note(&mut whole);
            let among_messages = unit.want.weight * rarity(unit.postings.len(), catalog.passages);
            weights.push(MESSAGE_RARITY_SHARE * among_messages + (1.0 - MESSAGE_RARITY_SHARE) * weight);
        }

        let candidate = |slot: usize| {
            let (tally, document) = (tallies[slot], &catalog.documents[slot]);
            let is_match = tally.score > 0.0 && (tally.required > 0 || whole.required == 0);
            (is_match && tally.in_phrases == whole.in_phrases).then(|| {
                let factor = factor(query, document);
                let coverage = f32::from(tally.required.max(1)) / f32::from(whole.required.max(1));
                Ranked { document: document.id, passage: 0, score: tally.score * factor, coverage, factor, slot }
            })
        };
        let mut candidates: Vec<Ranked> = match allowed {
            Some(ids) => ids.into_iter().filter_map(|id| candidate(catalog.slot(id)?)).collect(),
            None => (0..catalog.len()).filter_map(candidate).collect(),
        };
        if query.is_keywords && candidates.iter().any(|candidate| candidate.coverage == 1.0) {
            candidates.retain(|candidate| candidate.coverage == 1.0);
        }
        Self { catalog, query, units, weights, candidates }
    }

    /// At least the best `count`, best first.
    pub fn best(mut self, count: usize) -> Vec<Ranked> {
        // Common words are in every long conversation, and then only the windows tell sessions apart.
        let mut best = self.take_best(count.saturating_add(SHORTLIST.max(self.candidates.len() / 4)));
        let mut scratch = Default::default();
        for ranked in &mut best {
            let (passage, score) = self.best_window(&self.catalog.documents[ranked.slot], &mut scratch);
            (ranked.passage, ranked.score) = (passage as u32, ranked.score + score * ranked.factor);
        }
        self.ordered(best)
    }

    /// The best `count` by their whole text alone, best first.
    pub fn best_as_wholes(mut self, count: usize) -> Vec<Ranked> {
        let best = self.take_best(count);
        self.ordered(best)
    }

    fn take_best(&mut self, count: usize) -> Vec<Ranked> {
        let mut best = std::mem::take(&mut self.candidates);
        if best.len() > count {
            best.select_nth_unstable_by(count, |a, b| self.compare(a, b));
            best.truncate(count);
        }
        best
    }

    fn ordered(&self, mut ranked: Vec<Ranked>) -> Vec<Ranked> {
        ranked.sort_unstable_by(|a, b| self.compare(a, b));
        ranked
    }

    /// Of two equal matches the newer wins.
    fn compare(&self, a: &Ranked, b: &Ranked) -> Ordering {
        let age = |it: &Ranked| (self.catalog.documents[it.slot].last_ms, it.slot);
        let by_score = if self.query.is_path { Ordering::Equal } else { b.score.total_cmp(&a.score) };
        by_score.then_with(|| age(b).cmp(&age(a)))
    }

    /// The best single passage in the document's best window, and that window's score.
    fn best_window(&self, document: &Document, scratch: &mut [Vec<f32>; 3]) -> (usize, f32) {
        let size = document.lengths.len().max(1);
        for scores in scratch.iter_mut() {
            scores.clear();
            scores.resize(size, 0.0);
        }
        let [windows, singles, counts] = scratch;
        let mean = self.catalog.length / self.catalog.passages;
        let length = |passage: usize| passage_length(document.lengths[passage]) / mean;
        // The header is no neighbour of the first message.
        let around = |passage: usize| if passage == 0 { 0..1 } else { (passage - 1).max(1)..(passage + 2).min(size) };
        for (unit, weight) in self.units.iter().zip(&self.weights) {
            let postings = unit.within(document.id).iter().map(|it| (it.passage as usize, it.count as f32));
            let postings = postings.filter(|(passage, _)| *passage < document.lengths.len());
            for (passage, count) in postings.clone() {
                singles[passage] += weight * saturated(count, length(passage), WINDOW_LENGTH_PENALTY);
                around(passage).for_each(|centre| counts[centre] += count);
            }
            for centre in postings.flat_map(|(passage, _)| around(passage)) {
                let count = std::mem::take(&mut counts[centre]);
                if count > 0.0 {
                    let relative = around(centre).map(length).sum::<f32>() / around(centre).len() as f32;
                    windows[centre] += weight * saturated(count, relative, WINDOW_LENGTH_PENALTY);
                }
            }
        }
        let first_best = |range: Range<usize>, scores: &[f32]| {
            range.reduce(|best, next| if scores[next] > scores[best] { next } else { best }).unwrap_or_default()
        };
        // A title or a touched path is short, and so scores well; but a message with as much of the query says more.
        let centre = if size > 1 { first_best(1..size, windows) } else { 0 };
        let shown = if 2.0 * windows[centre] < windows[0] { 0 } else { first_best(around(centre), singles) };
        (shown, windows[centre].max(windows[0]))
    }
}

/// What a session's date and kind multiply its score by.
pub fn factor(query: &Query, document: &Document) -> f32 {
    let closeness = query.period.map_or(0.0, |period| period.closeness(document.first_ms, document.last_ms));
    (1.0 + DATE_BOOST * closeness) * if document.is_subagent { SUBAGENT_FACTOR } else { 1.0 }
}
