//! The flags that choose sessions.

use crate::library::Filter;

#[derive(clap::Args, Default)]
pub struct FilterArgs {
    /// Only from these clients, such as claude-code, codex, dsh or note
    #[arg(long, value_delimiter = ',')]
    source: Vec<String>,
    /// Only with one of these topics, or with it in the title
    #[arg(long, value_delimiter = ',')]
    topic: Vec<String>,
    /// Only with one of these tags
    #[arg(long, value_delimiter = ',')]
    tag: Vec<String>,
    /// Only those that touched or mentioned one of these files or folders
    #[arg(long, value_delimiter = ',')]
    file: Vec<String>,
    /// Only from this day or time on, such as 2026-03-05 or 7d
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only up to and including this day or time
    #[arg(long, value_name = "DATE")]
    until: Option<String>,
}

impl From<FilterArgs> for Filter {
    fn from(FilterArgs { source, topic, tag, file, since, until }: FilterArgs) -> Self {
        Self { sources: source, topics: topic, tags: tag, files: file, since, until, ..Self::default() }
    }
}
