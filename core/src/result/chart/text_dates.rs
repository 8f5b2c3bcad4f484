//! Dates that a query has turned into text.

use crate::time::{DAY, days_of};

pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The start of `2024-03`, `2024-03-09`, `2024/03`, `Mar 2024`, `2024-Q1` or `Q1 2024`, in seconds
/// since 1970.
pub(super) fn date(text: &str) -> Option<f64> {
    let number = |part: &str, digits| {
        let is_plain = part.len() == digits && part.bytes().all(|byte| byte.is_ascii_digit());
        part.parse::<i16>().ok().filter(|_| is_plain)
    };
    let named = |part: &str| match part.strip_prefix('Q') {
        Some(quarter) => Some(3 * number(quarter, 1)? - 2),
        None => Some(position_among(&MONTHS, part)? as i16 + 1),
    };
    let (year, month, day) = match text.split(['-', '/', ' ']).collect::<Vec<_>>()[..] {
        [month, year] if number(year, 4).is_some() => (year, named(month)?, 1),
        [year, month] => (year, number(month, 2).or_else(|| named(month))?, 1),
        [year, month, day] => (year, number(month, 2)?, number(day, 2)?),
        _ => return None,
    };
    let days = days_of(number(year, 4)?.into(), month as i8, day as i8)?;
    Some((days * DAY) as f64)
}

/// The number of a month or a weekday, by its English name or the first three letters of that.
pub(super) fn calendar_name(text: &str) -> Option<f64> {
    let position = position_among(&MONTHS, text).or_else(|| position_among(&WEEKDAYS, text));
    position.map(|position| position as f64)
}

fn position_among(names: &[&str], text: &str) -> Option<usize> {
    names
        .iter()
        .position(|name| text.eq_ignore_ascii_case(name) || text.eq_ignore_ascii_case(&name[..3]))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_period_has_one_start_however_it_is_spelled() {
        for text in
            ["2024-04", "2024/04/01", "Apr 2024", "april-2024", "2024 Apr", "2024-Q2", "Q2 2024"]
        {
            assert_eq!(super::date(text), Some(1_711_929_600.0), "{text}");
        }
        for text in ["Q5 2024", "2024-Q0", "04-2024", "Apr 24", "Room 2024"] {
            assert_eq!(super::date(text), None, "{text}");
        }
    }
}
