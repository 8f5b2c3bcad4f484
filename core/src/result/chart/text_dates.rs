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

/// The start of `2024-03`, `2024-03-09` or `2024/03`, in seconds since 1970.
pub(super) fn iso_date(text: &str) -> Option<f64> {
    let number = |part: &str, digits| {
        let is_plain = part.len() == digits && part.bytes().all(|byte| byte.is_ascii_digit());
        part.parse::<i16>().ok().filter(|_| is_plain)
    };
    let (year, month, day) = match text.split(['-', '/']).collect::<Vec<_>>()[..] {
        [year, month] => (year, month, "01"),
        [year, month, day] => (year, month, day),
        _ => return None,
    };
    let days = days_of(number(year, 4)?.into(), number(month, 2)? as i8, number(day, 2)? as i8)?;
    Some((days * DAY) as f64)
}

/// The number of a month or a weekday, by its English name or the first three letters of that.
pub(super) fn calendar_name(text: &str) -> Option<f64> {
    let is_named =
        |name: &&str| text.eq_ignore_ascii_case(name) || text.eq_ignore_ascii_case(&name[..3]);
    let position = MONTHS.iter().position(is_named).or_else(|| WEEKDAYS.iter().position(is_named));
    position.map(|position| position as f64)
}
