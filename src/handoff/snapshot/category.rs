//! What kind of file a path names.

use crate::text::sensitive::SOURCE_EXTENSIONS;

/// A reader needs each of these by name.
pub const NEVER_GROUPED: &[&str] = &["instructions", "plan-in-flight", "major-doc"];

#[rustfmt::skip]
const BY_EXTENSION: &[(&str, &[&str])] = &[
    ("source-code", SOURCE_EXTENSIONS),
    ("script", &["sh", "bash", "zsh", "fish", "ps1", "bat", "cmd"]),
    ("config", &["json", "jsonc", "yaml", "yml", "toml", "ini", "cfg", "conf", "cmake", "xml", "lock", "gradle", "tf"]),
    ("sql", &["sql"]),
    ("doc", &["md", "markdown", "mdx", "rst", "adoc", "txt"]),
    ("data", &["csv", "tsv", "parquet", "jsonl", "ndjson", "ipynb"]),
    ("asset", &["svg", "png", "jpg", "jpeg", "gif", "webp", "ico"]),
    ("binary-ref", &["pdf", "zip", "gz", "wasm", "bin", "exe", "dll", "so", "sqlite", "db"]),
];

pub fn of(path: &str) -> &'static str {
    let path = path.to_lowercase();
    let (folder, name) = path.rsplit_once('/').unwrap_or(("", &path));
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_under = |names: &[&str]| folder.split('/').any(|component| names.contains(&component));
    let is_test_name = || {
        stem.starts_with("test_") || [".test", ".spec", "_test", "_spec"].iter().any(|ending| stem.ends_with(ending))
    };
    match name {
        "claude.md" | "claude.local.md" | "agents.md" | "gemini.md" | "memory.md" | "skill.md" => "instructions",
        "readme.md" | "architecture.md" | "project_history.md" => "major-doc",
        "cmakelists.txt" | "makefile" | "dockerfile" => "config",
        _ if extension == "md" && (stem == "plan" || is_under(&["plans"])) => "plan-in-flight",
        _ if is_under(&["test", "tests", "__test__", "__tests__"]) => "test",
        _ if SOURCE_EXTENSIONS.contains(&extension) && is_test_name() => "test",
        _ => BY_EXTENSION.iter().find(|(_, known)| known.contains(&extension)).map_or("other", |(name, _)| name),
    }
}
