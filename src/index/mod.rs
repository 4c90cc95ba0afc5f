//! Our inverted index, kept in the library beside SessionRelay's.
//!
//! Ranking needs, for each term, its count in every message of every conversation, in message order. FTS5 gives that
//! only row by row, and SessionRelay's tokens lack stems, word parts and most scripts. So a [`Builder`] turns passages
//! into an immutable segment of [`Posting`]s, [`Index`] looks terms up across segments, and [`merge`] keeps them few.
//! All of it is derived from the messages, and can be rebuilt.

mod blocks;
mod builder;
mod lookup;
pub mod merge;
mod postings;
mod verify;

pub use builder::{Builder, DECISION_MARK, passage_length};
pub use lookup::Index;
pub use postings::Posting;
pub use verify::verify;

use crate::library::damaged_index as damaged;
