//! One conversation, a stretch at a time, and one package.

use serde_json::{Value, json};

use super::api::Call;
use super::{brief, timeline};
use crate::handoff::{self, Caller};
use crate::library::{self, Message};
use crate::sessions::{self, ShowOptions};
use crate::text::{redact, shorten};
use crate::{Result, digest, shapes};

const MOST_MESSAGES: usize = 50;
/// In UTF-16 units. The rest of a message is fetched when it is asked for.
const PREVIEW: usize = 4000;

/// All but the text, so that the page can lay out a long conversation and fetch only what is in view.
pub fn conversation(call: &Call) -> Result<Value> {
    let library = digest::fresh(&call.project()?.root)?;
    library.snapshot(|| {
        let session = library.find_session(call.query.required("session")?)?;
        let items: Value = library.items_of(&session.id, i64::MIN)?.iter().map(brief::item).collect();
        let outline = json!({ "seqs": library.seqs(&session.id)?, "items": items });
        Ok(shapes::with(timeline::conversation(&session), outline))
    })
}

/// Those between `from` and `to`; or one, whole; or the three `around` one.
pub fn messages(call: &Call) -> Result<Value> {
    let (root, session) = (call.project()?.root, call.query.required("session")?);
    let whole = call.query.number("whole")?;
    let (from, to, limit) = match (whole, call.query.number::<i64>("around")?) {
        (Some(_), _) => (whole, whole, 1),
        (_, Some(seq)) => {
            let earlier = library::reader(&root)?.messages_until(session, seq.saturating_sub(1), 1)?.pop();
            (earlier.map(|message| message.seq), None, 3)
        }
        _ => (call.query.number("from")?, call.query.number("to")?, MOST_MESSAGES),
    };
    let options = ShowOptions { from, to, limit: Some(limit), max_chars: Some(usize::MAX), ..ShowOptions::default() };
    let shown = sessions::show(&root, session, &options)?;
    let message = |Message { seq, role, content, created_at }: &Message| {
        let text = shorten(content, if whole.is_some() { usize::MAX } else { PREVIEW });
        json!({ "seq": seq, "role": role, "text": text, "at": created_at, "cut": text != *content })
    };
    Ok(json!({ "messages": shown.messages.iter().map(message).collect::<Value>() }))
}

/// The messages that hold some text, in any letter case. The browser's own search sees only those in view.
pub fn find(call: &Call) -> Result<Value> {
    let (library, wanted) = (library::reader(&call.project()?.root)?, call.query.required("q")?.to_lowercase());
    let holds = |text: &str| text.to_lowercase().contains(&wanted);
    let mut seqs = Vec::new();
    library.scan_messages(&library.find_session(call.query.required("session")?)?.id, i64::MIN, |message| {
        seqs.extend((holds(&message.content) && holds(&redact(&message.content))).then_some(message.seq));
        true
    })?;
    Ok(json!({ "seqs": seqs }))
}

pub fn package(call: &Call) -> Result<Value> {
    let (root, site) = (call.project()?.root, call.site);
    // Drift is measured in the checkout that the dashboard was started in, if that is one of this project's.
    let pulled = handoff::pull(&Caller::new(&site.places, &root, &site.cwd)?, call.query.required("id")?)?;
    let library = library::reader(&root)?;
    let row = library.find_package(&pulled.package.package_id)?;
    let own_session = row.session_id.filter(|_| !row.is_draft);
    let items = own_session.map(|id| library.items_of(&id, i64::MIN)).transpose()?.unwrap_or_default();
    let conversation = library.conversation(&row.conversation)?.filter(|_| row.remote.is_none());
    Ok(json!({
        "package": pulled,
        "callsign": pulled.package.created_by.callsign(),
        "items": items.iter().rev().map(brief::item).collect::<Value>(),
        "conversation": conversation.map(|session| session.id),
    }))
}
