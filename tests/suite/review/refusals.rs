//! What review refuses, in the words that scripts match on. No refusal changes anything.

use std::fs::{self, File};

use super::{Desk, assert_fails};

#[test]
fn start_needs_a_clean_repository_with_a_commit() {
    let desk = Desk::new(&[("a", "1\n")]);
    desk.git("init -q --bare ../bare");
    desk.git("init -q ../empty");
    for folder in ["..", "../bare", ".git", "missing"] {
        desk.refuses(&format!("-C {folder} review start"), "non-bare Git working tree");
    }
    desk.refuses("-C ../empty review start", "initial Git commit");
    for (path, is_staged) in [("a", false), ("a", true), ("new", false)] {
        desk.write(path, "2\n");
        is_staged.then(|| desk.git("add -A"));
        desk.refuses("review start", "clean workspace");
        desk.git("stash -qu");
    }
    for line in ["review suspend", "review finish", "review abort", "agent diff pending"] {
        desk.refuses(line, "No active Relay session");
    }
    desk.refuses("review recover", "No interrupted");
    desk.ok("review start");
    desk.refuses("review start", "already active");
    desk.refuses("review resume", "already active");
    desk.refuses("review recover", "No interrupted");
    desk.refuses("review end-interrupted-agent-turn", "No agent turn");
}

#[test]
fn a_workspace_that_git_is_busy_with_or_hides_is_not_read() {
    let desk = Desk::started(&[("a", "1\n")]);
    for mark in ["CHERRY_PICK_HEAD", "BISECT_START", "index.lock"] {
        desk.write(&format!(".git/{mark}"), desk.git("rev-parse HEAD"));
        desk.refuses("review suspend", "in progress");
        desk.remove(&format!(".git/{mark}"));
    }
    for (hide, show, fragment) in [
        ("update-index --assume-unchanged a", "update-index --no-assume-unchanged a", "assume-unchanged"),
        ("update-index --skip-worktree a", "update-index --no-skip-worktree a", "assume-unchanged"),
        ("config core.sparseCheckout true", "config core.sparseCheckout false", "Sparse"),
    ] {
        desk.git(hide);
        desk.refuses("review status --json", fragment);
        desk.git(show);
    }
    let conflict = format!("0 {0}\ta\n100644 {0} 2\ta\n", desk.git("rev-parse HEAD:a"));
    super::feed(desk.program("git").args(["update-index", "--index-info"]), &conflict);
    desk.refuses("agent diff pending", "unmerged");
}

#[test]
fn an_ignored_file_is_never_overwritten() {
    // The session's path, and an ignored one that is in its way.
    for (theirs, ignored) in [("x", "x"), ("x", "x/inside"), ("x/inside", "x")] {
        let desk = Desk::started(&[]);
        desk.write(theirs, "the session's\n");
        desk.ok("review suspend");
        desk.write(".git/info/exclude", "x\n");
        desk.write(ignored, "mine\n");
        desk.refuses("review resume", "ignored file would be overwritten");
    }
    let desk = Desk::started(&[("x", "tracked\n")]);
    desk.git("rm -q x");
    desk.turn(&[(".gitignore", "x\n"), ("x", "mine\n")]);
    desk.refuses("review suspend", "ignored file would be overwritten");
    desk.refuses("review abort", "ignored file would be overwritten");
}

#[test]
fn finish_needs_an_identity_and_no_branch_is_overwritten() {
    let desk = Desk::started(&[]);
    let id = desk.json("review status")["session"].as_str().unwrap().to_owned();
    fs::write(desk.world.places.home.join(".gitconfig"), "[user]\nuseConfigOnly = true\n").unwrap();
    desk.turn(&[("a", "1\n")]);
    desk.git("add a");
    desk.refuses("review finish", "tell me who you are");
    for (command, kind) in [("finish", "result"), ("abort", "aborted")] {
        desk.git(&format!("branch relay/{kind}/{id} main"));
        desk.refuses(&format!("review {command}"), "already exists");
        desk.git(&format!("branch -D relay/{kind}/{id}"));
    }
    desk.ok("review abort");
}

#[test]
fn bad_arguments_and_damaged_state_are_named() {
    let desk = Desk::started(&[]);
    desk.refuses("agent diff pending -- ../x", "outside the repository");
    desk.refuses("agent diff pending -z", "requires --name-only");
    for line in [
        "review",
        "review abort --yes",
        "agent diff all",
        "agent diff pending a",
        "agent diff human --stat --name-only",
    ] {
        assert_fails(&desk.run(line), 2, "");
    }

    let lock = File::open(desk.root.join(".git/agent-session-relay/lock")).unwrap();
    lock.lock().unwrap();
    desk.refuses("review suspend", "Another Relay command");
    drop(lock);

    let file = ".git/agent-session-relay/state.json";
    let state = desk.read(file);
    let base = desk.git("rev-parse HEAD");
    for damaged in
        ["", "[]", &state[..99], &state.replace("\"schema\": 1", "\"schema\": 9"), &state.replace(&base, "--all")]
    {
        desk.write(file, damaged);
        desk.refuses("review list", "metadata is invalid");
    }
    desk.write(file, format!("\u{feff}{}", state.replace('\n', "\r\n")));
    desk.ok("review status");
    desk.write(".git/agent-session-relay/transaction.json", "{}");
    desk.refuses("review status", "relay recover");
    desk.refuses("review recover", "srelay did not write it");
}

#[test]
fn inherited_git_variables_are_ignored() {
    let desk = Desk::new(&[("a", "1\n")]);
    let elsewhere =
        ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].map(|name| (name, desk.world.base.join("elsewhere")));
    for line in ["review start", "review suspend", "review resume", "review finish"] {
        super::succeeded(desk.srelay(line).envs(elsewhere.clone()).output().unwrap());
    }
    assert_eq!(desk.git("ls-tree --name-only HEAD"), "a");
}
