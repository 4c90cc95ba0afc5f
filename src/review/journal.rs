//! All or nothing. A change first writes down what it is about to replace, and ends by removing that journal.
//! A failure is rolled back at once, and a kill by `recover`, through the same [`Journal::roll_back`].

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::draft::{Draft, copy_index};
use super::repo::{Head, Refs, RepoPath, records, shown};
use super::shelf::{self, Shelf, holds, remove_folder};
use super::state::{self, Session, State, invalid, is_plain_name};
use super::store::Store;
use super::{random_hex, refused};
use crate::{Error, Result, files};

/// What a change is about to do.
#[derive(Default)]
pub struct Intent<'a> {
    pub operation: &'a str,
    pub session: &'a str,
    pub head: Head,
    /// The session's refs as they are.
    pub refs: Refs,
    pub changes_index: bool,
    /// The working files that it may write or remove, each with the blobs that it may become.
    pub files: BTreeMap<RepoPath, Vec<String>>,
    /// A branch that it makes, and that is of no use if it fails.
    pub branch: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Journal {
    id: String,
    pub operation: String,
    session: String,
    state: State,
    head: Head,
    refs: Refs,
    branch: Option<String>,
}

/// One thing that a change does.
pub type Step<'a> = &'a dyn Fn(&Journal) -> Result<()>;

/// Takes `steps` in order and then stores the state `after`, or leaves everything as it was.
pub fn transact(store: &Store, intent: Intent, steps: &[Step], after: &State) -> Result<()> {
    let journal = Journal::begin(store, intent)?;
    let last: [Step; 2] = [&|_| store.save(after), &|_| files::remove(&store.journal_file()).map(drop)];
    let Err(failure) = steps.iter().chain(&last).try_for_each(|step| fault_point().and_then(|()| step(&journal)))
    else {
        tidy(store, after);
        return Ok(());
    };
    Err(match journal.roll_back(store) {
        Ok(None) => failure,
        Ok(Some(kept)) => refused(format!("{failure}; files that changed meanwhile are in {}", kept.display())),
        Err(second) => refused(format!("{failure}; going back failed too ({second}), so run `srelay review recover`")),
    })
}

/// In a debug build, `SRELAY_TEST_FAULT=kill:3` or `fail:3` strikes before the third step.
fn fault_point() -> Result<()> {
    #[cfg(debug_assertions)]
    {
        use std::sync::atomic::{AtomicU32, Ordering};
        static STEPS: AtomicU32 = AtomicU32::new(1);
        let step = STEPS.fetch_add(1, Ordering::Relaxed).to_string();
        match std::env::var("SRELAY_TEST_FAULT").unwrap_or_default().split_once(':') {
            Some(("kill", at)) if at == step => std::process::exit(137),
            Some(("fail", at)) if at == step => return Err(Error::Internal("a fault was injected".into())),
            _ => {}
        }
    }
    Ok(())
}

fn folder(store: &Store) -> PathBuf {
    store.folder.join("transaction")
}

/// Removes the files that `state` does not need. One that stays is only clutter, and the next change tries again.
fn tidy(store: &Store, state: &State) {
    let _ = remove_folder(&folder(store));
    for kept in fs::read_dir(store.session_folder("")).into_iter().flatten().flatten() {
        let id = kept.file_name().to_string_lossy().into_owned();
        if !state.sessions.contains_key(&id) {
            let _ = remove_folder(&kept.path());
        } else if state.active.as_ref() == Some(&id) {
            let _ = remove_folder(&store.shelves(&id));
        }
    }
}

impl Journal {
    fn begin(store: &Store, intent: Intent) -> Result<Self> {
        let Intent { operation, session, head, refs, changes_index, files, branch } = intent;
        let (id, state) = (random_hex(32), store.state.clone());
        let journal = Self { id, operation: operation.into(), session: session.into(), state, head, refs, branch };
        let folder = folder(store);
        remove_folder(&folder)?;
        if changes_index {
            fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
            copy_index(&store.repo.index_file(), &folder.join("index"))?;
        }
        if !files.is_empty() {
            let shelf = journal.shelf(store);
            files.keys().try_for_each(|path| shelf.save(path))?;
            let listed =
                files.iter().flat_map(|(path, blobs)| [blobs.join(",").as_bytes(), b" ", path, b"\0"].concat());
            files::write_atomic(&folder.join("paths"), &listed.collect::<Vec<u8>>())?;
        }
        files::write_json(&store.journal_file(), &journal)?;
        Ok(journal)
    }

