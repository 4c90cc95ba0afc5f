//! A review from start to end, as it is meant to go.

use std::fs;

use serde_json::json;
use srelay::{brief, handoff, setup};

use super::{Desk, Files, assert_fails, feed, read_files, succeeded};

/// Three lines, far enough apart to be three hunks.
fn parser(first: &str, middle: &str, last: &str) -> String {
    [first, middle, last].map(|line| format!("{line}\n")).join(&"// unchanged\n".repeat(9))
}

#[test]
fn a_partial_review_over_two_turns_ends_in_one_commit() {
    let original = parser("a", "b", "c");
    let desk =
        Desk::new(&[("Parser.kt", &original), ("Token.kt", "Token\n"), ("Config.kt", "1\n"), ("README.md", "r\n")]);
    let base = desk.git("rev-parse HEAD");
    let id = desk.json("review start")["session"].as_str().unwrap().to_owned();
    assert_eq!([desk.names("reviewed"), desk.names("human")], [[""; 0]; 2]);
    let proposed = parser("good", "rough", "open");
    desk.turn(&[
        ("Parser.kt", &proposed),
        ("Token.kt", "TokenDefinition\n"),
        ("Config.kt", "2\n"),
        ("README.md", "x\n"),
    ]);
    assert_eq!(desk.short_status(), " M Config.kt\n M Parser.kt\n M README.md\n M Token.kt");

    desk.git("add Token.kt");
    succeeded(feed(desk.program("git").args(["add", "--patch", "Parser.kt"]), "y\nn\nn\n"));
    desk.write("Parser.kt", parser("good", "by hand", "open"));
    desk.git("restore README.md");
    let reviewing = " M Config.kt\nMM Parser.kt\nM  Token.kt";
    assert_eq!(desk.short_status(), reviewing);

    desk.ok("review suspend");
    assert_eq!((desk.git("branch --show-current"), desk.short_status()), ("main".into(), String::new()));
    assert_eq!(
        desk.json("review status"),
        json!({ "active": false, "lifecycle": "suspended", "suspended_sessions": [id] })
    );
    desk.git("switch -qc urgent-fix");
    desk.write("Fix.kt", "fix\n");
    desk.commit_all();
    desk.git("gc -q --prune=now");
    desk.ok("review resume");
    assert_eq!(desk.short_status(), reviewing);
    assert_eq!(desk.json("review status")["base_commit"], base);

    desk.prompt();
    assert_eq!(desk.short_status(), " M Config.kt\n M Parser.kt");
    assert_eq!(desk.names("reviewed"), ["Parser.kt", "Token.kt"]);
    assert_eq!(desk.names("human"), ["Parser.kt", "README.md"]);
    assert_eq!(desk.names("pending"), ["Config.kt", "Parser.kt"]);
    assert_eq!(desk.names("session"), ["Config.kt", "Parser.kt", "Token.kt"]);
    let added = |kind: &str| {
        let patch = desk.ok(&format!("agent diff {kind} -- Parser.kt"));
        patch.lines().filter_map(|line| line.strip_prefix('+')).skip(1).collect::<Vec<_>>().join(", ")
    };
    assert_eq!(["reviewed", "human", "pending"].map(added), ["good", "by hand", "by hand, open"]);

    desk.write("Token.kt", "ParsedToken\n");
    desk.stop();
    assert_eq!(desk.names("pending"), ["Config.kt", "Parser.kt", "Token.kt"]);
    assert_eq!(desk.names("reviewed"), ["Parser.kt", "Token.kt"]);
    desk.refuses("review finish", "Pending changes remain");

    desk.git("add -A");
    desk.ok("review finish -m 'Refactor parser and configuration'");
    assert_eq!(desk.git("branch --show-current"), format!("relay/result/{id}"));
    assert_eq!(desk.git("log -1 --format=%P,%an,%s"), format!("{base},Tester,Refactor parser and configuration"));
    assert_eq!([desk.git("rev-parse main"), desk.git("show HEAD:Token.kt")], [base, "ParsedToken".into()]);
    assert_eq!([desk.git("for-each-ref refs/relay"), desk.short_status()], ["", ""]);
    assert_eq!(desk.json("review list"), json!([]));
}

