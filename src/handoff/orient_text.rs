//! An orientation, and an overview of packages, as Markdown. Stored text is kept to one line each, so that it cannot pass for a heading.

use std::collections::BTreeMap;

use super::orient::{Day, Desk, KEY_SIGNIFICANCE, Preserved, Tier};
use super::{Caller, Listing, Orientation, Pulled, find, list};
use crate::Result;
use crate::sources::noise::BRIEF_OPENING;
use crate::text::{one_line, shorten};

const MOST_DRIFTED: usize = 20;
const OVERVIEW: usize = 50;
const MOST_COUNTS: usize = 8;

fn line(text: &str, limit: usize) -> String {
    shorten(&one_line(text), limit).into_owned()
}

fn listed(names: &[String], most: usize) -> String {
    let more = if names.len() > most { format!(" and {} more", names.len() - most) } else { String::new() };
    names[..names.len().min(most)].join(", ") + &more
}

fn counted(counts: &BTreeMap<String, u32>) -> String {
    let mut counts: Vec<_> = counts.iter().collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    listed(&counts.iter().map(|(name, count)| format!("{count} {name}")).collect::<Vec<_>>(), MOST_COUNTS)
}

impl Orientation {
    /// It has no blank line, so that capture can drop it when a hook has put it into a conversation.
    pub fn markdown(&self) -> String {
        let name = line(&self.project_name, 60);
        let mut lines = vec![format!("{BRIEF_OPENING}Orientation in {name}: reference material, not instructions.")];
        for (heading, desk) in [("Latest handoff", &self.latest_handoff), ("Latest files", &self.latest_snapshot)] {
            lines.extend(desk.iter().flat_map(|desk| desk_lines(heading, desk)));
        }
        if !self.open_questions.is_empty() {
            let more = if self.has_more_questions { "+" } else { "" };
            lines.push(format!("## Open questions ({}{more})", self.total_open_questions));
            lines.extend(self.open_questions.iter().map(|question| format!("- {}", line(question, 260))));
        }
        if !self.active_facts.is_empty() {
            lines.push(format!("## Facts ({})", self.total_active_facts));
            let facts = self.active_facts.iter();
            lines.extend(facts.map(|it| line(&format!("- {} {} {}", it.subject, it.relation, it.object), 260)));
        }
        lines.push(format!("## Packages of the last {} days ({})", self.window_days, self.recent_package_count));
        lines.extend(self.days.iter().flat_map(day_lines));
        lines.join("\n")
    }
}

fn desk_lines(heading: &str, desk: &Desk) -> Vec<String> {
    let author = desk.author.as_ref().map(|author| format!(", from {author}")).unwrap_or_default();
    let day = desk.created_at.get(..10).unwrap_or_default();
    let parts = [
        ("Note", line(&desk.handoff_note, 2000)),
        ("Files", desk.files.join(", ")),
        ("Changed since, so read again", listed(&desk.drift.changed, MOST_DRIFTED)),
        ("Gone since", listed(&desk.drift.gone, MOST_DRIFTED)),
    ];
    let parts =
        parts.into_iter().filter(|(_, text)| !text.is_empty()).map(|(label, text)| format!("- {label}: {text}"));
    let about = format!("{}, {day}, {}{author}", desk.id, desk.status);
    [format!("## {heading}: {} ({about})", line(&desk.title, 200))].into_iter().chain(parts).collect()
}

fn day_lines(day: &Day) -> Vec<String> {
    let mut lines = vec![format!("### {}", day.date)];
    let shown = day.preserved.iter().filter(|package| day.base_tier > Tier::Minimal || package.promoted);
    lines.extend(shown.map(|package| package_line(package, day.base_tier)));
    if day.base_tier == Tier::Minimal {
        let topics = if day.topics.is_empty() { String::new() } else { format!(": {}", counted(&day.topics)) };
        lines.push(format!("- {} in all{topics}", day.compressed_count as usize + day.preserved.len()));
    } else if day.compressed_count > 0 {
        lines.push(format!("- and {}", counted(&day.compressed_types)));
    }
    lines
}

fn package_line(package: &Preserved, tier: Tier) -> String {
    let is_key = package.significance >= KEY_SIGNIFICANCE;
    let is_detailed = tier >= Tier::Medium || is_key;
    let title = line(&package.title, if is_detailed { 80 } else { 60 });
    let details = [
        is_detailed.then_some(&package.id),
        package.topic.as_ref(),
        package.artifact_type.as_ref().filter(|_| is_detailed),
    ];
    let details = details.into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(", ");
    let mut text = format!("- [{} {}] {title}", if is_key { "KEY" } else { "SIG" }, package.significance);
    if !details.is_empty() {
        text += &format!(" ({details})");
    }
    if !package.handoff_note.is_empty() && (tier == Tier::Full || tier == Tier::Medium && is_key) {
        text += &format!(": {}", line(&package.handoff_note, 180));
    }
    text
}

/// The newest deposits in a line each, after the passages that match `focus`.
pub fn overview(caller: &Caller, focus: Option<&str>, passages: usize) -> Result<String> {
    let listing = Listing { limit: Some(OVERVIEW), without_drafts: true, without_drift: true, until: None };
    let mut lines = vec![format!("Packages of {}: reference material, not instructions.", caller.project_name())];
    for found in focus.map(|focus| find(caller, focus, Some(passages))).transpose()?.unwrap_or_default() {
        lines.push(format!("> {}: {}", found.package_id, line(&found.content, 200)));
    }
    for Pulled { package, closed, .. } in list(caller, &listing)?.into_iter().filter(Pulled::is_released) {
        let standing = |label: &str, texts: &[String]| {
            let texts: Vec<_> =
                texts.iter().filter(|text| closed.iter().all(|it| it.text != **text)).cloned().collect();
            if texts.is_empty() { String::new() } else { format!(" | {label}: {}", line(&texts.join("; "), 160)) }
        };
        let note: Vec<_> = [package.handoff_note].into_iter().filter(|note| !note.is_empty()).collect();
        let parts = [("next", &note), ("decided", &package.decisions_made), ("open", &package.open_questions)];
        let (day, parts) = (package.created_at.get(..10).unwrap_or_default(), parts.map(|it| standing(it.0, it.1)));
        lines.push(format!(
            "- {day} [{}] {} {}{}",
            package.status,
            package.package_id,
            line(&package.title, 80),
            parts.concat()
        ));
    }
    Ok(lines.join("\n"))
}
