//! Pinning, retracting and resolving. A correction holds for every statement of the thing, not only the one shown.

use std::path::Path;

use super::is_restatement;
use crate::library::{Closure, Item, ItemQuery, Kind, Library};
use crate::text::terms::fold;
use crate::text::{redact, shorten};
use crate::{Error, Result, digest};

const SHORTEST_ID: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Correction {
    Pin,
    Unpin,
    /// It was wrong, or was never decided.
    Retract,
    /// The question has an answer.
    Resolve,
    /// A newer item replaces it.
    Supersede,
    /// Undoes any of the last three.
    Reopen,
}

/// Applies a correction to the item with this id, or with these words in it. Returns the items changed, that one first.
pub fn correct(root: &Path, given: &str, correction: Correction, note: Option<&str>) -> Result<Vec<Item>> {
    let library = Library::writer(root)?;
    digest::catch_up(&library, None)?;
    library.write(|| {
        let items = find(&library, given, correction)?;
        apply(&library, &items, correction, note.map(redact).as_deref())?;
        let changed = items.iter().map(|item| library.items_by_id_prefix(&item.id));
        Ok(changed.collect::<Result<Vec<_>>>()?.concat())
    })
}

/// The item that `given` names, then its restatements.
pub(super) fn find(library: &Library, given: &str, correction: Correction) -> Result<Vec<Item>> {
    let given = given.trim();
    let mut candidates = Vec::new();
    for questions in [false, true] {
        let query = ItemQuery { questions, include_closed: true, ..ItemQuery::default() };
        library.scan_items(&query, |item| {
            candidates.push(item);
            true
        })?;
    }
    let is_eligible = |item: &&Item| item.closed.is_some() == (correction == Correction::Reopen);
    let (id, words) = (given.to_ascii_lowercase(), fold(given));
    let mut named: Vec<&Item> =
        candidates.iter().filter(|item| id.len() >= SHORTEST_ID && item.id.starts_with(&id)).collect();
    if named.is_empty() && !words.is_empty() {
        let is_of_kind = |item: &&Item| correction != Correction::Resolve || item.kind == Kind::Question;
        named = candidates
            .iter()
            .filter(is_eligible)
            .filter(is_of_kind)
            .filter(|item| fold(&item.text).contains(&words))
            .collect();
        if named.iter().any(|item| fold(&item.text) == words) {
            named.retain(|item| fold(&item.text) == words);
        }
    }
    let Some(&first) = named.first() else {
        let cure = "`srelay decisions` and `srelay unresolved` list them";
        return Err(Error::NotFound(format!("no decision or question has the id or the words `{given}`; {cure}")));
    };
    if named.iter().any(|item| !is_restatement(first, item)) {
        let candidates =
            named.iter().take(10).map(|item| format!("{} ({})", item.id, shorten(&item.text, 60))).collect();
        return Err(Error::Ambiguous { given: given.to_owned(), candidates });
    }
    if correction == Correction::Resolve && first.kind != Kind::Question {
        return Err(Error::BadInput(format!("{} is a decision, not a question; retract it or supersede it", first.id)));
    }
    // Those that a listing would fold into it.
    let is_folded = |item: &&Item| {
        item.fold == first.fold || item.origin == crate::library::Origin::Extracted && is_restatement(first, item)
    };
    let others = candidates.iter().filter(is_eligible).filter(|item| item.id != first.id).filter(is_folded);
    Ok([first].into_iter().chain(others).cloned().collect())
}

pub(super) fn apply(library: &Library, items: &[Item], correction: Correction, by: Option<&str>) -> Result<()> {
    for (position, item) in items.iter().enumerate() {
        match correction {
            Correction::Pin if position > 0 => {}
            Correction::Pin | Correction::Unpin => library.set_pinned(&item.id, correction == Correction::Pin)?,
            Correction::Retract => library.set_closed(&item.id, Some(Closure::Retracted), by)?,
            Correction::Supersede if item.kind != Kind::Question => {
                library.set_closed(&item.id, Some(Closure::Superseded), by)?
            }
            Correction::Resolve | Correction::Supersede => library.set_closed(&item.id, Some(Closure::Resolved), by)?,
            Correction::Reopen => library.set_closed(&item.id, None, None)?,
        }
    }
    Ok(())
}
