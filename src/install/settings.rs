//! A host's settings file: read strictly, since it will be written back, and saved in the style that it had.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::ser::{PrettyFormatter, Serializer};
use serde_json::{Map, Value};

use super::Change;
use crate::{Error, Result};

pub fn malformed(path: &Path, reason: impl Into<String>) -> Error {
    Error::BadFile { path: path.to_owned(), reason: reason.into() }
}

pub fn line_at(text: &[u8], offset: usize) -> usize {
    1 + text.iter().take(offset).filter(|byte| **byte == b'\n').count()
}

/// Empty if there is no file. A lossy reading would damage the user's other settings when they are written back.
pub fn read_text(path: &Path) -> Result<String> {
    let bytes = match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
        read => read.map_err(Error::io(path))?,
    };
    let text = str::from_utf8(&bytes)
        .map_err(|error| malformed(path, format!("line {} is not UTF-8", line_at(&bytes, error.valid_up_to()))))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

/// The change that saves `edited` with the line endings of `original`, or removes a file left with no settings.
pub fn saved(path: &Path, original: &str, edited: &str, is_empty: bool) -> Change {
    let text = edited.replace("\r\n", "\n");
    let text = if original.contains("\r\n") { text.replace('\n', "\r\n") } else { text };
    Change::Settings { path: path.to_owned(), text: (!is_empty || path.is_symlink()).then_some(text) }
}

pub struct JsonSettings {
    pub path: PathBuf,
    /// Always an object.
    pub value: Value,
    original: Value,
    text: String,
}

impl JsonSettings {
    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path)?;
        let object: Map<String, Value> = match text.trim() {
            "" => Map::new(),
            _ => serde_json::from_str(&text).map_err(|error| malformed(path, error.to_string()))?,
        };
        Ok(Self { path: path.to_owned(), original: object.clone().into(), value: object.into(), text })
    }

    /// `Null` where there is nothing.
    pub fn get(&self, keys: &[&str]) -> &Value {
        keys.iter().fold(&self.value, |value, key| &value[key])
    }

    pub fn get_mut(&mut self, keys: &[&str]) -> Option<&mut Value> {
        keys.iter().try_fold(&mut self.value, |value, key| value.get_mut(key))
    }

    /// The object at `keys`, made if it is missing.
    pub fn object(&mut self, keys: &[&str]) -> Result<&mut Map<String, Value>> {
        let wrong = self.wrong_type(keys, "an object");
        self.slot(keys, Map::new().into()).and_then(Value::as_object_mut).ok_or(wrong)
    }

    /// The list at `keys`, made if it is missing.
    pub fn list(&mut self, keys: &[&str]) -> Result<&mut Vec<Value>> {
        self.object(&keys[..keys.len().saturating_sub(1)])?;
        let wrong = self.wrong_type(keys, "a list");
        self.slot(keys, Value::Array(Vec::new())).and_then(Value::as_array_mut).ok_or(wrong)
    }

    fn slot(&mut self, keys: &[&str], default: Value) -> Option<&mut Value> {
        let slot = (keys.iter())
            .try_fold(&mut self.value, |value, key| (value.is_object() || value.is_null()).then(|| &mut value[*key]))?;
        if slot.is_null() {
            *slot = default;
        }
        Some(slot)
    }

    fn wrong_type(&self, keys: &[&str], expected: &str) -> Error {
        // Each key is sought after the one that holds it, which finds the deepest that is there.
        let offset = keys.iter().fold(0, |from, key| from + self.text[from..].find(&format!("\"{key}\"")).unwrap_or(0));
        let line = line_at(self.text.as_bytes(), offset);
        malformed(&self.path, format!("`{}` must be {expected} at line {line}", keys.join(".")))
    }

    /// Removes the value at `keys`, and each object above it that this leaves empty.
    pub fn remove(&mut self, keys: &[&str]) {
        let Some((last, above)) = keys.split_last() else { return };
        let Some(parent) = self.get_mut(above).and_then(Value::as_object_mut) else { return };
        if parent.shift_remove(*last).is_some() && parent.is_empty() {
            self.remove(above);
        }
    }

    /// `None` if nothing was changed, so that the file keeps its bytes.
    pub fn change(&self) -> Option<Change> {
        if self.value == self.original {
            return None;
        }
        let indent = (self.text.lines().filter(|line| line.trim_start().starts_with('"')))
            .map(|line| &line[..line.len() - line.trim_start().len()])
            .find(|indent| !indent.is_empty());
        let style = PrettyFormatter::with_indent(indent.unwrap_or("  ").as_bytes());
        let mut json = Vec::new();
        self.value.serialize(&mut Serializer::with_formatter(&mut json, style)).ok()?;
        json.push(b'\n');
        let is_empty = self.value.as_object().is_some_and(Map::is_empty);
        Some(saved(&self.path, &self.text, &String::from_utf8_lossy(&json), is_empty))
    }
}
