//! Looking after the only copy.
//!
//! [`check`] finds [`Fault`]s, and [`fix`] and [`rebuild`] mend them without losing anything. [`forget`] and
//! [`archive`] are the only things that remove conversations; they are for people, and are never agent tools.
//! Two steps need no asking, so `library` takes them when it is opened: finishing a wipe that was cut short, and
//! restoring what SessionRelay's own `rebuild` dropped.

mod archive;
mod check;
mod fix;
mod forget;
mod traces;

pub use archive::{ArchiveOptions, Archived, Candidate, archive, archive_history};
pub use check::{Fault, FaultKind, check};
pub use fix::{Rebuilt, fix, rebuild};
pub use forget::{Forgotten, ForgottenAll, Link, Preview, forget, forget_all, forget_history, preview_forget};
