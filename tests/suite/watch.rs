//! `srelay watch`, as a process.
#![cfg(feature = "cli")]

use std::fs;
use std::io::{BufRead, BufReader, Lines};
use std::process::{Child, ChildStderr, Stdio};

use serde_json::json;
use srelay::project::{Config, memory_folder};

use crate::support::World;

struct Watching(Child, Lines<BufReader<ChildStderr>>);

impl Watching {
    fn start(world: &World) -> Self {
        let mut child =
            world.command().args(["watch", "--foreground", "--interval", "20"]).stderr(Stdio::piped()).spawn().unwrap();
        let log = BufReader::new(child.stderr.take().unwrap()).lines();
        let mut watching = Self(child, log);
        watching.wait_for("mode is full");
        watching
    }

    fn wait_for(&mut self, words: &str) {
        assert!(self.1.any(|line| line.unwrap().contains(words)), "it stopped before saying `{words}`");
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

#[test]
fn it_follows_the_config_and_outlives_a_failed_cycle() {
    let world = World::new();
    let mut watching = Watching::start(&world);
    world.talk("one", &["hello"]);
    watching.wait_for("Captured 1 message");

    let mut config = Config::load(&world.root).unwrap();
    config.set("capture", "mode", json!("off")).unwrap();
    watching.wait_for("mode is off");
    world.talk("two", &["private"]);
    std::thread::sleep(std::time::Duration::from_millis(100));
    fs::write(memory_folder(&world.root).join("config.json"), "{").unwrap();
    watching.wait_for("config.json is malformed");
    assert_eq!(world.sessions().len(), 1);

    config.set("capture", "mode", json!("full")).unwrap();
    watching.wait_for("Captured 1 message");
}

#[test]
fn there_is_one_watcher_and_sessionrelays_lock_is_left_alone() {
    let world = World::new();
    let lock = memory_folder(&world.root).join("lock");
    let held = json!({ "pid": std::process::id(), "heartbeat": srelay::time::now_ms() }).to_string();
    fs::write(&lock, &held).unwrap();
    let watching = Watching::start(&world);
    assert_eq!(world.json(&["watch"]), json!({ "watching": true, "sessionRelayDaemon": std::process::id() }));
    drop(watching);
    assert_eq!(world.json(&["watch", "--status"])["watching"], false);
    assert_eq!(fs::read_to_string(&lock).unwrap(), held);
}

#[cfg(unix)]
#[test]
fn a_signal_stops_it_cleanly() {
    let world = World::new();
    for signal in ["INT", "TERM"] {
        let mut watching = Watching::start(&world);
        let kill = format!("kill -{signal} {}", watching.0.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert!(watching.0.wait().unwrap().success());
    }
}
