//! `forget`, `archive` and `rebuild`: what must go is gone from every byte, and nothing else is.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;
use srelay::library::Library;
use srelay::maintenance::{self, ArchiveOptions};
use srelay::memory::{self, Correction};
use srelay::project::{library_file, memory_folder};

use crate::support::{World, append, jsonl};

/// The files below `folder` that have `word` in their bytes.
pub fn holding(folder: &Path, word: &str) -> Vec<PathBuf> {
    let look = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => {
            memchr::memmem::find(&bytes.to_ascii_lowercase(), word.as_bytes()).map(|_| path).into_iter().collect()
        }
        Err(_) => holding(&path, word),
    };
    fs::read_dir(folder).into_iter().flatten().flat_map(|entry| look(entry.unwrap().path())).collect()
}

/// Indexes store a word without the start that it shares with the one before, so its tail is what is looked for.
fn assert_gone(world: &World) {
    for tail in ["uetzalco", "饕餮"] {
        assert_eq!(holding(&memory_folder(&world.root), tail), [] as [PathBuf; 0], "{tail}");
    }
    assert_eq!(maintenance::check(&world.root), []);
}

/// A conversation to keep, and `secret`, which has a title, a decision, a touched file and a subagent.
fn filled() -> World {
    let world = World::new();
    world.talk("kept", &["We decided to use Postgres for the ledger.", "Noted."]);
    let file =
        world.talk("secret", &["We decided to use Quetzalcoatl for payroll.", &"饕餮 quetzalcoatl ".repeat(3000)]);
    let edit = json!([{ "type": "tool_use", "id": "toolu_0123456789abcdef", "name": "Edit", "input": { "file_path": "quetzalcoatl.rs" } }]);
    let title = json!({ "type": "custom-title", "customTitle": "Quetzalcoatl pay" });
    append(&file, jsonl(&[world.record(&world.root, "assistant", edit), title]));
    let mut reply = world.record(&world.root, "assistant", "Quetzalcoatl is in three files.");
    (reply["isSidechain"], reply["sessionId"]) = (json!(true), json!("secret"));
    append(&world.transcript(&world.root, "secret/subagents/agent-1"), jsonl(&[reply]));
    assert_eq!(world.sync().new_sessions, 3);
    world
}

fn id_of(world: &World, name: &str) -> String {
    world.sessions().into_iter().find(|session| session.source_session_id == name).unwrap().id
}

fn forget(world: &World, name: &str) -> maintenance::Forgotten {
    maintenance::forget(&world.places, &world.root, name).unwrap()
}

#[test]
fn a_forgotten_conversation_is_in_no_byte_of_any_file() {
    let world = filled();
    let (id, folder) = (id_of(&world, "secret"), memory_folder(&world.root));
    // Another program keeps the log from being removed, and has tables of its own.
    let other = world.database();
    let tables = format!(
        "CREATE TABLE compress_detail (session_id TEXT, text TEXT); INSERT INTO compress_detail VALUES ('{id}', 'quetzalcoatl');
         CREATE TABLE strict (owner REFERENCES sessions (id), text); INSERT INTO strict VALUES ('{id}', 'quetzalcoatl');
         CREATE TABLE decision_validity (session_id, decision_key, active, superseded_by);
         INSERT INTO decision_validity VALUES ('{id}', 'usequetzalcoatl', 1, NULL), ('00', 'old', 0, 'usequetzalcoatl');
         INSERT INTO scope_log VALUES (1, 'note', json_object('id', '{id}', 'title', 'Quetzalcoatl'), NULL, '');
         CREATE TABLE graph_tags (name TEXT); INSERT INTO graph_tags VALUES ('quetzalcoatl');
         INSERT INTO cleanup_log VALUES (1, 'manual', 'archive', '', 1, 0, 0, '');
         INSERT INTO cleanup_detail VALUES (1, '{id}', 'Quetzalcoatl pay', 'claude-code', 1, 1, '')"
    );
    other.execute_batch(&tables).unwrap();
    other.execute("VACUUM INTO ?", [folder.join("relay.sqlite.bak-1").to_str()]).unwrap();
    append(&folder.join(format!("quarantine/p-1/sessions/{id}.json")), "quetzalcoatl");
    append(&folder.join("watch.log"), "confirmed Quetzalcoatl pay");
    assert_eq!(holding(&folder, "uetzalco").len(), 5);

    let gone = forget(&world, "secret");
    assert_eq!((gone.message_count, gone.subagents, gone.left_in.len()), (2, 1, 0));
    assert_gone(&world);
    assert_eq!(holding(&folder, "postgres").len(), 2, "the backup keeps the rest");
    assert_eq!(world.found("ledger"), ["kept"]);
    assert_eq!(world.decisions(), ["We decided to use Postgres for the ledger."]);
}

