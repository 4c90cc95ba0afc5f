//! Gathers a source's records into a [`Chunk`], leaving out those made in another project's folder.

use std::path::{Path, PathBuf};

use super::{Chunk, Echo, Entry, Identity, noise};
use crate::library::{Action, Role, Touch};
use crate::project::{Territory, paths};

const LONGEST_PATH: usize = 1024;

pub struct Collector<'a> {
    territory: &'a Territory,
    /// The working directory of the records now being read, and its checkout if that is ours.
    cwd: Option<String>,
    checkout: Option<PathBuf>,
    /// The number and time of the record now being read.
    pub seq: i64,
    pub at: Option<String>,
    pub chunk: Chunk,
    /// Roughly how much memory the chunk takes.
    pub bytes: usize,
}

impl<'a> Collector<'a> {
    pub fn new(territory: &'a Territory) -> Self {
        Self { territory, cwd: None, checkout: None, seq: 0, at: None, chunk: Chunk::default(), bytes: 0 }
    }

    /// Notes the working directory of the records that follow.
    pub fn enter(&mut self, cwd: &str, had_branch: bool) {
        if !cwd.is_empty() && self.cwd() != Some(cwd) {
            self.checkout = self.territory.checkout(cwd, had_branch);
            self.cwd = Some(cwd.to_owned());
            if self.is_foreign() {
                self.chunk.foreign.insert(cwd.to_owned());
            }
        }
    }

    pub fn cwd(&self) -> Option<&str> {
        self.cwd.as_deref()
    }

    pub fn is_ours(&self) -> bool {
        self.checkout.is_some()
    }

    /// Known to be another project's, as opposed to not known yet.
    pub fn is_foreign(&self) -> bool {
        self.cwd.is_some() && !self.is_ours()
    }

    /// Adds a record of which only the `said` blocks can be conversation, while SessionRelay would store `echoed`.
    pub fn message(&mut self, role: Role, said: &[&str], echoed: &[&str], id: &str) {
        if !self.is_ours() {
            return;
        }
        let cleaned =
            said.iter().map(|block| if role == Role::User { noise::typed(block) } else { block.trim().into() });
        let text = cleaned.filter(|block| !block.is_empty()).collect::<Vec<_>>().join("\n");
        let echo = match echoed {
            _ if echoed.iter().all(|block| block.trim().is_empty()) => Echo::Nothing,
            [only] if only.trim() == text => Echo::Same,
            _ => Echo::Other(echoed.join("\n")),
        };
        if !text.is_empty() || echo != Echo::Nothing {
            self.bytes += 200 + text.len().max(echoed.iter().map(|block| block.len()).sum());
            let identity = if id.is_empty() { Identity::None } else { Identity::Id(id.to_owned()) };
            self.chunk.entries.push(Entry { seq: self.seq, at: self.at.clone(), role, text, identity, echo });
        }
    }

    /// Adds a record that its client may change later, and that is known within its conversation by `id`.
    pub fn revisable(&mut self, role: Role, said: &[&str], echoed: &str, id: &str) {
        let count = self.chunk.entries.len();
        self.message(role, said, &[echoed], id);
        if let Some(entry) = self.chunk.entries.get_mut(count) {
            entry.identity = Identity::Revisable(id.to_owned());
        }
    }

    pub fn touch(&mut self, call: &str, path: &str, action: Action) {
        let (Some(cwd), Some(checkout)) = (&self.cwd, &self.checkout) else { return };
        if path.trim().is_empty() || path.len() > LONGEST_PATH || path.contains(char::is_control) {
            return;
        }
        let absolute = paths::joined(cwd, path);
        let through_links = || paths::relative(&paths::canonical(Path::new(&absolute)).to_string_lossy(), checkout);
        let inside =
            paths::relative(&absolute, checkout).or_else(|| Path::new(&absolute).is_absolute().then(through_links)?);
        self.bytes += 200;
        let path = crate::text::sensitive::conceal(inside.unwrap_or(absolute));
        self.chunk.touches.push((call.to_owned(), Touch { seq: self.seq, path, action }));
    }

    /// Takes back the touches of a call that failed.
    pub fn untouch(&mut self, call: &str) {
        // A result follows its call closely, and looking no further keeps reading linear.
        let recent = self.chunk.touches.len().saturating_sub(64);
        self.chunk.touches.extract_if(recent.., |(id, _)| id == call).for_each(drop);
    }

    pub fn take(&mut self) -> Chunk {
        self.bytes = 0;
        std::mem::take(&mut self.chunk)
    }
}
