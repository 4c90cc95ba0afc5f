//! What the targets share: a home and a project in the temporary folder, which `fuzz/run` makes and removes.

use std::path::PathBuf;

use once_cell::sync::Lazy;
use srelay::project::Places;

pub static BASE: Lazy<PathBuf> = Lazy::new(|| std::env::temp_dir().join(format!("srelay-fuzz-{}", std::process::id())));
pub static PLACES: Lazy<Places> = Lazy::new(|| Places::under(&BASE.join("home")));

/// A new project with an empty library.
pub fn project(name: &str) -> PathBuf {
    let root = BASE.join(name);
    let _ = std::fs::remove_dir_all(&root);
    std::fs::create_dir_all(root.join(".git")).unwrap();
    srelay::setup::init(&PLACES, &root, false).unwrap().root
}
