//! A `.hop` package. With an odd first byte the rest is one session, which gets its right hash and is imported.
#![no_main]

use std::io::{Cursor, Write};
use std::path::PathBuf;

use once_cell::sync::Lazy;
use serde_json::json;
use sha2::{Digest, Sha256};
use srelay::transfer::{self, Package, Packed};
use srelay_fuzz::{BASE, PLACES};

/// An empty library, and its bytes.
static EMPTY: Lazy<(PathBuf, Vec<u8>)> = Lazy::new(|| {
    let root = srelay_fuzz::project("shop");
    let bytes = std::fs::read(srelay::project::library_file(&root)).unwrap();
    (root, bytes)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    match input.split_first() {
        Some((choice, package)) if choice % 2 == 0 => {
            let _ = Package::open(Cursor::new(package)).and_then(|mut it| it.for_each_session(|_, _| Ok(())));
        }
        Some((_, session)) if Packed::parse(session).is_ok() => import_twice(session),
        _ => {}
    }
});

/// What can be parsed can be imported, and the second time adds nothing.
fn import_twice(session: &[u8]) {
    let ((root, empty), file) = (&*EMPTY, BASE.join("sent.hop"));
    std::fs::write(srelay::project::library_file(root), empty).unwrap();
    let hash = format!("sha256:{}", hex::encode(Sha256::digest(session)));
    let manifest = json!({ "format": "hop/1.0", "integrity": { "files": { "sessions/a.json": hash } } }).to_string();
    let mut zip = zip::ZipWriter::new(std::fs::File::create(&file).unwrap());
    for (name, bytes) in [("manifest.json", manifest.as_bytes()), ("sessions/a.json", session)] {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    let [first, second] = [(); 2].map(|()| {
        transfer::import(&PLACES, root, &file, &Default::default()).unwrap();
        srelay::sessions::list(root, &Default::default(), None).unwrap()
    });
    assert_eq!(first, second);
}
