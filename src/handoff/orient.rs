//! Where a project stands: its recent packages by day, fading with age, then the latest handoff, facts and questions.
//! It holds only what may be told to an agent unasked, and its cost does not grow with the number of packages.

use std::collections::BTreeMap;

use serde::Serialize;

use super::seen::{self, Drift};
use super::{Caller, pull, store};
use crate::library::{Fact, FactQuery, Item, ItemQuery, Library, Origin, PackageRow, Tally};
use crate::{Error, Result, digest, memory, time};

const DEFAULT_WINDOW_DAYS: usize = 14;
const LONGEST_WINDOW_DAYS: usize = 3650;
const DEFAULT_QUESTIONS: usize = 5;
const FACTS: usize = 8;
pub(super) const KEY_SIGNIFICANCE: u8 = 9;
const NOTABLE_SIGNIFICANCE: u8 = 6;
const MOST_KEYS_A_DAY: usize = 8;
/// How many statements of questions are read beyond those asked for.
const COUNTED_QUESTIONS: usize = 100;

#[derive(Clone, Debug, Default)]
pub struct OrientOptions {
    /// By default the fact `meta:orient` `window_days`, else 14.
    pub window_days: Option<usize>,
    pub open_questions: Option<usize>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Orientation {
    pub project_id: String,
    pub project_name: String,
    pub generated_at: String,
    pub window_days: usize,
    pub days: Vec<Day>,
    pub latest_handoff: Option<Desk>,
    /// The newest package or draft with files, if that is another.
    pub latest_snapshot: Option<Desk>,
    pub open_questions: Vec<String>,
    pub active_facts: Vec<Fact>,
    pub recent_package_count: u32,
    pub total_open_questions: usize,
    /// There may be more open questions than were counted.
    pub has_more_questions: bool,
    pub total_active_facts: u32,
}

#[derive(Clone, Debug, Serialize)]
pub struct Day {
    pub date: String,
    pub age_days: i64,
    pub base_tier: Tier,
    /// Newest first.
    pub preserved: Vec<Preserved>,
    pub compressed_count: u32,
    pub compressed_types: BTreeMap<String, u32>,
    /// All of the day's packages that have a topic.
    pub topics: BTreeMap<String, u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tier {
    Minimal,
    Light,
    Medium,
    Full,
}

#[derive(Clone, Debug, Serialize)]
pub struct Preserved {
    pub id: String,
    pub title: String,
    pub handoff_note: String,
    pub significance: u8,
    pub created_at: String,
    pub topic: Option<String>,
    pub artifact_type: Option<String>,
    /// A key package, which is shown in more detail than its age would give it.
    pub promoted: bool,
}

/// A package with the files to open first, and those to read again.
#[derive(Clone, Debug, Serialize)]
pub struct Desk {
    pub id: String,
    pub title: String,
    pub handoff_note: String,
    pub created_at: String,
    pub status: String,
    pub author: Option<String>,
    pub files: Vec<String>,
    pub drift: Drift,
}

pub fn orient(caller: &Caller, options: &OrientOptions) -> Result<Orientation> {
    let library = digest::fresh(&caller.root)?;
    library.snapshot(|| {
        let window_days = window_days(&library, options.window_days)?;
        let now = time::now_ms();
        let tallies = library.package_days(&time::date_of(now - window_days as i64 * time::DAY_MS).to_string())?;
        let days = tallies.chunk_by(|a, b| a.day == b.day).map(|tallies| day(&library, tallies, now));

        let noted = library.latest_noted_package()?;
        let draft = pull::telling_draft(&library, caller)?;
        let with_files = draft.map_or_else(|| library.latest_package_with_files(), |draft| Ok(Some(draft)))?;
        let with_files = with_files.filter(|row| noted.as_ref().is_none_or(|noted| noted.id != row.id));

        let wanted = options.open_questions.unwrap_or(DEFAULT_QUESTIONS);
        let (questions, has_more_questions) = open_questions(&library, wanted.saturating_add(COUNTED_QUESTIONS))?;
        Ok(Orientation {
            project_id: caller.project_name(),
            project_name: caller.project_name(),
            generated_at: time::iso(now),
            window_days,
            days: days.collect::<Result<_>>()?,
            latest_handoff: noted.map(|row| desk(caller, row)).transpose()?,
            latest_snapshot: with_files.map(|row| desk(caller, row)).transpose()?,
            total_open_questions: questions.len(),
            has_more_questions,
            open_questions: questions.into_iter().take(wanted).map(|item| item.text).collect(),
            active_facts: match library.is_foreign() {
                false => library.facts(&FactQuery { limit: Some(FACTS), ..FactQuery::default() })?,
                true => Vec::new(),
            },
            recent_package_count: tallies.iter().map(|tally| tally.count).sum(),
            total_active_facts: library.count_facts()?,
        })
    })
}

fn window_days(library: &Library, given: Option<usize>) -> Result<usize> {
    let is_valid = |days: &usize| (1..=LONGEST_WINDOW_DAYS).contains(days);
    if let Some(days) = given {
        let fault = || Error::BadInput(format!("the window must be 1 to {LONGEST_WINDOW_DAYS} days, not {days}"));
        return given.filter(is_valid).ok_or_else(fault);
    }
    let query =
        FactQuery { subject: Some("meta:orient".into()), relation: Some("window_days".into()), ..Default::default() };
    Ok(library
        .facts(&query)?
        .pop()
        .and_then(|fact| fact.object.parse().ok())
        .filter(is_valid)
        .unwrap_or(DEFAULT_WINDOW_DAYS))
}

/// The distinct ones among the newest `statements`, and whether there are more.
fn open_questions(library: &Library, statements: usize) -> Result<(Vec<Item>, bool)> {
    let (mut distinct, mut read) = (Vec::<Item>::new(), 0);
    library.scan_items(&ItemQuery { questions: true, for_brief: true, ..ItemQuery::default() }, |item| {
        read += 1;
        let is_extracted = item.origin == Origin::Extracted;
        let is_known = |kept: &Item| kept.fold == item.fold || is_extracted && memory::is_restatement(kept, &item);
        if read <= statements && !distinct.iter().any(is_known) {
            distinct.push(item);
        }
        read <= statements
    })?;
    Ok((distinct, read > statements))
}

/// A day keeps its key packages, and the first and last of its most significant; failing those, its best one.
fn day(library: &Library, tallies: &[Tally], now: i64) -> Result<Day> {
    let date = tallies[0].day.clone();
    let mut kept = library.best_packages_of(&date, MOST_KEYS_A_DAY)?;
    let top = kept.first().map_or(0, |best| best.significance);
    kept.truncate(kept.iter().filter(|row| row.significance >= KEY_SIGNIFICANCE).count().max(1));
    let first = library.first_package_of(&date, top)?.filter(|_| top >= NOTABLE_SIGNIFICANCE);
    kept.extend(first.filter(|first| kept.iter().all(|row| row.id != first.id)));
    kept.sort_by(|a, b| b.at.cmp(&a.at));

    let (mut compressed_types, mut topics) = (BTreeMap::<String, u32>::new(), BTreeMap::<String, u32>::new());
    for Tally { kind, topic, count, .. } in tallies {
        let shown = kept.iter().filter(|row| (&row.kind, &row.topic) == (kind, topic)).count() as u32;
        *compressed_types.entry(kind.clone()).or_default() += count.saturating_sub(shown);
        *topics.entry(topic.clone()).or_default() += count;
    }
    compressed_types.retain(|_, count| *count > 0);
    topics.remove("");

    let age_days = (now - time::parse_ms(&format!("{date}T00:00:00Z")).unwrap_or(now)) / time::DAY_MS;
    let base_tier = match age_days {
        ..=1 => Tier::Full,
        2..=5 => Tier::Medium,
        6..=10 => Tier::Light,
        _ => Tier::Minimal,
    };
    let preserved = |row: PackageRow| {
        let package = store::package(&row)?;
        Ok(Preserved {
            id: row.id,
            title: package.title,
            handoff_note: row.note,
            significance: row.significance,
            created_at: package.created_at,
            topic: package.topic,
            artifact_type: package.artifact_type,
            promoted: row.significance >= KEY_SIGNIFICANCE && base_tier != Tier::Full,
        })
    };
    let preserved = kept.into_iter().map(preserved).collect::<Result<_>>()?;
    let compressed_count = compressed_types.values().sum();
    Ok(Day { date, age_days, base_tier, preserved, compressed_count, compressed_types, topics })
}

fn desk(caller: &Caller, row: PackageRow) -> Result<Desk> {
    let (package, drift) = (store::package(&row)?, seen::drift(caller, &store::seen(&row)?));
    Ok(Desk {
        id: row.id,
        title: package.title,
        handoff_note: package.handoff_note,
        created_at: package.created_at,
        status: row.status,
        author: row.author,
        files: row.key_files.lines().map(str::to_owned).collect(),
        drift,
    })
}
