use super::Context;
use super::install::Target;
use crate::{Result, install};

/// Take srelay out of a host. Projects keep their memory
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args, context: &Context) -> Result<()> {
    target.carry_out(context, install::uninstall, "is not wired")
}
