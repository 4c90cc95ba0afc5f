//! The Node addon. These files only declare the documented JavaScript types, convert, and call the core.
//! `index.d.ts` is generated from them.

pub mod capture;
pub mod conversation;
pub mod handoff;
pub mod handoff_types;
pub mod ingest;
pub mod maintenance;
pub mod memory;
pub mod organise;
pub mod project;
pub mod review;
pub mod review_hooks;
pub mod scope;
pub mod search;
pub mod semantic;
pub mod sessions;
pub mod tools;
pub mod transfer;

use std::str::FromStr;

use napi_derive::napi;

use crate::{Error, library};

/// The status of a napi error becomes the `code` of the JavaScript one.
type Result<T> = napi::Result<T, &'static str>;

fn call<T>(work: impl FnOnce() -> crate::Result<T>) -> Result<T> {
    library::keep_readers_open();
    crate::catch_panic(work).map_err(|error| napi::Error::new(error.code(), error.to_string()))
}

/// For a task's `resolve`: a rejection with the same `code` as a thrown error.
fn settle<T>(env: napi::Env, result: Result<T>) -> napi::Result<T> {
    result.map_err(|error| napi::JsError::from(error).into_unknown(env).into())
}

/// Read as a float, since napi would turn -1 into four billion.
fn count(name: &str, value: Option<f64>) -> crate::Result<Option<usize>> {
    match value {
        Some(value) if value.is_nan() || value < 0.0 => {
            Err(Error::BadInput(format!("`{name}` must be 0 or more, not {value}")))
        }
        _ => Ok(value.map(|value| value as usize)),
    }
}

fn parsed<T: FromStr<Err = Error>>(name: Option<String>) -> crate::Result<Option<T>> {
    name.map(|name| name.parse()).transpose()
}

fn path_text(path: std::path::PathBuf) -> String {
    path.to_string_lossy().into_owned()
}

fn converted<From, To: std::convert::From<From>>(values: Vec<From>) -> Vec<To> {
    values.into_iter().map(To::from).collect()
}

/// Declares an options object that has the fields for choosing sessions as well as its own.
macro_rules! options_with_filter {
    ($(#[$doc:meta])* pub struct $name:ident { $($fields:tt)* }) => {
        $(#[$doc])*
        #[napi_derive::napi(object, object_to_js = false)]
        #[derive(Default)]
        pub struct $name {
            /// Only from this client, such as `claude-code`, `codex`, `dsh` or `note`.
            pub source: Option<String>,
            /// Only with this topic, or with it in the title.
            pub topic: Option<String>,
            /// Only with this tag.
            pub tag: Option<String>,
            /// Only conversations that touched or mentioned this file or folder.
            pub file: Option<String>,
            /// Only from this day or time on, such as `2026-03-05` or `7d`.
            pub since: Option<String>,
            /// Only up to and including this day or time.
            pub until: Option<String>,
            $($fields)*
        }

        impl $name {
            fn filter(&self) -> $crate::library::Filter {
                let list = |value: &Option<String>| value.iter().cloned().collect();
                $crate::library::Filter {
                    sources: list(&self.source),
                    topics: list(&self.topic),
                    tags: list(&self.tag),
                    files: list(&self.file),
                    since: self.since.clone(),
                    until: self.until.clone(),
                    ..Default::default()
                }
            }
        }
    };
}
use options_with_filter;

/// Closes the libraries that were kept open after reading, which otherwise happens within about a second.
/// On Windows, call it before moving or deleting a project. It also ends semantic search's idle engine.
#[napi]
pub fn close() {
    library::close_idle(None);
    crate::semantic::stop_idle_engine();
}
