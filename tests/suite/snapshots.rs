//! Context snapshots: their validation and redaction, and those that are built from a conversation.

use proptest::prelude::*;
use serde_json::{Value, json};
use srelay::handoff::{self, Caller, Deposit, Listing, Snapshot, report};

use crate::handoff::{caller, deposit, is_stored, noted, snapshot, titled, write};
use crate::support::{World, append, jsonl, seeded};

fn stored(world: &World, given: Value) -> Snapshot {
    deposit(world, Deposit { context_snapshot: Some(given), ..titled("x") }).package.context_snapshot.unwrap()
}

fn paths(snapshot: &Snapshot) -> Vec<&str> {
    snapshot.files.iter().map(|row| row.path.as_str()).collect()
}

/// Adds tool calls, each a tool's name and a path, to a conversation.
pub fn touch(world: &World, id: &str, calls: &[(&str, &str)]) {
    let record = |(name, path): &(&str, &str)| {
        let key = if *name == "Grep" { "path" } else { "file_path" };
        let id = format!("call-{}", world.tick());
        world.record(
            &world.root,
            "assistant",
            json!([{ "type": "tool_use", "id": id, "name": name, "input": { key: path } }]),
        )
    };
    append(&world.transcript(&world.root, id), jsonl(&calls.iter().map(record).collect::<Vec<_>>()));
}

fn in_conversation(world: &World, id: &str) -> Caller {
    caller(world).acting_as("test", "agent", Some(id))
}

fn auto() -> Deposit {
    Deposit { auto: true, ..Deposit::default() }
}

#[test]
fn validation_is_deep_and_names_the_field_and_what_it_expects() {
    for (pointer, value, expected) in [
        ("", json!("{}"), "expected object, got string"),
        ("/session_shape", json!(null), "missing or invalid session_shape"),
        ("/files", json!({}), "files must be an array"),
        ("/heavyweights/stale", json!(1), "heavyweights.stale must be an array"),
        ("/category_totals", json!([]), "missing or invalid category_totals"),
        ("/files/1", json!(null), "files[1]: expected an object"),
        ("/files/1/role", json!("skimmed"), "files[1].role: expected one of session-load, reference, read"),
        ("/files/0/path", json!(null), "files[0].path: expected a string"),
        ("/files/0/lines", json!(-1), "files[0].lines: expected a whole number, 0 or more, got -1"),
        ("/files/0/why", json!("line\n".repeat(200)), "files[0].why: expected a short phrase"),
        ("/heavyweights/biggest/0/metric", json!("9"), "heavyweights.biggest[0].metric: expected a whole"),
        ("/category_totals/source-code", json!(1.5), "category_totals.source-code: expected a whole"),
        ("/session_shape/files", json!(1), "session_shape.files: expected at least the 2"),
        ("/session_shape/lines", json!(0), "session_shape.lines: expected about the 20"),
        ("/files", json!(vec![0; 2001]), "files: expected at most 2000 entries"),
    ] {
        let mut given = snapshot(&["a.rs", "b.rs"]);
        *given.pointer_mut(pointer).unwrap() = value;
        let message = Snapshot::from_json(&given).unwrap_err().to_string();
        assert!(message.starts_with(&format!("context_snapshot: {expected}")), "{message}");
    }
}

#[test]
fn sensitive_paths_go_everywhere_and_counts_stay() {
    let world = World::new();
    let mut given = snapshot(&[r"Infra\SECRETS\marmot.txt", "config/ocelot.env", ".env.example", "src/credentials.ts"]);
    given["files"][3]["why"] = json!("loads config/ocelot.env at start");
    given["files"][3]["content"] = json!("body-of-file");
    write(&world, "deploy/lemur.pem", "body-of-file");
    let input = Deposit {
        decisions: vec![format!("Keys stay in {}/deploy/lemur.pem", world.root.display())],
        description: Some(format!("See {}/src/a.rs with sk-abcdefghij0123456789", world.root.display())),
        files: vec!["deploy/lemur.pem".into()],
        context_snapshot: Some(given.clone()),
        ..noted("Rotate deploy/lemur.pem", "先改config/ocelot.env")
    };
    let package = deposit(&world, input).package;
    let kept = package.context_snapshot.unwrap();
    assert_eq!(paths(&kept), ["[redacted]", "[redacted]", ".env.example", "src/credentials.ts"]);
    assert_eq!(json!(kept.session_shape), given["session_shape"]);
    assert_eq!((kept.files[0].why.as_str(), kept.files[0].lines), ("redacted (sensitive path pattern)", Some(10)));
    assert_eq!(package.description, "See src/a.rs with [redacted]");
    for words in ["marmot", "ocelot", "lemur", "body-of-file", "abcdefghij"] {
        assert!(!is_stored(&world, words), "{words}");
    }
}

