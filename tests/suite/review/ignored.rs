//! Files that are ignored at one time in a review and not at another.

use serde_json::json;

use super::Desk;

/// The agent has dropped the rules that hid a secret, and one that the person made during the review.
fn with_exposed_secrets() -> Desk {
    let desk = Desk::started(&[(".gitignore", ".env\nkeys/\n"), (".env", "SECRET"), ("a", "1\n")]);
    desk.write("keys/late", "SECRET");
    desk.prompt();
    desk.write(".gitignore", "");
    desk.git("update-index --add .gitignore");
    desk.stop();
    desk
}

fn assert_secrets_are_only_on_disk(desk: &Desk) {
    assert_eq!([desk.read(".env"), desk.read("keys/late")], ["SECRET"; 2]);
    let objects = desk.git("rev-list --all --reflog --objects");
    assert!(!objects.contains(".env") && !objects.contains("keys/late"), "{objects}");
}

#[test]
fn a_once_ignored_file_is_never_deleted_or_committed() {
    let desk = with_exposed_secrets();
    assert_eq!(desk.names("pending"), [".gitignore"]);
    assert!(desk.ok("review status").contains("Once ignored, so left out unless staged: .env, keys/late"));
    desk.prompt();
    desk.git("add -A");
    desk.stop();
    for step in ["review suspend", "review resume", "review abort"] {
        desk.ok(step);
        assert_secrets_are_only_on_disk(&desk);
    }

    let desk = with_exposed_secrets();
    desk.git("add .gitignore");
    assert_eq!(desk.json("review finish")["left_alone"], json!([".env", "keys/late"]));
    assert_secrets_are_only_on_disk(&desk);
}

#[test]
fn the_bases_rules_protect_a_file_that_no_hook_saw_ignored() {
    for is_sealed in [false, true] {
        let desk = Desk::started(&[(".gitignore", ".env\n"), ("keys/.gitignore", "late\n")]);
        desk.write(".gitignore", "");
        desk.remove("keys/.gitignore");
        if is_sealed {
            desk.git("add -A");
            desk.turn(&[]);
        }
        [".env", "keys/late", "late"].into_iter().for_each(|path| desk.write(path, "SECRET"));
        assert_eq!(desk.names("session"), [".gitignore", "keys/.gitignore", "late"]);
        for step in ["review suspend", "review resume", "review abort"] {
            desk.ok(step);
            assert_secrets_are_only_on_disk(&desk);
        }
    }
}

#[test]
fn a_once_ignored_file_that_the_person_stages_is_accepted_and_still_stays() {
    let desk = with_exposed_secrets();
    desk.git("add .gitignore .env");
    desk.ok("review suspend");
    desk.write(".env", "ROTATED");
    desk.ok("review resume");
    assert_eq!([desk.read(".env"), desk.git("show :.env")], ["ROTATED", "SECRET"]);
    desk.git("add .env");
    desk.ok("review finish");
    assert_eq!(desk.git("show HEAD:.env"), "ROTATED");
}

#[test]
fn a_new_ignore_rule_does_not_block_resume() {
    let desk = Desk::started(&[]);
    desk.turn(&[(".gitignore", "out/\n"), ("out/app", "built")]);
    desk.ok("review suspend");
    assert_eq!(desk.short_status(), "?? out/app");
    desk.write("notes", "new");
    desk.refuses("review resume", "clean workspace");
    desk.remove("notes");
    desk.ok("review resume");
    assert_eq!([desk.short_status(), desk.read("out/app")], ["?? .gitignore", "built"]);
}
