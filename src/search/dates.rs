//! Dates named in a query, in English or Chinese. They steer the ranking and exclude nothing.

use std::ops::Range;

use jiff::civil::Date;
use jiff::{Span, ToSpan};

use crate::time::{self, DAY_MS};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    first: Date,
    /// The day after its last.
    end: Date,
    /// No year was named, so it is the same days of any year.
    is_yearly: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Unit {
    Day,
    Week,
    Month,
    Year,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Token<'a> {
    Number(i32),
    Word(&'a str),
}

#[rustfmt::skip]
const MONTHS: [&str; 12] = [
    "january", "february", "march", "april", "may", "june", "july", "august", "september", "october", "november", "december",
];
const NUMBER_WORDS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
const CHINESE_DIGITS: &str = "一二三四五六七八九";
#[rustfmt::skip]
const CHINESE_RELATIVE: &[(&str, Unit, i32)] = &[
    ("今天", Unit::Day, 0), ("昨天", Unit::Day, 1), ("昨晚", Unit::Day, 1), ("前天", Unit::Day, 2),
    ("上上周", Unit::Week, 2), ("上周", Unit::Week, 1), ("上个星期", Unit::Week, 1), ("上星期", Unit::Week, 1),
    ("上礼拜", Unit::Week, 1), ("本周", Unit::Week, 0), ("这周", Unit::Week, 0), ("这个星期", Unit::Week, 0),
    ("上个月", Unit::Month, 1), ("上月", Unit::Month, 1), ("这个月", Unit::Month, 0), ("本月", Unit::Month, 0),
    ("去年", Unit::Year, 1), ("前年", Unit::Year, 2), ("今年", Unit::Year, 0),
];

impl Period {
    fn starting(first: Date, length: Span) -> Option<Self> {
        Some(Self { first, end: first.checked_add(length).ok()?, is_yearly: false })
    }

    fn named(year: Option<i32>, month: i32, day: Option<i32>) -> Option<Self> {
        // A leap year stands in for any year.
        let first =
            Date::new(year.unwrap_or(2000).try_into().ok()?, month.try_into().ok()?, day.unwrap_or(1).try_into().ok()?);
        let period = Self::starting(first.ok()?, if day.is_some() { 1.day() } else { 1.month() })?;
        Some(Self { is_yearly: year.is_none(), ..period })
    }

    /// The calendar day, week, month or year that was `back` before today's.
    fn ago(today: Date, unit: Unit, back: i32) -> Option<Self> {
        let (current, length) = match unit {
            Unit::Day => (today, 1.day()),
            Unit::Week => (today.checked_sub(today.weekday().to_monday_zero_offset().days()).ok()?, 1.week()),
            Unit::Month => (today.first_of_month(), 1.month()),
            Unit::Year => (today.first_of_year(), 1.year()),
        };
        Self::starting(current.checked_sub(length.checked_mul(back.into()).ok()?).ok()?, length)
    }

    /// 1 for a conversation during the period, falling towards 0 with distance; more slowly after it, since people
    /// talk about a thing once it has happened.
    pub fn closeness(&self, first_ms: i64, last_ms: i64) -> f32 {
        let years_on = if self.is_yearly { time::date_of(first_ms).year() - self.first.year() } else { 0 };
        let shifted = |date: Date| time::start_of(date.checked_add(years_on.years()).unwrap_or(date));
        let (start, end) = (shifted(self.first), shifted(self.end));
        let (before, after) = ((start - last_ms).max(0), (first_ms - end).max(0));
        let distance = (3 * before + after) as f32 / DAY_MS as f32;
        if distance == 0.0 { 1.0 } else { 0.8 * (-distance / 7.0).exp() }
    }
}

/// The first period that `text` names, and where.
pub fn find(text: &str, now_ms: i64) -> Option<(Period, Range<usize>)> {
    let lower = text.to_ascii_lowercase();
    let (spans, tokens): (Vec<Range<usize>>, Vec<Token>) = tokenize(&lower).into_iter().unzip();
    let today = time::date_of(now_ms);
    (0..tokens.len()).find_map(|at| {
        let (period, length) = read(&tokens[at..], today)?;
        Some((period, spans[at].start..spans[at + length - 1].end))
    })
}

fn read(tokens: &[Token], today: Date) -> Option<(Period, usize)> {
    use Token::{Number, Word};
    let month = |word: &str| {
        let is_name = |name: &&str| *name == word || (3..=4).contains(&word.len()) && name.starts_with(word);
        MONTHS.iter().position(is_name).map(|index| index as i32 + 1)
    };
    let unit = |word: &str| match word.trim_end_matches('s') {
        "day" | "night" | "天" => Some(Unit::Day),
        "week" | "weekend" | "周" | "星期" => Some(Unit::Week),
        "month" | "个月" => Some(Unit::Month),
        "year" | "年" => Some(Unit::Year),
        _ => None,
    };
    let count = |token: &Token| match token {
        Number(count) => Some(*count).filter(|count| *count < 1000),
        Word("a") => Some(1),
        Word(word) => NUMBER_WORDS.iter().position(|name| name == word).map(|index| index as i32 + 1),
    };
    let named = |year, month, day, length| Some((Period::named(year, month, day)?, length));
    let ago = |unit, back, length| Some((Period::ago(today, unit, back)?, length));
    let year_of = |number| Period::starting(Date::new(number as i16, 1, 1).ok()?, 1.year());
    let relative = |word: &str| CHINESE_RELATIVE.iter().find(|(name, ..)| *name == word);
    match *tokens {
        [Number(year @ 1990..=2099), Word("-" | "年"), Number(month), Word("-" | "月"), Number(day), ..] => {
            named(Some(year), month, Some(day), if tokens.get(5) == Some(&Word("日")) { 6 } else { 5 })
        }
        [Number(year @ 1990..=2099), Word("年"), Number(month), Word("月"), ..] => named(Some(year), month, None, 4),
        [Word(word), Number(month), Word("月"), ..] if let Some(&(_, Unit::Year, back)) = relative(word) => {
            named(Some(i32::from(today.year()) - back), month, None, 3)
        }
        [Number(month), Word("月"), Number(day), Word("日"), ..] => named(None, month, Some(day), 4),
        [Number(month), Word("月"), ..] => named(None, month, None, 2),
        [back, Word(word), Word("ago" | "前"), ..] if let Some(unit) = unit(word) => ago(unit, count(&back)?, 3),
        [Number(year @ 1990..=2099), Word("年"), ..] | [Word("in" | "during"), Number(year @ 1990..=2099), ..]
            if tokens.get(2) != Some(&Word("-")) =>
        {
            Some((year_of(year)?, 2))
        }
        [Number(day @ 1..=31), Word(word), Number(year @ 1990..=2099), ..]
        | [Word(word), Number(day @ 1..=31), Number(year @ 1990..=2099), ..] => {
            named(Some(year), month(word)?, Some(day), 3)
        }
        [Word(word), Number(year @ 1990..=2099), ..] if let Some(month) = month(word) => {
            named(Some(year), month, None, 2)
        }
        [Number(day @ 1..=31), Word(word), ..] | [Word(word), Number(day @ 1..=31), ..]
            if let Some(month) = month(word) =>
        {
            named(None, month, Some(day), 2)
        }
        // A month's name alone may be a verb or a person.
        [
            Word("in" | "during" | "last" | "this" | "early" | "late" | "mid" | "from" | "since" | "around"),
            Word(word),
            ..,
        ] if let Some(month) = month(word).filter(|_| !matches!(tokens.get(2), Some(Number(_)))) => {
            named(None, month, None, 2)
        }
        [Word(which @ ("last" | "past" | "this")), Word(word), ..] if let Some(unit) = unit(word) => {
            let is_part_of_a_date =
                tokens[2..].iter().take(2).any(|next| matches!(next, Word(word) if month(word).is_some()));
            ago(unit, i32::from(which != "this"), 2).filter(|_| !is_part_of_a_date)
        }
        [Word("today"), ..] => ago(Unit::Day, 0, 1),
        [Word("yesterday"), ..] => ago(Unit::Day, 1, 1),
        [Word(word), ..] => relative(word).and_then(|&(_, unit, back)| ago(unit, back, 1)),
        _ => None,
    }
}

/// Numbers in either script, English words, and the Chinese words that dates are made of.
fn tokenize(text: &str) -> Vec<(Range<usize>, Token<'_>)> {
    let (mut tokens, mut at) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let run = |belongs: &dyn Fn(char) -> bool| &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        let mut known = CHINESE_RELATIVE.iter().map(|(name, ..)| *name).chain(["个月", "星期"]);
        let (length, token) = if first.is_ascii_alphanumeric() {
            let word = run(&|c| c.is_ascii_alphanumeric());
            let digits = ["st", "nd", "rd", "th"].iter().find_map(|end| word.strip_suffix(end)).unwrap_or(word);
            (word.len(), Some(digits.parse().map_or(Token::Word(word), Token::Number)).filter(|_| word != "of"))
        } else if let Some(word) = known.find(|word| rest.starts_with(word)) {
            (word.len(), Some(Token::Word(word)))
        } else if let Some(numeral) =
            Some(run(&|c| CHINESE_DIGITS.contains(c) || "两十".contains(c))).filter(|it| !it.is_empty())
        {
            (numeral.len(), Some(Token::Number(chinese_number(numeral))))
        } else {
            let word = match first {
                '/' | '-' => Some("-").filter(|_| matches!(tokens.last(), Some((_, Token::Number(_))))),
                '号' => Some("日"),
                _ => Some(&rest[..first.len_utf8()]).filter(|_| first.is_alphabetic()),
            };
            (first.len_utf8(), word.map(Token::Word))
        };
        tokens.extend(token.map(|token| (at..at + length, token)));
        at += length;
    }
    tokens
}

