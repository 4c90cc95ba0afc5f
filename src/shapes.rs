//! The JSON that both the command line and the agent tools print. Each shape has SessionRelay's fields, and ours beside them.

use serde_json::{Value, json};

use crate::library::{Item, Session};
use crate::search::{FileVisit, Hit, Related};

/// `object` with the members of `more` added.
pub fn with(mut object: Value, more: Value) -> Value {
    if let (Some(members), Value::Object(more)) = (object.as_object_mut(), more) {
        members.extend(more);
    }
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
        "viaSemantic": false,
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

/// The result of a correction: the item named, and how many statements of it were changed.
pub fn correction(action: crate::memory::Correction, fragment: &str, items: &[Item]) -> Value {
    let action = format!("{action:?}").to_lowercase();
    json!({ "action": action, "fragment": fragment, "updated": items.len(), "item": items.first().map(item) })
}

pub fn file_history(file: &str, visits: &[FileVisit]) -> Value {
    let visit = |FileVisit { hit: found, action, touches, decisions }: &FileVisit| {
        let decisions: Value = decisions.iter().map(item).collect();
        with(hit(found), json!({ "action": action, "touches": touches, "decisions": decisions }))
    };
    json!({ "file": file, "count": visits.len(), "sessions": visits.iter().map(visit).collect::<Value>() })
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
