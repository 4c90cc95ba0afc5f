//! `state.json`. Fields are declared in the order in which Agent-Session-Relay writes them.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::repo::Head;
use super::{random_hex, refused};
use crate::{Error, Result, files, time};

const SCHEMA: u32 = 1;
/// That of Agent-Session-Relay 0.8.1, which only adds fields.
const NEWEST_SCHEMA: u32 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct State {
    pub active: Option<String>,
    schema: u32,
    pub sessions: BTreeMap<String, Session>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Session {
    pub base_commit: String,
    pub created_at: String,
    pub id: String,
    /// The files as the agent last left them.
    pub last_post: String,
    pub origin: Origin,
    pub phase: Phase,
    /// The checkpoint.
    pub reviewed: String,
    pub state: Lifecycle,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended_at: Option<String>,
    /// The index file, as a blob.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended_index: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended_index_tree: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub suspended_workspace: Option<String>,
    pub turn: u32,
    pub turns: Vec<Turn>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Origin {
    pub commit: String,
    #[serde(rename = "ref")]
    pub branch: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Human,
    Agent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lifecycle {
    Active,
    Suspended,
}

/// One turn of the agent's. `pre` and `post` are commits of the files before and after it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Turn {
    /// What the person had staged when they prompted again before this turn had ended.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub held: Option<String>,
    pub human_from: String,
    pub number: u32,
    /// The host's id for the conversation.
    pub owner: Option<String>,
    pub post: Option<String>,
    pub pre: String,
    pub reviewed_from: String,
    pub reviewed_to: String,
    pub started_at: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped_at: Option<String>,
}

pub fn now() -> String {
    format!("{}+00:00", &time::now()[..19])
}

pub fn invalid(file: &Path, reason: &str) -> Error {
    refused(format!("Relay metadata is invalid: {}: {reason}. Your work is still under refs/relay/.", file.display()))
}

impl State {
    pub fn read(file: &Path) -> Result<Self> {
        let Some(text) = files::read_text(file)? else {
            return Ok(Self { active: None, schema: SCHEMA, sessions: BTreeMap::new() });
        };
        let state: Self = serde_json::from_str(&text).map_err(|error| invalid(file, &error.to_string()))?;
        state.fault().map_or(Ok(Self { schema: SCHEMA, ..state }), |fault| Err(invalid(file, fault)))
    }

    /// Its values become file names and arguments of Git's.
    pub fn fault(&self) -> Option<&'static str> {
        if !(SCHEMA..=NEWEST_SCHEMA).contains(&self.schema) {
            Some("its schema is unknown")
        } else if self.active.as_ref().is_some_and(|id| !self.sessions.contains_key(id)) {
            Some("the active session is missing")
        } else if !self.sessions.iter().all(|(id, session)| *id == session.id && session.is_sound()) {
            Some("a session has a malformed id")
        } else {
            None
        }
    }

    pub fn active_session(&self) -> Option<&Session> {
        self.sessions.get(self.active.as_ref()?)
    }

    pub fn require_active(&self) -> Result<Session> {
        let none = || refused("No active Relay session. Run `srelay review start` or `srelay review resume`.");
        self.active_session().cloned().ok_or_else(none)
    }

    pub fn require_none_active(&self) -> Result<()> {
        let active = |id| refused(format!("Relay session {id} is already active; suspend or finish it first."));
        self.active.as_ref().map_or(Ok(()), |id| Err(active(id)))
    }

    pub fn suspended(&self) -> impl Iterator<Item = &Session> {
        self.sessions.values().filter(|session| session.state == Lifecycle::Suspended)
    }

    /// The one suspended session whose id begins with `prefix`.
    pub fn find_suspended(&self, prefix: &str) -> Result<Session> {
        match self.suspended().filter(|session| session.id.starts_with(prefix)).collect::<Vec<_>>()[..] {
            [session] => Ok(session.clone()),
            [] => Err(refused("No matching suspended session. `srelay review list` shows them.")),
            ref several => {
                let ids: Vec<&str> = several.iter().map(|session| &*session.id).collect();
                Err(refused(format!("Multiple suspended sessions match; name one of {}.", ids.join(", "))))
            }
        }
    }

    pub fn with(&self, session: &Session) -> Self {
        let mut state = self.clone();
        state.active = (session.state == Lifecycle::Active).then(|| session.id.clone());
        state.sessions.insert(session.id.clone(), session.clone());
        state
    }

    pub fn without(&self, session: &Session) -> Self {
        let mut state = Self { active: None, ..self.clone() };
        state.sessions.remove(&session.id);
        state
    }
}

pub fn is_plain_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric) && name.chars().all(|it| it.is_ascii_alphanumeric() || it == '-')
}

/// All of a session's refs lie beneath this.
pub fn refs_of(id: &str) -> String {
    format!("refs/relay/sessions/{id}")
}

impl Session {
    pub(super) fn new(Head { commit, branch }: Head) -> Self {
        let created_at = now();
        Self {
            id: format!("{}-{}", created_at[..19].replace(['-', ':'], "").replace('T', "-"), random_hex(8)),
            created_at,
            base_commit: commit.clone(),
            last_post: commit.clone(),
            reviewed: commit.clone(),
            origin: Origin { commit, branch },
            phase: Phase::Human,
            state: Lifecycle::Active,
            suspended_at: None,
            suspended_index: None,
            suspended_index_tree: None,
            suspended_workspace: None,
            turn: 0,
            turns: Vec::new(),
        }
    }

    fn is_sound(&self) -> bool {
        let fixed = [&self.id, &self.base_commit, &self.last_post, &self.reviewed, &self.origin.commit];
        let saved = [&self.suspended_index, &self.suspended_workspace].into_iter().flatten();
        let of_turns = self.turns.iter().flat_map(|turn| {
            [&turn.human_from, &turn.pre, &turn.reviewed_from, &turn.reviewed_to]
                .into_iter()
                .chain(&turn.post)
                .chain(&turn.held)
        });
        fixed.into_iter().chain(saved).chain(of_turns).all(|name| is_plain_name(name))
    }

    pub(super) fn ref_name(&self, name: &str) -> String {
        format!("{}/{name}", refs_of(&self.id))
    }

    /// The message of the commit that the ref `name` holds.
    pub(super) fn label(&self, name: &str) -> String {
        format!("Relay {}: {name}", self.id)
    }

    pub(super) fn checkpoint(&self) -> Head {
        Head::detached(&self.reviewed)
    }

    pub(super) fn open_turn(&self) -> Option<&Turn> {
        self.turns.last().filter(|_| self.phase == Phase::Agent)
    }

    pub(super) fn require_human_turn(&self) -> Result<()> {
        match self.phase {
            Phase::Human => Ok(()),
            Phase::Agent => Err(refused(
                "An agent turn is still open. Wait for it, or if the agent was interrupted run \
                 `srelay review end-interrupted-agent-turn`.",
            )),
        }
    }
}
