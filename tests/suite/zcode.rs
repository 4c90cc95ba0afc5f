//! ZCode's store, built from its description.

use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde_json::{Value, json};
use srelay::sessions;

use crate::support::World;

struct Store<'a> {
    world: &'a World,
    file: PathBuf,
    sql: Connection,
}

fn text(text: &str) -> Value {
    json!({ "type": "text", "text": text })
}

impl<'a> Store<'a> {
    fn new(world: &'a World) -> Self {
        let file = world.folder("home/.zcode/cli/db").join("db.sqlite");
        let sql = Connection::open(&file).unwrap();
        sql.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF;
             CREATE TABLE session (id PRIMARY KEY, parent_id, directory, title, task_type, revert, time_created, time_updated, time_deleted);
             CREATE TABLE message (id PRIMARY KEY, session_id, sequence, time_created, time_updated, data);
             CREATE TABLE part (id PRIMARY KEY, message_id, session_id, sequence, time_created, time_updated, data)",
        )
        .unwrap();
        Self { world, file, sql }
    }

    fn session(&self, id: &str, cwd: &Path) {
        let sql = "INSERT INTO session VALUES (?1, NULL, ?2, 'About ' || ?1, 'interactive', NULL, ?3, ?3, NULL)";
        self.sql.execute(sql, (id, cwd.to_str(), self.world.tick())).unwrap();
    }

    /// The message's id is its session's and its number, as in `a0`.
    fn message(&self, session: &str, seq: i64, data: Value, parts: &[Value]) {
        let sql = "INSERT INTO message VALUES (?1 || ?2, ?1, ?2, ?3, ?3, ?4)";
        self.sql.execute(sql, (session, seq, self.world.tick(), data.to_string())).unwrap();
        parts.iter().for_each(|part| self.part(session, seq, part));
    }

    fn part(&self, session: &str, seq: i64, part: &Value) {
        let sql = "INSERT INTO part VALUES (?3, ?1 || ?2, ?1, NULL, ?3, ?3, ?4)";
        self.sql.execute(sql, (session, seq, self.world.tick(), part.to_string())).unwrap();
    }

    fn say(&self, session: &str, seq: i64, role: &str, words: &str) {
        self.message(session, seq, json!({ "role": role }), &[text(words)]);
    }
}

fn numbered(world: &World, id: &str) -> Vec<String> {
    let messages = sessions::show(&world.root, id, &Default::default()).unwrap().messages;
    messages.iter().map(|message| format!("{} {}", message.seq, message.content)).collect()
}

#[test]
fn only_this_projects_conversation_is_captured_with_its_files() {
    let world = World::new();
    let store = Store::new(&world);
    store.session("one", &world.root);
    store.session("two", &world.project("other"));
    store.say("two", 0, "user", "We decided to use Oracle.");
    let injected = json!({ "type": "text", "text": "hook context", "synthetic": true });
    store.message("one", 0, json!({ "role": "user" }), &[text("We decided to use PostgreSQL."), injected]);
    let edit = json!({ "type": "tool", "tool": "Edit", "callID": "c", "state": { "status": "completed", "input": { "filePath": "src/pool.rs" } } });
    store.message(
        "one",
        1,
        json!({ "role": "assistant" }),
        &[json!({ "type": "reasoning", "text": "hm" }), edit, text("Done.")],
    );
    store.message("one", 2, json!({ "role": "user", "semantics": { "kind": "system_reminder" } }), &[text("reminder")]);
    store.message("one", 3, json!({ "role": "assistant", "summary": true }), &[text("so far")]);
    store.sql.execute("INSERT INTO message VALUES ('bad', 'one', 4, 1, 1, '{')", []).unwrap();

    let report = world.sync();
    assert_eq!((report.new_sessions, report.bad_lines), (1, 1));
    assert_eq!(numbered(&world, "one"), ["0 We decided to use PostgreSQL.", "1 Done."]);
    assert_eq!(world.sessions()[0].title.as_deref(), Some("About one"));
    assert_eq!(world.found("pool.rs"), ["one"]);
    assert!(world.brief().contains("PostgreSQL") && !world.brief().contains("Oracle"));
}

