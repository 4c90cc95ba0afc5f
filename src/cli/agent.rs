use std::io::{IsTerminal, Write, stdout};
use std::path::PathBuf;

use serde_json::json;

use super::Context;
use super::output::Output;
use crate::review::{self, DiffFormat};
use crate::{Error, Result};

/// What an agent may ask during a review
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    question: Question,
}

#[derive(clap::Subcommand)]
enum Question {
    /// The review's state, as JSON
    Status,
    /// What was accepted, what the human changed, what is pending, or everything
    Diff {
        #[arg(value_parser = ["reviewed", "human", "pending", "session"])]
        kind: String,
        /// Only the names of the files
        #[arg(long)]
        name_only: bool,
        /// End each name with NUL; needs --name-only
        #[arg(short = 'z', long)]
        null: bool,
        /// How many lines changed in each file
        #[arg(long, conflicts_with = "name_only")]
        stat: bool,
        /// Only these files and folders, taken literally
        #[arg(last = true)]
        paths: Vec<std::ffi::OsString>,
    },
    /// Run a Git command that only reads, such as log, show or blame
    Git {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, required = true)]
        args: Vec<String>,
    },
}

pub fn run(Args { question }: Args, context: &Context) -> Result<()> {
    let Context { cwd, out, .. } = context;
    match question {
        Question::Status => {
            let status = review::status(cwd)?;
            Output::new(true).print(|| status.to_json(), String::new);
        }
        Question::Diff { kind, name_only, null, stat, paths } => {
            let paths: Vec<PathBuf> = paths.into_iter().map(PathBuf::from).collect();
            let diff = review::diff(cwd, kind.parse()?, DiffFormat::chosen(name_only, null, stat)?, &paths)?;
            if out.is_json || stdout().is_terminal() {
                let text = String::from_utf8_lossy(&diff);
                out.print(|| json!({ "diff": text }), || text.trim_end_matches('\n').to_owned());
            } else {
                // A reader that has closed the pipe has had all that it wanted.
                let _ = stdout().write_all(&diff).and_then(|()| stdout().flush());
            }
        }
        Question::Git { args } => {
            let unstarted = |error| Error::Git { command: args[0].clone(), reason: format!("{error}") };
            let status = review::query::command(cwd, &args)?.status().map_err(unstarted)?;
            // Git dies of a signal when its reader closes the pipe.
            context.exit_code.set(status.code().map_or(0, |code| u8::try_from(code).unwrap_or(1)));
        }
    }
    Ok(())
}
