//! When two values are the same, whatever their types.

use super::canonical::write;
use crate::{
    data::{
        Zone,
        text::Printer,
        value::{Value, float_ordinal},
        word::is_same_text,
    },
    result::Tolerance,
};

/// Tells values apart. It keeps its buffers, so that it need not allocate for each.
pub(super) struct Comparator {
    printer: Printer,
    buffers: [Vec<u8>; 2],
}

impl Comparator {
    pub(super) fn new() -> Self {
        Self { printer: Printer::new(&Zone::UTC), buffers: Default::default() }
    }

    /// Bytes that two values share if, and only if, they are exactly the same.
    #[inline]
    pub(super) fn bytes(&mut self, value: &Value) -> &[u8] {
        self.buffers[0].clear();
        write(value, &mut self.printer, &mut self.buffers[0]);
        &self.buffers[0]
    }

    #[inline(always)]
    pub(super) fn is_same(&mut self, a: &Value, b: &Value, tolerance: Tolerance) -> bool {
        match (a, b) {
            (Value::Integer(a), Value::Integer(b)) => a == b,
            (Value::Boolean(a), Value::Boolean(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => is_same_text(a.as_bytes(), b.as_bytes()),
            (Value::Date(a), Value::Date(b)) => a == b,
            (Value::Exact(a), Value::Exact(b)) if a.scale == b.scale => a.units == b.units,
            (Value::Instant(a), Value::Instant(b)) | (Value::DateTime(a), Value::DateTime(b))
                if a.digits == b.digits =>
            {
                a.count == b.count
            }
            (Value::Float(x), Value::Float(y)) => {
                float_ordinal(*x) == float_ordinal(*y) || is_near(a, b, tolerance)
            }
            _ => self.have_same_bytes(a, b) || is_near(a, b, tolerance),
        }
    }

    fn have_same_bytes(&mut self, a: &Value, b: &Value) -> bool {
        for (value, out) in [a, b].into_iter().zip(&mut self.buffers) {
            out.clear();
            write(value, &mut self.printer, out);
        }
        is_same_text(&self.buffers[0], &self.buffers[1])
    }
}

fn is_near(a: &Value, b: &Value, tolerance: Tolerance) -> bool {
    let has_float = a.float().or(b.float()).is_some();
    let numbers = a.approximate().zip(b.approximate());
    let Some((a, b)) = numbers.filter(|(a, b)| has_float && a.is_finite() && b.is_finite()) else {
        return false;
    };
    match tolerance {
        Tolerance::None => false,
        Tolerance::Absolute(most) => (a - b).abs() <= most,
        Tolerance::Relative(share) => (a - b).abs() <= share * a.abs().max(b.abs()),
    }
}
