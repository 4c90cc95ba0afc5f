//! `srelay doctor`, and `install` through the executable: each broken link is named, with a cure that works.

use std::fs;

use serde_json::{Value, json};
use srelay::conversation::log;
use srelay::project::{Config, has_library, library_file, memory_folder};

use crate::support::{World, append};

/// The findings and cures with this verdict. The exit code must agree with the report.
fn diagnosis(world: &World, verdict: &str) -> String {
    let output = world.run(&["doctor", "--json"]);
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(output.status.code(), Some(i32::from(report["ok"] == false)));
    let checks = report["checks"].as_array().unwrap().iter().filter(|check| check["verdict"] == verdict);
    checks.map(|check| format!("{} {}\n", check["finding"], check["cure"])).collect()
}

#[track_caller]
fn assert_says(world: &World, verdict: &str, words: &[&str]) {
    let said = diagnosis(world, verdict);
    assert!(words.iter().all(|word| said.contains(word)), "{said}");
}

fn healthy() -> World {
    let world = World::new();
    world.talk("a", &["We decided to use PostgreSQL for the orders table."]);
    world.sync();
    assert_eq!(world.json(&["install", "claude-code"])["ok"], true);
    world
}

#[test]
fn a_working_chain_has_no_fault_or_warning() {
    let world = healthy();
    world.run(&["install", "zcode"]);
    assert_eq!(diagnosis(&world, "fault") + &diagnosis(&world, "warning"), "");
    assert_says(
        &world,
        "ok",
        &["claude-code: 1 conversation(s) captured", "settings.json answers", "config.json answers"],
    );
}

#[test]
fn a_dry_run_changes_nothing_and_an_unwired_machine_is_a_fault() {
    let world = World::new();
    world.talk("a", &["hello"]);
    let plan = world.json(&["install", "claude-code", "--dry-run"]);
    assert_eq!(plan["changes"].as_array().unwrap().len(), 2);
    assert_says(&world, "fault", &["srelay install claude-code", "1 with unread messages", "srelay sync"]);
    assert!(world.sessions().is_empty());

    world.run(&["install", "claude-code", "--project"]);
    world.sync();
    assert_eq!(diagnosis(&world, "fault"), "");
    assert_eq!(world.run(&["doctor", "--host", "codex"]).status.code(), Some(1));
    world.run(&["uninstall", "claude-code", "--project"]);
    assert_says(&world, "fault", &["Claude Code is not wired"]);
}

#[test]
fn a_folder_with_no_library_is_named_and_not_set_up() {
    let world = healthy();
    fs::remove_dir_all(memory_folder(&world.root)).unwrap();
    assert_says(&world, "fault", &["has no library", "srelay init"]);
    assert!(!has_library(&world.root));
}

#[test]
fn settings_that_silence_the_hooks_are_faults() {
    let world = healthy();
    world.run(&["install", "codex"]);
    append(&world.root.join(".claude/settings.local.json"), r#"{"disableAllHooks": true}"#);
    append(&world.places.codex_home().join("config.toml"), "[features]\nhooks = false\n");
    append(&world.places.home.join(".zcode/cli/config.json"), "{\n  oops");
    assert_says(&world, "fault", &["disableAllHooks", "/hooks", "features.hooks", "line 2"]);
}

#[test]
fn a_moved_executable_and_sessionrelays_entries_are_cured_by_install() {
    let world = healthy();
    let settings = world.places.claude_home().join("settings.json");
    fs::write(&settings, fs::read_to_string(&settings).unwrap().replace("/srelay", "/moved/srelay")).unwrap();
    let old = json!({ "type": "process", "command": "node", "args": ["/z/statebrief/brief.mjs"] });
    let zcode = json!({ "hooks": { "enabled": true, "events": { "SessionStart": [{ "hooks": [old] }] } } });
    append(&world.places.home.join(".zcode/cli/config.json"), zcode.to_string());
    assert_says(&world, "fault", &["which is gone", "SessionRelay's old hook"]);
    world.run(&["install", "claude-code"]);
    world.run(&["install", "zcode"]);
    assert_eq!(diagnosis(&world, "fault"), "");
}

#[cfg(unix)]
#[test]
fn the_users_hook_is_really_run_and_a_projects_is_not() {
    use std::os::unix::fs::PermissionsExt;
    let world = healthy();
    let (script, mark) = (world.base.join("srelay"), world.base.join("ran"));
    fs::write(&script, format!("#!/bin/sh\ntouch {}; echo out of order >&2; exit 3\n", mark.display())).unwrap();
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755)).unwrap();
    let handler = json!({ "type": "command", "command": format!("{} hook session-start", script.display()) });
    let settings = json!({ "hooks": { "SessionStart": [{ "hooks": [handler] }] } }).to_string();

    append(&world.root.join(".claude/settings.json"), &settings);
    assert_says(&world, "warning", &["was not tried"]);
    assert!(!mark.exists());
    fs::write(world.places.claude_home().join("settings.json"), &settings).unwrap();
    assert_says(&world, "fault", &["out of order", "srelay install claude-code"]);
}

#[test]
fn what_keeps_conversations_out_is_pointed_at() {
    let world = healthy();
    append(&memory_folder(&world.root).join("adapters/mine.js"), "throw new Error('never run')");
    Config::load(&world.root).unwrap().set("capture", "ignore_sources", json!(["codex"])).unwrap();
    log::append(&world.places, "codex", Some(&world.root), "it broke here");
    log::append(&world.places, "codex", Some(&world.project("other")), "it broke elsewhere");
    assert_says(&world, "warning", &["srelay ingest", "codex: turned off", "it broke here"]);
    assert!(!diagnosis(&world, "warning").contains("elsewhere"));
}

#[test]
fn a_damaged_library_is_a_fault_and_is_left_as_it_is() {
    let world = healthy();
    let rubbish = "not a database, and long enough to be read as one";
    fs::write(library_file(&world.root), rubbish).unwrap();
    assert_says(&world, "fault", &["is damaged", "backup"]);
    assert_eq!(fs::read_to_string(library_file(&world.root)).unwrap(), rubbish);
}

#[test]
fn a_damaged_index_is_found_and_mended_on_request() {
    let world = healthy();
    world.database().execute_batch("INSERT INTO messages_fts (messages_fts) VALUES ('delete-all')").unwrap();
    assert_says(&world, "fault", &["full-text index is damaged", "doctor --fix"]);
    let report = world.json(&["doctor", "--fix"]);
    assert_eq!((&report["ok"], report["fixed"].as_array().unwrap().len()), (&json!(true), 1), "{report}");
}
