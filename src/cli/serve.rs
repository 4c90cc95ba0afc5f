use std::io::{IsTerminal, stdin};

use super::Context;
use crate::Result;
use crate::mcp::{self, Locator};

/// Serve the agent tools to an MCP client, on stdin and stdout
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_: Args, context: &Context) -> Result<()> {
    let locator = Locator::new(&context.places, &context.cwd)?;
    if stdin().is_terminal() {
        locator.require_known()?;
        context.out.note("Waiting for an MCP client on stdin; `srelay install <host>` sets one up.");
    }
    mcp::serve(&context.places, locator, context.scope.as_deref())
}
