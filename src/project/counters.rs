//! `.sessionrelay/stats.json`: SessionRelay's counts of events. They never leave the machine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::memory_folder;
use crate::{Result, files};

pub type Counters = BTreeMap<String, u64>;

fn file(root: &Path) -> PathBuf {
    memory_folder(root).join("stats.json")
}

pub fn read(root: &Path) -> Result<Counters> {
    Ok(files::read_json(&file(root))?.unwrap_or_default())
}

pub fn reset(root: &Path) -> Result<()> {
    files::write_json(&file(root), &Counters::new())
}

/// Touches no file if every count is 0. A lost count is not worth failing the work that it counts.
pub fn add(root: &Path, events: &[(&str, u32)]) {
    let mut events = events.iter().filter(|(_, count)| *count > 0).peekable();
    if events.peek().is_some()
        && let Ok(mut counters) = read(root)
    {
        for &(name, count) in events {
            let total = counters.entry(name.to_owned()).or_default();
            *total = total.saturating_add(count.into());
        }
        let _ = files::write_json(&file(root), &counters);
    }
}
