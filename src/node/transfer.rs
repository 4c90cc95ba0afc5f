use std::path::Path;

use napi_derive::napi;

use super::{Result, call, options_with_filter, parsed, path_text};
use crate::project::{Lang, Places, require_library};
use crate::{transfer, trust};

options_with_filter! {
    pub struct ExportOptions {
        /// The file to write, from the project's root. Default `<project>-handoff.hop`, `HANDOFF.md` or `SUMMARY.md`.
        pub output: Option<String>,
        #[napi(ts_type = "'hop' | 'markdown' | 'summary'")]
        pub format: Option<String>,
        /// Disregard the project's scope.
        pub all: Option<bool>,
        /// Leave out the conversations with one of these tags.
        pub exclude_tags: Option<Vec<String>>,
        /// Leave out the messages.
        pub decisions_only: Option<bool>,
    }
}

#[napi(object, object_from_js = false)]
pub struct Exported {
    pub file: String,
    pub session_count: u32,
    pub message_count: u32,
    /// Secrets taken out now, from rows that SessionRelay stored as they came.
    pub redaction_hits: u32,
}

/// Writes the project's memory, without secrets, as a `.hop` package or as Markdown.
#[napi]
pub fn export_handoff(root: String, options: Option<ExportOptions>) -> Result<Exported> {
    call(|| {
        let (root, options) = (require_library(Path::new(&root))?, options.unwrap_or_default());
        let chosen = transfer::ExportOptions {
            filter: options.filter(),
            format: parsed(options.format)?.unwrap_or_default(),
            exclude_tags: options.exclude_tags.unwrap_or_default(),
            all: options.all == Some(true),
            decisions_only: options.decisions_only == Some(true),
            overwrite: options.output.is_some(),
        };
        let output = root.join(options.output.unwrap_or_else(|| chosen.format.file_name(&root)));
        let transfer::Exported { file, session_count, message_count, redaction_hits, .. } =
            transfer::export(&Places::from_env(), &root, &output, &chosen)?;
        Ok(Exported { file: path_text(file), session_count, message_count, redaction_hits })
    })
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct ImportOptions {
    /// Who sent it. Default: whoever exported it.
    pub from: Option<String>,
    /// Keep its text out of search and listings too.
    pub quarantine: Option<bool>,
}

#[napi(object, object_from_js = false)]
pub struct Imported {
    /// New conversations.
    pub imported: u32,
    /// Imported before, and now longer or with new marks.
    pub updated: u32,
    /// The library had all of it already.
    pub skipped: u32,
    /// Forgotten here, or kept out by an ignore rule.
    pub blocked: u32,
    /// How many of the new and updated ones went into quarantine.
    pub quarantined: u32,
    /// Of the new and updated ones.
    pub session_ids: Vec<String>,
}

/// Adds the conversations in a `.hop` package, all or none. They stay out of the brief until `release`.
/// A relative path starts at the project's root.
#[napi]
pub fn import_handoff(root: String, file: String, options: Option<ImportOptions>) -> Result<Imported> {
    let (root, ImportOptions { from, quarantine }) = (Path::new(&root), options.unwrap_or_default());
    let options = transfer::ImportOptions { from, quarantine: quarantine == Some(true) };
    let transfer::Imported { imported, updated, skipped, blocked, quarantined, session_ids } =
        call(|| transfer::import(&Places::from_env(), root, &root.join(file), &options))?;
    Ok(Imported { imported, updated, skipped, blocked, quarantined, session_ids })
}

/// Makes a quarantined conversation searchable. It stays out of the brief. `false` if it was not in quarantine.
#[napi]
pub fn lift_quarantine(root: String, session_id: String) -> Result<bool> {
    call(|| transfer::lift_quarantine(Path::new(&root), &session_id))
}

#[napi(object, object_from_js = false)]
pub struct Released {
    /// Conversations.
    pub released: u32,
    /// A library that came with the repository is now trusted.
    pub trusted_library: bool,
}

impl From<trust::Released> for Released {
    fn from(trust::Released { released, trusted_library }: trust::Released) -> Self {
        Self { released, trusted_library }
    }
}

/// Lets an imported conversation out of any quarantine and into the brief. Call it only at the person's word.
#[napi]
pub fn release(root: String, session_id: String) -> Result<Released> {
    call(|| Ok(trust::release(Path::new(&root), &[session_id])?.into()))
}

/// `release` for all of them. It also trusts a library that came with the repository.
#[napi]
pub fn release_all(root: String) -> Result<Released> {
    call(|| Ok(trust::release_all(Path::new(&root))?.into()))
}

#[napi(object, object_from_js = false)]
pub struct Withheld {
    /// The library came with the repository, so all of it is withheld.
    pub is_foreign: bool,
    /// Imported conversations that are not released.
    pub unreleased: u32,
    /// How many of those are in quarantine.
    pub quarantined: u32,
    /// The cause and the cure, in one line.
    pub notice: String,
}

/// What is being kept out of the brief; `null` if nothing.
#[napi]
pub fn withheld(root: String) -> Result<Option<Withheld>> {
    Ok(call(|| trust::withheld(Path::new(&root)))?.map(|it| {
        let trust::Withheld { is_foreign, unreleased, quarantined } = it;
        Withheld { is_foreign, unreleased, quarantined, notice: it.notice(Lang::En) }
    }))
}

#[napi(object, object_from_js = false)]
pub struct Transfer {
    #[napi(ts_type = "'export' | 'import'")]
    pub kind: String,
    pub file: String,
    pub from: Option<String>,
    pub session_ids: Vec<String>,
    pub at: String,
}

#[napi(object, object_from_js = false)]
pub struct Team {
    /// The name that exports bear.
    pub author: Option<String>,
    pub own_sessions: u32,
    /// The number of imported conversations, by sender.
    pub senders: std::collections::HashMap<String, u32>,
    /// The last 20, newest first.
    pub transfers: Vec<Transfer>,
}

/// Who has sent conversations, and the latest exports and imports.
#[napi]
pub fn team(root: String) -> Result<Team> {
    let transfer::Team { author, own_sessions, senders, transfers } =
        call(|| transfer::team(&Places::from_env(), Path::new(&root)))?;
    let transfers = transfers.into_iter().map(|it| Transfer {
        kind: it.kind,
        file: it.file_path,
        from: it.from_user,
        session_ids: it.session_ids,
        at: it.created_at,
    });
    Ok(Team { author, own_sessions, senders: senders.into_iter().collect(), transfers: transfers.collect() })
}
