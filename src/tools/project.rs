//! Setting a project up, and pointing a conversation at another one.

use std::path::PathBuf;

use serde_json::Value;

use super::{Access, Call, Host, Param, Stop, Tool};
use crate::project::{self, binding, paths};
use crate::{Error, Result, setup};

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "srelay_init",
        description: "Give a project a memory library, when the brief says that it has none and the user wants one.",
        access: Access::Writes,
        hosts: &[Host::Dsh],
        params: &[Param::text("projectPath", "The project's folder (default: this conversation's)")],
        run: init,
    },
    Tool {
        name: "srelay_bind_project",
        description: "Propose that this conversation use another project's memory. Nothing changes until srelay_confirm_bind_project.",
        access: Access::Writes,
        hosts: &[Host::Dsh],
        params: &[Param::text("projectPath", "The folder of a project that has a memory library").required()],
        run: propose,
    },
    Tool {
        name: "srelay_confirm_bind_project",
        description: "Ask the user, in a dialog, to accept the proposed project. It takes effect only if they do.",
        access: Access::Writes,
        hosts: &[Host::Dsh],
        params: &[],
        run: confirm,
    },
    Tool {
        name: "srelay_cancel_bind_project",
        description: "Drop the proposal made with srelay_bind_project.",
        access: Access::Writes,
        hosts: &[Host::Dsh],
        params: &[],
        run: cancel,
    },
];

/// A relative path starts at the conversation's folder, never at the host's own.
fn folder(call: &Call) -> Result<PathBuf> {
    let given = call.args.text("projectPath").unwrap_or_default().trim();
    let folder = Some(call.context.cwd.clone().unwrap_or_default().join(given)).filter(|folder| folder.is_absolute());
    folder.ok_or_else(|| {
        Error::BadInput("this conversation has no folder; give `projectPath` as an absolute path".into())
    })
}

fn init(call: &Call) -> Result<Value, Stop> {
    let setup::Initialized { root, created } = setup::init(&call.context.places, &folder(call)?, true)?;
    let state = if created { "now has" } else { "already has" };
    let is_current = call.current_root().is_ok_and(|current| paths::same(current, &root));
    let next = if is_current { "" } else { " To use it in this conversation, call srelay_bind_project." };
    Ok(format!("{} {state} a memory library.{next}", root.display()).into())
}

fn propose(call: &Call) -> Result<Value, Stop> {
    let (places, scope, root) = (&call.context.places, call.scope()?, project::require_library(&folder(call)?)?);
    if call.current_root().is_ok_and(|current| paths::same(current, &root)) {
        binding::cancel(places, scope)?;
        return Ok(format!("This conversation already uses the memory of {}.", root.display()).into());
    }
    binding::propose(places, scope, &root)?;
    let next = "Nothing has changed yet: call srelay_confirm_bind_project, which asks the user.";
    Ok(format!("Proposed {}. {next}", root.display()).into())
}

fn confirm(call: &Call) -> Result<Value, Stop> {
    Ok(format!("The user agreed. This conversation now uses the memory of {}.", call.confirm_binding()?.display())
        .into())
}

fn cancel(call: &Call) -> Result<Value, Stop> {
    let had_one = call.scope().map_or(Ok(false), |scope| binding::cancel(&call.context.places, scope))?;
    Ok(if had_one { "The proposal was dropped." } else { "Nothing was proposed." }.into())
}
