//! JSON's numbers in their common forms, read in the same pass that finds their end. Each function
//! gives a value and where it ends. `None` means that the text is of another form, or no number.

use crate::data::{
    parse::POWERS_OF_TEN,
    word::{each_byte, word_at},
};

/// The most digits that always fit a `u64`.
const MAX_DIGITS: usize = 19;

/// Any integer that fits, but for `-0`.
#[inline(always)]
pub(super) fn integer_at(text: &[u8], at: usize) -> Option<(i64, usize)> {
    let is_negative = text.get(at) == Some(&b'-');
    let (size, end) = whole_part(text, at + usize::from(is_negative))?;
    let value = if is_negative { size.wrapping_neg() } else { size } as i64;
    let is_whole = !matches!(text.get(end), Some(b'.' | b'e' | b'E'));
    (is_whole && (value < 0) == is_negative).then_some((value, end))
}

/// The double nearest to a number of up to 19 digits that has no exponent.
#[inline(always)]
pub(super) fn float_at(text: &[u8], at: usize) -> Option<(f64, usize)> {
    let is_negative = text.get(at) == Some(&b'-');
    let start = at + usize::from(is_negative);
    let (mut digits, point) = whole_part(text, start)?;
    let mut end = point;
    let mut places = 0;
    if text.get(point) == Some(&b'.') {
        let whole_digits = if digits == 0 { 0 } else { point - start };
        (digits, end) = append_digits(digits, text, point + 1);
        places = end - point - 1;
        if places == 0 || whole_digits + places > MAX_DIGITS {
            return None;
        }
    }
    if matches!(text.get(end), Some(b'e' | b'E')) {
        return None;
    }
    let size = nearest_double(digits, places)?;
    Some((if is_negative { -size } else { size }, end))
}

#[inline(always)]
fn whole_part(text: &[u8], start: usize) -> Option<(u64, usize)> {
    let (value, end) = append_digits(0, text, start);
    // Too small a value for its digits began with a zero, which JSON forbids.
    let least = *POWERS_OF_TEN[..MAX_DIGITS].get((end - start).checked_sub(1)?)?;
    (value >= least & !1).then_some((value, end))
}

/// `value` with the digits from `at` on written after it. It wraps if they are too many.
#[inline(always)]
fn append_digits(mut value: u64, text: &[u8], mut at: usize) -> (u64, usize) {
    loop {
        let digits = word_at(text, at) ^ each_byte(b'0');
        // The addition carries only into bytes after the first that is no digit.
        let others = (digits.wrapping_add(each_byte(0x80 - 10)) | digits) & each_byte(0x80);
        if others == 0 {
            value = value.wrapping_mul(POWERS_OF_TEN[8]).wrapping_add(eight_digits(digits));
            at += 8;
            continue;
        }
        let count = others.trailing_zeros() as usize / 8;
        // Two shifts, since one of 64 bits is not allowed.
        let last = eight_digits(digits << 8 << (56 - 8 * count));
        return (value.wrapping_mul(POWERS_OF_TEN[count]).wrapping_add(last), at + count);
    }
}

/// The number whose digits are the bytes of `word`. Each step joins neighbours.
#[inline(always)]
fn eight_digits(word: u64) -> u64 {
    let twos = word.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    fours.wrapping_mul(10_000 << 32 | 1) >> 32
}

/// The double nearest to `digits` over ten to the `places`.
#[inline(always)]
fn nearest_double(digits: u64, places: usize) -> Option<f64> {
    const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
    const LEADING_BIT: u64 = 1 << FRACTION_BITS;
    const EXPONENT_BIAS: u64 = 1023 + FRACTION_BITS as u64;

    // These powers of ten are all exact as doubles.
    let ten_power = *POWERS_OF_TEN.get(places)?;
    let estimate = digits as f64 / ten_power as f64;
    // So are digits up to 2^53, and then one division rounds correctly. But a column of doubles at
    // full precision falls on both sides of that limit, and would make this branch unpredictable.
    if digits < 1 << 40 {
        return Some(estimate);
    }

    // Two roundings leave the estimate within two units of its last place. It is `mantissa` over a
    // power of two, and the true value is `mantissa + error / five_power` over the same. The error
    // is so small that the low 64 bits of each product give it exactly.
    let bits = estimate.to_bits();
    let mantissa = bits & (LEADING_BIT - 1) | LEADING_BIT;
    let shift = EXPONENT_BIAS.checked_sub((bits >> FRACTION_BITS) + places as u64)?;
    let five_power = ten_power >> places;
    let scaled = digits.unbounded_shl(shift as u32);
    let error = scaled.wrapping_sub(mantissa.wrapping_mul(five_power)) as i64;
    let half = five_power as i64 / 2;
    let step = i64::from(error > half) - i64::from(error < -half);
    // A power of five is odd, so there is no tie. Below a power of two the units are smaller.
    let is_nearest = (error - step * five_power as i64).abs() <= half && mantissa > LEADING_BIT + 1;
    is_nearest.then(|| f64::from_bits(bits.wrapping_add_signed(step)))
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;
    use serde::de::IgnoredAny;

    use super::*;

    /// Tells whether `text` was read whole as a float.
    fn check(text: &str) -> bool {
        let float = float_at(text.as_bytes(), 0);
        if let Some((value, end)) = float {
            assert!(serde_json::from_str::<IgnoredAny>(&text[..end]).is_ok(), "{text}");
            assert_eq!(value.to_bits(), text[..end].parse::<f64>().unwrap().to_bits(), "{text}");
        }
        let integer = integer_at(text.as_bytes(), 0).filter(|(_, end)| *end == text.len());
        assert_eq!(integer.map(|(value, _)| value), serde_json::from_str(text).ok(), "{text}");
        float.is_some_and(|(_, end)| end == text.len())
    }

    #[test]
    fn random_numbers_are_read_as_the_standard_library_reads_them() {
        let mut rng = Rng::with_seed(1);
        for _ in 0..200_000 {
            let mut text: String = (0..rng.u8(..23)).map(|_| rng.digit(10)).collect();
            for marks in ["..e", "-+.E/:é"] {
                let at = rng.usize(..=text.len());
                if rng.bool() {
                    text.insert(at, rng.choice(marks.chars().collect::<Vec<_>>()).unwrap());
                }
            }
            check(&text);
            check(&format!("-{text}"));
        }
        for edge in [0, 1 << 53, 1 << 63, 10i128.pow(19), 1 << 64] {
            for near in edge - 3..edge + 3 {
                check(&near.to_string());
                check(&format!("-{near}"));
            }
        }
    }

    #[test]
    fn numbers_beside_the_midpoint_of_two_doubles_round_to_the_nearer() {
        let mut rng = Rng::with_seed(2);
        let mut read = 0;
        for _ in 0..100_000 {
            // The spacing of doubles changes at a power of two.
            let mantissa = match rng.u8(..8) {
                0 => (1 << 52) + rng.u128(..4),
                1 => (1 << 53) - rng.u128(1..4),
                _ => rng.u128(1 << 52..1 << 53),
            };
            let places = rng.u32(1..20);
            let unit = 10u128.pow(places);
            let midpoint = (2 * mantissa + 1) * unit;
            let size = rng.u32(38..64);
            let nearest = midpoint >> midpoint.ilog2().saturating_sub(size);
            for digits in nearest - 1..nearest + 3 {
                let width = places as usize;
                read += u32::from(check(&format!("{}.{:0width$}", digits / unit, digits % unit)));
            }
        }
        assert!(read > 200_000, "only {read} were read");
    }
}
