//! The live documents, with the totals that scoring needs.

use std::sync::Arc;

use crate::Result;
use crate::library::{Document, Library};

pub struct Catalog {
    pub documents: Vec<Document>,
    /// For each id from the first document's on: its position in `documents` plus one, or 0.
    slots: Vec<u32>,
    /// In terms.
    pub length: f32,
    pub passages: f32,
}

impl Catalog {
    pub fn of(library: &Library) -> Result<Arc<Self>> {
        library.cached(|_| true, || Ok(Self::new(library.documents()?)))
    }

    fn new(documents: Vec<Document>) -> Self {
        let (first, last) = (documents.first().map_or(0, |it| it.id), documents.last().map_or(0, |it| it.id));
        let mut slots = vec![0; (last - first) as usize + 1];
        (1..).zip(&documents).for_each(|(slot, document)| slots[(document.id - first) as usize] = slot);
        let length = documents.iter().map(|document| u64::from(document.length)).sum::<u64>().max(1) as f32;
        let passages = documents.iter().map(|it| it.lengths.len().saturating_sub(1).max(1)).sum::<usize>() as f32;
        Self { documents, slots, length, passages }
    }

    pub fn len(&self) -> usize {
        self.documents.len()
    }

    /// A document's position in `documents`, unless it is dead.
    pub fn slot(&self, id: u32) -> Option<usize> {
        let slot = self.slots.get(id.checked_sub(self.documents.first()?.id)? as usize)?;
        (*slot as usize).checked_sub(1)
    }
}
