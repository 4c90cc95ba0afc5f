//! Getting a model, from Hugging Face or a folder, and having the engine prepare it.

use std::fs;
use std::path::Path;

use super::engine::{self, Engine};
use super::{DEFAULT_MODEL, Model, download, model_of};
use crate::capture::Progress;
use crate::project::Places;
use crate::{Error, Result, files};

/// A sentence-transformers model's files, with the largest last.
const FILES: [&str; 4] = ["config.json", "1_Pooling/config.json", "tokenizer.json", "model.safetensors"];

impl Model {
    /// Makes `wanted`, a folder under `cwd` or an id on Hugging Face, ready to run. Without it, that is the
    /// project's model, or else the default. `bar` gives what follows the download of one file.
    pub fn set_up<Bar: FnMut(Progress)>(
        places: &Places,
        root: &Path,
        cwd: &Path,
        wanted: Option<&str>,
        bar: impl Fn(&'static str) -> Bar,
    ) -> Result<Self> {
        engine::share(places)?;
        let source = wanted.map(|wanted| cwd.join(wanted)).filter(|folder| folder.is_dir());
        let source = source.map(|it| dunce::canonicalize(&it).map_err(Error::io(&it))).transpose()?;
        let runs = |model: &Self| Engine::with(places, model, |_| Ok(())).is_ok();
        let model = match (&source, wanted) {
            (Some(source), _) => Self::named(places, &source.to_string_lossy()),
            (None, Some(id)) => Self::named(places, download::checked_id(id)?),
            (None, None) => {
                let current = model_of(places, root).ok().flatten().filter(|model| model.folder.is_dir());
                let can_be_had = |model: &Self| download::checked_id(&model.name).is_ok() || runs(model);
                current.filter(can_be_had).unwrap_or_else(|| Self::named(places, DEFAULT_MODEL))
            }
        };
        fs::create_dir_all(&model.folder).map_err(Error::io(&model.folder))?;
        let lock = files::lock_file(&model.folder.join("lock"))?;
        // Some network file systems have no locks.
        let _ = lock.lock();
        if let Some(source) = source {
            model.prepare(places, &source)?;
        } else if !runs(&model) {
            let fetched = model.folder.join("download");
            for file in FILES {
                download::fetch(places, &model.name, file, &fetched.join(file), &mut bar(file))?;
            }
            let prepared = model.prepare(places, &fetched);
            // Whether or not they were good, they are of no more use.
            fs::remove_dir_all(&fetched).map_err(Error::io(&fetched))?;
            prepared?;
        }
        Ok(model)
    }

    fn prepare(&self, places: &Places, source: &Path) -> Result<()> {
        if let Some(missing) = FILES.iter().find(|file| !source.join(file).is_file()) {
            let (source, needed) = (source.display(), FILES.join(", "));
            return Err(Error::BadInput(format!("{source} has no {missing}; a model's folder needs {needed}")));
        }
        let draft = self.folder.join("draft");
        engine::prepare(places, source, &draft)?;
        engine::stop_idle_engine();
        files::rename(&draft, &self.file()).map_err(Error::io(&draft))
    }
}
