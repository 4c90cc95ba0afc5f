//! Capture from files that grow, break, get rewritten and belong to several projects.

use std::fs;
use std::time::Duration;

use proptest::prelude::*;
use serde_json::{Value, json};
use srelay::capture::{self, SyncOptions};
use srelay::library;

use crate::support::{World, append, jsonl, seeded};

fn with(mut record: Value, more: Value) -> Value {
    record.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    record
}

#[test]
fn only_what_was_said_is_stored_with_the_files_touched() {
    let world = World::new();
    let record = |role, content: Value| world.record(&world.root, role, content);
    let call =
        |id, name, input| record("assistant", json!([{ "type": "tool_use", "id": id, "name": name, "input": input }]));
    let result = |id, failed| {
        record("user", json!([{ "type": "tool_result", "tool_use_id": id, "content": "out", "is_error": failed }]))
    };
    let queued = json!({ "type": "attachment", "attachment": { "type": "queued_command", "prompt": "also the docs" } });
    let answers = json!({ "toolUseResult": { "answers": { "Which queue?": "SQS" } } });
    let records = [
        json!({ "type": "some-future-record", "message": 7 }),
        record("user", "<command-name>/clear</command-name>".into()),
        with(record("user", "expanded command".into()), json!({ "isMeta": true })),
        record(
            "user",
            json!([{ "type": "text", "text": "<ide_selection>x</ide_selection>" }, { "type": "text", "text": "fix it" }]),
        ),
        call("1", "Edit", json!({ "file_path": world.root.join("src/db/pool.rs") })),
        result("1", false),
        call("2", "Read", json!({ "file_path": "missing.rs" })),
        result("2", true),
        call("3", "Bash", json!({ "command": "sed -n 1,9p docs/a.md | head -3" })),
        with(record("user", "".into()), queued),
        with(result("4", false), answers),
        call("5", "ExitPlanMode", json!({ "plan": "# Split the pool" })),
        result("5", false),
        with(record("user", "summary of all this".into()), json!({ "isCompactSummary": true })),
    ];
    append(&world.transcript(&world.root, "a"), jsonl(&records));
    assert_eq!(world.sync().bad_lines, 0);
    let said =
        ["fix it", "also the docs", "[Answered] Which queue? → SQS", "[Plan]\n# Split the pool", "[Approved the plan]"];
    assert_eq!(world.said("a"), said);
    let touches = library::reader(&world.root).unwrap().touches(&world.sessions()[0].id, 0).unwrap();
    let touches: Vec<_> = touches.iter().map(|(_, touch)| (touch.path.as_str(), touch.action.name())).collect();
    assert_eq!(touches, [("src/db/pool.rs", "edit"), ("docs/a.md", "read")]);
}

#[test]
fn ownership_goes_record_by_record_not_by_slug() {
    let world = World::new();
    let (one, two) = (world.project("项目"), world.project("文档"));
    world.talk_in(&one, "one", &["first project"]);
    let moving = world.talk_in(&two, "moving", &["second project"]);
    append(&moving, jsonl(&[world.record(&one, "user", "moved to the first"), world.record(&two, "user", "and back")]));
    for (root, expected) in [(&one, "moved to the first"), (&two, "second project|and back")] {
        world.sync_at(root);
        let messages = srelay::sessions::show(root, "moving", &Default::default()).unwrap().messages;
        assert_eq!(messages.into_iter().map(|it| it.content).collect::<Vec<_>>().join("|"), expected);
    }
    assert!(srelay::sessions::show(&two, "one", &Default::default()).is_err());
}

#[test]
fn a_fork_adds_only_its_own_turns_and_a_subagent_only_its_replies() {
    let world = World::new();
    let parent = world.talk("parent", &["the opening", "a reply"]);
    let enqueued = json!({ "type": "queue-operation", "timestamp": srelay::time::iso(world.tick()) });
    append(&world.transcript(&world.root, "fork"), jsonl(&[enqueued]) + &fs::read_to_string(&parent).unwrap());
    world.talk("fork", &["the forked turn"]);
    let side =
        |role, text| with(world.record(&world.root, role, text), json!({ "isSidechain": true, "sessionId": "parent" }));
    let subagent = [side("user", "We decided to use Kafka."), side("assistant", "We decided to use NATS.")];
    append(&parent.with_extension("").join("subagents/agent-1.jsonl"), jsonl(&subagent));
    world.sync();
    assert_eq!(world.said("parent"), ["the opening", "a reply"]);
    assert_eq!(world.said("fork"), ["the forked turn"]);
    assert_eq!(world.said("parent/agent-1"), ["We decided to use NATS."]);
    assert_eq!(world.brief(), "");
}

