use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use super::{Cli, Context};
use crate::Result;

/// Print the script that makes a shell complete srelay's commands and options
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(Args { shell }: Args, context: &Context) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "srelay", &mut script);
    let script = String::from_utf8_lossy(&script);
    context.out.print(|| json!({ "ok": true, "shell": shell.to_string(), "script": script }), || script.to_string());
    Ok(())
}
