//! Handing the files to the agent at a prompt, and back to the person when it stops.

use std::collections::HashSet;
use std::path::Path;

use super::draft::Draft;
use super::journal::{Intent, Journal, transact};
use super::local_files::LocalFiles;
use super::repo::{Change, Refs};
use super::scan::{Entry, Scan, refreshing};
use super::state::{self, Phase, Session, Turn};
use super::store::{Access, Store};
use super::{both, refused};
use crate::Result;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Prompted {
    NoReview,
    /// The agent has the files. `is_briefed` if this conversation was told the protocol in an earlier turn.
    HandedOver {
        is_briefed: bool,
    },
    /// Another conversation's turn is open.
    CutIn,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stopped {
    NoTurn,
    /// `unstaged` is a ref that holds the index as it was, if some of its content was in no file.
    HandedBack {
        unstaged: Option<String>,
    },
    CutIn,
}

/// How a turn ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum End {
    /// The agent has stopped. What was staged meanwhile is taken to be its doing, and is pending again.
    Completed,
    /// The person has broken in, and may have been reviewing since. What is staged stays.
    Interrupted,
}

fn is_anothers(turn: &Turn, conversation: Option<&str>) -> bool {
    turn.owner.as_deref().zip(conversation).is_some_and(|(owner, conversation)| owner != conversation)
}

/// A turn's view of the worktree.
struct Moment<'a> {
    store: &'a Store,
    session: Session,
    scan: Scan,
    local: LocalFiles,
    refs: Refs,
}

impl<'a> Moment<'a> {
    fn take(store: &'a Store, session: &Session) -> Result<Self> {
        let ((scan, local), refs) = both(
            || Scan::of_session(store, &refreshing(store.repo.git()), session),
            || store.repo.refs(&[&state::refs_of(&session.id)]),
        )?;
        local.remember(store, &scan.ignored)?;
        Ok(Self { store, session: session.clone(), scan, local, refs })
    }

    fn commit(&self, draft: &Draft, name: &str) -> Result<String> {
        draft.commit(&self.session.reviewed, &self.session.label(name))
    }

    /// Sets `refs`, puts the index's `unstaged` entries back, and stores the session as it is `after`.
    fn settle(
        &self,
        operation: &str,
        refs: &[(String, Option<&str>)],
        unstaged: &[Change],
        after: &Session,
    ) -> Result<()> {
        let Self { store, session, .. } = self;
        let (head, changes_index) = (session.checkpoint(), !unstaged.is_empty());
        let intent = Intent {
            operation,
            session: &session.id,
            head,
            refs: self.refs.clone(),
            changes_index,
            ..Intent::default()
        };
        let unstage = |_: &Journal| store.repo.unstage(unstaged);
        transact(store, intent, &[&|_| store.repo.set_refs(refs), &unstage], &store.state.with(after))
    }
}

fn turn_ref(number: u32, name: &str) -> String {
    format!("turn-{number:06}-{name}")
}

/// Seals what is staged into the checkpoint and opens a turn for `conversation`, unless one is open.
pub fn prompt(cwd: &Path, conversation: Option<&str>) -> Result<Prompted> {
    let store = Store::open(cwd, Access::Hook)?;
    let Some(session) = store.state.active_session() else { return Ok(Prompted::NoReview) };
    match session.open_turn() {
        Some(turn) if is_anothers(turn, conversation) => return Ok(Prompted::CutIn),
        Some(_) => hold_approvals(&Moment::take(&store, session)?)?,
        None => hand_over(&Moment::take(&store, session)?, conversation)?,
    }
    let mut ended = session.turns.iter().filter(|turn| turn.post.is_some());
    Ok(Prompted::HandedOver {
        is_briefed: conversation.is_some() && ended.any(|it| it.owner.as_deref() == conversation),
    })
}

fn hand_over(moment: &Moment, conversation: Option<&str>) -> Result<()> {
    let Moment { store, session, scan, .. } = moment;
    let number = session.turn.saturating_add(1);
    let (checkpoint, pre) = both(
        || match scan.has_staged() {
            true => moment.commit(&Draft::of_index(store)?, "reviewed checkpoint"),
            false => Ok(session.reviewed.clone()),
        },
        || moment.commit(&Draft::of_files(store, scan)?, &turn_ref(number, "pre")),
    )?;
    let mut intended = if scan.may_intend_to_add() { store.repo.staged_changes(&checkpoint)? } else { Vec::new() };
    intended.retain(|change| !change.old.exists());

    let mut after = Session { phase: Phase::Agent, reviewed: checkpoint.clone(), turn: number, ..session.clone() };
    after.turns.push(Turn {
        held: None,
        human_from: session.last_post.clone(),
        number,
        owner: conversation.map(str::to_owned),
        post: None,
        pre: pre.clone(),
        reviewed_from: session.reviewed.clone(),
        reviewed_to: checkpoint.clone(),
        started_at: state::now(),
        stopped_at: None,
    });
    let refs = [
        ("HEAD".to_owned(), Some(&*checkpoint)),
        (session.ref_name("reviewed"), Some(&*checkpoint)),
        (session.ref_name(&turn_ref(number, "pre")), Some(&*pre)),
    ];
    moment.settle("prompt-submit", &refs, &intended, &after)
}

