use std::path::PathBuf;
use std::time::Duration;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;

use super::{Result, call, path_text, settle};
use crate::hooks::{self, Payload};
use crate::install::{Event, Host};
use crate::project::Places;
use crate::{Error, conversation, semantic};

/// Short enough not to hold up a host that is exiting.
const CAPTURE_SLICE: Duration = Duration::from_secs(2);

/// One live conversation in a host.
#[napi(object, object_to_js = false)]
pub struct Conversation {
    /// Names the caller in the log of failures, such as `dsh`.
    pub host: String,
    /// Its folder. Without one the project is inferred as by `resolveProject`, and none is set up.
    pub cwd: Option<String>,
    /// The host's id for it, which a binding follows.
    pub scope: Option<String>,
}

impl Conversation {
    pub(super) fn on(self, places: Places) -> conversation::Conversation {
        conversation::Conversation { places, host: self.host, cwd: self.cwd.map(Into::into), scope: self.scope }
    }
}

/// How a catch-up ended.
#[napi(object)]
pub struct CatchUp {
    /// The projects that still have transcripts to read; `captureConversationAsync` goes on with them.
    pub unfinished: Vec<String>,
    /// Why capture failed. It is in the log that `srelay doctor` reads, too.
    pub failure: Option<String>,
}

pub struct CatchUpTask {
    conversation: conversation::Conversation,
    work: fn(&conversation::Conversation) -> conversation::CatchUp,
}

#[napi]
impl Task for CatchUpTask {
    type Output = Result<CatchUp>;
    type JsValue = CatchUp;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(call(|| {
            let conversation::CatchUp { unfinished, unembedded, failure } = (self.work)(&self.conversation);
            unembedded.iter().for_each(|root| semantic::catch_up_in_background(&self.conversation.places, root));
            Ok(CatchUp { unfinished: unfinished.into_iter().map(path_text).collect(), failure })
        }))
    }

    fn resolve(&mut self, env: Env, output: Self::Output) -> napi::Result<CatchUp> {
        settle(env, output)
    }
}

/// Gives the conversation's folder a library, unless it is excluded, and catches up for about half a second at most.
#[napi]
pub fn start_conversation_async(conversation: Conversation) -> AsyncTask<CatchUpTask> {
    AsyncTask::new(CatchUpTask { conversation: conversation.on(Places::snapshot()), work: |it| it.start().1 })
}

/// Captures what is new in the conversation's project, for about two seconds at most, and renews its draft handoff.
#[napi]
pub fn capture_conversation_async(conversation: Conversation) -> AsyncTask<CatchUpTask> {
    AsyncTask::new(CatchUpTask {
        conversation: conversation.on(Places::snapshot()),
        work: |it| it.end_turn(CAPTURE_SLICE),
    })
}

/// The brief, or a notice that says why there is none, given how the last catch-up ended. It only reads.
#[napi]
pub fn conversation_text(conversation: Conversation, catch_up: Option<CatchUp>) -> Result<String> {
    let catch_up = catch_up.map(|CatchUp { unfinished, failure }| conversation::CatchUp {
        unfinished: unfinished.into_iter().map(PathBuf::from).collect(),
        unembedded: Vec::new(),
        failure,
    });
    call(|| Ok(conversation.on(Places::from_env()).text(&catch_up.unwrap_or_default())))
}

/// `recall` for the conversation's own project; empty if it has none, or on a failure, which is logged.
#[napi]
pub fn conversation_recall(conversation: Conversation, prompt: String) -> Result<String> {
    call(|| Ok(conversation.on(Places::from_env()).recall(&prompt)))
}

pub struct RecallTask {
    conversation: conversation::Conversation,
    prompt: String,
}

#[napi]
impl Task for RecallTask {
    type Output = Result<String>;
    type JsValue = String;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(call(|| Ok(self.conversation.recall(&self.prompt))))
    }

    fn resolve(&mut self, env: Env, output: Self::Output) -> napi::Result<String> {
        settle(env, output)
    }
}

/// `conversationRecall`, off the JavaScript thread.
#[napi]
pub fn conversation_recall_async(conversation: Conversation, prompt: String) -> AsyncTask<RecallTask> {
    AsyncTask::new(RecallTask { conversation: conversation.on(Places::snapshot()), prompt })
}

#[napi(object, object_from_js = false)]
pub struct HookResponse {
    /// For standard output.
    pub output: String,
    /// The projects that still have transcripts to read.
    pub unfinished: Vec<String>,
}

/// `srelay hook session-start` for a script. The folder is the host's project variable, else the working directory.
#[napi]
pub fn session_start_hook(
    #[napi(ts_arg_type = "'zcode' | 'claude-code' | 'codex'")] host: String,
) -> Result<HookResponse> {
    call(|| {
        let (places, payload) = (Places::from_env(), Payload::default());
        let named = payload.folder(&places, Some(host.parse::<Host>()?));
        let cwd = named.map_or_else(|| std::env::current_dir().map_err(Error::io(".".as_ref())), Ok)?;
        let conversation = conversation::Conversation { places, host, cwd: Some(cwd), scope: None };
        let hooks::Response { output, unfinished, .. } =
            hooks::respond(Event::SessionStart, &conversation, &payload, &Default::default());
        Ok(HookResponse { output, unfinished: unfinished.into_iter().map(path_text).collect() })
    })
}
