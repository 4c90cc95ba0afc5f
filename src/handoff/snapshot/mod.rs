//! A context snapshot: the paths, never the contents, of the files that an agent had in view.
//!
//! `validate` reads one from JSON, `observe` builds one from a conversation's visits, and `tidy` brings either into
//! the form that is stored: paths relative, secrets redacted, siblings grouped.

mod category;
mod observe;
mod tidy;
mod validate;

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

pub use validate::SNAPSHOT_FAULT;

use crate::text::REDACTED;

/// Weakest first.
pub const ROLES: &[&str] = &["session-load", "reference", "read", "plan", "edit", "write"];
pub const MOST_FILES: usize = 2000;
const KEY_FILES: usize = 5;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Snapshot {
    pub session_shape: Shape,
    pub files: Vec<FileRow>,
    pub heavyweights: Heavyweights,
    /// Lines in each category.
    pub category_totals: BTreeMap<String, u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub files: u64,
    pub lines: u64,
    pub dominant_categories: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileRow {
    pub path: String,
    pub role: String,
    pub category: String,
    pub lines: Option<u64>,
    pub why: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_group: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub group_count: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Heavyweights {
    pub biggest: Vec<Ranked>,
    pub most_touched: Vec<Ranked>,
    pub stale: Vec<Ranked>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ranked {
    pub path: String,
    pub metric: Option<u64>,
    pub note: String,
}

fn strength(role: &str) -> usize {
    ROLES.iter().position(|known| *known == role).unwrap_or_default()
}

impl Heavyweights {
    /// Each list with its heading.
    pub fn lists(&self) -> [(&'static str, &[Ranked]); 3] {
        [("Biggest", &self.biggest), ("Most touched", &self.most_touched), ("Stale", &self.stale)]
    }
}

impl Snapshot {
    /// The few files to open first: those changed, then plans, then the rest; within each, the most touched.
    /// Call it before grouping, which would hide them.
    pub(super) fn key_files(&self) -> Vec<String> {
        let rank_in = |list: &[Ranked], row: &FileRow| list.iter().position(|ranked| ranked.path == row.path);
        let mut rows: Vec<&FileRow> = self.files.iter().filter(|row| row.path != REDACTED).collect();
        rows.sort_by_cached_key(|row| {
            let Heavyweights { most_touched, stale, .. } = &self.heavyweights;
            let weight = Reverse(strength(&row.role).min(strength("edit")));
            (weight, rank_in(stale, row).is_some(), rank_in(most_touched, row).unwrap_or(usize::MAX))
        });
        rows.into_iter().take(KEY_FILES).map(|row| row.path.clone()).collect()
    }

    /// One line, such as `8 files · ~1101 lines · instructions, major-doc`.
    pub fn summary(&self) -> String {
        let Shape { files, lines, dominant_categories } = &self.session_shape;
        let counts = format!("{files} file{} · ~{lines} lines", if *files == 1 { "" } else { "s" });
        if dominant_categories.is_empty() { counts } else { format!("{counts} · {}", dominant_categories.join(", ")) }
    }
}