fn chinese_number(numeral: &str) -> i32 {
    numeral.chars().take(3).fold(0, |sum, c| match c {
        '十' => sum.max(1) * 10,
        _ => sum + CHINESE_DIGITS.chars().position(|digit| digit == c).map_or(2, |index| index as i32 + 1),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn periods_are_read_in_both_languages() {
        let wednesday = time::parse_ms("2026-03-18T10:00:00Z").unwrap();
        for (text, expected) in [
            ("what broke last week", "2026-03-09..2026-03-16"),
            ("上周讨论的缓存", "2026-03-09..2026-03-16"),
            ("the plan of 3rd of May, 2025", "2025-05-03..2025-05-04"),
            ("on Oct 13, 2023", "2023-10-13..2023-10-14"),
            ("the last week of August 2023", "2023-08-01..2023-09-01"),
            ("in 2025-12-24", "2025-12-24..2025-12-25"),
            ("in March", "2000-03-01..2000-04-01"),
            ("去年十二月的迁移", "2025-12-01..2026-01-01"),
            ("2025年3月5日", "2025-03-05..2025-03-06"),
            ("三天前", "2026-03-15..2026-03-16"),
            ("two months ago", "2026-01-01..2026-02-01"),
        ] {
            let (period, _) = find(text, wednesday).unwrap_or_else(|| panic!("{text}"));
            assert_eq!(format!("{}..{}", period.first, period.end), expected, "{text}");
        }
        assert_eq!(find("it may march on port 2024", wednesday), None);
    }
}