#[test]
fn spellings_of_one_file_join_and_no_path_names_a_user() {
    let world = World::new();
    let (root, home) = (world.root.display(), world.places.home.display());
    let absolute = [format!("{root}/a/b.rs"), format!("{root}2/c.rs"), format!("{home}/notes.md")];
    let given = ["a/b.rs", "./a/b.rs", r"a\b.rs", &absolute[0], &absolute[1], &absolute[2], r"C:\Users\li\x.md"];
    let kept = stored(&world, snapshot(&given));
    assert_eq!([paths(&kept)[0], paths(&kept)[2], paths(&kept)[3]], ["a/b.rs", "~/notes.md", "~/x.md"]);
    assert!(paths(&kept)[1].ends_with("shop2/c.rs") && kept.session_shape.files == 4);
    assert!(
        !json!(deposit(&world, titled("x"))).to_string().contains(world.base.file_name().unwrap().to_str().unwrap())
    );
}

#[test]
fn a_conversation_gives_roles_categories_lines_groups_and_heavyweights() {
    let world = World::new();
    let files =
        [("README.md", 4), ("src/a.test.ts", 2), ("main.c", 30), ("run.sh", 1), ("ui/x.tsx", 1), ("ui/y.tsx", 1)];
    for (path, lines) in files.into_iter().chain([("ui/z.tsx", 1), (".env", 1)]) {
        write(&world, path, vec!["line"; lines].join("\n"));
    }
    write(&world, "logo.png", b"\x89PNG\0\n\n");
    let read =
        ["README.md", "main.c", "src/a.test.ts", "run.sh", "logo.png", "ui/x.tsx", "ui/y.tsx", ".env", "k/tapir.key"];
    touch(&world, "one", &read.map(|path| ("Read", path)));
    touch(
        &world,
        "one",
        &[("Grep", "src"), ("Write", "ui/z.tsx"), ("Edit", "./main.c"), ("Read", "main.c"), ("Read", ".env")],
    );

    let built = deposit(&world, auto()).package.context_snapshot.unwrap();
    let rows: Vec<_> = built.files.iter().map(|it| (&*it.path, &*it.role, &*it.category, it.lines)).collect();
    let hidden = ("[redacted]", "read", "other", None);
    let expected = [
        ("README.md", "read", "major-doc", Some(4)),
        ("main.c", "edit", "source-code", Some(30)),
        ("src/a.test.ts", "read", "test", Some(2)),
        ("run.sh", "read", "script", Some(1)),
        ("logo.png", "read", "asset", None),
        ("ui/*.tsx", "write", "source-code", Some(3)),
    ];
    assert_eq!(rows, [&expected[..], &[hidden, hidden]].concat());
    assert_eq!(
        json!(built.session_shape),
        json!({ "files": 10, "lines": 40, "dominant_categories": ["source-code", "major-doc", "test"] })
    );
    let firsts = built.heavyweights.lists().map(|(_, list)| (list[0].path.as_str(), list[0].metric));
    assert_eq!(firsts, [("main.c", Some(30)), ("main.c", Some(3)), ("README.md", None)]);
    assert_eq!(handoff::context(&caller(&world), None).unwrap().snapshot, built);
    assert_eq!(stored(&world, json!(built)), built);
    assert!(!is_stored(&world, "tapir"));
}

