//! Every transition, killed and failed before each of its steps. Only a debug build can be told to do that.
#![cfg(debug_assertions)]

use std::process::Output;

use super::{CONFIRMATIONS, Desk, assert_fails, feed};

const KILLED: Option<i32> = Some(137);

fn strike(desk: &Desk, line: &str, fault: &str, step: u32) -> Output {
    let input = if line == "review abort" { CONFIRMATIONS } else { "" };
    feed(desk.srelay(line).env("SRELAY_TEST_FAULT", format!("{fault}:{step}")), input)
}

/// Ends with `line` carried out. Returns how many steps it has.
fn strike_every_step(desk: &Desk, line: &str) -> u32 {
    let before = desk.everything();
    let survives = |step: &u32| {
        if strike(desk, line, "fail", *step).status.success() {
            return true;
        }
        assert_eq!(desk.everything(), before, "{line} failed at step {step}");
        assert_eq!(strike(desk, line, "kill", *step).status.code(), KILLED, "{line} at step {step}");
        assert_fails(&desk.run("review status"), 1, "srelay review recover");
        // On Windows Git writes these files with CRLF. They then match no blob, so a spare copy is kept.
        assert!(desk.json("review recover")["exact_copies"].is_null() || cfg!(windows));
        assert_eq!(desk.everything(), before, "{line} was killed at step {step}");
        false
    };
    (1..).find(survives).unwrap() - 1
}

/// One of everything that a switch has to move.
fn make_a_mess(desk: &Desk) {
    desk.write("staged", "A\n");
    desk.git("add staged");
    desk.write("staged", "B\r\n");
    desk.chmod("staged", 0o600);
    desk.remove("file");
    desk.write("file/now a folder", b"\0\xFF");
    std::fs::remove_dir_all(desk.root.join("folder")).unwrap();
    desk.link("folder", "staged");
    desk.write("intended", "i\n");
    desk.git("add -N intended");
    desk.write(".gitignore", "out\n");
    desk.write("out", "built");
}

fn desk() -> Desk {
    let rules = [(".gitattributes", "* text=auto\n"), (".gitignore", ".env\n"), (".env", "SECRET")];
    Desk::new(&[&rules[..], &[("staged", "0\n"), ("file", "f\n"), ("folder/inside", "i\n")]].concat())
}

fn messy_desk() -> Desk {
    let desk = desk();
    desk.ok("review start");
    make_a_mess(&desk);
    desk
}

#[test]
fn start_turns_and_finish() {
    let desk = desk();
    assert_eq!(strike_every_step(&desk, "review start"), 4);
    make_a_mess(&desk);
    for line in ["hook prompt-submit --host kiro", "hook agent-stop --host kiro"] {
        assert_eq!(strike_every_step(&desk, line), 4);
        desk.git("add staged");
        desk.write("staged", line);
    }
    desk.prompt();
    desk.git("add -A -- :!.env");
    assert_eq!(strike_every_step(&desk, "hook prompt-submit --host kiro"), 4);
    assert_eq!(strike_every_step(&desk, "review end-interrupted-agent-turn"), 4);
    assert_eq!(strike_every_step(&desk, "review finish"), 6);
}

#[test]
fn suspend_and_resume() {
    let desk = messy_desk();
    let before = (desk.files(), desk.short_status());
    assert_eq!(strike_every_step(&desk, "review suspend"), 7);
    assert_eq!(strike_every_step(&desk, "review resume"), 6);
    assert_eq!((desk.files(), desk.short_status()), before);
    assert!(!desk.git("rev-list --all --objects").contains(".env"));
}

#[test]
fn abort() {
    let desk = messy_desk();
    assert_eq!(strike_every_step(&desk, "review abort"), 9);
    assert_eq!([desk.git("for-each-ref refs/relay"), desk.short_status()], ["", "?? out"]);
}

#[test]
fn recover_itself_and_what_was_written_meanwhile() {
    let desk = messy_desk();
    let before = desk.everything();
    for step in 1..=5 {
        assert_eq!(strike(&desk, "review suspend", "kill", 7).status.code(), KILLED);
        desk.git("gc -q --prune=now");
        assert_eq!(strike(&desk, "review recover", "kill", step).status.code(), KILLED);
        desk.ok("review recover");
        assert_eq!(desk.everything(), before, "at step {step}");
    }
    strike(&desk, "review suspend", "kill", 5);
    desk.write("staged", "written since\r\n");
    desk.write("unrelated", "new");
    let recovered = desk.json("review recover");
    assert_eq!(desk.git(&format!("show {}:staged", recovered["branch"].as_str().unwrap())), "written since");
    assert_eq!(desk.read(&format!("{}/staged", recovered["exact_copies"].as_str().unwrap())), "written since\r\n");
    assert_eq!([desk.read("staged"), desk.read("unrelated")], ["B\r\n", "new"]);
}

/// Git runs the filter when it has removed the old files and written only some of the new.
#[test]
#[cfg(unix)]
fn halfway_through_a_checkout() {
    let desk = messy_desk();
    desk.write(".git/info/attributes", "staged filter=trap\n");
    desk.git("config filter.trap.required true");
    desk.git("config filter.trap.clean cat");
    let before = desk.everything();
    desk.git("config filter.trap.smudge false");
    desk.refuses("review suspend", "smudge filter trap failed");

    // The filter signals the process group that srelay is given here, which holds only srelay and its Git.
    let signalled = |signal: &str| {
        desk.git(&format!("config filter.trap.smudge 'kill -{signal} 0'"));
        std::os::unix::process::CommandExt::process_group(&mut desk.srelay("review suspend"), 0).output().unwrap()
    };
    assert_eq!(signalled("INT").status.code(), Some(130));
    assert_eq!(desk.everything(), before);
    assert_eq!(signalled("KILL").status.code(), None);
    assert_ne!(desk.files(), before.0);
    desk.ok("review recover");
    assert_eq!(desk.everything(), before);
}
