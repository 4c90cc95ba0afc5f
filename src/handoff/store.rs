//! The one way into the library, for a package from any route: checked, redacted, grouped, hashed and filed.

use serde::de::DeserializeOwned;
use serde_json::json;

use super::deposit::guess_topic;
use super::package::Package;
use super::seen::{Seen, Survey};
use super::{Caller, Snapshot};
use crate::library::{Action, Kind, Library, PACKAGE_SOURCE, PackageRow, Touch};
use crate::memory::{self, Filing, Note};
use crate::text::{REDACTED, one_line, shorten};
use crate::{Error, Result, time};

/// More than any brief has room for.
const LONGEST_LEAD: usize = 2000;

/// A package that is ready to be stored, with what is kept beside it.
pub struct Sealed {
    pub package: Package,
    seen: Seen,
    key_files: Vec<String>,
    /// Every file by name, also those that a group hides.
    touches: Vec<Touch>,
}

/// Where a shared package came from.
pub struct Sender<'a> {
    pub author: &'a str,
    pub remote: &'a str,
    pub trusted: bool,
}

impl Sealed {
    /// For a package that is made here, whose files are looked at now.
    pub fn new(mut package: Package, mut survey: Survey) -> Result<Self> {
        package.check()?;
        package.redact(survey.caller);
        for row in package.context_snapshot.iter().flat_map(|snapshot| &snapshot.files) {
            if row.is_group {
                survey.look_at_group(&row.path);
            } else {
                survey.look(&row.path);
            }
        }
        for deliverable in &package.deliverables {
            survey.look(&deliverable.path);
        }
        package.topic = package.topic.take().or_else(|| guess_topic(&package));
        Ok(Self::of(package, survey.seen))
    }

    /// For a package that was made elsewhere.
    pub fn received(mut package: Package, seen: Seen, caller: &Caller) -> Result<Self> {
        package.check()?;
        package.redact(caller);
        Ok(Self::of(package, seen))
    }

    fn of(mut package: Package, seen: Seen) -> Self {
        let products = || package.deliverables.iter().map(|it| &it.path).filter(|path| *path != REDACTED);
        let key_files = package.context_snapshot.as_ref().map(Snapshot::key_files).filter(|files| !files.is_empty());
        let key_files = key_files.unwrap_or_else(|| products().take(5).cloned().collect());
        let rows = package.context_snapshot.iter().flat_map(|snapshot| &snapshot.files);
        let mut actions: std::collections::BTreeMap<&String, Action> =
            seen.keys().map(|path| (path, Action::Read)).collect();
        actions.extend(products().map(|path| (path, Action::Edit)));
        actions.extend(rows.map(|row| (&row.path, row.role.parse().unwrap_or(Action::Read))));
        let touches = actions.into_iter().filter(|(path, _)| *path != REDACTED);
        let touches = touches.map(|(path, action)| Touch { seq: 1, path: path.clone(), action }).collect();
        package.context_snapshot.iter_mut().for_each(Snapshot::group);
        Self { package, seen, key_files, touches }
    }

    /// Whether it says nothing that `earlier` does not, about files that have not changed since.
    pub fn repeats(&self, earlier: &PackageRow) -> Result<bool> {
        let Package { package_id, created_at, parent_package_id, .. } = self.package.clone();
        let same_but_for_name = Package { package_id, created_at, parent_package_id, ..package(earlier)? };
        let digests =
            |seen: Seen| seen.into_iter().map(|(path, it)| (path, it.map(|it| it.digest))).collect::<Vec<_>>();
        Ok(same_but_for_name == self.package && digests(seen(earlier)?) == digests(self.seen.clone()))
    }

    /// Keeps a draft that this repeats, but with the newer stamps of its files.
    pub fn refresh(&self, library: &Library, draft: &PackageRow) -> Result<()> {
        let refreshed = PackageRow { seen: json!(self.seen).to_string(), ..draft.clone() };
        if refreshed == *draft { Ok(()) } else { library.write(|| library.replace_draft(&refreshed)) }
    }

