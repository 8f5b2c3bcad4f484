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
        if self.unbounded != 0.0 || !self.floats.is_empty() {
            return printer.string(&Value::Float(self.mean(1)));
        }
        let scale = self.exact.len().saturating_sub(1) as u8;
        printer.out.clear();
        printer.decimal(&self.exact_at(scale.into()).to_string(), scale, self.padded);
        String::from_utf8_lossy(&printer.out).into_owned()
    }

    /// The float nearest to its `count`th part.
    pub(crate) fn mean(&self, count: u32) -> f64 {
        if self.unbounded != 0.0 {
            return self.unbounded;
        }
        let nearest = format!("{}e-{PLACES}", self.rank().1 / count.max(1)).parse();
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
pub(super) fn big_integer(value: &Value) -> Option<BigInt> {
    match value {
        Value::Typed(text, Subtype::BigInteger) => text.parse().ok(),
        _ => None,
    }
}

fn big(number: i256) -> BigInt {
    BigInt::from_signed_bytes_le(&number.to_le_bytes())
}
