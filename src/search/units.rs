//! Looking a query's wants up in the index.

use super::catalog::Catalog;
use super::query::{Form, Query, Want};
use crate::Result;
use crate::index::{Index, Posting};
use crate::text::terms::{self, PathSteps};

/// Shorter words are one letter away from too many others.
const SHORTEST_TYPO: usize = 5;
const LONGEST_TYPO: usize = 30;
const MOST_TYPOS: usize = 3;
/// A correction that is in more sessions than this is no rare word.
const RARE_SESSIONS: usize = 20;
const CORRECTION_WEIGHT: f32 = 0.5;

/// One thing that a session can have or lack.
pub struct Unit {
    pub want: Want,
    /// In live documents only.
    pub postings: Vec<Posting>,
    /// What to mark in a snippet.
    pub terms: Vec<String>,
}

impl Unit {
    /// The postings of one document.
    pub fn within(&self, document: u32) -> &[Posting] {
        let from = &self.postings[self.postings.partition_point(|posting| posting.document < document)..];
        &from[..from.partition_point(|posting| posting.document == document)]
    }

    pub fn by_document(&self) -> impl Iterator<Item = &[Posting]> {
        self.postings.chunk_by(|a, b| a.document == b.document)
    }
}

pub fn look_up(index: &Index, catalog: &Catalog, query: &Query) -> Result<Vec<Unit>> {
    let lookup = Lookup { index, catalog, is_path: query.is_path };
    if let Some(step) = query.phrases.first().filter(|_| query.is_path).and_then(|path| PathSteps::last_in(path)) {
        return lookup.by_step(&query.wants, &step);
    }
    let mut units = Vec::new();
    for want in &query.wants {
        match want.form {
            Form::Word => lookup.word(want, &mut units)?,
            Form::Pair => units.push(lookup.term(want, want.text.clone())?),
            Form::Character => {
                units.push(lookup.unit(
                    want,
                    index.postings_with_prefix(&want.text, |_| true)?,
                    vec![want.text.clone()],
                ));
            }
        }
    }
    let is_unknown =
        |unit: &&mut Unit| unit.postings.is_empty() && unit.want.phrase.is_none() && !unit.want.is_optional;
    for unit in units.iter_mut().filter(is_unknown).take(MOST_TYPOS) {
        if let Some(corrected) = lookup.corrected(&unit.want)? {
            *unit = corrected;
        }
    }
    Ok(units)
}

/// Each want only as it stands, not by its parts or corrected, and with one posting a document.
pub fn look_up_totals(index: &Index, catalog: &Catalog, wants: &[Want]) -> Result<Vec<Unit>> {
    let lookup = Lookup { index, catalog, is_path: false };
    wants.iter().map(|want| Ok(lookup.unit(want, index.totals(&want.whole_term())?, Vec::new()))).collect()
}

struct Lookup<'a> {
    index: &'a Index<'a>,
    catalog: &'a Catalog,
    is_path: bool,
}

