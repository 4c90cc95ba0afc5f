//! Forgiving pieces for reading clients' records, which follow no promised format.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use serde::de::{DeserializeOwned, IgnoredAny, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::{text, time};

/// An empty block takes fifty times its length in memory, so the limit on a line alone does not bound them.
const MOST_BLOCKS: usize = 1 << 16;

/// A string, or a list of blocks. The string may hold half a surrogate pair, as JavaScript clients write when
/// they cut text; asking serde_json for bytes is the way to have it accepted.
#[derive(Debug)]
pub enum Content<'a, Block> {
    Text(Cow<'a, str>),
    Blocks(Vec<Block>),
}

impl<Block> Default for Content<'_, Block> {
    fn default() -> Self {
        Self::Blocks(Vec::new())
    }
}

impl<'de: 'a, 'a, Block: Deserialize<'de>> Deserialize<'de> for Content<'a, Block> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Either<Block>(PhantomData<Block>);

        impl<'de, Block: Deserialize<'de>> Visitor<'de> for Either<Block> {
            type Value = Content<'de, Block>;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a string or a list")
            }

            fn visit_borrowed_bytes<E>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
                Ok(Content::Text(text::decode(bytes)))
            }

            fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self::Value, E> {
                Ok(Content::Text(text::decode(bytes).into_owned().into()))
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
                let mut blocks = Vec::new();
                while let Some(block) = list.next_element()? {
                    if blocks.len() == MOST_BLOCKS {
                        return Err(serde::de::Error::custom("too many blocks"));
                    }
                    blocks.push(block);
                }
                Ok(Content::Blocks(blocks))
            }
        }

        deserializer.deserialize_bytes(Either(PhantomData))
    }
}

/// A string that is empty where the record has null, a list or nothing.
#[derive(Debug, Default)]
pub struct Text<'a>(Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for Text<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(match Option::<Content<IgnoredAny>>::deserialize(deserializer)? {
            Some(Content::Text(text)) => Self(text),
            _ => Self::default(),
        })
    }
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl Text<'_> {
    pub fn present(&self) -> Option<String> {
        (!self.is_empty()).then(|| self.to_string())
    }
}

/// A block of which only the text matters.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct TextBlock<'a> {
    #[serde(rename = "type", borrow)]
    pub kind: Text<'a>,
    #[serde(borrow)]
    pub text: Text<'a>,
}

impl Content<'_, TextBlock<'_>> {
    /// Leaves out reasoning, images and tool calls.
    pub fn texts(&self) -> Vec<&str> {
        match self {
            Self::Text(text) => vec![text],
            Self::Blocks(blocks) => {
                let is_text = |kind: &str| matches!(kind, "text" | "input_text" | "output_text" | "");
                blocks.iter().filter(|block| is_text(&block.kind)).map(|block| &*block.text).collect()
            }
        }
    }
}

/// A part of a record that was left unparsed, or `None` if it has another shape.
pub fn part<'a, T: Deserialize<'a>>(raw: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(raw?.get()).ok()
}

/// Tool arguments, which some clients write as an object and others as JSON inside a string.
pub fn arguments<T: DeserializeOwned>(raw: Option<&RawValue>) -> Option<T> {
    part::<Text>(raw).map_or_else(|| part(raw), |inner| serde_json::from_str(&inner).ok())
}

/// The text of a tool's result.
pub fn result_text(raw: Option<&RawValue>) -> String {
    part::<Content<TextBlock>>(raw).map(|content| content.texts().join("\n")).unwrap_or_default()
}

/// A time written as ISO text or as epoch milliseconds, in the library's form.
pub fn time_of(raw: Option<&RawValue>) -> Option<String> {
    let written = raw?.get().trim_matches('"');
    written.parse::<f64>().ok().map(|ms| ms as i64).or_else(|| time::parse_ms(written)).map(time::iso)
}

/// Parses a record. One of a type that is not `known` may have any shape, so its failure is no fault.
pub fn record<'a, T: Deserialize<'a>>(line: &'a str, known: &[&str]) -> serde_json::Result<Option<T>> {
    serde_json::from_str(line).map(Some).or_else(|error| {
        let outline: std::collections::HashMap<String, &RawValue> = serde_json::from_str(line)?;
        let kind = part::<Text>(outline.get("type").copied()).unwrap_or_default();
        if known.contains(&&*kind) { Err(error) } else { Ok(None) }
    })
}
