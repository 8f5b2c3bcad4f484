//! The numbers that a measure comes to, and the narrowest type that holds them.

use std::sync::Arc;

use arrow_array::{
    ArrayRef, Decimal128Array, Decimal256Array, Float32Array, Float64Array, Int64Array,
};
use arrow_buffer::i256;
use num_bigint::{BigInt, Sign};

use crate::{
    Result,
    data::{Column, Kind, arrays::arrow_error},
    result::summary::{average_scale, big, rounded_quotient},
};

/// A number for each group, or NULL.
pub(super) enum Figures {
    Exact { units: Vec<Option<i256>>, scale: u8, padded: bool },
    Floats { values: Vec<Option<f64>>, is_single: bool },
}

impl Figures {
    pub(super) fn counts(counts: Vec<u64>) -> Self {
        let units = counts.into_iter().map(|count| Some(i256::from_i128(count.into())));
        Self::Exact { units: units.collect(), scale: 0, padded: false }
    }

    /// Each divided by the figure of the group that `whole_of` gives. A share of zero is NULL.
    /// `None` if one is too wide.
    pub(super) fn shares(self, whole_of: impl Fn(usize) -> usize) -> Option<Self> {
        match self {
            Self::Floats { values, is_single } => {
                let share =
                    |group| Some(values[group]? / values[whole_of(group)].filter(|it| *it != 0.0)?);
                Some(Self::Floats { values: (0..values.len()).map(share).collect(), is_single })
            }
            Self::Exact { units, .. } => {
                let scale = average_scale(0);
                let mut shares = vec![None; units.len()];
                for (group, share) in shares.iter_mut().enumerate() {
                    let whole = units[whole_of(group)].filter(|whole| *whole != i256::ZERO);
                    if let Some((part, whole)) = units[group].zip(whole) {
                        *share = Some(quotient(part, whole, scale)?);
                    }
                }
                Some(Self::Exact { units: shares, scale, padded: false })
            }
        }
    }

    pub(super) fn into_column(self, name: String) -> Result<(Column, ArrayRef)> {
        let (type_name, kind, array): (String, _, ArrayRef) = match self {
            Self::Floats { values, is_single: true } => {
                let values: Float32Array = values.into_iter().map(|it| Some(it? as f32)).collect();
                ("FLOAT".into(), Kind::Float, Arc::new(values))
            }
            Self::Floats { values, .. } => {
                ("DOUBLE".into(), Kind::Float, Arc::new(Float64Array::from(values)))
            }
            Self::Exact { units, scale, padded } => {
                let is_below = |limit: i128| {
                    let range = i256::from_i128(-limit)..=i256::from_i128(limit);
                    units.iter().flatten().all(|units| range.contains(units))
                };
                let narrowed = units.iter().map(|units| units.map(i256::as_i128));
                let decimal = |precision| Kind::Decimal { precision, scale, padded };
                if scale == 0 && is_below(i64::MAX.into()) {
                    let values: Int64Array = narrowed.map(|it| Some(it? as i64)).collect();
                    ("BIGINT".into(), Kind::Integer, Arc::new(values))
                } else if scale <= 38 && is_below(10_i128.pow(38) - 1) {
                    let values = narrowed
                        .collect::<Decimal128Array>()
                        .with_precision_and_scale(38, scale as i8);
                    (
                        format!("DECIMAL(38,{scale})"),
                        decimal(38),
                        Arc::new(values.map_err(arrow_error)?),
                    )
                } else {
                    let values =
                        Decimal256Array::from(units).with_precision_and_scale(76, scale as i8);
                    (
                        format!("DECIMAL(76,{scale})"),
                        decimal(76),
                        Arc::new(values.map_err(arrow_error)?),
                    )
                }
            }
        };
        Ok((Column::new(name, type_name, kind), array))
    }
}

/// `dividend` ÷ `divisor` with `decimals` more places, if that fits. The divisor is not zero.
pub(super) fn quotient(dividend: i256, divisor: i256, decimals: u8) -> Option<i256> {
    narrow(&rounded_quotient(big(dividend), &big(divisor), decimals))
}

/// The same number, if it fits.
pub(super) fn narrow(number: &BigInt) -> Option<i256> {
    let digits = number.to_signed_bytes_le();
    let mut bytes = [if number.sign() == Sign::Minus { u8::MAX } else { 0 }; 32];
    bytes.get_mut(..digits.len())?.copy_from_slice(&digits);
    Some(i256::from_le_bytes(bytes))
}
