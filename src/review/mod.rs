//! Reviewing an agent's work across turns by ordinary Git staging.
//!
//! While a review is active `HEAD` is detached at the *checkpoint*, all that the person has accepted. What they stage
//! joins it at the next prompt, and everything else is pending. The state file, refs and branches are
//! Agent-Session-Relay's.
//!
//! Every operation locks a `Store`, takes one `Scan` of the worktree, and builds trees in a `Draft` of the index.
//! One that changes anything does so inside a `journal::transact`, and moves files only through a `Switch`, which
//! first copies them to a `Shelf`. [`turns`] and [`guard`] are what hooks call.

mod base_rules;
mod diff;
mod draft;
mod ending;
pub mod guard;
mod journal;
mod lifecycle;
mod local_files;
mod outcome;
pub mod protocol;
pub mod query;
mod recover;
mod repo;
mod scan;
mod shelf;
mod state;
mod status;
mod store;
mod switch;
pub mod turns;

pub use diff::{DiffFormat, DiffKind, diff};
pub use ending::{Aborted, Finished, abort, abortable, finish};
pub use lifecycle::{Returned, message, resume, start, suspend};
pub use recover::{Recovered, recover};
pub use repo::{Head, top_of};
pub use state::{Lifecycle, Origin, Phase, Session, Turn};
pub use status::{Active, Provenance, Status, active_session, list, status};

use crate::Error;
use crate::text::random_hex;

/// The original's scripts match on fragments of these messages, which is why they read as they do.
fn refused(message: impl Into<String>) -> Error {
    Error::Refused(message.into())
}

/// Whether `word` is one of the space-separated `words`.
fn among(words: &str, word: &str) -> bool {
    words.split(' ').any(|listed| listed == word)
}

/// Runs two jobs at once. Nearly all of an operation's time is spent waiting for Git.
fn both<A: Send, B>(
    first: impl FnOnce() -> crate::Result<A> + Send,
    second: impl FnOnce() -> crate::Result<B>,
) -> crate::Result<(A, B)> {
    std::thread::scope(|scope| {
        let first = scope.spawn(first);
        let second = second();
        Ok((first.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?, second?))
    })
}