    pub fn read(store: &Store) -> Result<Option<Self>> {
        let file = store.journal_file();
        let is_sound = |it: &Self| it.state.fault().is_none() && is_plain_name(&it.id) && is_plain_name(&it.session);
        let foreign = "srelay did not write it; if Agent-Session-Relay did, use its own `relay recover`";
        let parse =
            |text: String| serde_json::from_str(&text).ok().filter(is_sound).ok_or_else(|| invalid(&file, foreign));
        files::read_text(&file)?.map(parse).transpose()
    }

    /// As it was before the change, unless that was its start.
    pub fn session(&self) -> Option<&Session> {
        self.state.sessions.get(&self.session)
    }

    /// The working files as they were before the change.
    fn shelf<'a>(&self, store: &'a Store) -> Shelf<'a> {
        Shelf::at(&store.repo, folder(store).join("files"))
    }

    /// A ref beneath this keeps objects from `git gc` while the change lasts.
    pub fn own_refs(&self) -> String {
        format!("refs/relay/transactions/{}", self.id)
    }

    /// Can be repeated. Returns a folder if it had to move aside a file that someone else had written.
    pub fn roll_back(&self, store: &Store) -> Result<Option<PathBuf>> {
        let kept = self.restore_files(store)?;
        fault_point()?;
        let index = folder(store).join("index");
        if index.exists() {
            Draft::copy_of(store, &index)?.install()?;
        }
        fault_point()?;
        self.restore_refs(store)?;
        fault_point()?;
        store.save(&self.state)?;
        fault_point()?;
        files::remove(&store.journal_file())?;
        tidy(store, &self.state);
        Ok(kept)
    }

    fn restore_files(&self, store: &Store) -> Result<Option<PathBuf>> {
        let list = folder(store).join("paths");
        if !list.exists() {
            return Ok(None);
        }
        let listed = fs::read(&list).map_err(Error::io(&list))?;
        let (top, shelf) = (&store.repo.top, self.shelf(store));
        let files = records(&listed).filter_map(|record| {
            let space = record.iter().position(|byte| *byte == b' ')?;
            Some((shown(&record[..space]), &record[space + 1..]))
        });
        let changed: Vec<_> = files.filter(|(_, path)| !shelf.matches(path)).collect();
        let aside = Shelf::at(&store.repo, store.kept(&random_hex(12)));
        for (blobs, path) in changed.iter().filter(|(_, path)| holds(top, path)) {
            aside.save(path)?;
            aside.drop_if_among(path, &blobs.split(',').collect::<Vec<_>>())?;
            shelf::remove_file(top, path)?;
        }
        fault_point()?;
        changed.iter().filter(|(_, path)| holds(&shelf.folder, path)).try_for_each(|(_, path)| shelf.restore(path))?;
        Ok(aside.into_kept())
    }

    fn restore_refs(&self, store: &Store) -> Result<()> {
        let repo = &store.repo;
        let made = self.branch.as_ref().map(|branch| format!("refs/heads/{branch}"));
        let present = repo.refs(&[&state::refs_of(&self.session), &self.own_refs()])?;
        let added = present.keys().filter(|name| !self.refs.contains_key(*name)).map(|name| (name.clone(), None));
        let earlier = self.refs.iter().map(|(name, id)| (name.clone(), Some(&**id)));
        let mut updates: Vec<_> = added.chain(earlier).collect();
        if let (Some(made), Some(session)) = (made, self.session()) {
            // More than the result commit is somebody's later work.
            let beyond_base =
                repo.git().text(&["rev-list", "--count", &format!("{}..{made}", session.base_commit), "--"]);
            updates.extend(beyond_base.is_ok_and(|count| count == "0" || count == "1").then_some((made, None)));
        }
        let is_gone = |branch: &String| repo.refs(&[branch]).is_ok_and(|refs| !refs.contains_key(branch));
        repo.set_head(&Head { branch: self.head.branch.clone().filter(|it| !is_gone(it)), ..self.head.clone() })?;
        repo.set_refs(&updates)
    }
}
