//! The brief line by line, what it leaves out, and corrections to it.

use foldhash::HashSet;
use serde_json::{Value, json};

use super::api::Call;
use crate::brief::{self, BriefOptions, DEFAULT_MAX_CHARS, Part};
use crate::conversation::{CatchUp, Conversation};
use crate::library::{self, Item, ItemQuery, PACKAGE_SOURCE};
use crate::memory::{self, Correction};
use crate::{Error, Result, digest, shapes, trust};

/// Of decisions, and again of questions.
const MOST_LISTED: usize = 100;

pub fn item(item: &Item) -> Value {
    let package = (item.source == PACKAGE_SOURCE).then_some(&item.source_session_id);
    shapes::with(shapes::item(item), json!({ "packageId": package }))
}

pub fn lines(call: &Call) -> Result<Value> {
    let root = call.project()?.root;
    let library = library::reader(&root)?;
    let (brief, handoff) = library
        .snapshot(|| Ok((brief::compose(&library, &BriefOptions::default())?, library.latest_noted_package()?)))?;
    let line = |(text, part)| match part {
        Part::Header => json!({ "text": text, "part": "header" }),
        Part::Heading => json!({ "text": text, "part": "heading" }),
        Part::Handoff => json!({ "text": text, "part": "handoff", "packageId": handoff.as_ref().map(|it| &it.id) }),
        Part::Item(position) => json!({ "text": text, "part": "item", "item": item(&brief.items[position]) }),
    };
    // With nothing to tell, an agent gets a notice instead.
    let notice = brief.text.is_empty().then(|| {
        let (places, cwd) = (call.site.places.clone(), Some(root.clone()));
        Conversation { places, host: "web".into(), cwd, scope: None }.text(&CatchUp::default())
    });
    let lang = call.query.get("lang").map(str::parse).transpose()?.unwrap_or(brief.lang);
    Ok(json!({
        "text": notice.as_ref().unwrap_or(&brief.text),
        "lines": brief.lines().map(line).collect::<Value>(),
        "budget": DEFAULT_MAX_CHARS,
        "withheld": trust::withheld(&root)?.map(|withheld| withheld.notice(lang)),
    }))
}

/// The newest items that are not in the brief: the open ones, or with `closed` the others.
pub fn items(call: &Call) -> Result<Value> {
    let library = digest::fresh(&call.project()?.root)?;
    let include_closed = call.query.get("closed").is_some();
    library.snapshot(|| {
        let told = brief::compose(&library, &BriefOptions::default())?;
        let mut listed = Vec::new();
        for questions in [false, true] {
            let query = ItemQuery { questions, include_closed, for_brief: !include_closed, ..ItemQuery::default() };
            if include_closed {
                let mut folds = HashSet::default();
                library.scan_items(&query, |item| {
                    listed.extend((item.closed.is_some() && folds.insert(item.fold)).then_some(item));
                    folds.len() < MOST_LISTED
                })?;
            } else {
                let open = memory::distinct_items(&library, &query, Some(MOST_LISTED + told.items.len()))?;
                listed.extend(open.into_iter().filter(|item| !told.items.contains(item)).take(MOST_LISTED));
            }
        }
        Ok(json!({ "items": listed.iter().map(item).collect::<Value>() }))
    })
}

pub fn correct(call: &Call) -> Result<Value> {
    let (root, id) = (call.project()?.root, call.query.required("item")?);
    let correction = match call.query.required("action")? {
        "pin" => Correction::Pin,
        "unpin" => Correction::Unpin,
        "retract" => Correction::Retract,
        "resolve" => Correction::Resolve,
        "reopen" => Correction::Reopen,
        other => return Err(Error::BadInput(format!("`{other}` is not pin, unpin, retract, resolve or reopen"))),
    };
    // A correction also takes words for an item, so an id that is gone must not get that far.
    if !digest::fresh(&root)?.items_by_id_prefix(id)?.iter().any(|item| item.id == id) {
        return Err(Error::NotFound("this decision or question is no longer in the library".into()));
    }
    let changed = memory::correct(&root, id, correction, None)?;
    Ok(json!({ "item": changed.first().map(item) }))
}
