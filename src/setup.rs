//! Giving a project a library.

use std::path::{Path, PathBuf};

use crate::library::Library;
use crate::project::{self, Config, Places};
use crate::{Error, Result, capture};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Initialized {
    pub root: PathBuf,
    pub created: bool,
}

/// Creates the library of the project that `folder` belongs to, and captures nothing. With `auto`, nobody asked
/// for it, so folders that are never a project are refused.
pub fn init(places: &Places, folder: &Path, auto: bool) -> Result<Initialized> {
    if !folder.is_dir() {
        return Err(Error::BadInput(format!("`{}` is not a folder; give the project's folder", folder.display())));
    }
    let project::Owner { root, has_library, .. } = project::project_of(places, folder);
    let mut created = false;
    if !has_library {
        if let Some(reason) = project::exclusion(places, &root).filter(|_| auto) {
            return Err(Error::Excluded { path: root, reason });
        }
        project::protect_memory_folder(&root)?;
        created = Library::create(&root)?;
    }
    let library = Library::writer(&root)?;
    capture::maintain(places, &library, &mut Config::load(&root)?)?;
    capture::remember_roots(&library)?;
    project::counters::add(&root, &[("init_done", created.into())]);
    Ok(Initialized { root, created })
}
