use std::io::{Write, stderr, stdin, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::Context;
use super::output::{Output, lines_or, strong};
use crate::review::{self, Active, Lifecycle, Phase, Session, Status, turns};
use crate::{Error, Result};

const INTERRUPTED: u8 = 130;
static IS_CHANGING: AtomicBool = AtomicBool::new(false);
static IS_INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Review an agent's work across turns: what you stage in Git is accepted
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    action: Action,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Begin a review, from a clean workspace
    Start(Message),
    /// Show where the review stands
    Status,
    /// List this worktree's reviews
    List,
    /// Put the review aside, and return to the branch that it began on
    Suspend,
    /// Take a suspended review up again, exactly as it was
    Resume {
        /// Its id or the start of it, if several are suspended
        session: Option<String>,
    },
    /// Make one commit of all that was accepted, on a new branch
    Finish(Message),
    /// Ask twice, save all files on a branch, and end the review
    Abort,
    /// Save the files on a branch, then undo an interrupted command or a stray commit
    Recover,
    /// Show or set the message for the result commit
    Message {
        #[command(flatten)]
        message: Message,
        /// A review's id or the start of it [default: the active one]
        session: Option<String>,
    },
    /// Take the turn back from an agent that was interrupted. What is staged stays staged
    EndInterruptedAgentTurn,
}

#[derive(clap::Args)]
#[group(skip)]
struct Message {
    /// The result commit's message; repeat it for paragraphs
    #[arg(short, long, allow_hyphen_values = true)]
    message: Vec<String>,
}

impl Message {
    fn text(&self) -> Option<String> {
        (!self.message.is_empty()).then(|| self.message.join("\n\n"))
    }
}

pub fn run(Args { action }: Args, context: &Context) -> Result<()> {
    let Context { cwd, out, .. } = context;
    handle_interrupts();
    match action {
        Action::Status => {
            let status = review::status(cwd)?;
            out.print(|| status.to_json(), || status_text(&status));
        }
        Action::List => {
            let sessions = review::list(cwd)?;
            out.print(|| &sessions, || lines_or(sessions.iter().map(line), "No Relay sessions in this worktree."));
        }
        Action::Start(message) => {
            let Session { id, base_commit, .. } = whole(|| review::start(cwd, message.text().as_deref()))?;
            let next = "Prompt your agent, then stage what you accept.";
            let prose = || format!("Relay session started: {id}\nBase: {base_commit}\n{next}");
            out.print(|| json!({ "ok": true, "session": id, "base_commit": base_commit }), prose);
        }
        Action::Suspend => {
            let left = whole(|| review::suspend(cwd))?;
            let (id, head) = (&left.session, left.head.name());
            let prose =
                || format!("Relay session suspended: {id}\nReturned to {head}.\n`srelay review resume` continues it.");
            out.print(|| json!({ "ok": true, "session": id, "returned_to": head }), prose);
        }
        Action::Resume { session } => {
            let Session { id, .. } = whole(|| review::resume(cwd, session.as_deref()))?;
            out.print(|| json!({ "ok": true, "session": id }), || format!("Relay session resumed: {id}"));
        }
        Action::Finish(message) => finish(context, message.text())?,
        Action::Abort => abort(context)?,
        Action::Recover => recover(context)?,
        Action::Message { message, session } => {
            let (id, message) = review::message(cwd, session.as_deref(), message.text().as_deref())?;
            let prose = || message.clone().unwrap_or_else(|| format!("Session {id} has no message; set one with -m."));
            out.print(|| json!({ "ok": true, "session": id, "message": message }), prose);
        }
        Action::EndInterruptedAgentTurn => {
            let Session { id, .. } = whole(|| turns::end_interrupted(cwd))?;
            let prose = || "The agent's turn has ended, and it is yours. What was staged is still staged.".into();
            out.print(|| json!({ "ok": true, "session": id }), prose);
        }
    }
    Ok(())
}

/// Agent-Session-Relay's scripts read the reason from standard error, with `--json` too.
pub fn failure(error: &Error, context: &Context) -> ExitCode {
    if context.out.is_json {
        Output::new(false).note(&format!("srelay: {error}"));
    }
    ExitCode::from(if IS_INTERRUPTED.load(Ordering::Relaxed) { INTERRUPTED } else { 1 })
}

/// Takes over a usage error of a command that Agent-Session-Relay has, where it exits 2.
pub fn usage_failure(error: &clap::Error) -> Option<ExitCode> {
    let words: Vec<_> = std::env::args_os().skip(1).take(2).collect();
    let is_ours = words.first().is_some_and(|it| it == "review" || it == "agent") || words == ["install", "kiro"];
    (is_ours && error.use_stderr()).then(|| {
        super::output::usage_failure(error);
        ExitCode::from(2)
    })
}

fn handle_interrupts() {
    // Without the handler an interrupt is a kill, which `recover` mends.
    let _ = ctrlc::set_handler(|| match IS_CHANGING.load(Ordering::Relaxed) {
        true => IS_INTERRUPTED.store(true, Ordering::Relaxed),
        false => std::process::exit(INTERRUPTED.into()),
    });
}

/// Ctrl+C then stops only Git, so that the change is completed or rolled back before the process ends.
fn whole<T>(change: impl FnOnce() -> Result<T>) -> Result<T> {
    IS_CHANGING.store(true, Ordering::Relaxed);
    change()
}

fn line(session: &Session) -> String {
    let state = if session.state == Lifecycle::Active { "active" } else { "suspended" };
    format!("{}  {state}  base={:.12}  turns={}", session.id, session.base_commit, session.turn)
}

