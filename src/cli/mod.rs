//! The `srelay` executable: one file a subcommand, each with its `Args` and a `run` that calls the core and prints.

mod agent;
mod annotate;
mod archive;
mod attach;
mod bind;
mod brief;
mod completions;
mod confirm;
mod context;
mod correction;
mod decisions;
mod deposit;
mod detach;
mod doctor;
mod export;
mod facts;
mod filter;
mod forget;
mod handing;
mod history;
mod hook;
mod import;
mod ingest;
mod init;
mod install;
mod link;
mod list;
mod mode;
mod note;
mod orient;
mod output;
mod pick;
mod pin;
mod pull;
mod rebuild;
mod record;
mod related;
mod release;
mod reopen;
mod resolve;
mod retract;
mod review;
mod save;
mod scope;
mod search;
mod semantic;
mod serve;
mod share;
mod show;
mod stats;
mod status;
mod sync;
mod synthesize;
mod team;
mod uninstall;
mod unpin;
mod unresolved;
mod watch;
mod web;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::project::{self, Places};
use crate::{Error, Result};
use output::Output;

/// Ties each subcommand to its module. Its help is the doc comment of its `Args`.
macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        #[command(defer = true)]
        enum Command { $($variant($module::Args),)* }

        impl Command {
            fn run(self, context: &Context) -> Result<()> {
                match self { $(Self::$variant(args) => $module::run(args, context),)* }
            }
        }
    };
}

commands! {
    Init => init,
    Sync => sync,
    Watch => watch,
    Ingest => ingest,
    Status => status,
    Install => install,
    Uninstall => uninstall,
    Doctor => doctor,
    Hook => hook,
    Serve => serve,
    Web => web,
    Completions => completions,

    Brief => brief,
    Search => search,
    List => list,
    Show => show,
    History => history,
    Related => related,
    Semantic => semantic,

    Decisions => decisions,
    Unresolved => unresolved,
    Record => record,
    Pin => pin,
    Unpin => unpin,
    Retract => retract,
    Resolve => resolve,
    Reopen => reopen,

    Deposit => deposit,
    Pull => pull,
    Orient => orient,
    Facts => facts,
    Context => context,
    Share => share,

    Review => review,
    Agent => agent,

    Export => export,
    Import => import,
    Release => release,
    Team => team,

    Save => save,
    Confirm => confirm,
    Note => note,
    Annotate => annotate,
    Link => link,
    Scope => scope,
    Attach => attach,
    Detach => detach,
    Mode => mode,
    Stats => stats,

    Bind => bind,

    Forget => forget,
    Archive => archive,
    Rebuild => rebuild,
}

/// Memory for coding agents: what was decided, seen and accepted, carried to the next conversation
#[derive(Parser)]
#[command(name = "srelay", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON and nothing else, on failure too
    #[arg(long, global = true)]
    json: bool,
    /// Act as if started in this folder
    #[arg(short = 'C', long, global = true, value_name = "FOLDER")]
    cwd: Option<PathBuf>,
    /// Follow this conversation's binding, if it has one
    #[arg(long, global = true, value_name = "ID", env = "SRELAY_SCOPE")]
    scope: Option<String>,
}

struct Context {
    places: Places,
    cwd: PathBuf,
    scope: Option<String>,
    out: Output,
    /// For a command that has printed its result and must still fail.
    exit_code: std::cell::Cell<u8>,
}

impl Context {
    /// The project that the command is about, which must have a library.
    fn root(&self) -> Result<PathBuf> {
        let bound = self.scope.as_deref().and_then(|scope| project::binding::bound(&self.places, scope));
        bound.map_or_else(|| project::require_library(&self.cwd), Ok)
    }
}

/// Only the subcommand that is run gets built, which saves a hook a tenth of its time. Help needs them all.
fn parse_in_full() -> clap::error::Result<Cli> {
    let mut command = Cli::command();
    command.build();
    Cli::from_arg_matches(&command.try_get_matches()?)
}

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse().or_else(|_| parse_in_full()) {
        Ok(cli) => cli,
        Err(error) => {
            let of_its_own = hook::usage_failure(&error).or_else(|| review::usage_failure(&error));
            return of_its_own.unwrap_or_else(|| output::usage_failure(&error));
        }
    };
    let out = Output::new(cli.json);
    let cwd = cli.cwd.unwrap_or_else(|| ".".into());
    let cwd = std::path::absolute(&cwd).unwrap_or(cwd);
    let context = Context { places: Places::from_env(), cwd, scope: cli.scope, out, exit_code: 0.into() };
    if !matches!(cli.command, Command::Install(_) | Command::Uninstall(_) | Command::Doctor(_)) {
        install::upgrade_copies(&context);
    }
    let is_review = matches!(cli.command, Command::Review(_) | Command::Agent(_));
    match crate::catch_panic(|| cli.command.run(&context)) {
        Ok(()) => context.exit_code.get().into(),
        Err(error) => {
            context.out.failure(error.code(), &error.to_string());
            if is_review {
                return review::failure(&error, &context);
            }
            // As in SessionRelay: 2 for a request that makes no sense, 1 for one that cannot be met.
            ExitCode::from(if matches!(error, Error::BadInput(_) | Error::Ambiguous { .. }) { 2 } else { 1 })
        }
    }
}
