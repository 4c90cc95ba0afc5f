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
