//! Trae. The IDE encrypts its chats, so all that can be read is each workspace's history of prompts.
//! The CLI writes Codex's rollouts, with its tool calls in records of its own.

use std::path::{Path, PathBuf};

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::codex::Rollout;
use super::collector::Collector;
use super::json::Text;
use super::lines::{self, Dialect};
use super::{Context, Conversation, Emit, Source, Transcript, editor, files_below};
use crate::library::Role;
use crate::{Error, Result, text, time};

const EDITIONS: &[&str] = &["Trae", "Trae CN", "TRAE SOLO CN"];
const HISTORY_KEY: &str = "icube-ai-agent-storage-input-history";

pub struct Trae;

fn ide_folders(context: &Context) -> Vec<PathBuf> {
    let usual = || context.places.application_folders(EDITIONS);
    context.overridden("TRAE_DIR", "trae_dir").map_or_else(usual, |named| vec![named])
}

fn cli_sessions(context: &Context) -> PathBuf {
    let usual = || context.places.variable_or_home("TRAE_HOME", ".trae").join("cli");
    context.places.variable("TRAECLI_HOME").unwrap_or_else(usual).join("sessions")
}

impl Source for Trae {
    fn id(&self) -> &'static str {
        "trae"
    }

    fn locations(&self, context: &Context) -> Vec<PathBuf> {
        ide_folders(context).into_iter().chain([cli_sessions(context)]).collect()
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let stores = ide_folders(context).into_iter().flat_map(|data| editor::workspace_stores(&data));
        let mut found = stores.filter_map(|store| Transcript::of_store(&store.join(editor::STATE_FILE))).collect();
        files_below(&cli_sessions(context), 4, &|name| name.ends_with(".jsonl"), &mut found);
        Ok(found)
    }

    fn read(&self, context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()> {
        let file = Path::new(&transcript.locator);
        let Some(store) = file.parent().filter(|_| file.ends_with(editor::STATE_FILE)) else {
            return lines::read::<CliRollout>(context, transcript, position, emit);
        };
        let mut out = Collector::new(context.territory);
        out.enter(&editor::opened_folder(store).unwrap_or_default(), false);
        if let Some(history) = out.is_ours().then(|| editor::state(file, HISTORY_KEY)).transpose()?.flatten() {
            // Prompts have no times, so a new one gets that of the change that brought it.
            out.at = Some(time::iso(transcript.modified_ms));
            read_prompts(&history, &mut out)
                .map_err(|error| Error::BadFile { path: file.to_owned(), reason: format!("{HISTORY_KEY}: {error}") })?;
            out.chunk.conversation.id = format!("trae-{}", store.file_name().unwrap_or_default().to_string_lossy());
            out.chunk.sessionrelay_cursor = Some(json!({ "lastLen": text::utf16_len(&history) }));
        }
        emit(out.take());
        Ok(())
    }

    /// SessionRelay notes only the length of the history, so all is known to be read only if that still holds.
    fn last_seq_at(&self, _: &Context, transcript: &Transcript, cursor: &Value) -> Option<i64> {
        let length = cursor["lastLen"].as_u64()? as usize;
        let history = editor::state(Path::new(&transcript.locator), HISTORY_KEY).ok()??;
        let prompts: Vec<Prompt> = serde_json::from_str(&history).ok()?;
        (text::utf16_len(&history) == length).then_some(prompts.len() as i64)
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Prompt<'a> {
    #[serde(borrow)]
    input_text: Text<'a>,
}

/// A prompt is known by its words and not by its place, which changes when old ones are dropped from the list.
fn read_prompts(history: &str, out: &mut Collector) -> serde_json::Result<()> {
    let mut times_typed: HashMap<i64, u32> = HashMap::default();
    for Prompt { input_text } in serde_json::from_str::<Vec<Prompt>>(history)? {
        out.seq += 1;
        let words = text::digest(&[&input_text]);
        let count = times_typed.entry(words).and_modify(|count| *count += 1).or_default();
        out.revisable(Role::User, &[&input_text], &input_text, &format!("{words}/{count}"));
    }
    Ok(())
}

#[derive(Clone, Default, Serialize, Deserialize)]
struct CliRollout(Rollout);

impl Dialect for CliRollout {
    fn read_line(&mut self, line: &str, out: &mut Collector) -> serde_json::Result<()> {
        self.0.read_line(line, out)?;
        let record: Option<Value> =
            line.contains("\"history_mutation\"").then(|| serde_json::from_str(line).ok()).flatten();
        let Some(Value::Object(mutation)) = record.as_ref().map(|record| &record["payload"]) else { return Ok(()) };
        // The other operation, `replace`, repeats earlier history.
        if mutation.values().any(|value| value == "append") {
            let items = mutation.values().filter_map(Value::as_array).flatten();
            for item in items.filter(|item| item["type"] != "message") {
                self.0.read_line(&json!({ "type": "response_item", "payload": item }).to_string(), out)?;
            }
        }
        Ok(())
    }

    fn may_return(line: &str, out: &mut Collector) -> bool {
        Rollout::may_return(line, out)
    }

    fn conversation(&self, path: &Path, context: &Context) -> Conversation {
        Conversation { misfiled_under: None, ..self.0.conversation(path, context) }
    }
}
