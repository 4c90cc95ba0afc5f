//! Tells when two lines say the same. Only words that carry nothing are dropped, and order is kept, so a negation,
//! another subject or "X over Y" turned round never folds. It needs no set-up and stops at the first difference, since
//! the brief compares many pairs on a cold start.

use crate::text::is_han;

/// Ways of opening a decision, dropped from the start only. A longer one comes before its own beginning.
#[rustfmt::skip]
const LEAD_INS: &[&str] = &[
    "ok", "okay", "so", "and", "also", "then", "yes", "yeah", "alright", "actually", "final", "decision", "we", "i",
    "weve", "ive", "well", "ill", "were", "im", "have", "are", "will", "should", "decided on", "decided", "agreed",
    "going to", "gonna", "to", "lets", "let us", "from now on", "going forward", "好的", "好", "那么", "那", "嗯", "所以",
    "我们", "咱们", "我", "最终", "最后", "已经", "决定", "确定", "结论", "以后", "今后", "就", "还是", "请",
];
const FILLERS: &[&str] = &["the", "a", "an", "please", "just", "really", "吧", "了", "啊", "呀", "哦", "啦"];
/// Each word, and the other spellings that count as it.
const SYNONYMS: &[(&str, &[&str])] = &[
    ("use", &["go with", "going with", "went with", "using", "adopt", "chose", "choose"]),
    ("not", &["do not", "dont", "wont", "not to"]),
    ("用", &["采用", "使用", "选用", "选择"]),
    ("不", &["不要", "别"]),
];
/// Dropped as well by [`near_duplicates`].
const SLIGHT: &[&str] = &["use", "for", "as", "our", "my", "is", "are", "be", "here", "用", "的", "来", "做"];

/// Equal for restatements that differ only in case, punctuation, spacing, filler or lead-in.
pub fn fold_key(text: &str) -> String {
    let mut key = String::with_capacity(text.len());
    for word in essence(text) {
        key.extend(letters(word).chain([' ']));
    }
    if key.pop().is_some() { key } else { text.trim().to_lowercase() }
}

/// Like equal [`fold_key`]s, but small words may differ too. Lines that differ in a name or number are never near.
pub fn near_duplicates(a: &str, b: &str) -> bool {
    if !Ending::of(a).may_match(Ending::of(b)) {
        return false;
    }
    let gist = |text| essence(text).filter(|word| !is_among(word, SLIGHT));
    let (mut ours, mut theirs) = (gist(a), gist(b));
    let mut shared = false;
    loop {
        match (ours.next(), theirs.next()) {
            (Some(our), Some(their)) if letters(our).eq(letters(their)) => shared = true,
            (None, None) => return shared || fold_key(a) == fold_key(b),
            _ => return false,
        }
    }
}

/// Tells most lines that are not [`near_duplicates`] apart, with no need to read their lead-ins.
#[derive(Clone, Copy)]
pub struct Ending(Option<char>);

impl Ending {
    pub fn of(text: &str) -> Self {
        Self(last_firm_letter(text))
    }

    pub fn may_match(self, other: Self) -> bool {
        self.0.zip(other.0).is_none_or(|(ours, theirs)| ours == theirs)
    }
}

/// The last letter, unless it may belong to a word that folding drops or respells.
fn last_firm_letter(text: &str) -> Option<char> {
    let text = text.trim_end_matches(|letter: char| !letter.is_alphanumeric());
    let last = text.chars().next_back().filter(|&last| last.is_ascii() || is_han(last))?;
    let word = &text.as_bytes()[text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric()).len()..];
    let word = if word.is_empty() { &text.as_bytes()[text.len() - last.len_utf8()..] } else { word };
    let mut loose = FILLERS.iter().chain(SLIGHT).chain(SYNONYMS.iter().flat_map(|(_, spellings)| *spellings));
    let ends_in_word = |loose: &&str| {
        loose.len().checked_sub(word.len()).is_some_and(|at| loose.as_bytes()[at..].eq_ignore_ascii_case(word))
    };
    (!loose.any(ends_in_word)).then(|| last.to_ascii_lowercase())
}

