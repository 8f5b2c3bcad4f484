//! Dates and times. What a style leaves out is cut off, so 23:59:59 stays on its day.

use serde::{Deserialize, Serialize};

use super::Formatted;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/// How to display dates, times and timestamps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct TimeFormat {
    /// For the date, if there is one.
    pub date: DateStyle,
    /// For the time of day, if there is one. It is left out beside a month, quarter or year.
    pub clock: ClockStyle,
}

/// A way to write a date.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum DateStyle {
    /// `2025-03-09`
    #[default]
    Iso,
    /// `9 Mar 2025`
    DayMonthName,
    /// `Mar 9, 2025`
    MonthNameDay,
    /// `09/03/2025`
    DayMonth,
    /// `03/09/2025`
    MonthDay,
    /// `09.03.2025`
    Dotted,
    /// `Mar 2025`
    Month,
    /// `Q1 2025`
    Quarter,
    /// `2025`
    Year,
}

/// A way to write a time of day.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClockStyle {
    /// `14:05:09.25`
    #[default]
    Exact,
    /// `14:05:09`
    Seconds,
    /// `14:05`
    Minutes,
    /// `2:05 PM`
    TwelveHour,
    /// Not at all, unless it has no date.
    Hidden,
}

impl TimeFormat {
    /// Whether a timestamp keeps its time of day.
    pub fn shows_clock(self) -> bool {
        let has_day = !matches!(self.date, DateStyle::Month | DateStyle::Quarter | DateStyle::Year);
        has_day && self.clock != ClockStyle::Hidden
    }

    pub(super) fn apply(self, text: &str) -> Option<Formatted> {
        if let Some((clock, zone)) = split_clock(text) {
            return self.clock.apply(clock, zone);
        }
        let (date, time) = text.split_once(' ').unwrap_or((text, ""));
        let date = self.date.apply(date)?;
        if time.is_empty() {
            return Some(date);
        }
        let (clock, zone) = split_clock(time)?;
        if !self.shows_clock() {
            return Some(Formatted { is_rounded: date.is_rounded || !is_zero(clock), ..date });
        }
        let time = self.clock.apply(clock, zone)?;
        Some(Formatted { text: format!("{} {}", date.text, time.text), ..time })
    }
}

impl DateStyle {
    /// Every style, in the order of the menu.
    pub const ALL: [Self; 9] = [
        Self::Iso,
        Self::DayMonthName,
        Self::MonthNameDay,
        Self::DayMonth,
        Self::MonthDay,
        Self::Dotted,
        Self::Month,
        Self::Quarter,
        Self::Year,
    ];

    fn apply(self, date: &str) -> Option<Formatted> {
        let (year, month_and_day) = date.split_once('-')?;
        let (month, day) = month_and_day.split_once('-')?;
        year.parse::<u32>().ok()?;
        let month: usize = month.parse().ok()?;
        let day: u8 = day.parse().ok()?;
        let name = MONTHS.get(month.checked_sub(1)?)?;
        let text = match self {
            Self::Iso => date.into(),
            Self::DayMonthName => format!("{day} {name} {year}"),
            Self::MonthNameDay => format!("{name} {day}, {year}"),
            Self::DayMonth => format!("{day:02}/{month:02}/{year}"),
            Self::MonthDay => format!("{month:02}/{day:02}/{year}"),
            Self::Dotted => format!("{day:02}.{month:02}.{year}"),
            Self::Month => format!("{name} {year}"),
            Self::Quarter => format!("Q{} {year}", month.div_ceil(3)),
            Self::Year => year.into(),
        };
        let is_rounded = match self {
            Self::Month => day > 1,
            Self::Quarter => day > 1 || month % 3 != 1,
            Self::Year => day > 1 || month > 1,
            _ => false,
        };
        Some(Formatted { text, is_rounded })
    }
}

impl ClockStyle {
    /// Every style, in the order of the menu.
    pub const ALL: [Self; 5] =
        [Self::Exact, Self::Seconds, Self::Minutes, Self::TwelveHour, Self::Hidden];

    fn apply(self, clock: &str, zone: &str) -> Option<Formatted> {
        let (kept, dropped) = clock.split_at_checked(match self {
            Self::Exact | Self::Hidden => clock.len(),
            Self::Seconds => "hh:mm:ss".len(),
            Self::Minutes | Self::TwelveHour => "hh:mm".len(),
        })?;
        let text = if self == Self::TwelveHour {
            let (hour, minutes) = kept.split_once(':')?;
            let hour = hour.parse::<u8>().ok()? % 24;
            let half = if hour < 12 { "AM" } else { "PM" };
            format!("{}:{minutes} {half} {}", (hour + 11) % 12 + 1, zone.trim()).trim_end().into()
        } else {
            format!("{kept}{zone}")
        };
        Some(Formatted { text, is_rounded: !is_zero(dropped) })
    }
}

/// The time of day that starts `text`, and its zone or offset.
fn split_clock(text: &str) -> Option<(&str, &str)> {
    let end = text.find(|c: char| !c.is_ascii_digit() && c != ':' && c != '.');
    let (clock, zone) = text.split_at(end.unwrap_or(text.len()));
    (clock.find(':') == Some(2)).then_some((clock, zone))
}

fn is_zero(clock: &str) -> bool {
    !clock.contains(|c| matches!(c, '1'..='9'))
}
