//! Qoder. The CLI and the IDE's tasks write Claude Code's records. The IDE's chats are bare messages in a folder
//! that bears only the project's last name, so whose they are is worked out from what else the IDE has noted.

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::claude_code::Records;
use super::collector::Collector;
use super::json::{Content, Text, TextBlock};
use super::lines::{self, Dialect};
use super::{Context, Conversation, Emit, Source, Transcript, editor, files_below, noise};
use crate::library::Role;
use crate::project::{paths, registry};
use crate::{Error, Result, files, text};

const EDITIONS: &[&str] = &["Qoder", "Qoder CN", "QoderCN"];
const CHATS: &str = "conversation-history";
const TASK_LIST_KEY: &str = "aicoding.questTaskListSnapshot";
/// How much of a chat is searched for the context that the IDE injects.
const HEAD_BYTES: u64 = 64 << 10;

pub struct Qoder;

fn homes(context: &Context) -> Vec<PathBuf> {
    let places = context.places;
    let usual = || {
        let [global, chinese] = [("QODER_CONFIG_DIR", ".qoder"), ("QODERCN_CONFIG_DIR", ".qoder-cn")]
            .map(|(variable, folder)| places.variable_or_home(variable, folder));
        vec![global, chinese, places.home.join(".qoderwork")]
    };
    context.overridden("QODER_DIR", "qoder_dir").map_or_else(usual, |named| vec![named])
}

