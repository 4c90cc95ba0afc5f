//! What a person does to keep conversations in order: saving and confirming them, notes, tags, summaries and links,
//! the capture mode, and the [`scope`] that narrows what is found. None of it removes a message or an item.

mod annotate;
mod links;
mod save;
pub mod scope;

use std::path::Path;

pub use annotate::{Annotated, Annotation, annotate, save_note};
pub use links::{Linked, link, links};
pub use save::{SaveOptions, Saved, confirm, save};

use crate::Result;

use crate::project::{Config, Mode, require_library};

/// Takes effect at the next sync of any process, since each reads the configuration afresh.
pub fn set_mode(root: &Path, mode: Mode) -> Result<()> {
    Config::load(&require_library(root)?)?.set("capture", "mode", mode.name().into())
}
