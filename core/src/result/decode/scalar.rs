//! Exact values from the text that engines send. `None` means that the text is not such a value.

use arrow_array::ArrowNativeTypeOp;
use jiff::{
    SignedDuration,
    civil::{Date, Time, date},
    tz::AmbiguousOffset,
};

use crate::calendar::{DAY, days_of};

const EPOCH: Date = date(1970, 1, 1);
const PICOS_PER_MICRO: i128 = 1_000_000;

/// A decimal number, perhaps with an exponent, times ten to the `scale`. Digits that do not fit
/// are refused, never rounded away.
pub(super) fn decimal<T: ArrowNativeTypeOp>(text: &str, scale: u8) -> Option<T> {
    scaled(text, scale).and_then(|(value, exact)| exact.then_some(value))
}

/// The value cut to `scale` places, and whether nothing but zeros was cut.
fn scaled<T: ArrowNativeTypeOp>(text: &str, scale: u8) -> Option<(T, bool)> {
    let (mantissa, exponent) = match text.bytes().position(|byte| byte | 0x20 == b'e') {
        Some(at) => (&text[..at], i64::from(text[at + 1..].parse::<i16>().ok()?)),
        None => (text, 0),
    };
    let negative = mantissa.starts_with('-');
    let unsigned = mantissa.strip_prefix(['-', '+']).unwrap_or(mantissa);
    let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }

    // Digits gather in a machine word, since wide multiplications are slow in wasm.
    let push = |value: T, word: u32, digits: u32| {
        let value = value.mul_checked(T::usize_as(10usize.pow(digits))).ok()?;
        // Subtracting reaches the most negative value, which has no positive twin.
        let word = T::usize_as(word as usize);
        if negative { value.sub_checked(word) } else { value.add_checked(word) }.ok()
    };
    let wanted = usize::try_from(whole.len() as i64 + exponent + i64::from(scale)).unwrap_or(0);
    let mut digits = whole.bytes().chain(fraction.bytes());
    let (mut value, mut word, mut in_word) = (T::ZERO, 0, 0);
    for _ in 0..wanted {
        word = word * 10 + char::from(digits.next().unwrap_or(b'0')).to_digit(10)?;
        in_word += 1;
        if in_word == 9 {
            (value, word, in_word) = (push(value, word, 9)?, 0, 0);
        }
    }
    let exact = digits
        .try_fold(true, |exact, digit| digit.is_ascii_digit().then_some(exact && digit == b'0'))?;
    Some((push(value, word, in_word)?, exact))
}

pub(super) fn boolean(text: &str) -> Option<bool> {
    let is = |word| text.eq_ignore_ascii_case(word);
    if is("true") { Some(true) } else { is("false").then_some(false) }
}

/// Days since 1970, for any year.
pub(super) fn days(text: &str) -> Option<i32> {
    let (rest, day) = text.rsplit_once('-')?;
    let (year, month) = rest.rsplit_once('-')?;
    let year: i32 = year.parse().ok()?;
    days_of(year.into(), month.parse().ok()?, day.parse().ok()?)?.try_into().ok()
}

/// Microseconds since midnight.
pub(super) fn time_of_day(text: &str) -> Option<i64> {
    whole_micros(text.parse::<Time>().ok()?.duration_since(Time::midnight()).as_nanos() * 1000)
}

/// Microseconds since 1970, from an integer count of them or any form that [`picos`] reads.
pub(super) fn micros(text: &str) -> Option<i64> {
    text.parse().ok().or_else(|| whole_micros(picos(text)?))
}

