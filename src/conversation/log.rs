//! Failures that no host would show anyone, kept for `doctor`: one JSON object a line, in two small files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::project::Places;
use crate::{files, text, time};

/// Past this the log replaces its predecessor and starts again.
const ROTATE_BYTES: u64 = 32 << 10;
const LONGEST_MESSAGE: usize = 600;

#[derive(Debug, Serialize, Deserialize)]
pub struct Entry {
    pub at: String,
    pub host: String,
    pub cwd: Option<String>,
    pub message: String,
}

pub fn file(places: &Places) -> PathBuf {
    places.registry().join("hooks.log")
}

fn older_file(places: &Places) -> PathBuf {
    file(places).with_extension("log.1")
}

pub fn append(places: &Places, host: &str, cwd: Option<&Path>, message: &str) {
    let short = |words: &str| text::shorten(&text::redact_owned(words.to_owned()), LONGEST_MESSAGE).into_owned();
    let cwd = cwd.map(|cwd| text::shorten(&cwd.to_string_lossy(), LONGEST_MESSAGE).into_owned());
    // There is nowhere left to report that the log cannot be written.
    let _ = write(places, &Entry { at: time::now(), host: short(host), cwd, message: short(message) });
}

fn write(places: &Places, entry: &Entry) -> io::Result<()> {
    let path = file(places);
    fs::create_dir_all(places.registry())?;
    if path.metadata().is_ok_and(|log| log.len() > ROTATE_BYTES) {
        fs::rename(&path, older_file(places))?;
    }
    // One write a line, so that hooks running side by side do not interleave.
    let line = serde_json::to_string(entry)? + "\n";
    File::options().create(true).append(true).open(path)?.write_all(line.as_bytes())
}

/// Oldest first.
pub fn read(places: &Places) -> Vec<Entry> {
    let texts = [older_file(places), file(places)].map(|log| files::read_text(&log).ok().flatten().unwrap_or_default());
    texts.iter().flat_map(|text| text.lines()).filter_map(|line| serde_json::from_str(line).ok()).collect()
}
