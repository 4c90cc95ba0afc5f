//! Looking after the only copy.
//!
//! [`check`] finds [`Fault`]s and [`fix`] mends them.

mod check;
mod fix;

pub use check::{Fault, FaultKind, check};
pub use fix::fix;
