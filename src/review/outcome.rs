//! The deposit that a finished review leaves: its commit, what was accepted, and what the person threw away.

use std::collections::{BTreeMap, HashSet};

use super::repo::{Change, Repo, RepoPath, native, shown};
use super::state::Session;
use crate::Result;
use crate::handoff::{self, Caller, Deposit};
use crate::project::{self, Places};
use crate::text::sensitive::is_sensitive;
use crate::text::{one_line, redact, shorten};

const MOST_ACCEPTED: usize = 30;
const MOST_DISCARDED: usize = 20;
/// More would crowd other decisions out of the brief. The description has the rest.
const MOST_DECISIONS: usize = 5;
const LONGEST_EXCERPT: usize = 120;

/// `None` if the project has no library. A failure here must not fail a review that has finished.
pub fn deposit(
    places: &Places,
    repo: &Repo,
    session: &Session,
    branch: &str,
    commit: &str,
    message: &str,
) -> Option<Result<String, String>> {
    let make = || {
        let accepted = repo.changes(&session.base_commit, commit)?;
        let discarded = discarded(repo, session, commit)?;
        let mut names: Vec<String> =
            accepted.iter().take(MOST_ACCEPTED).map(|it| format!("{} {}", verb(it), shown(&it.path))).collect();
        names.extend((accepted.len() > MOST_ACCEPTED).then(|| format!("{} more", accepted.len() - MOST_ACCEPTED)));
        let or_nothing = |items: &[String]| if items.is_empty() { "nothing".into() } else { items.join("; ") };
        let subject = one_line(message.trim().lines().next().unwrap_or_default());
        let input = Deposit {
            title: Some(shorten(&format!("Reviewed: {subject}"), LONGEST_EXCERPT).into_owned()),
            description: Some(format!(
                "Result commit {commit} on {branch}, after {} agent turn(s).\nAccepted: {}.\nDiscarded by the person: {}.",
                session.turn,
                or_nothing(&names),
                or_nothing(&discarded)
            )),
            decisions: discarded
                .iter()
                .take(MOST_DECISIONS)
                .map(|it| format!("Discarded in review, do not propose again: {it}"))
                .collect(),
            handoff_note: Some(format!("The accepted work is commit {commit:.12} on {branch}.")),
            tags: vec!["review".into()],
            ..Deposit::default()
        };
        let caller = Caller::new(places, &repo.top, &repo.top)?.acting_as("review", "human", None);
        Ok(handoff::deposit(&caller, input)?.pulled.package.package_id)
    };
    project::locate(&repo.top).has_library.then(|| crate::catch_panic(make).map_err(|error| error.to_string()))
}

fn verb(change: &Change) -> &'static str {
    match (change.old.exists(), change.new.exists()) {
        (false, _) => "adding",
        (_, false) => "deleting",
        _ => "changing",
    }
}

/// A phrase for each file in which the person took back what the agent had proposed, and in which it never returned.
fn discarded(repo: &Repo, session: &Session, result: &str) -> Result<Vec<String>> {
    let mut by_agent: HashSet<RepoPath> = HashSet::new();
    let mut phrases = BTreeMap::new();
    let paths = |from: &str, to: &str| repo.changes(from, to).map(|all| all.into_iter().map(|change| change.path));
    for (index, turn) in session.turns.iter().enumerate() {
        let Some(post) = &turn.post else { continue };
        let next = session.turns.get(index + 1).map_or(result, |next| &next.pre);
        by_agent.extend(paths(&turn.pre, post)?);
        let edited: HashSet<_> = paths(post, next)?.filter(|path| by_agent.contains(path)).collect();
        if edited.is_empty() {
            continue;
        }
        let not_in_result: HashSet<_> = paths(post, result)?.collect();
        let not_as_before: HashSet<_> = paths(&turn.reviewed_to, next)?.collect();
        for proposal in repo.changes(&turn.reviewed_to, post)? {
            let path = &proposal.path;
            if !edited.contains(path) || !not_in_result.contains(path) || phrases.len() == MOST_DISCARDED {
                continue;
            }
            let lines = |from: &str, to: &str| changed_lines(repo, from, to, path);
            let (taken_back, still_gone) = (lines(next, post)?, lines(result, post)?);
            let [taken_back, still_gone] = [&taken_back, &still_gone].map(HashSet::<&String>::from_iter);
            let mut lost = lines(&turn.reviewed_to, post)?;
            lost.retain(|line| taken_back.contains(line) && still_gone.contains(line));
            let is_whole = !not_as_before.contains(path);
            if is_whole || !lost.is_empty() {
                phrases.insert(path.clone(), phrase(&proposal, is_whole, &lost));
            }
        }
    }
    Ok(phrases.into_values().collect())
}

/// Each with its `+` or `-`. Blank lines and lone brackets tell nothing.
fn changed_lines(repo: &Repo, from: &str, to: &str, path: &[u8]) -> Result<Vec<String>> {
    let args = ["diff-tree", "-r", "--unified=0", "--no-ext-diff", "--no-textconv", from, to, "--"];
    let patch = shown(&repo.git().run_on(&args, &[native(path)], b"")?);
    let body = patch.lines().skip_while(|line| !line.starts_with("@@"));
    Ok(body
        .filter(|line| line.starts_with(['+', '-']) && line.contains(char::is_alphanumeric))
        .map(str::to_owned)
        .collect())
}

fn phrase(proposal: &Change, is_whole: bool, lost: &[String]) -> String {
    let name = shown(&proposal.path);
    let what = if is_whole { format!("{} {name}", verb(proposal)) } else { format!("part of a change to {name}") };
    let signed = |sign: char| lost.iter().filter_map(|line| line.strip_prefix(sign)).collect::<Vec<_>>();
    let (label, lines) =
        Some(("added", signed('+'))).filter(|it| !it.1.is_empty()).unwrap_or_else(|| ("removed", signed('-')));
    if lines.is_empty() || !proposal.new.exists() || is_sensitive(&name) {
        return what;
    }
    // Redacted before it is cut, since half a secret is no longer recognised.
    format!("{what} (it {label}: {})", shorten(&one_line(&redact(&lines.join("\n"))), LONGEST_EXCERPT))
}
