//! Letting a person choose sessions at a terminal.

use std::io::{IsTerminal, stdin};
use std::path::Path;

use super::Context;
use super::output::session_line;
use crate::library::Filter;
use crate::{Error, Result};

const OFFERED: usize = 20;

/// The ids of those chosen among the latest.
pub fn sessions(context: &Context, root: &Path) -> Result<Vec<String>> {
    if context.out.is_json || !stdin().is_terminal() {
        return Err(Error::BadInput("choosing needs a terminal; give the ids instead".into()));
    }
    let offered = crate::sessions::list(root, &Filter::default(), Some(OFFERED))?;
    for (number, session) in (1..).zip(&offered) {
        context.out.note(&format!("{number:>2} {}", session_line(session)));
    }
    context.out.note("Which ones? Type their numbers, such as 1,3");
    let answer = stdin().lines().next().and_then(|line| line.ok()).unwrap_or_default();
    let chosen = |word: &str| {
        let session = word.parse::<usize>().ok().and_then(|number| offered.get(number.checked_sub(1)?));
        session.map(|it| it.id.clone()).ok_or_else(|| Error::BadInput(format!("`{word}` is not a number in the list")))
    };
    answer.split([',', '，', ' ']).map(str::trim).filter(|word| !word.is_empty()).map(chosen).collect()
}