impl Lookup<'_> {
    fn unit(&self, want: &Want, mut postings: Vec<Posting>, terms: Vec<String>) -> Unit {
        postings.retain(|posting| self.catalog.slot(posting.document).is_some());
        Unit { want: want.clone(), postings, terms }
    }

    fn term(&self, want: &Want, term: String) -> Result<Unit> {
        Ok(self.unit(want, self.index.postings(&term)?, vec![term]))
    }

    /// A word of several parts is found by all of them in one message, and counts extra where it stands whole.
    fn word(&self, want: &Want, units: &mut Vec<Unit>) -> Result<()> {
        let word = want.text.as_str();
        let mut parts = terms::word_terms(word);
        let Some(whole) = parts.pop() else { return Ok(()) };
        let is_name = !parts.is_empty() && word.chars().all(char::is_alphanumeric) && want.phrase.is_none();
        let exact = if is_name {
            let spelled = terms::fold(word);
            let starts_so = |term: &[u8]| term == whole.as_bytes() || term.starts_with(spelled.as_bytes());
            self.unit(want, self.index.postings_with_prefix(&whole, starts_so)?, vec![whole, spelled])
        } else {
            self.term(want, whole)?
        };
        // `getUser`, `--force` and `C++` mean just that, if anything was ever called so.
        let is_settled =
            !exact.postings.is_empty() && (is_name || self.is_path || parts.len() == 1) || word.ends_with(['+', '#']);
        if parts.is_empty() || is_settled {
            units.push(exact);
            return Ok(());
        }
        let mut together = self.index.postings(&parts[0])?;
        for part in &parts[1..] {
            if !together.is_empty() {
                together = in_both(together, &self.index.postings(part)?);
            }
        }
        let stands_whole = !exact.postings.is_empty();
        together.extend(&exact.postings);
        together.sort_by_key(Posting::place);
        together.dedup_by_key(|posting| posting.place());
        units.push(self.unit(want, together, parts));
        if stands_whole {
            units.push(Unit { want: Want { is_optional: true, phrase: None, ..exact.want }, ..exact });
        }
        Ok(())
    }

    /// A path's words are in most sessions, and its last step in few. So each word is taken to be wherever that step
    /// is, until the text has been checked.
    fn by_step(&self, wants: &[Want], step: &str) -> Result<Vec<Unit>> {
        let postings = self.index.postings(step)?;
        let unit = |want: &Want| {
            let mut terms =
                if want.form == Form::Word { terms::word_terms(&want.text) } else { vec![want.text.clone()] };
            self.unit(want, postings.clone(), terms.pop().into_iter().collect())
        };
        Ok(wants.iter().map(unit).collect())
    }

    /// The rare word that is one letter away, if there is one.
    fn corrected(&self, want: &Want) -> Result<Option<Unit>> {
        let word = want.text.to_ascii_lowercase().into_bytes();
        if !(SHORTEST_TYPO..=LONGEST_TYPO).contains(&word.len()) || !word.iter().all(u8::is_ascii_lowercase) {
            return Ok(None);
        }
        let mut variants = Vec::new();
        for at in 0..=word.len() {
            let (head, tail) = word.split_at(at);
            let after = tail.get(1..).unwrap_or_default();
            variants.push([head, after].concat());
            variants
                .extend((b'a'..=b'z').flat_map(|letter| [tail, after].map(|rest| [head, &[letter], rest].concat())));
            if let [first, second, rest @ ..] = tail {
                variants.push([head, &[*second, *first], rest].concat());
            }
        }
        let mut stems: Vec<String> =
            variants.iter().map(|variant| terms::stem(&String::from_utf8_lossy(variant))).collect();
        // A variant that only matches by shedding a made-up ending is another word, not a correction.
        stems.retain(|stem| stem.len() >= SHORTEST_TYPO - 1);
        stems.sort_unstable();
        stems.dedup();
        let weighted = Want { weight: want.weight * CORRECTION_WEIGHT, ..want.clone() };
        let mut best: Option<Unit> = None;
        for stem in self.index.known(&stems)? {
            let unit = self.term(&weighted, stem.to_owned())?;
            let is_rare = (1..=RARE_SESSIONS.max(self.catalog.len() / 20)).contains(&unit.by_document().count());
            if is_rare && best.as_ref().is_none_or(|best| best.terms[0].len() < stem.len()) {
                best = Some(unit);
            }
        }
        Ok(best)
    }
}

/// The passages that are in both lists, each with its lower count.
pub fn in_both(mut kept: Vec<Posting>, mut other: &[Posting]) -> Vec<Posting> {
    kept.retain_mut(|posting| {
        other = &other[other.iter().take_while(|it| it.place() < posting.place()).count()..];
        let same = other.first().filter(|it| it.place() == posting.place());
        same.inspect(|it| posting.count = posting.count.min(it.count)).is_some()
    });
    kept
}
