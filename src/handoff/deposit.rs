//! Making a package from what a person or an agent hands over.

use std::collections::BTreeMap;

use serde_json::Value;

use super::package::{AUTO_MARK, Deliverable, Package};
use super::seen::Survey;
use super::store::Sealed;
use super::{Caller, Pulled, Snapshot, auto, new_id, pull};
use crate::library::Library;
use crate::project::paths;
use crate::{Error, Result, time};

#[derive(Clone, Debug, Default)]
pub struct Deposit {
    /// Needed unless `auto` is set.
    pub title: Option<String>,
    pub description: Option<String>,
    pub decisions: Vec<String>,
    pub open_questions: Vec<String>,
    pub handoff_note: Option<String>,
    /// The work's products, from the caller's folder. Only their paths are kept.
    pub files: Vec<String>,
    pub tags: Vec<String>,
    pub status: Option<String>,
    pub review_type: Option<String>,
    pub next_actor: Option<String>,
    /// By default, the conversation's previous deposit.
    pub parent: Option<String>,
    pub topic: Option<String>,
    pub artifact_type: Option<String>,
    pub context_snapshot: Option<Value>,
    /// Fill in what is not given from the conversation's file touches and from Git.
    pub auto: bool,
    /// The conversation for `auto`, instead of the current one.
    pub conversation: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Deposited {
    pub pulled: Pulled,
    /// `false` if an automatic deposit found nothing changed, and this is the previous one.
    pub is_new: bool,
}

pub fn deposit(caller: &Caller, input: Deposit) -> Result<Deposited> {
    let (is_auto, conversation, parent) = (input.auto, input.conversation.clone(), input.parent.clone());
    let mut package = input.into_package(caller)?;
    let mut survey = Survey::new(caller, Default::default());
    if is_auto {
        auto::complete(&mut package, conversation.as_deref(), &mut survey)?;
    }
    classify(&mut package);
    let mut sealed = Sealed::new(package, survey)?;

    let library = Library::writer(&caller.root)?;
    library.write(|| {
        let conversation = sealed.package.created_by.session_id.clone();
        let previous = library.last_package_of(&conversation)?;
        let named = parent.as_deref().map(|given| library.find_package(given)).transpose()?;
        if let Some(draft) = named.as_ref().filter(|row| row.is_draft) {
            let cure = "name a deposited package as the parent";
            return Err(Error::BadInput(format!("{} is a draft, which the next turn replaces; {cure}", draft.id)));
        }
        if let Some(previous) = previous.as_ref().filter(|_| is_auto && named.is_none())
            && sealed.repeats(previous)?
        {
            return Ok(Deposited { pulled: pull::opened(&library, None, previous)?, is_new: false });
        }
        sealed.package.parent_package_id = named.or(previous.filter(|_| !conversation.is_empty())).map(|row| row.id);
        Ok(Deposited { pulled: pull::opened(&library, None, &sealed.file(&library, None)?)?, is_new: true })
    })
}

impl Deposit {
    pub(super) fn into_package(self, caller: &Caller) -> Result<Package> {
        let choice = |given: String| given.trim().to_lowercase().replace(['-', ' '], "_");

        Ok(Package {
            context_snapshot: self.context_snapshot.as_ref().map(Snapshot::from_json).transpose()?,
            deliverables: self.files.iter().map(|file| deliverable(caller, file)).collect::<Result<_>>()?,
            package_id: new_id("pkg"),
            project_id: caller.project_name(),
            relay_version: "0.1".into(),
            created_at: time::now(),
            created_by: caller.actor.clone(),
            title: self.title.unwrap_or_default(),
            description: self.description.unwrap_or_default(),
            status: self.status.map_or("complete".into(), choice),
            package_type: "standard".into(),
            review_type: self.review_type.map_or("none".into(), choice),
            tags: self.tags,
            decisions_made: self.decisions,
            open_questions: self.open_questions,
            handoff_note: self.handoff_note.unwrap_or_default(),
            estimated_next_actor: self.next_actor.map(choice),
            context_diff_ref: ".cdiff".into(),
            topic: self.topic,
            artifact_type: self.artifact_type,
            ..Package::default()
        })
    }
}

fn deliverable(caller: &Caller, given: &str) -> Result<Deliverable> {
    let path = paths::joined(&caller.cwd.to_string_lossy(), &given.trim().replace('\\', "/"));
    if given.trim().is_empty() || !std::path::Path::new(&path).exists() {
        return Err(Error::BadInput(format!(
            "files: `{given}` does not exist; give paths from {}",
            caller.cwd.display()
        )));
    }
    Ok(Deliverable::new(path))
}

/// Works out the significance, and the type unless it was given.
pub(super) fn classify(package: &mut Package) {
    let Package { title, description, handoff_note, decisions_made, open_questions, deliverables, .. } = &*package;
    let is_auto = title.starts_with(AUTO_MARK);
    let has = |text: &str| usize::from(!text.trim().is_empty());
    let written = if is_auto { 0 } else { 2 + has(description) };
    let listed = decisions_made.len().min(3) + open_questions.len().min(2) + deliverables.len().min(1);
    let title = title.to_lowercase();
    let is_milestone =
        ["ship", "merge", "release", "launch", "complete", "发布", "上线"].iter().any(|it| title.contains(it));
    let types = [
        (is_auto, "auto-deposit"),
        (!decisions_made.is_empty() && is_milestone, "milestone"),
        (!decisions_made.is_empty(), "decision"),
        (description.chars().count() > 500, "analysis"),
        (has(handoff_note) > 0, "handoff"),
        (!open_questions.is_empty(), "question"),
    ];
    package.significance = (written + 3 * has(handoff_note) + listed).min(10) as u8;
    if package.artifact_type.is_none() {
        package.artifact_type = types.into_iter().find(|(fits, _)| *fits).map(|(_, name)| name.into());
    }
}

/// The folder in which most of the changed files lie.
pub(super) fn guess_topic(package: &Package) -> Option<String> {
    let rows = package.context_snapshot.iter().flat_map(|snapshot| &snapshot.files);
    let changed = rows.filter(|row| matches!(row.role.as_str(), "edit" | "write")).map(|row| &row.path);
    let mut counts: BTreeMap<&str, usize> = BTreeMap::new();
    for path in changed.chain(package.deliverables.iter().map(|it| &it.path)) {
        let mut folders = path.rsplit_once('/').into_iter().flat_map(|(folder, _)| folder.split('/'));
        let telling = folders.find(|name| !["src", "lib", "app", "apps", "packages", "crates"].contains(name));
        if let Some(name) = telling.filter(|name| name.starts_with(char::is_alphabetic) && name.len() <= 40) {
            *counts.entry(name).or_default() += usize::from(!paths::is_absolute(path));
        }
    }
    counts.into_iter().filter(|(_, count)| *count > 0).max_by_key(|(_, count)| *count).map(|(name, _)| name.into())
}
