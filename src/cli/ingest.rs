use std::fs::File;
use std::io::{IsTerminal, stdin};
use std::path::{Path, PathBuf};

use super::Context;
use crate::capture::{self, Ingested};
use crate::{Error, Result, project};

/// Store a conversation from any other client, given as JSON
#[derive(clap::Args)]
pub struct Args {
    /// Holds {source, id, title?, createdAt?, messages: [{role, content, id?, createdAt?}]} [default: standard input]
    file: Option<PathBuf>,
}

pub fn run(Args { file }: Args, context: &Context) -> Result<()> {
    let root = project::require_library(&context.cwd)?;
    let conversation = match file.filter(|file| file != Path::new("-")).map(|file| context.cwd.join(file)) {
        Some(file) => capture::read_conversation(&file, File::open(&file).map_err(Error::io(&file))?)?,
        None if stdin().is_terminal() => return Err(Error::BadInput("name a JSON file, or pipe one in".into())),
        None => capture::read_conversation(Path::new("standard input"), stdin())?,
    };
    let ingested = capture::ingest(&root, &conversation)?;
    ingested.warnings.iter().for_each(|warning| context.out.note(&format!("warning: {warning}")));
    context.out.print(
        || &ingested,
        || match &ingested {
            Ingested { mode: "off", .. } => {
                "Nothing was stored: capture is off; `srelay mode full` turns it on.".into()
            }
            Ingested { blocked: 1.., .. } => "Nothing was stored: the conversation is ignored or forgotten.".into(),
            Ingested { session_id: None, .. } => "Nothing was stored: no message has any text.".into(),
            Ingested { session_id: Some(id), new_messages, .. } => {
                format!("Stored {new_messages} new message(s) in {id}.")
            }
        },
    );
    Ok(())
}
