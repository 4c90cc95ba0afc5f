//! The ways in which a review could lose or leak somebody's work.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::{Desk, succeeded, text};

#[test]
fn a_same_size_edit_just_after_staging_is_seen() {
    // The second is what `main` has, so suspend and resume do not write the file.
    ["six\n", "one\n"].into_iter().for_each(edit_just_after_staging);
}

fn edit_just_after_staging(content: &str) {
    let desk = Desk::started(&[("a", "one\n")]);
    // The file and the index get one time, as within a second, and it is long past when srelay looks.
    desk.git("config core.trustctime false");
    let then = SystemTime::now() - Duration::from_secs(60);
    let date = |path: &str| File::options().write(true).open(desk.root.join(path)).unwrap().set_modified(then).unwrap();
    desk.write("a", "two\n");
    date("a");
    desk.git("add a");
    desk.write("a", content);
    ["a", ".git/index"].into_iter().for_each(date);

    assert_eq!(desk.json("review status")["unstaged_changes"], true);
    assert!(!desk.ok("agent diff pending").contains("+two"));
    desk.refuses("review finish", "Pending changes remain");
    desk.ok("review suspend");
    desk.ok("review resume");
    assert_eq!([desk.short_status(), desk.read("a"), desk.git("show :a")], ["MM a", content, "two"]);
}

/// The agent was interrupted, and the person has staged `a` as it no longer is on disk.
fn interrupted() -> Desk {
    let desk = Desk::started(&[("a", "1\n"), ("b", "1\n")]);
    desk.prompt();
    desk.write("a", "approved\n");
    desk.git("add a");
    desk.write("a", "later\n");
    desk
}

#[test]
fn approvals_survive_an_interrupted_turn() {
    let desk = interrupted();
    desk.refuses("review suspend", "end-interrupted-agent-turn");
    desk.refuses("review finish", "end-interrupted-agent-turn");
    desk.prompt();
    desk.write("b", "the agent's\n");
    desk.git("add -A");
    desk.git("gc -q --prune=now");
    desk.stop();
    assert_eq!(desk.short_status(), "MM a\n M b");
    desk.prompt();
    assert_eq!(desk.git("show HEAD:a"), "approved");

    let desk = interrupted();
    desk.ok("review end-interrupted-agent-turn");
    assert_eq!([desk.git("show :a"), desk.json("review status")["phase"].to_string()], ["approved", "\"human\""]);
}

#[test]
fn what_a_stop_unstages_is_kept_and_named() {
    let desk = interrupted();
    let notice = text(&desk.hook("kiro", "agent-stop", json!({})).stderr);
    assert_eq!(desk.short_status(), " M a");
    desk.git("gc -q --prune=now");
    desk.git(notice.split('`').nth(1).unwrap().strip_prefix("git ").unwrap());
    assert_eq!(desk.git("show :a"), "approved");
}

#[test]
fn recover_takes_a_stray_commit_back_as_approvals() {
    let desk = Desk::started(&[("a", "1\n"), ("b", "1\n")]);
    desk.turn(&[("a", "2\n"), ("b", "2\n")]);
    desk.git("commit -qm stray a");
    let (stray, files) = (desk.git("rev-parse HEAD"), desk.files());
    for line in
        ["review status", "review suspend", "review abort", "agent diff reviewed", "hook prompt-submit --host kiro"]
    {
        desk.refuses(line, "HEAD changed outside Relay");
    }
    let branch = desk.branch_of("review recover");
    assert_eq!([desk.git(&format!("rev-parse {branch}^")), desk.short_status()], [&*stray, "M  a\n M b"]);
    assert_eq!(desk.files(), files);

    // What another branch holds was never accepted.
    desk.git("add b");
    desk.turn(&[]);
    desk.git("switch -q main");
    desk.ok("review recover");
    assert_eq!(desk.short_status(), " M a\n M b");
    desk.git("restore .");
    desk.ok("review finish");
    assert_eq!(desk.files(), files);
}

#[test]
fn recover_leaves_an_embedded_repository_out() {
    for is_staged in [false, true] {
        let desk = Desk::started(&[("a", "1\n")]);
        desk.prompt();
        desk.write("a", "2\n");
        desk.write("vendor/lib/code", "theirs");
        ["init -q", "add .", "commit -qm x"].into_iter().for_each(|it| drop(desk.git(&format!("-C vendor/lib {it}"))));
        is_staged.then(|| desk.git("add vendor"));
        desk.refuses("hook agent-stop --host kiro", "embedded repositories");
        desk.refuses("review abort", "embedded repositories");
        assert_eq!(desk.json("review recover")["left_out"], json!(["vendor/lib/"]));
        desk.stop();
        assert_eq!(desk.names("pending"), ["a"]);
        ["review suspend", "review resume", "review abort"].into_iter().for_each(|it| drop(desk.ok(it)));
        assert_eq!(desk.git("-C vendor/lib show HEAD:code"), desk.read("vendor/lib/code"));
    }
}

