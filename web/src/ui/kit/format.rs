//! Figures as people read them.

use jobdeck_core::Millis;
pub use jobdeck_core::display::{bytes, count, counted, duration, micros, price};

use crate::ui::browser::{calendar::day_and_time, now};

/// `2025-03-09 14:05:09`, in the user's time zone.
pub fn moment(moment: Millis) -> String {
    let (day, time) = day_and_time(moment);
    format!("{day} {time}")
}

/// The time if it is today, else the day.
pub fn short_moment(moment: Millis) -> String {
    let (day, time) = day_and_time(moment);
    if day == day_and_time(now()).0 { time } else { day }
}

/// How long something has been under way. It changes once a second, and so seldom costs a frame.
pub fn running_time(millis: Millis) -> String {
    match millis / 1000 {
        seconds @ ..60 => format!("{} s", seconds.max(0)),
        _ => duration(millis),
    }
}
