//! `srelay hook`, run as a host runs it.

use std::fs;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Output, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use srelay::conversation::{CatchUp, Conversation, log};
use srelay::project::{Config, binding, has_library, library_file};
use srelay::sources::noise;

use crate::support::World;

const DECISION: &str = "We decided to use PostgreSQL for the orders table.";

/// Every hook exits 0, whatever it is given.
fn feed(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A usage error ends the hook before it reads.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(0), "{output:?}");
    output
}

/// The injected text, once the envelope is known to be exactly the one that all hosts accept.
fn context(output: &Output, trigger: &str) -> String {
    if output.stdout.is_empty() {
        return String::new();
    }
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap();
    let text = answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert_eq!(answer, json!({ "hookSpecificOutput": { "hookEventName": trigger, "additionalContext": text } }));
    assert!(text.len() <= 10_000 && noise::typed(text).is_empty(), "{text}");
    text.to_owned()
}

/// Run from elsewhere, so that only the input can name the project.
fn hook(world: &World, event: &str, input: Value) -> Output {
    let mut command = world.command();
    feed(command.args(["hook", event, "--host", "codex"]).current_dir(&world.base), input.to_string())
}

fn start(world: &World, cwd: &Path, id: &str) -> String {
    context(&hook(world, "session-start", json!({ "cwd": cwd, "session_id": id })), "SessionStart")
}

fn logged(world: &World) -> String {
    log::read(&world.places).into_iter().map(|entry| entry.message).collect()
}

#[test]
fn the_first_start_in_a_folder_sets_it_up_and_tells_its_history() {
    let world = World::new();
    let fresh = world.folder("新 app/.git").parent().unwrap().to_owned();
    world.talk_in(&fresh, "a", &[DECISION]);
    world.talk("b", &["We decided to use Redis for the cache."]);
    let told = start(&world, &world.folder("新 app/src"), "s");
    assert!(told.contains("PostgreSQL") && !told.contains("Redis"), "{told}");
    assert_eq!(told, srelay::brief::brief(&fresh, &Default::default()).unwrap().text);
    assert_eq!(logged(&world), "");
}

#[test]
fn stop_and_end_capture_silently_and_set_nothing_up() {
    let world = World::new();
    let bare = world.folder("bare");
    for (count, event) in ["agent-stop", "session-end"].into_iter().enumerate() {
        world.talk(event, &[DECISION]);
        for cwd in [&world.root, &bare] {
            let output = hook(&world, event, json!({ "cwd": cwd }));
            assert!(output.stdout.is_empty() && output.stderr.is_empty());
        }
        assert_eq!(world.sessions().len(), count + 1);
    }
    assert!(!has_library(&bare));
}

#[test]
fn with_no_brief_a_notice_says_why() {
    let world = World::new();
    assert!(start(&world, &world.root, "s").contains("no decision or open question yet"));
    let scratch = world.folder("home/tmp/scratch");
    assert!(start(&world, &scratch, "s").contains("in the temp folder") && !has_library(&scratch));
    let gone = world.base.join("gone");
    assert!(start(&world, &gone, "s").contains("has no library") && !gone.exists());

    let mut config = Config::load(&world.root).unwrap();
    config.set("brief", "lang", json!("zh")).unwrap();
    config.set("capture", "mode", json!("off")).unwrap();
    assert!(start(&world, &world.root, "s").contains("采集模式为 `off`"));

    fs::write(library_file(&world.root), "not a database, and long enough to be read as one").unwrap();
    assert!(start(&world, &world.root, "s").contains("srelay doctor"));
    assert!(logged(&world).contains("damaged"));
}

#[test]
fn a_conversation_with_no_folder_is_offered_the_candidates() {
    let world = World::new();
    let other = world.project("other");
    let conversation = Conversation { places: world.places.clone(), host: "dsh".into(), cwd: None, scope: None };
    let (told, _) = conversation.start();
    assert!(told.contains("srelay_bind_project") && told.contains(other.to_str().unwrap()), "{told}");
}

#[test]
fn a_read_only_library_is_still_told_with_a_warning() {
    let world = World::new();
    world.talk("a", &[DECISION]);
    world.sync();
    let mut permissions = fs::metadata(library_file(&world.root)).unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(library_file(&world.root), permissions).unwrap();
    let told = start(&world, &world.root, "s");
    assert!(told.contains("PostgreSQL") && told.contains("out of date") && told.contains("read-only"), "{told}");
}