#[test]
fn a_submodules_commit_is_reviewed_and_its_files_are_never_touched() {
    let desk = Desk::new(&[("code", "1\n")]);
    desk.git("clone -q . lib");
    desk.commit_all();
    desk.refuses("review start", "embedded repositories");
    desk.write(".gitmodules", "[submodule \"lib\"]\npath = lib\nurl = ./\n");
    desk.commit_all();
    desk.git("config submodule.recurse true");
    desk.ok("review start");
    desk.turn(&[("code", "2\n"), ("lib/code", "uncommitted\n")]);
    desk.git("add -A");
    desk.refuses("review finish", "Pending changes remain: lib");

    desk.git("-C lib commit -qam moved");
    desk.write("lib/code", "more\n");
    assert_eq!(desk.names("pending"), ["code", "lib"]);
    let before = (desk.files(), desk.short_status());
    desk.ok("review suspend");
    assert_eq!([desk.read("code"), desk.read("lib/code")], ["1\n", "more\n"]);
    desk.ok("review resume");
    assert_eq!((desk.files(), desk.short_status()), before);
    desk.git("-C lib commit -qam more");
    desk.git("add lib");
    desk.ok("review finish");
    assert_eq!(desk.git("rev-parse HEAD:lib"), desk.git("-C lib rev-parse HEAD"));
}

#[test]
fn readers_and_doubled_hooks_run_side_by_side() {
    let desk = Desk::started(&[("a", "1\n")]);
    desk.write("a", "2\n");
    let all_at_once = |line: &str| {
        std::thread::scope(|scope| {
            [(); 6].map(|()| scope.spawn(|| desk.run(line))).map(|it| succeeded(it.join().unwrap()))
        })
    };
    assert!(all_at_once("hook prompt-submit --host kiro").iter().all(|it| it.contains("active]")));
    assert_eq!(all_at_once("agent diff pending --name-only"), ["a\n"; 6]);
    assert_eq!(desk.json("agent status")["turn"], 1);
}

/// With files that Git would not give back as they are.
fn converted() -> Desk {
    let desk =
        Desk::started(&[(".gitattributes", "* text=auto\n*.nb filter=strip\n"), ("crlf", "1\n"), ("same", "1\n")]);
    desk.git("config filter.strip.clean 'grep -v output'");
    desk.turn(&[("crlf", "1\r\n2\n3\r\n"), ("same", "1\r\n"), ("a.nb", "code\noutput\n"), ("private/key", "k\n")]);
    desk.chmod("private/key", 0o600);
    desk.chmod("private", 0o700);
    desk
}

#[test]
fn suspend_then_resume_is_byte_exact() {
    let desk = converted();
    let seen = || (desk.files(), desk.short_status(), desk.root.join("private").metadata().unwrap().permissions());
    let before = seen();
    desk.ok("review suspend");
    assert_eq!(desk.short_status(), "");
    desk.git("gc -q --prune=now");
    desk.ok("review resume");
    assert_eq!(seen(), before);
    assert_eq!(desk.names("pending"), ["a.nb", "crlf", "private/key"]);
}

#[test]
fn abort_keeps_the_bytes_that_git_converts() {
    let desk = converted();
    let copies = std::path::PathBuf::from(desk.json("review abort")["exact_copies"].as_str().unwrap());
    assert_eq!(
        ["a.nb", "crlf"].map(|it| fs::read_to_string(copies.join(it)).unwrap()),
        ["code\noutput\n", "1\r\n2\n3\r\n"]
    );
    assert!(!copies.join("private").exists());
}

#[test]
fn only_the_result_commit_runs_hooks_and_is_signed() {
    let desk = Desk::new(&[("a", "1\n")]);
    desk.script(".git/hooks/pre-commit", "git diff --cached --name-only >> .git/seen; ! grep TODO b");
    desk.script(".git/hooks/commit-msg", "printf '\\nChecked: yes\\n' >> \"$1\"");
    desk.script(".git/hooks/post-checkout", "echo checkout >> .git/seen");
    desk.script(
        ".git/sign",
        "cat >/dev/null; printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo sealed; echo signed >> .git/seen",
    );
    desk.git("config commit.gpgsign true");
    desk.git("config gpg.program .git/sign");
    desk.ok("review start");
    desk.write("a", "2\n");
    desk.git("add a");
    desk.turn(&[("b", "TODO\n")]);
    desk.ok("review suspend");
    desk.ok("review resume");
    desk.git("add b");
    desk.refuses("review finish", "TODO");
    desk.write("b", "done\n");
    desk.git("add b");
    desk.ok("review finish -m Result");
    assert_eq!(desk.read(".git/seen"), "a\nb\na\nb\nsigned\n");
    let commit = desk.git("cat-file commit HEAD");
    assert!(commit.contains("gpgsig sealed") && commit.ends_with("Result\n\nChecked: yes"), "{commit}");
}

#[test]
fn the_empty_state_of_either_release_of_the_original_is_accepted() {
    let desk = Desk::new(&[]);
    for schema in [1, 2] {
        desk.write(
            ".git/agent-session-relay/state.json",
            json!({ "active": null, "schema": schema, "sessions": {} }).to_string(),
        );
        assert_eq!(desk.prompt(), "");
        desk.ok("review start");
        // With no message and no terminal, no editor is started.
        succeeded(desk.srelay("review finish").env("GIT_EDITOR", "false").output().unwrap());
    }
}
