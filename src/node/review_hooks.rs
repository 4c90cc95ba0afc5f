use std::path::PathBuf;

use napi::bindgen_prelude::AsyncTask;
use napi::{Env, Task};
use napi_derive::napi;

use super::conversation::Conversation;
use super::{Result, call, path_text, settle};
use crate::hooks::Payload;
use crate::hooks::review::{Answer, answer};
use crate::install::{self, Host, Setup};
use crate::project::Places;
use crate::{conversation, review};

/// What a host does about an event. It is empty when there is no active review.
#[napi(object, object_from_js = false)]
pub struct ReviewAnswer {
    /// Text for the agent.
    pub context: Option<String>,
    /// Text for the person.
    pub notice: Option<String>,
    /// Why the prompt or the tool call must not go ahead.
    pub block: Option<String>,
}

#[napi(object, object_to_js = false)]
pub struct ToolCall {
    pub name: String,
    #[napi(ts_type = "unknown")]
    pub input: Option<serde_json::Value>,
}

pub struct ReviewHookTask {
    event: String,
    conversation: conversation::Conversation,
    tool: Option<ToolCall>,
}

impl ReviewHookTask {
    fn run(&self) -> Result<ReviewAnswer> {
        let Self { event, conversation, tool } = self;
        call(|| {
            let payload = Payload {
                session_id: conversation.scope.clone(),
                tool_name: tool.as_ref().map(|tool| tool.name.clone()).unwrap_or_default(),
                tool_input: tool.as_ref().and_then(|tool| serde_json::value::to_raw_value(&tool.input).ok()),
                ..Payload::default()
            };
            let answer =
                answer(event.parse()?, conversation.host.parse().ok(), conversation.cwd.as_slice(), Ok(&payload));
            if let Answer::Failure(failure) = &answer {
                conversation.log(failure);
            }
            let context = Some(answer.for_agent()).filter(|text| !text.is_empty());
            Ok(match answer {
                Answer::Block(reason) => ReviewAnswer { context, notice: None, block: Some(reason) },
                Answer::Notice(notice) | Answer::Failure(notice) => {
                    ReviewAnswer { context, notice: Some(notice), block: None }
                }
                Answer::Nothing | Answer::Context(_) => ReviewAnswer { context, notice: None, block: None },
            })
        })
    }
}

#[napi]
impl Task for ReviewHookTask {
    type Output = Result<ReviewAnswer>;
    type JsValue = ReviewAnswer;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        Ok(self.run())
    }

    fn resolve(&mut self, env: Env, output: Self::Output) -> napi::Result<ReviewAnswer> {
        settle(env, output)
    }
}

/// Tells the review of a host's event. `session-end` closes a turn as interrupted, so that what is staged stays.
#[napi]
pub fn review_hook(
    #[napi(ts_arg_type = "'prompt-submit' | 'pre-tool-use' | 'agent-stop' | 'session-end'")] event: String,
    conversation: Conversation,
    tool: Option<ToolCall>,
) -> Result<ReviewAnswer> {
    ReviewHookTask { event, conversation: conversation.on(Places::from_env()), tool }.run()
}

/// `reviewHook` off the JavaScript thread, for the events that run Git.
#[napi]
pub fn review_hook_async(
    #[napi(ts_arg_type = "'prompt-submit' | 'agent-stop' | 'session-end'")] event: String,
    conversation: Conversation,
) -> AsyncTask<ReviewHookTask> {
    AsyncTask::new(ReviewHookTask { event, conversation: conversation.on(Places::snapshot()), tool: None })
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct InstallKiroOptions {
    /// A folder in the one repository to wire. Without it, all of the user's projects are.
    pub project: Option<String>,
    /// The program that the user's hooks run. By default `srelay`, from Kiro's `PATH`.
    pub executable: Option<String>,
    /// Replace a hook file that was edited, and keep a backup.
    pub force: Option<bool>,
}

/// `srelay install kiro`. Returns the files that it wrote.
#[napi]
pub fn install_kiro(options: Option<InstallKiroOptions>) -> Result<Vec<String>> {
    let InstallKiroOptions { project, executable, force } = options.unwrap_or_default();
    call(|| {
        let project = project.map(|folder| review::top_of(folder.as_ref())).transpose()?;
        let executable = PathBuf::from(executable.unwrap_or_else(|| "srelay".into()));
        let setup = Setup { places: Places::from_env(), executable, project, profiles: Vec::new() };
        let plan = if force == Some(true) { install::force } else { install::install }(&setup, Host::Kiro)?;
        plan.apply()?;
        Ok(plan.changes.iter().map(|change| path_text(change.path().to_owned())).collect())
    })
}
