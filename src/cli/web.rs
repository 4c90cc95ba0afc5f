use serde_json::json;

use super::Context;
use crate::web::Server;
use crate::{Error, Result, project};

/// Open the dashboard: the brief, a timeline and search, in the browser
#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any free one [default: 7352, or a free one if that is taken]
    #[arg(long)]
    port: Option<u16>,
    /// Only print the link
    #[arg(long)]
    no_open: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let home = match context.root() {
        Err(Error::NoLibrary(_)) if context.cwd.is_dir() => {
            context.out.note("This folder has no memory library (`srelay init` makes one), so all projects are shown.");
            project::project_of(&context.places, &context.cwd).root
        }
        root => root?,
    };
    let server = Server::bind(&context.places, &home, &context.cwd, args.port)?;
    let link = server.link();
    context.out.print(|| json!({ "url": link, "port": server.port() }), || link.clone());
    context.out.note("Whoever has this link on this machine can read your projects' memory. Ctrl-C stops.");
    if !args.no_open && open::that_detached(server.single_use_link()).is_err() {
        context.out.note("No browser could be started; open the link yourself.");
    }
    server.run()
}
