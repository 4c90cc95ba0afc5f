//! Memory as one live conversation meets it, the same in every host.
//!
//! A [`Conversation`] is a folder and a host's id. [`Conversation::start`] gives the project a library, catches up for
//! a bounded time and returns the brief, or a `notice` that says why there is none. Nothing here fails, because a
//! host must go on: a failure becomes a notice, and a line in the [`log`] that `doctor` reads.

pub mod log;
mod notice;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::brief::{self, BriefOptions};
use crate::capture::{self, SyncOptions};
use crate::handoff::{self, Caller};
use crate::project::{self, Config, Lang, Mode, Places, Resolution, Status};
use crate::{Error, Result, catch_panic, search, semantic, setup, trust};
use notice::Notice;

/// The person is waiting for the first answer.
const START_BUDGET: Duration = Duration::from_millis(600);

#[derive(Clone, Debug)]
pub struct Conversation {
    pub places: Places,
    /// Names the caller in the log.
    pub host: String,
    pub cwd: Option<PathBuf>,
    /// The host's id for the conversation, which a binding follows.
    pub scope: Option<String>,
}

/// How a catch-up ended.
#[derive(Clone, Debug, Default)]
pub struct CatchUp {
    /// The projects that still have transcripts to read.
    pub unfinished: Vec<PathBuf>,
    /// The others where what was captured is still to be embedded.
    pub unembedded: Vec<PathBuf>,
    pub failure: Option<String>,
}

impl Conversation {
    /// What the conversation is told first, and what the caller should finish in the background.
    pub fn start(&self) -> (String, CatchUp) {
        let created = self.logged(|| self.create_library());
        let mut catch_up = self.catch_up(START_BUDGET);
        catch_up.failure = created.err().or(catch_up.failure);
        (self.text(&catch_up), catch_up)
    }

    /// Captures what is new in the folder's project, and in the one that the conversation is bound to.
    pub fn catch_up(&self, budget: Duration) -> CatchUp {
        let deadline = Instant::now() + budget;
        let mut roots: Vec<PathBuf> =
            [self.resolve(), self.resolve_unbound()].into_iter().filter_map(library_of).collect();
        roots.dedup();
        let mut catch_up = CatchUp::default();
        for root in roots {
            match self.logged(|| self.sync(&root, deadline.saturating_duration_since(Instant::now()))) {
                Ok(true) => catch_up.unembedded.extend(semantic::is_behind(&root).then_some(root)),
                Ok(false) => catch_up.unfinished.push(root),
                Err(failure) => catch_up.failure = Some(failure),
            }
        }
        catch_up
    }

    /// Catches up, and then replaces the conversation's draft handoff.
    pub fn end_turn(&self, budget: Duration) -> CatchUp {
        let catch_up = self.catch_up(budget);
        // What stopped capture, such as another writer, would stop this too. The next turn tries again.
        let is_captured = catch_up.unfinished.is_empty() && catch_up.failure.is_none();
        if let Some(cwd) = self.cwd.as_deref().filter(|cwd| is_captured && project::locate(cwd).has_library) {
            let caller = |caller: Caller| caller.acting_as(&self.host, "agent", self.scope.as_deref());
            let _ = self.logged(|| handoff::replace_draft(&caller(Caller::new(&self.places, cwd, cwd)?)));
        }
        catch_up
    }

    /// The brief as it is now, or why there is none. Never empty. It reads only, and never waits for a writer.
    pub fn text(&self, catch_up: &CatchUp) -> String {
        let resolution = self.resolve();
        let failure = catch_up.failure.as_deref();
        let notice = match (resolution.status, &resolution.root, failure) {
            (Status::Resolved, Some(root), _) => match self.logged(|| told_from(root, catch_up)) {
                Ok(text) => return text,
                Err(failure) => return Notice::Failed(&failure).text(self.language(Some(root))),
            },
            (_, _, Some(failure)) => Notice::Failed(failure),
            (Status::Excluded, Some(root), _) => Notice::Excluded(root, resolution.reason.unwrap_or_default()),
            (_, Some(root), _) => Notice::NoLibrary(root),
            (_, None, _) => Notice::UnknownProject(&resolution.candidates),
        };
        notice.text(self.language(None))
    }

    /// Earlier decisions that bear on `prompt` and that the conversation has not been told; usually empty.
    pub fn recall(&self, prompt: &str) -> String {
        let Some(root) = library_of(self.resolve()) else { return String::new() };
        self.logged(|| search::recall_text(&root, prompt, self.scope.as_deref(), None)).unwrap_or_default()
    }

    pub fn log(&self, message: &str) {
        log::append(&self.places, &self.host, self.cwd.as_deref(), message);
    }

    fn logged<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T, String> {
        catch_panic(work).map_err(|error| error.to_string()).inspect_err(|failure| self.log(failure))
    }

    fn resolve(&self) -> Resolution {
        project::resolve(&self.places, self.cwd.as_deref(), self.scope.as_deref())
    }

    fn resolve_unbound(&self) -> Resolution {
        project::resolve(&self.places, self.cwd.as_deref(), None)
    }

    /// Only for a folder that the host has named: a project that was merely inferred is not set up.
    fn create_library(&self) -> Result<()> {
        let cwd =
            self.cwd.as_deref().filter(|cwd| cwd.is_dir() && self.resolve_unbound().status == Status::Uninitialized);
        cwd.map_or(Ok(()), |cwd| setup::init(&self.places, cwd, true).map(drop))
    }

    /// Whether it got through everything.
    fn sync(&self, root: &Path, budget: Duration) -> Result<bool> {
        let options = SyncOptions { budget: Some(budget), ..SyncOptions::default() };
        match capture::sync(&self.places, root, &options, &mut |_| {}) {
            Err(Error::Busy) => Ok(false),
            synced => {
                let report = synced?;
                report.warnings.iter().for_each(|warning| self.log(warning));
                Ok(report.complete)
            }
        }
    }

    /// With no readable library there are no conversations to go by, so the locale decides.
    fn language(&self, root: Option<&Path>) -> Lang {
        let configured = root.and_then(|root| Config::load(root).ok()?.lang().ok()?);
        let locale = || ["LC_ALL", "LANG"].iter().find_map(|name| self.places.variable(name))?.to_str()?.parse().ok();
        configured.or_else(locale).unwrap_or(Lang::En)
    }
}

fn library_of(resolution: Resolution) -> Option<PathBuf> {
    resolution.root.filter(|_| resolution.status == Status::Resolved)
}

fn told_from(root: &Path, catch_up: &CatchUp) -> Result<String> {
    let brief = brief::brief(root, &BriefOptions::default())?;
    let notice = match (catch_up.failure.as_deref(), brief.text.is_empty()) {
        (None, false) => return Ok(brief.text.clone()),
        (Some(failure), false) => return Ok(format!("{}\n{}", brief.text, Notice::Stale(failure).text(brief.lang))),
        (Some(failure), true) => Notice::Failed(failure),
        (None, true) => match (trust::withheld(root)?, Config::load(root)?.mode()?) {
            (Some(withheld), _) => Notice::Withheld(withheld),
            (_, Mode::Full) if catch_up.unfinished.is_empty() => Notice::NothingYet(root),
            (_, Mode::Full) => Notice::StillReading(root),
            (_, mode) => Notice::NotCapturing(root, mode),
        },
    };
    Ok(notice.text(brief.lang))
}
