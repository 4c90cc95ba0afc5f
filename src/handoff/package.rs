//! A package's manifest: its fields, their limits, and its hash.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::snapshot::{MOST_FILES, SNAPSHOT_FAULT, Snapshot};
use super::{Actor, Caller};
use crate::text::{one_line, shorten};
use crate::{Error, Result, time};

#[rustfmt::skip]
pub const STATUSES: &[&str] = &[
    "complete", "draft", "in_progress", "blocked", "pending_review", "awaiting_review", "revision_requested",
    "approved", "rejected",
];
pub const REVIEW_TYPES: &[&str] = &["none", "human", "agent"];
const ACTOR_TYPES: &[&str] = &["human", "agent", "script"];
pub const AUTO_MARK: &str = "[auto]";
pub const LONGEST_TITLE: usize = 200;
const LONGEST_PROSE: usize = 20_000;
const LONGEST_ENTRY: usize = 2000;
const LONGEST_LABEL: usize = 60;
const MOST_ENTRIES: usize = 100;
/// The arguments that agents have been seen to write as tags inside another.
const STUFFED_TAGS: &[&str] = &[
    "<context_snapshot",
    "<context-snapshot",
    "<contextsnapshot",
    "<session_shape",
    "\"session_shape\":",
    "<parameter name=",
    "<handoff_note>",
    "<open_questions>",
    "<decisions>",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Package {
    pub package_id: String,
    pub project_id: String,
    pub relay_version: String,
    pub created_at: String,
    pub created_by: Actor,
    pub title: String,
    pub description: String,
    pub status: String,
    pub package_type: String,
    pub review_type: String,
    pub tags: Vec<String>,
    pub decisions_made: Vec<String>,
    pub open_questions: Vec<String>,
    pub handoff_note: String,
    pub estimated_next_actor: Option<String>,
    pub deliverables: Vec<Deliverable>,
    pub parent_package_id: Option<String>,
    pub child_package_ids: Vec<String>,
    pub dependencies: Vec<String>,
    pub context_diff_ref: String,
    /// From 0 to 10.
    pub significance: u8,
    pub topic: Option<String>,
    pub artifact_type: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub context_snapshot: Option<Snapshot>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Deliverable {
    pub path: String,
    /// The extension, or `file`.
    #[serde(rename = "type")]
    pub kind: String,
}

impl Deliverable {
    pub(super) fn new(path: String) -> Self {
        let kind = std::path::Path::new(&path).extension().map_or("file".into(), |it| it.to_string_lossy().into());
        Self { path, kind }
    }
}

pub fn is_package_id(id: &str) -> bool {
    id.strip_prefix("pkg_")
        .is_some_and(|hex| hex.len() == 32 && hex.bytes().all(|c| matches!(c, b'0'..=b'9' | b'a'..=b'f')))
}

/// SHA-256 over JSON with sorted keys, no white space and no null fields.
pub fn content_hash(value: &Value) -> String {
    fn canonical(value: &Value) -> Value {
        match value {
            Value::Array(values) => values.iter().map(canonical).collect(),
            Value::Object(members) => {
                let mut members: Vec<_> = members.iter().filter(|(_, value)| !value.is_null()).collect();
                members.sort_by_key(|(key, _)| *key);
                members.into_iter().map(|(key, value)| (key.clone(), canonical(value))).collect()
            }
            scalar => scalar.clone(),
        }
    }
    format!("sha256:{}", hex::encode(Sha256::digest(canonical(value).to_string())))
}

fn expected(field: &str, what: &str, found: &str) -> Error {
    Error::BadInput(format!("{field}: expected {what}, got {found}"))
}

pub(super) fn check_length(field: &str, text: &str, shortest: usize, longest: usize) -> Result<()> {
    let length = text.trim().chars().count();
    let what = || format!("{shortest} to {longest} characters");
    if (shortest..=longest).contains(&length) { Ok(()) } else { Err(expected(field, &what(), &length.to_string())) }
}

fn check_choice(field: &str, given: &str, choices: &[&str]) -> Result<()> {
    let fault = || expected(field, &format!("one of {}", choices.join(", ")), &format!("`{}`", shorten(given, 60)));
    choices.contains(&given).then_some(()).ok_or_else(fault)
}

fn check_list<'a>(
    field: &str,
    list: impl ExactSizeIterator<Item = &'a String>,
    most: usize,
    longest: usize,
) -> Result<()> {
    if list.len() > most {
        return Err(expected(field, &format!("at most {most} entries"), &list.len().to_string()));
    }
    list.enumerate().try_for_each(|(n, text)| check_length(&format!("{field}[{n}]"), text, 0, longest))
}

/// Text between backticks only talks about markup.
fn check_markup(field: &str, text: &str) -> Result<()> {
    let pieces = text.split("```").flat_map(|block| block.split('`').step_by(2));
    let plain = pieces.collect::<String>().to_lowercase();
    let Some(tag) = STUFFED_TAGS.iter().find(|tag| plain.contains(**tag)) else { return Ok(()) };
    Err(Error::BadInput(format!(
        "{SNAPSHOT_FAULT}{field} holds markup ({tag}); expected plain prose. Pass context_snapshot, decisions, \
         open_questions and handoff_note as arguments of their own, or put the words in backticks"
    )))
}

impl Package {
    pub(super) fn hash(&self) -> String {
        content_hash(&json!(self))
    }

    /// Everything but the snapshot, which is checked as it is read.
    pub(super) fn check(&self) -> Result<()> {
        let mut ids = [&self.package_id].into_iter().chain(&self.parent_package_id);
        if let Some(id) = ids.find(|id| !is_package_id(id)) {
            return Err(expected("a package's id", "pkg_ and 32 hex digits", &format!("`{}`", shorten(id, 60))));
        }
        if time::parse_ms(&self.created_at).is_none() {
            return Err(expected("created_at", "an RFC 3339 time", &format!("`{}`", shorten(&self.created_at, 60))));
        }
        check_length("title", &one_line(&self.title), 1, LONGEST_TITLE)?;
        for (field, prose) in [("description", &self.description), ("handoff_note", &self.handoff_note)] {
            check_markup(field, prose)?;
            check_length(field, prose, 0, LONGEST_PROSE)?;
        }
        check_choice("status", &self.status, STATUSES)?;
        check_choice("review_type", &self.review_type, REVIEW_TYPES)?;
        check_choice("created_by.type", &self.created_by.kind, ACTOR_TYPES)?;
        self.estimated_next_actor.iter().try_for_each(|it| check_choice("estimated_next_actor", it, ACTOR_TYPES))?;
        check_list("decisions", self.decisions_made.iter(), MOST_ENTRIES, LONGEST_ENTRY)?;
        check_list("open_questions", self.open_questions.iter(), MOST_ENTRIES, LONGEST_ENTRY)?;
        check_list("tags", self.tags.iter(), MOST_ENTRIES, LONGEST_LABEL)?;
        check_list("deliverables", self.deliverables.iter().map(|it| &it.path), MOST_FILES, LONGEST_ENTRY)?;
        self.topic.iter().try_for_each(|topic| check_length("topic", topic, 0, LONGEST_LABEL))?;
        self.artifact_type.iter().try_for_each(|it| check_length("artifact_type", it, 0, LONGEST_LABEL))?;
        (self.significance <= 10).then_some(()).ok_or_else(|| expected("significance", "0 to 10", "more"))
    }

    /// Takes secrets, sensitive paths and this machine's folders out of every field.
    pub(super) fn redact(&mut self, caller: &Caller) {
        // `[redacted]` can be longer than what it replaces, and the result must still be valid.
        let prose = |text: &str, longest| {
            let clean = caller.stored_text(text);
            if clean.chars().count() > longest { shorten(&clean, longest).into_owned() } else { clean }
        };
        let fitted = |text: &mut String, longest| *text = prose(&one_line(text), longest);
        self.description = prose(&self.description, LONGEST_PROSE);
        self.handoff_note = prose(&self.handoff_note, LONGEST_PROSE);
        let Actor { id, session_id, .. } = &mut self.created_by;
        for text in [&mut self.title, &mut self.project_id, id, session_id] {
            fitted(text, LONGEST_TITLE);
        }
        let lists = [&mut self.decisions_made, &mut self.open_questions, &mut self.tags];
        for (list, longest) in lists.into_iter().zip([LONGEST_ENTRY, LONGEST_ENTRY, LONGEST_LABEL]) {
            list.iter_mut().for_each(|text| fitted(text, longest));
            list.retain(|text| !text.is_empty());
        }
        for label in [&mut self.topic, &mut self.artifact_type] {
            label.iter_mut().for_each(|text| fitted(text, LONGEST_LABEL));
            label.take_if(|text| text.is_empty());
        }
        for deliverable in &mut self.deliverables {
            *deliverable = Deliverable::new(caller.stored_path(&deliverable.path));
        }
        self.context_snapshot.iter_mut().for_each(|snapshot| snapshot.redact(caller));
    }
}
