//! A snapshot as it is stored. Doing either step twice changes nothing.

use std::collections::BTreeMap;
use std::mem::take;

use foldhash::HashMap;

use super::category::NEVER_GROUPED;
use super::{FileRow, Heavyweights, Snapshot, strength};
use crate::handoff::Caller;
use crate::text::REDACTED;

const REDACTED_WHY: &str = "redacted (sensitive path pattern)";
const SMALLEST_GROUP: usize = 3;
const NAMED_MEMBERS: usize = 6;

impl Snapshot {
    /// Respells and redacts every path and phrase, and joins rows that turn out to be one file. Counts are kept.
    pub(in crate::handoff) fn redact(&mut self, caller: &Caller) {
        let clean = |path: &mut String, phrase: &mut String| {
            *path = caller.stored_path(path);
            *phrase = if path == REDACTED { REDACTED_WHY.into() } else { caller.stored_text(phrase) };
        };
        let mut positions: HashMap<String, usize> = HashMap::default();
        for mut row in take(&mut self.files) {
            clean(&mut row.path, &mut row.why);
            row.category = caller.stored_text(&row.category);
            match positions.get(&row.path).filter(|_| row.path != REDACTED && !row.is_group) {
                Some(&position) => {
                    let first = &mut self.files[position];
                    if strength(&row.role) > strength(&first.role) {
                        (first.role, first.why) = (row.role, row.why);
                    }
                    first.lines = first.lines.or(row.lines);
                    self.session_shape.files = self.session_shape.files.saturating_sub(1);
                }
                None => {
                    positions.insert(row.path.clone(), self.files.len());
                    self.files.push(row);
                }
            }
        }
        let Heavyweights { biggest, most_touched, stale } = &mut self.heavyweights;
        for ranked in [biggest, most_touched, stale].into_iter().flatten() {
            clean(&mut ranked.path, &mut ranked.note);
        }
        self.session_shape.dominant_categories.iter_mut().for_each(|name| *name = caller.stored_text(name));
        let mut totals = BTreeMap::new();
        for (category, lines) in &self.category_totals {
            *totals.entry(caller.stored_text(category)).or_default() += lines;
        }
        self.category_totals = totals;
    }

    /// Three or more files that share a folder and an extension become one row, where the first of them was.
    pub(in crate::handoff) fn group(&mut self) {
        let rows = take(&mut self.files);
        let mut siblings: HashMap<String, Vec<&FileRow>> = HashMap::default();
        for (pattern, row) in rows.iter().filter_map(|row| Some((pattern_of(row)?, row))) {
            siblings.entry(pattern).or_default().push(row);
        }
        for row in &rows {
            match pattern_of(row).and_then(|pattern| siblings.get_key_value(&pattern)) {
                Some((pattern, members)) if members.len() >= SMALLEST_GROUP => {
                    self.files.extend(std::ptr::eq(members[0], row).then(|| group_row(pattern, members)));
                }
                _ => self.files.push(row.clone()),
            }
        }
    }
}

fn pattern_of(row: &FileRow) -> Option<String> {
    let (folder, name) = row.path.split_at(row.path.rfind('/').map_or(0, |slash| slash + 1));
    let (stem, extension) = name.rsplit_once('.')?;
    let is_groupable = !stem.is_empty() && !row.is_group && !NEVER_GROUPED.contains(&row.category.as_str());
    is_groupable.then(|| format!("{folder}*.{extension}"))
}

fn group_row(pattern: &str, members: &[&FileRow]) -> FileRow {
    let mut members = members.to_vec();
    members.sort_by_key(|row| std::cmp::Reverse(strength(&row.role)));
    let describe = |row: &&FileRow| format!("{} ({})", row.path.rsplit('/').next().unwrap_or_default(), row.role);
    let named: Vec<String> = members.iter().take(NAMED_MEMBERS).map(describe).collect();
    let more = if members.len() > NAMED_MEMBERS { ", …" } else { "" };
    FileRow {
        path: pattern.to_owned(),
        lines: members.iter().filter_map(|row| row.lines).reduce(|sum, lines| sum + lines),
        why: crate::text::shorten(&(named.join(", ") + more), 300).into_owned(),
        is_group: true,
        group_count: Some(members.len() as u64),
        ..members[0].clone()
    }
}
