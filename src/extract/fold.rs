//! Tells when two lines say the same. Only words that carry nothing are dropped, and order is kept, so a negation,
//! another subject or "X over Y" turned round never folds. Needs no set-up, since the brief calls it on a cold start.

use super::token::is_han;

/// Ways of opening a decision, dropped from the start only. A longer one comes before its own beginning.
const LEAD_INS: &[&str] = &[
    "ok",
    "okay",
    "so",
    "and",
    "also",
    "then",
    "yes",
    "yeah",
    "alright",
    "actually",
    "final",
    "decision",
    "we",
    "i",
    "weve",
    "ive",
    "well",
    "ill",
    "were",
    "im",
    "have",
    "are",
    "will",
    "should",
    "decided on",
    "decided",
    "agreed",
    "going to",
    "gonna",
    "to",
    "lets",
    "let us",
    "from now on",
    "going forward",
    "好的",
    "好",
    "那么",
    "那",
    "嗯",
    "所以",
    "我们",
    "咱们",
    "我",
    "最终",
    "最后",
    "已经",
    "决定",
    "确定",
    "结论",
    "以后",
    "今后",
    "就",
    "还是",
    "请",
];
const FILLERS: &[&str] = &["the", "an", "please", "just", "really", "吧", "了", "啊", "呀", "哦", "啦"];
/// Each spelling and the word that it counts as.
const SYNONYMS: &[(&str, &str)] = &[
    ("go with", "use"),
    ("going with", "use"),
    ("went with", "use"),
    ("using", "use"),
    ("adopt", "use"),
    ("chose", "use"),
    ("choose", "use"),
    ("do not", "not"),
    ("dont", "not"),
    ("wont", "not"),
    ("not to", "not"),
    ("采用", "用"),
    ("使用", "用"),
    ("选用", "用"),
    ("选择", "用"),
    ("不要", "不"),
    ("别用", "不用"),
];
/// Dropped as well by [`near_duplicates`].
const SLIGHT: &[&str] = &[
    "use", "for", "as", "our", "my", "is", "are", "be", "always", "here", "用", "的", "来", "做", "都", "统一", "一律",
    "作为",
];
const REASONS: &[&str] = &["because", "since", "因为"];

/// Equal for restatements that differ only in case, punctuation, spacing, filler or lead-in.
pub fn fold_key(text: &str) -> String {
    essence(text).trim_end().to_owned()
}

/// Like equal [`fold_key`]s, but small words may differ too, and one side may add a reason.
pub fn near_duplicates(a: &str, b: &str) -> bool {
    let (a, b) = (essence(a), essence(b));
    gist(&a).eq(gist(&b)) && (a == b || gist(&a).next().is_some())
}

fn gist(essence: &str) -> impl Iterator<Item = &str> {
    let mut rest = essence;
    let mut opening = true;
    std::iter::from_fn(move || {
        while let Some(after) = strip_any(rest, SLIGHT) {
            rest = after;
        }
        let (word, after) = rest.split_once(' ').filter(|_| opening || strip_any(rest, REASONS).is_none())?;
        (rest, opening) = (after, false);
        Some(word)
    })
}

/// The words that count, each followed by a space.
fn essence(text: &str) -> String {
    let words = words(text);
    let mut rest = words.as_str();
    while let Some(after) = strip_any(rest, LEAD_INS).or_else(|| strip_any(rest, FILLERS)) {
        rest = after;
    }
    let mut kept = String::with_capacity(rest.len());
    while let Some((word, after)) = rest.split_once(' ') {
        let synonym = SYNONYMS.iter().find_map(|(spelling, word)| Some((*word, strip(rest, spelling)?)));
        let (word, after) = synonym.unwrap_or((word, after));
        // A last "a" is a name: "plan A".
        if !FILLERS.contains(&word)
            && (word != "a" || after.is_empty() || kept.ends_with("plan ") || kept.ends_with("option "))
        {
            kept.push_str(&self::words(word));
        }
        rest = after;
    }
    if kept.is_empty() { words } else { kept }
}

fn strip_any<'a>(words: &'a str, phrases: &[&str]) -> Option<&'a str> {
    let first = words.as_bytes().first()?;
    phrases.iter().filter(|phrase| phrase.as_bytes()[0] == *first).find_map(|phrase| strip(words, phrase))
}

fn strip<'a>(words: &'a str, phrase: &str) -> Option<&'a str> {
    if phrase.as_bytes()[0].is_ascii() {
        return words.strip_prefix(phrase)?.strip_prefix(' ');
    }
    phrase.chars().try_fold(words, |rest, letter| rest.strip_prefix(letter)?.strip_prefix(' '))
}

/// Lower-case words and single Han characters, each followed by a space. Signs that tell names and values apart stay:
/// C and C++, 1.5 and 15, `<` and `>`.
fn words(text: &str) -> String {
    let mut words = String::with_capacity(text.len() + text.len() / 2);
    let close = |words: &mut String| {
        if !words.is_empty() && !words.ends_with(' ') {
            words.push(' ');
        }
    };
    let mut letters = text.chars().peekable();
    while let Some(letter) = letters.next() {
        let next = letters.peek().copied().unwrap_or(' ');
        let numeric = matches!(letter, '.' | '-') && next.is_ascii_digit() && !words.ends_with(char::is_alphabetic);
        if is_han(letter) || matches!(letter, '<' | '>' | '=' | '≤' | '≥') || (letter == '!' && next == '=') {
            close(&mut words);
            words.extend([letter, ' ']);
        } else if letter.is_alphanumeric() || matches!(letter, '+' | '#') || numeric {
            words.extend(letter.to_lowercase());
        } else if !matches!(letter, '\'' | '’') {
            close(&mut words);
        }
    }
    close(&mut words);
    words
}
