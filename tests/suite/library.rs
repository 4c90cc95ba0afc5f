//! Libraries that are old, new, damaged or read-only.

use std::fs;

use srelay::project::library_file;
use srelay::{brief, capture, maintenance, memory, search, setup};

use crate::support::World;

/// A library as SessionRelay would have left it at `version`, holding one conversation.
fn world_at_version(version: i64) -> World {
    let world = World::new();
    world.talk("a", &["We decided to use SQLite for storage."]);
    world.sync();
    let database = world.database();
    let mut ours =
        database.prepare("SELECT type, name FROM sqlite_schema WHERE name GLOB 'srelay_*' ORDER BY type DESC").unwrap();
    let ours: Vec<(String, String)> = ours.query_map([], |row| row.try_into()).unwrap().flatten().collect();
    let later = [
        (
            2,
            "DROP TABLE cleanup_detail; DROP TABLE cleanup_log; ALTER TABLE sessions DROP cleanup_at; ALTER TABLE sessions DROP original_message_count;",
        ),
        (3, "DROP TABLE forget_detail; DROP TABLE forget_log; DROP TABLE forget_tombstones;"),
        (4, "DROP TABLE session_vectors;"),
    ];
    let drops = ours.iter().map(|(kind, name)| format!("DROP {kind} IF EXISTS {name};"));
    let drops: String =
        drops.chain(later.iter().filter(|(since, _)| version < *since).map(|(_, sql)| sql.to_string())).collect();
    database.execute_batch(&format!("{drops} PRAGMA user_version = {version}")).unwrap();
    world
}

fn bytes(world: &World) -> Vec<u8> {
    fs::read(library_file(&world.root)).unwrap()
}

#[test]
fn versions_one_to_six_open_and_the_brief_changes_none() {
    for version in 1..=6 {
        let world = world_at_version(version);
        let before = bytes(&world);
        assert!(world.brief().contains("SQLite"), "version {version}");
        assert!(bytes(&world) == before);

        world.talk("a", &["one more"]);
        assert_eq!(world.sync().new_messages, 1);
        assert_eq!(world.found("storage"), ["a"]);
        let now: i64 = world.database().query_row("PRAGMA user_version", [], |row| row.get(0)).unwrap();
        assert_eq!(now, version.max(5));
    }
}

/// The fixture is a library as the release with format 1 wrote it.
#[test]
fn format_one_opens_whole_before_and_after_its_migration() {
    let world = World::new();
    srelay::library::close_idle(Some(&world.root));
    let stored = zstd::decode_all(&include_bytes!("../fixtures/format-1.sqlite.zst")[..]).unwrap();
    fs::write(library_file(&world.root), &stored).unwrap();
    let brief = world.brief();
    for told in ["Run the replay test first", "Postgres", "Never deploy on Fridays", "Do we keep the old tables?"] {
        assert!(brief.contains(told), "{brief}");
    }
    assert!(!brief.contains("Redis"));
    assert_eq!(maintenance::check(&world.root), []);
    assert!(bytes(&world) == stored);

    let visits = search::history(&world.root, "src/db/pool.rs", &Default::default()).unwrap();
    assert_eq!(visits.iter().map(|it| &it.hit.session.source_session_id).collect::<Vec<_>>(), ["db"]);
    let version: i64 = world
        .database()
        .query_row("SELECT value FROM srelay_meta WHERE key = 'version'", [], |row| row.get(0))
        .unwrap();
    assert_eq!((version, world.brief(), world.found("分区")), (2, brief, vec!["db".to_owned()]));
    assert!(memory::decisions(&world.root, &Default::default()).unwrap()[0].pinned);
    assert_eq!(srelay::handoff::facts::query(&world.root, Default::default()).unwrap()[0].object, "moved");
    assert_eq!(maintenance::check(&world.root), []);
}

#[test]
fn a_newer_or_damaged_library_is_refused_and_left_as_it_is() {
    type Spoil = fn(&World);
    let cases: [(Spoil, &str); 4] = [
        (|world| world.database().execute_batch("PRAGMA user_version = 7").unwrap(), "SRELAY_NEWER_LIBRARY"),
        (
            |world| world.database().execute_batch("UPDATE srelay_meta SET value = 99 WHERE key = 'version'").unwrap(),
            "SRELAY_NEWER_LIBRARY",
        ),
        (|world| fs::write(library_file(&world.root), "not a database ".repeat(99)).unwrap(), "SRELAY_CORRUPT_LIBRARY"),
        (|world| fs::write(library_file(&world.root), "").unwrap(), "SRELAY_CORRUPT_LIBRARY"),
    ];
    for (spoil, code) in cases {
        let world = World::new();
        spoil(&world);
        let before = bytes(&world);
        assert_eq!(brief::brief(&world.root, &Default::default()).unwrap_err().code(), code);
        assert_eq!(
            capture::sync(&world.places, &world.root, &Default::default(), &mut |_| {}).unwrap_err().code(),
            code
        );
        assert_eq!(setup::init(&world.places, &world.root, false).unwrap_err().code(), code);
        assert!(bytes(&world) == before);
    }
}

#[test]
fn a_read_only_library_answers_in_full_and_refuses_writes() {
    let behind = World::new();
    behind.talk("a", &["We decided to use SQLite for storage."]);
    behind.sync();
    behind.database().execute("UPDATE messages SET content = content || ' Edited since.'", []).unwrap();
    for world in [world_at_version(1), world_at_version(5), behind] {
        let file = library_file(&world.root);
        let mut permissions = fs::metadata(&file).unwrap().permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&file, permissions).unwrap();
        let before = bytes(&world);
        assert_eq!(world.found("storage"), ["a"]);
        assert!(world.brief().contains("SQLite"));
        assert_eq!(
            memory::record(&world.root, "Use tabs", &Default::default()).unwrap_err().code(),
            "SRELAY_READ_ONLY"
        );
        assert!(bytes(&world) == before);
    }
}

#[test]
fn the_brief_does_not_wait_for_a_writer() {
    let world = World::new();
    memory::record(&world.root, "Use tabs", &Default::default()).unwrap();
    let writer = world.database();
    writer.execute_batch("BEGIN IMMEDIATE; DELETE FROM sessions").unwrap();
    assert!(world.brief().contains("Use tabs"));
}

#[test]
fn the_forks_pins_and_an_archived_sessions_decisions_are_kept() {
    let world = world_at_version(6);
    let archived = r#"INSERT INTO sessions (id, source, source_session_id, project_id, state, created_at, cleanup_at, decisions)
        VALUES ('00', 'zcode', 'z', 'p', 'confirmed', '2020-01-01T00:00:00.000Z', '2021-01-01T00:00:00.000Z',
          '[{"text":"采用 gRPC 通信","seq":3,"pinned":true},{"text":"改用 Thrift","seq":5},{"text":"改用 SOAP","seq":7}]');
        CREATE TABLE decision_validity (session_id, decision_key, active);
        INSERT INTO decision_validity VALUES ('00', '改用soap', 0)"#;
    world.database().execute_batch(archived).unwrap();
    assert_eq!(world.decisions(), ["采用 gRPC 通信", "We decided to use SQLite for storage.", "改用 Thrift"]);
    assert_eq!(world.found("thrift"), ["z"]);
}

#[cfg(unix)]
#[test]
fn the_folder_is_its_owners_alone() {
    use std::os::unix::fs::PermissionsExt;
    let world = World::new();
    assert_eq!(fs::metadata(world.root.join(".sessionrelay")).unwrap().permissions().mode() & 0o777, 0o700);
}
