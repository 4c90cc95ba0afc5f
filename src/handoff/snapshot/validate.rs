//! Reading a snapshot from JSON. Each error names the field, what was expected and what was there.
//! Unknown keys are dropped, so no file content can ride along.

use serde_json::{Map, Value};

use super::{FileRow, Heavyweights, MOST_FILES, ROLES, Ranked, Shape, Snapshot};
use crate::text::{redact, shorten};
use crate::{Error, Result};

/// How every error about a snapshot starts.
pub const SNAPSHOT_FAULT: &str = "context_snapshot: ";
const LONGEST_PATH: usize = 1024;
const LONGEST_PHRASE: usize = 500;
const LONGEST_CATEGORY: usize = 40;
const LONGEST_LIST: usize = 100;
const LARGEST_COUNT: f64 = 1e12;

fn fault(message: impl std::fmt::Display) -> Error {
    Error::BadInput(format!("{SNAPSHOT_FAULT}{message}"))
}

fn type_name(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// A value, and its name for errors.
struct Field<'a> {
    name: String,
    value: &'a Value,
}

impl<'a> Field<'a> {
    fn get(&self, key: &str) -> Self {
        let dot = if self.name.is_empty() { "" } else { "." };
        Self { name: format!("{}{dot}{}", self.name, shorten(key, 60)), value: &self.value[key] }
    }

    fn expected(&self, what: &str) -> Error {
        let found = match self.value {
            Value::Null => "nothing".into(),
            Value::Array(_) | Value::Object(_) => format!("an {}", type_name(self.value)),
            scalar => shorten(&redact(&scalar.to_string()), 60).into_owned(),
        };
        fault(format!("{}: expected {what}, got {found}", self.name))
    }

    fn object(&self, keys: &str) -> Result<&'a Map<String, Value>> {
        self.value.as_object().ok_or_else(|| self.expected(&format!("an object {{{keys}}}")))
    }

    fn list<T>(&self, most: usize, read: impl Fn(Self) -> Result<T>) -> Result<Vec<T>> {
        let values = self.value.as_array().ok_or_else(|| self.expected("an array"))?;
        if values.len() > most {
            return Err(fault(format!("{}: expected at most {most} entries, got {}", self.name, values.len())));
        }
        values.iter().enumerate().map(|(n, value)| read(Self { name: format!("{}[{n}]", self.name), value })).collect()
    }

    fn count(&self) -> Result<u64> {
        let count = self.value.as_f64().filter(|count| (0.0..=LARGEST_COUNT).contains(count) && count.fract() == 0.0);
        count.map(|count| count as u64).ok_or_else(|| self.expected("a whole number, 0 or more"))
    }

    fn optional_count(&self) -> Result<Option<u64>> {
        (!self.value.is_null()).then(|| self.count()).transpose()
    }

    fn name_within(&self, longest: usize) -> Result<String> {
        let fits = |text: &&str| (1..=longest).contains(&text.chars().count()) && !text.contains(char::is_control);
        let text = self.value.as_str().map(str::trim).filter(fits);
        text.map(str::to_owned)
            .ok_or_else(|| self.expected(&format!("a string of 1 to {longest} characters on one line")))
    }

    fn phrase(&self) -> Result<String> {
        let text = self.value.as_str().or(self.value.is_null().then_some(""));
        let text = text.filter(|text| text.chars().count() <= LONGEST_PHRASE).map(crate::text::one_line);
        text.ok_or_else(|| self.expected(&format!("a short phrase (a string of up to {LONGEST_PHRASE} characters)")))
    }

    fn category(&self) -> Result<String> {
        self.name_within(LONGEST_CATEGORY)
    }

    fn file(self) -> Result<FileRow> {
        self.object("path, role, category, lines, why")?;
        let path = self.get("path").name_within(LONGEST_PATH)?;
        let (role, is_group, group_count) = (self.get("role"), self.get("is_group"), self.get("group_count"));
        let known =
            ROLES.iter().find(|known| role.value.as_str().is_some_and(|it| known.eq_ignore_ascii_case(it.trim())));
        let role = known.ok_or_else(|| role.expected(&format!("one of {}", ROLES.join(", "))))?.to_string();
        let flag = is_group.value.as_bool().or(is_group.value.is_null().then_some(false));
        let is_group = flag.ok_or_else(|| is_group.expected("true or false"))?;
        let group_count = match (is_group, group_count.optional_count()?) {
            (true, count @ Some(2..)) => count,
            (true, _) => return Err(group_count.expected("the number of files in the group, 2 or more")),
            (false, Some(2..)) => return Err(group_count.expected("nothing, unless is_group is true")),
            (false, _) => None,
        };
        let (category, lines) = (self.get("category").category()?, self.get("lines").optional_count()?);
        Ok(FileRow { path, role, category, lines, why: self.get("why").phrase()?, is_group, group_count })
    }

    fn ranked(self) -> Result<Ranked> {
        self.object("path, metric, note")?;
        let (path, metric) = (self.get("path").name_within(LONGEST_PATH)?, self.get("metric").optional_count()?);
        Ok(Ranked { path, metric, note: self.get("note").phrase()? })
    }
}

