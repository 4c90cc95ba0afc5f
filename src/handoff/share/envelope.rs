//! A package as a file on the shared ref: its manifest, the digests of its files, its author, and their hashes.

use serde::Deserialize;
use serde_json::{Value, json};

use crate::handoff::package::{Package, content_hash};
use crate::handoff::seen::{self, Seen};
use crate::handoff::store::{self, Sealed};
use crate::handoff::{Caller, Snapshot, snapshot};
use crate::library::PackageRow;
use crate::text::{self, one_line, redact, shorten};
use crate::{Error, Result};

const FORMAT: u64 = 1;
pub const MOST_BYTES: usize = 16 << 20;
const LONGEST_AUTHOR: usize = 120;

pub fn pack(row: &PackageRow, author: &str) -> Result<String> {
    let (package, seen) = (json!(store::package(row)?), json!(seen::portable(store::seen(row)?)));
    let (package_hash, seen_hash) = (content_hash(&package), content_hash(&seen));
    if package_hash != row.hash {
        return Err(Error::Corrupt(format!("package {} no longer matches its hash", row.id)));
    }
    let envelope = json!({
        "format": FORMAT, "author": author, "content_hash": package_hash, "package": package,
        "seen_hash": seen_hash, "seen": seen,
    });
    Ok(format!("{envelope:#}\n"))
}

/// The package in the file named `id`, and its author. It passes the same checks as one that is deposited here.
pub fn unpack(id: &str, bytes: &[u8], caller: &Caller) -> Result<(Sealed, String)> {
    let malformed = |error: serde_json::Error| Error::BadInput(format!("it is not a package: {error}"));
    let require = |holds: bool, fault: &str| holds.then_some(()).ok_or_else(|| Error::BadInput(fault.into()));
    let envelope: Value = serde_json::from_str(&text::decode(bytes)).map_err(malformed)?;
    require(envelope["format"] == FORMAT, "its format is unknown; a newer srelay may read it")?;
    for (part, hash) in [("package", "content_hash"), ("seen", "seen_hash")] {
        require(envelope[hash] == content_hash(&envelope[part]), &format!("its {hash} does not match"))?;
    }
    let mut manifest = envelope["package"].clone();
    let snapshot = manifest.as_object_mut().and_then(|members| members.remove("context_snapshot"));
    let mut package = Package::deserialize(manifest).map_err(malformed)?;
    require(package.package_id == id, "its id is not its file's name")?;
    package.context_snapshot = snapshot.filter(|it| !it.is_null()).as_ref().map(Snapshot::from_json).transpose()?;
    // Nothing sets these, so nothing checks or redacts them.
    (package.child_package_ids, package.dependencies) = Default::default();
    (package.relay_version, package.package_type, package.context_diff_ref) =
        ("0.1".into(), "standard".into(), ".cdiff".into());

    let seen = Seen::deserialize(&envelope["seen"]).map_err(malformed)?;
    require(seen.len() <= 2 * snapshot::MOST_FILES, "it lists too many files")?;
    let author = one_line(&redact(envelope["author"].as_str().unwrap_or_default()));
    require(!author.is_empty(), "it names no author")?;
    Ok((Sealed::received(package, seen::portable(seen), caller)?, shorten(&author, LONGEST_AUTHOR).into_owned()))
}
