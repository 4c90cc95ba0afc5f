//! The one error type. Each variant names the value at fault and the cure, and has a stable code.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{ErrorCode, ffi};

/// How SQLite reports a quota, a limit on file size, or no room for the index of its log.
const NO_ROOM: [i32; 3] = [ffi::SQLITE_IOERR_WRITE, ffi::SQLITE_IOERR_SHMOPEN, ffi::SQLITE_IOERR_SHMSIZE];

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0} has no memory library; run `srelay init` there")]
    NoLibrary(PathBuf),
    #[error("{path} is not set up automatically because it is {reason}; run `srelay init` there if it is a project")]
    Excluded { path: PathBuf, reason: &'static str },
    #[error("{0}")]
    BadInput(String),
    #[error("{path} is malformed: {reason}; correct it or move it away")]
    BadFile { path: PathBuf, reason: String },
    #[error("the package was refused and nothing was imported: {0}; ask its sender to export it again")]
    BadPackage(String),
    #[error("{0}")]
    NotFound(String),
    #[error("{0}")]
    Refused(String),
    #[error("`{given}` matches several: {}; give more of it", candidates.join(", "))]
    Ambiguous { given: String, candidates: Vec<String> },
    #[error("{path} has {format} version {found}, newer than the {supported} that this release reads; upgrade srelay")]
    NewerLibrary { path: PathBuf, format: &'static str, found: i64, supported: i64 },
    #[error("the library (.sessionrelay/relay.sqlite) is damaged: {0}; it was left as it is; run `srelay doctor`")]
    Corrupt(String),
    #[error("the library (.sessionrelay/relay.sqlite) is read-only; make it and its folder writable")]
    ReadOnly,
    #[error("another program has kept the library locked for too long; try again when it has finished")]
    Busy,
    #[error("the disk is full or takes no more writes; nothing was lost; free some space and try again")]
    DiskFull,
    #[error("the library could not be used: {0}; run `srelay doctor`")]
    Sqlite(rusqlite::Error),
    #[error("{0}")]
    Semantic(String),
    #[error("git {command} failed: {reason}")]
    Git { command: String, reason: String },
    #[error("Synthesize needs your own Anthropic key; set ANTHROPIC_API_KEY where srelay is started")]
    NoKey,
    #[error("the Anthropic API is limiting this key's requests; try again {0}")]
    RateLimited(String),
    #[error("no summary was written: {0}")]
    Synthesis(String),
    #[error("{path}: {source}")]
    Io { path: PathBuf, source: io::Error },
    #[error("internal error, please report it: {0}")]
    Internal(String),
}

impl Error {
    /// The name that programs match on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoLibrary(_) => "SRELAY_NO_LIBRARY",
            Self::Excluded { .. } => "SRELAY_EXCLUDED",
            Self::BadInput(_) | Self::BadFile { .. } => "SRELAY_BAD_INPUT",
            Self::BadPackage(_) => "SRELAY_BAD_PACKAGE",
            Self::NotFound(_) => "SRELAY_NOT_FOUND",
            Self::Refused(_) => "SRELAY_REFUSED",
            Self::Ambiguous { .. } => "SRELAY_AMBIGUOUS",
            Self::NewerLibrary { .. } => "SRELAY_NEWER_LIBRARY",
            Self::Corrupt(_) => "SRELAY_CORRUPT_LIBRARY",
            Self::ReadOnly => "SRELAY_READ_ONLY",
            Self::Busy => "SRELAY_BUSY",
            Self::DiskFull => "SRELAY_DISK_FULL",
            Self::Sqlite(_) => "SRELAY_LIBRARY",
            Self::Semantic(_) => "SRELAY_SEMANTIC",
            Self::Git { .. } => "SRELAY_GIT",
            Self::NoKey => "SRELAY_NO_KEY",
            Self::RateLimited(_) => "SRELAY_RATE_LIMITED",
            Self::Synthesis(_) => "SRELAY_SYNTHESIS",
            Self::Io { .. } => "SRELAY_IO",
            Self::Internal(_) => "SRELAY_INTERNAL",
        }
    }

    /// For `map_err`: ties an I/O failure to its path.
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |source| match source.kind() {
            io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => Self::DiskFull,
            _ => Self::Io { path: path.to_owned(), source },
        }
    }
}

impl From<rusqlite::Error> for Error {
    fn from(error: rusqlite::Error) -> Self {
        match error.sqlite_error_code() {
            Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => Self::Corrupt(error.to_string()),
            Some(ErrorCode::ReadOnly) => Self::ReadOnly,
            Some(ErrorCode::DatabaseBusy) => Self::Busy,
            Some(ErrorCode::DiskFull) => Self::DiskFull,
            _ if error.sqlite_error().is_some_and(|failure| NO_ROOM.contains(&failure.extended_code.get())) => {
                Self::DiskFull
            }
            _ => Self::Sqlite(error),
        }
    }
}

/// Runs `work`, turning a panic into an error: a host must outlive our bugs.
pub fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::Internal(message.unwrap_or("a panic").to_owned()))
    })
}

/// The value that `given` names, in any letter case; or an error that says `what` was wanted and lists the names.
pub(crate) fn choice<T: Copy>(what: &str, given: &str, choices: &[(&str, T)]) -> Result<T> {
    fn position(what: &str, given: &str, names: Vec<&str>) -> Result<usize> {
        let unknown = || Error::BadInput(format!("`{given}` is not a {what}; use one of: {}", names.join(", ")));
        names.iter().position(|name| name.eq_ignore_ascii_case(given.trim())).ok_or_else(unknown)
    }
    position(what, given, choices.iter().map(|(name, _)| *name).collect()).map(|at| choices[at].1)
}
