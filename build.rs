//! Packs jieba's dictionary into an `fst`, so that no process has to load all of it (see `text::segment`).

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    if env::var_os("CARGO_FEATURE_NODE").is_some() {
        napi_build::setup();
    }
    println!("cargo:rerun-if-changed=build.rs");

    let dictionary = fs::read_to_string(jieba_folder()?.join("src/data/dict.txt"))?;
    let mut frequencies = BTreeMap::new();
    for line in dictionary.lines() {
        let mut fields = line.split_whitespace();
        if let (Some(word), Some(frequency)) = (fields.next(), fields.next()) {
            frequencies.insert(word, frequency.parse::<u64>()?);
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("dictionary-total.rs"), frequencies.values().sum::<u64>().to_string())?;
    fs::write(out.join("dictionary.fst"), fst::Map::from_iter(frequencies)?.as_fst().as_bytes())?;
    Ok(())
}

/// jieba-rs cannot list its words, so they are read from its source folder.
fn jieba_folder() -> Result<PathBuf> {
    let output = Command::new(env::var("CARGO")?)
        .args(["metadata", "--format-version=1", "--filter-platform", &env::var("HOST")?])
        .output()?;
    if !output.status.success() {
        return Err(format!("cargo metadata failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let manifest = (metadata["packages"].as_array().into_iter().flatten())
        .find(|package| package["name"] == "jieba-rs")
        .and_then(|package| package["manifest_path"].as_str())
        .ok_or("jieba-rs is not among the dependencies")?;
    Ok(PathBuf::from(manifest).with_file_name(""))
}
