//! Claude Code: `projects/<slug>/<session>.jsonl`, with subagents beside or beneath their session.
//! Slugs collide and conversations move between repositories, so every folder is looked at.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use memchr::memmem::Finder;
use once_cell::sync::Lazy;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::calls::{self, Calls};
use super::collector::Collector;
use super::json::{self, Content, Text, TextBlock};
use super::lines::{self, Dialect};
use super::{Context, Conversation, Emit, Source, Transcript, files_below};
use crate::Result;
use crate::library::Role;
use crate::text::redact_owned;

const LINEAGE_BYTES: u64 = 256 << 10;

pub struct ClaudeCode;

impl Source for ClaudeCode {
    fn id(&self) -> &'static str {
        "claude-code"
    }

    fn locations(&self, context: &Context) -> Vec<PathBuf> {
        let overridden = context.overridden("CLAUDE_PROJECTS_DIR", "claude_projects_dir");
        vec![overridden.unwrap_or_else(|| context.places.claude_home().join("projects"))]
    }

    fn discover(&self, context: &Context) -> Result<Vec<Transcript>> {
        let slug: String = (context.root.to_string_lossy().encode_utf16())
            .map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from))
            .collect();
        let mut found = Vec::new();
        for projects in self.locations(context) {
            files_below(&projects, 5, &|name| name.ends_with(".jsonl"), &mut found);
            let likely = projects.join(&slug).to_string_lossy().into_owned();
            found.iter_mut().for_each(|transcript| transcript.elsewhere = !transcript.locator.starts_with(&likely));
        }
        Ok(found)
    }

    fn read(&self, context: &Context, transcript: &Transcript, position: Value, emit: Emit) -> Result<()> {
        lines::read::<Records>(context, transcript, position, emit)
    }

    /// A fork repeats its parent's records, but first notes its own prompt, with a later time.
    fn lineage(&self, transcript: &Transcript) -> Option<(String, String)> {
        let head = BufReader::new(File::open(&transcript.locator).ok()?.take(LINEAGE_BYTES));
        let mut began = None;
        head.split(b'\n').map_while(Result::ok).find_map(|line| {
            let record: Record = serde_json::from_slice(&line).ok()?;
            began = began.take().or_else(|| json::time_of(record.timestamp));
            Some((record.uuid.present().filter(|_| &*record.kind == "user")?, began.clone()?))
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Record<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    uuid: Text<'a>,
    session_id: Text<'a>,
    timestamp: Option<&'a RawValue>,
    cwd: Text<'a>,
    git_branch: Text<'a>,
    is_sidechain: Option<bool>,
    is_meta: Option<bool>,
    is_compact_summary: Option<bool>,
    is_api_error_message: Option<bool>,
    origin: Option<&'a RawValue>,
    prompt_source: Text<'a>,
    message: Option<Message<'a>>,
    attachment: Option<Attachment<'a>>,
    tool_use_result: Option<&'a RawValue>,
    custom_title: Text<'a>,
    ai_title: Text<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Message<'a> {
    model: Text<'a>,
    content: Option<Content<'a, Block<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    text: Text<'a>,
    id: Text<'a>,
    name: Text<'a>,
    input: Option<&'a RawValue>,
    tool_use_id: Text<'a>,
    content: Option<&'a RawValue>,
    is_error: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Attachment<'a> {
    #[serde(rename = "type")]
    kind: Text<'a>,
    prompt: Option<&'a RawValue>,
    command_mode: Text<'a>,
    origin: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Answers {
    answers: Value,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Records {
    /// Set if the file is a subagent's.
    parent: Option<String>,
    has_begun: bool,
    is_warmup: bool,
    title: Option<String>,
    calls: Calls,
}

fn is_by_machine(origin: Option<&RawValue>) -> bool {
    json::part::<Value>(origin).is_some_and(|origin| origin["kind"].as_str().is_some_and(|kind| kind != "human"))
}

impl Dialect for Records {
    fn read_line(&mut self, line: &str, out: &mut Collector) -> serde_json::Result<()> {
        let Some(record) = json::record::<Record>(line, &["user", "assistant"])? else { return Ok(()) };
        out.enter(&record.cwd, !matches!(&*record.git_branch, "" | "HEAD"));
        out.at = json::time_of(record.timestamp);
        match &*record.kind {
            "user" => self.read_message(Role::User, &record, out),
            "assistant" => self.read_message(Role::Assistant, &record, out),
            "attachment" if record.is_sidechain != Some(true) => read_queued_prompt(&record, out),
            "custom-title" if out.is_ours() => self.title = record.custom_title.present().map(redact_owned),
            "ai-title" if out.is_ours() && self.title.is_none() => {
                self.title = record.ai_title.present().map(redact_owned)
            }
            _ => {}
        }
        Ok(())
    }

    fn may_return(line: &str, out: &mut Collector) -> bool {
        static CWD: Lazy<Finder> = Lazy::new(|| Finder::new(b"\"cwd\""));
        CWD.find_iter(line.as_bytes()).any(|at| {
            let value = line[at + CWD.needle().len()..].trim_start_matches([':', ' ']);
            let cwd = Text::deserialize(&mut serde_json::Deserializer::from_str(value));
            cwd.is_ok_and(|cwd| out.cwd() != Some(&cwd))
        })
    }

    fn conversation(&self, path: &Path, _: &Context) -> Conversation {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let id = self.parent.as_ref().map_or_else(|| stem.to_string(), |parent| format!("{parent}/{stem}"));
        Conversation { id, title: self.title.clone(), parent: self.parent.clone(), ..Conversation::default() }
    }
}

impl Records {
    fn read_message(&mut self, role: Role, record: &Record, out: &mut Collector) {
        let Some(Message { model, content: Some(content) }) = &record.message else { return };
        let (texts, blocks): (Vec<&str>, &[Block]) = match content {
            Content::Text(text) => (vec![text], &[]),
            Content::Blocks(blocks) => {
                (blocks.iter().filter(|block| &*block.kind == "text").map(|block| &*block.text).collect(), blocks)
            }
        };
        let is_sidechain = record.is_sidechain == Some(true);
        if !std::mem::replace(&mut self.has_begun, true) && is_sidechain {
            self.parent = Some(record.session_id.to_string());
            self.is_warmup = texts == ["Warmup"];
        }
        // Releases before 2.0 wrote subagents into the main file, where their words would pass for the agent's.
        let is_side_talk = is_sidechain && (role == Role::User || self.parent.is_none() || self.is_warmup);
        let is_generated = [record.is_meta, record.is_compact_summary, record.is_api_error_message]
            .contains(&Some(true))
            || &*record.prompt_source == "system"
            || &**model == "<synthetic>"
            || role == Role::User && is_by_machine(record.origin);
        let said = if is_side_talk || is_generated { &[][..] } else { &texts };
        out.message(role, said, if is_sidechain { &[] } else { &texts }, &record.uuid);

        for block in blocks {
            match &*block.kind {
                "tool_use" => self.calls.call(out, &block.id, &block.name, block.input),
                "tool_result" => {
                    self.calls.result(out, &block.tool_use_id, block.content, block.is_error == Some(true))
                }
                _ => {}
            }
        }
        let answers = record.tool_use_result.filter(|result| result.get().contains("\"answers\"") && !is_sidechain);
        if let Some(Answers { answers }) = json::part(answers) {
            calls::answered(out, &record.uuid, &answers, &BTreeMap::new());
        }
    }
}

/// A prompt typed while the agent is working gets no `user` record.
fn read_queued_prompt(record: &Record, out: &mut Collector) {
    let Some(attachment) = record.attachment.as_ref().filter(|it| &*it.kind == "queued_command") else { return };
    let is_typed = matches!(&*attachment.command_mode, "" | "prompt")
        && !is_by_machine(attachment.origin)
        && !is_by_machine(record.origin);
    if let Some(prompt) = json::part::<Content<TextBlock>>(attachment.prompt).filter(|_| is_typed) {
        out.message(Role::User, &prompt.texts(), &[], &record.uuid);
    }
}
