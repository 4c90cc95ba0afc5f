//! A throwaway machine with one project, and ways to fill it with conversations.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::sync::atomic::{AtomicI64, Ordering};

use serde_json::{Value, json};
use srelay::capture::{self, SyncOptions, SyncReport};
use srelay::library::{Filter, Session};
use srelay::project::{Places, library_file, paths};
use srelay::{brief, memory, search, sessions, setup, time};

pub struct World {
    _folder: tempfile::TempDir,
    pub base: PathBuf,
    pub places: Places,
    /// A Git repository with a library, under a path with a space and Chinese.
    pub root: PathBuf,
    /// The time of the last record made; each one is a second later.
    pub clock_ms: AtomicI64,
}

pub fn append(file: &Path, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::File::options().create(true).append(true).open(file).unwrap().write_all(bytes.as_ref()).unwrap();
}

pub fn jsonl(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

#[expect(clippy::new_without_default, reason = "it makes folders and a library")]
impl World {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let base = paths::canonical(folder.path());
        fs::create_dir_all(base.join("home/tmp")).unwrap();
        let (places, clock_ms) = (Places::under(&base.join("home")), (time::now_ms() - 3_600_000).into());
        let world = Self { _folder: folder, root: base.join("我的 shop"), base, places, clock_ms };
        world.project("我的 shop");
        world
    }

    /// Makes a folder, and any above it.
    pub fn folder(&self, name: &str) -> PathBuf {
        fs::create_dir_all(self.base.join(name)).unwrap();
        self.base.join(name)
    }

    /// Makes a repository with a library.
    pub fn project(&self, name: &str) -> PathBuf {
        self.folder(&format!("{name}/.git"));
        setup::init(&self.places, &self.base.join(name), false).unwrap().root
    }

    pub fn set_clock(&self, time: &str) {
        self.clock_ms.store(time::parse_ms(time).unwrap(), Ordering::Relaxed);
    }

    pub fn tick(&self) -> i64 {
        self.clock_ms.fetch_add(1000, Ordering::Relaxed) + 1000
    }

    /// A Claude Code record. `content` is a string or a list of blocks.
    pub fn record(&self, cwd: &Path, role: &str, content: impl Into<Value>) -> Value {
        let now = self.tick();
        let message = json!({ "role": role, "content": content.into() });
        json!({ "type": role, "cwd": cwd, "uuid": format!("uuid-{now}"), "timestamp": time::iso(now), "message": message })
    }

    /// Where Claude Code keeps a conversation that began in `cwd`.
    pub fn transcript(&self, cwd: &Path, id: &str) -> PathBuf {
        let slug = cwd.to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        self.places.claude_home().join("projects").join(slug).join(format!("{id}.jsonl"))
    }

    /// Adds turns to a conversation in `cwd`: the person's first, then the agent's, and so on.
    pub fn talk_in(&self, cwd: &Path, id: &str, turns: &[&str]) -> PathBuf {
        let roles = ["user", "assistant"].into_iter().cycle();
        let records: Vec<_> = turns.iter().zip(roles).map(|(text, role)| self.record(cwd, role, *text)).collect();
        append(&self.transcript(cwd, id), jsonl(&records));
        self.transcript(cwd, id)
    }

    pub fn talk(&self, id: &str, turns: &[&str]) -> PathBuf {
        self.talk_in(&self.root, id, turns)
    }

    pub fn sync_at(&self, root: &Path) -> SyncReport {
        capture::sync(&self.places, root, &SyncOptions::default(), &mut |_| {}).unwrap()
    }

    pub fn sync(&self) -> SyncReport {
        self.sync_at(&self.root)
    }

    pub fn brief(&self) -> String {
        brief::brief(&self.root, &Default::default()).unwrap().text.clone()
    }

    pub fn decisions(&self) -> Vec<String> {
        memory::decisions(&self.root, &Default::default()).unwrap().into_iter().map(|item| item.text).collect()
    }

    /// The clients' ids of the conversations found, best first.
    pub fn found(&self, query: &str) -> Vec<String> {
        let hits = search::search(&self.root, query, &Default::default()).unwrap();
        hits.into_iter().map(|hit| hit.session.source_session_id).collect()
    }

    pub fn sessions(&self) -> Vec<Session> {
        sessions::list(&self.root, &Filter::default(), None).unwrap()
    }

    /// The text of a conversation's messages.
    pub fn said(&self, id: &str) -> Vec<String> {
        let shown = sessions::show(&self.root, id, &Default::default()).unwrap();
        shown.messages.into_iter().map(|message| message.content).collect()
    }

    pub fn database(&self) -> rusqlite::Connection {
        rusqlite::Connection::open(library_file(&self.root)).unwrap()
    }

    /// The executable, in the project, knowing only this machine.
    #[cfg(feature = "cli")]
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_srelay"));
        command.current_dir(&self.root).env_clear();
        command.envs(["PATH", "SystemRoot"].into_iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, &self.places.home)));
        command.envs(["TMPDIR", "TMP"].map(|name| (name, &self.places.temp)));
        command
    }

    #[cfg(feature = "cli")]
    pub fn run(&self, args: &[&str]) -> Output {
        self.command().args(args).output().unwrap()
    }

    /// Runs a command with `--json`, whether it succeeds or fails.
    #[cfg(feature = "cli")]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_slice(&self.run(&[args, &["--json"]].concat()).stdout).unwrap()
    }
}

/// Property tests try the same few cases on every run.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
