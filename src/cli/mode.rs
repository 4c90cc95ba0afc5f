use serde_json::json;

use super::Context;
use crate::project::{self, Mode};
use crate::{Result, organise};

/// Choose how much is captured
#[derive(clap::Args)]
pub struct Args {
    /// full, meta (titles and counts, but no text) or off
    mode: String,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let mode: Mode = args.mode.parse()?;
    // Capture goes by the folder, whatever the conversation is bound to.
    organise::set_mode(&project::require_library(&context.cwd)?, mode)?;
    let effect = match mode {
        Mode::Full => "Conversations are captured in full.",
        Mode::Meta => "Only titles and counts are captured from now on; the text of those messages is never stored.",
        Mode::Off => "Nothing is captured until the mode changes, except by `srelay save`.",
    };
    context.out.print(|| json!({ "ok": true, "mode": mode.name() }), || effect.into());
    Ok(())
}
