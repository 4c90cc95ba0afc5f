use std::fs::File;
use std::io::{Read, stdin};
use std::path::{Path, PathBuf};

use serde_json::Value;

use super::Context;
use super::handing::Project;
use crate::handoff::{self, Deposit, Deposited, SNAPSHOT_FAULT};
use crate::{Error, Result, text};

const LARGEST_SNAPSHOT: usize = 8 << 20;

/// Leave a handoff package: what was decided, what is open, and which files were in view
#[derive(clap::Args)]
pub struct Args {
    /// [default: Untitled deposit]
    #[arg(long, allow_hyphen_values = true)]
    title: Option<String>,
    /// What was done, in plain prose
    #[arg(long, allow_hyphen_values = true)]
    description: Option<String>,
    /// One sentence each
    #[arg(long, num_args = 1.., value_name = "TEXT")]
    decisions: Vec<String>,
    /// What is still open, one question each
    #[arg(long, num_args = 1.., value_name = "TEXT")]
    questions: Vec<String>,
    /// What the next agent should do first; it leads the next brief
    #[arg(long, value_name = "NOTE", allow_hyphen_values = true)]
    handoff: Option<String>,
    /// The work's products; only their paths are kept
    #[arg(long, num_args = 1.., value_name = "PATH")]
    files: Vec<String>,
    /// Tags to find it by
    #[arg(long, alias = "tag", value_delimiter = ',')]
    tags: Vec<String>,
    /// draft, in_progress, blocked, pending_review, approved, rejected or complete [default: complete]
    #[arg(long)]
    status: Option<String>,
    /// Who should review it: none, human or agent [default: none]
    #[arg(long)]
    review: Option<String>,
    /// Who should take it up: human or agent
    #[arg(long)]
    next_actor: Option<String>,
    /// The package that this one follows or corrects [default: the conversation's previous deposit]
    #[arg(long, value_name = "ID")]
    parent: Option<String>,
    /// [default: the folder with the most changes]
    #[arg(long)]
    topic: Option<String>,
    /// Such as decision, milestone or analysis [default: guessed]
    #[arg(long = "type", value_name = "TYPE")]
    artifact_type: Option<String>,
    /// A JSON file as `srelay context --json` prints it, or - for standard input
    #[arg(long, value_name = "FILE")]
    context_snapshot: Option<PathBuf>,
    /// Fill in what is not given from the conversation's file touches and from Git
    #[arg(long)]
    auto: bool,
    /// The conversation for --auto [default: the current one, else the latest]
    #[arg(long, value_name = "ID", requires = "auto")]
    session: Option<String>,
    /// Print nothing on success
    #[arg(long)]
    quiet: bool,
    #[command(flatten)]
    project: Project,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let is_quiet = args.quiet;
    match deposit(args, context) {
        Ok(_) if is_quiet => {}
        Ok(Deposited { pulled, is_new }) => {
            let (package, verb) = (&pulled.package, if is_new { "Deposited" } else { "Unchanged since" });
            context.out.print(|| &pulled, || format!("{verb}: {}\nTitle: {}", package.package_id, package.title));
        }
        // It may be run as a hook, where 2 would mean "block".
        Err(error) => {
            context.out.failure(error.code(), &format!("Deposit failed: {error}"));
            context.exit_code.set(1);
        }
    }
    Ok(())
}

fn deposit(args: Args, context: &Context) -> Result<Deposited> {
    let input = Deposit {
        title: args.title.or_else(|| (!args.auto).then(|| "Untitled deposit".into())),
        description: args.description,
        decisions: args.decisions,
        open_questions: args.questions,
        handoff_note: args.handoff,
        files: args.files,
        tags: args.tags,
        status: args.status,
        review_type: args.review,
        next_actor: args.next_actor,
        parent: args.parent,
        topic: args.topic,
        artifact_type: args.artifact_type,
        context_snapshot: args.context_snapshot.map(|file| read_snapshot(&file, &context.cwd)).transpose()?,
        auto: args.auto,
        conversation: args.session,
    };
    handoff::deposit(&args.project.caller(context)?, input)
}

fn read_snapshot(file: &Path, cwd: &Path) -> Result<Value> {
    let input: Box<dyn Read> =
        if file == "-" { Box::new(stdin()) } else { Box::new(File::open(cwd.join(file)).map_err(Error::io(file))?) };
    let mut bytes = Vec::new();
    input.take(LARGEST_SNAPSHOT as u64 + 1).read_to_end(&mut bytes).map_err(Error::io(file))?;
    let fault = |what: String| Error::BadInput(format!("{SNAPSHOT_FAULT}{} {what}", file.display()));
    if bytes.len() > LARGEST_SNAPSHOT {
        return Err(fault("is over 8 MiB".into()));
    }
    serde_json::from_str(&text::decode(&bytes)).map_err(|error| fault(format!("is not valid JSON: {error}")))
}
