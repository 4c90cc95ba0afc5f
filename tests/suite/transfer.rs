//! Export and import: whole, idempotent, redacted, and refused when anything is wrong.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use srelay::library::{Filter, Kind};
use srelay::memory::{self, Correction, ListOptions, RecordOptions};
use srelay::transfer::{self, ExportOptions, Format, ImportOptions, Imported, Package};
use srelay::{sessions, trust};

use crate::support::{World, seeded};

pub fn export(world: &World, options: ExportOptions) -> PathBuf {
    world.sync();
    let file = world.base.join(format!("{}.hop", world.tick()));
    transfer::export(&world.places, &world.root, &file, &options).unwrap().file
}

pub fn import(world: &World, file: &Path, quarantine: bool) -> Imported {
    transfer::import(&world.places, &world.root, file, &ImportOptions { from: None, quarantine }).unwrap()
}

fn zipped(entries: &[(&str, &[u8])]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in entries {
        zip.start_file(*name, zip::write::SimpleFileOptions::default().compression_level(Some(1))).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A package whose manifest lists `listed` truly, with `unlisted` added.
fn package(listed: &[(&str, &[u8])], unlisted: &[(&str, &[u8])]) -> Vec<u8> {
    let hash = |(name, bytes): &(&str, &[u8])| {
        (name.to_string(), json!(format!("sha256:{}", hex::encode(Sha256::digest(bytes)))))
    };
    let manifest =
        json!({ "format": "hop/1.0", "integrity": { "files": Value::Object(listed.iter().map(hash).collect()) } });
    zipped(&[listed, unlisted, &[("manifest.json", manifest.to_string().as_bytes())]].concat())
}

fn session(id: &str, words: &str) -> Vec<u8> {
    let messages = json!([{ "seq": 1, "role": "user", "content": words }]);
    json!({ "source": "x", "source_session_id": id, "created_at": "2026-03-05", "messages": messages })
        .to_string()
        .into()
}

fn unzipped(file: &Path) -> String {
    let (mut zip, mut text) = (zip::ZipArchive::new(fs::File::open(file).unwrap()).unwrap(), String::new());
    for index in 0..zip.len() {
        zip.by_index(index).unwrap().read_to_string(&mut text).unwrap();
    }
    text
}

fn items(world: &World) -> Vec<String> {
    let options = ListOptions { include_closed: true, ..Default::default() };
    let all = [memory::decisions(&world.root, &options).unwrap(), memory::unresolved(&world.root, &options).unwrap()];
    all.concat()
        .iter()
        .map(|it| format!("{} {:?} {} {:?} {} {}", it.id, it.kind, it.pinned, it.closed, it.at, it.text))
        .collect()
}

fn sender() -> World {
    let world = World::new();
    world.talk(
        "one",
        &[
            "We decided to use PostgreSQL for orders. See src/db/pool.rs",
            "Noted.",
            "We decided to use tabs everywhere.",
        ],
    );
    let edit = json!([{ "type": "tool_use", "id": "t", "name": "Edit", "input": { "file_path": "src/cart.rs" } }]);
    crate::support::append(
        &world.transcript(&world.root, "one"),
        crate::support::jsonl(&[world.record(&world.root, "assistant", edit)]),
    );
    world.sync();
    for (text, kind) in [("No ORM", Kind::Negative), ("支付用哪家？", Kind::Question)] {
        let options = RecordOptions { kind: Some(kind), tags: vec!["rule".into()], ..Default::default() };
        memory::record(&world.root, text, &options).unwrap();
    }
    memory::correct(&world.root, "PostgreSQL", Correction::Pin, None).unwrap();
    memory::correct(&world.root, "tabs", Correction::Retract, None).unwrap();
    world
}

#[test]
fn all_arrives_once_with_its_marks_whether_or_not_by_way_of_quarantine() {
    let ours = sender();
    let file = export(&ours, Default::default());
    assert_eq!(import(&ours, &file, false), Imported { skipped: 3, ..Default::default() });
    for quarantine in [false, true] {
        let theirs = World::new();
        assert_eq!(import(&theirs, &file, quarantine).imported, 3);
        assert_eq!(import(&theirs, &file, !quarantine), Imported { skipped: 3, ..Default::default() });
        trust::release_all(&theirs.root).unwrap();
        assert_eq!(
            (items(&theirs), theirs.said("one"), theirs.brief()),
            (items(&ours), ours.said("one"), ours.brief())
        );
        let count = |filter| sessions::list(&theirs.root, &filter, None).unwrap().len();
        assert_eq!(count(Filter { files: vec!["cart.rs".into()], ..Default::default() }), 1);
        assert_eq!(count(Filter { files: vec!["pool.rs".into()], ..Default::default() }), 1);
        assert_eq!(count(Filter { tags: vec!["rule".into()], ..Default::default() }), 2);

        memory::correct(&theirs.root, "PostgreSQL", Correction::Unpin, None).unwrap();
        assert_eq!(import(&theirs, &file, quarantine).skipped, 3);
        assert_eq!(import(&ours, &export(&theirs, Default::default()), false).skipped, 3);
    }
}

#[test]
fn a_conversation_that_has_grown_is_extended_and_needs_releasing_again() {
    let (ours, theirs) = (sender(), World::new());
    let bare = export(&ours, ExportOptions { decisions_only: true, ..Default::default() });
    import(&theirs, &bare, false);
    assert_eq!((theirs.said("one"), items(&theirs)), (vec![], items(&ours)));
    let short = export(&ours, Default::default());
    assert_eq!(import(&theirs, &short, false).updated, 3);
    trust::release_all(&theirs.root).unwrap();

    ours.talk("one", &["We decided to use Kafka for events."]);
    assert_eq!(import(&theirs, &export(&ours, Default::default()), true).quarantined, 1);
    assert!(theirs.brief().contains("PostgreSQL") && theirs.found("Kafka").is_empty());
    transfer::lift_quarantine(&theirs.root, "one").unwrap();
    assert!(!theirs.brief().contains("Kafka") && theirs.found("Kafka") == ["one"]);
    assert_eq!([&short, &bare].map(|older| import(&theirs, older, false).skipped), [3, 3]);
    assert_eq!((theirs.said("one"), theirs.sessions().len()), (ours.said("one"), 3));
}

#[test]
fn a_package_never_changes_the_persons_own_session() {
    let (ours, stranger, later) = (World::new(), World::new(), World::new());
    ours.talk("one", &["hello"]);
    ours.sync();
    stranger.talk("one", &["something else"]);
    later.talk("one", &["hello", "and more"]);
    for other in [&stranger, &later] {
        let file = export(other, Default::default());
        assert_eq!((import(&ours, &file, false).imported, import(&ours, &file, false).skipped), (1, 1));
    }
    let mut said: Vec<_> = ours.sessions().iter().map(|it| format!("{} {:?}", it.origin, ours.said(&it.id))).collect();
    said.sort();
    assert_eq!(said, [r#"auto ["hello"]"#, r#"imported ["and more"]"#, r#"imported ["something else"]"#]);
}

#[test]
fn what_is_forgotten_or_ignored_stays_out() {
    let (ours, theirs) = (World::new(), World::new());
    ours.talk("one", &["hello"]);
    ours.talk("two", &["my salary"]);
    ours.talk("three", &["forgotten by SessionRelay after an import"]);
    let audit = "INSERT INTO forget_log VALUES (1, 'cli:forget', 'session', '', 1, 1, '')";
    theirs.database().execute(audit, []).unwrap();
    let detail = "INSERT INTO forget_detail (forget_log_id, session_id) VALUES (1, ?)";
    theirs.database().execute(detail, [srelay::library::session_id("claude-code", "three")]).unwrap();
    theirs.database().execute("INSERT INTO forget_tombstones VALUES ('claude-code', 'one', '')", []).unwrap();
    fs::write(theirs.root.join(".sessionrelayignore"), "title:salary").unwrap();
    assert_eq!(
        import(&theirs, &export(&ours, Default::default()), false),
        Imported { blocked: 3, ..Default::default() }
    );
}

#[test]
fn secrets_in_rows_that_sessionrelay_stored_reach_no_export() {
    let world = World::new();
    world.talk("one", &["hello"]);
    world.sync();
    let text = "We decided to use OPENAI_API_KEY=sk-proj-abcdefghijklmnopqrstuvwxyz012345 and ghp_abcdefghijklmnopqrstuvwxyz0123456789 password=hunter22x";
    let database = world.database();
    database.execute("UPDATE messages SET content = ?", [text]).unwrap();
    world.found("hello");
    database
        .execute(
            "UPDATE sessions SET title = substr(?, 1, 50), topics = '[\"hunter22x\"]', summary_rule = 'hunter22x'",
            [text],
        )
        .unwrap();
    for (format, decisions_only) in [(Format::Hop, false), (Format::Hop, true), (Format::Markdown, false)] {
        let file = export(&world, ExportOptions { format, decisions_only, ..Default::default() });
        let written = if format == Format::Hop { unzipped(&file) } else { fs::read_to_string(file).unwrap() };
        assert!(
            written.contains("We decided") && !written.contains("abcdefghi") && !written.contains("hunter22x"),
            "{written}"
        );
    }
}

#[test]
fn markdown_tells_what_holds_and_keeps_text_as_text() {
    let world = sender();
    memory::record(&world.root, "Use <script> and ![x](y)\n# always", &Default::default()).unwrap();
    let written = |format, exclude_tags| {
        fs::read_to_string(export(&world, ExportOptions { format, exclude_tags, ..Default::default() })).unwrap()
    };
    let full = written(Format::Markdown, vec![]);
    for part in [
        "**Pinned:** ",
        "**Rejected:** No ORM",
        "支付用哪家",
        "src/cart.rs",
        r"\<script> and ![x]\(y) # always",
        "## Conversations",
    ] {
        assert!(full.contains(part), "{part} in {full}");
    }
    let summary = written(Format::Summary, vec!["rule".into()]);
    assert!(
        summary.contains("PostgreSQL") && !["tabs", "ORM", "## Conversations"].iter().any(|it| summary.contains(it)),
        "{summary}"
    );
}

#[test]
fn a_bad_package_is_refused_whole() {
    let world = World::new();
    let (good, zeros) = (("sessions/a.json", &session("a", "hello")[..]), vec![0; 40 << 20]);
    let manifest = |format: &str| {
        json!({ "format": format, "integrity": { "files": { "sessions/a.json": "sha256:00" } } }).to_string()
    };
    let mut lying = package(&[good], &[("big", b"x")]);
    let header = lying.windows(4).position(|it| it == b"PK\x01\x02").unwrap();
    lying[header + 24..][..4].copy_from_slice(&0xF000_0000_u32.to_le_bytes());
    let mut understated = lying.clone();
    understated[header + 24..][..4].copy_from_slice(&5_u32.to_le_bytes());
    for (bytes, reason) in [
        (b"plain text".to_vec(), "not a whole ZIP"),
        (zipped(&[good]), "`manifest.json` is missing"),
        (zipped(&[good, ("manifest.json", manifest("hop/2.0").as_bytes())]), "hop/2.0"),
        (zipped(&[good, ("manifest.json", manifest("hop/1.0").as_bytes())]), "does not match its hash"),
        (zipped(&[("manifest.json", manifest("hop/1.0").as_bytes())]), "`sessions/a.json` is missing"),
        (package(&[good], &[("sessions/b.json", good.1)]), "no hash for"),
        (package(&[good], &[("../evil", b"x")]), "leads out"),
        (package(&[good, (r"sessions\..\..\evil", b"x")], &[]), "leads out"),
        (package(&[good], &[("C:/evil", b"x")]), "leads out"),
        (package(&[good], &[("a", &zeros), ("b", &zeros)]), "100 times its size"),
        (lying, "over 64 MiB"),
        (understated, "`sessions/a.json` is"),
        (package(&[good, ("sessions/z.json", b"{\"source\": 1}")], &[]), "sessions/z.json"),
    ] {
        let file = world.base.join("bad.hop");
        fs::write(&file, bytes).unwrap();
        let error = transfer::import(&world.places, &world.root, &file, &Default::default()).unwrap_err();
        assert!(error.code() == "SRELAY_BAD_PACKAGE" && error.to_string().contains(reason), "{reason}: {error}");
        assert!(
            world.sessions().is_empty() && transfer::team(&world.places, &world.root).unwrap().transfers.is_empty()
        );
    }
}

#[cfg(feature = "cli")]
#[test]
fn the_commands_keep_sessionrelays_flags_and_spare_the_persons_files() {
    let (ours, theirs) = (sender(), World::new());
    let exported = ours.json(&["export", "--all", "--exclude-tag", "rule"]);
    assert_eq!((&exported["sessionCount"], ours.run(&["export"]).status.code()), (&json!(1), Some(0)));
    let file = exported["file"].as_str().unwrap();
    assert!(file.ends_with("我的 shop-handoff.hop"));
    fs::write(ours.root.join("HANDOFF.md"), "by hand").unwrap();
    assert_eq!(ours.run(&["export", "--format", "markdown"]).status.code(), Some(2));
    assert_eq!(ours.run(&["export", "--output", ".sessionrelay/relay.sqlite"]).status.code(), Some(2));
    assert_eq!(fs::read_to_string(ours.root.join("HANDOFF.md")).unwrap(), "by hand");

    assert_eq!(theirs.json(&["import", file, "--from", "Li", "--quarantine"])["quarantined"], 3);
    assert_eq!(theirs.json(&["import", "gone.hop", "--release", "one"])["released"], 1);
    assert!(theirs.brief().contains("PostgreSQL") && !theirs.brief().contains("ORM"));
    assert_eq!(theirs.json(&["release"])["count"], 2);
    assert_eq!(theirs.json(&["team", "status"])["senders"], json!([{ "name": "Li", "sessions": 3 }]));
    assert_eq!(theirs.json(&["team", "log"])["transfers"][0]["from_user"], "Li");
    assert_eq!(theirs.run(&["team", "other"]).status.code(), Some(2));
    assert_eq!(ours.run(&["import", "HANDOFF.md"]).status.code(), Some(1));
}

#[cfg(feature = "cli")]
#[test]
fn a_killed_import_leaves_all_or_nothing() {
    let world = World::new();
    let sessions: Vec<_> = (0..150).map(|n| (format!("sessions/{n}.json"), session(&n.to_string(), "hello"))).collect();
    let entries: Vec<_> = sessions.iter().map(|(name, json)| (name.as_str(), &json[..])).collect();
    fs::write(world.root.join("p.hop"), package(&entries, &[])).unwrap();
    for wait_ms in [10, 40, 80, 160] {
        let mut child = world.command().args(["import", "p.hop"]).stdout(std::process::Stdio::null()).spawn().unwrap();
        std::thread::sleep(std::time::Duration::from_millis(wait_ms));
        child.kill().unwrap();
        child.wait().unwrap();
        assert!([0, 150].contains(&world.sessions().len()));
    }
    import(&world, &world.root.join("p.hop"), false);
    assert_eq!(world.sessions().len(), 150);
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_damaged_package_is_refused_or_reads_as_before(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4)) {
        let mut bytes = package(&[("sessions/a.json", &session("a", "hello"))], &[]);
        changes.iter().for_each(|(at, byte)| *at.get_mut(&mut bytes) = *byte);
        let mut said = Vec::new();
        let read = Package::open(Cursor::new(bytes)).and_then(|mut package| {
            package.for_each_session(|packed, _| {
                said.push(packed.messages[0].content.clone());
                Ok(())
            })
        });
        prop_assert!(read.is_err() || said == ["hello"]);
    }
}

#[test]
fn a_handoff_package_arrives_whole_and_waits_for_its_release() {
    use crate::handoff::{caller, deposit, noted};
    let (sender, receiver) = (World::new(), World::new());
    let sent = deposit(&sender, noted("Opaque tokens", "Fix the expiry case first"));
    let file = export(&sender, ExportOptions::default());
    assert_eq!([import(&receiver, &file, false).imported, import(&receiver, &file, false).skipped], [1, 1]);
    let pulled = srelay::handoff::pull(&caller(&receiver), &sent.package.package_id).unwrap();
    assert_eq!((pulled.content_hash, receiver.brief()), (sent.content_hash, String::new()));
    assert!(receiver.run(&["release", "--all"]).status.success());
    assert!(receiver.brief().contains("Fix the expiry case first"));
}
