//! `install` and `uninstall` on real settings files in a throwaway home.

use std::fs;
use std::path::{Path, PathBuf};

use proptest::prelude::*;
use serde_json::{Value, json};
use srelay::install::{self, Event, Host, Plan, Setup};
use srelay::project::Places;
use tempfile::TempDir;

const CLAUDE: &str = ".claude/settings.json";
const ZCODE: &str = ".zcode/cli/config.json";
const CODEX_HOOKS: &str = ".codex/hooks.json";
const CODEX_CONFIG: &str = ".codex/config.toml";
const WEB_PROFILE: &str = ".dsh/profiles/web/package.json";

struct Machine {
    home: TempDir,
    setup: Setup,
}

impl Machine {
    /// With srelay in a checkout, under a path with a space and Chinese.
    fn new() -> Self {
        let home = tempfile::tempdir().unwrap();
        let executable = home.path().join("我的 tools/package/srelay");
        let setup = Setup { places: Places::under(home.path()), executable, project: None, profiles: Vec::new() };
        let machine = Self { home, setup };
        machine.write("我的 tools/package/package.json", r#"{"name":"@srelay/native"}"#);
        machine.write("我的 tools/package/srelay.node", "addon");
        machine
    }

    fn path(&self, file: &str) -> PathBuf {
        self.home.path().join(file)
    }

    fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(file).parent().unwrap()).unwrap();
        fs::write(self.path(file), content).unwrap();
    }

    fn text(&self, file: &str) -> String {
        fs::read_to_string(self.path(file)).unwrap()
    }

    fn json(&self, file: &str) -> Value {
        serde_json::from_str(&self.text(file)).unwrap()
    }

    fn install(&self, host: Host) -> Plan {
        let plan = install::install(&self.setup, host).unwrap();
        plan.apply().unwrap();
        plan
    }

    fn uninstall(&self, host: Host) {
        install::uninstall(&self.setup, host).unwrap().apply().unwrap();
    }

    fn refusal(&self, host: Host) -> String {
        install::install(&self.setup, host).unwrap_err().to_string()
    }
}

fn pretty(value: &Value) -> String {
    format!("{value:#}\n")
}

#[test]
fn each_host_gets_its_hooks_and_the_server_once() {
    let machine = Machine::new();
    for host in [Host::Zcode, Host::ClaudeCode, Host::Codex] {
        machine.install(host);
        assert!(machine.install(host).changes.is_empty(), "{host:?}");
        let wiring = install::inspect(&machine.setup, host).unwrap();
        assert!(wiring.hooks.iter().map(|hook| hook.event).eq(Event::of(host)));
        for command in wiring.hooks.iter().map(|hook| &hook.command).chain([&wiring.servers[0]]) {
            assert_eq!(command.program(), machine.setup.executable);
        }
    }
    let zcode = machine.json(ZCODE);
    assert_eq!((&zcode["hooks"]["enabled"], &zcode["features"]["mcp"]), (&json!(true), &json!(true)));
    assert!(zcode["hooks"]["events"].get("SessionEnd").is_none());
    assert_eq!(machine.json(".claude.json")["mcpServers"]["srelay"]["args"], json!(["serve"]));

    for host in Host::ALL {
        machine.uninstall(host);
    }
    for file in [CLAUDE, ".claude.json", ZCODE, CODEX_HOOKS, CODEX_CONFIG] {
        assert!(!machine.path(file).exists(), "{file}");
    }
}

