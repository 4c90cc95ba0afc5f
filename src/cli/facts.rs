use serde_json::json;

use super::Context;
use super::handing::Project;
use super::output::{day, faint, lines_or};
use crate::Result;
use crate::handoff::facts;
use crate::library::{Fact, FactQuery};

/// Keep what is true of the project now, such as `api` `runs_on` `node 22`, with its history
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    project: Project,
}

#[derive(clap::Subcommand)]
enum Action {
    /// State a fact, ending the current one of that subject and relation
    Assert {
        subject: String,
        relation: String,
        object: String,
        /// The package that it comes from
        #[arg(long, value_name = "ID")]
        source: Option<String>,
    },
    /// End a fact without replacing it
    Invalidate { subject: String, relation: String, object: Option<String> },
    /// List facts, newest first
    Query {
        #[arg(long)]
        subject: Option<String>,
        #[arg(long)]
        relation: Option<String>,
        #[arg(long)]
        object: Option<String>,
        /// What held at this time, or at the end of this day
        #[arg(long, value_name = "TIME")]
        as_of: Option<String>,
        /// Also those that no longer hold
        #[arg(long)]
        include_ended: bool,
        #[arg(long, default_value_t = 100)]
        limit: usize,
    },
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (caller, out) = (args.project.caller(context)?, &context.out);
    match args.action {
        Action::Assert { subject, relation, object, source } => {
            let fact = facts::assert(&caller, &subject, &relation, &object, source.as_deref())?;
            out.print(|| &fact, || format!("Asserted {}: {}", fact.id, as_prose(&fact)));
        }
        Action::Invalidate { subject, relation, object } => {
            let count = facts::invalidate(&caller, &subject, &relation, object.as_deref())?;
            out.print(|| json!({ "invalidated": count }), || format!("Invalidated {count} fact(s)"));
        }
        Action::Query { subject, relation, object, as_of, include_ended, limit } => {
            let query = FactQuery { subject, relation, object, as_of, include_ended, limit: Some(limit) };
            let found = facts::query(&caller.root, query)?;
            out.print(|| &found, || lines_or(found.iter().map(as_prose), "No facts."));
        }
    }
    Ok(())
}

fn as_prose(fact: &Fact) -> String {
    let until = fact.ended_at.as_deref().map(|at| format!(" until {}", day(at))).unwrap_or_default();
    let when = faint(&format!("(from {}{until})", day(&fact.valid_from)));
    format!("{} {} {} {when}", fact.subject, fact.relation, fact.object)
}
