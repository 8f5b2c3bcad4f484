//! How long an interval is, from any engine's spelling of it.

use crate::{
    data::parse::fraction_picos,
    time::{self, PICOS},
};

const SECOND: i128 = 1_000_000_000;
const MINUTE: i128 = time::MINUTE as i128 * SECOND;
const HOUR: i128 = time::HOUR as i128 * SECOND;
const DAY: i128 = time::DAY as i128 * SECOND;
/// BigQuery and DuckDB both compare intervals as if every month had 30 days.
const MONTH: i128 = 30 * DAY;

/// The length in nanoseconds, unless the text is no interval.
pub(crate) fn interval_length(text: &str) -> Option<i128> {
    interval_parts(text).map(|(months, days, nanos)| months * MONTH + days * DAY + nanos)
}

/// The months, days and nanoseconds, unless the text is no interval.
pub(crate) fn interval_parts(text: &str) -> Option<(i128, i128, i128)> {
    let words: Vec<&str> = text.split_whitespace().take(16).collect();
    // In `-003 04:05:06.789` one sign serves for both parts.
    if let [days, time] = words[..]
        && time.contains(':')
        && !time.starts_with(['-', '+'])
    {
        let (sign, days) = signed(days);
        return Some((0, sign * whole(days)?, sign * clock(time)?));
    }
    let mut words = words.into_iter().peekable();
    words.peek()?;
    let mut months = 0;
    let mut days = 0;
    let mut nanos = 0;
    while let Some((sign, word)) = words.next().map(signed) {
        let unit = words.next_if(|next| next.starts_with(char::is_alphabetic));
        let (count, unit) = match (unit, word.split_once('-')) {
            (Some(unit), _) => (whole(word)?, unit_length(unit)?),
            (None, Some((years, months))) => (whole(years)? * 12 + whole(months)?, MONTH),
            (None, None) if word.contains(':') => (clock(word)?, 1),
            (None, None) => (whole(word)?, DAY),
        };
        match unit {
            MONTH.. => months += sign * count * (unit / MONTH),
            DAY.. => days += sign * count * (unit / DAY),
            _ => nanos += sign * count * unit,
        }
    }
    Some((months, days, nanos))
}

fn signed(word: &str) -> (i128, &str) {
    word.strip_prefix('-').map_or((1, word), |rest| (-1, rest))
}

fn whole(digits: &str) -> Option<i128> {
    digits.parse::<u64>().ok().map(i128::from)
}

fn unit_length(unit: &str) -> Option<i128> {
    Some(match unit.to_ascii_lowercase().trim_end_matches('s') {
        "year" => 12 * MONTH,
        "month" | "mon" => MONTH,
        "week" => 7 * DAY,
        "day" => DAY,
        "hour" => HOUR,
        "minute" => MINUTE,
        "second" => SECOND,
        _ => return None,
    })
}

fn clock(text: &str) -> Option<i128> {
    let picos = clock_length(text)?;
    let nano = PICOS / SECOND;
    (picos % nano == 0).then_some(picos / nano)
}

/// The picoseconds in `H`, `H:MM`, `H:MM:SS` or `H:MM:SS.fraction`, with any count of hours.
pub(crate) fn clock_length(text: &str) -> Option<i128> {
    let digits = |text: &str| whole(text).filter(|_| !text.starts_with('+'));
    let sixtieths = |text| digits(text).filter(|count| *count < 60);
    let mut parts = text.splitn(3, ':');
    let [hours, minutes, seconds] = [(); 3].map(|()| parts.next().unwrap_or("0"));
    let (seconds, fraction) = seconds.split_once('.').unwrap_or((seconds, "0"));
    if fraction.is_empty() {
        return None;
    }
    let seconds = (digits(hours)? * 60 + sixtieths(minutes)?) * 60 + sixtieths(seconds)?;
    Some(seconds * PICOS + i128::from(fraction_picos(fraction.as_bytes())?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_each_engines_spelling() {
        let time = 4 * HOUR + 5 * MINUTE + 6 * SECOND + SECOND / 2;
        for (text, length) in [
            ("-1-2 3 -4:5:6.5", Some(-14 * MONTH + 3 * DAY - time)),
            ("+001-02", Some(14 * MONTH)),
            ("-000 04:05:06.500", Some(-time)),
            ("-003 04:05:06.500", Some(-3 * DAY - time)),
            ("1 year 2 months -3 days 04:05:06.5", Some(14 * MONTH - 3 * DAY + time)),
            ("-04:05:06.5", Some(-time)),
            ("1 day", Some(DAY)),
            ("", None),
            ("soon", None),
            ("1:30.5", None),
        ] {
            assert_eq!(interval_length(text), length, "{text}");
        }
    }
}
