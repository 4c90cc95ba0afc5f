use std::path::Path;

use serde_json::json;

use super::{Context, scope, search};
use crate::search::{Mode, SearchOptions};
use crate::semantic::{self, Model, Pace, Status};
use crate::{Error, Result};

/// Search by meaning too, with a small model that runs on this machine
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["action", "enable", "disable", "status", "test"]))]
pub struct Args {
    action: Option<Action>,
    /// With enable: a model's folder, or its id on Hugging Face
    #[arg(long, value_name = "FOLDER|ID")]
    model: Option<String>,
    /// Search, and say so if meaning takes no part
    #[arg(long, value_name = "QUERY")]
    test: Option<String>,
    // SessionRelay's spellings.
    #[arg(long, hide = true)]
    enable: bool,
    #[arg(long, hide = true)]
    disable: bool,
    #[arg(long, hide = true)]
    status: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Action {
    /// Get the model, turn it on for this project, and embed its conversations
    Enable,
    /// Turn it off and delete this project's vectors
    Disable,
    /// Say whether it is on and works (the default)
    Status,
    /// Embed what is still to be embedded
    Index,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let flagged = args.enable.then_some(Action::Enable).or(args.disable.then_some(Action::Disable));
    let action = args.action.or(flagged).unwrap_or(Action::Status);
    if args.model.is_some() && action != Action::Enable {
        return Err(Error::BadInput("--model goes with `srelay semantic enable`".into()));
    }
    let (root, Context { places, out, .. }) = (context.root()?, context);
    if let Some(query) = args.test {
        let options = SearchOptions { limit: None, filter: scope::narrow(context, &root, Default::default())? };
        search::print(context, &query, &search::find(context, &root, &query, &options, Mode::Semantic)?);
        return Ok(());
    }
    match action {
        Action::Enable => {
            let bar = |file| {
                out.note(&format!("Downloading {file}"));
                out.progress(file)
            };
            let model = Model::set_up(places, &root, &context.cwd, args.model.as_deref(), bar)?;
            semantic::enable(places, &root, &model)?;
            out.note("The model is ready. Embedding goes newest first; if you interrupt it, it resumes later.");
            embed(context, &root)?;
        }
        Action::Disable => semantic::disable(&root)?,
        Action::Index => embed(context, &root)?,
        Action::Status => {}
    }
    let status = semantic::status(places, &root)?;
    let Status { model, passages, pending, problem } = &status;
    let (name, folder) = model.as_ref().map(|model| (&model.name, model.folder.to_string_lossy())).unzip();
    out.print(
        || json!({ "enabled": model.is_some(), "model": name, "modelFolder": folder, "passages": passages, "pending": pending, "problem": problem }),
        || as_prose(&status),
    );
    Ok(())
}

fn embed(context: &Context, root: &Path) -> Result<()> {
    semantic::catch_up(&context.places, root, Pace::Thorough, &mut context.out.progress("Embedding")).map(drop)
}

fn as_prose(Status { model, passages, pending, problem }: &Status) -> String {
    let Some(Model { name, folder }) = model else {
        return "Semantic search is off; `srelay semantic enable` turns it on.".into();
    };
    let mut lines = vec![
        format!("Semantic search is on, with {passages} passage(s) embedded."),
        format!("Model: {name}, kept in {}", folder.display()),
    ];
    lines.extend((*pending > 0).then(|| format!("{pending} conversation(s) are left; run `srelay semantic index`.")));
    lines.extend(problem.iter().map(|problem| format!("For now only keywords are matched: {problem}.")));
    lines.join("\n")
}
