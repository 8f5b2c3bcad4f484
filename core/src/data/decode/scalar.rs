//! Exact values from the text that engines send. `None` means that the text is not such a value.

use jiff::{SignedDuration, civil::date, tz::AmbiguousOffset};

pub(super) use crate::data::parse::integer;
use crate::{
    data::parse::{
        DecimalText, Units, fraction_picos, leading_digits, two_digits, two_digits_below,
    },
    time::{DAY, days_of},
};

const MILLION: i64 = 1_000_000;

/// A decimal number, perhaps with an exponent, times ten to the `scale`. Digits that do not fit
/// are refused, never rounded away.
pub(super) fn decimal<T: Units>(text: &[u8], scale: u8) -> Option<T> {
    let (value, is_exact) = DecimalText::parse(text)?.scaled(scale)?;
    is_exact.then_some(value)
}

pub(super) fn boolean(text: &[u8]) -> Option<bool> {
    let is = |word: &[u8]| text.eq_ignore_ascii_case(word);
    if is(b"true") { Some(true) } else { is(b"false").then_some(false) }
}

/// Days since 1970, for any year.
pub(super) fn days(text: &[u8]) -> Option<i32> {
    leading_date(text).and_then(|(days, rest)| rest.is_empty().then_some(days))
}

/// The days since 1970 that `text` starts with, and the rest of it.
#[inline(always)]
fn leading_date(text: &[u8]) -> Option<(i32, &[u8])> {
    let (year, rest) = leading_year(text)?;
    let &[b'-', m1, m2, b'-', d1, d2, ref rest @ ..] = rest else { return None };
    let days = days_of(year.into(), two_digits(m1, m2)?, two_digits(d1, d2)?)?;
    Some((days.try_into().ok()?, rest))
}

/// A year may have a sign, and any number of digits.
#[inline]
fn leading_year(text: &[u8]) -> Option<(i32, &[u8])> {
    if let &[c1, c2, y1, y2, b'-', ..] = text
        && let (Some(century), Some(year)) = (two_digits(c1, c2), two_digits(y1, y2))
    {
        return Some((i32::from(century) * 100 + i32::from(year), &text[4..]));
    }
    let (year, rest) = text.split_at(1 + leading_digits(text.get(1..)?).0.len());
    Some((integer(year)?.try_into().ok()?, rest))
}

/// Whole seconds, and the picoseconds after them.
struct Seconds(i64, i64);

impl Seconds {
    fn micros(self) -> Option<i64> {
        const LIMIT: i64 = i64::MAX / MILLION;
        let Self(whole, picos) = self;
        if whole.abs() > LIMIT || picos % MILLION != 0 {
            return None;
        }
        (whole * MILLION).checked_add(picos / MILLION)
    }
}

/// The time since midnight that `text` starts with, and the rest of it.
#[inline]
fn leading_time(text: &[u8]) -> Option<(Seconds, &[u8])> {
    let &[h1, h2, b':', m1, m2, ref rest @ ..] = text else { return None };
    let minute = two_digits_below(24, h1, h2)? * 3600 + two_digits_below(60, m1, m2)? * 60;
    // Java leaves out seconds that are zero, and Dremio's map keys are Java's text.
    let &[b':', s1, s2, ref rest @ ..] = rest else { return Some((Seconds(minute, 0), rest)) };
    let whole = minute + two_digits_below(60, s1, s2)?;
    let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), leading_digits);
    Some((Seconds(whole, fraction_picos(fraction)?), rest))
}

/// Microseconds since midnight.
pub(super) fn time_of_day(text: &[u8]) -> Option<i64> {
    leading_time(text).filter(|(_, rest)| rest.is_empty())?.0.micros()
}

/// Microseconds since 1970, from an integer count of them or any form that [`picos`] reads.
pub(super) fn micros(text: &[u8]) -> Option<i64> {
    let count = if text.get(4) == Some(&b'-') { None } else { integer(text) };
    count.or_else(|| timestamp(text)?.micros())
}

