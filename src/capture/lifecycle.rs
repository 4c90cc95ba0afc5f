//! SessionRelay's lifecycle: a session is active, then pending once idle, then confirmed after a cooling-off time.
//!
//! Nothing of ours waits for it: items are found as messages arrive. Confirming copies them to the columns that
//! SessionRelay lists, so that a user can go back to it.

use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};

use crate::library::{Item, Kind, Library, Session, SessionNotes};
use crate::project::Config;
use crate::text::{SearchText, one_line, redact, shorten, utf16_prefix};
use crate::{Result, digest, time};

const MINUTE_MS: f64 = 60_000.0;
/// Sessions confirmed in one transaction.
const BATCH: u32 = 50;
/// The `by` of the entries that we wrote, which tells them from those that are not ours to drop.
const OURS: &str = "srelay";

/// How many sessions moved on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Judged {
    pub to_pending: u32,
    pub confirmed: u32,
}

/// Moves on the sessions that are due, or some of them until `deadline`. With none due it is two index look-ups.
pub(super) fn judge(library: &Library, config: &Config, deadline: Option<Instant>) -> Result<Judged> {
    let ago = |key: &str, default: f64, unit_ms: f64| {
        let (amount, now) = (config.get("capture", key).as_f64().unwrap_or(default), time::now_ms());
        time::iso(now - ((amount * unit_ms) as i64).clamp(0, now))
    };
    let mut judged =
        Judged { to_pending: library.mark_idle(&ago("idle_threshold_min", 10.0, MINUTE_MS))?, confirmed: 0 };
    let (since, mut tokens) = (ago("cooldown_hours", 6.0, 60.0 * MINUTE_MS), SearchText::default());
    while !super::is_past(deadline) && !library.pending_since(&since, 1)?.is_empty() {
        judged.confirmed += library.write(|| {
            let due = library.pending_since(&since, BATCH)?;
            due.iter().try_for_each(|id| confirm(library, id, &mut tokens)).map(|()| due.len() as u32)
        })?;
    }
    Ok(judged)
}

/// Confirms a session whose items are up to date. Call it in a write transaction.
pub fn confirm(library: &Library, id: &str, tokens: &mut SearchText) -> Result<()> {
    // Confirming must not release what is held back, nor reword what somebody else sent.
    let is_ours = |it: &Session| it.state != "quarantine" && (it.origin != "imported" || it.state != "confirmed");
    let Some(session) = library.session(id)?.filter(is_ours) else { return Ok(()) };
    let mut notes = library.session_notes(id)?;
    let (questions, decisions): (Vec<_>, Vec<_>) =
        library.items_of(id, i64::MIN)?.into_iter().partition(|item| item.kind == Kind::Question);
    notes.decisions = merged(notes.decisions, &decisions, "text");
    notes.questions = merged(notes.questions, &questions, "q");
    library.set_meta_text(id, &meta_text(session.title.as_deref(), &notes, tokens))?;
    library.set_confirmed(id, &summary(&session, &notes), &notes.decisions.into(), &notes.questions.into())
}

/// The open `items` as SessionRelay's entries, with their text under `key`, and each stored entry that no item stands for.
fn merged(mut stored: Vec<Value>, items: &[Item], key: &str) -> Vec<Value> {
    let mut entries = Vec::new();
    for item in items {
        let is_same = |entry: &Value| {
            entry["seq"] == item.seq && entry[key].as_str().is_some_and(|text| digest::overlap(text, &item.text))
        };
        // Keys that we do not know are kept.
        let mut entry = stored.iter().position(is_same).map_or(json!({}), |at| stored.remove(at));
        let mark = if item.kind == Kind::Question { ("unresolved", json!(true)) } else { ("kind", json!(item.kind)) };
        for (name, value) in
            [(key, json!(item.text)), ("seq", json!(item.seq)), ("at", json!(item.at)), mark, ("by", json!(OURS))]
        {
            entry[name] = value;
        }
        entries.extend(item.closed.is_none().then_some(entry));
    }
    entries.extend(stored.into_iter().filter(|entry| entry["by"] != OURS));
    entries.sort_by_key(|entry| entry["seq"].as_i64());
    entries
}

/// The title, the first decisions and open questions, the topics and the totals, a line each.
fn summary(session: &Session, notes: &SessionNotes) -> String {
    let line = |label: &str, texts: Vec<&str>, most: usize| {
        let texts: Vec<_> =
            texts.iter().take(most).map(|text| shorten(&one_line(&redact(text)), 60).into_owned()).collect();
        (!texts.is_empty()).then(|| format!("{label}: {}", texts.join("; ")))
    };
    let open = notes.questions.iter().filter(|question| question["unresolved"] == true);
    let [first, last] = [&session.created_at, session.last_event_at.as_ref().unwrap_or(&session.created_at)]
        .map(|time| utf16_prefix(time, 10));
    let lines = [
        session.title.as_deref().map(one_line),
        line("Decisions", notes.decisions.iter().filter_map(|it| it["text"].as_str()).collect(), 5),
        line("Open", open.filter_map(|it| it["q"].as_str()).collect(), 3),
        line("Topics", notes.topics.iter().map(String::as_str).collect(), 8),
        Some(format!("{} message(s) · {} · {first} → {last}", session.message_count, session.source)),
    ];
    lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
}

/// All that SessionRelay can find a session by, other than its messages.
pub fn meta_text(title: Option<&str>, notes: &SessionNotes, tokens: &mut SearchText) -> String {
    let decisions = notes.decisions.iter().filter_map(|decision| decision["text"].as_str());
    let decisions: Vec<_> = decisions.map(|text| utf16_prefix(&redact(text), 30).to_owned()).collect();
    let words = notes.topics.iter().chain(&notes.tags).chain(&notes.summary).chain(&decisions);
    tokens.of(&title.into_iter().chain(words.map(String::as_str)).collect::<Vec<_>>().join(" "))
}
