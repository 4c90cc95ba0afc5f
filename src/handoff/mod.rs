//! Handoffs: what was decided, what is open, and which files were on the desk.
//!
//! A [`Caller`] says who asks, and in which checkout. [`deposit`] turns a [`Deposit`] into an immutable [`Package`],
//! which may carry a [`Snapshot`] of files; `store` checks, redacts and files every package, whatever its route, as a
//! session, so that search and the brief need nothing of their own. [`pull`] and [`orient`] read packages back and add
//! their [`Drift`]. `auto` builds snapshots from a conversation's `visits`, and [`share`] carries packages over Git.

mod auto;
mod caller;
mod deposit;
pub mod facts;
pub mod log;
mod orient;
mod orient_text;
mod package;
mod pull;
pub mod report;
mod seen;
pub mod share;
mod snapshot;
mod store;
mod visits;
mod work;

pub use auto::{Context, context, replace_draft};
pub use caller::{Actor, Caller};
pub use deposit::{Deposit, Deposited, deposit};
pub use orient::{OrientOptions, Orientation, orient};
pub use orient_text::overview;
pub use package::{Deliverable, Package, REVIEW_TYPES, STATUSES, content_hash};
pub use pull::{Found, Listing, Pulled, find, latest, list, pull, recent};
pub use seen::Drift;
pub use snapshot::{FileRow, Heavyweights, ROLES, Ranked, SNAPSHOT_FAULT, Shape, Snapshot};

/// A prefix and 32 random hex digits.
fn new_id(prefix: &str) -> String {
    format!("{prefix}_{}", crate::text::random_hex(32))
}
