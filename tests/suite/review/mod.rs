//! Review, through the executable and on real Git. A [`Desk`] is a repository, a person and an agent.

mod faults;
mod guard;
mod hooks;
mod ignored;
mod kills;
mod model;
mod refusals;
mod workflow;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};

use crate::support::World;

const CONFIRMATIONS: &str = "abort\npreserve and abort\n";
const LINK: u32 = 0o120000;

/// Each file's bytes and permissions, or a link's target and [`LINK`].
type Files = BTreeMap<String, (Vec<u8>, u32)>;

struct Desk {
    world: World,
    root: PathBuf,
}

fn feed(command: &mut Command, input: &str) -> Output {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // A command that refuses at once reads nothing.
    let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
    child.wait_with_output().unwrap()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

#[track_caller]
fn succeeded(output: Output) -> String {
    assert!(output.status.success(), "{:?}: {}", output.status, text(&output.stderr));
    text(&output.stdout)
}

#[track_caller]
fn assert_fails(output: &Output, code: i32, fragment: &str) {
    let reason = text(&output.stderr);
    assert!(output.status.code() == Some(code) && reason.contains(fragment), "{:?}: {reason}", output.status);
}

fn read_files(root: &Path, folder: &Path, files: &mut Files) {
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).filter(|it| !it.ends_with(".git")) {
        let name = path.strip_prefix(root).unwrap().to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        if let Ok(target) = fs::read_link(&path) {
            files.insert(name, (target.into_os_string().into_encoded_bytes(), LINK));
        } else if path.is_dir() {
            read_files(root, &path, files);
        } else {
            #[cfg(unix)]
            let mode = std::os::unix::fs::PermissionsExt::mode(&path.metadata().unwrap().permissions()) & 0o777;
            #[cfg(not(unix))]
            let mode = 0o644;
            files.insert(name, (fs::read(&path).unwrap(), mode));
        }
    }
}

impl Desk {
    /// On `main`, with one commit of `files`.
    fn new(files: &[(&str, &str)]) -> Self {
        let world = World::new();
        let config = "[user]\nname = Tester\nemail = tester@example.com\n[core]\nquotePath = false\n";
        fs::write(world.places.home.join(".gitconfig"), config).unwrap();
        let desk = Self { root: world.folder("评审 desk"), world };
        desk.git("init -q -b main --template=");
        files.iter().for_each(|(path, content)| desk.write(path, content));
        desk.commit_all();
        desk
    }

    fn started(files: &[(&str, &str)]) -> Self {
        let desk = Self::new(files);
        desk.ok("review start");
        desk
    }

    /// Knows only this machine.
    fn program(&self, name: &str) -> Command {
        let (template, mut command) = (self.world.command(), Command::new(name));
        command.env_clear().envs(template.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.env("GIT_CONFIG_NOSYSTEM", "1").current_dir(&self.root);
        command
    }

    fn srelay(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_srelay"));
        command.args(shlex::split(line).unwrap());
        command
    }

    fn try_git(&self, line: &str) -> Output {
        self.program("git").args(shlex::split(line).unwrap()).output().unwrap()
    }

    #[track_caller]
    fn git(&self, line: &str) -> String {
        succeeded(self.try_git(line)).trim_end().to_owned()
    }

    fn commit_all(&self) {
        self.git("add -A");
        self.git("commit -q --allow-empty -m work");
    }

    /// `review abort` is confirmed.
    fn run(&self, line: &str) -> Output {
        feed(&mut self.srelay(line), if line.starts_with("review abort") { CONFIRMATIONS } else { "" })
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        succeeded(self.run(line))
    }

    #[track_caller]
    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{line} --json"))).unwrap()
    }

    /// Runs a command that makes a branch, and returns the branch.
    #[track_caller]
    fn branch_of(&self, line: &str) -> String {
        self.json(line)["branch"].as_str().unwrap().to_owned()
    }

    /// The command exits 1 with this in its reason, and changes nothing.
    #[track_caller]
    fn refuses(&self, line: &str, fragment: &str) {
        let before = self.everything();
        assert_fails(&self.run(line), 1, fragment);
        assert_eq!(self.everything(), before, "{line}");
    }

    fn hook(&self, host: &str, event: &str, input: Value) -> Output {
        feed(&mut self.srelay(&format!("hook {event} --host {host}")), &input.to_string())
    }

    #[track_caller]
    fn prompt(&self) -> String {
        succeeded(self.hook("kiro", "prompt-submit", json!({})))
    }

    #[track_caller]
    fn stop(&self) {
        assert_eq!(succeeded(self.hook("kiro", "agent-stop", json!({}))), "");
    }

    /// A whole turn in which the agent writes `files`.
    fn turn(&self, files: &[(&str, &str)]) {
        self.prompt();
        files.iter().for_each(|(path, content)| self.write(path, content));
        self.stop();
    }

    #[track_caller]
    fn names(&self, kind: &str) -> Vec<String> {
        self.ok(&format!("agent diff {kind} --name-only -z")).split_terminator('\0').map(str::to_owned).collect()
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), content).unwrap();
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    fn remove(&self, path: &str) {
        fs::remove_file(self.root.join(path)).unwrap();
    }

    /// Does nothing where there are no such permissions.
    fn chmod(&self, path: &str, mode: u32) {
        #[cfg(unix)]
        fs::set_permissions(self.root.join(path), std::os::unix::fs::PermissionsExt::from_mode(mode)).unwrap();
        #[cfg(not(unix))]
        let _ = (path, mode);
    }

    /// A plain file where links need a privilege.
    fn link(&self, path: &str, target: &str) {
        #[cfg(unix)]
        std::os::unix::fs::symlink(target, self.root.join(path)).unwrap();
        #[cfg(not(unix))]
        self.write(path, target);
    }

    fn script(&self, path: &str, body: &str) {
        self.write(path, format!("#!/bin/sh\n{body}\n"));
        self.chmod(path, 0o755);
    }

    fn short_status(&self) -> String {
        self.git("--no-optional-locks status --short --untracked-files=all --no-renames")
    }

    fn files(&self) -> Files {
        let mut files = Files::new();
        read_files(&self.root, &self.root, &mut files);
        files
    }

    /// The files, and all of Git's and review's state but the branches that only ever preserve work.
    fn everything(&self) -> (Files, [String; 5]) {
        let own = |name: &str| fs::read_to_string(self.root.join(".git").join(name)).unwrap_or_default();
        let refs = self.git("for-each-ref");
        let refs = refs.lines().filter(|it| !it.contains("relay/recovered/") && !it.contains("relay/aborted/"));
        let state: Value = serde_json::from_str(&own("agent-session-relay/state.json")).unwrap_or_default();
        let sessions = state["sessions"].as_object().filter(|it| !it.is_empty());
        let index = self.git("ls-files --stage");
        (self.files(), [own("HEAD"), refs.collect(), index, self.short_status(), format!("{sessions:?}")])
    }
}

/// `usual`, or as many as `SRELAY_TEST_CASES` asks for.
fn cases(usual: u32) -> u32 {
    std::env::var("SRELAY_TEST_CASES").map_or(usual, |cases| cases.parse().unwrap())
}