#[test]
fn other_settings_come_back_byte_for_byte_and_are_backed_up() {
    let theirs = json!({ "Stop": [{ "hooks": [{ "type": "command", "command": "say 好" }] }] });
    let files = [
        (CLAUDE, pretty(&json!({ "z": 1, "hooks": theirs, "a": [] })).replace("  ", "\t").replace('\n', "\r\n")),
        (".claude.json", pretty(&json!({ "cost": 0.30000000000000004, "mcpServers": { "db": { "command": "db" } } }))),
        (ZCODE, pretty(&json!({ "hooks": { "enabled": false, "events": theirs }, "features": { "mcp": true } }))),
        (CODEX_HOOKS, pretty(&json!({ "hooks": theirs }))),
        (CODEX_CONFIG, "# mine\r\nmodel = 'x'  # why\r\n\r\n[mcp_servers.db]\r\ncommand = \"db\"\r\n".into()),
    ];
    let machine = Machine::new();
    files.iter().for_each(|(file, text)| machine.write(file, text));
    let steps = [Host::Zcode, Host::ClaudeCode, Host::Codex].map(|host| machine.install(host).steps.join("\n"));
    assert!(steps[0].contains("`hooks.enabled` is on now") && steps[2].contains("/hooks"), "{steps:?}");
    for (file, text) in &files {
        assert_ne!(machine.text(file), *text);
        assert_eq!(machine.text(&format!("{file}.srelay-backup-1")), *text);
    }
    Host::ALL.into_iter().for_each(|host| machine.uninstall(host));
    files.iter().for_each(|(file, text)| assert_eq!(machine.text(file), *text, "{file}"));
}

#[test]
fn a_zcode_hook_added_after_install_keeps_the_switch_on() {
    let machine = Machine::new();
    machine.install(Host::Zcode);
    let mut settings = machine.json(ZCODE);
    settings["hooks"]["events"]["PreToolUse"] = json!([{ "hooks": [{ "type": "command", "command": "lint" }] }]);
    machine.write(ZCODE, pretty(&settings));
    machine.uninstall(Host::Zcode);
    assert_eq!(machine.json(ZCODE)["hooks"]["enabled"], true);
}

#[test]
fn sessionrelays_entries_are_replaced_where_they_stand() {
    let machine = Machine::new();
    let script =
        |name: &str| json!({ "type": "process", "command": "node", "args": [format!(r"C:\z\statebrief\{name}")] });
    let theirs = json!({ "type": "command", "command": "date" });
    let events = json!({
        "SessionStart": [{ "hooks": [script("brief.mjs"), theirs] }],
        "UserPromptSubmit": [{ "hooks": [script("brief-turn.mjs")] }],
    });
    let old_server =
        json!({ "command": "node", "args": ["/lib/sessionrelay/dist/srelay.js", "serve"], "timeoutMs": 9 });
    let servers = json!({ "sessionrelay": old_server });
    machine.write(ZCODE, pretty(&json!({ "hooks": { "events": events }, "mcp": { "servers": servers } })));
    machine.write(".claude.json", pretty(&json!({ "projects": { "/p": { "mcpServers": servers } } })));
    machine.write(
        CODEX_CONFIG,
        "mcp_servers = { memory = { command = 'srelay', args = ['serve'], cwd = '/p', required = true } }\n",
    );
    Host::ALL.into_iter().for_each(|host| drop(machine.install(host)));

    let (zcode, executable) = (machine.json(ZCODE), json!(machine.setup.executable));
    assert!(!machine.text(ZCODE).contains("statebrief"));
    let handlers = &zcode["hooks"]["events"]["SessionStart"][0]["hooks"];
    assert_eq!((&handlers[0]["command"], &handlers[1]), (&executable, &theirs));
    let server = json!({ "command": executable, "args": ["serve"], "timeoutMs": 9, "type": "stdio" });
    assert_eq!(zcode["mcp"]["servers"], json!({ "sessionrelay": server }));
    assert_eq!(machine.json(".claude.json")["projects"]["/p"]["mcpServers"]["sessionrelay"], server);
    let codex = install::inspect(&machine.setup, Host::Codex).unwrap().servers;
    assert_eq!((codex.len(), codex[0].program()), (1, &*machine.setup.executable));
    assert!(machine.text(CODEX_CONFIG).contains("required = true") && !machine.text(CODEX_CONFIG).contains("cwd"));
}

#[test]
fn a_server_for_all_projects_is_not_left_tied_to_one() {
    let mut machine = Machine::new();
    let server = json!({ "command": "srelay", "args": ["serve"], "env": { "SRELAY_PROJECT_ROOT": "/p", "TZ": "UTC" } });
    let settings = pretty(&json!({ "mcpServers": { "memory": server } }));
    [".claude.json", "p/.mcp.json"].iter().for_each(|file| machine.write(file, &settings));
    assert!(machine.install(Host::ClaudeCode).steps[0].contains("SRELAY_PROJECT_ROOT"));
    assert_eq!(machine.json(".claude.json")["mcpServers"]["memory"]["env"], json!({ "TZ": "UTC" }));
    machine.setup.project = Some(machine.path("p"));
    machine.install(Host::ClaudeCode);
    assert_eq!(machine.json("p/.mcp.json")["mcpServers"]["memory"]["env"], server["env"]);
}

