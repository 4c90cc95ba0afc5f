//! Who has sent what.

use std::path::Path;

use crate::Result;
use crate::library::{self, Transfer};
use crate::project::{Config, Places};

const RECENT_TRANSFERS: usize = 20;

#[derive(Clone, Debug)]
pub struct Team {
    /// The name that exports bear.
    pub author: Option<String>,
    pub own_sessions: u32,
    /// Each sender with the number of their sessions.
    pub senders: Vec<(String, u32)>,
    /// The latest, newest first.
    pub transfers: Vec<Transfer>,
}

pub fn author(places: &Places, config: &Config) -> Option<String> {
    let user =
        || ["USER", "USERNAME", "LOGNAME"].iter().find_map(|name| Some(places.variable(name)?.to_str()?.to_owned()));
    config.get("identity", "author").as_str().map(str::to_owned).or_else(user)
}

pub fn team(places: &Places, root: &Path) -> Result<Team> {
    let library = library::reader(root)?;
    library.snapshot(|| {
        let senders = library.senders()?.into_iter().map(|(name, count)| (name.unwrap_or("unknown".into()), count));
        let senders: Vec<_> = senders.collect();
        let total: u32 = library.counts()?.by_state.values().sum();
        Ok(Team {
            author: author(places, &Config::load(library.root())?),
            own_sessions: total - senders.iter().map(|(_, count)| count).sum::<u32>(),
            transfers: library.transfers(Some(RECENT_TRANSFERS))?,
            senders,
        })
    })
}