#[test]
fn each_conversation_keeps_all_its_own_files_and_a_given_snapshot_wins() {
    let world = World::new();
    let files = |caller: &Caller, input| {
        paths(&handoff::deposit(caller, input).unwrap().pulled.package.context_snapshot.unwrap()).join(" ")
    };
    world.talk("one", &["Earlier"]);
    world.talk("two", &["Later"]);
    touch(&world, "one", &[("Read", "first.rs")]);
    touch(&world, "two", &[("Read", "other.md")]);
    assert_eq!(files(&in_conversation(&world, "one"), auto()), "first.rs");
    assert_eq!(files(&caller(&world), auto()), "other.md");
    touch(&world, "one", &[("Edit", "second.rs")]);
    assert_eq!(
        files(&in_conversation(&world, "two"), Deposit { conversation: Some("one".into()), ..auto() }),
        "first.rs second.rs"
    );
    assert_eq!(
        files(&caller(&world), Deposit { context_snapshot: Some(snapshot(&["given.rs"])), ..auto() }),
        "given.rs"
    );
    assert!(handoff::deposit(&caller(&world), Deposit { conversation: Some("none".into()), ..auto() }).is_err());
}

#[test]
fn a_subagents_files_are_its_conversations() {
    let world = World::new();
    touch(&world, "one", &[("Edit", "main.rs")]);
    let call = json!([{ "type": "tool_use", "id": "sub", "name": "Read", "input": { "file_path": "found.md" } }]);
    let mut record = world.record(&world.root, "assistant", call);
    (record["isSidechain"], record["sessionId"]) = (json!(true), json!("one"));
    append(&world.transcript(&world.root, "one/subagents/agent-a"), jsonl(&[record]));
    let found = handoff::context(&caller(&world), None).unwrap();
    let mut files = paths(&found.snapshot);
    files.sort_unstable();
    assert_eq!((found.conversation.as_str(), files), ("one", vec!["found.md", "main.rs"]));
}

#[test]
fn a_draft_is_replaced_each_turn_and_stays_out_of_the_brief_lists_and_search() {
    let world = World::new();
    let end_turn = |id: &str, path: &str| {
        touch(&world, id, &[("Edit", path)]);
        world.sync();
        handoff::replace_draft(&in_conversation(&world, id)).unwrap();
    };
    let latest = || handoff::latest(&caller(&world)).unwrap().unwrap().package;
    world.talk("one", &["Tidy the parser"]);
    end_turn("one", "a.rs");
    assert_eq!((latest().status.as_str(), latest().title.as_str()), ("draft", "[auto] Tidy the parser"));
    let first = latest();
    handoff::replace_draft(&in_conversation(&world, "one")).unwrap();
    assert_eq!(latest(), first);

    world.talk("two", &["Look at the grammar"]);
    deposit(&world, noted("Written", "Start with the lexer"));
    let brief = world.brief();
    end_turn("one", "b.md");
    end_turn("two", "c.rs");
    let all = handoff::list(&caller(&world), &Listing::default()).unwrap();
    let desks: Vec<_> = all.iter().map(|it| it.package.context_snapshot.as_ref().map(paths)).collect();
    assert_eq!(desks, [Some(vec!["c.rs"]), Some(vec!["a.rs", "b.md"]), None]);
    assert_eq!((world.brief(), latest().title), (brief, "Written".into()));
    assert_eq!((world.sessions().len(), world.found("parser")), (3, vec!["one".into()]));

    world.clock_ms.store(srelay::time::now_ms(), std::sync::atomic::Ordering::Relaxed);
    world.talk("three", &["Later work"]);
    end_turn("three", "d.rs");
    let titles =
        |caller| handoff::recent(&caller, 5).unwrap().into_iter().map(|it| it.package.title).collect::<Vec<_>>();
    assert_eq!(titles(caller(&world)), ["[auto] Later work", "Written"]);
    assert_eq!(titles(in_conversation(&world, "three")), ["Written"]);
}

