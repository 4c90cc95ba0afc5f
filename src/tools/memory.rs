//! Decisions and open questions: reading them, recording them and correcting them.

use serde_json::{Value, json};

use super::browse::{self, SOURCE, TOPIC};
use super::{Access, Call, Host, Param, Stop, Tool};
use crate::library::{self, Item};
use crate::memory::{self, Correction, ListOptions, RecordOptions};
use crate::shapes::{self, with, with_rows};
use crate::{brief, organise, sessions};

const MOST_ITEMS: usize = 200;
const BOTH: &[Host] = &[Host::Dsh, Host::Mcp];
const ITEM: Param = Param::text("item", "Its id, or words that are in it and in no other").required();

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "srelay_brief",
        description: "Get this project's pinned and recent decisions and its open questions. Call it once at the start, unless a [srelay] brief is already in the conversation.",
        access: Access::Reads,
        hosts: &[Host::Mcp],
        params: &[],
        run: get_brief,
    },
    Tool {
        name: "get_decisions",
        description: "List what was decided in this project, pinned first and then newest first. Of two that conflict, the newer usually holds.",
        access: Access::Reads,
        hosts: &[Host::Mcp],
        params: &[TOPIC, SOURCE, Param::count("limit", "Default 50, at most 200")],
        run: get_decisions,
    },
    Tool {
        name: "get_unresolved",
        description: "List the questions that were put off or never answered, newest first.",
        access: Access::Reads,
        hosts: &[Host::Mcp],
        params: &[Param::count("limit", "Default 20, at most 200")],
        run: get_unresolved,
    },
    Tool {
        name: "srelay_record",
        description: "Record a decision that the user made or accepted, so that later conversations start knowing it. Also records a rejection or an open question.",
        access: Access::Writes,
        hosts: BOTH,
        params: &[
            Param::text("summary", "One sentence that reads on its own, with the reason, in the user's language")
                .required(),
            Param::text("tag", "Tags, separated by commas"),
            Param::text("sessionId", "An earlier conversation that it comes from, to link it to"),
            Param::choice("kind", "Default decision; negative is a rejection", &["decision", "negative", "question"]),
            Param::flag("pinned", "Keep it at the top of the brief"),
            Param::list(
                "supersedes",
                "Decisions that it replaces or questions that it answers, each by its id or its words",
            ),
        ],
        run: record,
    },
    Tool {
        name: "srelay_pin",
        description: "Keep a decision at the top of the brief, however old it gets.",
        access: Access::Writes,
        hosts: BOTH,
        params: &[ITEM],
        run: |call| correct(call, Correction::Pin),
    },
    Tool {
        name: "srelay_unpin",
        description: "Let a pinned decision age like any other.",
        access: Access::Writes,
        hosts: BOTH,
        params: &[ITEM],
        run: |call| correct(call, Correction::Unpin),
    },
    Tool {
        name: "srelay_retract",
        description: "Take a decision out of the brief because the user says that it is wrong or was never made. It stays in the history. For a change of mind, use srelay_record with supersedes.",
        access: Access::Writes,
        hosts: BOTH,
        params: &[ITEM, Param::text("note", "Why")],
        run: |call| correct(call, Correction::Retract),
    },
    Tool {
        name: "srelay_resolve",
        description: "Mark an open question as settled. It stays in the history.",
        access: Access::Writes,
        hosts: BOTH,
        params: &[ITEM, Param::text("note", "The answer")],
        run: |call| correct(call, Correction::Resolve),
    },
];

fn get_brief(call: &Call) -> Result<Value, Stop> {
    let root = call.root()?;
    let text = &brief::brief(&root, &Default::default())?.text;
    let mut result = json!({ "root": root.to_string_lossy(), "brief": text });
    if text.is_empty() {
        result["reason"] = sessions::status(&root)?.why_brief_is_empty().into();
    }
    Ok(result)
}

/// Asks for one more than is wanted, to learn whether the listing is whole.
fn listing(call: &Call, default: usize) -> (usize, ListOptions) {
    let limit = call.args.count("limit", default, MOST_ITEMS);
    (limit, ListOptions { limit: Some(limit + 1), filter: browse::filter(&call.args), ..ListOptions::default() })
}

fn get_decisions(call: &Call) -> Result<Value, Stop> {
    let (limit, options) = listing(call, 50);
    let items = memory::decisions(&call.root()?, &options)?;
    let row = |Item { id, at, text, kind, pinned, session_id, source, title, seq, .. }: &Item| {
        let provenance = json!({ "sessionId": session_id, "source": source, "title": title, "msg": seq });
        json!({ "id": id, "at": at, "text": text, "kind": kind, "pinned": pinned, "provenance": provenance })
    };
    let rows: Vec<_> = items.iter().take(limit).map(row).collect();
    Ok(with_rows(json!({ "count": rows.len(), "truncated": items.len() > limit }), "decisions", rows))
}

fn get_unresolved(call: &Call) -> Result<Value, Stop> {
    let (root, (limit, options)) = (call.root()?, listing(call, 20));
    let items = memory::unresolved(&root, &options)?;
    let library = library::reader(&root)?;
    let row = |Item { id, text, at, session_id, .. }: &Item| {
        let mut row = json!({ "id": id, "q": text, "at": at });
        row["provenance"] = library.session(session_id)?.as_ref().map(shapes::session).into();
        Ok(row)
    };
    let rows: Vec<_> = library.snapshot(|| items.iter().take(limit).map(row).collect())?;
    Ok(with_rows(json!({ "count": rows.len(), "truncated": items.len() > limit }), "unresolved", rows))
}

fn record(call: &Call) -> Result<Value, Stop> {
    let (root, args) = (call.root()?, &call.args);
    let options = RecordOptions {
        kind: args.parsed("kind")?,
        pinned: args.flag("pinned").unwrap_or_default(),
        supersedes: args.list("supersedes"),
        tags: args.text("tag").unwrap_or_default().split([',', '，']).map(str::to_owned).collect(),
    };
    let recorded = memory::record(&root, args.required("summary"), &options)?;
    let mut result = with(shapes::recorded(&recorded), json!({ "root": root.to_string_lossy() }));
    // The decision matters more than the link, and the conversation named may not have been captured yet.
    if let Some(origin) = args.text("sessionId") {
        result["linked"] =
            organise::link(&root, &recorded.session_id, &[origin.to_owned()], None).is_ok_and(|it| it.ok).into();
    }
    Ok(result)
}

fn correct(call: &Call, correction: Correction) -> Result<Value, Stop> {
    let given = call.args.required("item");
    let items = memory::correct(&call.root()?, given, correction, call.args.text("note"))?;
    Ok(with(json!({ "ok": true }), shapes::correction(correction, given, &items)))
}
