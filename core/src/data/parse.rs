//! The pieces from which numbers and times are read exactly: in engines' replies, in filters and in
//! imported files. Each of those has its own grammar around them.

use arrow_array::ArrowNativeTypeOp;

/// The most digits that always fit an `i64`. Wider arithmetic is many times slower in wasm.
const WORD_DIGITS: u32 = 18;
/// No integer type that we use has as many digits.
const OVERFLOW_DIGITS: i64 = 78;
const PICOSECOND_DIGITS: usize = 12;

/// All that fit a `u64`.
pub(super) const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut at = 1;
    while at < powers.len() {
        powers[at] = powers[at - 1] * 10;
        at += 1;
    }
    powers
};

/// The ASCII digits that `text` starts with, and the rest of it.
#[inline]
pub fn leading_digits(text: &[u8]) -> (&[u8], &[u8]) {
    text.split_at(text.iter().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}

/// The number that two ASCII digits write.
#[inline(always)]
pub fn two_digits(tens: u8, ones: u8) -> Option<i8> {
    let tens = tens.wrapping_sub(b'0');
    let ones = ones.wrapping_sub(b'0');
    (tens < 10 && ones < 10).then(|| (tens * 10 + ones) as i8)
}

/// Like [`two_digits`], for an hour, a minute or a second.
#[inline(always)]
pub fn two_digits_below(limit: i8, tens: u8, ones: u8) -> Option<i64> {
    two_digits(tens, ones).filter(|number| *number < limit).map(i64::from)
}

/// An integer with an optional sign, as the standard library reads it.
#[inline]
pub fn integer(text: &[u8]) -> Option<i64> {
    atoi_simd::parse::<_, true, true>(text).ok()
}

/// The picoseconds that the digits after a second's point stand for. `None` if there are more than
/// twelve, or if some are not digits.
#[inline]
pub fn fraction_picos(digits: &[u8]) -> Option<i64> {
    let missing = PICOSECOND_DIGITS.checked_sub(digits.len())?;
    let mut value = 0;
    for digit in digits {
        if !digit.is_ascii_digit() {
            return None;
        }
        value = value * 10 + i64::from(digit - b'0');
    }
    Some(value * POWERS_OF_TEN[missing] as i64)
}

/// The integer type behind a decimal.
pub(crate) trait Units: ArrowNativeTypeOp + From<i64> {}
impl<T: ArrowNativeTypeOp + From<i64>> Units for T {}

/// A number such as `-1.50` or `15e-1`, split into its parts.
pub(crate) struct DecimalText<'a> {
    pub is_negative: bool,
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i32,
}

impl<'a> DecimalText<'a> {
    #[inline]
    pub(crate) fn parse(text: &'a [u8]) -> Option<Self> {
        let (is_negative, unsigned) = match text {
            [sign @ (b'-' | b'+'), rest @ ..] => (*sign == b'-', rest),
            _ => (false, text),
        };
        let (whole, rest) = leading_digits(unsigned);
        let (fraction, rest) = rest.strip_prefix(b".").map_or((&[][..], rest), leading_digits);
        let exponent = match rest {
            _ if whole.is_empty() && fraction.is_empty() => return None,
            [] => 0,
            [b'e' | b'E', exponent @ ..] => i32::try_from(integer(exponent)?).ok()?,
            _ => return None,
        };
        Some(Self { is_negative, whole, fraction, exponent })
    }

    /// The number as `0.DIGITS` times ten to a power, with no zero at either end of the digits.
    pub(crate) fn significant_digits(&self) -> (i64, Vec<u8>) {
        let all = [self.whole, self.fraction].concat();
        let end = all.iter().rposition(|digit| *digit != b'0').map_or(0, |last| last + 1);
        let zeros = all[..end].iter().take_while(|digit| **digit == b'0').count();
        (i64::from(self.exponent) + self.whole.len() as i64 - zeros as i64, all[zeros..end].into())
    }

    /// The number times ten to the `scale`, cut toward zero, and whether only zeros were cut.
    /// `None` if that overflows.
    #[inline]
    pub(crate) fn scaled<T: Units>(&self, scale: u8) -> Option<(T, bool)> {
        match self.scaled_in_a_word(scale) {
            Some(units) => Some((units.into(), true)),
            None => self.scaled_by_words(scale),
        }
    }

