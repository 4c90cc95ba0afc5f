//! What the handoff commands share: which project, and who is calling.

use std::path::PathBuf;

use super::Context;
use crate::handoff::Caller;
use crate::project::{Config, registry};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Project {
    /// Another project, by its folder or its folder's name
    #[arg(long, global = true)]
    project: Option<String>,
}

impl Project {
    pub fn caller(&self, context: &Context) -> Result<Caller> {
        let root = self.project.as_deref().map_or_else(|| context.root(), |given| named(given, context))?;
        let caller = Caller::new(&context.places, &root, &context.cwd)?;
        let conversation = context.scope.clone().or_else(|| caller.hosts_conversation());
        let kind = if conversation.is_some() { "agent" } else { "human" };
        Ok(caller.acting_as("cli", kind, conversation.as_deref()))
    }
}

fn named(given: &str, context: &Context) -> Result<PathBuf> {
    let is_named = |root: &PathBuf| {
        root.file_name().is_some_and(|name| name == given)
            || Config::load(root).is_ok_and(|config| config.project_id() == Some(given))
    };
    if let Some(own) = context.root().ok().filter(is_named) {
        return Ok(own);
    }
    let mut known: Vec<_> =
        registry::projects(&context.places).into_iter().map(|it| it.root).filter(is_named).collect();
    if known.len() > 1 {
        let candidates = known.iter().map(|root| root.display().to_string()).collect();
        return Err(Error::Ambiguous { given: given.into(), candidates });
    }
    let folder = Some(context.cwd.join(given)).filter(|folder| folder.is_dir());
    known.pop().or(folder).ok_or_else(|| Error::NotFound(format!("no project is called `{given}`; give its folder")))
}
