//! Conversations and deposits by time, from one project or merged from all.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::api::Call;
use crate::handoff::Package;
use crate::library::{self, Library, PACKAGE_SOURCE, PackageRow, Session};
use crate::text::{one_line, shorten};
use crate::{Error, Result, shapes, time};

const PAGE: usize = 60;
/// Sorts after every key.
const NEWEST: &str = "~";
const LONGEST_TEASER: usize = 240;
const CHART_DAYS: i64 = 90;
/// Every time zone's midnight falls on a quarter of an hour, so the page can sum these into its own days.
const BUCKET_MS: i64 = 900_000;

pub fn entries(call: &Call) -> Result<Value> {
    let before = call.query.get("before").unwrap_or(NEWEST);
    let packages = match call.query.get("kind") {
        None => None,
        Some(kind @ ("handoffs" | "conversations")) => Some(kind == "handoffs"),
        Some(other) => return Err(Error::BadInput(format!("`{other}` is not conversations or handoffs"))),
    };
    let with_drafts = call.query.get("drafts").is_some() && packages != Some(false);
    let mut by_key = BTreeMap::new();
    let problems = call.each_project(&mut |project| {
        let library = library::reader(&project.root)?;
        let mut add = |at: &str, id: &str, entry: Value| {
            let key = format!("{at} {id} {}", project.id);
            by_key.insert(key.clone(), shapes::with(entry, json!({ "key": key, "at": at, "project": project.id })));
        };
        library.snapshot(|| {
            for session in library.sessions_before(before, &project.id, packages, PAGE + 1)? {
                let at = session.last_event_at.as_ref().unwrap_or(&session.created_at);
                add(at, &session.id, entry(&library, &session));
            }
            for id in library.drafts_before(before, &project.id, if with_drafts { PAGE + 1 } else { 0 })? {
                let row = library.find_package(&id)?;
                handoff(&row).into_iter().for_each(|entry| add(&row.at, &id, entry));
            }
            Ok(())
        })
    })?;
    let older = by_key.keys().rev().nth(PAGE - 1).filter(|_| by_key.len() > PAGE).cloned();
    let entries: Value = by_key.into_values().rev().take(PAGE).collect();
    Ok(json!({ "entries": entries, "older": older, "problems": problems }))
}

/// A package that cannot be read is still listed, as the text that it was filed with.
fn entry(library: &Library, session: &Session) -> Value {
    let row = (session.source == PACKAGE_SOURCE).then(|| library.find_package(&session.id).ok()).flatten();
    row.as_ref().and_then(handoff).unwrap_or_else(|| conversation(session))
}

pub fn conversation(session: &Session) -> Value {
    let more = json!({
        "messages": session.message_count, "subagent": session.is_subagent(), "imported": session.origin == "imported",
    });
    shapes::with(shapes::session(session), more)
}

fn handoff(row: &PackageRow) -> Option<Value> {
    let package: Package = serde_json::from_str(&row.manifest).ok()?;
    let teaser = if row.note.is_empty() { &package.description } else { &row.note };
    let chip = package.context_snapshot.as_ref().map(|snapshot| {
        let largest_row = || snapshot.files.iter().max_by_key(|row| row.lines).map(|row| (&row.path, row.lines));
        let biggest = snapshot.heavyweights.biggest.first().map(|it| (&it.path, it.metric)).or_else(largest_row);
        let biggest = biggest.map(|(path, lines)| json!({ "path": path, "lines": lines }));
        json!({ "shape": snapshot.session_shape, "biggest": biggest })
    });
    Some(json!({
        "packageId": row.id,
        "title": package.title,
        "teaser": shorten(&one_line(teaser), LONGEST_TEASER),
        "status": package.status,
        "draft": row.is_draft,
        "callsign": package.created_by.callsign(),
        "author": row.author,
        "decisions": package.decisions_made.len(),
        "questions": package.open_questions.len(),
        "snapshot": chip,
    }))
}

/// Rows of a time in epoch milliseconds, conversations and deposits.
pub fn activity(call: &Call) -> Result<Value> {
    let since = time::iso(time::now_ms() - (CHART_DAYS + 1) * time::DAY_MS);
    let mut buckets = BTreeMap::<i64, [i64; 2]>::new();
    let problems = call.each_project(&mut |project| {
        for (at, is_package) in library::reader(&project.root)?.activity(&since)? {
            if let Some(ms) = time::parse_ms(&at) {
                buckets.entry(ms - ms % BUCKET_MS).or_default()[usize::from(is_package)] += 1;
            }
        }
        Ok(())
    })?;
    let buckets: Value = buckets.into_iter().map(|(ms, [talks, deposits])| json!([ms, talks, deposits])).collect();
    Ok(json!({ "buckets": buckets, "problems": problems }))
}
