//! Which project a folder or a conversation belongs to.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::json;
use srelay::project::{Status, Via, binding, registry, resolve};
use srelay::setup;

use crate::support::{World, append, jsonl};

fn resolved(world: &World, cwd: &Path) -> (Status, PathBuf) {
    let resolution = resolve(&world.places, Some(cwd), None);
    (resolution.status, resolution.root.unwrap())
}

fn open_in_dsh(world: &World, cwd: &Path, id: &str) {
    let header = json!({ "type": "session", "version": 0, "id": id, "cwd": cwd });
    append(&world.places.dsh_sessions().join("--same-slug--").join(id).join("session.jsonl"), jsonl(&[header]));
}

fn git(folder: &Path, args: &[&str]) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    let output = Command::new("git").current_dir(folder).args(identity).args(args).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn a_subfolder_belongs_to_its_repository_and_a_nested_repository_to_itself() {
    let world = World::new();
    let package = world.folder("我的 shop/packages/api");
    assert_eq!(resolved(&world, &package), (Status::Resolved, world.root.clone()));
    assert!(!setup::init(&world.places, &package, true).unwrap().created);

    world.folder("我的 shop/vendor/lib/.git");
    let nested = world.folder("我的 shop/vendor/lib");
    assert_eq!(resolved(&world, &nested), (Status::Uninitialized, nested));
}

#[test]
fn a_plain_folder_owns_its_subfolders_but_no_repository_beneath_it() {
    let world = World::new();
    let code = setup::init(&world.places, &world.folder("code"), true).unwrap().root;
    world.folder("code/app/.git");
    world.talk_in(&world.folder("code/notes"), "notes", &["about my notes"]);
    world.talk_in(&code.join("app"), "app", &["about the app"]);
    let mut deleted = world.record(&code.join("gone"), "user", "about a deleted repository");
    deleted["gitBranch"] = "main".into();
    append(&world.transcript(&code.join("gone"), "gone"), jsonl(&[deleted]));
    assert_eq!(world.sync_at(&code).new_sessions, 1);
    assert_eq!(resolved(&world, &code.join("app")).0, Status::Uninitialized);
}

#[test]
fn a_worktree_shares_the_library_and_its_conversations_outlive_it() {
    let world = World::new();
    git(&world.root, &["init", "-q"]);
    git(&world.root, &["commit", "-q", "--allow-empty", "-m", "first"]);
    let worktree = world.base.join("fix 分支");
    git(&world.root, &["worktree", "add", "-q", "--detach", worktree.to_str().unwrap()]);
    assert_eq!(resolved(&world, &worktree), (Status::Resolved, world.root.clone()));
    world.sync();

    world.talk_in(&worktree, "late", &["written in the worktree"]);
    git(&world.root, &["worktree", "remove", worktree.to_str().unwrap()]);
    assert_eq!(world.sync().new_messages, 1);
}

#[test]
fn a_moved_project_keeps_its_memory_and_a_newcomer_at_its_old_path_gets_none_of_it() {
    let mut world = World::new();
    world.talk("before", &["We decided to use SQLite for storage."]);
    world.sync();
    world.talk("unsynced", &["said just before the move"]);
    let (old, new) = (world.root.clone(), world.base.join("renamed"));
    fs::rename(&old, &new).unwrap();
    world.root = new;
    assert_eq!(world.sync().new_sessions, 1);
    assert!(world.brief().contains("SQLite"));

    world.project("我的 shop");
    world.talk_in(&old, "newcomer", &["another project altogether"]);
    assert_eq!(world.sync().new_sessions, 0);
}

#[cfg(unix)]
#[test]
fn a_symlink_leads_to_the_same_project() {
    let world = World::new();
    let link = world.base.join("link");
    std::os::unix::fs::symlink(&world.root, &link).unwrap();
    assert_eq!(resolved(&world, &link), (Status::Resolved, world.root.clone()));
    world.talk_in(&link, "a", &["through the link"]);
    assert_eq!(world.sync().new_messages, 1);
}

#[test]
fn folders_that_are_no_project_are_not_set_up_unasked() {
    let world = World::new();
    for name in ["home", "home/tmp/scratch", "home/.dsh/profiles", "home/.claude", "usr/lib/node_modules/x", ""] {
        let folder = world.folder(name);
        assert_eq!(resolved(&world, &folder).0, Status::Excluded, "{name}");
        assert_eq!(setup::init(&world.places, &folder, true).unwrap_err().code(), "SRELAY_EXCLUDED");
    }
    assert!(setup::init(&world.places, &world.folder("home/tmp/scratch"), false).unwrap().created);

    world.folder("home/.git");
    let below_dotfiles = world.folder("home/thesis");
    assert_eq!(setup::init(&world.places, &below_dotfiles, true).unwrap().root, below_dotfiles);
}

#[test]
fn the_chain_goes_in_order_and_never_guesses() {
    let world = World::new();
    let via = |places| resolve(places, None, None).via;
    assert_eq!(via(&world.places), Some(Via::Registry));

    let other = world.project("other");
    let dangling = resolve(&world.places, None, None);
    assert_eq!((dangling.status, dangling.candidates.len()), (Status::Dangling, 2));

    open_in_dsh(&world, &other, "one");
    assert_eq!(resolve(&world.places, None, None).root, Some(other));
    open_in_dsh(&world, &world.root, "two");
    assert_eq!(via(&world.places), None);

    let with_variable = world.places.clone().with_variable("SRELAY_PROJECT_ROOT", &world.root);
    assert_eq!(via(&with_variable), Some(Via::Env));
    assert_eq!(resolve(&with_variable, Some(&world.folder("fresh")), None).status, Status::Uninitialized);
}

#[test]
fn the_registry_drops_what_is_gone_and_survives_racing_writers() {
    let world = World::new();
    fs::remove_dir_all(world.project("gone")).unwrap();
    std::thread::scope(|scope| {
        for number in 0..6 {
            let world = &world;
            scope.spawn(move || world.project(&format!("p{number}")));
        }
    });
    assert_eq!(registry::projects(&world.places).len(), 7);
    assert!(!fs::read_to_string(world.places.registry().join("projects.json")).unwrap().contains("gone"));
}

#[test]
fn a_binding_takes_two_steps_and_holds_for_one_scope() {
    let world = World::new();
    let (places, other) = (&world.places, world.project("other"));
    let root_for = |scope| resolve(places, Some(&world.root), Some(scope)).root.unwrap();
    assert_eq!(binding::propose(places, "a", &world.folder("bare")).unwrap_err().code(), "SRELAY_NO_LIBRARY");

    binding::propose(places, "a", &other).unwrap();
    assert_eq!(root_for("a"), world.root);
    assert!(binding::confirm(places, "b").is_err());
    assert!(binding::cancel(places, "a").unwrap());
    assert!(binding::confirm(places, "a").is_err());

    binding::propose(places, "a", &other).unwrap();
    binding::confirm(places, "a").unwrap();
    assert_eq!((root_for("a"), root_for("b")), (other.clone(), world.root.clone()));

    binding::propose(places, "b", &other).unwrap();
    fs::remove_dir_all(other.join(".sessionrelay")).unwrap();
    assert_eq!(binding::confirm(places, "b").unwrap_err().code(), "SRELAY_NO_LIBRARY");
    assert_eq!(root_for("a"), world.root);
}