    /// The common case: no exponent, no digit to cut, and few enough for an `i64`.
    #[inline]
    fn scaled_in_a_word(&self, scale: u8) -> Option<i64> {
        let zeros = usize::from(scale).checked_sub(self.fraction.len())?;
        if self.exponent != 0 || self.whole.len() + usize::from(scale) > WORD_DIGITS as usize {
            return None;
        }
        let append = |value: i64, digit: &u8| value * 10 + i64::from(digit - b'0');
        let digits = self.fraction.iter().fold(self.whole.iter().fold(0, append), append);
        let units = digits * POWERS_OF_TEN[zeros] as i64;
        Some(if self.is_negative { -units } else { units })
    }

    fn scaled_by_words<T: Units>(&self, scale: u8) -> Option<(T, bool)> {
        let append = |value: T, word: i64, digits: u32| {
            // The sign goes on each word, since the most negative value cannot be negated.
            let word = T::from(if self.is_negative { -word } else { word });
            if value.is_zero() {
                return Some(word);
            }
            value.mul_checked(10_i64.pow(digits).into()).ok()?.add_checked(word).ok()
        };
        let shift = i64::from(self.exponent) + i64::from(scale);
        // Any further shift leaves zero as it is, and overflows with all else.
        let shift = shift.min(self.fraction.len() as i64 + OVERFLOW_DIGITS);
        let mut digits = self.whole.iter().chain(self.fraction).map(|digit| digit - b'0');
        let mut value = T::ZERO;
        let mut word = 0;
        let mut word_digits = 0;
        for _ in 0..self.whole.len() as i64 + shift {
            if word_digits == WORD_DIGITS {
                value = append(value, word, word_digits)?;
                word = 0;
                word_digits = 0;
            }
            word = word * 10 + i64::from(digits.next().unwrap_or(0));
            word_digits += 1;
        }
        Some((append(value, word, word_digits)?, digits.all(|digit| digit == 0)))
    }
}

#[cfg(test)]
mod tests {
    use arrow_buffer::i256;
    use num_bigint::BigInt;

    use super::*;

    #[test]
    fn scaling_agrees_with_unbounded_integers() {
        let nines = "9".repeat(77);
        let parts = ["", "0", "007", "1500", "123456789012345678", "1234567890123456789", &nines];
        let ten_to = |power: i32| BigInt::from(10).pow(power.max(0) as u32);
        for (whole, fraction) in parts.iter().flat_map(|a| parts.iter().map(move |b| (a, b))) {
            for (sign, exponent, scale) in
                [("", 0, 0), ("-", 0, 38), ("+", -3, 2), ("-", -200, 9), ("", 57, 1), ("-", 400, 0)]
            {
                let text = format!("{sign}{whole}.{fraction}e{exponent}");
                let Ok(digits) = format!("{sign}{whole}{fraction}").parse::<BigInt>() else {
                    assert!(DecimalText::parse(text.as_bytes()).is_none(), "{text}");
                    continue;
                };
                let shift = exponent + i32::from(scale) - fraction.len() as i32;
                let shifted = digits * ten_to(shift);
                let is_exact = &shifted % ten_to(-shift) == BigInt::ZERO;
                let expected = i256::from_string(&(shifted / ten_to(-shift)).to_string());
                let scaled = DecimalText::parse(text.as_bytes()).unwrap().scaled::<i256>(scale);
                assert_eq!(scaled, expected.map(|units| (units, is_exact)), "{text} at {scale}");
            }
        }
    }

    #[test]
    fn random_short_decimals_scale_as_if_their_point_were_moved() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..50_000 {
            let [whole, fraction] = [1, 0]
                .map(|least| (0..rng.u8(least..14)).map(|_| rng.digit(10)).collect::<String>());
            let sign = if rng.bool() { "-" } else { "" };
            let scale = rng.usize(fraction.len()..20);
            let text = format!("{sign}{whole}.{fraction}");
            let units: i128 = format!("{sign}{whole}{fraction:0<scale$}").parse().unwrap();
            let scaled = DecimalText::parse(text.as_bytes()).unwrap().scaled(scale as u8);
            assert_eq!(scaled, Some((units, true)), "{text} at {scale}");
        }
    }

    #[test]
    fn a_fraction_is_exact_or_refused() {
        let read = ["", "5", "000000000001", "0000000000001", "+5"].map(str::as_bytes);
        assert_eq!(read.map(fraction_picos), [Some(0), Some(500_000_000_000), Some(1), None, None]);
    }
}
