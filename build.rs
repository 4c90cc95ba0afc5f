//! Packs jieba's dictionary in the form that `text::dictionary` searches in place.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::process::Command;
use std::{env, fs};

use integer_encoding::VarInt;

const BLOCK_WORDS: usize = 32;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result<()> {
    if env::var_os("CARGO_FEATURE_NODE").is_some() {
        napi_build::setup();
    }
    if env::var("CARGO_CFG_TARGET_ENV")? == "msvc" {
        // The limits on nesting are tested with the 8 MiB of Unix, and Microsoft's linker gives 1.
        println!("cargo:rustc-link-arg-bins=/STACK:8388608");
    }
    println!("cargo:rerun-if-changed=build.rs");

    let dictionary = fs::read_to_string(jieba_folder()?.join("src/data/dict.txt"))?;
    let mut frequencies = BTreeMap::new();
    for line in dictionary.lines() {
        let mut fields = line.split_whitespace();
        if let (Some(word), Some(frequency)) = (fields.next(), fields.next()) {
            frequencies.insert(word.encode_utf16().collect::<Vec<_>>(), frequency.parse::<u32>()?);
        }
    }
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let (index, words) = pack(&frequencies);
    fs::write(out.join("dictionary-total.rs"), frequencies.values().sum::<u32>().to_string())?;
    fs::write(out.join("dictionary-index"), index)?;
    fs::write(out.join("dictionary-words"), words)?;
    Ok(())
}

fn pack(frequencies: &BTreeMap<Vec<u16>, u32>) -> (Vec<u8>, Vec<u8>) {
    let (mut index, mut words) = (Vec::new(), Vec::new());
    for block in frequencies.iter().collect::<Vec<_>>().chunks(BLOCK_WORDS) {
        index.extend([0, 1].iter().flat_map(|&at| block[0].0.get(at).unwrap_or(&0).to_be_bytes()));
        index.extend((words.len() as u32).to_be_bytes());
        let mut previous: &[u16] = &[];
        for &(word, frequency) in block {
            let kept = word.iter().zip(previous).take(3).take_while(|(a, b)| a == b).count();
            let small = if (2..=4).contains(frequency) { *frequency as usize - 1 } else { 0 };
            words.push((kept << 6 | small << 4 | (word.len() - kept - 1)) as u8);
            words.extend(word[kept..].iter().flat_map(|unit| unit.to_be_bytes()));
            words.extend(frequency.encode_var_vec().iter().filter(|_| small == 0));
            previous = word;
        }
    }
    (index, words)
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
