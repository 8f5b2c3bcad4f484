//! A column's display format as one of Excel's number formats. Excel draws the separators as the
//! reader's own settings have them.

use crate::{
    data::value::Value,
    result::{ClockStyle, ColumnFormat, DateStyle, NumberFormat, Separators, TimeFormat, Unit},
};

/// The pattern that shows `value`, whose exact text is `text`, as `format` does.
pub(super) fn pattern(format: &ColumnFormat, value: &Value, text: &str) -> Option<String> {
    match format {
        ColumnFormat::Exact => None,
        ColumnFormat::Number(format) => number_pattern(format, text),
        ColumnFormat::Time(format) => time_pattern(*format, value, text),
    }
}

/// Each cell has its own, since a compact number's depends on its size.
fn number_pattern(format: &NumberFormat, text: &str) -> Option<String> {
    let digits = format.digits(text)?;
    let [before, after] = format.affixes(&digits);
    let mut pattern = quoted(&before);
    pattern += if format.separators == Separators::None { "0" } else { "#,##0" };
    if !digits.fraction.is_empty() {
        pattern += ".";
        pattern += &"0".repeat(digits.fraction.len().min(NumberFormat::MAX_DECIMALS.into()));
    }
    // Each comma at the end divides by 1,000, and a bare percent sign multiplies by 100.
    pattern += &",".repeat(digits.thousands);
    Some(match format.unit {
        Unit::Percent => pattern + &quoted(after.trim_end_matches('%')) + "%",
        _ => pattern + &quoted(&after),
    })
}

fn time_pattern(format: TimeFormat, value: &Value, text: &str) -> Option<String> {
    let clock = match format.clock {
        ClockStyle::Exact | ClockStyle::Hidden if text.contains('.') => "hh:mm:ss.000",
        ClockStyle::Exact | ClockStyle::Hidden | ClockStyle::Seconds => "hh:mm:ss",
        ClockStyle::Minutes => "hh:mm",
        ClockStyle::TwelveHour => "h:mm AM/PM",
    };
    let date = match format.date {
        _ if matches!(value, Value::Time(_)) => return Some(clock.into()),
        DateStyle::Iso => "yyyy-mm-dd".into(),
        DateStyle::DayMonthName => "d mmm yyyy".into(),
        DateStyle::MonthNameDay => r"mmm d\, yyyy".into(),
        DateStyle::DayMonth => r"dd\/mm\/yyyy".into(),
        DateStyle::MonthDay => r"mm\/dd\/yyyy".into(),
        DateStyle::Dotted => r"dd\.mm\.yyyy".into(),
        DateStyle::Month => "mmm yyyy".into(),
        // Excel has no code for a quarter.
        DateStyle::Quarter => {
            let shown = ColumnFormat::Time(format).display(text);
            quoted(shown.split_once(' ')?.0) + " yyyy"
        }
        DateStyle::Year => "yyyy".into(),
    };
    match value {
        Value::Instant(_) if format.shows_clock() => Some(format!("{date} {clock}\"+00\"")),
        Value::DateTime(_) if format.shows_clock() => Some(format!("{date} {clock}")),
        // The grid may show another day, in the zone that the user chose.
        Value::Instant(_) => Some(format!("{date}\" UTC\"")),
        Value::Date(_) | Value::DateTime(_) => Some(date),
        _ => None,
    }
}

/// Text that Excel shows as it is. A quote cannot be among it.
fn quoted(text: &str) -> String {
    let text = text.replace(|c: char| c == '"' || c.is_control(), "");
    if text.is_empty() { text } else { format!("\"{text}\"") }
}