/// A prompt in an open turn seals nothing. But the person may have interrupted the agent and staged since, so what is
/// staged now outlasts the turn's end.
fn hold_approvals(moment: &Moment) -> Result<()> {
    let mut after = moment.session.clone();
    let Some(turn) = after.turns.last_mut().filter(|_| moment.scan.has_staged()) else { return Ok(()) };
    let name = turn_ref(turn.number, "held");
    let held = moment.commit(&Draft::of_index(moment.store)?, &name)?;
    turn.held = Some(held.clone());
    moment.settle("prompt-submit", &[(moment.session.ref_name(&name), Some(&held))], &[], &after)
}

/// Closes the open turn, if it is `conversation`'s.
pub fn stop(cwd: &Path, conversation: Option<&str>, end: End) -> Result<Stopped> {
    let store = Store::open(cwd, Access::Hook)?;
    match store.state.active_session().and_then(|session| Some((session, session.open_turn()?))) {
        None => Ok(Stopped::NoTurn),
        Some((_, turn)) if is_anothers(turn, conversation) => Ok(Stopped::CutIn),
        Some((session, turn)) => hand_back(Moment::take(&store, session)?, turn, end),
    }
}

/// For the person, when a host never said that its agent had stopped.
pub fn end_interrupted(cwd: &Path) -> Result<Session> {
    let store = Store::open(cwd, Access::Change)?;
    let session = store.state.require_active()?;
    let turn = session.open_turn().ok_or_else(|| refused("No agent turn is in progress; it is your turn already."))?;
    hand_back(Moment::take(&store, &session)?, turn, End::Interrupted)?;
    Ok(session)
}

fn hand_back(mut moment: Moment, turn: &Turn, end: End) -> Result<Stopped> {
    let store = moment.store;
    let unstaged = if end == End::Completed { staged_by_agent(&moment, turn)? } else { Vec::new() };
    let paths: HashSet<&[u8]> = unstaged.iter().map(|change| &change.path[..]).collect();

    // An agent's `git add -A` must not carry a once-ignored file into a snapshot.
    let is_local =
        |entry: &Entry| entry.is_new() && paths.contains(&entry.path[..]) && moment.local.contains(&entry.path);
    let (local, entries): (Vec<_>, Vec<_>) = std::mem::take(&mut moment.scan.entries).into_iter().partition(is_local);
    moment.scan.entries = entries;
    let draft = Draft::of_index(store)?;
    draft.remove(local.iter().map(|entry| &entry.path).collect())?;

    let (staged_name, post_name) = (turn_ref(turn.number, "staged"), turn_ref(turn.number, "post"));
    let is_index_only = moment.scan.unstaged().any(|entry| entry.is_staged && paths.contains(&entry.path[..]));
    let staged = is_index_only.then(|| moment.commit(&draft, &staged_name)).transpose()?;
    draft.take_files(&moment.scan)?;
    let post = moment.commit(&draft, &post_name)?;

    let session = &moment.session;
    let mut after = Session { phase: Phase::Human, last_post: post.clone(), ..session.clone() };
    after.turns.pop();
    after.turns.push(Turn { post: Some(post.clone()), stopped_at: Some(state::now()), ..turn.clone() });
    let mut refs = vec![(session.ref_name(&post_name), Some(&*post))];
    refs.extend(staged.iter().map(|commit| (session.ref_name(&staged_name), Some(&**commit))));
    moment.settle("agent-stop", &refs, &unstaged, &after)?;
    Ok(Stopped::HandedBack { unstaged: staged.as_ref().map(|_| session.ref_name(&staged_name)) })
}

/// The index's entries that are neither the checkpoint's nor held approvals, with the values to go back to.
fn staged_by_agent(Moment { store, session, scan, .. }: &Moment, turn: &Turn) -> Result<Vec<Change>> {
    if !scan.has_staged() && !scan.may_intend_to_add() {
        return Ok(Vec::new());
    }
    let staged = store.repo.staged_changes(&session.reviewed)?;
    let Some(held) = &turn.held else { return Ok(staged) };
    // A held approval that is no longer staged was withdrawn.
    let paths: HashSet<_> = staged.iter().map(|change| &change.path).collect();
    Ok(store.repo.staged_changes(held)?.into_iter().filter(|change| paths.contains(&change.path)).collect())
}
