//! The terms of our own index. [`pieces`] splits text into words and runs of unspaced script; [`word_terms`] and
//! [`run_terms`] turn each piece into terms. Documents, queries and snippets all go through these three.

use rust_stemmers::{Algorithm, Stemmer};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::{is_han, narrow};

/// Longer terms are cut: hashes still match by their start, and base64 does not swell the index.
const LONGEST_TERM: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece<'a> {
    /// Letters and digits, with what joins them in code: `user_id`, `pool.rs`, `--force`, `C++`.
    Word(&'a str),
    /// Characters of a script that is written without spaces.
    Run(&'a str),
}

/// Han, kana, Hangul and Thai.
pub fn is_unspaced(c: char) -> bool {
    is_han(c)
        || matches!(c, '\u{3041}'..='\u{30FA}' | '\u{30FC}' | '\u{AC00}'..='\u{D7A3}' | '\u{0E01}'..='\u{0E4E}')
        || matches!(c, '\u{20000}'..='\u{323AF}')
}

fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() && !is_unspaced(c) && (c.is_alphanumeric() || is_combining_mark(c))
}

/// The pieces of `text`, each with its byte offset.
pub fn pieces(text: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let mut start = at;
        while !text.as_bytes().get(start)?.is_ascii_alphanumeric() {
            match text[start..].chars().next()? {
                c if c.is_ascii() => start += 1,
                c if is_unspaced(c) => {
                    at = text[start..].find(|c| !is_unspaced(c)).map_or(text.len(), |length| start + length);
                    return Some((start, Piece::Run(&text[start..at])));
                }
                c if is_letter(c) => break,
                c => start += c.len_utf8(),
            }
        }
        let is_flag = matches!(text.as_bytes()[at..start], [.., b'-', b'-'])
            && !text[..start - 2].ends_with(|c: char| c == '-' || is_letter(c));
        let word_start = if is_flag { start - 2 } else { start };
        at = start + word_length(&text[start..]);
        Some((word_start, Piece::Word(&text[word_start..at])))
    })
}

fn word_length(text: &str) -> usize {
    let mut end = 0;
    loop {
        end += text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
        if text.as_bytes().get(end) == Some(&b' ') {
            return end;
        }
        let rest = &text[end..];
        match rest.as_bytes() {
            [0x80..=0xFF, ..] if rest.starts_with(is_letter) => end += rest.chars().next().map_or(1, char::len_utf8),
            [b'_' | b'-' | b'.', ..] if rest[1..].starts_with(is_letter) => end += 1,
            [b'_', b'_', ..] if rest[2..].starts_with(is_letter) => end += 2,
            [b'+', b'+', ..] if end <= 8 => return end + 2,
            [b'#', ..] if end == 1 => return end + 1,
            _ => return end,
        }
    }
}

/// Lower case, without accents or width.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    let is_accent = |c: &char| matches!(c, '\u{300}'..='\u{36F}');
    text.chars().map(narrow).nfd().filter(|c| !is_accent(c)).flat_map(char::to_lowercase).nfc().collect()
}

/// The one term of a plain word.
pub fn stem(word: &str) -> String {
    let mut term = fold(word);
    if term.len() > 2 && term.bytes().all(|byte| byte.is_ascii_lowercase()) {
        term = Stemmer::create(Algorithm::English).stem(base_form(&term)).into_owned();
    }
    term.truncate(term.floor_char_boundary(LONGEST_TERM));
    term
}

/// Irregular forms, which a stemmer cannot know.
#[rustfmt::skip]
pub fn base_form(word: &str) -> &str {
    match word {
        "began" | "begun" => "begin", "bought" => "buy", "broke" | "broken" => "break", "brought" => "bring",
        "built" => "build", "came" => "come", "caught" => "catch", "children" => "child", "chose" | "chosen" => "choose",
        "drew" | "drawn" => "draw", "drove" | "driven" => "drive", "ate" | "eaten" => "eat", "fell" | "fallen" => "fall",
        "felt" => "feel", "flew" | "flown" => "fly", "forgot" | "forgotten" => "forget", "found" => "find",
        "froze" | "frozen" => "freeze", "gave" | "given" => "give", "got" | "gotten" => "get", "grew" | "grown" => "grow",
        "heard" => "hear", "held" => "hold", "hid" | "hidden" => "hide", "hung" => "hang", "indices" => "index",
        "kept" => "keep", "knew" | "known" => "know", "lost" => "lose", "made" => "make", "meant" => "mean",
        "met" => "meet", "paid" => "pay", "ran" => "run", "rebuilt" => "rebuild", "rewrote" | "rewritten" => "rewrite",
        "said" => "say", "saw" | "seen" => "see", "sent" => "send", "shown" => "show", "slept" => "sleep",
        "sold" => "sell", "spent" => "spend", "spoke" | "spoken" => "speak", "taught" => "teach", "thought" => "think",
        "threw" | "thrown" => "throw", "told" => "tell", "took" | "taken" => "take", "went" | "gone" | "goes" => "go",
        "won" => "win", "wrote" | "written" => "write",
        _ => word,
    }
}

