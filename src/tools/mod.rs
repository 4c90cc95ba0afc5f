//! The one table of agent tools, which the addon and the MCP server both serve.
//!
//! A [`Tool`] is a name, a description, its [`Param`]s and a handler. [`call`] checks the arguments against the
//! parameters, finds the project, runs the handler on a [`Call`] and cuts the result to size. A handler that needs
//! the person's consent stops with a [`Confirm`]; the host asks, and calls again with its token. No tool deletes.
//!
//! To add tools, write a file with a `TOOLS` list and name it in [`TABLE`].

mod browse;
mod call;
mod detail;
mod handoff;
mod memory;
mod organise;
mod params;
mod project;
mod prose;
mod size;
mod transfer;

use serde_json::Value;

pub use call::{Call, Confirm, Context, Stop, call};
use params::Param;

use crate::{Error, Result};

const TABLE: &[&[Tool]] = &[
    // One file a line, in the order that an agent reads them.
    prose::TOOLS,
    browse::TOOLS,
    detail::TOOLS,
    memory::TOOLS,
    handoff::TOOLS,
    transfer::TOOLS,
    organise::TOOLS,
    project::TOOLS,
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    Dsh,
    Mcp,
}

impl std::str::FromStr for Host {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::choice("host of tools", name, &[("dsh", Self::Dsh), ("mcp", Self::Mcp)])
    }
}

/// What a tool does to the project that it is called on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Reads,
    /// In any project but the conversation's own, only after a binding that the person confirmed.
    Writes,
}

pub struct Tool {
    pub name: &'static str,
    /// DSH puts this in a prompt template, so it must not hold two opening braces in a row.
    pub description: &'static str,
    pub access: Access,
    hosts: &'static [Host],
    params: &'static [Param],
    run: fn(&Call) -> Result<Value, Stop>,
}

const PROJECT: Param = Param::text(
    "project",
    "Another project's absolute folder, for this call only. Writing there needs the user's consent",
);

impl Tool {
    /// The JSON Schema of its arguments, as `host` should show it.
    pub fn schema(&self, host: Option<Host>) -> serde_json::Map<String, Value> {
        params::schema(&self.params_for(host))
    }

    fn params_for(&self, host: Option<Host>) -> Vec<Param> {
        let takes_project = host != Some(Host::Dsh) && self.hosts.contains(&Host::Mcp);
        self.params.iter().copied().chain(takes_project.then_some(PROJECT)).collect()
    }
}

/// The tools meant for `host`, or all of them.
pub fn list(host: Option<Host>) -> impl Iterator<Item = &'static Tool> {
    TABLE.iter().copied().flatten().filter(move |tool| host.is_none_or(|host| tool.hosts.contains(&host)))
}
