//! A transcript of each client, through redaction, both tokenizers and extraction. The first byte picks the client.
#![no_main]

use std::path::PathBuf;

use once_cell::sync::Lazy;
use serde_json::Value;
use srelay::extract::{self, Speaker, Turn};
use srelay::library::{Role, Stamp};
use srelay::project::{Config, Territory};
use srelay::sources::{Context, Entry, SOURCES, Transcript};
use srelay::text::{SearchText, redact};
use srelay_fuzz::{BASE, PLACES};

static ROOT: Lazy<PathBuf> = Lazy::new(|| srelay_fuzz::project("shop"));
static CONFIG: Lazy<Config> = Lazy::new(|| Config::load(&ROOT).unwrap());

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some((choice, bytes)) = input.split_first() else { return };
    let entries = match choice % 6 {
        0 => read("claude-code", "t.jsonl", bytes),
        1 => read("codex", "t.jsonl", bytes),
        2 => read("dsh", "t.jsonl", bytes),
        // Mutating compressed bytes seldom gets past zstd, so they are also compressed here, a frame a stretch.
        3 => read("dsh", "t.jsonl.zstd", &bytes.chunks(700).flat_map(compressed).collect::<Vec<_>>()),
        4 => read("dsh", "t.jsonl.zstd", bytes),
        // The words alone, in turns, so that mutations reach extraction without having to stay JSON.
        _ => {
            let text = srelay::text::decode(bytes);
            return analyse(text.split('\0').zip([Role::User, Role::Assistant].into_iter().cycle()));
        }
    };
    analyse(entries.iter().map(|entry| (entry.text.as_str(), entry.role)));
});

fn compressed(bytes: &[u8]) -> Vec<u8> {
    zstd::bulk::compress(bytes, 1).unwrap()
}

/// Reads the first half, and then the whole from where that stopped, as two syncs of a growing file do.
fn read(source: &str, name: &str, bytes: &[u8]) -> Vec<Entry> {
    let source = SOURCES.iter().find(|it| it.id() == source).unwrap();
    // The seeds cannot know the project's path, so they use one that it is said to have moved from.
    let territory = Territory::new(&ROOT, &["/moved/shop".into()]);
    let context = Context { places: &PLACES, config: &CONFIG, root: &ROOT, territory: &territory };
    let (file, mut position, mut entries) = (BASE.join(name), Value::Null, Vec::new());
    for length in [bytes.len() / 2, bytes.len()] {
        let _ = std::fs::remove_file(&file);
        std::fs::write(&file, &bytes[..length]).unwrap();
        let (locator, stamp) = (file.to_string_lossy().into_owned(), Stamp { size: length as i64, changed: 0 });
        let transcript = Transcript { locator, stamp, modified_ms: 0, elsewhere: false };
        source.lineage(&transcript);
        let read = source.read(&context, &transcript, position.take(), &mut |chunk| {
            position = chunk.position;
            entries.extend(chunk.entries);
            true
        });
        read.unwrap();
    }
    entries
}

fn analyse<'a>(messages: impl Iterator<Item = (&'a str, Role)>) {
    let (mut tokens, mut builder, mut said) = (SearchText::default(), srelay::index::Builder::default(), Vec::new());
    for (passage, (text, role)) in (1..).zip(messages) {
        let clean = redact(&srelay::sources::noise::typed(text)).into_owned();
        tokens.of(&clean);
        builder.add(1, passage, &clean);
        said.push((if role == Role::User { Speaker::Person } else { Speaker::Agent }, clean));
    }
    builder.finish();
    let turns: Vec<Turn> = said.iter().map(|(speaker, text)| Turn { speaker: *speaker, text }).collect();
    let findings = extract::extract(&turns);
    for finding in &findings {
        assert!(finding.index < turns.len());
        extract::fold_key(&finding.text);
        extract::near_duplicates(&finding.text, &findings[0].text);
    }
}
