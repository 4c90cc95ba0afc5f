//! Review as each host meets it: its hooks, and installing them.

use std::fs;

use serde_json::{Value, json};

use super::{Desk, assert_fails, feed, succeeded, text};

const KIRO_FILE: &str = ".kiro/hooks/agent-session-relay.json";
const KIRO_EVENTS: [&str; 3] = ["prompt-submit", "agent-stop", "pre-tool-use"];

fn shell(command: &str) -> Value {
    json!({ "tool_name": "Bash", "tool_input": { "command": command } })
}

#[test]
fn with_no_active_review_hooks_print_and_create_nothing() {
    let desk = Desk::new(&[]);
    let stay_silent = |folder: &str| {
        for (event, input) in
            KIRO_EVENTS.into_iter().flat_map(|it| [(it, "[".into()), (it, shell("git log").to_string())])
        {
            // With no Git to be found, which they must not need.
            let output = feed(desk.srelay(&format!("-C {folder} hook {event} --host kiro")).env("PATH", ""), &input);
            assert_eq!(
                (output.status.code(), text(&output.stdout), text(&output.stderr)),
                (Some(0), "".into(), "".into())
            );
        }
    };
    [".", ".."].into_iter().for_each(stay_silent);
    assert_eq!(succeeded(desk.hook("claude-code", "pre-tool-use", shell("git log"))), "");
    assert!(desk.files().is_empty() && !desk.root.join(".git/agent-session-relay").exists());
    desk.ok("review start");
    desk.ok("review suspend");
    stay_silent(".");
}

#[test]
fn only_a_denial_or_a_second_conversation_exits_2() {
    let desk = Desk::started(&[]);
    let before = desk.everything();
    for input in ["[]", "{", &format!("{{}}{}", " ".repeat(4 << 20))] {
        for (event, code) in KIRO_EVENTS.into_iter().zip([1, 1, 2]) {
            assert_fails(
                &feed(&mut desk.srelay(&format!("hook {event} --host kiro")), input),
                code,
                "Invalid hook JSON",
            );
        }
    }
    assert_eq!(desk.everything(), before);
    for host in ["kiro", "claude-code", "codex", "zcode"] {
        assert_fails(&desk.hook(host, "pre-tool-use", shell("timeout 5 git log")), 2, "srelay agent diff pending");
        assert_eq!(succeeded(desk.hook(host, "pre-tool-use", shell("ls 2>/dev/null"))), "");
    }

    succeeded(desk.hook("kiro", "prompt-submit", json!({ "session_id": "one" })));
    let other = || json!({ "session_id": "two" });
    assert_fails(&desk.hook("kiro", "prompt-submit", other()), 2, "Another Kiro conversation");
    assert_fails(&desk.hook("kiro", "agent-stop", other()), 2, "different Kiro conversation");
    assert_fails(&desk.hook("codex", "prompt-submit", other()), 2, "Another agent conversation");
    assert_eq!(succeeded(desk.hook("codex", "agent-stop", other())), "");
    assert_eq!(desk.json("agent status")["phase"], "agent");

    desk.git("commit -q --allow-empty -m stray");
    assert_fails(&desk.hook("kiro", "agent-stop", json!({})), 1, "HEAD changed outside Relay");
    for (event, key) in [("prompt-submit", "additionalContext"), ("agent-stop", "systemMessage")] {
        let told = succeeded(desk.hook("claude-code", event, json!({})));
        assert!(told.contains(key) && told.contains("srelay review recover"), "{told}");
    }
}