#[test]
fn rows_that_change_in_place_are_followed_without_doubling() {
    let world = World::new();
    let store = Store::new(&world);
    store.session("one", &world.root);
    store.say("one", 1, "user", "We decided to use MySQL.");
    store.message("one", 2, json!({ "role": "assistant" }), &[]);
    store.say("one", 3, "user", "go on");
    world.sync();

    store.part("one", 2, &text("late reply"));
    assert_eq!(world.sync().new_messages, 1);
    // The same length, and no newer time.
    store.sql.execute("UPDATE part SET data = replace(data, 'MySQL', 'Redis')", []).unwrap();
    assert_eq!(world.sync().new_messages, 0);
    assert!(world.brief().contains("Redis") && !world.brief().contains("MySQL"));
    store.sql.execute("DELETE FROM message WHERE sequence = 3", []).unwrap();
    store.sql.execute("INSERT INTO message VALUES ('oneb', 'one', 3, 5, 5, '{\"role\":\"user\"}')", []).unwrap();
    store.sql.execute("INSERT INTO part VALUES (1, 'oneb', 'one', 0, 5, 5, ?)", [text("again").to_string()]).unwrap();
    world.sync();
    assert_eq!(numbered(&world, "one"), ["1 We decided to use Redis.", "2 late reply", "3 go on", "4 again"]);
    assert_eq!(world.sessions()[0].message_count, 4);
}

#[test]
fn rewound_turns_deleted_sessions_and_subagents_decide_nothing() {
    let world = World::new();
    let store = Store::new(&world);
    for id in ["one", "gone", "sub"] {
        store.session(id, &world.root);
        store.say(id, 1, "user", "hello");
        store.say(id, 2, "user", "We decided to use Oracle.");
    }
    store.say("one", 3, "user", "We decided to use SQLite.");
    store.say("sub", 3, "assistant", "findings");
    store.sql.execute_batch(
        r#"UPDATE session SET revert = '{"keptMessageIDs":["one1"],"branchCutAfterMessageID":"one2"}' WHERE id = 'one';
           UPDATE session SET time_deleted = 5 WHERE id = 'gone';
           UPDATE session SET task_type = 'subagent_child', parent_id = 'one' WHERE id = 'sub'"#,
    ).unwrap();
    assert_eq!(world.sync().new_sessions, 2);
    assert_eq!(world.said("one"), ["hello", "We decided to use SQLite."]);
    assert_eq!(world.said("sub"), ["findings"]);
}

#[test]
fn a_closed_store_is_left_as_it_is_and_not_opened_while_unchanged() {
    let world = World::new();
    let store = Store::new(&world);
    store.session("one", &world.root);
    store.say("one", 1, "user", "hello");
    let Store { file, sql, .. } = store;
    drop(sql);
    let (bytes, long_ago) =
        (fs::read(&file).unwrap(), std::time::SystemTime::now() - std::time::Duration::from_secs(60));
    let backdate = || fs::File::options().write(true).open(&file).unwrap().set_modified(long_ago).unwrap();
    backdate();
    assert_eq!((world.sync().new_messages, world.sync().new_messages), (1, 0));
    assert_eq!(fs::read(&file).unwrap(), bytes);
    assert_eq!(fs::read_dir(file.parent().unwrap()).unwrap().count(), 1);

    // Damage that keeps the size and the time goes unseen, so the store was not opened.
    fs::write(&file, vec![7; bytes.len()]).unwrap();
    backdate();
    assert_eq!(world.sync().warnings, [""; 0]);
    fs::write(&file, vec![7; bytes.len()]).unwrap();
    let warnings = world.sync().warnings;
    assert!(warnings[0].contains("db.sqlite") && !warnings[0].contains("relay.sqlite"), "{warnings:?}");
}
