//! Reading the citations in an answer. A number that names no source is never shown as if it did.

use std::fmt;

const LONGEST_MARK: usize = 60;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    Text(String),
    /// The number of a source, from 1.
    Citation(usize),
    FalseCitation,
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Text(text) => formatter.write_str(text),
            Self::Citation(number) => write!(formatter, "[{number}]"),
            Self::FalseCitation => formatter.write_str("[?]"),
        }
    }
}

/// Cuts `answer` at its citations, of which only those from 1 to `sources` are true.
pub fn check(answer: &str, sources: usize) -> Vec<Part> {
    let (mut parts, mut done, mut is_code) = (Vec::new(), 0, false);
    let last_backtick = answer.rfind('`');
    for (at, c) in answer.char_indices() {
        // A backtick that nothing closes opens no code.
        is_code ^= c == '`' && (is_code || Some(at) != last_backtick);
        if is_code || !matches!(c, '[' | '【') {
            continue;
        }
        let inside = &answer[at + c.len_utf8()..];
        let Some((numbers, length)) = mark(&inside[..inside.floor_char_boundary(LONGEST_MARK)]) else { continue };
        let is_subscript = numbers == [0] && answer[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
        if !is_subscript {
            parts.extend((done < at).then(|| Part::Text(answer[done..at].into())));
            let part = |n| if (1..=sources).contains(&n) { Part::Citation(n) } else { Part::FalseCitation };
            parts.extend(numbers.into_iter().map(part));
            done = at + c.len_utf8() + length;
        }
    }
    parts.extend((done < answer.len()).then(|| Part::Text(answer[done..].into())));
    parts
}

/// The numbers in `1]`, `1, 3]` or `1-3]` at the start of `text`, and its length. A year is not a citation.
fn mark(text: &str) -> Option<(Vec<usize>, usize)> {
    let (end, bracket) = text.char_indices().find(|(_, c)| matches!(c, ']' | '】'))?;
    let number = |digits: &str| digits.trim().parse::<usize>().ok().filter(|number| *number < 1000);
    let mut numbers = Vec::new();
    for entry in text[..end].split([',', '，', '、', ';']) {
        let (first, last) = entry.split_once(['-', '–']).unwrap_or((entry, entry));
        let (first, last) = (number(first)?, number(last)?);
        let range = Some(first..=last).filter(|range| !range.is_empty())?;
        numbers.extend(range.take(super::MOST_SOURCES + 1));
    }
    Some((numbers, end + bracket.len_utf8()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn checked(answer: &str) -> String {
        check(answer, 3).iter().map(Part::to_string).collect()
    }

    #[test]
    fn every_spelling_of_a_citation_is_checked() {
        assert_eq!(checked("Redis[1], then [2, 7] and [2-4]【3】[0]."), "Redis[1], then [2][?] and [2][3][?][3][?].");
        assert_eq!(checked("a stray ` hides nothing [9]"), "a stray ` hides nothing [?]");
    }

    #[test]
    fn code_and_dates_are_not_citations() {
        let answer = "`rows[7]` and rows[0] in [2026], [12-05] and [redacted]";
        assert_eq!(check(answer, 3), [Part::Text(answer.into())]);
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn no_answer_cites_what_it_was_not_given(answer in "[\\[\\]【】0-9,`a中 -]{0,40}") {
            let parts = check(&answer, 3);
            assert!(parts.iter().all(|part| !matches!(part, Part::Citation(0 | 4..))));
            let is_prose = |c: &char| matches!(c, 'a' | '中' | '`');
            assert!(answer.chars().filter(is_prose).eq(checked(&answer).chars().filter(is_prose)));
        }
    }
}
