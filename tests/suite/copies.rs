//! What hosts run once the npm package that wired them has changed or gone.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::PathBuf;

use srelay::install::{self, Host, Setup, copies};

use crate::support::World;

const DSH_ADDON: &str = "home/.dsh/srelay/node_modules/@srelay/native";

/// A platform package whose binaries all hold `content`.
fn package(world: &World, content: &str) -> Setup {
    let folder = world.folder("我的 cache/node_modules/@srelay/native-linux-x64-gnu");
    fs::write(folder.join("package.json"), r#"{"name":"@srelay/native-linux-x64-gnu"}"#).unwrap();
    let executable = folder.join(format!("srelay{EXE_SUFFIX}"));
    for file in [&executable, &folder.join("srelay.linux-x64-gnu.node")] {
        fs::write(file, content).unwrap();
    }
    Setup { places: world.places.clone(), executable, project: None, profiles: Vec::new() }
}

fn bin(world: &World) -> PathBuf {
    world.places.registry().join("bin")
}

/// The content of the executable's copy, and of the addon's.
fn copied(world: &World) -> [String; 2] {
    let files = [bin(world).join(format!("srelay{EXE_SUFFIX}")), world.base.join(DSH_ADDON).join("srelay.node")];
    files.map(|file| fs::read_to_string(file).unwrap())
}

fn wire(setup: &Setup) -> usize {
    let applied = |host| {
        let plan = install::install(setup, host).unwrap();
        plan.apply().unwrap();
        plan.changes.len()
    };
    Host::ALL.into_iter().map(applied).sum()
}

fn mark_copies_as(world: &World, version: &str) {
    fs::write(bin(world).join("version"), version).unwrap();
    fs::write(world.base.join(DSH_ADDON).join("package.json"), format!(r#"{{"version":"{version}"}}"#)).unwrap();
}

#[test]
fn no_host_is_pointed_into_the_package() {
    let world = World::new();
    let setup = package(&world, "one");
    wire(&setup);
    assert_eq!(copied(&world), ["one"; 2]);
    for host in [Host::ClaudeCode, Host::Codex, Host::Zcode] {
        let wiring = install::inspect(&setup, host).unwrap();
        let commands: Vec<_> = wiring.hooks.iter().map(|hook| &hook.command).chain(&wiring.servers).collect();
        assert!(commands.len() > 1 && commands.iter().all(|command| command.program().starts_with(bin(&world))));
    }
    assert_eq!(wire(&setup), 0);
}

#[test]
fn a_later_release_replaces_the_copies_and_an_earlier_one_only_when_asked() {
    let world = World::new();
    assert!(copies::upgrade(&package(&world, "one")).unwrap().changes.is_empty(), "nothing is wired yet");
    wire(&package(&world, "one"));

    mark_copies_as(&world, "0.0.1");
    let setup = package(&world, "two");
    assert!(copies::is_behind(&setup));
    copies::upgrade(&setup).unwrap().apply().unwrap();
    assert_eq!(copied(&world), ["two"; 2]);
    assert!(!copies::is_behind(&setup));

    mark_copies_as(&world, "99.0.0");
    let setup = package(&world, "three");
    assert!(copies::upgrade(&setup).unwrap().changes.is_empty());
    wire(&setup);
    assert_eq!(copied(&world), ["three"; 2]);
    assert_eq!(fs::read_dir(bin(&world)).unwrap().count(), 2, "no draft is left");
}
