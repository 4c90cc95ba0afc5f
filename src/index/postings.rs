//! Where a term occurs, as a compact list.

use integer_encoding::{VarInt, VarIntWriter};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Posting {
    pub document: u32,
    /// 0 is the header (title, tags, touched files); `n` is the session's nth message.
    pub passage: u32,
    pub count: u32,
}

impl Posting {
    pub fn place(&self) -> (u32, u32) {
        (self.document, self.passage)
    }
}

const NEW_DOCUMENT: u64 = 2;
const HAS_COUNT: u64 = 1;

pub(super) fn put(bytes: &mut Vec<u8>, value: u64) {
    if value < 0x80 {
        bytes.push(value as u8);
    } else {
        // Writing to a vector cannot fail.
        let _ = bytes.write_varint(value);
    }
}

#[inline]
pub(super) fn take(bytes: &mut &[u8]) -> Option<u64> {
    let first = *bytes.first()?;
    let (value, length) = if first < 0x80 { (first.into(), 1) } else { u64::decode_var(bytes)? };
    *bytes = &bytes[length..];
    Some(value)
}

/// Each posting is a step (to a later passage, or to a later document and then its passage) and a count if above 1.
pub(super) fn encode(sorted: impl IntoIterator<Item = Posting>, bytes: &mut Vec<u8>) {
    let mut last = (0, 0);
    for Posting { document, passage, count } in sorted {
        let has_count = if count > 1 { HAS_COUNT } else { 0 };
        if document == last.0 {
            put(bytes, u64::from(passage - last.1) << 2 | has_count);
        } else {
            put(bytes, u64::from(document - last.0) << 2 | NEW_DOCUMENT | has_count);
            put(bytes, passage.into());
        }
        if count > 1 {
            put(bytes, count.into());
        }
        last = (document, passage);
    }
}

pub(super) type Decode = fn(&[u8], &mut Vec<Posting>) -> Option<()>;

pub(super) fn decode(bytes: &[u8], postings: &mut Vec<Posting>) -> Option<()> {
    postings.reserve(bytes.len());
    each(bytes, |posting| postings.push(posting))
}

/// One posting a document, with the count of all its passages.
pub(super) fn decode_totals(bytes: &[u8], postings: &mut Vec<Posting>) -> Option<()> {
    each(bytes, |posting| match postings.last_mut().filter(|last| last.document == posting.document) {
        Some(last) => last.count = last.count.saturating_add(posting.count),
        None => postings.push(Posting { passage: 0, ..posting }),
    })
}

fn each(mut bytes: &[u8], mut visit: impl FnMut(Posting)) -> Option<()> {
    let (mut document, mut passage) = (0u32, 0u32);
    while !bytes.is_empty() {
        let head = take(&mut bytes)?;
        let step = (head >> 2) as u32;
        if head & NEW_DOCUMENT == 0 {
            passage = passage.wrapping_add(step);
        } else {
            (document, passage) = (document.wrapping_add(step), take(&mut bytes)? as u32);
        }
        let count = if head & HAS_COUNT == 0 { 1 } else { take(&mut bytes)? as u32 };
        visit(Posting { document, passage, count });
    }
    Some(())
}

/// Orders postings that came from several lists, and adds up those of one passage.
pub(super) fn normalize(postings: &mut Vec<Posting>) {
    if postings.is_sorted_by(|a, b| a.place() < b.place()) {
        return;
    }
    // The stable sort merges runs that are already in order.
    postings.sort_by_key(Posting::place);
    postings.dedup_by(|next, kept| {
        let is_same = next.place() == kept.place();
        kept.count = kept.count.saturating_add(if is_same { next.count } else { 0 });
        is_same
    });
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn decoding_undoes_encoding(raw in prop::collection::vec((0..400u32, 0..70_000u32, 1..300u32), 0..50)) {
            let mut postings: Vec<_> =
                raw.into_iter().map(|(document, passage, count)| Posting { document, passage, count }).collect();
            normalize(&mut postings);
            let (mut bytes, mut decoded) = (Vec::new(), Vec::new());
            encode(postings.iter().copied(), &mut bytes);
            prop_assert!(decode(&bytes, &mut decoded).is_some());
            prop_assert_eq!(decoded, postings.clone());

            let mut totals = Vec::new();
            decode_totals(&bytes, &mut totals);
            postings.iter_mut().for_each(|posting| posting.passage = 0);
            normalize(&mut postings);
            prop_assert_eq!(totals, postings);
        }

        #[test]
        fn damaged_bytes_do_not_panic(bytes in prop::collection::vec(any::<u8>(), 0..40)) {
            let mut decoded = Vec::new();
            decode(&bytes, &mut decoded);
            prop_assert!(decoded.len() <= bytes.len());
        }
    }
}
