//! The JSON that both the command line and the agent tools print. Each shape has SessionRelay's fields, and ours beside them.

use serde_json::{Value, json};

use crate::library::{Item, Link, Session};
use crate::memory::{Correction, Recorded};
use crate::organise::scope::Scope;
use crate::search::{FileVisit, Hit, Related};
use crate::sessions::Status;

/// `object` with the members of `more` added.
pub fn with(mut object: Value, more: Value) -> Value {
    if let (Some(members), Value::Object(more)) = (object.as_object_mut(), more) {
        members.extend(more);
    }
    object
}

/// `object` with a list under `key`. `json!` would copy every row.
pub fn with_rows(mut object: Value, key: &str, rows: impl IntoIterator<Item = Value>) -> Value {
    object[key] = rows.into_iter().collect();
    object
}

/// Enough to cite a conversation.
pub fn session(session: &Session) -> Value {
    let Session { id, title, source, created_at, state, .. } = session;
    json!({ "sessionId": id, "title": title, "source": source, "createdAt": created_at, "state": state })
}

fn rounded(score: f64) -> f64 {
    (score * 1000.0).round() / 1000.0
}

pub fn hit(hit: &Hit) -> Value {
    let found = json!({
        "sourceSessionId": hit.session.source_session_id,
        "packageId": hit.package_id(),
        "score": rounded(hit.score),
        "coverage": rounded(hit.coverage),
        "viaMeta": hit.seq == 0,
        "viaSemantic": hit.via_semantic,
        "seq": hit.seq,
        "snippet": hit.snippet,
        "matches": hit.matches,
        "provenance": with(session(&hit.session), json!({ "msg": hit.seq })),
    });
    with(session(&hit.session), found)
}

pub fn item(item: &Item) -> Value {
    json!({
        "id": item.id, "at": item.at, "source": item.source, "sessionId": item.session_id, "title": item.title,
        "text": item.text, "seq": item.seq, "msgAt": item.at, "kind": item.kind, "pinned": item.pinned, "closed": item.closed,
    })
}

pub fn question(question: &Item) -> Value {
    with(item(question), json!({ "q": question.text }))
}

pub fn recorded(recorded: &Recorded) -> Value {
    json!({ "ok": true, "id": recorded.ids.concat(), "sessionId": recorded.session_id })
}

/// The result of a correction: the item named, and how many statements of it were changed.
pub fn correction(action: Correction, fragment: &str, items: &[Item]) -> Value {
    let action = format!("{action:?}").to_lowercase();
    json!({ "action": action, "fragment": fragment, "updated": items.len(), "item": items.first().map(item) })
}

pub fn file_history(file: &str, visits: &[FileVisit]) -> Value {
    let visit = |FileVisit { hit: found, action, touches, decisions }: &FileVisit| {
        let visit = with(hit(found), json!({ "action": action, "touches": touches }));
        with_rows(visit, "decisions", decisions.iter().map(item))
    };
    with_rows(json!({ "file": file, "count": visits.len() }), "sessions", visits.iter().map(visit))
}

pub fn related(anchor: &Session, found: &[Related]) -> Value {
    let suggestion = |it: &Related| {
        let cited = session(&it.session);
        with(
            cited.clone(),
            json!({ "score": rounded(it.score), "reason": it.reason(), "viaVector": false, "provenance": cited }),
        )
    };
    json!({ "anchor": session(anchor), "count": found.len(), "suggestions": found.iter().map(suggestion).collect::<Value>() })
}

pub fn links(from: &Session, links: &[Link]) -> Value {
    let link = |it: &Link| with(session(&it.session), json!({ "kind": it.kind, "direction": it.direction }));
    json!({ "ok": true, "sessionId": from.id, "count": links.len(), "links": links.iter().map(link).collect::<Value>() })
}

pub fn note(session_id: &str) -> Value {
    json!({ "ok": true, "sessionId": session_id, "source": "note", "state": "confirmed" })
}

pub fn totals(status: &Status, scope: Option<&Scope>) -> Value {
    json!({
        "project": status.project_id,
        "root": status.root.to_string_lossy(),
        "mode": status.mode.name(),
        "sessions": status.sessions_by_state(),
        "messages": status.counts.messages,
        "bySource": status.counts.by_source,
        "dbSizeMB": status.megabytes(),
        "scope": scope,
    })
}
