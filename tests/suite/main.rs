//! Tests at library level, and through the executable. They are one program, which links once.

mod capture;
mod cli;
mod copies;
mod doctor;
mod editors;
mod forgetting;
mod handoff;
mod hooks;
mod ingest;
mod install;
mod library;
mod memory;
mod organise;
mod project;
mod repair;
mod review;
mod search;
mod share;
mod snapshots;
pub mod support;
mod tools;
mod transfer;
mod trust;
mod watch;
mod zcode;