/// The plain words inside a word, each with its byte offset: `getUserById` and `get_user_by_id` have the same four.
pub fn parts(word: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = at + word[at..].find(is_letter)?;
        let mut chars = word[start..].char_indices();
        let mut previous = chars.next()?.1;
        at = word.len();
        for (offset, c) in chars {
            // The `S` of `HTTPServer` starts a word; the `L` of `URLs` does not.
            let ends_acronym =
                || word[start + offset..].chars().skip(1).take(2).filter(|c| c.is_lowercase()).count() == 2;
            if !is_letter(c) || c.is_uppercase() && (!previous.is_uppercase() || ends_acronym()) {
                at = start + offset;
                break;
            }
            previous = c;
        }
        Some((start, &word[start..at]))
    })
}

/// The term for a word as a whole. `userId`, `user_id` and `user-id` share theirs; `--force` and `C++` keep their signs.
pub fn whole(word: &str) -> String {
    let (dashes, name) = word.split_at(if word.starts_with("--") { 2 } else { 0 });
    stem(&format!("{dashes}{}", name.replace(['_', '-'], "")))
}

/// Every term under which a word is found: its parts, and the whole if that differs.
pub fn word_terms(word: &str) -> Vec<String> {
    let mut terms: Vec<String> = parts(word).map(|(_, part)| stem(part)).collect();
    if parts(word).next().is_some_and(|(_, first)| first.len() < word.len()) {
        terms.push(whole(word));
    }
    terms
}

/// A term of a run: two neighbouring characters, or the last one alone. So every character starts one term,
/// and a word is found however a segmenter would have cut the sentence around it.
pub fn run_terms(run: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut ends = run.char_indices().skip(2).map(|(at, _)| at);
    run.char_indices().map(move |(at, _)| (at, &run[at..ends.next().unwrap_or(run.len())]))
}

/// Follows the pieces of a text, and finds the words that stand as one step of a path, such as `db/pool.rs`.
#[derive(Default)]
pub struct PathSteps {
    /// Where the last word was.
    last: std::ops::Range<usize>,
    term: String,
}

impl PathSteps {
    /// Put before the term of a step, which no search for words must find.
    pub const MARK: char = '\u{2}';

    /// The term of the step that ends with the word at `at`, if one does.
    pub fn next(&mut self, text: &str, at: usize, word: &str) -> Option<&str> {
        let folder = std::mem::replace(&mut self.last, at..at + word.len());
        if folder.is_empty() || !matches!(&text.as_bytes()[folder.end..at], b"/" | b"\\" | b"\\\\") {
            return None;
        }
        self.term.clear();
        for (mark, name) in [(Self::MARK, &text[folder]), ('/', word)] {
            self.term.push(mark);
            self.term.push_str(&fold(name));
        }
        self.term.truncate(self.term.floor_char_boundary(2 * LONGEST_TERM));
        Some(&self.term)
    }

    /// The term of the last step in `path`.
    pub fn last_in(path: &str) -> Option<String> {
        let mut steps = Self::default();
        let step = |(at, piece)| {
            if let Piece::Word(word) = piece { steps.next(path, at, word).map(str::to_owned) } else { None }
        };
        pieces(path).filter_map(step).last()
    }
}

/// All the terms of `text`, in order.
pub fn of(text: &str) -> impl Iterator<Item = String> {
    pieces(text).flat_map(|(_, piece)| match piece {
        Piece::Word(word) => word_terms(word),
        Piece::Run(run) => run_terms(run).map(|(_, term)| term.to_owned()).collect(),
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn code_and_every_script_yield_terms() {
        for (text, terms) in [
            ("getUserById", "get user by id getuserbyid"),
            ("HTTPServer URLs", "http server httpserver url"),
            ("src/db/pool.rs.", "src db pool rs pool.rs"),
            ("重跑gen-itgc后", "重跑 跑 gen itgc genitgc 后"),
            ("C++ C# --force a--b", "c c++ c c# forc --force a b"),
            ("Café cafe\u{301} ＡＢＣ Привет", "cafe cafe abc привет"),
            ("migrations chose", "migrat choos"),
        ] {
            assert_eq!(of(text).collect::<Vec<_>>().join(" "), terms);
        }
    }

    #[test]
    fn a_step_of_a_path_has_one_term_however_it_is_written() {
        let step = Some("\u{2}db/pool.rs".to_owned());
        for path in ["src/db/pool.rs", r"C:\app\DB\Pool.rs", r"db\\pool.rs", "看db/pool.rs的", "db/pool.rs/中文"] {
            assert_eq!(PathSteps::last_in(path), step, "{path}");
        }
        assert_eq!(["pool.rs", "db pool.rs", "目录/pool.rs", "db/.env"].map(PathSteps::last_in), [const { None }; 4]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn pieces_are_ordered_slices_of_the_text(text in "([-_.+# aZ9é用]|\\PC){0,40}") {
            let mut end = 0;
            for (at, Piece::Word(piece) | Piece::Run(piece)) in pieces(&text) {
                prop_assert!(at >= end && text[at..].starts_with(piece) && !piece.is_empty());
                prop_assert!(word_terms(piece).iter().all(|term| term.len() <= LONGEST_TERM));
                end = at + piece.len();
            }
        }
    }
}
