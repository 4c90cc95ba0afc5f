//! Secrets that SessionRelay stored as they came, in messages and in all that it made from them.

use serde_json::Value;

use super::{Library, text_at};
use crate::Result;
use crate::text::{REDACTED, SearchText, find_secrets, redact};

#[rustfmt::skip]
const SESSION_TEXTS: [&str; 9] = [
    "title", "summary_rule", "user_summary", "user_tags", "topics", "files_mentioned", "decisions", "key_questions",
    "code_changes",
];
/// Logs that repeat a title.
const LOGGED_TITLES: [(&str, &str); 3] =
    [("cleanup_detail", "title"), ("forget_detail", "title"), ("scope_log", "predicate")];
/// A shorter piece of a secret is too likely to be an ordinary word.
const SHORTEST_PIECE: usize = 6;

/// Titles and topics are cut out of messages, which can leave a piece of a secret that no longer looks like one.
pub fn cleaned(text: &str, secrets: &[String]) -> String {
    let is_inside_word = |c: char| c.is_ascii_alphanumeric() || "_./-".contains(c);
    let is_piece = |word: &str| {
        let word = word.to_ascii_lowercase();
        secrets.iter().any(|secret| *secret == word || word.len() >= SHORTEST_PIECE && secret.contains(&word))
    };
    let text = redact(text);
    let parts = text.split_inclusive(|c| !is_inside_word(c)).flat_map(|part| {
        let (word, rest) = part.split_at(part.trim_end_matches(|c| c == '.' || !is_inside_word(c)).len());
        [if is_piece(word) { REDACTED } else { word }, rest]
    });
    parts.collect()
}

/// A column's new value, if it had a secret. JSON stays JSON.
fn cleaned_column(stored: &str, secrets: &[String]) -> Option<String> {
    fn clean(value: &mut Value, secrets: &[String]) {
        match value {
            Value::String(text) => *text = cleaned(text, secrets),
            Value::Array(values) => values.iter_mut().for_each(|value| clean(value, secrets)),
            Value::Object(members) => members.values_mut().for_each(|value| clean(value, secrets)),
            _ => {}
        }
    }
    match serde_json::from_str::<Value>(stored) {
        Ok(before @ (Value::Array(_) | Value::Object(_))) => {
            let mut after = before.clone();
            clean(&mut after, secrets);
            (after != before).then(|| after.to_string())
        }
        _ => Some(cleaned(stored, secrets)).filter(|after| after != stored),
    }
}

impl Library {
    /// The ids of the sessions that hold a secret anywhere.
    pub fn sessions_with_secrets(&self) -> Result<Vec<String>> {
        let mut found = std::collections::BTreeSet::new();
        self.scan("SELECT session_id, content FROM messages", [], |row| {
            if text_at(row, 1)?.is_some_and(|content| redact(&content) != content) {
                found.insert(row.get(0)?);
            }
            Ok(true)
        })?;
        self.scan(&format!("SELECT id, {} FROM sessions", SESSION_TEXTS.join(", ")), [], |row| {
            for column in 1..=SESSION_TEXTS.len() {
                if text_at(row, column)?.is_some_and(|stored| cleaned_column(&stored, &[]).is_some()) {
                    found.insert(row.get(0)?);
                }
            }
            Ok(true)
        })?;
        Ok(found.into_iter().collect())
    }

    /// Redacts a session's messages and columns. Call it in a write transaction.
    pub fn redact_session(&self, id: &str, tokens: &mut SearchText) -> Result<()> {
        let (mut secrets, mut messages) = (Vec::new(), Vec::new());
        self.scan_messages(id, i64::MIN, |message| {
            let found = find_secrets(&message.content);
            messages.extend((!found.is_empty()).then(|| (message.seq, redact(&message.content).into_owned())));
            secrets.extend(found.into_iter().map(|secret| message.content[secret.range].to_ascii_lowercase()));
            true
        })?;
        for (seq, content) in messages {
            self.replace_message(id, seq, &content, &tokens.of(&content))?;
        }
        self.scrub_session(id, &secrets, tokens)
    }

    /// Takes secrets, and pieces of the lower-case `secrets` that its messages held, out of a session's columns.
    pub fn scrub_session(&self, id: &str, secrets: &[String], tokens: &mut SearchText) -> Result<()> {
        for column in SESSION_TEXTS {
            let stored =
                self.row(&format!("SELECT {column} FROM sessions WHERE id = ?"), [id], |row| text_at(row, 0))?;
            if let Some(clean) = stored.flatten().and_then(|stored| cleaned_column(&stored, secrets)) {
                self.run(&format!("UPDATE sessions SET {column} = ?2 WHERE id = ?1"), (id, clean))?;
            }
        }
        let sql = "SELECT concat_ws(' ', title, topics, user_tags, user_summary) FROM sessions WHERE id = ?";
        let searched = self.row(sql, [id], |row| text_at(row, 0))?.flatten().unwrap_or_default();
        self.run("UPDATE sessions SET meta_text = ?2 WHERE id = ?1", (id, tokens.of(&searched))).map(drop)
    }

    pub fn redact_logs(&self) -> Result<()> {
        for (table, column) in LOGGED_TITLES {
            if self.has_table(table)? {
                let rows = self.rows(&format!("SELECT rowid, {column} FROM {table}"), [], |row| {
                    Ok((row.get::<_, i64>(0)?, text_at(row, 1)?.and_then(|stored| cleaned_column(&stored, &[]))))
                })?;
                for (rowid, clean) in rows.into_iter().filter(|(_, clean)| clean.is_some()) {
                    self.run(&format!("UPDATE {table} SET {column} = ?2 WHERE rowid = ?1"), (rowid, clean))?;
                }
            }
        }
        Ok(())
    }
}
