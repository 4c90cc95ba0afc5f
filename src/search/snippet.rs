//! The part of a message to show, and where the query's words are in it.

use std::ops::Range;

use super::query::Form;
use super::units::Unit;
use crate::text::terms::{self, Piece};
use crate::text::{one_line, utf16_len};

/// In bytes, which gives Chinese about as much meaning as English.
const LENGTH: usize = 240;
const LEAD: usize = 60;
/// Room for a small word or two between neighbours.
const NEIGHBOUR_GAP: usize = 12;
const CLOSENESS_WEIGHT: f32 = 0.2;

pub struct Snippet {
    pub text: String,
    /// In UTF-16 units.
    pub matches: Vec<Range<usize>>,
    /// What the query's words gain by standing together in it.
    pub closeness: f32,
}

pub struct Marker<'a> {
    /// Each with the number of its unit.
    words: Vec<(&'a str, usize)>,
    runs: Vec<(&'a str, usize)>,
    /// Longer names that start so are matches too.
    name_starts: Vec<(String, usize)>,
    /// What each unit is worth: the rarer, the more.
    worth: Vec<f32>,
}

impl<'a> Marker<'a> {
    pub fn new(units: &'a [Unit], worth: Vec<f32>) -> Self {
        let mut marker = Self { words: Vec::new(), runs: Vec::new(), name_starts: Vec::new(), worth };
        for (number, unit) in units.iter().enumerate().filter(|(_, unit)| !unit.postings.is_empty()) {
            let list = if unit.want.form == Form::Word { &mut marker.words } else { &mut marker.runs };
            list.extend(unit.terms.iter().map(|term| (term.as_str(), number)));
            if terms::parts(&unit.want.text).nth(1).is_some() {
                marker.name_starts.push((terms::fold(&unit.want.text), number));
            }
        }
        marker
    }

    pub fn snippet(&self, text: &str) -> Snippet {
        let found = self.find(text);
        let (dense, anchor) = self.densest(&found);
        let window = window(text, anchor);
        let (mut snippet, mut matches) = (String::new(), Vec::<Range<usize>>::new());
        if window.start > 0 {
            snippet.push('…');
        }
        let mut at = window.start;
        for (span, _) in found.iter().filter(|(span, _)| window.contains(&span.start)) {
            let span = span.start.max(at)..span.end.clamp(at, window.end);
            push_collapsed(&mut snippet, &text[at..span.start]);
            let start = utf16_len(&snippet);
            snippet.push_str(&text[span.clone()]);
            let joined = matches.pop_if(|last| last.end == start);
            matches.push(joined.map_or(start, |last| last.start)..utf16_len(&snippet));
            at = span.end;
        }
        push_collapsed(&mut snippet, text[at..window.end].trim_end());
        if window.end < text.len() {
            snippet.push('…');
        }
        let closeness = CLOSENESS_WEIGHT * (dense + self.adjacency(&found));
        Snippet { text: snippet, matches, closeness }
    }

    /// The byte range and unit of every match, in order.
    fn find(&self, text: &str) -> Vec<(Range<usize>, usize)> {
        let mut found = Vec::new();
        for &(run, unit) in &self.runs {
            found.extend(text.match_indices(run).map(|(at, _)| (at..at + run.len(), unit)));
        }
        for (at, piece) in terms::pieces(text).take_while(|_| !self.words.is_empty()) {
            let Piece::Word(word) = piece else { continue };
            let is_plain = word.bytes().all(|byte| byte.is_ascii_lowercase());
            let whole =
                (!is_plain).then(|| self.unit_of(word, terms::whole).or_else(|| self.unit_of_name(word))).flatten();
            if let Some(unit) = whole {
                found.push((at..at + word.len(), unit));
            } else if is_plain {
                found.extend(self.unit_of(word, terms::stem).map(|unit| (at..at + word.len(), unit)));
            } else {
                let parts = terms::parts(word).map(|(offset, part)| (at + offset, part));
                found.extend(
                    parts.filter_map(|(at, part)| Some((at..at + part.len(), self.unit_of(part, terms::stem)?))),
                );
            }
        }
        found.sort_by_key(|(span, _)| span.start);
        found
    }

    fn unit_of(&self, word: &str, term_of: fn(&str) -> String) -> Option<usize> {
        // Stemming is the slow part, and it changes only the end of a regular word.
        let initial = word.bytes().next().filter(u8::is_ascii).map(|byte| byte.to_ascii_lowercase());
        if initial.is_some() && self.words.iter().all(|(term, _)| term.bytes().next() != initial) {
            return None;
        }
        let lowered = word.starts_with(|c: char| c.is_ascii_uppercase()).then(|| word.to_ascii_lowercase());
        let base = terms::base_form(lowered.as_deref().unwrap_or(word)).as_bytes();
        let may_match = |term: &str| {
            let letters = base.iter().take_while(|byte| byte.is_ascii_alphabetic());
            letters.zip(term.bytes()).take(term.len().saturating_sub(2).max(1)).all(|(a, b)| a.eq_ignore_ascii_case(&b))
        };
        let term = self.words.iter().any(|(term, _)| may_match(term)).then(|| term_of(word))?;
        self.words.iter().find(|(known, _)| *known == term).map(|(_, unit)| *unit)
    }

    fn unit_of_name(&self, word: &str) -> Option<usize> {
        let starts_so = |start: &str| word.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
        self.name_starts.iter().find(|(start, _)| starts_so(start)).map(|(_, unit)| *unit)
    }

    /// The worth of the neighbours in the query that are neighbours in the text too.
    fn adjacency(&self, found: &[(Range<usize>, usize)]) -> f32 {
        let mut is_joined = vec![false; self.worth.len()];
        for pair in found.windows(2) {
            let ((first, a), (second, b)) = (&pair[0], &pair[1]);
            if a.abs_diff(*b) == 1 && second.start <= first.end + NEIGHBOUR_GAP {
                (is_joined[*a], is_joined[*b]) = (true, true);
            }
        }
        self.worth.iter().zip(is_joined).filter(|(_, is_joined)| *is_joined).map(|(worth, _)| worth).sum()
    }

    /// The worth and start of the stretch whose distinct units are worth most.
    fn densest(&self, found: &[(Range<usize>, usize)]) -> (f32, usize) {
        let (mut counts, mut worth, mut end) = (vec![0u32; self.worth.len()], 0.0, 0);
        let mut best = (0.0, 0);
        for (span, leaving) in found {
            while let Some((_, unit)) = found.get(end).filter(|(next, _)| next.start < span.start + LENGTH - LEAD) {
                worth += if counts[*unit] == 0 { self.worth[*unit] } else { 0.0 };
                counts[*unit] += 1;
                end += 1;
            }
            if worth > best.0 + 1e-4 {
                best = (worth, span.start);
            }
            counts[*leaving] -= 1;
            worth -= if counts[*leaving] == 0 { self.worth[*leaving] } else { 0.0 };
        }
        best
    }
}

/// About [`LENGTH`] bytes around `anchor`, from and to a break between words where there is one near.
fn window(text: &str, anchor: usize) -> Range<usize> {
    let is_break = |c: char| c.is_whitespace() || "，。；！？".contains(c);
    let mut start = text.floor_char_boundary(anchor.saturating_sub(LEAD).min(text.len().saturating_sub(LENGTH)));
    if start > 0 {
        start = text[start..anchor].split_once(is_break).map_or(start, |(_, after)| anchor - after.len());
    }
    let end = text.floor_char_boundary((start + LENGTH).max(anchor + LENGTH - LEAD));
    let last_break = text[anchor..end].rfind(is_break).filter(|at| end < text.len() && anchor + at + 30 > end);
    start..last_break.map_or(end, |at| anchor + at)
}

fn push_collapsed(snippet: &mut String, text: &str) {
    let is_gap = |c: char| c.is_whitespace() || c.is_control();
    if text.starts_with(is_gap) && !snippet.is_empty() {
        snippet.push(' ');
    }
    let words = one_line(text);
    snippet.push_str(&words);
    if text.ends_with(is_gap) && !words.is_empty() {
        snippet.push(' ');
    }
}