#[test]
fn damage_is_counted_and_stops_nothing_else() {
    let world = World::new();
    let file = world.talk("a", &["before"]);
    let line = |text: &str| jsonl(&[world.record(&world.root, "user", text)]);
    append(&file, "{not json\n\r\n");
    append(&file, line("bad @ byte").bytes().map(|byte| if byte == b'@' { 0xFF } else { byte }).collect::<Vec<_>>());
    append(&file, line("half @ pair").replace('@', "\\ud83d").replace('\n', "\r\n"));
    append(&file, line(&"x".repeat(srelay::sources::LONGEST_LINE)));
    append(&file, line("after"));
    append(&world.transcript(&world.root, "empty"), "");
    append(&world.transcript(&world.root, "bom"), format!("\u{FEFF}{}", line("saved by an editor").trim_end()));
    let report = world.sync();
    assert_eq!((report.bad_lines, report.warnings.len(), report.new_sessions), (2, 1, 2));
    let said: Vec<_> = world.said("a").iter().map(|text| text.replace('\u{FFFD}', "")).collect();
    assert_eq!(said, ["before", "bad  byte", "half  pair", "after"]);
    assert_eq!(world.said("bom"), ["saved by an editor"]);
}

#[test]
fn a_rewritten_or_vanished_transcript_loses_and_doubles_nothing() {
    let world = World::new();
    let file = world.talk("a", &["one", "two", "three"]);
    world.sync();
    let last_line = fs::read_to_string(&file).unwrap().lines().last().unwrap().to_owned();
    fs::write(&file, last_line + "\n").unwrap();
    world.talk("a", &["four"]);
    assert_eq!(world.sync().new_messages, 1);
    fs::remove_file(&file).unwrap();
    world.sync();
    assert_eq!(world.said("a"), ["one", "two", "three", "four"]);
    assert_eq!(world.found("four"), ["a"]);
}

#[test]
fn no_secret_reaches_any_file() {
    let world = World::new();
    let secret = "a1b2c3d4e5f6g7h8i9j0k1l2m3n4";
    world.talk(
        "a",
        &[&format!("密钥是sk-proj-{secret}，我们决定采用 Vault 保存它"), &format!("mysql://root:{secret}@db")],
    );
    world.sync();
    srelay::memory::record(&world.root, &format!("Deploy with TOKEN={secret}"), &Default::default()).unwrap();
    assert!(world.brief().contains("Vault"));
    for file in fs::read_dir(world.root.join(".sessionrelay")).unwrap().flatten().filter(|it| it.path().is_file()) {
        assert!(!String::from_utf8_lossy(&fs::read(file.path()).unwrap()).contains(&secret[..12]), "{file:?}");
    }
}

#[test]
fn a_budget_takes_the_newest_first_and_a_later_sync_the_rest() {
    let world = World::new();
    for (id, age) in [("old", 300), ("new", 100), ("middle", 200)] {
        let file = fs::File::options().write(true).open(world.talk(id, &["words"])).unwrap();
        file.set_modified(std::time::SystemTime::now() - Duration::from_secs(age)).unwrap();
    }
    let hurried = SyncOptions { budget: Some(Duration::ZERO), ..SyncOptions::default() };
    assert!(!capture::sync(&world.places, &world.root, &hurried, &mut |_| {}).unwrap().complete);
    assert_eq!(world.found("words"), ["new"]);
    assert!(world.sync().complete);
    assert_eq!(world.sessions().len(), 3);
}

#[test]
fn codex_messages_are_stored_once_and_a_subagent_apart() {
    let world = World::new();
    let line =
        |kind, payload| json!({ "timestamp": srelay::time::iso(world.tick()), "type": kind, "payload": payload });
    let message = |role, text| {
        line(
            "response_item",
            json!({ "type": "message", "role": role, "content": [{ "type": "input_text", "text": text }] }),
        )
    };
    let folder = world.places.codex_home().join("sessions/2027/01/02");
    let main = [
        line("session_meta", json!({ "id": "t1", "cwd": world.root })),
        message("developer", "hook context"),
        message("user", "<environment_context>x</environment_context>"),
        message("user", "again"),
        line("event_msg", json!({ "type": "user_message", "message": "again" })),
        message("user", "again"),
        line(
            "response_item",
            json!({ "type": "custom_tool_call", "name": "apply_patch", "input": "*** Add File: src/new.rs" }),
        ),
        line("turn_context", json!({ "cwd": world.project("other") })),
        message("user", "now elsewhere"),
    ];
    let meta = json!({ "id": "t2", "session_id": "t1", "thread_source": "subagent", "cwd": world.root });
    append(&folder.join("rollout-1.jsonl"), jsonl(&main));
    let subagent = jsonl(&[line("session_meta", meta), message("user", "look"), message("assistant", "looked")]);
    append(&folder.join("rollout-2.jsonl.zst"), zstd::encode_all(subagent.as_bytes(), 0).unwrap());
    world.sync();
    assert_eq!(world.said("t1"), ["again", "again"]);
    assert_eq!(world.said("t2"), ["looked"]);
    assert_eq!(world.found("new.rs"), ["t1"]);

    fs::rename(&folder, world.places.codex_home().join("archived_sessions")).unwrap();
    assert_eq!(world.sync().new_messages, 0);
}

