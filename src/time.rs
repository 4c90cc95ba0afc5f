//! Times as the library stores them: UTC ISO strings with milliseconds, which compare as text.

use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use crate::{Error, Result};

pub const DAY_MS: i64 = 86_400_000;

pub fn now_ms() -> i64 {
    Timestamp::now().as_millisecond()
}

pub fn now() -> String {
    iso(now_ms())
}

pub fn iso(ms: i64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(ms).unwrap_or_default())
}

pub fn date_of(ms: i64) -> Date {
    TimeZone::UTC.to_datetime(Timestamp::from_millisecond(ms).unwrap_or_default()).date()
}

pub fn start_of(date: Date) -> i64 {
    TimeZone::UTC.to_timestamp(date.into()).map_or(0, |time| time.as_millisecond())
}

/// Epoch milliseconds of an ISO time; one without an offset is UTC.
pub fn parse_ms(text: &str) -> Option<i64> {
    let time =
        (text.parse::<Timestamp>().ok()).or_else(|| TimeZone::UTC.to_timestamp(text.parse::<DateTime>().ok()?).ok())?;
    Some(time.as_millisecond())
}

/// The first and last instant of a period that a person typed: a time, a day, a month, or `7d` for that long ago.
pub fn period(text: &str) -> Result<(String, String)> {
    let (first, last) = period_ms(text.trim()).ok_or_else(|| {
        Error::BadInput(format!("`{text}` is not a date; write it as 2026-03-05, 2026-03-05T14:00:00Z or 7d"))
    })?;
    Ok((iso(first), iso(last)))
}

fn period_ms(text: &str) -> Option<(i64, i64)> {
    if let Some(days) = text.strip_suffix(['d', 'D']).and_then(|days| days.parse::<u16>().ok()) {
        let then = now_ms() - i64::from(days) * DAY_MS;
        return Some((then, then));
    }
    if text.contains(':') {
        return parse_ms(&text.replace('/', "-")).map(|ms| (ms, ms));
    }
    let parts: Vec<&str> = text.split(['-', '/', '.', '年', '月', '日']).filter(|part| !part.is_empty()).collect();
    let first_of = |year: &str, month: &str, day: &str| {
        Date::new(year.parse().ok().filter(|_| year.len() == 4)?, month.parse().ok()?, day.parse().ok()?).ok()
    };
    let (first, length) = match parts[..] {
        [year, month, day] => (first_of(year, month, day)?, 1.day()),
        [year, month] => (first_of(year, month, "1")?, 1.month()),
        [compact] if compact.len() == 8 => (compact.parse().ok()?, 1.day()),
        _ => return None,
    };
    Some((start_of(first), start_of(first.checked_add(length).ok()?) - 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_day_is_read_whole_however_it_is_spelled() {
        for spelling in ["2026-03-05", "2026/3/5", " 2026.03.05 ", "2026年3月5日", "20260305"] {
            let expected = ("2026-03-05T00:00:00.000Z".into(), "2026-03-05T23:59:59.999Z".into());
            assert_eq!(period(spelling).unwrap(), expected, "{spelling}");
        }
    }

    #[test]
    fn offsets_become_utc_and_ambiguous_dates_are_refused() {
        assert_eq!(period("2026-03-05T08:00:00+08:00").unwrap().0, "2026-03-05T00:00:00.000Z");
        assert!(period("01/02/2026").is_err());
    }
}