#[test]
fn a_malformed_file_is_refused_by_name_and_line() {
    let cases: [(Host, &str, &[u8]); 8] = [
        (Host::ClaudeCode, CLAUDE, b"{\n  \"a\": 1,\n}"),
        (Host::ClaudeCode, CLAUDE, b"{\n  \"a\": 1,\n  \"hooks\": []\n}"),
        (Host::ClaudeCode, CLAUDE, b"{\n  \"hooks\": {\n    \"Stop\": {}\n}}"),
        (Host::ClaudeCode, ".claude.json", b"{\n\n\"gbk\": \"\xc4\xe3\"}"),
        (Host::Zcode, ZCODE, b"{\n\n// note\n}"),
        (Host::Codex, CODEX_CONFIG, b"a = 1\n\nb = \n"),
        (Host::Codex, CODEX_CONFIG, b"a = 1\n\nmcp_servers = 3\n"),
        (Host::Dsh, WEB_PROFILE, b"{\n\n,"),
    ];
    for (host, file, bytes) in cases {
        let machine = Machine::new();
        machine.write(file, bytes);
        let message = machine.refusal(host);
        let name = Path::new(file).file_name().unwrap().to_str().unwrap();
        assert!(message.contains(name) && message.contains("line 3"), "{message}");
    }
}

#[test]
fn a_byte_order_mark_or_a_blank_file_reads_like_a_clean_one() {
    let machine = Machine::new();
    machine.write(CLAUDE, "\u{feff}{\"model\": \"x\"}");
    machine.write(".claude.json", " \r\n");
    machine.install(Host::ClaudeCode);
    assert_eq!(machine.json(CLAUDE)["model"], "x");
    assert!(machine.json(".claude.json")["mcpServers"]["srelay"].is_object());
}

#[test]
fn the_hosts_own_variables_and_the_project_choose_the_files() {
    let mut machine = Machine::new();
    let places = Places::under(machine.home.path()).with_variable("CLAUDE_CONFIG_DIR", machine.path("c"));
    machine.setup.places = places.with_variable("CODEX_HOME", machine.path("x"));
    machine.install(Host::ClaudeCode);
    machine.install(Host::Codex);
    machine.setup.project = Some(machine.path("p"));
    [Host::Zcode, Host::ClaudeCode, Host::Codex].into_iter().for_each(|host| drop(machine.install(host)));
    let of_user = ["c/settings.json", "c/.claude.json", "x/hooks.json", "x/config.toml"];
    let of_project = ["p/.claude/settings.json", "p/.mcp.json", "p/.codex/hooks.json", "p/.zcode/config.json"];
    of_user.iter().chain(&of_project).for_each(|file| assert!(machine.text(file).contains("srelay"), "{file}"));
    assert!(machine.refusal(Host::Dsh).contains("--project"));
}