#[test]
fn abort_asks_twice_and_keeps_everything_on_a_branch() {
    let desk = Desk::started(&[("a", "1\n"), (".gitignore", "*.log\n")]);
    desk.turn(&[("a", "2\n"), ("new/b", "b\n"), ("run.log", "log\n")]);
    desk.git("add a");
    desk.prompt();
    let before = desk.everything();
    for answers in ["", "yes\n", "abort\n", "abort\nabort\n", "ABORT\npreserve and abort\n"] {
        assert_fails(&feed(&mut desk.srelay("review abort"), answers), 1, "cancelled");
    }
    assert_eq!(desk.everything(), before);

    let printed = succeeded(feed(&mut desk.srelay("review abort"), "abort\r\npreserve and abort\r\n"));
    let branch = desk.git("branch --list --format=%(refname:short) relay/aborted/*");
    assert!(["WARNING 1/2", "WARNING 2/2", &branch].iter().all(|it| printed.contains(it)), "{printed}");
    assert_eq!(desk.git(&format!("diff --name-only main {branch}")), "a\nnew/b");
    assert_eq!(desk.git(&format!("rev-parse {branch}^")), desk.git("rev-parse main"));
    assert_eq!(desk.files().into_keys().collect::<Vec<_>>(), [".gitignore", "a", "run.log"]);
    assert_eq!(desk.git("for-each-ref refs/relay"), "");
}

#[test]
fn leaving_goes_to_the_origins_tip_or_else_to_the_first_commit() {
    let desk = Desk::started(&[("a", "1\n")]);
    let base = desk.git("rev-parse HEAD");
    desk.write("a", "2\n");
    desk.git("worktree add -q ../other main");
    desk.git("-C ../other commit -q --allow-empty -m later");
    assert_eq!(desk.json("review suspend")["returned_to"], base);
    desk.ok("review resume");
    desk.git("worktree remove ../other");
    assert_eq!(desk.json("review suspend")["returned_to"], "main");
    assert_eq!(desk.git("log -1 --format=%s"), "later");
    desk.ok("review resume");
    desk.git("branch -D main");
    assert_eq!(desk.json("review abort")["returned_to"], base);
}

#[test]
fn worktrees_and_suspended_sessions_are_independent() {
    let desk = Desk::new(&[("a", "1\n")]);
    desk.git("worktree add -q ../other");
    let suspended = ["first\n", "second\n"].map(|content| {
        desk.ok("review start");
        desk.write("a", content);
        desk.json("review suspend")["session"].as_str().unwrap().to_owned()
    });
    assert_eq!(desk.json("-C ../other review list"), json!([]));
    desk.ok("-C ../other review start");
    assert!(desk.ok("-C ../other hook prompt-submit --host kiro").starts_with("[Agent-Session-Relay active]\n"));
    assert_eq!(desk.prompt(), "");

    desk.refuses("review resume", "Multiple suspended");
    desk.refuses("review resume 1999", "No matching suspended");
    desk.ok(&format!("review resume {:.22}", suspended[0]));
    assert_eq!(desk.read("a"), "first\n");
    assert!(desk.ok("review list").contains(&format!(
        "{}  suspended  base={:.12}  turns=0",
        suspended[1],
        desk.git("rev-parse main")
    )));
}

#[test]
fn a_message_is_kept_until_finish() {
    let desk = Desk::new(&[]);
    desk.ok("review start -m First");
    desk.ok("review suspend");
    assert_eq!(desk.ok("review message"), "First\n");
    desk.ok("review message -m 重构 -m '# 7, --amend'");
    desk.ok("review resume");
    desk.ok("review finish");
    assert_eq!(desk.git("log -1 --format=%B"), "重构\n\n# 7, --amend");

    let id = desk.json("review start")["session"].as_str().unwrap().to_owned();
    desk.ok("review finish");
    assert_eq!(desk.git("log -1 --format=%B"), format!("Complete Relay session {id}"));
}

#[test]
fn diffs_take_literal_paths_from_the_current_folder_and_apply_cleanly() {
    let desk = Desk::started(&[("src/old", "moved\n"), ("top", "1\n")]);
    desk.git("config diff.noprefix true");
    desk.git("config color.ui always");
    fs::rename(desk.root.join("src/old"), desk.root.join("src/新 [a]")).unwrap();
    desk.write("src/新 a", b"\0\xFF");
    desk.write("top", "2\n");
    let inside_git = || {
        let mut files = Files::new();
        read_files(&desk.root, &desk.root.join(".git"), &mut files);
        files
    };
    let untouched = inside_git();
    let names = |paths: &str| desk.ok(&format!("-C src agent diff pending --name-only -- {paths}"));
    assert_eq!(names("'新 [a]' ../top"), "src/新 [a]\ntop\n");
    assert_eq!(names("."), "src/old\nsrc/新 [a]\nsrc/新 a\n");
    assert_eq!(names(&shlex::try_quote(desk.root.join("top").to_str().unwrap()).unwrap()), "top\n");
    assert_eq!(names("'*' ':(top)top'"), "");
    assert!(desk.ok("agent diff session --stat").ends_with("4 files changed, 2 insertions(+), 2 deletions(-)\n"));
    assert!(inside_git() == untouched);

    let (patch, files) = (desk.ok("agent diff pending"), desk.files());
    desk.ok("review abort");
    succeeded(feed(desk.program("git").arg("apply"), &patch));
    assert_eq!(desk.files(), files);
}

