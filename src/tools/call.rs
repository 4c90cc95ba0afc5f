//! One call of a tool: its arguments, its project, and the person's consent.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::Value;

use super::params::Args;
use super::{Access, Host, Tool, size};
use crate::project::{self, Places, Status, binding, paths};
use crate::text::shorten;
use crate::{Error, Result, capture, catch_panic};

const MOST_CANDIDATES: usize = 5;

/// Who is calling. All of it comes from the host, and none from the model.
#[derive(Clone, Debug)]
pub struct Context {
    pub places: Places,
    /// Offer only this host's tools.
    pub host: Option<Host>,
    pub cwd: Option<PathBuf>,
    /// The conversation's id, which a binding follows.
    pub scope: Option<String>,
    /// The token of the [`Confirm`] that the person has just accepted.
    pub confirmed: Option<String>,
    /// How long to spend on capturing what is new before answering, for a host that does not capture by itself.
    pub catch_up: Option<Duration>,
}

/// A question for the person, with the labels of its two answers.
#[derive(Clone, Debug)]
pub struct Confirm {
    pub question: String,
    pub detail: String,
    pub accept: String,
    pub decline: String,
    /// Stands for exactly what is asked, so that consent to one thing cannot be spent on another.
    pub token: String,
}

/// Why a call gave no result.
#[derive(Debug)]
pub enum Stop {
    Failed(Error),
    /// A failure in the shape that the tool's callers expect.
    Shaped(Value),
    Ask(Box<Confirm>),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

pub struct Call<'a> {
    pub(super) args: Args,
    pub(super) context: &'a Context,
    tool: &'static Tool,
    /// Why the answer may lack the newest conversations.
    warning: Cell<Option<String>>,
}

/// Runs the tool with this name.
pub fn call(name: &str, args: &Value, context: &Context) -> Result<Value, Stop> {
    let Some(tool) = super::list(context.host).find(|tool| tool.name == name) else {
        let names: Vec<_> = super::list(context.host).map(|tool| tool.name).collect();
        return Err(Error::BadInput(format!(
            "`{}` is not a tool; use one of: {}",
            shorten(name, 60),
            names.join(", ")
        ))
        .into());
    };
    let call = Call { args: Args::check(&tool.params_for(context.host), args)?, context, tool, warning: None.into() };
    let mut payload = catch_panic(|| Ok((tool.run)(&call)))?.map_err(size::fit_failure)?;
    if let Some((members, warning)) = payload.as_object_mut().zip(call.warning.take()) {
        members.insert("warning".into(), warning.into());
    }
    Ok(size::fit(payload))
}

impl Call<'_> {
    /// The project that the call is about, caught up. Call it once.
    pub(super) fn root(&self) -> Result<PathBuf, Stop> {
        let root = match self.args.text("project") {
            Some(folder) => self.named_root(Path::new(folder.trim()))?,
            None => self.current_root()?,
        };
        if let Some(budget) = self.context.catch_up {
            self.warning.set(match capture::catch_up(&self.context.places, &root, budget) {
                Ok(true) => None,
                Ok(false) => {
                    Some("Older conversations are still being read; ask again to include more of them.".into())
                }
                Err(error) => Some(format!("The newest conversations may be missing: {error}")),
            });
        }
        Ok(root)
    }

    /// The project that the conversation is bound to, or else works in.
    pub(super) fn current_root(&self) -> Result<PathBuf> {
        self.resolve(self.context.scope.as_deref())
    }

    fn resolve(&self, scope: Option<&str>) -> Result<PathBuf> {
        let found = project::resolve(&self.context.places, self.context.cwd.as_deref(), scope);
        match (found.status, found.root) {
            (Status::Resolved, Some(root)) => Ok(root),
            (_, Some(root)) => Err(Error::NoLibrary(root)),
            (_, None) => {
                let roots = found.candidates.iter().take(MOST_CANDIDATES).map(|root| root.to_string_lossy());
                Err(Error::NotFound(format!(
                    "the project is unknown; ask the user, then call srelay_bind_project. Candidates: [{}]",
                    roots.collect::<Vec<_>>().join(", ")
                )))
            }
        }
    }

    fn named_root(&self, folder: &Path) -> Result<PathBuf, Stop> {
        // The host's own working directory means nothing to the agent.
        if !folder.is_absolute() {
            return Err(
                Error::BadInput(format!("`project` must be an absolute path, not `{}`", folder.display())).into()
            );
        }
        let root = project::require_library(folder)?;
        let is_root = |known: Result<PathBuf>| known.is_ok_and(|known| paths::same(known, &root));
        if self.tool.access == Access::Writes && !is_root(self.current_root()) && !is_root(self.resolve(None)) {
            let (places, scope) = (&self.context.places, self.scope()?);
            if binding::proposal(places, scope).is_none_or(|proposed| !paths::same(proposed, &root)) {
                binding::propose(places, scope, &root)?;
            }
            if !paths::same(self.confirm_binding()?, &root) {
                return Err(Error::BadInput("the user agreed to another project; call the tool again".into()).into());
            }
        }
        Ok(root)
    }

    pub(super) fn scope(&self) -> Result<&str> {
        let scope = self.context.scope.as_deref().filter(|scope| !scope.trim().is_empty());
        scope.ok_or_else(|| Error::BadInput("the host named no conversation, so there is none to bind".into()))
    }

    /// Applies the conversation's proposal if the person has accepted that very one, and otherwise asks them.
    pub(super) fn confirm_binding(&self) -> Result<PathBuf, Stop> {
        let (places, scope) = (&self.context.places, self.scope()?);
        let proposal = binding::pending(places, scope).ok_or_else(|| {
            Error::NotFound("no binding is proposed in this conversation; call srelay_bind_project first".into())
        })?;
        let root = proposal.root.display();
        let now = self.current_root().map_or("-".into(), |now| now.display().to_string());
        let token = proposal.token.clone();
        self.consent(match self.is_chinese() {
            false => Confirm {
                question: format!("Let this conversation read and write the memory of {root}?"),
                detail: format!("Its searches and what it records will go there from now on. Current project: {now}"),
                accept: "Yes, use that project".into(),
                decline: "No".into(),
                token,
            },
            true => Confirm {
                question: format!("允许本对话读写 {root} 的项目记忆吗？"),
                detail: format!("此后本对话的搜索和记录都将使用该项目。当前项目：{now}"),
                accept: "允许，使用该项目".into(),
                decline: "不允许".into(),
                token,
            },
        })?;
        Ok(binding::apply(places, &proposal)?)
    }

    /// Whether to put a question in Chinese: the brief's language, or the locale's where there is no library.
    pub(super) fn is_chinese(&self) -> bool {
        let of_brief = self.current_root().and_then(|root| crate::brief::brief(&root, &Default::default()));
        let of_locale = || self.context.places.variable("LANG")?.to_str()?.parse().ok();
        of_brief.ok().map(|brief| brief.lang).or_else(of_locale) == Some(project::Lang::Zh)
    }

    /// Goes on only if the person has accepted `confirm`.
    pub(super) fn consent(&self, confirm: Confirm) -> Result<(), Stop> {
        if self.context.confirmed.as_ref() == Some(&confirm.token) { Ok(()) } else { Err(Stop::Ask(confirm.into())) }
    }
}
