//! Finding DSH's session logs, for both project resolution and capture.

use std::fs::{self, File, Metadata};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::text;

const LONGEST_HEADER: u64 = 1 << 16;

/// The current log of every session under `sessions`. An upgrade leaves older formats beside it.
pub fn current_logs(sessions: &Path) -> Vec<(PathBuf, Metadata)> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let newest_format = |session: fs::DirEntry| {
        let logs = entries(&session.path()).filter_map(|log| Some((format_of(log.file_name().to_str()?)?, log)));
        let (_, log) = logs.max_by_key(|(format, log)| (*format, log.file_name()))?;
        Some((log.path(), log.metadata().ok()?))
    };
    entries(sessions).flat_map(|group| entries(&group.path())).filter_map(newest_format).collect()
}

fn format_of(name: &str) -> Option<u32> {
    let version = name.strip_suffix(".zstd").unwrap_or(name).strip_suffix(".jsonl")?.strip_prefix("session")?;
    if version.is_empty() { Some(0) } else { version.strip_prefix(".v")?.parse().ok() }
}

/// The folder that a session was opened in. The log's slug cannot tell: different folders share one.
pub fn header_cwd(log: &Path) -> Option<PathBuf> {
    let file = File::open(log).ok()?;
    let content: Box<dyn Read> =
        if log.extension()? == "zstd" { Box::new(zstd::Decoder::new(file).ok()?) } else { Box::new(file) };
    let mut line = Vec::new();
    BufReader::new(content.take(LONGEST_HEADER)).read_until(b'\n', &mut line).ok()?;
    let header: serde_json::Value = serde_json::from_str(&text::decode(&line)).ok()?;
    header["cwd"].as_str().map(PathBuf::from)
}
