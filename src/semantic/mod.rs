//! Search by meaning, which is off until a project turns it on.

use std::path::Path;

use crate::{Result, library};

pub fn is_on(root: &Path) -> Result<bool> {
    Ok(library::reader(root)?.meta::<String>("semantic")?.is_some())
}