fn dsh_frame(events: &[Value]) -> Vec<u8> {
    zstd::encode_all(jsonl(events).as_bytes(), 0).unwrap()
}

fn dsh_said(seq: i64, id: &str, kind: &str) -> Value {
    let data = json!({ "id": id, "content": [{ "type": "text", "text": id }], "source": { "kind": kind } });
    json!({ "type": "user/message", "seq": seq, "time": 1_800_000_000_000 + seq, "data": data })
}

#[test]
fn a_dsh_log_survives_half_frames_damage_an_upgrade_and_a_move() {
    let world = World::new();
    let folder = world.places.dsh_sessions().join("--slug--/session-s1");
    let header = |version| json!({ "type": "session", "version": version, "id": "session-s1", "cwd": world.root });
    let (old, frame) = (folder.join("session.jsonl.zstd"), dsh_frame(&[dsh_said(9, "second", "user")]));
    append(
        &old,
        [dsh_frame(&[header(0)]), dsh_frame(&[dsh_said(3, "first", "user"), dsh_said(4, "brief", "plugin")])].concat(),
    );
    append(&old, &frame[..20]);
    assert_eq!((world.sync().bad_lines, world.said("s1")), (0, vec!["first".into()]));
    append(&old, [&frame[20..], b"garbage", &dsh_frame(&[dsh_said(12, "third", "user")])].concat());
    assert_eq!(world.sync().bad_lines, 1);

    let moved = json!({ "type": "working-directory/change", "seq": 5, "data": { "cwd": world.project("other") } });
    let renumbered =
        ["first", "second", "third", "fourth"].into_iter().zip(1..).map(|(id, seq)| dsh_said(seq, id, "user"));
    let events: Vec<_> =
        [header(4)].into_iter().chain(renumbered).chain([moved, dsh_said(6, "elsewhere", "user")]).collect();
    append(&folder.join("session.v4.jsonl.zstd"), dsh_frame(&events));
    world.sync();
    assert_eq!(world.said("s1"), ["first", "second", "third", "fourth"]);
}

#[test]
fn a_dsh_fork_of_a_fork_keeps_only_its_own_events() {
    let world = World::new();
    let end_seed = |seq| json!({ "type": "session/end-seed", "seq": seq, "data": { "inherited": true } });
    let header = json!({ "type": "session", "version": 4, "id": "session-f", "cwd": world.root, "isSeeded": true });
    let events = [
        header,
        dsh_said(0, "a", "user"),
        end_seed(1),
        dsh_said(2, "b", "user"),
        end_seed(3),
        dsh_said(4, "own", "user"),
    ];
    append(&world.places.dsh_sessions().join("--slug--/session-f/session.v4.jsonl"), jsonl(&events));
    world.sync();
    assert_eq!(world.said("f"), ["own"]);
}

proptest! {
    #![proptest_config(seeded(12))]
    /// Wherever the writer is interrupted, the result is that of reading the finished file once.
    #[test]
    fn syncing_at_any_bytes_equals_syncing_once(
        turns in prop::collection::vec(prop::sample::select(&[
            "We decided to use Redis for sessions.", "I suggest adding an index on email.", "yes", "ok", "我们不采用 MongoDB",
            "Should we shard by tenant?", "Here is what I found in the logs.",
        ][..]), 1..40),
        cuts in prop::collection::vec(any::<prop::sample::Index>(), 1..8),
    ) {
        let (whole, pieces) = (World::new(), World::new());
        whole.talk("a", &turns);
        whole.sync();
        let file = pieces.talk("a", &turns);
        let bytes = fs::read(&file).unwrap();
        let mut ends: Vec<usize> = cuts.iter().map(|cut| cut.index(bytes.len())).chain([bytes.len()]).collect();
        ends.sort_unstable();
        for end in ends {
            fs::write(&file, &bytes[..end]).unwrap();
            prop_assert_eq!(pieces.sync().bad_lines, 0);
        }
        prop_assert_eq!(pieces.said("a"), turns);
        prop_assert_eq!(pieces.decisions(), whole.decisions());
        let score = |world: &World| srelay::search::search(&world.root, "redis logs ok", &Default::default()).unwrap().pop().map(|hit| (hit.seq, hit.score));
        prop_assert_eq!(score(&pieces), score(&whole));
    }
}

