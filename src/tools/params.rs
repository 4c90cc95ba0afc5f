//! A tool's parameters. One declaration gives both the schema that an agent reads and the check of what it sends.

use std::str::FromStr;

use serde_json::{Map, Value, json};

use crate::text::{shorten, utf16_len};
use crate::{Error, Result};

/// In UTF-16 units.
const LONGEST_TEXT: usize = 200_000;
const LONGEST_LIST: usize = 200;

#[derive(Clone, Copy)]
pub struct Param {
    name: &'static str,
    description: &'static str,
    shape: Shape,
    is_required: bool,
}

#[derive(Clone, Copy)]
enum Shape {
    Text,
    Choice(&'static [&'static str]),
    Count,
    Flag,
    List,
    Object,
    Group(&'static [Param]),
}

impl Param {
    const fn new(name: &'static str, description: &'static str, shape: Shape) -> Self {
        Self { name, description, shape, is_required: false }
    }

    pub const fn text(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Shape::Text)
    }

    pub const fn choice(name: &'static str, description: &'static str, choices: &'static [&'static str]) -> Self {
        Self::new(name, description, Shape::Choice(choices))
    }

    /// A whole number, 0 or more.
    pub const fn count(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Shape::Count)
    }

    pub const fn flag(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Shape::Flag)
    }

    /// A list of strings.
    pub const fn list(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Shape::List)
    }

    /// An object, which the handler checks.
    pub const fn object(name: &'static str, description: &'static str) -> Self {
        Self::new(name, description, Shape::Object)
    }

    /// An object with these members.
    pub const fn group(name: &'static str, description: &'static str, members: &'static [Param]) -> Self {
        Self::new(name, description, Shape::Group(members))
    }

    pub const fn required(self) -> Self {
        Self { is_required: true, ..self }
    }

    fn schema(&self) -> Value {
        let mut schema = match self.shape {
            Shape::Text => json!({ "type": "string" }),
            Shape::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Shape::Count => json!({ "type": "integer" }),
            Shape::Flag => json!({ "type": "boolean" }),
            Shape::Object => json!({ "type": "object" }),
            Shape::List => json!({ "type": "array", "items": { "type": "string" } }),
            Shape::Group(members) => schema(members).into(),
        };
        schema["description"] = self.description.into();
        schema
    }

    fn expected(&self) -> String {
        match self.shape {
            Shape::Text => format!("a string of at most {LONGEST_TEXT} characters"),
            Shape::Choice(choices) => format!("one of {}", choices.join(", ")),
            Shape::Count => "a whole number, 0 or more".into(),
            Shape::Flag => "true or false".into(),
            Shape::Object | Shape::Group(_) => "an object".into(),
            Shape::List => format!("an array of at most {LONGEST_LIST} strings"),
        }
    }

    /// The value in its declared type. Models often quote a number, or send one string for a list.
    fn checked(&self, value: &Value) -> Result<Value> {
        let text = |value: &Value| value.as_str().is_some_and(|text| utf16_len(text) <= LONGEST_TEXT);
        let word = value.as_str().map(str::trim);
        let checked = match (self.shape, value) {
            (Shape::Text, _) if text(value) => Some(value.clone()),
            (Shape::Choice(choices), _) => {
                choices.iter().find(|it| word.is_some_and(|word| it.eq_ignore_ascii_case(word))).map(|&it| it.into())
            }
            (Shape::Count, _) => (value.as_f64().or_else(|| word?.parse().ok()))
                .filter(|number| *number >= 0.0 && number.fract() == 0.0)
                .map(|number| (number as i64).into()),
            (Shape::Flag, _) => value.as_bool().or_else(|| word?.parse().ok()).map(Value::from),
            (Shape::List, Value::Array(items)) if items.len() <= LONGEST_LIST && items.iter().all(text) => {
                Some(value.clone())
            }
            (Shape::List, _) if text(value) => Some(json!([value])),
            (Shape::Object, _) => Some(value.clone()),
            (Shape::Group(members), Value::Object(_)) => Some(Args::check(members, value)?.0),
            _ => None,
        };
        checked.ok_or_else(|| {
            Error::BadInput(format!(
                "`{}` must be {}, not {}",
                self.name,
                self.expected(),
                shorten(&value.to_string(), 60)
            ))
        })
    }
}

pub fn schema(params: &[Param]) -> Map<String, Value> {
    let properties: Map<_, _> = params.iter().map(|param| (param.name.to_owned(), param.schema())).collect();
    let required: Vec<_> = params.iter().filter(|param| param.is_required).map(|param| param.name).collect();
    let members = [("type", json!("object")), ("properties", properties.into()), ("required", required.into())];
    members.into_iter().map(|(name, value)| (name.to_owned(), value)).collect()
}

/// Arguments that have passed the check, so a required one is there and each has its declared type.
pub struct Args(Value);

impl Args {
    /// An unknown name is refused, since ignoring a misspelt filter would give a wrong answer. Null and blank mean absent.
    pub fn check(params: &[Param], given: &Value) -> Result<Self> {
        let refusal = |problem: String| {
            let name = |it: &Param| format!("{}{}", it.name, if it.is_required { " (required)" } else { "" });
            let names = params.iter().map(name).reduce(|all, name| format!("{all}, {name}"));
            Error::BadInput(format!("{problem}; the parameters are: {}", names.as_deref().unwrap_or("none")))
        };
        if !given.is_object() && !given.is_null() {
            return Err(refusal("the arguments must be a JSON object".into()));
        }
        let mut names = given.as_object().into_iter().flat_map(Map::keys);
        if let Some(unknown) = names.find(|name| params.iter().all(|param| param.name != *name)) {
            return Err(refusal(format!("`{}` is not a parameter", shorten(unknown, 60))));
        }
        let mut checked = Map::new();
        for param in params {
            let value = &given[param.name];
            if !value.is_null() && value.as_str().is_none_or(|text| !text.trim().is_empty()) {
                checked.insert(param.name.to_owned(), param.checked(value)?);
            } else if param.is_required {
                return Err(refusal(format!("`{}` is missing or empty", param.name)));
            }
        }
        Ok(Self(checked.into()))
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.0[name].as_str()
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.0.get(name)
    }

    /// The text of a required parameter.
    pub fn required(&self, name: &str) -> &str {
        self.text(name).unwrap_or_default()
    }

    pub fn parsed<T: FromStr<Err = Error>>(&self, name: &str) -> Result<Option<T>> {
        self.text(name).map(str::parse).transpose()
    }

    pub fn number(&self, name: &str) -> Option<i64> {
        self.0[name].as_i64()
    }

    /// A count, which is `default` if absent and never more than `most`.
    pub fn count(&self, name: &str, default: usize, most: usize) -> usize {
        self.number(name).map_or(default, |count| count.min(most as i64) as usize)
    }

    pub fn flag(&self, name: &str) -> Option<bool> {
        self.0[name].as_bool()
    }

    /// The members of a group, of which there are none if it is absent.
    pub fn group(&self, name: &str) -> Self {
        Self(self.0[name].clone())
    }

    /// The strings of a list, or the one string of a text.
    pub fn list(&self, name: &str) -> Vec<String> {
        let value = &self.0[name];
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        items.iter().filter_map(Value::as_str).map(str::trim).filter(|it| !it.is_empty()).map(str::to_owned).collect()
    }
}