fn task_folders(context: &Context) -> impl Iterator<Item = PathBuf> {
    context.places.application_folders(EDITIONS).into_iter().map(|data| data.join("SharedClientCache/cli/projects"))
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn last_name(path: &str) -> String {
    paths::slashed(path).rsplit('/').next().unwrap_or_default().to_lowercase()
}

/// The project's name in a folder called `<name>-<hex>`.
fn project_name(folder: &Path) -> Option<String> {
    let whole = name_of(folder);
    let (name, hex) = whole.rsplit_once('-')?;
    hex.bytes().all(|byte| byte.is_ascii_hexdigit()).then(|| name.to_lowercase())
}

fn subfolders(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}

impl Source for Qoder {
    fn id(&self) -> &'static str {
        "qoder"
    }

    fn locations(&self, context: &Context) -> Vec<PathBuf> {
        homes(context).into_iter().chain(task_folders(context)).collect()
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let (homes, is_log, mut found) = (homes(context), |name: &str| name.ends_with(".jsonl"), Vec::new());
        for projects in homes.iter().map(|home| home.join("projects")).chain(task_folders(context)) {
            files_below(&projects, 4, &is_log, &mut found);
        }
        let folders: Vec<_> = homes.iter().flat_map(|home| subfolders(&home.join("cache").join("projects"))).collect();
        let roots = if folders.is_empty() { Vec::new() } else { context.territory.roots() };
        for folder in folders {
            if roots.iter().any(|root| Some(last_name(&root.to_string_lossy())) == project_name(&folder)) {
                files_below(&folder.join(CHATS), 1, &is_log, &mut found);
            }
        }
        Ok(found)
    }

    fn read(&self, context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()> {
        let file = Path::new(&transcript.locator);
        match file.ancestors().nth(2).filter(|chats| chats.ends_with(CHATS)).and_then(Path::parent) {
            Some(folder) => {
                let known = position["cwd"].as_str().map(str::to_owned);
                let cwd = known.map_or_else(|| workspace_of(folder, context), Ok)?;
                lines::read_in::<Chat>(&cwd, context, transcript, position, emit)
            }
            None => {
                let sidecar = sidecar(file);
                let cwd = sidecar["working_dir"].as_str().unwrap_or_default();
                lines::read_in::<Records>(cwd, context, transcript, position, &mut |mut chunk| {
                    let title = sidecar["title"].as_str().filter(|title| !title.trim().is_empty());
                    chunk.conversation.title = chunk.conversation.title.or(title.map(str::to_owned));
                    emit(chunk)
                })
            }
        }
    }
}

fn sidecar(file: &Path) -> Value {
    let name = format!("{}-session.json", file.file_stem().unwrap_or_default().to_string_lossy());
    files::read_json(&file.with_file_name(name)).ok().flatten().unwrap_or_default()
}

/// The workspace whose chats `folder` holds. Where the evidence leaves two, it is an error and not a guess.
fn workspace_of(folder: &Path, context: &Context) -> Result<String> {
    let name = project_name(folder).unwrap_or_default();
    let namesakes = |mut found: Vec<String>| {
        found.retain(|path| last_name(path) == name);
        let real = |path: &String| paths::key(paths::canonical(Path::new(path)));
        found.sort_by_cached_key(real);
        found.dedup_by_key(|path| real(path));
        found
    };
    let ours = namesakes(context.territory.roots().iter().map(|root| root.to_string_lossy().into_owned()).collect());
    if let Some(chosen) = context.config.source_location("qoder_folder") {
        // A bare name is no project's working directory.
        return Ok(if folder.ends_with(chosen) { context.root.to_string_lossy().into() } else { name_of(folder) });
    }
    let tasks = subfolders(&folder.join(CHATS));
    if let [stated] = &namesakes(tasks.iter().flat_map(|task| stated_paths(task)).collect())[..] {
        return Ok(stated.clone());
    }

    let data_folders = context.places.application_folders(EDITIONS);
    let mut listed = Vec::new();
    for file in data_folders.iter().map(|data| data.join("User/globalStorage").join(editor::STATE_FILE)) {
        let list = file.is_file().then(|| editor::state(&file, TASK_LIST_KEY)).transpose()?.flatten();
        words_by_workspace(&serde_json::from_str(&list.unwrap_or_default()).unwrap_or_default(), "", &mut listed);
    }
    // Task names repeat between projects, so only a task that one workspace alone lists is evidence.
    let listers = tasks.iter().filter_map(|task| {
        let task = name_of(task);
        let listers = namesakes(listed.iter().filter(|(_, word)| *word == task).map(|it| it.0.clone()).collect());
        (listers.len() == 1).then_some(listers)
    });
    if let [lister] = &namesakes(listers.flatten().collect())[..] {
        return Ok(lister.clone());
    }

    let opened = data_folders.iter().flat_map(|data| editor::workspace_stores(data));
    let opened = opened.filter_map(|store| editor::opened_folder(&store)).chain(listed.into_iter().map(|it| it.0));
    let mut candidates = namesakes(opened.collect());
    if candidates.is_empty() {
        let registered =
            registry::projects(context.places).into_iter().map(|it| it.root.to_string_lossy().into_owned());
        candidates = namesakes(registered.chain(ours).collect());
    }
    let siblings = subfolders(folder.parent().unwrap_or(folder));
    match &candidates[..] {
        [only] if siblings.iter().filter(|it| project_name(it).as_ref() == Some(&name)).count() == 1 => {
            Ok(only.clone())
        }
        _ => Err(Error::BadInput(format!(
            "{} may be another project's of the same name; set capture.qoder_folder in .sessionrelay/config.json \
             to the name of this project's own folder there, or to \"none\"",
            folder.display()
        ))),
    }
}

/// The absolute paths that end a line of the context which the IDE injects into a chat's first prompt.
fn stated_paths(task: &Path) -> Vec<String> {
    let mut head = Vec::new();
    let file = task.join(format!("{}.jsonl", name_of(task)));
    let _ = File::open(file).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
    let head = text::decode(&head);
    let Ok(Line { message, .. }) = serde_json::from_str(head.lines().next().unwrap_or_default()) else {
        return Vec::new();
    };
    let texts = message.content.texts();
    let contexts = texts.iter().filter_map(|text| between(text, "environment_context"));
    let values = contexts.flat_map(|context| context.split(['\n', '<', '>']));
    values
        .filter_map(|line| editor::local_path(line.split_once(": ").map_or(line, |(_, value)| value).trim()))
        .collect()
}

/// Every string in the task list, with the nearest path around it: the list's shape is not documented.
fn words_by_workspace(value: &Value, workspace: &str, found: &mut Vec<(String, String)>) {
    match value {
        Value::String(word) => found.push((workspace.to_owned(), word.clone())),
        Value::Array(values) => values.iter().for_each(|value| words_by_workspace(value, workspace, found)),
        Value::Object(members) => {
            let own = members.values().find_map(|value| editor::local_path(value.as_str()?));
            let workspace = own.as_deref().filter(|_| workspace.is_empty()).unwrap_or(workspace);
            for (key, value) in members {
                let keyed = editor::local_path(key);
                let inner = keyed.as_deref().unwrap_or(workspace);
                found.push((inner.to_owned(), key.clone()));
                words_by_workspace(value, inner, found);
            }
        }
        _ => {}
    }
}

fn between<'a>(text: &'a str, tag: &str) -> Option<&'a str> {
    Some(text.split_once(&format!("<{tag}>"))?.1.rsplit_once(&format!("</{tag}>"))?.0)
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Line<'a> {
    role: Text<'a>,
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    content: Content<'a, TextBlock<'a>>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct Chat {}

impl Dialect for Chat {
    fn read_line(&mut self, line: &str, out: &mut Collector) -> serde_json::Result<()> {
        let Line { role, message } = serde_json::from_str(line)?;
        let texts = message.content.texts();
        match role.parse() {
            Ok(Role::User) => {
                let said: Vec<_> = texts.iter().map(|text| between(text, "user_query").unwrap_or(text)).collect();
                let untagged =
                    |text: &&str| noise::typed(text).replace("<user_query>", "").replace("</user_query>", "");
                let echoed = texts.iter().map(untagged).collect::<Vec<_>>().join("\n");
                out.message(Role::User, &said, &[&echoed], "");
            }
            Ok(Role::Assistant) => out.message(Role::Assistant, &texts, &texts, ""),
            _ => {}
        }
        Ok(())
    }

    fn may_return(_: &str, _: &mut Collector) -> bool {
        false
    }

    fn conversation(&self, path: &Path, _: &Context) -> Conversation {
        Conversation { id: path.parent().map(name_of).unwrap_or_default(), ..Conversation::default() }
    }
}
