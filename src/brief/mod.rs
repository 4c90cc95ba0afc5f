//! What an agent is told: the latest handoff, pinned and recent decisions, then open questions, within a budget.
//!
//! [`compose`] chooses the items and `render` words them. The text depends on nothing but memory and the current
//! year, so it stays byte-identical, and a provider's cached prefix stays valid, until memory changes.

mod render;

use std::path::Path;
use std::sync::Arc;

use crate::library::{self, Item, ItemQuery, Library};
use crate::project::{Config, Lang};
use crate::text::utf16_len;
use crate::{Result, digest, memory, time};
use render::Wording;

/// In UTF-16 units.
pub const DEFAULT_MAX_CHARS: usize = 1200;
/// No line is shorter, which bounds how many items are worth reading.
const SHORTEST_LINE: usize = 24;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct BriefOptions {
    pub max_chars: Option<usize>,
    pub lang: Option<Lang>,
}

#[derive(Debug)]
pub struct Brief {
    /// Empty if there is nothing to tell.
    pub text: String,
    /// In the order of their lines.
    pub items: Vec<Item>,
    pub lang: Lang,
    /// What each line of `text` is.
    parts: Vec<Part>,
    /// What it was made for: the options, with the configured language, and the year.
    key: (BriefOptions, i16),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    Header,
    /// The latest handoff's note, or its files.
    Handoff,
    Heading,
    /// The item at this position of [`Brief::items`].
    Item(usize),
}

impl Brief {
    pub fn lines(&self) -> impl Iterator<Item = (&str, Part)> {
        self.text.lines().zip(self.parts.iter().copied())
    }
}

/// Reads only, and never waits for a writer.
pub fn brief(root: &Path, options: &BriefOptions) -> Result<Arc<Brief>> {
    compose(&*library::reader(root)?, options)
}

pub fn compose(library: &Library, options: &BriefOptions) -> Result<Arc<Brief>> {
    let lang = options.lang.map_or_else(|| Config::load(library.root())?.lang(), |lang| Ok(Some(lang)))?;
    let key = (BriefOptions { lang, ..options.clone() }, time::date_of(time::now_ms()).year());
    library.snapshot(|| library.cached(|brief: &Brief| brief.key == key, || build(library, key.clone())))
}

/// The one that is configured, else that of the conversations.
pub fn language(library: &Library) -> Result<Lang> {
    Config::load(library.root())?.lang()?.map_or_else(|| spoken_in(library), Ok)
}

fn spoken_in(library: &Library) -> Result<Lang> {
    Ok(if library.is_mostly_chinese()? { Lang::Zh } else { Lang::En })
}

/// Items that are told apart from the brief, in its words.
pub fn reminder(root: &Path, items: &[Item], lang: Option<Lang>) -> Result<String> {
    let (options, year) = (BriefOptions { lang, max_chars: None }, time::date_of(time::now_ms()).year());
    Ok(Wording { lang: brief(root, &options)?.lang, year }.reminder(items))
}

fn build(library: &Library, key: (BriefOptions, i16)) -> Result<Brief> {
    let budget = key.0.max_chars.unwrap_or(DEFAULT_MAX_CHARS);
    let most = budget / SHORTEST_LINE;
    digest::enough_for_brief(library, most.min(20))?;
    let lang = key.0.lang.map_or_else(|| spoken_in(library), Ok)?;
    let wording = Wording { lang, year: key.1 };
    let list = |questions, limit| {
        memory::distinct_items(library, &ItemQuery { questions, for_brief: true, ..ItemQuery::default() }, Some(limit))
    };
    let (decisions, questions) = (list(false, most.max(1))?, list(true, (most / 12).max(1))?);

    let header = wording.header(&library.root().file_name().unwrap_or_default().to_string_lossy());
    let mut room = Room(budget.saturating_sub(utf16_len(&header)));
    let lead = library.lead()?.map(|lead| wording.lead(&lead, room.0 * 2 / 5)).unwrap_or_default();
    room.0 -= lead.iter().map(|line| 1 + utf16_len(line)).sum::<usize>();
    let (decisions_heading, questions_heading) = wording.headings();
    // Questions get up to a quarter, unless pins need it, and whatever the decisions leave.
    let pins: usize =
        decisions.iter().filter(|item| item.pinned).map(|item| 1 + utf16_len(&wording.line(item, budget))).sum();
    let share = (room.0 / 4).min(room.0.saturating_sub(pins + 1 + utf16_len(decisions_heading)));
    let mut for_questions = Room(share);
    let reserved =
        for_questions.fill(questions_heading, &questions, &wording, false).len().min(1) * (share - for_questions.0);
    room.0 -= reserved;
    let decision_lines = room.fill(decisions_heading, &decisions, &wording, true);
    room.0 += reserved;
    let question_lines = room.fill(questions_heading, &questions, &wording, decision_lines.is_empty());

    let shown = |items: Vec<Item>, lines: &[String]| items.into_iter().take(lines.len().saturating_sub(1));
    let has_items = !lead.is_empty() || !decisions.is_empty() || !questions.is_empty();
    let items: Vec<Item> = shown(decisions, &decision_lines).chain(shown(questions, &question_lines)).collect();
    let mut parts = [vec![Part::Header], vec![Part::Handoff; lead.len()]].concat();
    let mut positions = (0..).map(Part::Item);
    for lines in [&decision_lines, &question_lines].into_iter().filter(|lines| !lines.is_empty()) {
        parts.push(Part::Heading);
        parts.extend(positions.by_ref().take(lines.len() - 1));
    }
    let text = [vec![header], lead, decision_lines, question_lines].concat().join("\n");
    let text = if has_items { crate::text::utf16_prefix(&text, budget).to_owned() } else { String::new() };
    Ok(Brief { text, items, lang, parts, key })
}

/// UTF-16 units left.
struct Room(usize);

impl Room {
    /// The heading and the lines that fit, or nothing. With `squeeze` the first item is cut rather than left out.
    fn fill(&mut self, heading: &str, items: &[Item], wording: &Wording, squeeze: bool) -> Vec<String> {
        let mut left = self.0.saturating_sub(1 + utf16_len(heading));
        let mut lines = vec![heading.to_owned()];
        for item in items {
            let is_squeezed = squeeze && lines.len() == 1 && left > SHORTEST_LINE;
            let line = wording.line(item, if is_squeezed { left - 1 } else { usize::MAX });
            let Some(after) = left.checked_sub(1 + utf16_len(&line)) else { break };
            left = after;
            lines.push(line);
        }
        if lines.len() == 1 {
            return Vec::new();
        }
        self.0 = left;
        lines
    }
}
