//! Makes the stored line: the speaker's own words, without filler or emphasis marks, cut to length.

use super::cues::Cue;
use super::phrase::Phrase;

pub const LONGEST_LINE: usize = 240;

/// The sentence without its opening "ok, so".
pub fn without_filler<'a>(phrase: &Phrase<'a>) -> &'a str {
    let start = phrase.skip(&[Cue::Filler], 0);
    if start < phrase.tokens.len() { phrase.text_from(start) } else { phrase.text() }
}

/// The sentence, from the clause of token `at` on if the words before would push it out of the line.
pub fn around<'a>(phrase: &Phrase<'a>, at: usize) -> &'a str {
    if phrase.text_before(at).chars().count() < LONGEST_LINE / 2 || phrase.text().chars().count() <= LONGEST_LINE {
        return without_filler(phrase);
    }
    phrase.text_from(phrase.clause(at).start.max(at.saturating_sub(12)))
}

/// Two sentences as one text.
pub fn join(first: &str, second: &str) -> String {
    let gap = match first.trim_end_matches('*').chars().next_back() {
        None | Some('。' | '！' | '？' | '：' | '；' | '，') => "",
        Some('.' | '!' | '?' | ':' | ';' | ',') => " ",
        Some(last) if last.is_ascii() && second.is_ascii() => ". ",
        Some(_) => "；",
    };
    format!("{first}{gap}{second}")
}

/// A question and its answer as one text, in which the answer is never the part that is cut.
pub fn answered(question: &str, answer: &str) -> String {
    let room = LONGEST_LINE.saturating_sub(answer.chars().count() + 3).max(LONGEST_LINE / 3);
    format!("{} → {answer}", shorten(question.to_owned(), room))
}

pub fn line(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for (number, part) in text.split_inclusive('`').enumerate() {
        // `**` beside a slash is a glob, not emphasis.
        let as_typed = number % 2 == 1 || part.contains("**/") || part.contains("/**");
        plain.push_str(&if as_typed { part.to_owned() } else { part.replace("**", "") });
    }
    let words: Vec<&str> =
        plain.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty()).collect();
    shorten(words.join(" ").trim_end_matches([',', '，', ':', '：', ';', '；']).to_owned(), LONGEST_LINE)
}

fn shorten(text: String, room: usize) -> String {
    if text.chars().nth(room).is_none() {
        return text;
    }
    let kept: String = text.chars().take(room - 1).collect();
    let end = kept.rfind([' ', '，', '。', '；']).filter(|&end| end > kept.len() * 3 / 4).unwrap_or(kept.len());
    format!("{}…", kept[..end].trim_end_matches([',', ';', ' ']))
}
