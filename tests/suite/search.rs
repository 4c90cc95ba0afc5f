//! What search finds, and in which order.

use serde_json::json;
use srelay::library::Filter;
use srelay::search::{self, SearchOptions};
use srelay::time;

use crate::support::{World, append, jsonl};

/// A conversation for each text, named by its position.
fn world_of(texts: &[&str]) -> World {
    let world = World::new();
    for (number, text) in texts.iter().enumerate() {
        world.talk(&number.to_string(), &[text]);
    }
    world.sync();
    world
}

fn sorted(mut ids: Vec<String>) -> String {
    ids.sort();
    ids.join(" ")
}

#[test]
fn code_word_forms_and_every_script_are_found() {
    let world = world_of(&[
        "重跑gen-itgc后一切正常",
        "both migrations ran",
        "call getUserById here",
        "the user_id column",
        "see src/db/pool.rs for it",
        "Café Привет こんにちは世界",
        "port it to C++",
        "plain C is enough, so do not force it",
        "push with --force",
        "这会使用户身份失效",
        "the kubernetes operator",
    ]);
    for (query, expected) in [
        ("gen-itgc", "0"),
        ("migration", "1"),
        ("user id", "2 3"),
        ("getUser", "2"),
        ("pool.rs", "4"),
        ("cafe", "5"),
        ("привет", "5"),
        ("こんにちは", "5"),
        ("C++", "6"),
        ("--force", "8"),
        ("用户身份", "9"),
        ("效", "9"),
        ("kuberntes", "10"),
        ("gen-other", ""),
        ("", ""),
        ("\" OR * NEAR( ^ '; DROP TABLE x --", ""),
    ] {
        assert_eq!(sorted(world.found(query)), expected, "{query}");
    }
}

#[test]
fn a_phrase_must_occur_word_for_word() {
    let world = world_of(&["Use a connection pool.", "the pool has no connection", "按月分区，不按天", "分区按月"]);
    assert_eq!(world.found("\"Connection pool\""), ["0"]);
    assert_eq!(world.found("“按月分区”"), ["2"]);
    assert_eq!(sorted(world.found("\"connection pool")), "0 1");
}

#[test]
fn of_equal_matches_the_newer_wins_unless_the_query_names_a_date() {
    let world = World::new();
    let last_week = time::iso(time::now_ms() - 7 * time::DAY_MS);
    for (id, at) in [
        ("march", "2020-03-10T10:00:00Z"),
        ("june", "2020-06-10T10:00:00Z"),
        ("week", &last_week),
        ("now", &time::now()),
    ] {
        world.set_clock(at);
        world.talk(id, &["the cache 缓存 broke"]);
    }
    world.sync();
    assert_eq!(world.found("cache"), ["now", "week", "june", "march"]);
    for (query, first) in [
        ("cache last week", "week"),
        ("上周的缓存", "week"),
        ("cache in March 2020", "march"),
        ("2020年6月缓存", "june"),
    ] {
        assert_eq!(world.found(query)[0], first, "{query}");
    }
}

#[test]
fn a_snippet_is_the_best_passage_with_its_matches_placed() {
    let world = World::new();
    let filler = "Nothing of note here. ".repeat(40);
    world.talk("a", &["a timeout", &format!("A retry. {filler}😀 Retries\nstop after the timeout. {filler}")]);
    world.sync();
    let hit = search::search(&world.root, "retry timeout", &Default::default()).unwrap().remove(0);
    let units: Vec<u16> = hit.snippet.encode_utf16().collect();
    let marked: Vec<_> = hit.matches.iter().map(|span| String::from_utf16_lossy(&units[span.clone()])).collect();
    assert_eq!((hit.seq, marked), (2, vec!["Retries".into(), "timeout".into()]));
    assert!(hit.snippet.len() < 300 && hit.snippet.contains("Retries stop after"));
}

#[test]
fn filters_narrow_and_history_follows_tool_calls() {
    let world = World::new();
    world.set_clock("2026-03-05T22:00:00Z");
    let file = world.talk("pool", &["We decided to use deadpool for database connections."]);
    let edit = json!([{ "type": "tool_use", "id": "1", "name": "Edit", "input": { "file_path": "src/db/pool.rs" } }]);
    append(&file, jsonl(&[world.record(&world.root, "assistant", edit)]));
    world.set_clock("2026-03-06T08:00:00Z");
    world.talk("backup", &["The database connections leak during backups, says spool.rs"]);
    world.talk("css", &["Center the logo"]);
    world.sync();
    let list = |text: &str| vec![text.to_owned()];
    for (filter, expected) in [
        (Filter { until: Some("2026-03-05".into()), ..Filter::default() }, "pool"),
        (Filter { since: Some("2026/3/6".into()), ..Filter::default() }, "backup"),
        (Filter { files: list("src\\db"), ..Filter::default() }, "pool"),
        (Filter { topics: list("leak"), ..Filter::default() }, "backup"),
        (Filter { sources: list("codex"), ..Filter::default() }, ""),
    ] {
        let hits = search::search(&world.root, "database", &SearchOptions { limit: None, filter }).unwrap();
        assert_eq!(sorted(hits.into_iter().map(|hit| hit.session.source_session_id).collect()), expected);
    }

    let visits = search::history(&world.root, "pool.rs", &Default::default()).unwrap();
    assert_eq!((visits.len(), visits[0].touches), (1, 1));
    assert!(visits[0].decisions[0].text.contains("deadpool") && visits[0].hit.snippet.contains("src/db/pool.rs"));
    let (_, related) = search::related(&world.root, "pool", None).unwrap();
    assert_eq!(related.iter().map(|it| &it.session.source_session_id).collect::<Vec<_>>(), ["backup"]);
}

#[test]
fn many_small_syncs_leave_few_segments_and_lose_no_word() {
    let world = World::new();
    for turn in 0..30 {
        world.talk(&format!("s{}", turn % 3), &[&format!("word{turn} common")]);
        world.sync();
    }
    assert!((0..30).all(|turn| world.found(&format!("word{turn}")) == [format!("s{}", turn % 3)]));
    assert!(srelay::library::reader(&world.root).unwrap().segments().unwrap().len() < 5);
}

#[test]
fn history_tells_files_of_one_name_apart_by_their_folders() {
    let world = World::new();
    world.talk("db", &["Please fix src/db/pool.rs today", "Done."]);
    world.talk("net", &["And now src/net/pool.rs", "Done."]);
    world.talk("other", &["Then src/db/thread-pool.rs", "Done."]);
    world.talk("windows", &[r"看一下SRC\Net\Socket.rs的问题，还有 文档/说明/索引.md", "Done."]);
    world.sync();
    let visited = |file| {
        let visits = search::history(&world.root, file, &Default::default()).unwrap();
        visits.into_iter().map(|visit| visit.hit.session.source_session_id).collect::<Vec<_>>()
    };
    assert_eq!(visited("src/db/pool.rs"), ["db"]);
    assert_eq!(visited("pool.rs"), ["net", "db"]);
    assert_eq!([visited("net/socket.rs"), visited("说明/索引.md")], [["windows"]; 2]);
    assert_eq!([visited("lib/db/pool.rs"), visited("src/db/socket.rs")], [[""; 0]; 2]);
}
