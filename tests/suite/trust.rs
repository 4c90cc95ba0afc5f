//! Text from elsewhere stays out of the brief until the person releases it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use srelay::conversation::Conversation;
use srelay::library::Library;
use srelay::memory::{self, Correction};
use srelay::project::{Config, Tracked, library_file, memory_folder};
use srelay::{brief, search, sessions, setup, transfer, trust};

use crate::support::{World, append, jsonl};
use crate::transfer::{export, import};

const DECISION: &str = "We decided to use Kafka for the OrderEvents queue.";

fn git(world: &World, folder: &Path, args: &[&str]) {
    let mut git = Command::new("git");
    git.current_dir(folder).env("HOME", &world.places.home).env("GIT_CONFIG_NOSYSTEM", "1");
    let output = git.args(["-c", "user.name=t", "-c", "user.email=t@example.com"]).args(args).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

fn commit_all(world: &World) {
    git(world, &world.root, &["add", "--force", "."]);
    git(world, &world.root, &["commit", "-m", "all"]);
}

/// A repository whose own library holds a decision.
fn upstream() -> World {
    let world = World::new();
    git(&world, &world.root, &["init"]);
    memory::record(&world.root, DECISION, &Default::default()).unwrap();
    world
}

fn clone(world: &World) -> PathBuf {
    git(world, &world.base, &["clone", world.root.to_str().unwrap(), "clone"]);
    world.base.join("clone")
}

fn told(root: &Path) -> String {
    let recalled = search::recall_text(root, "Is Kafka right for OrderEvents?", None, None).unwrap();
    brief::brief(root, &Default::default()).unwrap().text.clone() + &recalled
}

#[test]
fn an_import_is_first_hidden_then_searchable_then_told() {
    let (ours, theirs) = (World::new(), World::new());
    ours.talk("one", &[DECISION]);
    import(&theirs, &export(&ours, Default::default()), true);
    assert!(theirs.found("Kafka").is_empty() && theirs.decisions().is_empty() && theirs.said("one").is_empty());
    assert_eq!(trust::withheld(&theirs.root).unwrap().unwrap().quarantined, 1);

    assert!(transfer::lift_quarantine(&theirs.root, "one").unwrap());
    memory::correct(&theirs.root, "Kafka", Correction::Pin, None).unwrap();
    assert_eq!((theirs.found("Kafka"), told(&theirs.root)), (vec!["one".into()], String::new()));
    assert!(sessions::status(&theirs.root).unwrap().why_brief_is_empty().contains("srelay release"));

    assert_eq!(trust::release(&theirs.root, &["one".into()]).unwrap().released, 1);
    assert!(theirs.brief().contains("Kafka") && trust::withheld(&theirs.root).unwrap().is_none());
}

#[test]
fn an_unreleased_retraction_does_not_silence_the_persons_decision() {
    let (ours, theirs) = (World::new(), World::new());
    for world in [&ours, &theirs] {
        memory::record(&world.root, DECISION, &Default::default()).unwrap();
    }
    memory::correct(&theirs.root, "Kafka", Correction::Retract, None).unwrap();
    import(&ours, &export(&theirs, Default::default()), false);
    assert!(ours.brief().contains("Kafka"));
}

#[test]
fn a_cloned_library_is_searchable_but_not_told_until_trusted() {
    let world = upstream();
    commit_all(&world);
    assert!(world.brief().contains("Kafka"), "its maker keeps it");
    let clone = clone(&world);
    world.sync_at(&clone);
    assert_eq!((told(&clone), search::search(&clone, "Kafka", &Default::default()).unwrap().len()), (String::new(), 1));
    let start =
        Conversation { places: world.places.clone(), host: "test".into(), cwd: Some(clone.clone()), scope: None }
            .start()
            .0;
    assert!(start.contains("srelay release --all") && !start.contains("Kafka"), "{start}");

    assert!(trust::release_all(&clone).unwrap().trusted_library);
    memory::record(&clone, "Ship on Fridays", &Default::default()).unwrap();
    assert!(told(&clone).contains("Kafka"));
    fs::rename(&clone, world.base.join("moved")).unwrap();
    assert!(told(&world.base.join("moved")).contains("Kafka"));
}

#[test]
fn a_pull_that_replaces_the_persons_library_or_brings_a_log_ends_its_trust() {
    for name in ["relay.sqlite", "relay.sqlite.bak-1"] {
        let world = upstream();
        append(&world.root.join("README"), "hello");
        git(&world, &world.root, &["add", "README"]);
        git(&world, &world.root, &["commit", "-m", "first"]);
        let clone = clone(&world);
        setup::init(&world.places, &clone, false).unwrap();
        fs::copy(library_file(&world.root), memory_folder(&world.root).join("relay.sqlite.bak-1")).unwrap();
        git(&world, &world.root, &["add", "--force", &format!(".sessionrelay/{name}")]);
        git(&world, &world.root, &["commit", "-m", "second"]);
        assert_eq!(trust::withheld(&clone).unwrap(), None);
        git(&world, &clone, &["pull"]);
        assert!(trust::withheld(&clone).unwrap().unwrap().is_foreign, "{name}");
    }
}

#[test]
fn every_form_of_gits_index_is_read() {
    let world = World::new();
    for (number, (format, change)) in [
        ("sha1", "--index-version=2"),
        ("sha1", "--index-version=4"),
        ("sha1", "--split-index"),
        ("sha256", "--index-version=4"),
    ]
    .into_iter()
    .enumerate()
    {
        let top = world.folder(&number.to_string());
        git(&world, &top, &["init", &format!("--object-format={format}")]);
        let long = format!("a/{}", "x".repeat(150));
        for file in [
            ".semver",
            ".sessionrelayignore",
            &long,
            "b/.s",
            "b/.SessionRelay/Relay.sqlite",
            "c/.sessionrelay/config.json",
            "z",
        ] {
            append(&top.join(file), "x");
        }
        git(&world, &top, &["add", "--intent-to-add", ".semver"]);
        git(&world, &top, &["add", ".sessionrelayignore", "a", "b", "c", "z"]);
        git(&world, &top, &["update-index", change]);
        let seen = ["", "a", "b", "c"].map(|folder| Tracked::of(&top.join(folder)).unwrap());
        let expected = [(false, false), (false, false), (true, true), (false, true)];
        assert_eq!(seen.map(|it| (it.is_foreign(), it.has_foreign_config())), expected, "{format} {change}");
    }
}

#[test]
fn a_cloned_config_and_remembered_roots_capture_nothing_of_others() {
    let world = upstream();
    let (removed, planted) = (world.base.join("removed project"), world.folder("planted"));
    world.talk_in(&removed, "private", &["another project's secret plan"]);
    append(&planted.join("slug/planted.jsonl"), jsonl(&[world.record(&world.base.join("clone"), "user", "planted")]));
    Config::load(&world.root).unwrap().set("capture", "claude_projects_dir", json!(planted)).unwrap();
    Library::writer(&world.root).unwrap().set_meta("roots", json!([removed, ""]).to_string()).unwrap();
    commit_all(&world);
    let clone = clone(&world);
    world.talk_in(&clone, "own", &["hello"]);
    world.sync_at(&clone);
    let listed = sessions::list(&clone, &Default::default(), None).unwrap();
    let captured: Vec<_> = listed.iter().filter(|it| it.source != "note").map(|it| &it.source_session_id).collect();
    assert_eq!(captured, ["own"]);
}

#[cfg(unix)]
#[test]
fn symbolic_links_that_came_in_a_clone_are_not_followed() {
    for link in [".sessionrelay", ".sessionrelay/relay.sqlite", ".sessionrelay/sync.lock", ".sessionrelay/recalled"] {
        let world = upstream();
        let victim = world.project("victim");
        let _ = fs::remove_dir_all(world.root.join(link)).or_else(|_| fs::remove_file(world.root.join(link)));
        std::os::unix::fs::symlink(victim.join(link), world.root.join(link)).unwrap();
        commit_all(&world);
        let clone = clone(&world);
        let before = (fs::read(library_file(&victim)).unwrap(), fs::read_dir(memory_folder(&victim)).unwrap().count());
        for error in [
            setup::init(&world.places, &clone, true).unwrap_err(),
            brief::brief(&clone, &Default::default()).unwrap_err(),
        ] {
            assert!(error.to_string().contains("symbolic link"), "{link}: {error}");
        }
        assert!(
            before == (fs::read(library_file(&victim)).unwrap(), fs::read_dir(memory_folder(&victim)).unwrap().count())
        );
    }
}

#[test]
fn a_library_cannot_name_a_file_outside_its_quarantine() {
    let (ours, theirs) = (World::new(), World::new());
    ours.talk("one", &["hello"]);
    import(&theirs, &export(&ours, Default::default()), false);
    let outside = theirs.root.join("keep.json");
    append(&outside, "{}");
    theirs
        .database()
        .execute("UPDATE sessions SET source_file = '/x/.sessionrelay/quarantine/../../keep.json'", [])
        .unwrap();
    trust::release_all(&theirs.root).unwrap();
    assert!(outside.exists());
}
