//! Qoder's and Trae's stores, built from their descriptions.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use srelay::project::Config;
use srelay::sessions;

use crate::support::{World, append, jsonl};

fn set_state(folder: &Path, key: &str, value: &Value) {
    let store = rusqlite::Connection::open(folder.join("state.vscdb")).unwrap();
    store.execute("CREATE TABLE IF NOT EXISTS ItemTable (key TEXT UNIQUE, value BLOB)", []).unwrap();
    store.execute("INSERT OR REPLACE INTO ItemTable VALUES (?, ?)", (key, value.to_string())).unwrap();
}

fn open_workspace(store: &Path, folder: &Path) {
    let path = folder.to_str().unwrap().replace('\\', "/");
    let address =
        percent_encoding::utf8_percent_encode(path.trim_start_matches('/'), percent_encoding::NON_ALPHANUMERIC);
    fs::write(store.join("workspace.json"), json!({ "folder": format!("file:///{address}") }).to_string()).unwrap();
}

fn chat(world: &World, folder: &str, task: &str, prompt: &str) {
    let line = |role, text| json!({ "role": role, "message": { "content": [{ "type": "text", "text": text }] } });
    let file = world.base.join(format!("home/.qoder/cache/projects/{folder}/conversation-history/{task}/{task}.jsonl"));
    append(&file, jsonl(&[line("user", prompt), line("assistant", "ok")]));
}

fn titles(world: &World, root: &Path) -> Vec<String> {
    world.sync_at(root);
    let mut titles: Vec<_> =
        sessions::list(root, &Default::default(), None).unwrap().into_iter().filter_map(|it| it.title).collect();
    titles.sort();
    titles
}

#[test]
fn qoder_cli_and_tasks_are_read_as_claude_code_records() {
    let world = World::new();
    let records =
        [world.record(&world.root, "user", "from the cli"), world.record(&world.project("other"), "user", "not ours")];
    append(&world.base.join("home/.qoder-cn/projects/slug/transcript/s1.jsonl"), jsonl(&records));
    let tasks = world.folder("home/.config/Qoder/SharedClientCache/cli/projects");
    append(
        &tasks.join("task-1.session.execution.jsonl"),
        jsonl(&[json!({ "type": "user", "message": { "content": "do it" } })]),
    );
    let sidecar = json!({ "title": "A task", "working_dir": world.root });
    append(&tasks.join("task-1.session.execution-session.json"), sidecar.to_string());
    assert_eq!(titles(&world, &world.root), ["A task", "from the cli"]);
    assert_eq!(world.said("s1"), ["from the cli"]);
}

#[test]
fn a_qoder_chat_keeps_what_was_typed_and_grows() {
    let world = World::new();
    chat(
        &world,
        "我的 shop-1a2b",
        "t1",
        "<system-reminder>x</system-reminder><attached>y</attached><user_query>\n决定采用 Redis 做缓存。\n</user_query>",
    );
    world.sync();
    chat(&world, "我的 shop-1a2b", "t1", "more");
    assert_eq!(world.sync().new_messages, 2);
    assert_eq!(world.said("t1"), ["决定采用 Redis 做缓存。", "ok", "more", "ok"]);
}

#[test]
fn two_qoder_projects_of_one_name_are_told_apart_by_the_task_list() {
    let world = World::new();
    let (work, play) = (world.project("work/app"), world.project("play/app"));
    for (folder, own_task, words) in [("app-aa", "w2", "work"), ("app-bb", "p2", "play")] {
        chat(&world, folder, "t1", words);
        chat(&world, folder, own_task, words);
    }
    let report = world.sync_at(&work);
    assert!(report.new_sessions == 0 && report.warnings[0].contains("capture.qoder_folder"), "{report:?}");

    let list = json!({
        "folders": { work.to_str().unwrap(): { "tasks": [{ "id": "t1" }, { "id": "w2" }] } },
        "tasks": [{ "id": "t1", "workspacePath": play }, { "id": "p2", "workspacePath": play }],
    });
    set_state(&world.folder("home/.config/Qoder/User/globalStorage"), "aicoding.questTaskListSnapshot", &list);
    assert_eq!(titles(&world, &work), ["work", "work"]);
    assert_eq!(titles(&world, &play), ["play", "play"]);
}

#[test]
fn a_lone_qoder_folder_is_not_given_to_a_namesake() {
    let world = World::new();
    let (work, play) = (world.project("work/app"), world.project("play/app"));
    chat(&world, "app-aa", "t1", "work");
    assert_eq!(titles(&world, &play), [""; 0]);
    open_workspace(&world.folder("home/.config/Qoder/User/workspaceStorage/1"), &work);
    assert_eq!((titles(&world, &work), titles(&world, &play)), (vec!["work".into()], vec![]));
}

#[test]
fn the_injected_context_or_the_config_names_a_qoder_folders_project() {
    let world = World::new();
    let (work, play) = (world.project("work/app"), world.project("play/app"));
    chat(
        &world,
        "app-aa",
        "t1",
        &format!("<environment_context>\nWorkspace: {}\n</environment_context>work", work.display()),
    );
    chat(&world, "app-bb", "t1", "play");
    assert_eq!(titles(&world, &work), ["work"]);
    Config::load(&play).unwrap().set("capture", "qoder_folder", json!("app-bb")).unwrap();
    assert_eq!(titles(&world, &play), ["play"]);
    assert_eq!(world.sync_at(&play).warnings, [""; 0]);
}

#[test]
fn trae_prompts_are_kept_once_while_their_list_rolls() {
    let world = World::new();
    let write = |store: &str, folder: &Path, prompts: &[&str]| {
        let store = world.folder(&format!("home/AppData/Roaming/Trae CN/User/workspaceStorage/{store}"));
        open_workspace(&store, folder);
        let history: Value = prompts.iter().map(|prompt| json!({ "inputText": prompt })).collect();
        set_state(&store, "icube-ai-agent-storage-input-history", &history);
    };
    write("ours", &world.root, &["first", "go on", "go on"]);
    write("theirs", &world.project("other"), &["not ours"]);
    assert_eq!(world.sync().new_sessions, 1);
    write("ours", &world.root, &["go on", "go on", "We decided to use Vite."]);
    assert_eq!(world.sync().new_messages, 1);
    assert_eq!(world.said("trae-ours"), ["first", "go on", "go on", "We decided to use Vite."]);
    assert!(world.brief().contains("Vite"));
}

#[test]
fn trae_cli_rollouts_give_messages_once_and_their_tool_calls() {
    let world = World::new();
    let message =
        json!({ "type": "message", "role": "user", "content": [{ "type": "input_text", "text": "fix the pool" }] });
    let call = |path: &str| json!({ "type": "function_call", "name": "Read", "call_id": path, "arguments": json!({ "file_path": path }).to_string() });
    let records = [
        json!({ "type": "session_meta", "payload": { "id": "r1", "cwd": world.root } }),
        json!({ "type": "response_item", "payload": message }),
        json!({ "type": "history_mutation", "payload": { "operation": "append", "items": [message, call("src/pond.rs")] } }),
        json!({ "type": "history_mutation", "payload": { "operation": "replace", "items": [message, call("src/lake.rs")] } }),
    ];
    append(&world.base.join("home/.trae/cli/sessions/2026/03/05/rollout-r1.jsonl"), jsonl(&records));
    world.sync();
    assert_eq!(world.said("r1"), ["fix the pool"]);
    assert_eq!((world.found("pond"), world.found("lake")), (vec!["r1".into()], vec![]));
}
