//! Finishing the word that is still being typed.

use std::cell::RefCell;
use std::path::Path;

use crate::index::Index;
use crate::text::stop_words::is_stop_word;
use crate::text::terms;
use crate::{Result, digest};

const SHORTEST_START: usize = 2;
/// What the index's stems lack.
const ENDINGS: [&str; 12] = ["ance", "ation", "ator", "ed", "ence", "ent", "ing", "ion", "ity", "ive", "ment", "ness"];
const LONGEST_ENDING: usize = 5;
const SHORTEST_STEM: usize = 3;
const MOST_CANDIDATES: usize = 16;

/// `query`, with its last word replaced by the commonest that the project has and that starts so. A word that the
/// project has is left alone, as is one that is followed by anything.
pub fn complete(root: &Path, query: &str) -> Result<String> {
    let head = query.trim_end_matches(|c: char| c.is_ascii_alphabetic());
    let word = query[head.len()..].to_ascii_lowercase();
    let is_word = terms::pieces(query).last().is_some_and(|(at, _)| at == head.len());
    if !is_word || word.len() < SHORTEST_START || is_stop_word(&word) || terms::parts(&query[head.len()..]).count() > 1
    {
        return Ok(query.to_owned());
    }
    let library = digest::fresh(root)?;
    library.snapshot(|| {
        let index = Index::open(&library)?;
        let count = |word: &str| index.postings(&terms::stem(word)).map(|postings| postings.len());
        if count(&word)? > 0 {
            return Ok(query.to_owned());
        }
        let mut best = (0, "");
        let candidates = candidates(&index, &word)?;
        for candidate in &candidates {
            best = best.max((count(candidate)?, candidate.as_str()));
        }
        Ok(if best.0 > 0 { format!("{head}{}", best.1) } else { query.to_owned() })
    })
}

/// The shortest terms that start with `word`; failing those, the words whose stem it has been typed past.
fn candidates(index: &Index, word: &str) -> Result<Vec<String>> {
    let longer = RefCell::new(std::collections::BTreeSet::new());
    index.postings_with_prefix(word, |term| {
        if term.iter().all(u8::is_ascii_alphanumeric) {
            longer.borrow_mut().insert((term.len(), String::from_utf8_lossy(term).into_owned()));
        }
        false
    })?;
    let longer: Vec<String> = longer.into_inner().into_iter().take(MOST_CANDIDATES).map(|(_, term)| term).collect();
    if !longer.is_empty() {
        return Ok(longer);
    }
    let cuts = word.len().saturating_sub(LONGEST_ENDING).max(SHORTEST_STEM)..word.len();
    let finished = |cut: usize| {
        let (stem, typed) = word.split_at(cut);
        ENDINGS.into_iter().filter(move |it| it.starts_with(typed)).map(move |ending| format!("{stem}{ending}"))
    };
    Ok(cuts.flat_map(finished).collect())
}