#[test]
fn a_conversation_is_told_the_protocol_once_and_then_reminded() {
    let desk = Desk::started(&[]);
    let told = |event: &str, input: Value| {
        let printed = succeeded(desk.hook("claude-code", event, input));
        let answer: Value = serde_json::from_str(&printed).unwrap_or_default();
        answer["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
    };
    let turn = |id: Value| {
        let text = told("prompt-submit", json!({ "session_id": id }));
        told("agent-stop", json!({ "session_id": id }));
        assert!(text.starts_with("[Agent-Session-Relay active]\n"), "{text}");
        text.lines().count() > 3
    };
    let ids = [json!("a"), json!("a"), json!("b"), json!("a"), Value::Null, Value::Null];
    assert_eq!(ids.map(turn), [true, false, true, false, true, true]);
    assert!(told("session-start", json!({ "session_id": "a", "source": "compact" })).contains("diff human"));
    assert_eq!(told("prompt-submit", json!({ "session_id": "a", "agent_id": "sub" })), "");
    assert_eq!(desk.json("agent status")["turn"], 6);
}

#[test]
fn a_conversation_that_ends_in_its_turn_hands_back_with_approvals_kept() {
    let desk = Desk::started(&[]);
    let input = |id: &str| json!({ "session_id": id, "cwd": desk.root });
    succeeded(feed(&mut desk.srelay("-C .. hook prompt-submit --host kiro"), &input("one").to_string()));
    desk.write("a", "1\n");
    desk.git("add a");
    for (id, phase) in [("two", "agent"), ("one", "human")] {
        succeeded(desk.hook("claude-code", "session-end", input(id)));
        assert_eq!(desk.json("agent status")["phase"], phase);
    }
    assert_eq!(desk.short_status(), "A  a");
}

#[test]
fn kiros_file_is_written_once_and_an_edited_one_needs_force() {
    let desk = Desk::new(&[(".kiro/hooks/mine.json", "{}")]);
    desk.ok("install kiro --project");
    let written = desk.read(KIRO_FILE);
    let entry = |event: &str, trigger: &str| {
        let action = json!({ "type": "command", "command": format!("srelay hook {event} --host kiro") });
        json!({ "name": format!("agent-session-relay-{event}"), "trigger": trigger, "action": action, "timeout": 60, "enabled": true })
    };
    let hooks =
        [entry("prompt-submit", "UserPromptSubmit"), entry("agent-stop", "Stop"), entry("pre-tool-use", "PreToolUse")];
    assert_eq!(serde_json::from_str::<Value>(&written).unwrap(), json!({ "version": "v1", "hooks": hooks }));
    assert_eq!(desk.json("install kiro --project")["changes"], json!([]));

    desk.write(KIRO_FILE, written.replace(" --host kiro", "").replace("srelay hook", "relay kiro hook"));
    desk.ok("install kiro --project");
    assert_eq!(desk.read(KIRO_FILE), written, "the original's file is replaced");
    desk.write(KIRO_FILE, written.replace("60", "90"));
    desk.refuses("install kiro --project", "--force");
    desk.ok("install kiro --project --force");
    assert_eq!(desk.read(KIRO_FILE), written);
    desk.ok("uninstall kiro --project");
    assert_eq!(
        desk.files().into_keys().collect::<Vec<_>>(),
        [&format!("{KIRO_FILE}.srelay-backup-1"), ".kiro/hooks/mine.json"]
    );

    desk.refuses("-C .. install kiro --project", "non-bare Git working tree");
    desk.ok("-C .. install kiro --global");
    assert!(desk.world.places.home.join(KIRO_FILE).is_file());
    assert!(text(&desk.run("doctor --host kiro").stdout).contains("has the review hooks"));
    if cfg!(unix) {
        fs::remove_dir_all(desk.root.join(".kiro")).unwrap();
        desk.link(".kiro", "..");
        desk.refuses("install kiro --project --force", "symlink");
    }
}

#[test]
fn installing_again_adds_the_guard_and_replaces_the_originals_hooks() {
    let desk = Desk::new(&[]);
    desk.ok("install claude-code --project");
    let file = ".claude/settings.json";
    let current: Value = serde_json::from_str(&desk.read(file)).unwrap();
    assert!(current["hooks"]["PreToolUse"].to_string().contains("hook pre-tool-use --host claude-code"));

    let mut earlier = current.clone();
    earlier["hooks"].as_object_mut().unwrap().remove("PreToolUse");
    let originals = json!({ "hooks": [{ "type": "command", "command": "relay claude-code hook agent-stop" }] });
    earlier["hooks"]["Stop"].as_array_mut().unwrap().push(originals);
    desk.write(file, earlier.to_string());
    desk.ok("install claude-code --project");
    assert_eq!(serde_json::from_str::<Value>(&desk.read(file)).unwrap(), current);
}
