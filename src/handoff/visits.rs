//! Which conversation is meant, and the files that it and its subagents visited.

use std::path::Path;

use foldhash::HashSet;

use super::{Caller, log};
use crate::capture::{self, SyncOptions};
use crate::library::{self, Action, Library, Session};
use crate::project::{locate, paths};
use crate::text::sensitive::is_concealed;
use crate::{Error, Result, time};

pub struct Visit {
    pub path: String,
    pub action: Action,
}

pub struct Trail {
    /// The host's id.
    pub conversation: String,
    /// `None` if the host keeps no transcript.
    pub session: Option<Session>,
    pub visits: Vec<Visit>,
}

impl Trail {
    /// `None` if neither capture nor a hook has met the conversation.
    pub fn of(library: &Library, conversation: &str) -> Result<Option<Self>> {
        let session = library.conversation(conversation)?;
        let mut touches = Vec::new();
        if let Some(session) = &session {
            for id in library.subagents_of(&session.id)?.iter().chain([&session.id]) {
                touches.extend(library.touches(id, 0)?);
            }
        }
        // A subagent is captured in the turn in which it ran, so this is about the order in which things happened.
        touches.sort_by_key(|(number, _)| *number);
        let mut visits: Vec<Visit> =
            touches.into_iter().map(|(_, touch)| Visit { path: touch.path, action: touch.action }).collect();
        // With both a transcript and the hook, a call must not count twice.
        let captured: HashSet<String> = visits.iter().map(|visit| visit.path.clone()).collect();
        let logged = log::visits(library.root(), conversation)?;
        visits.extend(logged.into_iter().filter(|visit| !captured.contains(&visit.path)));
        let is_known = session.is_some() || !visits.is_empty();
        Ok(is_known.then(|| Self { conversation: conversation.to_owned(), session, visits }))
    }

    /// The conversation that is `named`, else the caller's, else the latest. It captures what is new first.
    pub fn current(caller: &Caller, named: Option<&str>) -> Result<Option<Self>> {
        if let Some(trail) = Self::from_elsewhere(caller).filter(|_| named.is_none()) {
            return Ok(Some(trail));
        }
        let library = synced(caller, &caller.root)?;
        if let Some(named) = named {
            let by_library_id = || Self::of(&library, &library.find_session(named)?.source_session_id);
            return Self::of(&library, named)?.map_or_else(by_library_id, |trail| Ok(Some(trail)));
        }
        // An MCP server's scope is of its own making, so the host's word is tried too.
        for id in
            [caller.actor.session_id.clone()].into_iter().chain(caller.hosts_conversation()).filter(|id| !id.is_empty())
        {
            if let Some(trail) = Self::of(&library, &id)? {
                return Ok(Some(trail));
            }
        }
        let captured = library.latest_conversation()?;
        let captured_ms = captured.as_ref().and_then(|session| time::parse_ms(session.last_event_at.as_deref()?));
        let latest = log::latest(&caller.root, captured_ms.unwrap_or_default())?;
        latest.or(captured.map(|session| session.source_session_id)).map_or(Ok(None), |id| Self::of(&library, &id))
    }

    /// A conversation that is bound to this project is still captured where it runs.
    fn from_elsewhere(caller: &Caller) -> Option<Self> {
        let owner = Some(locate(&caller.cwd)).filter(|owner| owner.has_library && owner.root != caller.root)?;
        let conversation = Some(&caller.actor.session_id).filter(|id| !id.is_empty())?;
        let mut trail = Self::of(&*synced(caller, &owner.root).ok()?, conversation).ok()??;
        for visit in trail.visits.iter_mut().filter(|it| !is_concealed(&it.path) && !it.path.starts_with("~/")) {
            visit.path = paths::joined(&owner.checkout.to_string_lossy(), &visit.path);
        }
        Some(trail)
    }
}

fn synced(caller: &Caller, root: &Path) -> Result<library::Loan> {
    match capture::sync(&caller.places, root, &SyncOptions::default(), &mut |_| {}) {
        Ok(_) | Err(Error::ReadOnly) => library::reader(root),
        Err(error) => Err(error),
    }
}
