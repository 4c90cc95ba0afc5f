//! Carrying deposited packages, and nothing else, over a Git remote.
//!
//! `remote` reads and extends the shared ref, and `envelope` is the file that a package travels as. What [`pull`]
//! brings stays out of the brief until the person releases it or [`trust`]s the remote. The same envelope is
//! [`carried`] in an export.

pub mod carried;
mod envelope;
mod remote;

use std::time::Duration;

use serde::Serialize;

pub use remote::SHARED_REF;

use super::Caller;
use super::store::Sender;
use crate::library::{self, Library, PACKAGE_SOURCE, session_id};
use crate::text::{one_line, shorten};
use crate::{Error, Result};
use remote::{Entry, Remote};

/// In each round somebody's push gets through, so this many people can push at once.
const MOST_ROUNDS: u32 = 50;
/// Failures with the ref unmoved, which are a held lock at best.
const MOST_STALLS: u32 = 3;
/// Packages read and stored at a time.
const BATCH: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct PushOptions {
    pub remote: Option<String>,
    /// Only these packages; all that were deposited here if empty.
    pub ids: Vec<String>,
    /// Only say what would be pushed.
    pub dry_run: bool,
}

#[derive(Clone, Debug, Serialize)]
pub struct Pushed {
    pub remote: String,
    pub pushed: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Received {
    pub remote: String,
    /// Whether what comes from this remote enters the brief at once.
    pub trusted: bool,
    pub received: Vec<Arrival>,
    pub rejected: Vec<Rejection>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Arrival {
    pub id: String,
    pub title: String,
    pub author: String,
}

#[derive(Clone, Debug, Serialize)]
pub struct Rejection {
    pub id: String,
    pub reason: String,
}

/// Adds to the remote the packages that it lacks. If somebody else pushes first, it starts again from their commit.
pub fn push(caller: &Caller, options: &PushOptions) -> Result<Pushed> {
    let remote = Remote::find(&caller.checkout, options.remote.as_deref())?;
    let (author, mut state) = (remote.identity(), remote.fetch()?);
    let mut files = outgoing(caller, options, &author, |id| !state.entries.contains_key(id))?;
    let pushed = files.iter().map(|(id, _)| id.clone()).collect();
    let (mut rounds, mut stalls) = (0, 0);
    while !files.is_empty() && !options.dry_run {
        let Err(error) = remote.add(state.tip.as_deref(), &files, &author) else { break };
        std::thread::sleep(Duration::from_millis(10 + u64::from(std::process::id() % 40) + 100 * u64::from(stalls)));
        let earlier = std::mem::replace(&mut state, remote.fetch()?);
        (rounds, stalls) = (rounds + 1, if earlier.tip == state.tip { stalls + 1 } else { 0 });
        if rounds >= MOST_ROUNDS || stalls >= MOST_STALLS {
            return Err(error);
        }
        files.retain(|(id, _)| !state.entries.contains_key(id));
    }
    Ok(Pushed { remote: remote.name, pushed })
}

/// Each package's id and file.
fn outgoing(
    caller: &Caller,
    options: &PushOptions,
    author: &str,
    is_new: impl Fn(&str) -> bool,
) -> Result<Vec<(String, String)>> {
    let library = library::reader(&caller.root)?;
    library.snapshot(|| {
        let own = library.own_package_ids()?;
        let named = options.ids.iter().map(|given| Ok(library.find_package(given)?.id)).collect::<Result<Vec<_>>>()?;
        if let Some(id) = named.iter().find(|id| !own.contains(id)) {
            return Err(Error::BadInput(format!("{id} is a draft or somebody else's; only your deposits are shared")));
        }
        let ids = own.into_iter().filter(|id| is_new(id) && (named.is_empty() || named.contains(id)));
        ids.map(|id| envelope::pack(&library.find_package(&id)?, author).map(|file| (id, file))).collect()
    })
}

/// Stores the remote's packages that are new here. A bad one is reported, and stops no other.
pub fn pull(caller: &Caller, remote: Option<&str>) -> Result<Received> {
    let remote = Remote::find(&caller.checkout, remote)?;
    let state = remote.fetch()?;
    let library = Library::writer(&caller.root)?;
    let trusted = library.meta::<bool>(&trust_key(&remote))?.unwrap_or_default();
    let mut report = Received { remote: remote.name.clone(), trusted, ..Received::default() };
    let is_known = |id: &str| -> Result<bool> {
        Ok(library.session(&session_id(PACKAGE_SOURCE, id))?.is_some()
            || library.is_forgotten(PACKAGE_SOURCE, id)?
            || library.find_package(id).is_ok())
    };
    let mut new: Vec<(&String, &Entry)> = Vec::new();
    for (id, entry) in &state.entries {
        if entry.bytes > envelope::MOST_BYTES {
            report.rejected.push(Rejection { id: id.clone(), reason: "it is over 16 MiB".into() });
        } else if !is_known(id)? {
            new.push((id, entry));
        }
    }
    let largest = new.iter().map(|(_, entry)| entry.bytes).max().unwrap_or_default();
    for batch in new.chunks((envelope::MOST_BYTES / largest.max(1)).min(BATCH)) {
        let files = remote.read(&batch.iter().map(|(_, entry)| *entry).collect::<Vec<_>>())?;
        let unpacked: Vec<_> =
            batch.iter().zip(files).map(|((id, _), it)| (*id, envelope::unpack(id, &it, caller))).collect();
        library.write(|| {
            for (id, unpacked) in unpacked {
                match unpacked {
                    Err(error) => {
                        let reason = shorten(&one_line(&error.to_string()), 300).into_owned();
                        report.rejected.push(Rejection { id: id.clone(), reason });
                    }
                    // Another pull may have been quicker.
                    Ok(_) if is_known(id)? => {}
                    Ok((sealed, author)) => {
                        sealed.file(&library, Some(Sender { author: &author, remote: &remote.key, trusted }))?;
                        report.received.push(Arrival { id: id.clone(), title: sealed.package.title, author });
                    }
                }
            }
            Ok(())
        })?;
    }
    Ok(report)
}

fn trust_key(remote: &Remote) -> String {
    format!("trusted-remote:{}", remote.key)
}

/// Lets all that has come or will come from the remote into the brief, or ends that for what is yet to come.
/// Returns the remote's name. Only a person may ask for this.
pub fn trust(caller: &Caller, remote: Option<&str>, is_trusted: bool) -> Result<String> {
    let remote = Remote::find(&caller.checkout, remote)?;
    let library = Library::writer(&caller.root)?;
    library.write(|| {
        library.set_meta(&trust_key(&remote), is_trusted)?;
        let waiting = library.package_sessions_from(&remote.key)?;
        waiting.iter().filter(|_| is_trusted).try_for_each(|session_id| library.set_admitted(session_id, true))
    })?;
    Ok(remote.name)
}
