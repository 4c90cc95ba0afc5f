//! Conversations handed over as JSON.

use std::fs;

use proptest::prelude::*;
use serde_json::{Value, json};
use srelay::capture::{self, IGNORE_FILE, Ingested};
use srelay::project::Config;

use crate::support::{World, seeded};

fn ingest(world: &World, messages: Value) -> Ingested {
    capture::ingest(&world.root, &json!({ "source": "cursor", "id": "chat", "messages": messages })).unwrap()
}

fn user(text: &str) -> Value {
    json!({ "role": "user", "content": text })
}

#[test]
fn it_can_be_repeated_extended_and_corrected() {
    let world = World::new();
    let decision = user("We decided to use Vite. OPENAI_API_KEY=sk-proj-abcdefghijklmnopqrstuvwxyz012345");
    let first = json!([decision, user("yes"), user("yes")]);
    assert_eq!((ingest(&world, first.clone()).new_messages, ingest(&world, first).new_messages), (3, 0));
    assert!(world.brief().contains("Vite") && !world.said("chat")[0].contains("sk-proj"));

    let reply = |text| json!({ "role": "Assistant", "id": 7, "content": [{ "type": "text", "text": text }] });
    assert_eq!(ingest(&world, json!([reply("half"), { "role": "tool", "content": "output" }])).new_messages, 1);
    assert_eq!(ingest(&world, json!([{ "role": "user", "id": "m", "content": "yes" }])).new_messages, 1);
    assert_eq!(ingest(&world, json!([decision, user("yes"), user("yes"), reply("whole")])).new_messages, 0);
    assert_eq!(world.said("chat")[1..], ["yes", "yes", "whole", "yes"]);
    assert_eq!(world.sessions()[0].message_count, 5);
}

#[test]
fn ids_and_times_may_be_spelled_in_several_ways() {
    let world = World::new();
    for (key, at) in
        [("id", json!(1772668800000_i64)), ("sessionId", json!(1772668800)), ("sourceSessionId", json!("2026/3/5"))]
    {
        let conversation = json!({ "source": "x", key: key, "title": "T", "createdAt": at, "messages": [user("hi")] });
        capture::ingest(&world.root, &conversation).unwrap();
    }
    assert_eq!(world.sessions().iter().filter(|session| session.created_at == "2026-03-05T00:00:00.000Z").count(), 3);
}

#[test]
fn a_fault_is_named_and_nothing_is_stored() {
    let world = World::new();
    let with = |message: Value| json!({ "source": "x", "id": "a", "messages": [{ "role": "user", "content": "hi", "id": "m" }, message] });
    for (conversation, fault) in [
        (json!([]), "`messages`"),
        (json!({ "id": "a", "messages": [] }), "`source` is missing"),
        (json!({ "source": "note", "id": "a", "messages": [] }), "cannot be a source"),
        (json!({ "source": "x", "messages": [] }), "`id` is missing"),
        (with(json!({ "role": "robot", "content": "x" })), "messages[1]: `robot` is not a valid role"),
        (with(json!({ "role": "user" })), "messages[1]: `content`"),
        (with(json!({ "role": "user", "content": "x", "createdAt": "soon" })), "messages[1]: `createdAt`"),
        (with(json!({ "role": "user", "content": "x", "id": "m" })), "used twice"),
    ] {
        let error = capture::ingest(&world.root, &conversation).unwrap_err();
        assert!(error.code() == "SRELAY_BAD_INPUT" && error.to_string().contains(fault), "{error}");
    }
    assert_eq!(world.sessions(), []);
}

#[test]
fn the_mode_and_ignore_rules_apply() {
    let world = World::new();
    let set_mode = |mode| Config::load(&world.root).unwrap().set("capture", "mode", json!(mode)).unwrap();
    fs::write(world.root.join(IGNORE_FILE), "title:salary\n").unwrap();
    assert_eq!(ingest(&world, json!([user("my salary")])).blocked, 1);
    fs::write(world.root.join(IGNORE_FILE), "").unwrap();
    set_mode("off");
    assert_eq!(ingest(&world, json!([user("one")])).session_id, None);
    set_mode("meta");
    assert_eq!(ingest(&world, json!([user("two")])).new_sessions, 1);
    set_mode("full");
    ingest(&world, json!([user("three")]));
    ingest(&world, json!([user("two"), user("three")]));
    assert_eq!(world.said("chat"), ["three"]);
}

#[cfg(feature = "cli")]
#[test]
fn the_command_reads_a_file_as_windows_saves_it_or_a_pipe() {
    let world = World::new();
    let conversation = json!({ "source": "cursor", "id": "chat", "messages": [user("你好")] });
    let saved = format!("\u{FEFF}{conversation:#}").replace('\n', "\r\n");
    fs::write(world.root.join("c.json"), saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).unwrap();
    assert_eq!(world.json(&["ingest", "c.json"])["newMessages"], 1);
    let piped =
        world.command().arg("ingest").stdin(fs::File::open(world.root.join("c.json")).unwrap()).output().unwrap();
    assert!(String::from_utf8(piped.stdout).unwrap().contains("Stored 0 new"));
    assert_eq!(world.run(&["ingest"]).status.code(), Some(2));
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn any_overlapping_deliveries_give_each_message_once_and_in_order(steps in prop::collection::vec((0..4_usize, 0..4_usize), 1..6)) {
        let world = World::new();
        let mut sent = 1_usize;
        for (back, forward) in [(1, 0)].into_iter().chain(steps) {
            let range = sent.saturating_sub(back)..sent + forward;
            sent = range.end;
            ingest(&world, range.map(|n| json!({ "role": "user", "id": n, "content": format!("word{}", n % 2) })).collect());
        }
        prop_assert_eq!(world.said("chat"), (0..sent).map(|n| format!("word{}", n % 2)).collect::<Vec<_>>());
    }
}
