//! Packages between clones, over real bare repositories; and automatic deposits in a real checkout.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::{Value, json};
use srelay::handoff::share::{self, PushOptions, SHARED_REF};
use srelay::handoff::{self, Deposit, Listing};
use srelay::trust;

use crate::handoff::{caller, deposit, is_stored, noted, snapshot, titled, write};
use crate::snapshots::touch;
use crate::support::World;

fn git(folder: &Path, args: &[&str]) -> String {
    let output = Command::new("git").current_dir(folder).args(args).env("GIT_CONFIG_GLOBAL", "").output().unwrap();
    assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

/// Machines whose projects share one remote, each with one commit.
fn team<const N: usize>(names: [&str; N]) -> ([World; N], PathBuf) {
    let worlds = names.map(|_| World::new());
    let bare = worlds[0].folder("team.git");
    git(&bare, &["init", "-q", "--bare"]);
    for (world, name) in worlds.iter().zip(names) {
        write(world, "src/a.rs", "one\n");
        for args in [
            &["init", "-q", "-b", "main"][..],
            &["config", "user.name", name],
            &["config", "user.email", "team@example.com"],
            &["remote", "add", "origin", bare.to_str().unwrap()],
            &["add", "src"],
            &["commit", "-qm", "Start the shop"],
        ] {
            git(&world.root, args);
        }
    }
    (worlds, bare)
}

fn push(world: &World) -> usize {
    share::push(&caller(world), &PushOptions::default()).unwrap().pushed.len()
}

fn pull(world: &World) -> share::Received {
    share::pull(&caller(world), None).unwrap()
}

#[test]
fn a_package_arrives_marked_with_its_author_and_waits_to_be_released() {
    let ([sender, receiver], bare) = team(["sender", "receiver"]);
    sender.talk("one", &["An axolotl is mentioned only in conversation"]);
    touch(&sender, "one", &[("Edit", "src/a.rs"), ("Read", "keys/tapir.pem")]);
    let input =
        Deposit { decisions: vec!["Prices are in cents".into()], auto: true, ..noted("Pricing", "Do refunds next") };
    let sent = deposit(&sender, input);
    handoff::replace_draft(&caller(&sender).acting_as("test", "agent", Some("one"))).unwrap();
    assert!(pull(&receiver).received.is_empty());
    assert_eq!([push(&sender), push(&sender)], [1, 0]);
    let history = git(&bare, &["log", "-p", SHARED_REF]);
    assert!(["axolotl", "tapir", sender.base.to_str().unwrap()].iter().all(|words| !history.contains(words)));

    write(&receiver, "src/a.rs", "two\n");
    assert_eq!([pull(&receiver).received.len(), pull(&receiver).received.len(), push(&receiver)], [1, 0, 0]);
    let got = handoff::latest(&caller(&receiver)).unwrap().unwrap();
    assert_eq!((&got.package, &got.content_hash), (&sent.package, &sent.content_hash));
    assert_eq!(json!(got.shared), json!({ "author": "sender <team@example.com>", "released": false }));
    assert_eq!(got.drift.unwrap().changed, ["src/a.rs"]);
    let told = || receiver.brief() + &handoff::orient(&caller(&receiver), &Default::default()).unwrap().markdown();
    assert!(["refunds", "cents", "Pricing"].iter().all(|words| !told().contains(words)), "{}", told());
    assert_eq!(receiver.found("refunds").len(), 1);

    trust::release(&receiver.root, &[sent.package.package_id]).unwrap();
    assert!(["Handoff (sender <", "refunds", "cents"].iter().all(|words| receiver.brief().contains(words)));
}

#[test]
fn trust_covers_what_came_and_what_comes_but_not_another_address() {
    let ([sender, receiver], bare) = team(["sender", "receiver"]);
    let arrives_in_brief = |note: &str| {
        deposit(&sender, noted("Work", note));
        push(&sender);
        pull(&receiver);
        receiver.brief().contains(note)
    };
    assert!(!arrives_in_brief("First note"));
    share::trust(&caller(&receiver), None, true).unwrap();
    assert!(receiver.brief().contains("First note") && arrives_in_brief("Second note"));
    git(&receiver.root, &["remote", "set-url", "origin", bare.join(".").to_str().unwrap()]);
    assert!(!arrives_in_brief("Third note"));
}

#[test]
fn people_who_push_at_once_lose_nothing() {
    let (worlds, _) = team(["one", "two", "three"]);
    for round in 0..2 {
        worlds.iter().for_each(|world| drop(deposit(world, titled(&format!("Round {round}")))));
        std::thread::scope(|scope| worlds.iter().for_each(|world| drop(scope.spawn(|| push(world)))));
    }
    for world in &worlds {
        assert_eq!(pull(world).received.len(), 4);
        assert_eq!(handoff::list(&caller(world), &Listing::default()).unwrap().len(), 6);
    }
}

#[test]
fn sharing_touches_no_branch_or_file_runs_no_hook_and_takes_no_option_for_a_remote() {
    let ([world], bare) = team(["one"]);
    write(&world, "src/a.rs", "staged\n");
    git(&world.root, &["add", "src"]);
    git(&world.root, &["tag", "-am", "tag", "v1"]);
    git(&world.root, &["config", "push.followTags", "true"]);
    #[cfg(unix)]
    for hook in ["pre-push", "reference-transaction"].map(|name| format!(".git/hooks/{name}")) {
        write(&world, &hook, "#!/bin/sh\ntouch hook-ran\n");
        fs::set_permissions(world.root.join(hook), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    }
    let state = || {
        let refs = git(&world.root, &["for-each-ref", "--format=%(refname) %(objectname)"]);
        let refs: String = refs.lines().filter(|line| !line.starts_with("refs/srelay/remotes/")).collect();
        (refs, git(&world.root, &["status", "--porcelain"]), world.root.join(".git/FETCH_HEAD").exists())
    };
    let before = state();
    deposit(&world, titled("Work"));
    assert_eq!(
        share::push(&caller(&world), &PushOptions { dry_run: true, ..Default::default() }).unwrap().pushed.len(),
        1
    );
    assert_eq!((git(&bare, &["for-each-ref"]).as_str(), push(&world), pull(&world).received.len()), ("", 1, 0));
    assert_eq!((state(), git(&bare, &["for-each-ref", "--format=%(refname)"])), (before, format!("{SHARED_REF}\n")));

    let refused = share::pull(&caller(&world), Some("--upload-pack=x")).unwrap_err().to_string();
    assert!(refused.contains("use one of: origin"), "{refused}");
    fs::remove_dir_all(bare).unwrap();
    assert_eq!(share::pull(&caller(&world), None).unwrap_err().code(), "SRELAY_GIT");
}

#[test]
fn a_tampered_or_invalid_file_is_rejected_and_stops_no_other() {
    let ([sender, receiver], _) = team(["sender", "receiver"]);
    let with_files = |title| Deposit { context_snapshot: Some(snapshot(&["src/a.rs"])), ..titled(title) };
    let ids =
        ["Good", "Tampered", "Invalid", "Garbage"].map(|title| deposit(&sender, with_files(title)).package.package_id);
    push(&sender);
    git(&sender.root, &["fetch", "-q", "origin", SHARED_REF]);
    git(&sender.root, &["checkout", "-q", "FETCH_HEAD"]);
    let file = |n: usize| format!("packages/{}/{}.json", &ids[n][4..6], ids[n]);
    let read = |n| fs::read_to_string(sender.root.join(file(n))).unwrap();
    write(&sender, &file(1), read(1).replace("Tampered", "Improved"));
    let mut invalid: Value = serde_json::from_str(&read(2)).unwrap();
    invalid["package"]["context_snapshot"]["files"][0]["role"] = json!("boss");
    invalid["content_hash"] = json!(handoff::content_hash(&invalid["package"]));
    write(&sender, &file(2), invalid.to_string());
    write(&sender, &file(3), b"\xff\0");
    git(&sender.root, &["commit", "-qam", "Edit by hand"]);
    git(&sender.root, &["push", "-q", "origin", &format!("HEAD:{SHARED_REF}")]);

    let report = pull(&receiver);
    assert_eq!((report.received.len(), report.received[0].title.as_str()), (1, "Good"));
    for (id, reason) in ids[1..].iter().zip(["content_hash does not match", "files[0].role", "not a package"]) {
        assert!(report.rejected.iter().any(|it| it.id == *id && it.reason.contains(reason)), "{report:?}");
    }
}

#[test]
fn an_automatic_deposit_is_skipped_only_if_nothing_changed_and_holds_no_diff() {
    let ([world], _) = team(["one"]);
    write(&world, "ocelot.env", "A=1\n");
    git(&world.root, &["add", "."]);
    let auto = || handoff::deposit(&caller(&world), Deposit { auto: true, ..Deposit::default() }).unwrap();
    touch(&world, "one", &[("Read", "src/a.rs")]);
    let first = auto().pulled.package;
    assert_eq!((first.title.as_str(), first.deliverables[0].path.as_str()), ("[auto] Start the shop", "[redacted]"));
    assert!(first.description.starts_with("Branch: main") && !auto().is_new);

    let changes: [&dyn Fn(); 5] = [
        &|| write(&world, "src/a.rs", "added-line-1\n"),
        &|| write(&world, "src/a.rs", "added-line-2\n"),
        &|| write(&world, "untracked.md", "new"),
        &|| touch(&world, "one", &[("Read", "untracked.md")]),
        &|| drop(git(&world.root, &["commit", "-qam", "Start the shop"])),
    ];
    for change in changes {
        change();
        assert_eq!([auto().is_new, auto().is_new], [true, false]);
    }
    assert!(auto().pulled.package.parent_package_id.is_some());
    assert!(!is_stored(&world, "added-line") && !is_stored(&world, "ocelot"));
}

#[test]
fn a_forgotten_package_leaves_nothing_and_is_not_pulled_again() {
    let ([world], _) = team(["one"]);
    let input = Deposit { topic: Some("wombat".into()), ..noted("Wombat work", "Feed the wombat") };
    let id = deposit(&world, input).package.package_id;
    push(&world);
    srelay::maintenance::forget(&world.places, &world.root, &id).unwrap();
    assert!(pull(&world).received.is_empty() && world.brief().is_empty() && !is_stored(&world, "ombat"));
    assert_eq!(handoff::orient(&caller(&world), &Default::default()).unwrap().recent_package_count, 0);
}

#[test]
fn in_a_worktree_files_and_drift_are_that_checkouts() {
    let ([world], _) = team(["one"]);
    let tree = world.base.join("tree");
    git(&world.root, &["worktree", "add", "-q", tree.to_str().unwrap()]);
    fs::write(tree.join("src/a.rs"), "only in the worktree\n").unwrap();
    let there = handoff::Caller::new(&world.places, &tree, &tree).unwrap();
    let context_snapshot = Some(snapshot(&[tree.join("src/a.rs").to_str().unwrap()]));
    handoff::deposit(&there, Deposit { context_snapshot, ..titled("Work") }).unwrap();
    let changed = |caller| handoff::latest(&caller).unwrap().unwrap().drift.unwrap().changed;
    assert_eq!([changed(there), changed(caller(&world))], [vec![], vec!["src/a.rs"]]);
}
