//! Reading postings across all segments. Those of dead documents are still among them.

use std::sync::Arc;

use super::postings::Decode;
use super::{Posting, blocks, damaged, postings};
use crate::Result;
use crate::library::Library;

/// Use it within one snapshot of the library.
pub struct Index<'a> {
    library: &'a Library,
    segments: Arc<Segments>,
}

struct Segments(Vec<i64>);

impl<'a> Index<'a> {
    pub fn open(library: &'a Library) -> Result<Self> {
        let list = || {
            let mut ids: Vec<i64> = library.segments()?.into_iter().map(|(id, _)| id).collect();
            // Older segments mostly hold lower document ids, so that the postings mostly need no sorting.
            ids.sort_unstable();
            Ok(Segments(ids))
        };
        Ok(Self { library, segments: library.cached(|_| true, list)? })
    }

    pub fn postings(&self, term: &str) -> Result<Vec<Posting>> {
        self.gather(term, postings::decode, &|found| (found == term.as_bytes(), false))
    }

    /// One posting for each document that has the term, with its count in all of it.
    pub fn totals(&self, term: &str) -> Result<Vec<Posting>> {
        self.gather(term, postings::decode_totals, &|found| (found == term.as_bytes(), false))
    }

    /// The postings, as one list, of the terms that start with `prefix` and are `wanted`.
    pub fn postings_with_prefix(&self, prefix: &str, wanted: impl Fn(&[u8]) -> bool) -> Result<Vec<Posting>> {
        self.gather(prefix, postings::decode, &|found| {
            let in_range = found.starts_with(prefix.as_bytes());
            (in_range && wanted(found), in_range)
        })
    }

    /// `judge` says of each term from `first` on whether to take it, and whether to go on.
    fn gather(&self, first: &str, decode: Decode, judge: &dyn Fn(&[u8]) -> (bool, bool)) -> Result<Vec<Posting>> {
        let (mut found, mut is_ordered) = (Vec::<Posting>::new(), true);
        for &segment in &self.segments.0 {
            self.library.scan_blocks(segment, first.as_bytes(), |block| {
                blocks::scan(block, |term, encoded| {
                    let (is_taken, goes_on) = if term < first.as_bytes() { (false, true) } else { judge(term) };
                    if is_taken {
                        let before = found.len();
                        decode(encoded, &mut found).ok_or_else(damaged)?;
                        // Each list is in order, so only the joins between them can be out of it.
                        is_ordered &=
                            found[..before].last().zip(found.get(before)).is_none_or(|(a, b)| a.place() < b.place());
                    }
                    Ok(goes_on)
                })
            })?;
        }
        if !is_ordered {
            postings::normalize(&mut found);
        }
        Ok(found)
    }

    /// Those of `sorted` that are terms. It reads each block at most once.
    pub fn known<'t>(&self, sorted: &'t [String]) -> Result<Vec<&'t str>> {
        let mut known = Vec::new();
        for &segment in &self.segments.0 {
            let mut rest = sorted;
            while let Some(first) = rest.first() {
                let before = rest.len();
                self.library.scan_blocks(segment, first.as_bytes(), |block| {
                    blocks::scan(block, |term, _| {
                        while let Some((candidate, later)) = rest.split_first().filter(|(it, _)| it.as_bytes() <= term)
                        {
                            known.extend((candidate.as_bytes() == term).then_some(candidate.as_str()));
                            rest = later;
                        }
                        Ok(true)
                    })?;
                    Ok(false)
                })?;
                if rest.len() == before {
                    break;
                }
            }
        }
        known.sort_unstable();
        known.dedup();
        Ok(known)
    }
}
