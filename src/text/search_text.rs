//! The tokens that SessionRelay 0.5.1 keeps in `search_text` and `meta_text`, so that its search finds our rows.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use super::{Segmenter, is_han, narrow};

/// Reuse one for many texts: it keeps the words that it has learnt.
#[derive(Default)]
pub struct SearchText(Option<Segmenter>);

impl SearchText {
    pub fn of(&mut self, text: &str) -> String {
        let text = composed(text);
        let mut tokens = String::with_capacity(text.len() + text.len() / 4);
        let mut in_token = false;
        let mut rest = text.chars();
        loop {
            let from_here = rest.as_str();
            let Some(c) = rest.next() else { break };
            if is_han(c) {
                let (run, after) = from_here.split_at(from_here.find(|c| !is_han(c)).unwrap_or(from_here.len()));
                for word in self.0.get_or_insert_default().cut_for_search(run) {
                    tokens.push(' ');
                    tokens.push_str(word);
                }
                (rest, in_token) = (after.chars(), false);
                continue;
            }
            let c = narrow(c).to_ascii_lowercase();
            let starts = c.is_ascii_alphanumeric() || c == '_';
            if starts && !in_token {
                tokens.push(' ');
            }
            in_token = starts || (in_token && matches!(c, '.' | '/' | '-'));
            if in_token {
                tokens.push(c);
            }
        }
        tokens.drain(..tokens.len().min(1));
        tokens
    }
}

fn composed(text: &str) -> Cow<'_, str> {
    // Skipping the two scripts that never change makes the check several times faster.
    let doubtful = text.chars().filter(|c| !matches!(c, '\0'..='\u{2FF}' | '\u{4E00}'..='\u{9FFF}'));
    if text.is_ascii() || is_nfc_quick(doubtful) == IsNormalized::Yes { text.into() } else { text.nfc().collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tokens_are_those_of_sessionrelay() {
        for (text, tokens) in [
            ("数据库索引按月分区", "数据 据库 数据库 索引 按 月 分区"),
            ("用PostgreSQL做主库", "用 postgresql 做主 库"),
            ("getUserById user_id_map src/db/query.ts.", "getuserbyid user_id_map src/db/query.ts."),
            ("ＡＢＣ C++ C# .env --force v1.2.3", "abc c c env force v1.2.3"),
            ("cafe\u{301} naïve Привет こんにちは", "caf na ve"),
            ("", ""),
        ] {
            assert_eq!(SearchText::default().of(text), tokens);
        }
    }
}
