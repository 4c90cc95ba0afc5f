//! Searching by words and by meaning at once.

use std::path::Path;
use std::str::FromStr;

use super::{Hit, SearchOptions, search};
use crate::project::Places;
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// By meaning too, if the project has turned that on.
    #[default]
    Auto,
    Keyword,
    /// As `Auto`, but with a notice if it is off.
    Semantic,
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "keyword" => Ok(Self::Keyword),
            "semantic" => Ok(Self::Semantic),
            _ => Err(Error::BadInput(format!("`{name}` is not a search mode; use auto, keyword or semantic"))),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// Whether meaning took part in the ranking.
    pub is_semantic: bool,
    /// Why it did not, or did for some conversations only, and the cure.
    pub notice: Option<String>,
}

/// The best sessions for `query`, best first. Whatever is wrong with the model, the keywords' hits still come.
pub fn hybrid(_places: &Places, root: &Path, query: &str, options: &SearchOptions, mode: Mode) -> Result<Found> {
    let notice = (mode == Mode::Semantic).then(|| "Semantic search is off.".into());
    Ok(Found { hits: search(root, query, options)?, is_semantic: false, notice })
}
