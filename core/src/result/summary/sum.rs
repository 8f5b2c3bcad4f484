//! Adds numbers without rounding or overflow.

use std::sync::LazyLock;

use arrow_buffer::i256;
use foldhash::HashMap;
use num_bigint::BigInt;

use crate::data::{
    Subtype,
    text::Printer,
    value::{Exact, Value},
};

/// The least float is 2 to minus this, so this many decimal places hold every float exactly.
const PLACES: u32 = 1074;

/// The least float, in units of the last of those places.
static SMALLEST_FLOAT: LazyLock<BigInt> = LazyLock::new(|| BigInt::from(5).pow(PLACES));

/// A sum of integers, decimals and floats.
#[derive(Default)]
pub(crate) struct Sum {
    /// The sum of the units at each scale: what has overflowed, and the rest.
    exact: Vec<(BigInt, i256)>,
    /// The sum of the integers that have no fixed size.
    big_integers: BigInt,
    padded: bool,
    /// The sum of the floats' significands at each exponent.
    floats: HashMap<u16, i128>,
    /// The sum of the infinities and NaNs, which is zero if there are none.
    unbounded: f64,
}

impl Sum {
    /// Adds a value, if it is a number.
    #[inline]
    pub(crate) fn add(&mut self, value: &Value) {
        if let Some(Exact { units, scale, padded }) = value.exact() {
            let scale = usize::from(scale);
            if self.exact.len() <= scale {
                self.exact.resize_with(scale + 1, Default::default);
            }
            let (overflow, rest) = &mut self.exact[scale];
            *rest = rest.checked_add(units).unwrap_or_else(|| {
                *overflow += big(*rest);
                units
            });
            self.padded |= padded;
        } else if let Some(float) = value.float().filter(|float| float.is_finite()) {
            let bits = float.abs().to_bits();
            let shift = ((bits >> 52) as u16).saturating_sub(1);
            let significand = i128::from(bits - (u64::from(shift) << 52));
            *self.floats.entry(shift).or_default() +=
                if float < 0.0 { -significand } else { significand };
        } else if let Some(integer) = big_integer(value) {
            self.big_integers += integer;
        } else {
            self.unbounded += value.float().unwrap_or_default();
        }
    }

    /// A key that orders sums, and so numbers of any types, by value. NaN is the greatest.
    pub(crate) fn rank(&self) -> (i8, BigInt) {
        let beyond =
            if self.unbounded.is_nan() { 2 } else { self.unbounded.clamp(-1.0, 1.0) as i8 };
        let floats = self.floats.iter().map(|(shift, sum)| BigInt::from(*sum) << *shift);
        (beyond, floats.sum::<BigInt>() * &*SMALLEST_FLOAT + self.exact_at(PLACES))
    }

    /// All its digits, or with floats in it, the nearest float.
    pub(crate) fn text(&self, printer: &mut Printer) -> String {
        if self.has_floats() {
            return printer.string(&Value::Float(self.mean(1_u64)));
        }
        let scale = self.scale();
        printer.out.clear();
        printer.decimal(&self.exact_at(scale.into()).to_string(), scale, self.padded);
        String::from_utf8_lossy(&printer.out).into_owned()
    }

    /// Its `count`th part with the decimals of [`average_scale`], or with floats in it, the nearest
    /// float.
    pub(crate) fn average_text(&self, count: u64, printer: &mut Printer) -> String {
        if self.has_floats() {
            return printer.string(&Value::Float(self.mean(count)));
        }
        let scale = average_scale(self.scale());
        let units = rounded_quotient(self.exact_at(scale.into()), &count.max(1).into(), 0);
        printer.out.clear();
        printer.decimal(&units.to_string(), scale, false);
        String::from_utf8_lossy(&printer.out).into_owned()
    }

    fn has_floats(&self) -> bool {
        self.unbounded != 0.0 || !self.floats.is_empty()
    }

    fn scale(&self) -> u8 {
        self.exact.len().saturating_sub(1) as u8
    }

    /// The float nearest to its `count`th part.
    pub(crate) fn mean(&self, count: impl Into<u64>) -> f64 {
        if self.unbounded != 0.0 {
            return self.unbounded;
        }
        let nearest = format!("{}e-{PLACES}", self.rank().1 / count.into().max(1)).parse();
        nearest.expect("digits and an exponent are a float")
    }

    fn exact_at(&self, places: u32) -> BigInt {
        let sums = (0..).zip(&self.exact).map(|(scale, (over, rest))| (scale, over + big(*rest)));
        let sums = sums.chain([(0, self.big_integers.clone())]);
        let sums = sums.filter(|(_, sum)| *sum != BigInt::ZERO);
        sums.map(|(scale, sum)| sum * BigInt::from(10).pow(places - scale)).sum()
    }
}

/// Its value, if it is an integer that has no fixed size.
pub(crate) fn big_integer(value: &Value) -> Option<BigInt> {
    match value {
        Value::Typed(text, Subtype::BigInteger) => text.parse().ok(),
        _ => None,
    }
}

pub(crate) fn big(number: i256) -> BigInt {
    BigInt::from_signed_bytes_le(&number.to_le_bytes())
}

/// The decimals of an average of numbers with `scale` decimals: four more, but from 9 to 38.
pub(crate) fn average_scale(scale: u8) -> u8 {
    scale.saturating_add(4).clamp(9, 38).max(scale)
}

/// `dividend` ÷ `divisor` with `decimals` more places, and halves rounded away from zero.
pub(crate) fn rounded_quotient(dividend: BigInt, divisor: &BigInt, decimals: u8) -> BigInt {
    let doubled = dividend * BigInt::from(10).pow(decimals.into()) * 2_u8 / divisor;
    let away = if doubled < BigInt::ZERO { -1_i8 } else { 1 };
    (doubled + away) / 2_u8
}
