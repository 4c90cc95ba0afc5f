//! Bringing a session's items in line with its messages, without losing what a person has recorded or marked.

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use crate::extract::{self, Speaker, Turn};
use crate::library::{
    Closure, Item, Kind, Library, Message, NewItem, Origin, PACKAGE_SOURCE, Role, Session, SessionNotes,
};
use crate::sources::noise;
use crate::text::{digest, one_line, redact};
use crate::{Result, time};

pub struct Findings {
    /// The first message whose items are decided anew.
    first_judged: usize,
    first_judged_seq: i64,
    stored: Vec<Item>,
    overturned_keys: Vec<String>,
    found: Vec<NewItem>,
}

/// Equal for items that restate each other.
pub fn fold_of(kind: Kind, text: &str) -> i64 {
    digest(&[if kind == Kind::Question { "?" } else { "." }, &extract::fold_key(text)])
}

/// Whether two texts from one message are wordings of the same item.
pub fn overlap(a: &str, b: &str) -> bool {
    a.contains(b) || b.contains(a) || extract::near_duplicates(a, b)
}

impl Findings {
    /// With no message to judge, as in an archived session, all its items stay.
    pub fn load(library: &Library, session: &Session, first_judged: usize, seq: Option<i64>) -> Result<Self> {
        let stored = library.items_of(&session.id, seq.filter(|_| first_judged > 0).unwrap_or(i64::MIN))?;
        let overturned_keys = library.overturned_keys(&session.id)?;
        Ok(Self { first_judged, first_judged_seq: seq.unwrap_or(i64::MAX), stored, overturned_keys, found: Vec::new() })
    }

    pub fn find(&mut self, session: &Session, notes: &SessionNotes, messages: &[Message]) {
        if session.is_subagent() || self.stored.iter().any(|item| item.origin == Origin::Recorded) {
            return;
        }
        // A package says itself what was decided.
        if session.source != PACKAGE_SOURCE {
            self.extract(session, messages);
        }
        let first_seq =
            messages.first().map_or(i64::MAX, |first| if self.first_judged == 0 { first.seq } else { i64::MIN });
        let open_questions = notes.questions.iter().filter(|question| question["unresolved"] == true);
        for item in notes.decisions.iter().chain(open_questions).filter_map(|json| inherited(session, json)) {
            // SessionRelay's own findings are poor, so they count only where nothing better can be had.
            let is_irreplaceable = item.seq < first_seq || session.origin == "imported";
            let is_known = |seq: i64, text: &str| seq == item.seq && overlap(text, &item.text);
            let is_covered = self.found.iter().any(|it| is_known(it.seq, &it.text))
                || self
                    .stored
                    .iter()
                    .any(|it| is_known(it.seq, &it.text) || it.origin == Origin::Extracted && it.seq < first_seq);
            if item.pinned || is_irreplaceable && !is_covered {
                self.found.push(item);
            }
        }
    }

    fn extract(&mut self, session: &Session, messages: &[Message]) {
        // Rows that SessionRelay wrote may still hold what the client injected.
        let spoken: Vec<_> = (messages.iter())
            .map(|message| match message.role {
                Role::User => (Speaker::Person, noise::typed(&message.content)),
                Role::Assistant => (Speaker::Agent, noise::without_briefs(message.content.as_str().into())),
                Role::System => (Speaker::Agent, "".into()),
            })
            .enumerate()
            .filter(|(_, (_, text))| !text.is_empty())
            .collect();
        let turns: Vec<Turn> = spoken.iter().map(|(_, (speaker, text))| Turn { speaker: *speaker, text }).collect();
        for extract::Finding { index, kind, text } in extract::extract(&turns) {
            let position = spoken[index].0;
            let kind = match kind {
                extract::Kind::Decision => Kind::Decision,
                extract::Kind::Negative => Kind::Negative,
                extract::Kind::Question => Kind::Question,
            };
            if position >= self.first_judged {
                let Message { seq, created_at, .. } = &messages[position];
                let (at, fold) = (time_or_start(created_at.as_deref(), session), fold_of(kind, &text));
                self.found.push(NewItem { kind, text, at, pinned: false, origin: Origin::Extracted, fold, seq: *seq });
            }
        }
    }

    /// The items found, and those stored that extraction has no say in.
    pub fn texts(&self) -> impl Iterator<Item = (Kind, &str)> {
        let kept = self.stored.iter().filter(|item| !self.is_replaceable(item));
        self.found.iter().map(|item| (item.kind, &*item.text)).chain(kept.map(|item| (item.kind, &*item.text)))
    }

    fn is_replaceable(&self, item: &Item) -> bool {
        item.origin == Origin::Extracted && item.seq >= self.first_judged_seq && !item.pinned && item.closed.is_none()
    }

    pub fn save(self, library: &Library, session_id: &str) -> Result<()> {
        let found_ids: foldhash::HashSet<String> = self.found.iter().map(|item| item.id(session_id)).collect();
        for item in self.stored.iter().filter(|item| self.is_replaceable(item) && !found_ids.contains(&item.id)) {
            library.remove_item(&item.id)?;
        }
        let marked: Vec<&Item> = self.stored.iter().filter(|item| item.pinned || item.closed.is_some()).collect();
        for item in &self.found {
            // New rules may word a marked item differently; the mark must hold all the same.
            if !marked.iter().any(|it| it.seq == item.seq && overlap(&it.text, &item.text)) {
                let id = library.add_item(session_id, item)?;
                if self.is_overturned(&item.text) {
                    library.set_closed(&id, Some(Closure::Superseded), None)?;
                }
            }
        }
        Ok(())
    }

    /// The fork's key is the letters and digits of its own, usually shorter, wording.
    fn is_overturned(&self, text: &str) -> bool {
        self.overturned_keys.iter().any(|key| {
            let letters: String = text.nfkc().flat_map(char::to_lowercase).filter(|c| c.is_alphanumeric()).collect();
            !key.is_empty() && letters.contains(key)
        })
    }
}

fn time_or_start(at: Option<&str>, session: &Session) -> String {
    at.and_then(time::parse_ms).map_or_else(|| session.created_at.clone(), time::iso)
}

/// A decision or question in SessionRelay's JSON.
fn inherited(session: &Session, json: &Value) -> Option<NewItem> {
    let (kind, text) = match (json["text"].as_str(), json["q"].as_str()) {
        (Some(text), _) => (if json["kind"] == "negative" { Kind::Negative } else { Kind::Decision }, text),
        (_, question) => (Kind::Question, question?),
    };
    let text = Some(one_line(&redact(text))).filter(|text| !text.is_empty())?;
    Some(NewItem {
        at: time_or_start(json["at"].as_str(), session),
        pinned: json["pinned"] == true,
        origin: Origin::Inherited,
        fold: fold_of(kind, &text),
        seq: json["seq"].as_i64().unwrap_or_default(),
        kind,
        text,
    })
}