#[test]
fn forgetting_a_conversation_takes_its_draft_and_its_log() {
    let world = World::new();
    world.talk("one", &["Tidy the parser"]);
    world.sync();
    let input = serde_json::value::to_raw_value(&json!({ "file_path": "wombat.rs" })).unwrap();
    handoff::log::tool_call(&world.places, &world.root, "one", "Read", Some(&input)).unwrap();
    handoff::replace_draft(&in_conversation(&world, "one")).unwrap();
    assert!(is_stored(&world, "wombat"));
    srelay::maintenance::forget(&world.places, &world.root, "one").unwrap();
    assert!(handoff::latest(&caller(&world)).unwrap().is_none() && !is_stored(&world, "wombat"));
}

#[test]
fn the_page_holds_paths_as_text_and_fetches_nothing() {
    let given = Snapshot::from_json(&snapshot(&["<script>alert(1)</script>\" onclick=\"x|y.rs"])).unwrap();
    let page = report::page("<!--rows--></title>", &given);
    assert_eq!(
        ["<script>", "</title>", "<tr data", "\" onclick", "http:"].map(|it| page.matches(it).count()),
        [1, 1, 1, 0, 0]
    );
    assert!(report::table(&given).contains(r"x\|y.rs"));
}

#[cfg(feature = "cli")]
mod hooks {
    use std::io::Write;
    use std::process::{Child, Stdio};

    use super::*;

    fn start(world: &World, event: &str, input: &str) -> Child {
        let mut command = world.command();
        command.args(["hook", event]).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child
    }

    fn assert_silent(child: Child) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
    }

    #[test]
    fn log_tool_loses_nothing_when_conversations_run_side_by_side_or_change_folder() {
        let world = World::new();
        let (below, names) = (world.folder("我的 shop/deep"), ["left", "right"]);
        let call = |id: &str, tool: &str, input: Value| {
            start(
                &world,
                "log-tool",
                &json!({ "session_id": id, "cwd": below, "tool_name": tool, "tool_input": input }).to_string(),
            )
        };
        let calls =
            (0..16).map(|n| call(names[n % 2], "Read", json!({ "file_path": format!("../{}/f{n}", names[n % 2]) })));
        calls.collect::<Vec<_>>().into_iter().for_each(assert_silent);
        assert_silent(call("left", "apply_patch", json!({ "command": "*** Begin Patch\n*** Add File: .ssh/tapir\n" })));
        for id in names.into_iter().chain(names) {
            assert_silent(start(&world, "agent-stop", &json!({ "session_id": id, "cwd": world.root }).to_string()));
        }
        let drafts = handoff::list(&caller(&world), &Listing::default()).unwrap();
        let own = |draft: &handoff::Pulled| {
            let all = paths(draft.package.context_snapshot.as_ref().unwrap());
            (all.iter().filter(|path| path.starts_with(&draft.package.created_by.session_id)).count(), all.len())
        };
        assert_eq!(drafts.iter().map(own).collect::<Vec<_>>(), [(8, 8), (8, 9)]);
        assert_eq!(world.json(&["context"])["session_shape"]["files"], 9);
        assert!(!is_stored(&world, "tapir"));
    }

    #[test]
    fn log_tool_is_silent_whatever_it_is_given_and_does_not_wait_for_ever() {
        let world = World::new();
        for input in ["", "{", "[]", r#"{"tool_name":"Read","tool_input":7}"#, r#"{"cwd":"nowhere/at all"}"#] {
            assert_silent(start(&world, "log-tool", input));
        }
        let mut waiting = world.command().args(["hook", "log-tool"]).stdin(Stdio::piped()).spawn().unwrap();
        let _never_closed = waiting.stdin.take();
        assert!(waiting.wait().unwrap().success());
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_stored_snapshot_is_valid_and_storing_it_again_changes_nothing(
        given in prop::collection::vec(r"(\./|\.\./|~/|/)?((src|secrets|文档)[/\\]){0,2}[a-c]\.(ts|key|md)", 1..12),
    ) {
        let world = World::new();
        let once = stored(&world, snapshot(&given.iter().map(String::as_str).collect::<Vec<_>>()));
        let listed: u64 = once.files.iter().map(|row| row.group_count.unwrap_or(1)).sum();
        prop_assert_eq!(listed, once.session_shape.files);
        prop_assert_eq!(stored(&world, json!(once)), once);
    }
}