/// Picoseconds since 1970, from floating-point seconds or from a date and time, which is in UTC
/// unless a zone follows it.
pub(super) fn picos(text: &str) -> Option<i128> {
    if let Some((day, rest)) = text.split_once(['T', ' ']) {
        let (clock, zone) = rest.split_once(' ').unwrap_or((rest.trim_end_matches('Z'), "UTC"));
        let (clock, fraction) = clock.split_at_checked(8)?;
        let wall = i64::from(days(day)?) * DAY + time_of_day(clock)? / 1_000_000;
        let seconds = if zone == "UTC" { wall } else { wall - offset(zone, wall)? };
        let fraction = match fraction.strip_prefix('.') {
            Some(_) => decimal::<i128>(fraction, 12)?,
            None => fraction.is_empty().then_some(0)?,
        };
        return (i128::from(seconds) * 1_000_000 * PICOS_PER_MICRO).checked_add(fraction);
    }
    if !text.contains(['.', 'e', 'E']) {
        return None;
    }
    // The seconds passed through a double, so they are only near the microsecond that was meant.
    let (picos, _) = scaled::<i128>(text, 12)?;
    picos.checked_add(PICOS_PER_MICRO / 2)?.div_euclid(PICOS_PER_MICRO).checked_mul(PICOS_PER_MICRO)
}

/// The seconds by which `zone` was ahead of UTC when its clocks showed `wall`, if that was once.
fn offset(zone: &str, wall: i64) -> Option<i64> {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(zone).ok()?;
    let wall = EPOCH.at(0, 0, 0, 0).checked_add(SignedDuration::from_secs(wall)).ok()?;
    match zone.to_ambiguous_timestamp(wall).offset() {
        AmbiguousOffset::Unambiguous { offset } => Some(offset.seconds().into()),
        _ => None,
    }
}

fn whole_micros(picos: i128) -> Option<i64> {
    i64::try_from(picos / PICOS_PER_MICRO).ok().filter(|_| picos % PICOS_PER_MICRO == 0)
}

#[cfg(test)]
mod tests {
    use arrow_buffer::i256;

    use super::*;

    #[test]
    fn decimals_keep_every_digit_or_are_refused() {
        for (text, scale, expected) in [
            ("1", 9, Some(1_000_000_000)),
            ("-123.45", 2, Some(-12345)),
            ("0E-10", 10, Some(0)),
            ("1.5E+3", 0, Some(1500)),
            ("1e-9", 9, Some(1)),
            ("1.500", 1, Some(15)),
            (
                "123456789012345678901234567890123456.70",
                2,
                Some(12345678901234567890123456789012345670),
            ),
            ("1.55", 1, None),
            ("1e-30", 2, None),
            ("1e40", 0, None),
            ("1e99999", 0, None),
            ("1.2.3", 5, None),
            ("-", 0, None),
            ("é", 0, None),
        ] {
            assert_eq!(decimal::<i128>(text, scale), expected, "{text}");
        }
    }

    #[test]
    fn bignumeric_reaches_both_ends_of_256_bits() {
        let whole = "578960446186580977117854925043439539266";
        let fraction = "3499233282028201972879200395656481996";
        assert_eq!(decimal(&format!("{whole}.{fraction}7"), 38), Some(i256::MAX));
        assert_eq!(decimal(&format!("-{whole}.{fraction}8"), 38), Some(i256::MIN));
    }

    #[test]
    fn moments_are_exact_in_every_spelling() {
        for (text, expected) in [
            ("1703357814940265", Some(1703357814940265)),
            ("1.703357814940265E9", Some(1703357814940265)),
            ("1090855528.1733329", Some(1090855528173333)),
            ("-1.9954383398377106E10", Some(-19954383398377106)),
            ("9999-12-31T23:59:59.999999", Some(253402300799999999)),
            ("0001-01-01T00:00:00Z", Some(-62135596800000000)),
            ("1969-12-31 23:59:59.500", Some(-500000)),
            ("2020-01-01T00:00:00.1234567", None),
            ("+10000-01-01 00:00:00", Some(253402300800000000)),
            ("-0001-12-31 00:00:00 UTC", Some(-62167305600000000)),
            ("1970-01-01 00:00:00.5 -08:00", Some(28800500000)),
            ("1970-01-01 01:00:00 Europe/Berlin", Some(0)),
            ("2020-10-25 02:30:00 Europe/Berlin", None),
            ("2020-01-01T00:00:00+02:00", None),
            ("99999999999999999999", None),
        ] {
            assert_eq!(micros(text), expected, "{text}");
        }
        assert_eq!(picos("1970-01-01T00:00:01.123456789123Z"), Some(1_123456789123));
    }
}