fn status_text(status: &Status) -> String {
    let Active { session, has_staged, has_unstaged, provenance, left_alone, .. } = match status {
        Status::Active(active) => &**active,
        Status::Inactive { suspended } if suspended.is_empty() => return "Relay is inactive.".into(),
        Status::Inactive { suspended } => {
            return format!(
                "Relay is suspended.\nSuspended: {}\n`srelay review resume` continues.",
                suspended.join(", ")
            );
        }
    };
    let any = |has: &bool| if *has { "yes" } else { "none" };
    format!(
        "Session: {} (active, {} turn)\nBase: {}\nReviewed: {}\nStaged approvals: {}\n\
         Unstaged / untracked proposals: {}\nTurn provenance: {}{}",
        strong(&session.id),
        if session.phase == Phase::Agent { "agent" } else { "human" },
        session.base_commit,
        session.reviewed,
        any(has_staged),
        any(has_unstaged),
        if provenance.is_available { "available" } else { "none yet" },
        left_alone_text(left_alone),
    )
}

fn left_alone_text(paths: &[String]) -> String {
    let more = if paths.len() > 10 { format!(" and {} more", paths.len() - 10) } else { String::new() };
    match &paths[..paths.len().min(10)] {
        [] => String::new(),
        some => format!("\nOnce ignored, so left out unless staged: {}{more}", some.join(", ")),
    }
}

fn copies_text(folder: &Option<PathBuf>, which: &str) -> String {
    folder.iter().map(|folder| format!("\nExact copies of {which} are in {}", folder.display())).collect()
}

fn finish(context: &Context, message: Option<String>) -> Result<()> {
    let done = whole(|| review::finish(&context.places, &context.cwd, message.as_deref()))?;
    let deposit = done.deposit.clone().transpose().unwrap_or_else(|failure| {
        context.out.note(&format!("srelay: the review has finished, but left no deposit: {failure}"));
        None
    });
    let json = || {
        json!({
            "ok": true, "session": done.session, "branch": done.branch, "commit": done.commit,
            "left_alone": done.left_alone, "deposit": deposit,
        })
    };
    let prose = || {
        format!(
            "Relay session finished. Switched to {}.\nIt has one commit on the base; rebase, merge or cherry-pick it.{}{}",
            done.branch,
            deposit.iter().map(|id| format!("\nThe next agent is told of it by the deposit {id}.")).collect::<String>(),
            left_alone_text(&done.left_alone),
        )
    };
    context.out.print(json, prose);
    Ok(())
}

fn confirm(context: &Context, warning: &str, answer: &str) -> Result<()> {
    let prompt = format!("{warning}\nType '{answer}' to go on: ");
    let mut stream: Box<dyn Write> = if context.out.is_json { Box::new(stderr()) } else { Box::new(stdout()) };
    let _ = stream.write_all(prompt.as_bytes()).and_then(|()| stream.flush());
    let typed = stdin().lines().next().and_then(Result::ok).unwrap_or_default();
    let _ = stream.write_all(b"\n");
    match typed.trim_start_matches('\u{feff}').trim() == answer {
        true => Ok(()),
        false => Err(Error::Refused("Abort cancelled. The session and the files are as they were.".into())),
    }
}

fn abort(context: &Context) -> Result<()> {
    let Session { id, .. } = review::abortable(&context.cwd)?;
    let first = "WARNING 1/2: Aborting ends this Relay session for good; it cannot be resumed.\n\
        Its checkpoints, snapshots and provenance are deleted. Your files, staged, unstaged and new,\n\
        are preserved first on a recovery branch.";
    confirm(context, first, "abort")?;
    let second = format!(
        "WARNING 2/2: The files become one commit on relay/aborted/{id}.\nWhich of them were staged is not kept."
    );
    confirm(context, &second, "preserve and abort")?;
    let done = whole(|| review::abort(&context.cwd, &id))?;
    let (branch, head) = (&done.branch, done.returned.head.name());
    let json = || {
        json!({
            "ok": true, "session": id, "branch": branch, "returned_to": head, "left_alone": done.left_alone,
            "exact_copies": done.exact_copies.as_ref().map(|folder| folder.to_string_lossy()),
        })
    };
    let prose = || {
        format!(
            "Relay session aborted. Your files are preserved at:\n\n  {branch}\n\nReturned to {head}.{}{}\n\
             When you are sure that you do not need the branch:\n\n  git branch -D {branch}",
            left_alone_text(&done.left_alone),
            copies_text(&done.exact_copies, "the files that Git converted"),
        )
    };
    context.out.print(json, prose);
    Ok(())
}

fn recover(context: &Context) -> Result<()> {
    let done = whole(|| review::recover(&context.cwd))?;
    let json = || {
        json!({
            "ok": true, "branch": done.branch, "undone": done.undone, "stray_head": done.stray_head,
            "left_out": done.left_out, "exact_copies": done.exact_copies.as_ref().map(|folder| folder.to_string_lossy()),
        })
    };
    let prose = || {
        let mut lines = vec![format!("Your files as they were just now are preserved at {}", done.branch)];
        lines.extend(done.undone.iter().map(|operation| format!("The interrupted {operation} was undone.")));
        let back =
            |head| format!("HEAD is back at the checkpoint, from {head}. No file changed; look over what is staged.");
        lines.extend(done.stray_head.iter().map(back));
        lines.extend(done.left_out.iter().map(|path| format!("{path} stays on disk, and out of the review.")));
        lines.join("\n") + &copies_text(&done.exact_copies, "the files that had to make way")
    };
    context.out.print(json, prose);
    Ok(())
}
