//! The executable is wired to the core, and keeps its conventions.

use crate::support::World;

fn stdout(world: &World, args: &[&str]) -> String {
    String::from_utf8(world.run(args).stdout).unwrap()
}

#[test]
fn init_captures_and_brief_and_search_give_the_history_back() {
    let world = World::new();
    std::fs::remove_dir_all(world.root.join(".sessionrelay")).unwrap();
    world.talk("a", &["We decided to use PostgreSQL for orders.", "I will add the migrations."]);
    let init = world.json(&["init"]);
    assert_eq!((&init["created"], &init["sync"]["newMessages"]), (&true.into(), &2.into()));
    assert!(stdout(&world, &["brief"]).contains("PostgreSQL for orders"));
    let hit = &world.json(&["search", "migration"])["hits"][0];
    assert_eq!(hit["provenance"]["sessionId"], hit["sessionId"]);
    let shown = world.json(&["show", &hit["sessionId"].as_str().unwrap()[..6]]);
    assert_eq!(shown["messages"][1]["seq_num"], 2);
    assert_eq!(world.json(&["status"])["sessions"]["total"], 1);
    assert_eq!(world.json(&["list"])["sessions"][0]["source_session_id"], "a");
}

#[test]
fn failures_are_json_too_and_exit_non_zero() {
    let world = World::new();
    let elsewhere = world.folder("plain");
    for (args, code) in [
        (&["-C", elsewhere.to_str().unwrap(), "brief"][..], "SRELAY_NO_LIBRARY"),
        (&["show", "ffff"], "SRELAY_NOT_FOUND"),
        (&["list", "--since", "soon"], "SRELAY_BAD_INPUT"),
        (&["no-such-command"], "SRELAY_BAD_INPUT"),
    ] {
        assert_eq!(world.json(args)["error"]["code"], code);
        assert!(!world.run(args).status.success());
    }
}

#[test]
fn an_empty_brief_says_why() {
    let output = World::new().run(&["brief"]);
    assert!(output.stdout.is_empty());
    assert!(String::from_utf8(output.stderr).unwrap().contains("no conversation has been captured"));
}

#[test]
fn stored_escape_codes_do_not_reach_the_terminal() {
    let world = World::new();
    world.talk("a", &["banner \x1b]0;owned\x07 \x1b[2J text"]);
    world.sync();
    for args in [&["show", "a"][..], &["search", "banner"], &["list"]] {
        let printed = stdout(&world, args);
        assert!(printed.contains("banner") && !printed.contains(['\x1b', '\x07']), "{printed:?}");
    }
}

#[test]
fn a_binding_cannot_be_confirmed_without_a_terminal() {
    let world = World::new();
    let other = world.project("other");
    assert_eq!(world.json(&["bind", "--scope", "c1", other.to_str().unwrap()])["proposed"], other.to_str().unwrap());
    assert!(!world.run(&["bind", "--scope", "c1", "--confirm"]).status.success());
    assert!(world.json(&["bind", "--scope", "c1"])["bound"].is_null());

    srelay::project::binding::confirm(&world.places, "c1").unwrap();
    world.run(&["record", "--scope", "c1", "Ship on Fridays"]);
    assert!(stdout(&world, &["brief", "--scope", "c1"]).contains("Memory of other"));
    assert_eq!(world.brief(), "");
}

#[test]
fn corrections_are_commands() {
    let world = World::new();
    let id = world.json(&["record", "Use tabs"])["id"].as_str().unwrap().to_owned();
    assert_eq!(world.json(&["pin", "tabs"])["item"]["pinned"], true);
    assert_eq!(world.json(&["retract", &id])["item"]["closed"], "retracted");
    assert_eq!(world.json(&["decisions"])["count"], 0);
    assert_eq!(world.json(&["decisions", "--all"])["count"], 1);
}
