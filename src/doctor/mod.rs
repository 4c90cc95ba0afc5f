//! Why is the brief empty?
//!
//! [`examine`] follows the chain that a conversation depends on and returns one [`Check`] a link: `memory` covers the
//! project, its library and its transcripts, and `hosts` the wiring, which `probe` tries by running it. It changes
//! nothing.

mod hosts;
mod memory;
mod probe;

use std::path::Path;

use serde::Serialize;

use crate::conversation::log;
use crate::install::{Host, Setup};
use crate::project::{self, Places, paths};
use crate::time;

const RECENT_FAILURES_MS: i64 = 7 * time::DAY_MS;
const MOST_FAILURES: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Ok,
    Warning,
    /// Memory does not reach the model, or is being lost.
    Fault,
}

#[derive(Debug, Serialize)]
pub struct Check {
    /// Such as `project`, `library` or a host's name.
    pub subject: String,
    pub verdict: Verdict,
    pub finding: String,
    pub cure: Option<String>,
}

impl Check {
    fn ok(subject: &str, finding: impl Into<String>) -> Self {
        Self { subject: subject.into(), verdict: Verdict::Ok, finding: finding.into(), cure: None }
    }

    fn warning(subject: &str, finding: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { verdict: Verdict::Warning, cure: Some(cure.into()), ..Self::ok(subject, finding) }
    }

    fn fault(subject: &str, finding: impl Into<String>, cure: impl Into<String>) -> Self {
        Self { verdict: Verdict::Fault, ..Self::warning(subject, finding, cure) }
    }

    /// Our errors name their own cure.
    fn failed(subject: &str, error: &dyn std::fmt::Display) -> Self {
        Self { verdict: Verdict::Fault, ..Self::ok(subject, error.to_string()) }
    }

    fn fault_if(self, is_fault: bool) -> Self {
        if is_fault { Self { verdict: Verdict::Fault, ..self } } else { self }
    }
}

/// For a conversation in `cwd`, in `host` or else in every host on this machine.
pub fn examine(setup: &Setup, cwd: &Path, scope: Option<&str>, host: Option<Host>) -> Vec<Check> {
    let mut checks = memory::examine(&setup.places, cwd, scope);
    checks.extend(hosts::examine(setup, cwd, host));
    checks.extend(recent_failures(&setup.places, cwd));
    checks
}

/// Those of this project, and those that name no folder. They are history, so none is a fault.
fn recent_failures(places: &Places, cwd: &Path) -> Vec<Check> {
    let (since, root) = (time::iso(time::now_ms() - RECENT_FAILURES_MS), project::locate(cwd).root);
    let is_here = |folder: &str| paths::same(project::locate(Path::new(folder)).root, &root);
    let mut distinct: Vec<log::Entry> = Vec::new();
    for entry in log::read(places).into_iter().rev().filter(|entry| entry.at >= since) {
        let is_new = distinct.len() < MOST_FAILURES && distinct.iter().all(|known| known.message != entry.message);
        if is_new && entry.cwd.as_deref().is_none_or(is_here) {
            distinct.push(entry);
        }
    }
    let cure = format!("If it is solved, delete {}.", log::file(places).display());
    let check = |it: &log::Entry| Check::warning("log", format!("{} {}: {}", it.at, it.host, it.message), &cure);
    distinct.iter().map(check).collect()
}
