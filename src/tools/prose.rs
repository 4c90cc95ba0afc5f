//! Searching and reading in DSH. These answer in plain text, which costs a model less than JSON does.

use serde_json::Value;

use super::browse::{self, QUERY, TAG, TOPIC};
use super::size::MOST_PROSE;
use super::{Access, Call, Host, Param, Stop, Tool};
use crate::library::Session;
use crate::search::Hit;
use crate::sessions::{self, ShowOptions};
use crate::text::{one_line, shorten};

/// With these, the messages and their headings stay within [`MOST_PROSE`].
const MOST_MESSAGES: usize = 40;
const MOST_TEXT: usize = MOST_PROSE - 2000;

pub const TOOLS: &[Tool] = &[
    Tool {
        name: "srelay_search",
        description: browse::SEARCH_DESCRIPTION,
        access: Access::Reads,
        hosts: &[Host::Dsh],
        params: &[QUERY, Param::count("limit", "The most conversations to return (default 10)"), TOPIC, TAG],
        run: search,
    },
    Tool {
        name: "srelay_show",
        description: "Read the messages of an earlier conversation that srelay_search found.",
        access: Access::Reads,
        hosts: &[Host::Dsh],
        params: &[
            Param::text("sessionIdPrefix", "The conversation's id, or the start of it").required(),
            Param::text("range", "Message numbers, such as 10:40 or 10:"),
        ],
        run: show,
    },
];

fn heading(session: &Session) -> String {
    let day = session.created_at.get(..10).unwrap_or_default();
    let title = one_line(session.title.as_deref().unwrap_or_default());
    format!("{} {day} {}: {}", session.id, session.source, shorten(&title, 200))
}

fn search(call: &Call) -> Result<Value, Stop> {
    let (hits, advice) = browse::find(call, &call.root()?, "srelay_show")?;
    let entry = |hit: &Hit| format!("{}\n  #{} {}", heading(&hit.session), hit.seq, one_line(&hit.snippet));
    Ok(hits.iter().map(entry).chain([advice]).collect::<Vec<_>>().join("\n").into())
}

fn show(call: &Call) -> Result<Value, Stop> {
    let options = ShowOptions { limit: Some(MOST_MESSAGES), max_chars: Some(MOST_TEXT), ..ShowOptions::default() };
    let options = options.with_range(call.args.text("range").unwrap_or(":"))?;
    let shown = sessions::show(&call.root()?, call.args.required("sessionIdPrefix"), &options)?;
    let mut blocks = vec![heading(&shown.session)];
    blocks.extend(shown.messages.iter().map(|it| format!("#{} {}\n{}", it.seq, it.role.name(), it.content)));
    blocks.extend(shown.messages.is_empty().then(|| "No message is stored in that range.".into()));
    blocks.extend(shown.next.map(|seq| format!("There is more: call again with range \"{seq}:\".")));
    Ok(blocks.join("\n\n").into())
}
