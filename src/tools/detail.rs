//! Reading one conversation over MCP, a page at a time.

use std::path::Path;

use serde_json::{Value, json};

use super::browse::{SESSION_ID, or_miss};
use super::{Access, Call, Host, Param, Tool};
use crate::library::{self, Kind, Library, Message, Role};
use crate::sessions::{self, ShowOptions, Shown};
use crate::text::{redact, shorten};
use crate::{Result, digest, shapes};

/// In Chinese a UTF-16 unit is three bytes, and a page with its exchanges must still fit one result.
const PAGE_MESSAGES: usize = 20;
const PAGE_TEXT: usize = 14_000;
const MOST_EXCHANGES: usize = 8;
const EXCHANGE_TEXT: usize = 200;

pub const TOOLS: &[Tool] = &[Tool {
    name: "get_session_detail",
    description: "Read up to 20 messages of one conversation. To read around a search hit, start a little before its seq.",
    access: Access::Reads,
    hosts: &[Host::Mcp],
    params: &[
        SESSION_ID,
        Param::count("start_msg", "The first seq to return; numbers rise with gaps"),
        Param::count("end_msg", "The last seq to return"),
        Param::choice("role", "Only this speaker's messages", &["user", "assistant"]),
        Param::flag("include_exchanges", "Also return the exchanges in which something was decided or left open"),
        Param::count("max_chars", "The most characters of each message (default 1000)"),
    ],
    run: |call| or_miss("found", page(call, &call.root()?)),
}];

fn page(Call { args, .. }: &Call, root: &Path) -> Result<Value> {
    let options = ShowOptions {
        from: args.number("start_msg"),
        to: args.number("end_msg"),
        role: args.parsed("role")?,
        limit: Some(PAGE_MESSAGES),
        max_chars: Some(PAGE_TEXT),
        max_message_chars: Some(args.count("max_chars", 1000, PAGE_TEXT)),
    };
    let Shown { session, messages, truncated, next } = sessions::show(root, args.required("session_id"), &options)?;
    let notes = library::reader(root)?.session_notes(&session.id)?;
    let row =
        |it: &Message| json!({ "seq": it.seq, "role": it.role, "content": it.content, "createdAt": it.created_at });
    let text_bytes: usize = messages.iter().map(|message| message.content.len()).sum();
    let mut page = json!({
        "session": shapes::session(&session),
        "summary_rule": session.summary_rule,
        "userTags": notes.tags.iter().map(|tag| redact(tag)).collect::<Value>(),
        "userSummary": notes.summary,
        "range": [options.from.unwrap_or(1), messages.last().map(|last| last.seq).or(options.to).unwrap_or(0)],
        "roleFilter": options.role.map_or("all", Role::name),
        "totalInDb": session.message_count,
        "returned": messages.len(),
        "totalBytesKB": text_bytes / 1024,
        "estimated_tokens": text_bytes / 3,
        "truncated": truncated,
        "provenance": shapes::session(&session),
    });
    page["messages"] = messages.iter().map(row).collect();
    match next {
        Some(seq) => page["hint"] = format!("There is more: call again with start_msg {seq}.").into(),
        None if truncated => page["hint"] = "Long messages were cut; raise max_chars to read them.".into(),
        None => {}
    }
    if args.flag("include_exchanges") == Some(true) {
        page["key_exchanges"] = exchanges(&*digest::fresh(root)?, &session.id)?.into();
    }
    Ok(page)
}

/// The person's message at or before each of the session's first items, and the reply to it.
fn exchanges(library: &Library, id: &str) -> Result<Vec<Value>> {
    let excerpt = |message: &Message| shorten(&redact(&message.content), EXCHANGE_TEXT).into_owned();
    let mut exchanges = Vec::<Value>::new();
    for item in library.items_of(id, i64::MIN)?.iter().filter(|item| item.closed.is_none()) {
        let before = library.messages_until(id, item.seq, PAGE_MESSAGES)?;
        let Some(asked) = before.iter().rfind(|message| message.role == Role::User) else { continue };
        if exchanges.last().is_some_and(|last| last["userSeq"] == asked.seq) {
            continue;
        }
        let mut reply = String::new();
        library.scan_messages(id, item.seq.max(asked.seq + 1), |message| {
            reply.extend((message.role == Role::Assistant).then(|| excerpt(&message)));
            false
        })?;
        let reason = if item.kind == Kind::Question { "open question" } else { "decision" };
        exchanges.push(json!({ "userText": excerpt(asked), "aiText": reply, "userSeq": asked.seq, "reason": reason }));
        if exchanges.len() == MOST_EXCHANGES {
            break;
        }
    }
    Ok(exchanges)
}
