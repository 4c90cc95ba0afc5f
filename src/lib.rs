//! srelay carries what was decided, seen and accepted from one agent conversation to the next.
//!
//! Imports point downwards in this list.
//!
//! | Layer | Modules |
//! |---|---|
//! | Faces, which parse, call and print | `cli` (the executable), `node` (the addon), `mcp`, `web` (the dashboard) |
//! | What the faces share | [`tools`] (the table of agent tools), [`shapes`] (results as JSON), `synthesize` |
//! | Hosts | [`doctor`], [`hooks`], [`conversation`], [`install`], [`watch`] |
//! | Keeping and sharing memory | [`sessions`], [`trust`], [`transfer`] (export and import), [`maintenance`], [`organise`] |
//! | Review and handoffs | [`review`], [`handoff`] |
//! | Reading memory | [`search`], [`semantic`], [`brief`], [`memory`] (decisions and questions) |
//! | Filling it | [`setup`], [`capture`] (from [`sources`]), [`digest`] (with [`extract`] and [`index`]) |
//! | Ground | [`library`] (all SQL), [`project`] (which project), [`git`], `net`, [`process`], [`files`], [`text`], [`time`] |

pub mod brief;
pub mod capture;
#[cfg(feature = "cli")]
pub mod cli;
pub mod conversation;
pub mod digest;
pub mod doctor;
mod error;
pub mod extract;
pub mod files;
pub mod git;
pub mod handoff;
pub mod hooks;
pub mod index;
pub mod install;
pub mod library;
pub mod maintenance;
#[cfg(feature = "cli")]
pub mod mcp;
pub mod memory;
#[cfg(feature = "cli")]
pub mod net;
#[cfg(feature = "node")]
pub mod node;
pub mod organise;
pub mod process;
pub mod project;
pub mod review;
pub mod search;
pub mod semantic;
pub mod sessions;
pub mod setup;
pub mod shapes;
pub mod sources;
#[cfg(feature = "cli")]
pub mod synthesize;
pub mod text;
pub mod time;
pub mod tools;
pub mod transfer;
pub mod trust;
pub mod watch;
#[cfg(feature = "cli")]
pub mod web;

use error::choice;
pub use error::{Error, Result, catch_panic};

/// Property tests try the same cases on every run.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
