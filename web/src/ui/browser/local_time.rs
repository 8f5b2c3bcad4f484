//! The clock and time zone of the user's computer.

use js_sys::{Date, Intl::DateTimeFormat, Reflect};

/// Its IANA zone, such as `Europe/Amsterdam`.
pub fn zone() -> String {
    let zone = Reflect::get(&DateTimeFormat::default().resolved_options(), &"timeZone".into());
    zone.ok().and_then(|zone| zone.as_string()).unwrap_or_default()
}

/// The time for a file's name, as in `20250131-154500`.
pub fn stamp() -> String {
    let now = Date::new_0();
    let (year, month, day) = (now.get_full_year(), now.get_month() + 1, now.get_date());
    let (hour, minute, second) = (now.get_hours(), now.get_minutes(), now.get_seconds());
    format!("{year}{month:02}{day:02}-{hour:02}{minute:02}{second:02}")
}
