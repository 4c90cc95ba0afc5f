//! A session's topics and the files that it mentions, for filters and for finding related sessions.

use foldhash::HashMap;

use crate::Result;
use crate::library::{Library, Role};
use crate::text::redact;
use crate::text::stop_words::is_stop_word;

/// A conversation's opening says what it is about, and looking no further keeps a turn's cost flat.
pub const MESSAGES: usize = 20;
const TOPICS: usize = 8;
const FILES: usize = 20;
#[rustfmt::skip]
const EXTENSIONS: &[&str] = &[
    "c", "cpp", "cs", "css", "go", "h", "html", "java", "js", "json", "jsx", "kt", "md", "mjs", "php", "py", "rb", "rs",
    "sh", "sql", "swift", "toml", "ts", "tsx", "vue", "xml", "yaml", "yml",
];

#[derive(Default)]
pub struct Profile {
    /// The role, text and `search_text` of the opening messages.
    opening: Vec<(Role, String, String)>,
    pub topics: Vec<String>,
    pub files: Vec<String>,
}

impl Profile {
    pub fn load(library: &Library, session_id: &str) -> Result<Self> {
        Ok(Self { opening: library.opening_messages(session_id, MESSAGES)?, ..Self::default() })
    }

    pub fn analyse(&mut self) {
        let mut opening = std::mem::take(&mut self.opening);
        // The tokens of a row that SessionRelay stored with a secret hold that secret too.
        opening.retain(|(_, text, _)| redact(text).len() == text.len());
        let mut counts: HashMap<&str, u32> = HashMap::default();
        for (role, text, tokens) in &opening {
            for token in tokens.split(' ').map(|token| token.trim_end_matches(['.', '/', '-'])) {
                *counts.entry(token).or_default() += if *role == Role::User { 2 } else { 1 };
            }
            let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-./\\".contains(c));
            for file in words.filter_map(as_file) {
                if self.files.len() < FILES && !self.files.contains(&file) {
                    self.files.push(file);
                }
            }
        }
        let is_topic = |token: &str| {
            token.chars().nth(1).is_some()
                && token.len() <= 40
                && token.starts_with(char::is_alphabetic)
                && !is_stop_word(token)
        };
        let mut ranked: Vec<_> =
            counts.into_iter().filter(|(token, _)| is_topic(token)).map(|(token, count)| (!count, token)).collect();
        if ranked.len() > TOPICS {
            ranked.select_nth_unstable(TOPICS);
            ranked.truncate(TOPICS);
        }
        ranked.sort_unstable();
        self.topics = ranked.into_iter().map(|(_, token)| token.to_owned()).collect();
    }
}

fn as_file(word: &str) -> Option<String> {
    let word = word.trim_end_matches('.');
    let (name, extension) = word.rsplit_once('.').filter(|_| word.len() <= 160 && !word.starts_with("//"))?;
    (!name.is_empty() && EXTENSIONS.contains(&extension))
        .then(|| word.replace('\\', "/").trim_start_matches("./").to_owned())
}
