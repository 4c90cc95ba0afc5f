//! Memory from one library to another, as SessionRelay's `.hop` package, or to people, as Markdown.
//!
//! [`export`] turns each session into a [`Packed`] (`pack`) and writes them as a [`Package`] or a `document`.
//! [`import`] verifies a package, finds each session's `place` in the library, and puts what is new there (`unpack`)
//! or in quarantine. None of it reaches the brief before the person releases it, which is [`crate::trust`]'s business.

mod document;
mod export;
mod import;
mod pack;
mod package;
mod packed;
mod place;
mod quarantine;
mod team;
mod unpack;

pub use export::{ExportOptions, Exported, Format, export};
pub use import::{ImportOptions, Imported, import};
pub use package::{LARGEST_ENTRY, LARGEST_PACKAGE, MOST_ENTRIES, Package};
pub use packed::Packed;
pub(crate) use quarantine::lift;
pub use quarantine::lift_quarantine;
pub use team::{Team, team};
