//! Capturing new turns while somebody is looking, so that the timeline is live even where no hook is installed.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::api::Call;
use super::projects::Project;
use crate::capture::{self, SyncOptions};
use crate::project::Places;
use crate::{Error, Result, catch_panic};

const BUDGET: Duration = Duration::from_secs(1);
/// After finding nothing, a project rests for this many times as long as the look took, for each project in view.
const IDLE_RATIO: u32 = 20;
const LONGEST_PAUSE: Duration = Duration::from_secs(15);

/// The last look at each project, by its id.
#[derive(Default)]
pub struct Capture(Mutex<HashMap<String, Look>>);

struct Look {
    next_at: Instant,
    is_complete: bool,
    failure: Option<String>,
}

pub fn catch_up(call: &Call) -> Result<Value> {
    let mut projects = call.projects()?;
    let mut looks = call.site.capture.0.lock().unwrap_or_else(PoisonError::into_inner);
    let (started, share) = (Instant::now(), IDLE_RATIO * projects.len() as u32);
    projects.sort_by_key(|project| looks.get(&project.id).map(|look| look.next_at));
    for project in &projects {
        if started.elapsed() < BUDGET && looks.get(&project.id).is_none_or(|look| look.next_at <= started) {
            looks.insert(project.id.clone(), look(&call.site.places, project, share));
        }
    }
    let seen = || projects.iter().filter_map(|project| Some((project, looks.get(&project.id)?)));
    let problems = seen().filter_map(|(project, look)| Some(project.notice(look.failure.as_ref()?)));
    Ok(json!({ "complete": seen().all(|(_, look)| look.is_complete), "problems": problems.collect::<Value>() }))
}

fn look(places: &Places, project: &Project, share: u32) -> Look {
    let (started, options) = (Instant::now(), SyncOptions { budget: Some(BUDGET), ..SyncOptions::default() });
    let (is_lively, is_complete, failure) =
        match catch_panic(|| capture::sync(places, &project.root, &options, &mut |_| {})) {
            Ok(report) => (report.new_messages > 0 || !report.complete, report.complete, None),
            // Whoever holds the library is most likely capturing too.
            Err(Error::Busy) => (true, true, None),
            Err(error) => (false, true, Some(error.to_string())),
        };
    let pause = if is_lively { Duration::ZERO } else { (started.elapsed() * share).min(LONGEST_PAUSE) };
    Look { next_at: Instant::now() + pause, is_complete, failure }
}
