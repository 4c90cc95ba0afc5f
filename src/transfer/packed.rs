//! One session as a package holds it: SessionRelay's fields, and under `srelay` what only we keep.

use serde::{Deserialize, Deserializer, Serialize};
use sha2::{Digest, Sha256};

use crate::library::{Action, Closure, Kind, Origin, Role};
use crate::sources::json::Text;
use crate::text::{one_line, redact, redact_owned, shorten};
use crate::{text, time};

const LONGEST_ID: usize = 1024;
const LONGEST_TITLE: usize = 200;
/// JavaScript's last exact integer.
const HIGHEST_SEQ: i64 = 1 << 53;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Packed {
    /// Ignored on import, since it follows from the next two.
    pub id: String,
    pub source: String,
    pub source_session_id: String,
    #[serde(deserialize_with = "words")]
    pub project_id: String,
    #[serde(deserialize_with = "optional_words")]
    pub title: Option<String>,
    pub created_at: String,
    pub last_event_at: Option<String>,
    pub state: String,
    pub origin: String,
    pub author: Option<String>,
    #[serde(deserialize_with = "optional_words")]
    pub summary_rule: Option<String>,
    #[serde(deserialize_with = "list")]
    pub topics: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub files: Vec<String>,
    #[serde(deserialize_with = "list")]
    pub decisions: Vec<Decision>,
    #[serde(deserialize_with = "list")]
    pub questions: Vec<Question>,
    #[serde(deserialize_with = "list")]
    pub messages: Vec<Message>,
    pub srelay: Extras,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Decision {
    #[serde(deserialize_with = "words")]
    pub text: String,
    #[serde(default)]
    pub seq: i64,
    pub at: Option<String>,
    /// These two are as SessionRelay's fork writes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub pinned: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    #[serde(deserialize_with = "words")]
    pub q: String,
    #[serde(default)]
    pub seq: i64,
    pub at: Option<String>,
    #[serde(default)]
    pub unresolved: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Message {
    pub seq: i64,
    #[serde(deserialize_with = "role")]
    pub role: Role,
    #[serde(deserialize_with = "words")]
    pub content: String,
    pub created_at: Option<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Extras {
    /// Every decision and question, closed ones too.
    pub items: Vec<Item>,
    /// Each as its message's number, the path and the action.
    pub touches: Vec<(i64, String, Action)>,
    pub tags: Vec<String>,
    pub summary: Option<String>,
    /// For a subagent, the session that started it.
    pub parent: Option<String>,
    /// For a handoff package, the whole of it, as `share` sends it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Item {
    pub kind: Kind,
    pub text: String,
    pub seq: i64,
    pub at: String,
    pub origin: Origin,
    pub pinned: bool,
    pub closed: Option<Closure>,
}

/// SessionRelay cuts text in the middle of surrogate pairs.
fn words<'de, D: Deserializer<'de>>(json: D) -> Result<String, D::Error> {
    Ok(Text::deserialize(json)?.to_string())
}

fn optional_words<'de, D: Deserializer<'de>>(json: D) -> Result<Option<String>, D::Error> {
    Ok(Text::deserialize(json)?.present())
}

fn list<'de, D: Deserializer<'de>, T: Deserialize<'de>>(json: D) -> Result<Vec<T>, D::Error> {
    Ok(Option::deserialize(json)?.unwrap_or_default())
}

/// SessionRelay's custom adapters could store any role.
fn role<'de, D: Deserializer<'de>>(json: D) -> Result<Role, D::Error> {
    Ok(Text::deserialize(json)?.parse().unwrap_or(Role::System))
}

fn library_time(written: &str) -> Option<String> {
    time::parse_ms(written).map(time::iso)
}

impl Packed {
    /// Reads a stranger's JSON into what the library may hold: checked, ordered and redacted.
    pub fn parse(json: &[u8]) -> Result<Self, String> {
        let mut packed: Self = serde_json::from_str(&text::decode(json)).map_err(|error| error.to_string())?;
        for (field, id) in [("source", &packed.source), ("source_session_id", &packed.source_session_id)] {
            if id.is_empty() || id.len() > LONGEST_ID || id.contains(char::is_control) {
                return Err(format!("`{field}` must be one line of 1 to {LONGEST_ID} bytes"));
            }
        }
        packed.created_at = library_time(&packed.created_at).ok_or("`created_at` is not a time")?;
        packed.last_event_at = packed.last_event_at.as_deref().and_then(library_time);
        packed.messages.sort_by_key(|message| message.seq);
        let is_repeated = packed.messages.windows(2).any(|pair| pair[0].seq == pair[1].seq);
        if is_repeated || packed.messages.iter().any(|message| !(0..HIGHEST_SEQ).contains(&message.seq)) {
            return Err("each message must have a `seq` of its own, 0 or more".into());
        }
        for message in &mut packed.messages {
            message.created_at = message.created_at.as_deref().and_then(library_time);
        }
        for item in &mut packed.srelay.items {
            item.at = library_time(&item.at).unwrap_or_else(|| packed.created_at.clone());
        }
        packed.redact();
        packed.title = packed.title.map(|title| shorten(&one_line(&title), LONGEST_TITLE).into_owned());
        Ok(packed)
    }

    pub fn redact(&mut self) {
        let Extras { items, touches, tags, summary, .. } = &mut self.srelay;
        let texts = (self.title.iter_mut().chain(&mut self.summary_rule).chain(summary))
            .chain(self.topics.iter_mut().chain(&mut self.files).chain(tags))
            .chain(self.decisions.iter_mut().map(|decision| &mut decision.text))
            .chain(self.questions.iter_mut().map(|question| &mut question.q))
            .chain(self.messages.iter_mut().map(|message| &mut message.content))
            .chain(items.iter_mut().map(|item| &mut item.text))
            .chain(touches.iter_mut().map(|(_, path, _)| path));
        texts.for_each(|text| *text = redact_owned(std::mem::take(text)));
        self.author = self.author.as_deref().map(|author| one_line(&redact(author)));
    }

    /// How SessionRelay knows a session that it has imported before.
    pub fn content_hash(&self) -> String {
        let mut hash = Sha256::new();
        for (position, Message { seq, role, content, .. }) in self.messages.iter().enumerate() {
            hash.update(format!("{}{seq}|{}|", if position > 0 { "\n" } else { "" }, role.name()));
            hash.update(content);
        }
        format!("sha256:{}", hex::encode(hash.finalize()))
    }
}
