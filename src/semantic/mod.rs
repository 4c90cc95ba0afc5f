//! Search by meaning, which is off until a project turns it on.
//!
//! A [`Model`] is fetched and prepared once for the machine, and run by the `engine`, a program of its own, so that a
//! host neither links nor loads any of it. [`catch_up`] cuts what is new into `passages` and stores their vectors.
//! [`Meaning`] is a query's vectors, and finds the `nearest` sessions; `search` fuses those with the keywords' hits.

#[cfg(feature = "cli")]
mod download;
mod embed;
mod engine;
mod model;
mod nearest;
mod passages;
#[cfg(feature = "cli")]
mod set_up;
mod vector;

use std::path::{Path, PathBuf};

pub use embed::{Pace, catch_up, catch_up_in_background};
pub use engine::stop_idle_engine;
pub use model::{DEFAULT_MODEL, Model};
pub use nearest::{Meaning, Near};

use crate::library::Library;
use crate::project::{Places, memory_folder, require_library};
use crate::{Error, Result, digest, files};
use engine::Engine;

/// Not SessionRelay's `semantic.enabled`, which would turn its own engine on too.
fn setting_file(root: &Path) -> PathBuf {
    memory_folder(root).join("semantic.json")
}

/// `root` is the project's own folder.
pub fn is_on(root: &Path) -> bool {
    setting_file(root).exists()
}

/// Whether it is on, and some text may still have to be embedded.
pub fn is_behind(root: &Path) -> bool {
    is_on(root) && !crate::library::reader(root).and_then(|library| library.unembedded()).is_ok_and(|it| it.is_empty())
}

/// The project's model, unless semantic search is off.
fn model_of(places: &Places, root: &Path) -> Result<Option<Model>> {
    let setting: Option<serde_json::Value> = files::read_json(&setting_file(root))?;
    Ok(setting.map(|setting| Model::named(places, setting["model"].as_str().unwrap_or(DEFAULT_MODEL))))
}

/// The project's model, if it and the engine are there. Neither is started.
pub fn installed_model(places: &Places, root: &Path) -> Result<Model> {
    let model = model_of(places, root)?.ok_or_else(|| Error::Semantic("it was just turned off".into()))?;
    model.on_disk()?;
    engine::program(places).map(|_| model)
}

/// Turns it on, once the model is known to run. Follow it with [`catch_up`].
pub fn enable(places: &Places, folder: &Path, model: &Model) -> Result<()> {
    let library = Library::writer(folder)?;
    let id = Engine::with(places, model, |engine| Ok(engine.model_id.clone()))?;
    files::write_json(&setting_file(library.root()), &serde_json::json!({ "model": model.name }))?;
    library.write(|| library.use_vector_model(&id))
}

/// Turns it off and deletes the project's vectors. The model stays, for other projects.
pub fn disable(folder: &Path) -> Result<()> {
    let library = Library::writer(folder)?;
    files::remove(&setting_file(library.root()))?;
    library.write(|| library.drop_vectors())
}

#[derive(Clone, Debug, Default)]
pub struct Status {
    /// `None` while it is off.
    pub model: Option<Model>,
    pub passages: u32,
    /// Conversations that have text still to be embedded.
    pub pending: u32,
    /// Why the model does not run, and the cure.
    pub problem: Option<String>,
}

pub fn status(places: &Places, folder: &Path) -> Result<Status> {
    let Some(model) = model_of(places, &require_library(folder)?)? else { return Ok(Status::default()) };
    let problem = Engine::with(places, &model, |_| Ok(())).err().as_ref().map(Error::to_string);
    let library = digest::fresh(folder)?;
    let (passages, pending) =
        library.snapshot(|| Ok((library.passage_count()?, library.unembedded()?.len() as u32)))?;
    Ok(Status { model: Some(model), passages, pending, problem })
}
