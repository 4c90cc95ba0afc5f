//! Keeps every result small enough for an agent's context, and says so when something was left out.

use serde_json::Value;

use super::Stop;
use crate::Error;
use crate::text::shorten;

/// Of compact JSON. Claude Code refuses a result of over 25,000 tokens, which this stays under in Chinese too.
pub const MOST_BYTES: usize = 56 << 10;
/// In UTF-16 units: of a result that is plain text, and of an error's message.
pub const MOST_PROSE: usize = 12_000;
const LONGEST_FAILURE: usize = 2000;
/// What is left of each string, and of each inner list, in a result that is too large.
const SQUEEZED_TEXT: usize = 1000;
const SQUEEZED_LIST: usize = 10;

pub fn bytes(value: &Value) -> usize {
    value.to_string().len()
}

pub fn fit(mut payload: Value) -> Value {
    if let Some(text) = payload.as_str() {
        return shorten(text, MOST_PROSE).into();
    }
    if bytes(&payload) <= MOST_BYTES {
        return payload;
    }
    let Some(members) = payload.as_object_mut() else { return fit(serde_json::json!({ "items": payload })) };
    members.insert("truncated".into(), true.into());
    members.values_mut().for_each(|member| squeeze(member, usize::MAX));
    let mut excess = bytes(&payload).saturating_sub(MOST_BYTES);
    while let Some(rows) = longest_list(&mut payload).filter(|_| excess > 0) {
        while let Some(row) = (excess > 0).then(|| rows.pop()).flatten() {
            excess = excess.saturating_sub(bytes(&row));
        }
        let kept = rows.len();
        if let Some(count) = payload.get_mut("count") {
            *count = kept.into();
        }
    }
    payload
}

fn longest_list(payload: &mut Value) -> Option<&mut Vec<Value>> {
    let lists = payload.as_object_mut()?.values_mut().filter(|it| it.as_array().is_some_and(|rows| !rows.is_empty()));
    lists.max_by_key(|rows| bytes(rows))?.as_array_mut()
}

fn squeeze(value: &mut Value, most_items: usize) {
    match value {
        Value::String(text) => *text = shorten(text, SQUEEZED_TEXT).into_owned(),
        Value::Array(items) => {
            items.truncate(most_items);
            items.iter_mut().for_each(|item| squeeze(item, SQUEEZED_LIST));
        }
        Value::Object(members) => members.values_mut().for_each(|member| squeeze(member, SQUEEZED_LIST)),
        _ => {}
    }
}

/// A message may quote an argument, which can be long.
pub fn fit_failure(stop: Stop) -> Stop {
    let short = |text: String| shorten(&text, LONGEST_FAILURE).into_owned();
    match stop {
        Stop::Failed(Error::BadInput(message)) => Error::BadInput(short(message)).into(),
        Stop::Failed(Error::NotFound(message)) => Error::NotFound(short(message)).into(),
        Stop::Shaped(mut failure) => {
            squeeze(&mut failure, SQUEEZED_LIST);
            Stop::Shaped(failure)
        }
        other => other,
    }
}
