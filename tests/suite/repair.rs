//! `check` and `fix`: damage is reported, and mended without loss.

use srelay::maintenance::{self, FaultKind};

use crate::support::World;

fn filled() -> World {
    let world = World::new();
    world.talk("db", &["We decided to use Postgres for the ledger.", "Noted. 数据库索引按月分区。"]);
    world.talk("ui", &["The walrus icon is too small.", "I made it larger."]);
    world.sync();
    srelay::memory::record(&world.root, "Never deploy on Fridays", &Default::default()).unwrap();
    world
}

fn kinds(world: &World) -> Vec<FaultKind> {
    maintenance::check(&world.root).into_iter().map(|fault| fault.kind).collect()
}

#[test]
fn a_sound_library_has_no_fault_and_checking_changes_no_byte() {
    let world = filled();
    let bytes = || std::fs::read(srelay::project::library_file(&world.root)).unwrap();
    let before = bytes();
    assert_eq!(maintenance::check(&world.root), []);
    assert!(bytes() == before);
}

#[test]
fn each_damaged_index_is_reported_and_mended() {
    for (damage, kind) in [
        ("INSERT INTO messages_fts (messages_fts) VALUES ('delete-all')", FaultKind::FullText),
        ("INSERT INTO sessions_fts (rowid, meta_text) VALUES (99, 'ghost')", FaultKind::FullText),
        ("UPDATE messages_fts_data SET block = x'0102030405' WHERE id > 10", FaultKind::FullText),
        ("DROP TRIGGER messages_fts_ad", FaultKind::Database),
        ("DROP TABLE srelay_blocks", FaultKind::Database),
        ("UPDATE srelay_blocks SET data = x'ffffffff'", FaultKind::Index),
        ("DELETE FROM srelay_blocks", FaultKind::Index),
        ("DELETE FROM srelay_documents", FaultKind::Index),
    ] {
        let world = filled();
        let brief = world.brief();
        world.database().execute_batch(damage).unwrap();
        assert!(kinds(&world).contains(&kind), "{damage}: {:?}", maintenance::check(&world.root));
        assert!(!maintenance::fix(&world.root).unwrap().is_empty());
        assert_eq!(maintenance::check(&world.root), [], "{damage}");
        assert_eq!((world.found("walrus"), world.brief()), (vec!["ui".to_owned()], brief), "{damage}");
    }
}

#[test]
fn overwritten_index_pages_give_a_clear_error_and_are_mended() {
    for object in
        ["srelay_blocks", "srelay_documents", "srelay_items_listing", "messages_fts_data", "idx_sessions_state"]
    {
        let world = filled();
        let brief = world.brief();
        overwrite_first_page(&world, object);
        match srelay::search::search(&world.root, "walrus", &Default::default()) {
            Ok(hits) => assert_eq!(hits.len(), 1, "{object}"),
            Err(error) => assert_eq!(error.code(), "SRELAY_CORRUPT_LIBRARY", "{object}"),
        }
        assert!(maintenance::check(&world.root).iter().any(|fault| fault.is_fixable()), "{object}");
        maintenance::fix(&world.root).unwrap();
        assert_eq!(maintenance::check(&world.root), [], "{object}");
        assert_eq!((world.found("walrus"), world.brief()), (vec!["ui".to_owned()], brief), "{object}");
    }
}

#[test]
fn a_changed_or_missing_block_is_an_error_and_never_an_empty_answer() {
    for damage in
        ["UPDATE srelay_blocks SET data = CAST(replace(data, 'alrus', 'xxxxx') AS BLOB)", "DELETE FROM srelay_blocks"]
    {
        let world = filled();
        world.database().execute_batch(damage).unwrap();
        let error = srelay::search::search(&world.root, "walrus", &Default::default()).unwrap_err();
        assert_eq!(error.code(), "SRELAY_CORRUPT_LIBRARY");
    }
}

#[test]
fn damaged_messages_are_reported_and_left_as_they_are() {
    let world = filled();
    overwrite_first_page(&world, "messages");
    let bytes = || std::fs::read(srelay::project::library_file(&world.root)).unwrap();
    let before = bytes();
    assert_eq!(kinds(&world)[0], FaultKind::Database);
    assert_eq!(maintenance::fix(&world.root).unwrap_err().code(), "SRELAY_CORRUPT_LIBRARY");
    assert!(bytes() == before);
}

fn overwrite_first_page(world: &World, object: &str) {
    let sql = "SELECT (rootpage - 1) * page_size, page_size FROM sqlite_schema, pragma_page_size WHERE name = ?";
    let (start, length): (u32, u32) = world.database().query_row(sql, [object], |row| row.try_into()).unwrap();
    let file = srelay::project::library_file(&world.root);
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[start as usize..][..length as usize].fill(0xAB);
    std::fs::write(file, bytes).unwrap();
}