#[test]
fn it_stays_forgotten_when_it_goes_on_is_forked_or_loses_its_rule() {
    let world = filled();
    forget(&world, "secret");
    let file = world.talk("secret", &["More on Quetzalcoatl."]);
    fs::remove_file(world.root.join(".sessionrelayignore")).unwrap();
    world.sync();
    let copied: String =
        fs::read_to_string(file).unwrap().split_inclusive('\n').filter(|it| it.contains("uuid")).collect();
    append(&world.transcript(&world.root, "fork"), copied);
    world.talk("fork", &["Now about the walrus."]);
    world.sync();
    maintenance::rebuild(&world.places, &world.root, &mut |_| {}).unwrap();
    assert_eq!(world.said("fork"), ["Now about the walrus."]);
    assert_gone(&world);
}

#[test]
fn forgetting_everything_holds_and_lets_new_conversations_in() {
    let world = filled();
    memory::record(&world.root, "Quetzalcoatl is the code name", &Default::default()).unwrap();
    fs::copy(library_file(&world.root), memory_folder(&world.root).join("relay.sqlite.bak-1")).unwrap();
    let all = |id: &str| maintenance::forget_all(&world.places, &world.root, id);
    assert_eq!(all("yes").unwrap_err().code(), "SRELAY_REFUSED");
    assert_eq!(all(&srelay::sessions::status(&world.root).unwrap().project_id).unwrap().sessions, 4);
    assert_gone(&world);
    fs::copy(world.transcript(&world.root, "kept"), world.transcript(&world.root, "fork")).unwrap();
    world.talk("new", &["We decided to use tabs for indentation."]);
    assert_eq!(world.sync().new_sessions, 1);
    assert_eq!(world.decisions(), ["We decided to use tabs for indentation."]);
    assert_gone(&world);
}

#[test]
fn the_next_writer_finishes_a_forget_that_was_killed() {
    let world = filled();
    let (library, other) = (Library::writer(&world.root).unwrap(), world.database());
    other.execute("VACUUM INTO ?", [memory_folder(&world.root).join("relay.sqlite.bak-1").to_str()]).unwrap();
    let ids = library.family_of(&id_of(&world, "secret")).unwrap();
    let first_half = || {
        ids.iter().try_for_each(|id| library.add_tombstone(&library.session(id)?.unwrap()))?;
        library.erase(&ids)?;
        srelay::index::merge::purge(&library)?;
        library.request_wipe()
    };
    library.write(first_half).unwrap();
    assert_eq!(maintenance::check(&world.root)[0].kind, maintenance::FaultKind::Unwiped);
    memory::record(&world.root, "Use tabs", &Default::default()).unwrap();
    assert_gone(&world);
}

#[test]
fn a_backup_that_cannot_be_cleaned_is_named() {
    let world = filled();
    let backup = memory_folder(&world.root).join("relay.sqlite.bak-1");
    append(&backup, "quetzalcoatl ".repeat(500));
    assert_eq!(forget(&world, "secret").left_in, [backup]);
}

#[test]
fn archiving_rewrites_a_large_library_only_once_that_frees_much() {
    let world = World::new();
    let filler = "lorem ipsum dolor sit amet ".repeat(60_000);
    world.talk("large", &["The long log follows.", &filler]);
    world.talk("small", &["We decided to use Postgres.", "The walrus agrees."]);
    world.sync();
    let size_after = |id: &str| {
        let options = ArchiveOptions { sessions: vec![id.into()], include_protected: true, ..Default::default() };
        assert_eq!(maintenance::archive(&world.root, &options).unwrap().archived, 1);
        assert_eq!(maintenance::check(&world.root), []);
        let same_words = "INSERT INTO messages_fts (messages_fts, rank) VALUES ('integrity-check', 1)";
        world.database().execute(same_words, []).unwrap();
        fs::metadata(library_file(&world.root)).unwrap().len()
    };
    let before = fs::metadata(library_file(&world.root)).unwrap().len();
    assert!(size_after("small") >= before);
    assert_eq!((world.said("small").len(), world.found("postgres")), (0, vec!["small".to_owned()]));
    assert!(size_after("large") < before / 4);
}

