//! Printing. Stored text never reaches a terminal with its control characters, and colour and progress go only there.

use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::process::ExitCode;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use serde_json::json;

use crate::capture::Progress;
use crate::library::Session;

/// Prose marks its emphasis with noncharacters, which become colour only after the rest has been made harmless.
const STRONG: char = '\u{FDD0}';
const FAINT: char = '\u{FDD1}';
const PLAIN: char = '\u{FDD2}';
const PROGRESS_DELAY: Duration = Duration::from_millis(200);

pub fn strong(text: &str) -> String {
    format!("{STRONG}{text}{PLAIN}")
}

pub fn faint(text: &str) -> String {
    format!("{FAINT}{text}{PLAIN}")
}

pub fn day(time: &str) -> &str {
    time.get(..10).unwrap_or(time)
}

/// One line that says what a session is and how to ask for it.
pub fn session_line(session: &Session) -> String {
    let kind = if session.is_subagent() { " subagent" } else { "" };
    let when = day(session.last_event_at.as_deref().unwrap_or(&session.created_at));
    let title = crate::text::one_line(session.title.as_deref().unwrap_or("(untitled)"));
    format!("{} {}", faint(&format!("{} {when} {}{kind}", session.id, session.source)), strong(&title))
}

/// `lines`, or `otherwise` if there are none.
pub fn lines_or(lines: impl IntoIterator<Item = String>, otherwise: &str) -> String {
    Some(lines.into_iter().collect::<Vec<_>>().join("\n"))
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| otherwise.to_owned())
}

fn write_prose(mut stream: impl Write + IsTerminal, text: &str) {
    let has_colour = stream.is_terminal() && std::env::var_os("NO_COLOR").is_none() && console::colors_enabled();
    let mut safe = String::with_capacity(text.len() + 1);
    for c in text.chars() {
        match c {
            STRONG | FAINT | PLAIN if !has_colour => {}
            STRONG => safe.push_str("\x1b[1m"),
            FAINT => safe.push_str("\x1b[2m"),
            PLAIN => safe.push_str("\x1b[0m"),
            '\r' => {}
            _ if c.is_control() && !matches!(c, '\n' | '\t') => safe.push('\u{FFFD}'),
            _ => safe.push(c),
        }
    }
    // A reader that has closed the pipe has had all that it wanted.
    let _ = stream.write_all((safe + "\n").as_bytes());
}

pub struct Output {
    pub is_json: bool,
}

impl Output {
    pub fn new(is_json: bool) -> Self {
        Self { is_json }
    }

    /// Prints a command's result, one way or the other.
    pub fn print<T: Serialize>(&self, json: impl FnOnce() -> T, prose: impl FnOnce() -> String) {
        if self.is_json {
            let _ = stdout().write_all((serde_json::to_string_pretty(&json()).unwrap_or_default() + "\n").as_bytes());
        } else if let Some(text) = Some(prose()).filter(|text| !text.is_empty()) {
            write_prose(stdout(), &text);
        }
    }

    /// A remark beside the result, for people only.
    pub fn note(&self, text: &str) {
        if !self.is_json {
            write_prose(stderr(), text);
        }
    }

    pub fn failure(&self, code: &str, message: &str) {
        self.print(|| json!({ "ok": false, "error": { "code": code, "message": message } }), String::new);
        self.note(&format!("srelay: {message}"));
    }

    /// The person's yes or no; `None` if there is no terminal to ask at.
    pub fn ask(&self, question: &str) -> Option<bool> {
        stdin().is_terminal().then(|| write_prose(stderr(), &format!("{question} [y/N]")))?;
        let answer = stdin().lines().next()?.ok()?;
        Some(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes" | "是"))
    }

    /// A progress bar that appears once the work has taken a while, and vanishes when dropped.
    pub fn progress(&self, label: &'static str) -> impl FnMut(Progress) + use<> {
        let (started, is_wanted, mut bar) = (Instant::now(), !self.is_json && stderr().is_terminal(), None);
        move |Progress { done, total }| {
            if is_wanted && started.elapsed() >= PROGRESS_DELAY {
                let style = || ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}");
                let new = || {
                    ProgressBar::new(total)
                        .with_message(label)
                        .with_style(style().unwrap_or(ProgressStyle::default_bar()))
                };
                bar.get_or_insert_with(new).set_position(done);
            }
        }
    }
}

/// Help and version succeed. A usage error exits 1, as in SessionRelay: to a host, 2 means "block".
pub fn usage_failure(error: &clap::Error) -> ExitCode {
    if error.use_stderr() && std::env::args_os().any(|argument| argument == "--json") {
        Output::new(true).failure("SRELAY_BAD_INPUT", error.render().to_string().trim());
    } else {
        let _ = error.print();
    }
    ExitCode::from(u8::from(error.use_stderr()))
}
