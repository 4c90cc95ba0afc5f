//! The `.hop` container: a ZIP whose manifest lists each entry with its SHA-256. Nothing is ever unpacked to disk.

use std::collections::BTreeMap;
use std::io::{self, Read, Seek, SeekFrom, Write};

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::Packed;
use crate::text::{self, one_line, shorten};
use crate::{Error, Result};

/// In bytes, both as a file and unpacked.
pub const LARGEST_PACKAGE: u64 = 512 << 20;
pub const LARGEST_ENTRY: u64 = 64 << 20;
pub const MOST_ENTRIES: usize = 50_000;
/// Conversations pack about five to one. Past the size of one entry, a package may not exceed this.
const HIGHEST_RATIO: u64 = 100;
const FORMAT: &str = "hop/1.0";
const MANIFEST: &str = "manifest.json";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    format: String,
    exported_by: Option<String>,
    integrity: Integrity,
}

#[derive(Default, Deserialize)]
struct Integrity {
    files: BTreeMap<String, String>,
}

/// A package whose paths, sizes and hashes have all been checked.
pub struct Package<R> {
    zip: ZipArchive<R>,
    hashes: BTreeMap<String, String>,
    pub exported_by: Option<String>,
}

fn refused(reason: impl std::fmt::Display) -> Error {
    Error::BadPackage(shorten(&one_line(&reason.to_string()), 400).into_owned())
}

fn hash_of(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

fn is_session(name: &str) -> bool {
    name.starts_with("sessions/") && name.ends_with(".json")
}

/// By the rules of any system.
fn check_path(name: &str) -> Result<()> {
    let escapes =
        name.starts_with(['/', '\\']) || name.contains([':', '\0']) || name.split(['/', '\\']).any(|it| it == "..");
    if escapes { Err(refused(format!("the path `{name}` leads out of it"))) } else { Ok(()) }
}

fn check_size(entries: usize, packed: u64, unpacked: u64) -> Result<(), String> {
    if entries > MOST_ENTRIES {
        Err(format!("it has over {MOST_ENTRIES} entries"))
    } else if packed.max(unpacked) > LARGEST_PACKAGE {
        Err(format!("its size, packed or unpacked, is over {} MiB", LARGEST_PACKAGE >> 20))
    } else if unpacked > LARGEST_ENTRY.max(packed * HIGHEST_RATIO) {
        Err(format!("it unpacks to over {HIGHEST_RATIO} times its size"))
    } else {
        Ok(())
    }
}

fn check_entry_size(name: &str, size: u64) -> Result<(), String> {
    if size > LARGEST_ENTRY {
        Err(format!("the unpacked size of `{name}` is over {} MiB", LARGEST_ENTRY >> 20))
    } else {
        Ok(())
    }
}

impl<R: Read + Seek> Package<R> {
    /// Takes a file, or bytes in a `Cursor`.
    pub fn open(mut input: R) -> Result<Self> {
        let packed = input.seek(SeekFrom::End(0)).map_err(refused)?;
        check_size(0, packed, 0).map_err(refused)?;
        let mut zip =
            ZipArchive::new(input).map_err(|error| refused(format!("it is not a whole ZIP file ({error})")))?;
        let (mut unpacked, mut sessions, entries) = (0, Vec::new(), zip.len());
        for index in 0..entries {
            let entry = zip.by_index_raw(index).map_err(refused)?;
            let name = String::from_utf8_lossy(entry.name_raw()).into_owned();
            check_path(&name)?;
            check_entry_size(&name, entry.size()).map_err(refused)?;
            unpacked += entry.size();
            check_size(entries, packed, unpacked).map_err(refused)?;
            sessions.extend(is_session(&name).then_some(name));
        }
        let Manifest { format, exported_by, integrity } =
            serde_json::from_str(&text::decode(&unpack(&mut zip, MANIFEST)?))
                .map_err(|error| refused(format!("{MANIFEST}: {error}")))?;
        if format != FORMAT {
            return Err(refused(format!("its format is `{format}`, and only {FORMAT} is known")));
        }
        if let Some(name) = sessions.iter().find(|name| !integrity.files.contains_key(*name)) {
            return Err(refused(format!("its manifest has no hash for `{name}`")));
        }
        for (name, hash) in &integrity.files {
            check_path(name)?;
            verified(&mut zip, name, hash)?;
        }
        Ok(Self { zip, hashes: integrity.files, exported_by })
    }

    /// Hands over the sessions one at a time, each with a digest of its entry. A malformed one is an error.
    pub fn for_each_session(&mut self, mut take: impl FnMut(Packed, i64) -> Result<()>) -> Result<()> {
        for (name, hash) in self.hashes.iter().filter(|(name, _)| is_session(name)) {
            let packed = Packed::parse(&verified(&mut self.zip, name, hash)?);
            take(packed.map_err(|fault| refused(format!("`{name}`: {fault}")))?, text::digest(&[hash]))?;
        }
        Ok(())
    }
}

/// Reads no further than the size that the entry declares, whatever it holds.
fn unpack(zip: &mut ZipArchive<impl Read + Seek>, name: &str) -> Result<Vec<u8>> {
    let entry = zip.by_name(name).map_err(|error| refused(format!("`{name}` is missing or unreadable ({error})")))?;
    let (size, mut bytes) = (entry.size().min(LARGEST_ENTRY), Vec::new());
    entry.take(size + 1).read_to_end(&mut bytes).map_err(|error| refused(format!("`{name}` is damaged ({error})")))?;
    if bytes.len() as u64 == size {
        Ok(bytes)
    } else {
        Err(refused(format!("`{name}` is not of the size that it declares")))
    }
}

fn verified(zip: &mut ZipArchive<impl Read + Seek>, name: &str, hash: &str) -> Result<Vec<u8>> {
    let bytes = Some(unpack(zip, name)?).filter(|bytes| hash_of(bytes).eq_ignore_ascii_case(hash));
    bytes.ok_or_else(|| refused(format!("`{name}` does not match its hash, so it was changed or damaged")))
}

/// Writes a package, and fails rather than make one that [`Package::open`] would refuse.
pub struct PackageWriter<W: Write + Seek> {
    zip: ZipWriter<W>,
    hashes: BTreeMap<String, String>,
    unpacked: u64,
}

fn too_large(reason: String) -> io::Error {
    io::Error::other(format!("no package was written, since {reason}; export less, with --since or --decisions-only"))
}

impl<W: Write + Seek> PackageWriter<W> {
    pub fn new(output: W) -> Self {
        Self { zip: ZipWriter::new(output), hashes: BTreeMap::new(), unpacked: 0 }
    }

    pub fn add(&mut self, name: &str, bytes: &[u8]) -> io::Result<()> {
        self.unpacked += bytes.len() as u64;
        check_entry_size(name, bytes.len() as u64).map_err(too_large)?;
        self.hashes.insert(name.to_owned(), hash_of(bytes));
        check_size(self.hashes.len(), self.unpacked, self.unpacked).map_err(too_large)?;
        self.zip.start_file(name, SimpleFileOptions::default().compression_level(Some(2)))?;
        self.zip.write_all(bytes)
    }

    pub fn finish(mut self, mut manifest: Value) -> io::Result<()> {
        manifest["format"] = FORMAT.into();
        manifest["integrity"] = json!({ "files": self.hashes });
        self.add(MANIFEST, format!("{manifest:#}\n").as_bytes())?;
        let mut output = self.zip.finish()?;
        check_size(self.hashes.len(), output.stream_position()?, self.unpacked).map_err(too_large)?;
        output.flush()
    }
}