#[test]
fn archiving_keeps_notes_decisions_and_pins_and_no_sync_undoes_it() {
    let world = filled();
    memory::record(&world.root, "Never deploy on Fridays", &Default::default()).unwrap();
    memory::correct(&world.root, "Postgres", Correction::Pin, None).unwrap();
    let brief = world.brief();
    let options = ArchiveOptions { before: Some("2999-01-01".into()), include_protected: true, ..Default::default() };
    let dry = maintenance::archive(&world.root, &ArchiveOptions { dry_run: true, ..options.clone() }).unwrap();
    assert_eq!((dry.archived, dry.details.len(), world.said("kept").len()), (0, 4, 2));

    let report = maintenance::archive(&world.root, &options).unwrap();
    assert_eq!((report.archived, report.skipped, report.bytes_freed), (3, 1, dry.bytes_freed));
    maintenance::rebuild(&world.places, &world.root, &mut |_| {}).unwrap();
    assert_eq!((world.said("kept").len(), world.brief()), (0, brief.clone()));
    assert_eq!((world.found("ledger"), world.found("fridays").len()), (vec!["kept".to_owned()], 1));
    assert!(holding(&memory_folder(&world.root), "饕餮 quetzalcoatl").is_empty());
    world.talk("kept", &["Back again."]);
    world.sync();
    assert_eq!((world.said("kept"), world.brief()), (vec!["Back again.".to_owned()], brief));

    let hard = maintenance::archive(&world.root, &ArchiveOptions { hard: true, ..options }).unwrap();
    assert_eq!((hard.archived, hard.skipped, world.sync().new_sessions), (2, 2, 0));
    assert_eq!(world.decisions(), ["We decided to use Postgres for the ledger.", "Never deploy on Fridays"]);
    assert_eq!(maintenance::check(&world.root), []);
}

#[test]
fn archiving_takes_the_oldest_and_spares_what_is_in_progress_or_tagged() {
    let world = World::new();
    for (name, day) in [("first", "2020-01-01"), ("tagged", "2020-01-02"), ("third", "2020-01-03")] {
        world.set_clock(&format!("{day}T10:00:00Z"));
        world.talk(name, &[name]);
    }
    world.set_clock(&srelay::time::now());
    world.talk("now", &["Still going."]);
    world.sync();
    world.database().execute_batch("UPDATE sessions SET user_tags = '[\"保留\"]' WHERE title = 'tagged'").unwrap();
    let outcome = |options| {
        let details = maintenance::archive(&world.root, &ArchiveOptions { dry_run: true, ..options }).unwrap().details;
        details
            .into_iter()
            .map(|it| it.skip_reason.map_or(it.title.unwrap(), |why| format!("!{why}")))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        outcome(ArchiveOptions { megabytes: Some(1.0), ..Default::default() }),
        ["first", "!tagged", "third", "!active"]
    );
    assert_eq!(outcome(ArchiveOptions { megabytes: Some(1e-6), ..Default::default() }), ["first"]);
    assert_eq!(outcome(ArchiveOptions { before: Some("2020-01-02".into()), ..Default::default() }), ["first"]);
    assert_eq!(outcome(ArchiveOptions { days: Some(30), source: Some("codex".into()), ..Default::default() }), [""; 0]);
    assert_eq!(outcome(ArchiveOptions { sessions: vec!["third".into()], ..Default::default() }), ["third"]);
}

#[test]
fn rebuilding_loses_nothing() {
    let world = filled();
    memory::record(&world.root, "Never deploy on Fridays", &Default::default()).unwrap();
    memory::correct(&world.root, "payroll", Correction::Retract, None).unwrap();
    world
        .database()
        .execute_batch("UPDATE sessions SET user_tags = '[\"walrus\"]' WHERE source_session_id = 'kept'")
        .unwrap();
    fs::remove_file(world.transcript(&world.root, "kept")).unwrap();
    let state = || (world.found("walrus"), world.sessions(), world.brief(), world.said("kept"), world.said("secret"));
    let before = state();
    assert_eq!(maintenance::rebuild(&world.places, &world.root, &mut |_| {}).unwrap().new_messages, 0);
    assert!(state() == before);
    assert_eq!(maintenance::check(&world.root), []);
}

#[cfg(feature = "cli")]
#[test]
fn the_commands_refuse_as_sessionrelay_does() {
    let world = filled();
    let code = |args: &[&str]| world.run(args).status.code().unwrap();
    assert_eq!([code(&["forget"]), code(&["archive", "--source", "codex"]), code(&["rebuild"])], [2; 3]);
    assert_eq!([code(&["forget", "zz"]), code(&["forget", "kept", "--note", "x"]), code(&["forget", "--all"])], [1; 3]);
    assert_eq!(world.json(&["forget", "kept"])["messageCount"], 2);
    world.talk("kept", &["One more thing."]);
    world.sync();
    assert_eq!((code(&["forget", "kept", "--yes"]), world.said("kept").len()), (1, 3));
    assert_eq!([code(&["forget", "kept"]), code(&["forget", "kept", "--yes"]), code(&["rebuild", "--force"])], [0; 3]);
    assert_eq!(world.json(&["forget", "--history"])[0]["messages_affected"], 3);
}