impl Snapshot {
    pub fn from_json(value: &Value) -> Result<Self> {
        check_outline(value)?;
        let top = Field { name: String::new(), value };
        let (shape, heavyweights, totals) =
            (top.get("session_shape"), top.get("heavyweights"), top.get("category_totals"));
        let ranked = |list| heavyweights.get(list).list(LONGEST_LIST, Field::ranked);
        let categories = totals.object("category: lines")?;
        if categories.len() > LONGEST_LIST {
            return Err(totals.expected(&format!("at most {LONGEST_LIST} categories")));
        }
        let total = |key: &String| {
            let category = Field { name: "a key of category_totals".into(), value: &key.as_str().into() }.category()?;
            Ok((category, totals.get(key).count()?))
        };
        let snapshot = Self {
            session_shape: Shape {
                files: shape.get("files").count()?,
                lines: shape.get("lines").count()?,
                dominant_categories: shape.get("dominant_categories").list(LONGEST_LIST, |it| it.category())?,
            },
            files: top.get("files").list(MOST_FILES, Field::file)?,
            heavyweights: Heavyweights {
                biggest: ranked("biggest")?,
                most_touched: ranked("most_touched")?,
                stale: ranked("stale")?,
            },
            category_totals: categories.keys().map(total).collect::<Result<_>>()?,
        };
        snapshot.check_counts(&shape)?;
        Ok(snapshot)
    }

    /// The rows may be a selection, and line counts are rough, so only a plain contradiction is refused.
    fn check_counts(&self, shape: &Field) -> Result<()> {
        let files: u64 = self.files.iter().map(|row| row.group_count.unwrap_or(1)).sum();
        if self.session_shape.files < files {
            return Err(shape.get("files").expected(&format!("at least the {files} that `files` lists")));
        }
        let listed: u64 = self.files.iter().filter_map(|row| row.lines).sum();
        for (lines, list) in [(listed, "files"), (self.category_totals.values().sum(), "category_totals")] {
            if self.session_shape.lines < lines / 2 {
                return Err(shape.get("lines").expected(&format!("about the {lines} that `{list}` adds up to")));
            }
        }
        Ok(())
    }
}

fn check_outline(value: &Value) -> Result<()> {
    let require = |holds: bool, message: &str| if holds { Ok(()) } else { Err(fault(message)) };
    require(value.is_object(), &format!("expected object, got {}", type_name(value)))?;
    let shape = "missing or invalid session_shape; expected an object {files, lines, dominant_categories}";
    require(value["session_shape"].is_object(), shape)?;
    require(value["files"].is_array(), "files must be an array of {path, role, category, lines, why}")?;
    let heavyweights = "missing or invalid heavyweights; expected an object {biggest, most_touched, stale}";
    require(value["heavyweights"].is_object(), heavyweights)?;
    for list in ["biggest", "most_touched", "stale"] {
        let message = format!("heavyweights.{list} must be an array of {{path, metric, note}}");
        require(value["heavyweights"][list].is_array(), &message)?;
    }
    let totals = "missing or invalid category_totals; expected an object from category to lines";
    require(value["category_totals"].is_object(), totals)
}
