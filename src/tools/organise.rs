//! Notes, tags, links, the scope and the totals over MCP, with SessionRelay's names, parameters and shapes.

use serde_json::{Value, json};

use super::browse::{SESSION_ID, SINCE, UNTIL, or_miss};
use super::{Access, Call, Host, Param, Stop, Tool};
use crate::organise::scope::{self, Change, Filters};
use crate::organise::{self, Annotation};
use crate::sessions;
use crate::shapes::{self, with};

const FILTERS: &[Param] = &[
    Param::list("topics", "Only with one of these topics"),
    Param::list("tags", "Only with one of these tags"),
    Param::list("files", "Only those that touched or mentioned one of these files or folders"),
    Param::list("sources", "Only from these clients"),
    SINCE,
    UNTIL,
];

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "save_note",
        description: "Keep a finding or a longer explanation where later conversations can search it. For a decision, use srelay_record.",
        access: Access::Writes,
        hosts: &[Host::Mcp],
        params: &[
            Param::text("title", "2 characters or more").required(),
            Param::text("content", "4 characters or more").required(),
            Param::list("tags", "Tags to find it by"),
        ],
        run: save_note,
    },
    Tool {
        name: "annotate_session",
        description: "Change a conversation's tags or summary. Search finds it by both.",
        access: Access::Writes,
        hosts: &[Host::Mcp],
        params: &[
            SESSION_ID,
            Param::list("add_tags", "Tags to add"),
            Param::list("remove_tags", "Tags to take off"),
            Param::text("summary", "Replaces the summary"),
        ],
        run: annotate_session,
    },
    Tool {
        name: "link_sessions",
        description: "Note that a conversation continues, or is related to, others.",
        access: Access::Writes,
        hosts: &[Host::Mcp],
        params: &[
            SESSION_ID,
            Param::list("linked_ids", "The other conversations' ids").required(),
            Param::choice("kind", "Default related", &["continues", "related", "pinned"]),
        ],
        run: link_sessions,
    },
    Tool {
        name: "get_linked_sessions",
        description: "List the conversations linked to or from a given one.",
        access: Access::Reads,
        hosts: &[Host::Mcp],
        params: &[SESSION_ID],
        run: |call| {
            let found = organise::links(&call.root()?, call.args.required("session_id"));
            or_miss("ok", found.map(|(session, links)| shapes::links(&session, &links)))
        },
    },
    Tool {
        name: "set_scope",
        description: "Narrow search, listing and file history for every client of this project, until it is changed again; mode full lifts that. Use it only when the user asks: for one search, pass filters to that search.",
        access: Access::Writes,
        hosts: &[Host::Mcp],
        params: &[
            Param::choice("mode", "Default predicate, which applies the filters", &["predicate", "full"]),
            Param::group("filters", "A conversation must meet all that are given", FILTERS),
        ],
        run: set_scope,
    },
    Tool {
        name: "get_stats",
        description: "Tell which project this is, what its library holds, and whether a scope narrows searches.",
        access: Access::Reads,
        hosts: &[Host::Mcp],
        params: &[],
        run: |call| {
            let root = call.root()?;
            Ok(shapes::totals(&sessions::status(&root)?, scope::current(&root)?.as_ref()))
        },
    },
];

fn save_note(call: &Call) -> Result<Value, Stop> {
    let args = &call.args;
    let id = organise::save_note(&call.root()?, args.required("title"), args.required("content"), &args.list("tags"))?;
    Ok(with(shapes::note(&id), json!({ "note": "Search finds it from now on." })))
}

fn annotate_session(call: &Call) -> Result<Value, Stop> {
    let args = &call.args;
    let summary = args.text("summary").map(str::to_owned);
    let annotation = Annotation { add_tags: args.list("add_tags"), remove_tags: args.list("remove_tags"), summary };
    let annotated = organise::annotate(&call.root()?, args.required("session_id"), &annotation);
    or_miss("ok", annotated.map(|it| with(json!(it), json!({ "note": "Search finds it by these from now on." }))))
}

fn link_sessions(call: &Call) -> Result<Value, Stop> {
    let args = &call.args;
    let linked =
        organise::link(&call.root()?, args.required("session_id"), &args.list("linked_ids"), args.parsed("kind")?);
    or_miss("ok", linked.map(|linked| json!(linked)))
}

fn set_scope(call: &Call) -> Result<Value, Stop> {
    let given = call.args.group("filters");
    let [topics, tags, files, sources] = ["topics", "tags", "files", "sources"].map(|name| given.list(name));
    let [since, until] = ["since", "until"].map(|name| given.text(name).map(str::to_owned));
    let change = match call.args.text("mode") {
        Some("full") => Change::Full,
        _ => Change::Set(Filters { topics, tags, files, sources, since, until, session_ids: Vec::new() }),
    };
    let scope = scope::change(&call.root()?, change, "mcp:set_scope")?;
    Ok(json!({ "ok": true, "scope": scope, "note": "It holds for every client of this project until it is changed." }))
}
