//! A package into the library, in one transaction.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use serde::Serialize;
use serde_json::json;

use super::place::{self, BESIDE, Place};
use super::unpack::Additions;
use super::{Package, Packed, quarantine, team};
use crate::capture::IgnoreRules;
use crate::library::{Library, NewSession};
use crate::project::{Config, Places};
use crate::text::{SearchText, one_line, redact, shorten};
use crate::{Error, Result, capture, digest};

#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// Who sent it; by default, whoever the package says made it.
    pub from: Option<String>,
    /// Keep the text out of search and listings too.
    pub quarantine: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Imported {
    /// New sessions.
    pub imported: u32,
    /// Imported before, and now longer or with new marks.
    pub updated: u32,
    /// The library has all of it already.
    pub skipped: u32,
    /// Forgotten here, or kept out by an ignore rule.
    pub blocked: u32,
    /// How many of the new and updated ones went into quarantine.
    pub quarantined: u32,
    /// Of the new and updated ones.
    pub session_ids: Vec<String>,
}

struct Importer<'a> {
    library: &'a Library,
    rules: IgnoreRules,
    project_id: String,
    locator: String,
    sender: Option<String>,
    quarantine: bool,
    tokens: SearchText,
    report: Imported,
}

pub fn import(places: &Places, root: &Path, file: &Path, options: &ImportOptions) -> Result<Imported> {
    // Opening a pipe would wait for ever.
    if !file.metadata().map_err(Error::io(file))?.is_file() {
        return Err(Error::BadPackage(format!("{} is not a file", file.display())));
    }
    let mut package = Package::open(BufReader::new(File::open(file).map_err(Error::io(file))?))?;
    let library = Library::writer(root)?;
    let mut config = Config::load(library.root())?;
    capture::maintain(places, &library, &mut config)?;
    let name = |name: &String| shorten(&one_line(&redact(name)), 100).into_owned();
    let exporter = package.exported_by.as_ref().map(name);
    let mut importer = Importer {
        library: &library,
        rules: IgnoreRules::load(library.root())?,
        project_id: library.project_id(&config)?,
        locator: format!("import:{}", file.file_name().unwrap_or_default().to_string_lossy()),
        sender: options.from.as_ref().map(name).or(exporter),
        quarantine: options.quarantine,
        tokens: SearchText::default(),
        report: Imported::default(),
    };
    library.prepare_for_bulk()?;
    library.write(|| {
        package.for_each_session(|packed, digest| importer.take(packed, digest))?;
        let Importer { sender, report: Imported { session_ids, .. }, .. } = &importer;
        if !session_ids.is_empty() {
            let receiver = team::author(places, &config);
            library.log_transfer(
                "import",
                &file.to_string_lossy(),
                sender.as_deref(),
                receiver.as_deref(),
                session_ids,
            )?;
        }
        Ok(())
    })?;
    digest::catch_up(&library, None)?;
    Ok(importer.report)
}

impl Importer<'_> {
    fn take(&mut self, mut packed: Packed, digest: i64) -> Result<()> {
        let library = self.library;
        let place = place::find(library, &mut packed)?;
        if !matches!(place, Place::Own) && self.is_blocked(&packed)? {
            self.report.blocked += 1;
            return Ok(());
        }
        let (id, before) = (&packed.id, library.provenance(&packed.id)?);
        let is_known = match place {
            Place::New => false,
            Place::Own => true,
            Place::Imported if before.digest == Some(digest) => true,
            Place::Imported if before.is_quarantined => {
                // What waits is replaced, unless this is an older copy, or the same one as SessionRelay holds.
                let waiting = quarantine::waiting(library, id, &before).ok().flatten().unwrap_or_default();
                let length = |it: &Packed| (it.messages.len(), it.srelay.items.len());
                length(&packed) < length(&waiting)
                    || json!(packed.messages) == json!(waiting.messages)
                        && json!(packed.srelay) == json!(waiting.srelay)
            }
            Place::Imported => Additions::find(library, id, &packed)?.is_empty(),
        };
        if is_known {
            self.report.skipped += 1;
            return Ok(());
        }
        if matches!(place, Place::New) {
            self.add_session(&packed)?;
            self.report.imported += 1;
        } else {
            self.report.updated += 1;
        }
        self.report.session_ids.push(id.clone());
        if self.quarantine || before.is_quarantined {
            self.report.quarantined += 1;
            return library.set_import(id, Some(digest), Some(&json!(packed).to_string()));
        }
        library.set_import(id, Some(digest), None)?;
        Additions::find(library, id, &packed)?.store(library, &mut self.tokens)
    }

    /// What is kept out under one id is kept out under those made from it.
    fn is_blocked(&self, packed: &Packed) -> Result<bool> {
        let (source, id) = (&packed.source, &packed.source_session_id);
        for id in id.match_indices(BESIDE).map(|(at, _)| &id[..at]).chain([id.as_str()]) {
            if self.rules.blocks_session(source, id) || self.library.is_forgotten(source, id)? {
                return Ok(true);
            }
        }
        let has_ignored_title = packed.title.as_ref().is_some_and(|title| self.rules.blocks_title(title));
        Ok(has_ignored_title || self.library.is_audited_as_forgotten(&packed.id)?)
    }

    fn add_session(&self, packed: &Packed) -> Result<()> {
        let id = self.library.add_session(&NewSession {
            source: &packed.source,
            source_session_id: &packed.source_session_id,
            project_id: &self.project_id,
            origin: "imported",
            created_at: &packed.created_at,
            source_file: &self.locator,
            // With no tokens, the title is listed but not found.
            title: packed.title.as_deref().map(|title| (title, "")),
        })?;
        let (sender, count) = (self.sender.as_deref(), packed.messages.len() as u32);
        self.library.mark_imported(&id, packed.author.as_deref().or(sender), sender, &packed.project_id, count)
    }
}