    pub fn draft_row(&self, session_id: Option<String>) -> PackageRow {
        PackageRow { session_id, is_draft: true, ..self.row() }
    }

    fn row(&self) -> PackageRow {
        let package = &self.package;
        // Another machine's clock must not keep a package at the top for good.
        let at = time::iso(time::parse_ms(&package.created_at).unwrap_or_default().clamp(0, time::now_ms()));
        PackageRow {
            id: package.package_id.clone(),
            conversation: package.created_by.session_id.clone(),
            at,
            status: package.status.clone(),
            significance: package.significance,
            kind: package.artifact_type.clone().unwrap_or_else(|| "other".into()),
            topic: package.topic.clone().unwrap_or_default(),
            note: shorten(&one_line(&package.handoff_note), LONGEST_LEAD).into_owned(),
            key_files: self.key_files.join("\n"),
            hash: package.hash(),
            manifest: json!(package).to_string(),
            seen: json!(self.seen).to_string(),
            is_trusted: true,
            ..PackageRow::default()
        }
    }

    pub fn received_row(&self, author: &str, remote: &str) -> PackageRow {
        // Days are summed up whether or not their packages are released, so no word of the sender's goes there.
        let (kind, topic) = ("shared".into(), String::new());
        PackageRow { kind, topic, author: Some(author.into()), remote: Some(remote.into()), ..self.row() }
    }

    /// Stores it as a session too, by which search, the brief and corrections know it.
    pub fn file(&self, library: &Library, sender: Option<Sender>) -> Result<PackageRow> {
        let package = &self.package;
        let row = sender.as_ref().map_or_else(|| self.row(), |it| self.received_row(it.author, it.remote));
        let decisions = package.decisions_made.iter().map(|text| (Kind::Decision, text.as_str()));
        let questions = package.open_questions.iter().map(|text| (Kind::Question, text.as_str()));
        // Listings give the last written first, and an author starts with what matters most.
        let items = decisions.chain(questions).rev().collect();
        let note =
            Note { title: &package.title, content: &as_text(package), tags: &package.tags, items, pinned: false };
        let origin = if row.remote.is_some() { "imported" } else { "manual" };
        let (id, at, touches) = (&row.id, &row.at, &self.touches);
        let filing = Filing { source: PACKAGE_SOURCE, id, origin, source_file: "srelay:deposit", at, touches };
        library.write(|| {
            let session_id = memory::file_note(library, &note, &filing)?.session_id;
            if let Some(Sender { author, trusted, .. }) = sender {
                library.set_sender(&session_id, author)?;
                library.set_admitted(&session_id, trusted)?;
            }
            let row = PackageRow { session_id: Some(session_id), ..row.clone() };
            library.add_package(&row).map(|()| row)
        })
    }
}

/// What search reads and `show` prints.
fn as_text(package: &Package) -> String {
    let list = |entries: &[String]| entries.iter().map(|entry| format!("\n- {entry}")).collect::<String>();
    let parts = [
        ("", package.title.clone()),
        ("", package.description.clone()),
        ("Handoff: ", package.handoff_note.clone()),
        ("Decisions:", list(&package.decisions_made)),
        ("Open questions:", list(&package.open_questions)),
        ("", package.package_id.clone()),
    ];
    let parts = parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("{label}{text}"));
    parts.collect::<Vec<_>>().join("\n\n")
}

fn parsed<T: DeserializeOwned>(row: &PackageRow, json: &str) -> Result<T> {
    serde_json::from_str(json).map_err(|error| Error::Corrupt(format!("package {} cannot be read ({error})", row.id)))
}

pub fn package(row: &PackageRow) -> Result<Package> {
    parsed(row, &row.manifest)
}

pub fn seen(row: &PackageRow) -> Result<Seen> {
    parsed(row, &row.seen)
}
