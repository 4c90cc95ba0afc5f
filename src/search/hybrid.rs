//! Searching by words and by meaning at once.

use std::path::Path;
use std::str::FromStr;
use std::time::Duration;

use super::query::Query;
use super::{Hit, SearchOptions, by_words, fusion, search};
use crate::project::Places;
use crate::semantic::{self, Meaning, Pace};
use crate::{Error, Result, digest, library, time};

/// Enough to embed the last few turns. What is left is finished in the background.
const CATCH_UP: Duration = Duration::from_millis(500);
const OFF: &str = "Semantic search is off, so only keywords were matched; `srelay semantic enable` turns it on.";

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
        crate::choice(
            "search mode",
            name,
            &[("auto", Self::Auto), ("keyword", Self::Keyword), ("semantic", Self::Semantic)],
        )
    }
}

#[derive(Clone, Debug)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// Whether meaning took part in the ranking.
    pub is_semantic: bool,
    /// Why it did not, or did for some conversations only, and the cure.
    pub notice: Option<String>,
    /// Some text is still to be embedded, which a process that is about to end should leave to another.
    pub is_behind: bool,
}

impl Found {
    fn by_keywords(hits: Vec<Hit>, notice: Option<String>) -> Self {
        Self { hits, is_semantic: false, notice, is_behind: false }
    }
}

/// The best sessions for `query`, best first. Whatever is wrong with the model, the keywords' hits still come.
pub fn hybrid(places: &Places, root: &Path, query: &str, options: &SearchOptions, mode: Mode) -> Result<Found> {
    let library = digest::fresh(root)?;
    if mode == Mode::Keyword || !semantic::is_on(library.root()) {
        let hits = library.snapshot(|| by_words(&library, &mut Query::parse(query, time::now_ms()), options))?.hits;
        return Ok(Found::by_keywords(hits, (mode == Mode::Semantic).then(|| OFF.into())));
    }
    let root = library.root().to_owned();
    drop(library);
    with_meaning(places, &root, query, options).or_else(|error| {
        let notice = format!("Only keywords were matched, because semantic search failed: {error}.");
        Ok(Found::by_keywords(search(&root, query, options)?, Some(notice)))
    })
}

fn with_meaning(places: &Places, root: &Path, text: &str, options: &SearchOptions) -> Result<Found> {
    let model = semantic::installed_model(places, root)?;
    let mut query = Query::parse(text, time::now_ms());
    if fusion::is_literal(&query) {
        return Ok(Found::by_keywords(search(root, text, options)?, None));
    }
    let meaning = Meaning::of(places, &model, text)?;
    let caught_up = match semantic::catch_up(places, root, Pace::Within(CATCH_UP), &mut |_| {}) {
        Err(Error::Busy) => Ok(false),
        other => other,
    };
    // After a failure, such as a read-only library, the vectors that there are still serve.
    let is_behind = matches!(caught_up, Ok(false));
    if is_behind && library::is_long_lived() {
        semantic::catch_up_in_background(places, root);
    }
    let library = digest::fresh(root)?;
    library.snapshot(|| {
        let pending = if matches!(caught_up, Ok(true)) { 0 } else { library.unembedded()?.len() };
        let notice = (pending > 0).then(|| {
            let cure = caught_up.err().map_or("`srelay semantic index` waits for them".into(), |it| it.to_string());
            format!("{pending} conversation(s) are not fully embedded yet, so only keywords may find them; {cure}.")
        });
        Ok(Found { hits: fusion::fuse(&library, &mut query, &meaning, options)?, is_semantic: true, notice, is_behind })
    })
}
