//! `.sessionrelay/config.json`, which is shared with SessionRelay: keys that we do not know survive a change.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde_json::{Value, json};

use super::{Tracked, memory_folder};
use crate::{Error, Result, files};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    Full,
    /// Titles and counts, but no message text.
    Meta,
    Off,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Full => "full",
            Self::Meta => "meta",
            Self::Off => "off",
        }
    }
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        crate::choice("capture mode", name, &[Self::Full, Self::Meta, Self::Off].map(|mode| (mode.name(), mode)))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lang {
    En,
    Zh,
}

impl FromStr for Lang {
    type Err = Error;

    fn from_str(tag: &str) -> Result<Self> {
        match tag.trim().to_ascii_lowercase().split(['-', '_']).next() {
            Some("en") => Ok(Self::En),
            Some("zh") => Ok(Self::Zh),
            _ => Err(Error::BadInput(format!("`{tag}` is not a language of the brief; use en or zh"))),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Config {
    path: PathBuf,
    values: Value,
}

impl Config {
    /// A missing file means the defaults. A malformed one is an error, since it may be what turns capture off.
    pub fn load(root: &Path) -> Result<Self> {
        let path = memory_folder(root).join("config.json");
        let values: serde_json::Map<String, Value> = files::read_json(&path)?.unwrap_or_default();
        Ok(Self { path, values: values.into() })
    }

    /// Writes the file if it is missing or lacks the project's id, without which SessionRelay sees no rows.
    pub fn ensure_identity(&mut self, project_id: &str) -> Result<()> {
        if self.project_id().is_some() {
            return Ok(());
        }
        self.values["version"] = json!("1.0");
        self.set("identity", "project_id", json!(project_id))
    }

    pub fn get(&self, group: &str, key: &str) -> &Value {
        &self.values[group][key]
    }

    /// Changes one value and saves the file.
    pub fn set(&mut self, group: &str, key: &str, value: Value) -> Result<()> {
        if !self.values[group].is_object() {
            self.values[group] = json!({});
        }
        self.values[group][key] = value;
        files::write_json(&self.path, &self.values)
    }

    fn parsed<T: FromStr<Err = Error>>(&self, group: &str, key: &str) -> Result<Option<T>> {
        let value = self.get(group, key);
        let text = (!value.is_null()).then(|| value.as_str().map_or_else(|| value.to_string(), str::to_owned));
        let malformed = |error| Error::BadFile { path: self.path.clone(), reason: format!("{group}.{key}: {error}") };
        text.map(|text| text.parse().map_err(malformed)).transpose()
    }

    pub fn project_id(&self) -> Option<&str> {
        self.get("identity", "project_id").as_str().filter(|id| !id.is_empty())
    }

    pub fn mode(&self) -> Result<Mode> {
        Ok(self.parsed("capture", "mode")?.unwrap_or(Mode::Full))
    }

    pub fn lang(&self) -> Result<Option<Lang>> {
        self.parsed("brief", "lang")
    }

    /// `capture.sources` is no guide: SessionRelay lists there only the clients that it found on the day of `init`.
    pub fn captures(&self, source: &str) -> bool {
        let ignored = self.get("capture", "ignore_sources").as_array().into_iter().flatten();
        !ignored.filter_map(Value::as_str).any(|name| name.trim().eq_ignore_ascii_case(source))
    }

    /// A client's store, where the user has named one under `capture`. A config that came with the repository has no say.
    pub fn source_location(&self, key: &str) -> Option<PathBuf> {
        let named = self.get("capture", key).as_str().filter(|path| !path.trim().is_empty())?;
        let tracked = Tracked::of(self.path.parent()?.parent()?).ok()?;
        (!tracked.has_foreign_config()).then(|| named.into())
    }
}