#[cfg(unix)]
#[test]
fn the_users_links_and_permissions_are_kept_but_a_projects_link_cannot_lead_out() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let mut machine = Machine::new();
    machine.write("dotfiles/claude.json", "{}");
    fs::set_permissions(machine.path("dotfiles/claude.json"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink(machine.path("dotfiles/claude.json"), machine.path(".claude.json")).unwrap();
    machine.install(Host::ClaudeCode);
    assert!(machine.text("dotfiles/claude.json").contains("serve"));
    assert_eq!(fs::metadata(machine.path("dotfiles/claude.json")).unwrap().permissions().mode() & 0o777, 0o640);
    machine.uninstall(Host::ClaudeCode);
    assert!(machine.path(".claude.json").is_symlink() && machine.json(".claude.json") == json!({}));

    fs::create_dir(machine.path("p")).unwrap();
    symlink(machine.path("dotfiles"), machine.path("p/.claude")).unwrap();
    machine.setup.project = Some(machine.path("p"));
    assert!(machine.refusal(Host::ClaudeCode).contains("symlink"));
}

#[test]
fn dsh_profiles_swap_the_old_bundle_for_ours_and_give_it_back_cleanly() {
    let mut machine = Machine::new();
    let manifest = |dependencies: Value, bundles: &[&str]| json!({ "dependencies": dependencies, "dsh": { "profile": { "bundles": bundles } } });
    let old =
        manifest(json!({ "other": "1", "dsh-srelay-brief": "file:/old" }), &["base", "dsh-srelay-brief", "other"]);
    machine.write(WEB_PROFILE, pretty(&old));
    machine.install(Host::Dsh);
    assert!(machine.install(Host::Dsh).changes.is_empty());
    let ours = manifest(json!({ "other": "1", "@srelay/dsh": "link:../../srelay" }), &["base", "other", "@srelay/dsh"]);
    assert_eq!(machine.json(WEB_PROFILE), ours);
    assert_eq!(
        machine.text(".dsh/profiles/web/node_modules/@srelay/dsh/node_modules/@srelay/native/srelay.node"),
        "addon"
    );
    assert!(!machine.path(".dsh/profiles/headless").exists());

    machine.write("我的 tools/package/srelay.node", "newer");
    assert!(install::dsh::is_outdated(&machine.setup));
    machine.setup.profiles = vec!["headless".into()];
    machine.install(Host::Dsh);
    assert!(!install::dsh::is_outdated(&machine.setup));
    machine.uninstall(Host::Dsh);
    assert!(machine.path(".dsh/profiles/web/node_modules/@srelay/dsh/index.js").exists());

    machine.setup.profiles.clear();
    machine.uninstall(Host::Dsh);
    assert_eq!(machine.json(WEB_PROFILE), manifest(json!({ "other": "1" }), &["base", "other"]));
    assert!(!machine.path(".dsh/srelay").exists());
}

#[test]
fn dsh_is_refused_without_the_addon_or_with_an_unknown_profile() {
    let mut machine = Machine::new();
    machine.setup.profiles = vec!["nightly".into()];
    assert!(machine.refusal(Host::Dsh).contains("no profile `nightly`"));
    machine.setup.executable = machine.path("bin/srelay");
    assert!(machine.refusal(Host::Dsh).contains("npm install @srelay/native"));
}

fn groups() -> impl Strategy<Value = Vec<(Option<&'static str>, Vec<&'static str>)>> {
    let command = prop::sample::select(vec!["lint", "say done", "srelay sync", "/old/srelay hook agent-stop"]);
    let matcher = prop::option::of(prop::sample::select(vec!["", "startup"]));
    prop::collection::vec((matcher, prop::collection::vec(command, 0..4)), 0..4)
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, rng_seed: prop::test_runner::RngSeed::Fixed(3), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_mix_of_hooks_ends_with_one_of_ours_and_all_of_theirs(groups in groups()) {
        let machine = Machine::new();
        let as_json = groups.iter().map(|(matcher, commands)| {
            json!({ "matcher": matcher, "hooks": commands.iter().map(|it| json!({ "command": it })).collect::<Value>() })
        });
        machine.write(CLAUDE, pretty(&json!({ "model": "x", "hooks": { "Stop": as_json.collect::<Value>() } })));
        let commands = || -> Vec<String> {
            let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
            let handlers = list(&machine.json(CLAUDE)["hooks"]["Stop"]).into_iter().flat_map(|it| list(&it["hooks"]));
            handlers.map(|handler| handler["command"].as_str().unwrap().to_owned()).collect()
        };
        let theirs: Vec<String> = commands().into_iter().filter(|it| !it.contains("hook")).collect();

        machine.install(Host::ClaudeCode);
        let (ours, others): (Vec<_>, Vec<_>) = commands().into_iter().partition(|it| it.contains("hook"));
        prop_assert_eq!((ours.len(), &others), (1, &theirs));
        prop_assert!(machine.install(Host::ClaudeCode).changes.is_empty());
        machine.uninstall(Host::ClaudeCode);
        prop_assert_eq!(commands(), theirs);
    }
}
