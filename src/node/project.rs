use std::path::Path;

use napi_derive::napi;

use super::{Result, call, path_text};
use crate::project::{self, Places, Status, Via, binding};
use crate::setup;

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct ResolveOptions {
    /// The conversation's working directory. If given, no other project is ever chosen in its place.
    pub cwd: Option<String>,
    /// The conversation's id, whose confirmed binding comes first.
    pub scope: Option<String>,
}

#[napi(object, object_from_js = false)]
pub struct Resolution {
    /// `uninitialized`: the project has no library yet. `excluded`: nor does it get one unasked.
    /// `dangling`: nothing says which project is meant.
    #[napi(ts_type = "'resolved' | 'uninitialized' | 'excluded' | 'dangling'")]
    pub status: String,
    /// The project's folder; absent only when dangling.
    pub root: Option<String>,
    #[napi(ts_type = "'binding' | 'cwd' | 'env' | 'dsh-session' | 'registry'")]
    pub via: Option<String>,
    /// Projects to offer when dangling.
    pub candidates: Vec<String>,
    /// Why the folder is excluded.
    pub reason: Option<String>,
}

impl From<project::Resolution> for Resolution {
    fn from(project::Resolution { status, root, via, candidates, reason }: project::Resolution) -> Self {
        let status = match status {
            Status::Resolved => "resolved",
            Status::Uninitialized => "uninitialized",
            Status::Excluded => "excluded",
            Status::Dangling => "dangling",
        };
        let via = via.map(|via| match via {
            Via::Binding => "binding",
            Via::Cwd => "cwd",
            Via::Env => "env",
            Via::DshSession => "dsh-session",
            Via::Registry => "registry",
        });
        Self {
            status: status.into(),
            root: root.map(path_text),
            via: via.map(Into::into),
            candidates: candidates.into_iter().map(path_text).collect(),
            reason: reason.map(Into::into),
        }
    }
}

/// Which project a conversation belongs to: its binding, else its `cwd`, else `SRELAY_PROJECT_ROOT`, else DSH's one
/// recently active project, else the one registered project. It never guesses, and changes nothing.
#[napi]
pub fn resolve_project(options: Option<ResolveOptions>) -> Result<Resolution> {
    let ResolveOptions { cwd, scope } = options.unwrap_or_default();
    call(|| Ok(project::resolve(&Places::from_env(), cwd.as_deref().map(Path::new), scope.as_deref()).into()))
}

#[napi(object, object_to_js = false)]
pub struct InitOptions {
    /// Nobody asked for it, so refuse folders that are never a project, with `SRELAY_EXCLUDED`.
    pub auto: Option<bool>,
}

#[napi(object, object_from_js = false)]
pub struct Initialized {
    /// The project's folder: the repository's root if `dir` is inside one.
    pub root: String,
    pub created: bool,
}

/// Creates the project's library unless it has one. It captures nothing: call `sync` next.
#[napi]
pub fn init(dir: String, options: Option<InitOptions>) -> Result<Initialized> {
    let auto = options.and_then(|options| options.auto).unwrap_or_default();
    let setup::Initialized { root, created } = call(|| setup::init(&Places::from_env(), Path::new(&dir), auto))?;
    Ok(Initialized { root: path_text(root), created })
}

#[napi(object, object_from_js = false)]
pub struct Binding {
    /// The folder of the project that the conversation is, or would be, bound to.
    pub root: String,
}

/// Proposes that a conversation use another project's memory. Nothing changes until `confirmBind`.
#[napi]
pub fn propose_bind(scope: String, project_path: String) -> Result<Binding> {
    call(|| Ok(Binding { root: path_text(binding::propose(&Places::from_env(), &scope, Path::new(&project_path))?) }))
}

/// Applies the conversation's proposal. Call it only with a person's consent.
#[napi]
pub fn confirm_bind(scope: String) -> Result<Binding> {
    call(|| Ok(Binding { root: path_text(binding::confirm(&Places::from_env(), &scope)?) }))
}

/// Drops the conversation's proposal, and says whether it had one. A confirmed binding stays.
#[napi]
pub fn cancel_bind(scope: String) -> Result<bool> {
    call(|| binding::cancel(&Places::from_env(), &scope))
}

/// Ends the conversation's confirmed binding, and says whether it had one.
#[napi]
pub fn unbind(scope: String) -> Result<bool> {
    call(|| binding::unbind(&Places::from_env(), &scope))
}
