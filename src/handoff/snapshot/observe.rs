//! A snapshot from what a conversation's tool calls did.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::{FileRow, Heavyweights, MOST_FILES, Ranked, Shape, Snapshot, category};
use crate::handoff::seen::Survey;
use crate::handoff::visits::Visit;
use crate::library::Action;
use crate::text::sensitive::is_concealed;

const RANKED: usize = 3;

/// A file's metric and note, if it belongs in a list.
type Ranking<'a> = dyn Fn(&Observed, &FileRow) -> Option<(Option<u64>, String)> + 'a;

struct Observed {
    path: String,
    counts: BTreeMap<Action, u64>,
    /// The position of its last visit.
    last: usize,
}

impl Observed {
    fn action(&self) -> Action {
        self.counts.keys().next_back().copied().unwrap_or(Action::Search)
    }

    fn row(&self, lines: Option<u64>) -> FileRow {
        let role = if self.action() == Action::Search { "reference" } else { self.action().name() };
        let uses: Vec<String> =
            self.counts.iter().map(|(action, count)| format!("{}×{count}", action.name())).collect();
        let (path, category) = (self.path.clone(), category::of(&self.path).into());
        FileRow { path, role: role.into(), category, lines, why: uses.join(", "), is_group: false, group_count: None }
    }
}

/// One entry a file, in the order first seen.
fn by_file(visits: &[Visit], survey: &Survey) -> Vec<Observed> {
    let (mut files, mut positions) = (Vec::<Observed>::new(), HashMap::default());
    let mut spellings: HashMap<&str, usize> = HashMap::default();
    for (last, Visit { path, action }) in visits.iter().enumerate() {
        let position = *spellings.entry(path).or_insert_with(|| {
            let path = if is_concealed(path) { path.clone() } else { survey.caller.spelled_path(path) };
            *positions.entry(crate::project::paths::key(&path)).or_insert_with(|| {
                files.push(Observed { path, counts: BTreeMap::new(), last });
                files.len() - 1
            })
        });
        *files[position].counts.entry(*action).or_default() += 1;
        files[position].last = last;
    }
    // What was only searched is a folder or a pattern, unless the disk says otherwise.
    files.retain(|file| {
        let on_disk = survey.caller.file(&file.path);
        if file.action() == Action::Search { on_disk.is_file() } else { !on_disk.is_dir() }
    });
    if files.len() > MOST_FILES {
        files.sort_by_key(|file| Reverse((file.action(), file.last)));
        files.truncate(MOST_FILES);
    }
    files
}

impl Snapshot {
    /// Neither redacted nor grouped yet. `None` if no file was visited.
    pub(in crate::handoff) fn observe(visits: &[Visit], survey: &mut Survey) -> Option<Self> {
        let observed = by_file(visits, survey);
        let files: Vec<FileRow> = observed.iter().map(|file| file.row(survey.look(&file.path))).collect();
        let mut category_totals: BTreeMap<String, u64> = BTreeMap::new();
        for row in &files {
            *category_totals.entry(row.category.clone()).or_default() += row.lines.unwrap_or_default();
        }
        let mut dominant: Vec<_> = category_totals.iter().filter(|(_, lines)| **lines > 0).collect();
        dominant.sort_by_key(|(_, lines)| Reverse(**lines));

        let top = |entry: &Ranking| {
            let entries = observed.iter().zip(&files).filter_map(|(file, row)| {
                entry(file, row).map(|(metric, note)| Ranked { path: row.path.clone(), metric, note })
            });
            let mut ranked: Vec<Ranked> = entries.collect();
            ranked.sort_by_key(|ranked| Reverse(ranked.metric));
            ranked.truncate(RANKED);
            ranked
        };
        let early = (visits.len() / 4).max(1).min(visits.len().saturating_sub(1));
        let heavyweights = Heavyweights {
            biggest: top(&|_, row| Some((Some(row.lines?), format!("{} · {}", row.role, row.category)))),
            most_touched: top(&|file, row| {
                Some((Some(file.counts.values().sum()), format!("{} · {}", row.role, row.why)))
            }),
            stale: top(&|file, _| (file.last < early).then(|| (None, "loaded early, untouched since".into()))),
        };
        let session_shape = Shape {
            files: files.len() as u64,
            lines: category_totals.values().sum(),
            dominant_categories: dominant.into_iter().take(RANKED).map(|(name, _)| name.clone()).collect(),
        };
        (!files.is_empty()).then_some(Self { session_shape, files, heavyweights, category_totals })
    }
}
