//! One conversation, a stretch at a time, and one package.

use serde_json::{Value, json};

use super::api::Call;
use super::{brief, timeline};
use crate::handoff::{self, Caller};
use crate::library::{self, Message};
use crate::sessions::{self, ShowOptions};
use crate::text::{redact, utf16_len};
use crate::{Result, digest, shapes};

const MOST_MESSAGES: usize = 100;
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

pub fn messages(call: &Call) -> Result<Value> {
    let is_whole = call.query.get("whole").is_some();
    let options = ShowOptions {
        from: call.query.number("from")?,
        to: call.query.number("to")?,
        limit: Some(if is_whole { 1 } else { MOST_MESSAGES }),
        max_message_chars: (!is_whole).then_some(PREVIEW),
        ..ShowOptions::default()
    };
    let shown = sessions::show(&call.project()?.root, call.query.required("session")?, &options)?;
    let message = |Message { seq, role, content, created_at }: &Message| {
        let is_cut = shown.truncated && !is_whole && content.ends_with('…') && utf16_len(content) > PREVIEW / 2;
        json!({ "seq": seq, "role": role, "text": content, "at": created_at, "cut": is_cut })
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
