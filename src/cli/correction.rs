//! What the commands that correct memory share.

use super::{Context, decisions};
use crate::memory::{self, Correction};
use crate::{Result, shapes};

#[derive(clap::Args)]
pub struct Target {
    /// Its id, or some of its words
    #[arg(required = true, value_name = "ITEM")]
    words: Vec<String>,
}

impl Target {
    pub fn correct(&self, context: &Context, correction: Correction, note: Option<&str>) -> Result<()> {
        let fragment = self.words.join(" ");
        let items = memory::correct(&context.root()?, &fragment, correction, note)?;
        context.out.print(
            || shapes::correction(correction, &fragment, &items),
            || items.first().map(decisions::as_prose).unwrap_or_default(),
        );
        Ok(())
    }
}
