//! Any string is a valid query, prompt or file name. After a NUL comes a date or range, which may be refused.
#![no_main]

use std::path::PathBuf;

use once_cell::sync::Lazy;
use srelay::{memory, search, sessions, time};

static ROOT: Lazy<PathBuf> = Lazy::new(|| {
    let root = srelay_fuzz::project("shop");
    for text in [
        "We decided to use PostgreSQL for the ledger, with getUserById in src/db/pool.rs.",
        "数据库索引按月分区，缓存改用 Redis。",
        "Café naïve İstanbul Привет こんにちは 한국어 ＡＢＣ C++ v1.2.3 🙂 ﬁne ß",
    ] {
        memory::record(&root, &text.repeat(8), &Default::default()).unwrap();
    }
    srelay::library::keep_readers_open();
    root
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let input = srelay::text::decode(input);
    let (query, option) = input.split_once('\0').unwrap_or((&input, ""));
    for hit in search::search(&ROOT, query, &Default::default()).unwrap() {
        let length = srelay::text::utf16_len(&hit.snippet);
        assert!(
            hit.score.is_finite() && hit.matches.iter().all(|range| range.start <= range.end && range.end <= length)
        );
    }
    search::recall(&ROOT, query, None).unwrap();
    let refusals = [
        search::history(&ROOT, option, &Default::default()).err(),
        time::period(option).err(),
        sessions::ShowOptions::default().with_range(option).err(),
    ];
    refusals.into_iter().flatten().for_each(|error| assert_eq!(error.code(), "SRELAY_BAD_INPUT"));
});
