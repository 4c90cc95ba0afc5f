use std::path::Path;
use std::sync::mpsc;
use std::time::Duration;

use napi::bindgen_prelude::{AsyncTask, Unknown};
use napi::threadsafe_function::{ThreadsafeFunction, ThreadsafeFunctionCallMode};
use napi::{Env, Status, Task};
use napi_derive::napi;

use super::{Result, call, count, settle};
use crate::capture;
use crate::project::Places;

/// How long to wait for the JavaScript thread to take a report, so that none arrives after the promise settles.
const REPORT_WAIT: Duration = Duration::from_millis(50);

#[napi(object, object_from_js = false)]
pub struct Progress {
    /// Bytes of transcript read so far.
    pub done: f64,
    pub total: f64,
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct SyncOptions {
    /// Only these clients, such as `['dsh']`.
    pub sources: Option<Vec<String>>,
    /// Stop after about this long, newest conversations first; see `complete` in the result.
    pub budget_ms: Option<f64>,
    /// Called by `syncAsync` as it goes. What it throws is ignored.
    #[napi(ts_type = "(progress: Progress) => void")]
    pub on_progress: Option<ThreadsafeFunction<Progress, Unknown<'static>, Progress, Status, false>>,
}

#[napi(object, object_from_js = false)]
pub struct SyncResult {
    pub new_sessions: u32,
    pub new_messages: u32,
    /// Lines that were damaged or over the size limit, and so were skipped.
    pub bad_lines: u32,
    /// Each names a file and what was wrong with it.
    pub warnings: Vec<String>,
    /// Conversations kept out by an ignore rule or because they were forgotten.
    pub blocked: u32,
    /// `false` if `budgetMs` ran out first.
    pub complete: bool,
}

impl From<capture::SyncReport> for SyncResult {
    fn from(report: capture::SyncReport) -> Self {
        let capture::SyncReport { new_sessions, new_messages, bad_lines, warnings, blocked, complete, .. } = report;
        Self { new_sessions, new_messages, bad_lines, warnings, blocked, complete }
    }
}

fn run(
    places: &Places,
    root: &str,
    options: &SyncOptions,
    progress: &mut dyn FnMut(capture::Progress),
) -> Result<SyncResult> {
    call(|| {
        let budget =
            count("budgetMs", options.budget_ms)?.map(|ms| Duration::from_millis(ms.min(u32::MAX as usize) as u64));
        let options =
            capture::SyncOptions { sources: options.sources.clone().unwrap_or_default(), budget, ..Default::default() };
        Ok(capture::sync(places, Path::new(root), &options, progress)?.into())
    })
}

/// Captures what is new in the project's conversations, from every client.
#[napi]
pub fn sync(root: String, options: Option<SyncOptions>) -> Result<SyncResult> {
    run(&Places::from_env(), &root, &options.unwrap_or_default(), &mut |_| {})
}

pub struct SyncTask {
    places: Places,
    root: String,
    options: SyncOptions,
}

#[napi]
impl Task for SyncTask {
    type Output = Result<SyncResult>;
    type JsValue = SyncResult;

    fn compute(&mut self) -> napi::Result<Self::Output> {
        let mut report = |capture::Progress { done, total }| {
            if let Some(callback) = &self.options.on_progress {
                let (taken, wait) = mpsc::channel::<()>();
                let progress = Progress { done: done as f64, total: total as f64 };
                callback.call_with_return_value(progress, ThreadsafeFunctionCallMode::NonBlocking, move |_, _| {
                    drop(taken);
                    Ok(())
                });
                let _ = wait.recv_timeout(REPORT_WAIT);
            }
        };
        Ok(run(&self.places, &self.root, &self.options, &mut report))
    }

    fn resolve(&mut self, env: Env, output: Self::Output) -> napi::Result<SyncResult> {
        settle(env, output)
    }
}

/// `sync`, off the JavaScript thread.
#[napi]
pub fn sync_async(root: String, options: Option<SyncOptions>) -> AsyncTask<SyncTask> {
    AsyncTask::new(SyncTask { places: Places::snapshot(), root, options: options.unwrap_or_default() })
}