/// Picoseconds since 1970, from floating-point seconds or from a date and time, which is in UTC
/// unless a zone follows it.
pub(super) fn picos(text: &[u8]) -> Option<i128> {
    let Seconds(whole, picos) = timestamp(text)?;
    Some(i128::from(whole) * i128::from(MILLION * MILLION) + i128::from(picos))
}

fn timestamp(text: &[u8]) -> Option<Seconds> {
    let Some((days, [b'T' | b' ', rest @ ..])) = leading_date(text) else {
        return float_seconds(text);
    };
    let (Seconds(clock, picos), zone) = leading_time(rest)?;
    let wall = i64::from(days) * DAY + clock;
    match zone {
        b"" | b"Z" | b" UTC" => Some(Seconds(wall, picos)),
        [b' ', zone @ ..] => Some(Seconds(wall - offset(zone, wall)?, picos)),
        _ => None,
    }
}

/// Seconds that passed through a double, and so are only near the microsecond that was meant.
fn float_seconds(text: &[u8]) -> Option<Seconds> {
    if !text.iter().any(|byte| matches!(byte, b'.' | b'e' | b'E')) {
        return None;
    }
    let (tenths, _) = DecimalText::parse(text)?.scaled::<i64>(7)?;
    let micros = tenths.checked_add(5 * tenths.signum())? / 10;
    Some(Seconds(micros.div_euclid(MILLION), micros.rem_euclid(MILLION) * MILLION))
}

/// The seconds by which `zone` was ahead of UTC when its clocks showed `wall`, unless that time was
/// skipped or repeated.
fn offset(zone: &[u8], wall: i64) -> Option<i64> {
    let zone = jiff::fmt::temporal::DateTimeParser::new().parse_time_zone(zone).ok()?;
    let wall = date(1970, 1, 1).at(0, 0, 0, 0).checked_add(SignedDuration::from_secs(wall)).ok()?;
    match zone.to_ambiguous_timestamp(wall).offset() {
        AmbiguousOffset::Unambiguous { offset } => Some(offset.seconds().into()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use arrow_buffer::i256;

    use super::*;

    #[test]
    fn integers_are_read_as_the_standard_library_reads_them() {
        let texts = "0 -0 +7 007 - + --1 +-1 -+1 1- 1.0 1e3 9223372036854775807 9223372036854775808 \
            -9223372036854775808 -9223372036854775809 18446744073709551617 0000000000000000000000012";
        for text in texts.split(' ').chain(["", " 1", "1 "]) {
            assert_eq!(integer(text.as_bytes()), text.parse().ok(), "{text}");
        }
    }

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
            assert_eq!(decimal::<i128>(text.as_bytes(), scale), expected, "{text}");
        }
    }

    #[test]
    fn bignumeric_reaches_both_ends_of_256_bits() {
        let whole = "578960446186580977117854925043439539266";
        let fraction = "3499233282028201972879200395656481996";
        assert_eq!(decimal(format!("{whole}.{fraction}7").as_bytes(), 38), Some(i256::MAX));
        assert_eq!(decimal(format!("-{whole}.{fraction}8").as_bytes(), 38), Some(i256::MIN));
    }

    #[test]
    fn random_dates_are_read_as_jiff_reads_them() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let text = format!("{:04}-{:02}-{:02}", rng.u16(..10_000), rng.u8(..14), rng.u8(..33));
            let since_1970 = |day: jiff::civil::Date| (day - date(1970, 1, 1)).get_days();
            assert_eq!(days(text.as_bytes()), text.parse().ok().map(since_1970), "{text}");
        }
    }

    #[test]
    fn timestamps_are_exact_in_every_spelling() {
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
            ("2.53402300799999999E11", Some(253402300799999999)),
            ("-0.0000016", Some(-2)),
            ("1970-01-01T00:01", Some(60000000)),
            ("1970-01-01T00:01.5", None),
            ("1970-01-01T00:01:", None),
            ("2020-01-01 24:00:00", None),
            ("2020-02-30 00:00:00", None),
            ("+5000000-01-01 00:00:00", None),
        ] {
            assert_eq!(micros(text.as_bytes()), expected, "{text}");
        }
        assert_eq!(picos(b"1970-01-01T00:00:01.123456789123Z"), Some(1_123456789123));
    }
}
