//! Moments in the user's time zone.

use jobdeck_core::Millis;
use js_sys::{Date, Intl::DateTimeFormat, Reflect};

/// The zone's IANA name, such as `Europe/Amsterdam`.
pub fn zone() -> String {
    let zone = Reflect::get(&DateTimeFormat::default().resolved_options(), &"timeZone".into());
    zone.ok().and_then(|zone| zone.as_string()).unwrap_or_default()
}

/// `2025-03-09` and `14:05:09`.
pub fn day_and_time(moment: Millis) -> (String, String) {
    let at = Date::new(&(moment as f64).into());
    (
        format!("{:04}-{:02}-{:02}", at.get_full_year(), at.get_month() + 1, at.get_date()),
        format!("{:02}:{:02}:{:02}", at.get_hours(), at.get_minutes(), at.get_seconds()),
    )
}

/// When the day `days_later` days after `day` begins. `day` is the value of a date input.
pub fn start_of_day(day: &str, days_later: u32) -> Option<Millis> {
    let date = Date::new(&format!("{day}T00:00").into());
    let moment = date.set_date(date.get_date() + days_later);
    moment.is_finite().then_some(moment as Millis)
}