#[test]
fn a_binding_redirects_the_brief_of_one_conversation_and_not_its_capture() {
    let world = World::new();
    let other = world.project("other");
    world.talk_in(&other, "a", &["We decided to use Redis for the cache."]);
    world.talk("b", &[DECISION]);
    binding::propose(&world.places, "bound", &other).unwrap();
    binding::confirm(&world.places, "bound").unwrap();
    let told = start(&world, &world.root, "bound");
    assert!(told.contains("Redis") && !told.contains("PostgreSQL"), "{told}");
    assert!(world.brief().contains("PostgreSQL"));
    assert!(!start(&world, &world.root, "free").contains("Redis"));
}

#[test]
fn bad_input_and_usage_errors_exit_0_and_are_logged() {
    let world = World::new();
    world.talk("a", &[DECISION]);
    for input in [&b""[..], b"{\"cwd\": ", b"[1]", b"\xff\xfe\x00", b"{\"cwd\": 3}"] {
        let output = feed(world.command().args(["hook", "session-start", "--host", "zcode"]), input);
        assert!(context(&output, "SessionStart").contains("PostgreSQL"));
    }
    for args in
        [&["hook"][..], &["hook", "lunch"], &["hook", "agent-stop", "--bogus"], &["hook", "agent-stop", "--host=vim"]]
    {
        assert!(feed(world.command().args(args), "{}").stdout.is_empty());
    }
    let log = logged(&world);
    for cause in ["not a JSON object", "<EVENT>", "`lunch` is not a hook event", "--bogus", "`vim` is not a host"] {
        assert!(log.contains(cause), "{cause}: {log}");
    }
}

#[test]
fn the_log_stays_small_and_keeps_the_newest() {
    let world = World::new();
    (0..2000).for_each(|number| log::append(&world.places, "codex", None, &format!("failure {number}")));
    let entries = log::read(&world.places);
    assert!(entries.len() < 1000 && entries.last().unwrap().message == "failure 1999");
}

#[test]
fn only_a_hosts_own_variable_names_the_folder() {
    let world = World::new();
    let other = world.project("other");
    let told = |host: &str, variable: &str| {
        let output = feed(world.command().args(["hook", "session-start", "--host", host]).env(variable, &other), "");
        context(&output, "SessionStart")
    };
    assert!(told("zcode", "ZCODE_PROJECT_DIR").contains("other"));
    assert!(told("claude-code", "CLAUDE_PROJECT_DIR").contains("other"));
    assert!(told("codex", "CLAUDE_PROJECT_DIR").contains("我的 shop"));
}

#[test]
fn a_held_lock_does_not_hold_the_hook_and_the_backfill_finishes_later() {
    let world = World::new();
    world.talk("a", &[DECISION]);
    let writer = world.database();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    // The lock is released only after the hook has answered and closed its pipes.
    assert!(start(&world, &world.root, "s").contains("still being read"));
    writer.execute_batch("ROLLBACK").unwrap();
    let conversation =
        Conversation { places: world.places.clone(), host: "test".into(), cwd: Some(world.root.clone()), scope: None };
    let is_told = || conversation.text(&CatchUp::default()).contains("PostgreSQL");
    assert!((0..1200).any(|_| is_told() || {
        std::thread::sleep(Duration::from_millis(50));
        false
    }));
}

#[test]
fn an_old_decision_is_recalled_once_a_conversation_and_only_for_a_person() {
    let world = World::new();
    world.talk("old", &["We decided to use Stripe for refund webhooks."]);
    world.sync();
    for number in 0..40 {
        world.talk(&format!("new-{number}"), &[&format!("We decided to use library{number} for module{number}.")]);
    }
    world.sync();
    assert!(!start(&world, &world.root, "s").contains("Stripe"));
    let prompt = |id: &str, prompt: &str, agent: Option<&str>| {
        let input = json!({ "cwd": world.root, "session_id": id, "prompt": prompt, "agent_id": agent });
        context(&hook(&world, "prompt-submit", input), "UserPromptSubmit")
    };
    let question = "why do the Stripe refund webhooks fail?";
    assert_eq!(prompt("s", "what is the weather like?", None), "");
    assert_eq!(prompt("s", question, Some("subagent")), "");
    assert!(prompt("s", question, None).contains("Stripe for refund webhooks"));
    assert_eq!(prompt("s", question, None), "");
    assert!(prompt("t", question, None).contains("Stripe"));
}
