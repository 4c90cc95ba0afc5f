//! What the commands that correct memory share.

use serde_json::json;

use super::{Context, decisions};
use crate::Result;
use crate::memory::{self, Correction};

#[derive(clap::Args)]
pub struct Target {
    /// Its id, or some of its words
    #[arg(required = true, value_name = "ITEM")]
    words: Vec<String>,
}

impl Target {
    pub fn correct(&self, context: &Context, correction: Correction, note: Option<&str>) -> Result<()> {
        let (fragment, action) = (self.words.join(" "), format!("{correction:?}").to_lowercase());
        let items = memory::correct(&context.root()?, &fragment, correction, note)?;
        context.out.print(
            || json!({ "action": action, "fragment": fragment, "updated": items.len(), "item": items.first().map(decisions::as_json) }),
            || items.first().map(decisions::as_prose).unwrap_or_default(),
        );
        Ok(())
    }
}