#[test]
fn ignore_rules_are_read_with_any_line_ending() {
    for end in ["\n", "\r\n", "\r"] {
        let rules = srelay::capture::IgnoreRules::parse(["# pay", "title:salary", "*.jsonl"].join(end)).unwrap();
        assert!(rules.blocks_title("Salary review") && rules.blocks_path("/a/b.jsonl"), "{end:?}");
    }
}

#[test]
fn a_dsh_event_with_an_impossible_number_is_a_bad_line_and_stops_nothing() {
    let world = World::new();
    let header = json!({ "type": "session", "id": "s1", "cwd": world.root });
    let events = [header, dsh_said(i64::MAX / 2, "a", "user"), dsh_said(-1, "b", "user"), dsh_said(2, "c", "user")];
    append(&world.places.dsh_sessions().join("--slug--/session-s1/session.jsonl"), jsonl(&events));
    let report = world.sync();
    assert_eq!((report.bad_lines, report.new_messages), (2, 1));
}

#[test]
fn a_path_is_matched_however_its_start_is_spelled() {
    let rules = srelay::capture::IgnoreRules::parse("/logs/".into()).unwrap();
    assert!(["/logs/a.jsonl", ".//logs/a.jsonl", "//.//logs/a.jsonl"].iter().all(|path| rules.blocks_path(path)));
}

#[test]
fn a_path_rule_blocks_what_git_would_ignore() {
    let world = World::new();
    let git = |args: &[&str]| std::process::Command::new("git").args(args).current_dir(&world.root).output().unwrap();
    assert!(git(&["init"]).status.success());
    let paths =
        ["a.jsonl", "home/me/A.jsonl", "home/me/logs/b.jsonl", "logs/c.txt", "home/我的 项目/logs", "x/home/me/d"];
    let files = ["*.jsonl", "logs", "logs/", "/logs", "home/me", "home/**/logs", "**/me/*", "home/**", "?.jsonl\n!a.*"];
    for file in files.into_iter().chain(["[a-b].jsonl", "*项目*", "h*e/*.jsonl", "!logs", "/a.jsonl/"]) {
        fs::write(world.root.join(".gitignore"), file).unwrap();
        let rules = srelay::capture::IgnoreRules::parse(file.into()).unwrap();
        for path in paths {
            let is_ignored = git(&["-c", "core.ignoreCase", "check-ignore", "-q", path]).status.success();
            assert_eq!(rules.blocks_path(&format!("/{path}")), is_ignored, "{file} on {path}");
        }
    }
    assert!(srelay::capture::IgnoreRules::parse("# logs\n*.{a,b".into()).is_err_and(|error| error.contains("line 2")));
}

#[test]
fn among_hundreds_of_settled_transcripts_every_change_is_seen() {
    let world = World::new();
    let files: Vec<_> = (0..450).map(|n| world.talk(&format!("c{n}"), &[&format!("word{n}")])).collect();
    let settle = || {
        std::thread::sleep(std::time::Duration::from_millis(20));
        assert_eq!([world.sync().new_messages, world.sync().new_messages], [0, 0]);
        let noted = "SELECT size > 0 FROM srelay_cursors WHERE locator = ''";
        assert!(world.database().query_row(noted, [], |row| row.get::<_, bool>(0)).unwrap());
    };
    std::fs::write(world.root.join(".sessionrelayignore"), "session:claude-code/c7").unwrap();
    assert_eq!(world.sync().new_messages, 449);
    settle();
    for id in ["c3", "new", "new"] {
        world.talk(id, &["more"]);
        assert_eq!(world.sync().new_messages, 1, "{id}");
        settle();
    }
    // As when a file is copied in from another machine.
    for file in [world.talk("copied", &["old"]), world.talk("c5", &["old"])] {
        let long_ago = files[0].metadata().unwrap().modified().unwrap();
        std::fs::File::options().write(true).open(file).unwrap().set_modified(long_ago).unwrap();
    }
    assert_eq!(world.sync().new_messages, 2);
    settle();
    std::fs::remove_file(world.root.join(".sessionrelayignore")).unwrap();
    assert_eq!(world.sync().new_messages, 1);
    settle();
    srelay::library::Library::writer(&world.root).unwrap().rewind_cursors().unwrap();
    world.sync();
    let rewound = "SELECT count(*) FROM srelay_cursors WHERE size = 0 AND locator <> ''";
    assert_eq!(world.database().query_row(rewound, [], |row| row.get::<_, i64>(0)).unwrap(), 0);
}
