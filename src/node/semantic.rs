use std::path::Path;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;

use super::{Result, call, settle};
use crate::project::Places;
use crate::semantic::{self, Pace};

#[napi(object, object_from_js = false)]
pub struct SemanticStatus {
    /// `srelay semantic enable` turns it on.
    pub enabled: bool,
    /// Its id on Hugging Face, or the folder that it came from.
    pub model: Option<String>,
    pub passages: u32,
    /// Conversations that have text still to be embedded.
    pub pending: u32,
    /// Why the model does not run, and the cure.
    pub problem: Option<String>,
}

fn status(places: &Places, root: &str) -> crate::Result<SemanticStatus> {
    let semantic::Status { model, passages, pending, problem } = semantic::status(places, Path::new(root))?;
    Ok(SemanticStatus { enabled: model.is_some(), model: model.map(|model| model.name), passages, pending, problem })
}

/// Whether the project is searched by meaning too, and whether that works.
#[napi]
pub fn semantic_status(root: String) -> Result<SemanticStatus> {
    call(|| status(&Places::from_env(), &root))
}

pub struct EmbedTask {
    places: Places,
    root: String,
}

#[napi]
impl Task for EmbedTask {
    type Output = Result<SemanticStatus>;
    type JsValue = SemanticStatus;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(call(|| {
            semantic::catch_up(&self.places, Path::new(&self.root), Pace::Thorough, &mut |_| {})?;
            status(&self.places, &self.root)
        }))
    }

    fn resolve(&mut self, env: Env, output: Self::Output) -> napi::Result<SemanticStatus> {
        settle(env, output)
    }
}

/// Embeds all that has been captured, if semantic search is on. Without it, `search` catches up in the background.
#[napi]
pub fn embed_async(root: String) -> AsyncTask<EmbedTask> {
    AsyncTask::new(EmbedTask { places: Places::snapshot(), root })
}
