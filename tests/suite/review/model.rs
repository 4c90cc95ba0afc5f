//! Random edits, staging and lifecycle commands, against a model that is four maps from a path to its content.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use proptest::prelude::*;
use proptest::sample::select;
use sha1::{Digest, Sha1};

use super::{Desk, Files, LINK, cases};
use crate::support::seeded;

const ODD_NAME: &str = if cfg!(unix) { "q\"\n*" } else { "q [x]" };
const PATHS: &[&str] = &["a", "a/b", "a/b/c", "d/e", "d", "中 文", "-x", ODD_NAME];
const CONTENTS: &[&[u8]] = &[b"one\n", b"two\n", b"", b"\0\xFF\x01", b"crlf\r\n"];

/// Each path's mode and blob, as `ls-tree` gives them.
type Tree = BTreeMap<String, String>;

#[derive(Clone, Debug)]
enum Action {
    Write(&'static str, &'static [u8]),
    Link(&'static str),
    Chmod(usize, u32),
    Remove(usize),
    Rename(usize, &'static str),
    Stage(usize),
    Unstage(usize),
    IntendToAdd(usize),
    Discard(usize),
    /// A prompt in the person's turn, and a stop in the agent's.
    Hook,
    Interrupt,
    /// Suspend, commit this file on `main`, resume.
    Detour(&'static str),
}

fn action() -> impl Strategy<Value = Action> {
    let (path, nth) = (|| select(PATHS), || 0..64_usize);
    prop_oneof![
        5 => (path(), select(CONTENTS)).prop_map(|(path, content)| Action::Write(path, content)),
        1 => path().prop_map(Action::Link),
        2 => (nth(), select(&[0o600, 0o755, 0o644][..])).prop_map(|(nth, mode)| Action::Chmod(nth, mode)),
        1 => nth().prop_map(Action::Remove),
        1 => (nth(), path()).prop_map(|(nth, to)| Action::Rename(nth, to)),
        5 => nth().prop_map(Action::Stage),
        1 => nth().prop_map(Action::Unstage),
        1 => nth().prop_map(Action::IntendToAdd),
        1 => nth().prop_map(Action::Discard),
        3 => Just(Action::Hook),
        1 => Just(Action::Interrupt),
        2 => path().prop_map(Action::Detour),
    ]
}

fn as_tree(files: &Files) -> Tree {
    let entry = |(bytes, mode): &(Vec<u8>, u32)| {
        let id = hex::encode(Sha1::digest([format!("blob {}\0", bytes.len()).as_bytes(), bytes].concat()));
        format!(
            "{} blob {id}",
            if *mode == LINK {
                120000
            } else if mode & 0o100 == 0 {
                100644
            } else {
                100755
            }
        )
    };
    files.iter().map(|(path, file)| (path.clone(), entry(file))).collect()
}

fn differing(a: &Tree, b: &Tree) -> Vec<String> {
    let paths: BTreeSet<&String> = a.keys().chain(b.keys()).collect();
    paths.into_iter().filter(|path| a.get(*path) != b.get(*path)).cloned().collect()
}

fn pick(paths: Vec<String>, nth: usize) -> Option<String> {
    paths.get(nth.checked_rem(paths.len())?).cloned()
}

fn clash(a: &str, b: &str) -> bool {
    a.starts_with(&format!("{b}/")) || b.starts_with(&format!("{a}/"))
}

struct Model {
    desk: Desk,
    base: Tree,
    checkpoint: Tree,
    index: Tree,
    last_post: Tree,
    is_agents_turn: bool,
    reviewed: Vec<String>,
    human: Vec<String>,
}

impl Model {
    fn git_on(&self, line: &str, path: &str) {
        self.desk.git(&format!("--literal-pathspecs {line} -- {}", shlex::try_quote(path).unwrap()));
    }

    fn tree_of(&self, name: &str) -> Tree {
        let listed = self.desk.git(&format!("ls-tree -r -z {name}"));
        listed
            .split('\0')
            .filter_map(|it| it.split_once('\t'))
            .map(|(entry, path)| (path.into(), entry.into()))
            .collect()
    }

    fn make_room(&self, path: &str) {
        self.desk.files().keys().filter(|it| *it == path || clash(it, path)).for_each(|it| self.desk.remove(it));
        let place = self.desk.root.join(path);
        place.is_dir().then(|| fs::remove_dir_all(&place).unwrap());
        fs::create_dir_all(place.parent().unwrap()).unwrap();
    }

    fn set_index(&mut self, path: &str, entry: Option<String>) {
        let Some(entry) = entry else {
            self.git_on("update-index --force-remove", path);
            return drop(self.index.remove(path));
        };
        self.index.retain(|other, _| !clash(other, path));
        self.index.insert(path.into(), entry);
    }

    /// `None` if there was nothing to do it to.
    fn apply(&mut self, action: &Action) -> Option<()> {
        let (desk, files) = (&self.desk, self.desk.files());
        let disk = as_tree(&files);
        let on_disk = |nth| pick(files.keys().cloned().collect(), nth);
        match *action {
            Action::Write(path, content) => {
                self.make_room(path);
                desk.write(path, content);
            }
            Action::Link(path) => {
                self.make_room(path);
                desk.link(path, "nowhere");
            }
            Action::Chmod(nth, mode) => desk.chmod(&on_disk(nth).filter(|it| files[it].1 != LINK)?, mode),
            Action::Remove(nth) => desk.remove(&on_disk(nth)?),
            Action::Rename(nth, to) => {
                let aside = desk.world.base.join("aside");
                fs::rename(desk.root.join(on_disk(nth)?), &aside).unwrap();
                self.make_room(to);
                fs::rename(aside, desk.root.join(to)).unwrap();
            }
            Action::Stage(nth) => {
                let path = pick(differing(&self.index, &disk), nth)?;
                disk.contains_key(&path).then(|| self.git_on("update-index --add --replace", &path));
                self.set_index(&path, disk.get(&path).cloned());
            }
            Action::Unstage(nth) => {
                let path = pick(differing(&self.index, &self.checkpoint), nth)?;
                let entry = self.checkpoint.get(&path).cloned();
                entry.iter().for_each(|it| {
                    drop(super::feed(
                        desk.program("git").args(["update-index", "-z", "--index-info"]),
                        &format!("{it}\t{path}\0"),
                    ))
                });
                self.set_index(&path, entry);
            }
            Action::IntendToAdd(nth) => {
                let is_new = |path: &String| {
                    !self.index.keys().chain(self.checkpoint.keys()).any(|it| it == path || clash(it, path))
                };
                self.git_on("add -N", &on_disk(nth).filter(is_new)?);
            }
            Action::Discard(nth) => {
                let path = pick(differing(&self.index, &disk), nth)?;
                self.make_room(&path);
                self.index.contains_key(&path).then(|| self.git_on("checkout-index", &path));
            }
            Action::Hook | Action::Interrupt | Action::Detour(_) => {
                self.run_srelay(action, disk);
                assert_eq!(self.desk.files(), files);
                self.check();
            }
        }
        Some(())
    }

    fn run_srelay(&mut self, action: &Action, disk: Tree) {
        let desk = &self.desk;
        match (action, self.is_agents_turn) {
            (Action::Detour(path), false) => {
                let status = desk.short_status();
                desk.ok("review suspend");
                assert_eq!((as_tree(&desk.files()), desk.short_status()), (self.tree_of("main"), String::new()));
                self.make_room(path);
                desk.write(path, "two\n");
                desk.commit_all();
                desk.ok("review resume");
                return assert_eq!(desk.short_status(), status);
            }
            (_, false) => {
                desk.prompt();
                self.reviewed = differing(&self.checkpoint, &self.index);
                self.human = differing(&self.last_post, &disk);
                self.checkpoint = self.index.clone();
            }
            (Action::Hook, true) => {
                desk.stop();
                (self.index, self.last_post) = (self.checkpoint.clone(), disk);
            }
            (_, true) => {
                desk.ok("review end-interrupted-agent-turn");
                self.last_post = disk;
            }
        }
        self.is_agents_turn = !self.is_agents_turn;
    }

    fn check(&self) {
        let (desk, disk) = (&self.desk, as_tree(&self.desk.files()));
        assert_eq!(self.tree_of("HEAD"), self.checkpoint);
        assert_eq!(self.tree_of(&desk.git("write-tree")), self.index);
        assert_eq!([&desk.names("reviewed"), &desk.names("human")], [&self.reviewed, &self.human]);
        assert_eq!(desk.names("pending"), differing(&self.checkpoint, &disk));
        let status = desk.json("agent status");
        let flags = ["pending_changes", "staged_approvals", "unstaged_changes"].map(|flag| status[flag] == true);
        assert_eq!(flags, [disk != self.checkpoint, self.index != self.checkpoint, disk != self.index]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 60, ..seeded(cases(10)) })]

    #[test]
    fn a_review_follows_the_model(actions in prop::collection::vec(action(), 10..40), is_aborted: bool) {
        let desk = Desk::started(&[("a", "one\n"), ("d/e", "one\n"), ("中 文", "one\n")]);
        let base = as_tree(&desk.files());
        let (checkpoint, index, last_post) = (base.clone(), base.clone(), base.clone());
        let mut model = Model { desk, base, checkpoint, index, last_post, is_agents_turn: false, reviewed: vec![], human: vec![] };
        for action in &actions {
            model.apply(action);
        }
        let (desk, disk) = (&model.desk, as_tree(&model.desk.files()));
        prop_assert_eq!(desk.names("session"), differing(&model.base, &disk));
        if !is_aborted {
            desk.stop();
            desk.git("add -A");
        }
        let branch = desk.branch_of(if is_aborted { "review abort" } else { "review finish" });
        prop_assert_eq!(model.tree_of(&branch), disk);
        prop_assert_eq!(&model.tree_of(&format!("{branch}^")), &model.base);
        prop_assert_eq!([desk.git("for-each-ref refs/relay"), desk.short_status()], ["", ""]);
    }
}