/// The words that count.
fn essence(text: &str) -> impl Iterator<Item = &str> {
    let mut words = Words(text);
    while let Some(rest) = words.after_any(LEAD_INS).or_else(|| words.after_any(FILLERS)) {
        words = rest;
    }
    let counted = std::iter::from_fn(move || {
        let synonym = SYNONYMS.iter().find_map(|(word, spellings)| Some((*word, words.after_any(spellings)?)));
        synonym.inspect(|(_, rest)| words = *rest).map(|(word, _)| word).or_else(|| words.next())
    });
    counted.filter(|word| !is_among(word, FILLERS))
}

fn is_among(word: &str, list: &[&str]) -> bool {
    // A capital A is a name, as in "team A".
    word != "A" && list.iter().any(|listed| listed.eq_ignore_ascii_case(word))
}

fn letters(word: &str) -> impl Iterator<Item = char> {
    word.chars().filter(|letter| !matches!(letter, '\'' | '’')).flat_map(char::to_lowercase)
}

/// The words and single Han characters of a text. Signs that tell names and values apart stay: C and C++, 1.5 and 15,
/// `<` and `>`, 5 and 5%, `user_id` and `user-id`.
#[derive(Clone, Copy)]
struct Words<'a>(&'a str);

impl Words<'_> {
    /// What follows the first of the phrases that comes next.
    fn after_any(mut self, phrases: &[&str]) -> Option<Self> {
        self.0 = &self.0[self.next_start()?..];
        let initial = self.0.as_bytes()[0].to_ascii_lowercase();
        let (first, rest) =
            phrases.iter().any(|phrase| phrase.as_bytes()[0] == initial).then(|| (self.next(), self))?;
        let lead = first?.chars().next()?.to_ascii_lowercase();
        phrases.iter().filter(|phrase| phrase.starts_with(lead)).find_map(|phrase| {
            let (mut ours, mut rest) = (Words(phrase), rest);
            let same = |our: &str, their: Option<&str>| their.is_some_and(|their| our.chars().eq(letters(their)));
            (same(ours.next()?, first) && ours.all(|our| same(our, rest.next()))).then_some(rest)
        })
    }

    fn next_start(&self) -> Option<usize> {
        let opens = |&(at, letter): &(usize, char)| {
            letter.is_alphanumeric() || self.is_operator(at, letter) || self.is_in_number(at, letter)
        };
        self.0.char_indices().find(opens).map(|(at, _)| at)
    }

    fn is_operator(&self, at: usize, letter: char) -> bool {
        matches!(letter, '<' | '>' | '=' | '≤' | '≥' | '≠' | '%' | '$' | '€' | '£' | '¥')
            || (letter == '!' && self.0[at..].starts_with("!="))
    }

    fn is_in_number(&self, at: usize, letter: char) -> bool {
        matches!(letter, '.' | '-') && self.0[at + 1..].starts_with(|c: char| c.is_ascii_digit())
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        self.0 = &self.0[self.next_start()?..];
        let mut letters = self.0.char_indices();
        let first = letters.next()?.1;
        let alone = is_han(first) || self.is_operator(0, first);
        let continues = |at: usize, letter: char| {
            (!is_han(letter) && letter.is_alphanumeric())
                || matches!(letter, '+' | '#' | '\'' | '’')
                || self.is_in_number(at, letter)
                || (matches!(letter, '_' | '-' | '.' | '/')
                    && self.0[at + 1..].starts_with(|c: char| c.is_ascii_lowercase()))
        };
        let end = letters.find(|&(at, letter)| alone || !continues(at, letter)).map_or(self.0.len(), |(at, _)| at);
        let (word, rest) = self.0.split_at(end);
        self.0 = rest;
        Some(word)
    }
}
