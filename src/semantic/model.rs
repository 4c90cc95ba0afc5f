//! A model on this machine, and where its prepared file lies.

use std::path::{Path, PathBuf};

use crate::project::Places;
use crate::text::digest;
use crate::{Error, Result, files};

pub const DEFAULT_MODEL: &str = "ibm-granite/granite-embedding-97m-multilingual-r2";

#[derive(Clone, Debug)]
pub struct Model {
    /// Its id on Hugging Face, or the folder that it came from.
    pub name: String,
    /// Ours, which all projects share.
    pub folder: PathBuf,
}

impl Model {
    /// The name may have come with a repository, so it is never used as a path.
    pub fn named(places: &Places, name: &str) -> Self {
        let label = Path::new(name).file_name().unwrap_or_default().to_string_lossy();
        let label: String = label.chars().filter(|&c| c.is_ascii_alphanumeric() || c == '-').take(48).collect();
        let folder = places.registry().join("models").join(format!("{label}-{:08x}", digest(&[name]) as u32));
        Self { name: name.to_owned(), folder }
    }

    pub(super) fn file(&self) -> PathBuf {
        self.folder.join("prepared.safetensors")
    }

    /// Its file, and when that was written.
    pub(super) fn on_disk(&self) -> Result<(PathBuf, i64)> {
        let missing = |_| Error::Semantic("the model is not on this machine; run `srelay semantic enable`".into());
        let file = std::path::absolute(self.file()).map_err(missing)?;
        let written = files::modified_ns(&file.metadata().map_err(missing)?);
        Ok((file, written))
    }
}
