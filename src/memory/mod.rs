//! Decisions and open questions: listing them, recording them, and correcting them. No correction deletes anything.

mod correct;
mod note;

use std::path::Path;

use foldhash::HashSet;

pub use correct::{Correction, correct};
pub use note::{Filing, Note, RecordOptions, Recorded, add_note, file_note, record};

use crate::extract::Ending;
use crate::library::{Filter, Item, ItemQuery, Kind, Library};
use crate::{Result, digest, extract};

/// Restatements in other words come close together in time, and looking no further keeps a listing linear.
const NEAR: usize = 12;

#[derive(Clone, Debug, Default)]
pub struct ListOptions {
    pub limit: Option<usize>,
    pub filter: Filter,
    /// Only this kind.
    pub kind: Option<Kind>,
    /// Also those retracted, resolved or superseded.
    pub include_closed: bool,
}

/// Pinned first, then newest first, with restatements folded.
pub fn decisions(root: &Path, options: &ListOptions) -> Result<Vec<Item>> {
    list(root, options, false)
}

/// Questions that were put off or never answered, newest first.
pub fn unresolved(root: &Path, options: &ListOptions) -> Result<Vec<Item>> {
    list(root, options, true)
}

fn list(root: &Path, options: &ListOptions, questions: bool) -> Result<Vec<Item>> {
    let ListOptions { limit, filter, kind, include_closed } = options.clone();
    distinct_items(
        &*digest::fresh(root)?,
        &ItemQuery { questions, kind, include_closed, filter, for_brief: false },
        limit,
    )
}

pub fn is_restatement(a: &Item, b: &Item) -> bool {
    a.fold == b.fold || a.kind == b.kind && extract::near_duplicates(&a.text, &b.text)
}

/// Of several statements of one thing, keeps the pinned one, else the newest.
pub fn distinct_items(library: &Library, query: &ItemQuery, limit: Option<usize>) -> Result<Vec<Item>> {
    let (mut items, mut endings, mut folds) = (Vec::<Item>::new(), Vec::<Ending>::new(), HashSet::default());
    let limit = limit.unwrap_or(usize::MAX);
    library.scan_items(query, |item| {
        let ending = Ending::of(&item.text);
        let restates = |(kept, its_ending): (&Item, &Ending)| {
            kept.closed.is_none() && its_ending.may_match(ending) && is_restatement(kept, &item)
        };
        // What somebody took the trouble to record is only folded into its very twin.
        let is_extracted = item.origin == crate::library::Origin::Extracted;
        let is_new = item.closed.is_some()
            || folds.insert(item.fold) && !(is_extracted && items.iter().zip(&endings).rev().take(NEAR).any(restates));
        if is_new && items.len() < limit {
            items.push(item);
            endings.push(ending);
        }
        items.len() < limit
    })?;
    Ok(items)
}
