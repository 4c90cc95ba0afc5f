//! Which project a folder or a conversation belongs to.
//!
//! [`Places`] says where this machine keeps things. [`locate`] maps a folder to the [`Owner`] above it, and
//! [`resolve`] runs the whole chain, from a confirmed binding to the registry, into a [`Resolution`].

pub mod binding;
mod config;
pub mod counters;
pub mod dsh_logs;
mod exclude;
mod folder;
mod git_index;
mod locate;
pub mod paths;
mod places;
pub mod registry;
mod resolve;
mod territory;
mod tracked;

pub use config::{Config, Lang, Mode};
pub use exclude::exclusion;
pub use folder::{has_library, library_file, memory_folder, protect_memory_folder};
pub use locate::{Owner, linked_worktrees, locate, require_library};
pub use places::Places;
pub use resolve::{Resolution, Status, Via, project_of, resolve};
pub use territory::Territory;
pub use tracked::Tracked;