#[test]
fn an_agent_can_read_git_but_not_write_it() {
    let desk = Desk::new(&[("a", "1\n")]);
    assert_eq!(desk.ok("agent git log --format=%s -- a"), "work\n");
    assert_eq!(desk.ok("agent git log -- gone"), "");
    assert_eq!(desk.ok("agent git show HEAD:a"), "1\n");
    assert_fails(&desk.run("agent git show nowhere"), 128, "nowhere");
    for line in ["commit --allow-empty -m x", "branch new", "log --output=a", "-c a.b=c log"] {
        desk.refuses(&format!("agent git {line}"), "does not run");
    }
    desk.run("agent git branch --format --list new");
    assert_eq!(desk.git("branch"), "* main");
}

#[test]
fn a_removal_from_the_index_alone_keeps_the_file() {
    let desk = Desk::started(&[("local.ini", "1\n")]);
    desk.git("rm -q --cached local.ini");
    desk.write(".gitignore", "local.ini\n");
    desk.write("local.ini", "mine\n");
    let before = (desk.files(), desk.short_status());
    desk.ok("review suspend");
    desk.ok("review resume");
    assert_eq!((desk.files(), desk.short_status()), before);
    desk.git("add .gitignore");
    desk.ok("review finish");
    assert_eq!([desk.git("ls-files"), desk.read("local.ini")], [".gitignore", "mine\n"]);
}

#[test]
fn other_kinds_of_repository_go_through_a_whole_review() {
    for setup in [
        "init -q --object-format=sha256",
        "init -q --ref-format=reftable",
        "config core.splitIndex true",
        "config feature.manyFiles true",
    ] {
        let desk = Desk::new(&[("a", "1\n")]);
        if setup.starts_with("init") {
            fs::remove_dir_all(desk.root.join(".git")).unwrap();
        }
        if !desk.try_git(setup).status.success() {
            eprintln!("skipped: this Git cannot `{setup}`");
            continue;
        }
        desk.commit_all();
        desk.ok("review start");
        desk.turn(&[("a", "2\n"), ("b", "1\n")]);
        desk.git("add a");
        desk.ok("review suspend");
        desk.git("-c splitIndex.sharedIndexExpire=now update-index --force-write-index");
        desk.ok("review resume");
        assert_eq!(desk.short_status(), "M  a\n?? b", "{setup}");
        assert_eq!(desk.json("review abort")["exact_copies"], json!(null), "{setup}");
    }
}

#[test]
fn finish_tells_the_next_agent_what_was_discarded() {
    let desk = Desk::new(&[("kept.rs", "fn main() {}\n"), ("README.md", "Shop\n"), ("old.rs", "old\n")]);
    setup::init(&desk.world.places, &desk.root, false).unwrap();
    desk.ok("review start");
    desk.prompt();
    desk.remove("old.rs");
    desk.write("kept.rs", "fn main() {}\nfn refund() {}\nfn telemetry() {}\n");
    desk.write("README.md", "Shop\nNow with badges\n");
    desk.write("retry.rs", "again\n");
    desk.write(".env", "DATABASE=hunter2hunter2\n");
    desk.stop();
    desk.git("restore README.md old.rs");
    [".env", "retry.rs"].into_iter().for_each(|path| desk.remove(path));
    desk.write("kept.rs", "fn main() {}\nfn refund() {}\n");
    desk.turn(&[("retry.rs", "again\n")]);
    desk.git("add -A");
    let finished = desk.json("review finish -m 'Add refunds'");

    let caller = handoff::Caller::new(&desk.world.places, &desk.root, &desk.root).unwrap();
    let package = handoff::pull(&caller, finished["deposit"].as_str().unwrap()).unwrap().package;
    let (accepted, discarded) = package.description.split_once("Discarded").unwrap();
    assert!(accepted.contains(finished["commit"].as_str().unwrap()), "{accepted}");
    assert!(accepted.contains("changing kept.rs; adding retry.rs"), "{accepted}");
    for phrase in ["README.md (it added: Now with badges)", "kept.rs (it added: fn telemetry() {})", "deleting old.rs"]
    {
        assert!(discarded.contains(phrase), "{discarded}");
    }
    assert!(!discarded.contains("retry") && !discarded.contains("hunter2"), "{discarded}");
    let told = brief::brief(&desk.root, &Default::default()).unwrap().text.clone();
    assert!(told.contains("do not propose again") && told.contains("telemetry"), "{told}");
}
