use std::io::{IsTerminal, Write, stdin, stdout};
use std::process::ExitCode;
use std::time::Duration;

use super::Context;
use super::output::Output;
use crate::conversation::{Conversation, log};
use crate::hooks::review::{self, Answer};
use crate::hooks::{self, Payload, background};
use crate::install::{Event, Host};
use crate::project::Places;
use crate::{Result, catch_panic, handoff, library};

const LOG_TOOL_PATIENCE: Duration = Duration::from_secs(2);

/// To a host, this exit code means "block".
const BLOCK: u8 = 2;

/// Answer one of a host's hooks, given its JSON on standard input. Only an active review ever blocks
#[derive(clap::Args)]
pub struct Args {
    /// session-start, prompt-submit, pre-tool-use, log-tool, agent-stop or session-end
    event: String,
    /// zcode, claude-code, codex or kiro
    #[arg(long)]
    host: Option<String>,
    /// The conversation's id, if the input does not give it
    #[arg(long)]
    id: Option<String>,
}

/// A host shows any exit code but 0 and 2 as a broken hook, so failures go to the log.
pub fn run(args: Args, context: &Context) -> Result<()> {
    if args.event == "log-tool" {
        log_tool(args, context);
        return Ok(());
    }
    let Context { places, out, .. } = context;
    let (event, named) = (args.event.parse::<Event>(), args.host.as_deref().map(str::parse::<Host>).transpose());
    let host = named.as_ref().ok().copied().flatten();
    let read = if stdin().is_terminal() { Ok(Payload::default()) } else { Payload::read(stdin().lock(), host) };
    let folder = read.as_ref().ok().and_then(|it| it.folder(places, host)).unwrap_or_else(|| context.cwd.clone());
    // Kiro starts a hook in the project. The others may start it anywhere, and name the project.
    let folders =
        if host == Some(Host::Kiro) { vec![context.cwd.clone(), folder.clone()] } else { vec![folder.clone()] };
    let answer = event.as_ref().map_or(Answer::Nothing, |event| review::answer(*event, host, &folders, read.as_ref()));
    if host == Some(Host::Kiro) || matches!(answer, Answer::Block(_)) {
        print_plainly(&answer, context);
        return Ok(());
    }

    let _kept = library::keep_all_open();
    let mut failures: Vec<String> =
        read.as_ref().err().into_iter().chain(named.as_ref().err()).map(ToString::to_string).collect();
    if let Answer::Failure(failure) = &answer {
        failures.push(failure.clone());
    }
    let payload = read.unwrap_or_default();
    let conversation = Conversation {
        places: places.clone(),
        host: args.host.unwrap_or_else(|| "hook".into()),
        cwd: Some(folder),
        scope: context.scope.clone().or(payload.session_id.clone()).or(args.id),
    };
    match catch_panic(|| Ok(hooks::respond(event?, &conversation, &payload, &answer))) {
        Err(error) => failures.push(error.to_string()),
        Ok(response) => {
            // A host that has closed the pipe no longer wants the answer.
            let _ = stdout().write_all(response.output.as_bytes());
            let roots = response.unfinished.iter().chain(&response.unembedded);
            let unstarted = roots.filter_map(|root| background::sync(root).err());
            failures.extend(unstarted.map(|error| format!("the backfill did not start: {error}")));
        }
    }
    for failure in failures {
        conversation.log(&failure);
        out.note(&format!("srelay: {failure}"));
    }
    Ok(())
}

/// As Kiro reads every answer, and every host a block.
fn print_plainly(answer: &Answer, context: &Context) {
    let (text, exit_code) = match answer {
        Answer::Nothing => return,
        Answer::Context(text) => return drop(stdout().write_all(text.as_bytes())),
        Answer::Notice(text) => (text, 0),
        Answer::Failure(text) => (text, 1),
        Answer::Block(text) => (text, BLOCK),
    };
    Output::new(false).note(&format!("srelay: {text}"));
    context.exit_code.set(exit_code);
}

/// Runs after every tool call, so it prints nothing, opens no library and does not wait long for its input.
fn log_tool(args: Args, context: &Context) {
    let (places, host) = (&context.places, args.host.as_deref().unwrap_or("hook"));
    let logged = catch_panic(|| {
        std::thread::spawn(|| {
            std::thread::sleep(LOG_TOOL_PATIENCE);
            std::process::exit(0)
        });
        let payload = Payload::read(stdin().lock(), None)?;
        let cwd = payload.folder(places, host.parse().ok()).unwrap_or_else(|| context.cwd.clone());
        let conversation = context.scope.as_deref().or(payload.session_id.as_deref()).or(args.id.as_deref());
        handoff::log::tool_call(
            places,
            &cwd,
            conversation.unwrap_or(host),
            &payload.tool_name,
            payload.tool_input.as_deref(),
        )
    });
    if let Err(error) = logged {
        log::append(places, host, Some(&context.cwd), &error.to_string());
    }
}

/// Takes over a usage error if it is a hook's.
pub fn usage_failure(error: &clap::Error) -> Option<ExitCode> {
    let is_hook = error.use_stderr() && std::env::args_os().nth(1).is_some_and(|command| command == "hook");
    is_hook.then(|| {
        log::append(&Places::from_env(), "hook", None, &crate::text::one_line(&error.to_string()));
        let _ = error.print();
        ExitCode::SUCCESS
    })
}
