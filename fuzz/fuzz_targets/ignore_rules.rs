//! An ignore file, then after a NUL a path, title or id to try it on.
#![no_main]

use srelay::capture::IgnoreRules;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = srelay::text::decode(input);
    let (text, subject) = input.split_once('\0').unwrap_or((&input, "/home/me/.claude/projects/-shop/a.jsonl"));
    if let Ok(rules) = IgnoreRules::parse(text.to_owned()) {
        rules.blocks_path(subject);
        rules.blocks_title(subject);
        rules.blocks_session("codex", subject);
    }
});
