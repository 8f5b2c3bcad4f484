//! The bins of a histogram, which begin at round numbers.

use super::{period::timestamp_text, reduce::extent};
use crate::{
    data::{Kind, text::Printer},
    time,
};

const MINUTE: f64 = time::MINUTE as f64;
const HOUR: f64 = time::HOUR as f64;
const DAY: f64 = time::DAY as f64;
/// Round lengths of time below a day.
const SHORT_TIMES: [f64; 9] =
    [1.0, 5.0, 15.0, MINUTE, 5.0 * MINUTE, 15.0 * MINUTE, HOUR, 3.0 * HOUR, 12.0 * HOUR];

/// Bins of `digits` × 10^`power` each. Edges are worked out from these, so that 0.3 is an edge
/// where 3 × 0.1 is not.
pub(super) struct Bins {
    digits: f64,
    power: i32,
    kind: Kind,
}

impl Bins {
    pub(super) fn of(positions: &[f64], kind: &Kind) -> Self {
        let (min, max) = extent(positions.iter().copied());
        let count = (positions.len() as f64).sqrt().clamp(10.0, 60.0);
        // Finer bins than this have edges that a float cannot tell apart.
        let finest = (min.abs().max(max.abs()) * 1e-12).clamp(1e-30, 1e30);
        let wanted = if max > min { ((max - min) / count).max(finest) } else { finest.max(1.0) };
        let short = SHORT_TIMES.into_iter().find(|length| *length >= wanted);
        let (digits, power) = match (kind, short) {
            (Kind::DateTime { .. } | Kind::Instant { .. }, Some(length)) => (length, 0),
            _ if kind.is_date_or_timestamp() => {
                let (digits, power) = round_up((wanted / DAY).max(1.0));
                (digits * DAY, power)
            }
            (Kind::Integer, _) => round_up(wanted.max(1.0)),
            _ => round_up(wanted),
        };
        Self { digits, power, kind: kind.clone() }
    }

    pub(super) fn width(&self) -> f64 {
        self.edge(1.0)
    }

    /// The middle of the bin that holds a position.
    pub(super) fn middle(&self, coordinate: f64) -> f64 {
        let guess = (coordinate / self.width()).floor();
        let bin = guess + f64::from(coordinate >= self.edge(guess + 1.0))
            - f64::from(coordinate < self.edge(guess));
        self.edge(bin + if self.holds_one_value() { 0.0 } else { 0.5 })
    }

    pub(super) fn label(&self, middle: f64, printer: &mut Printer) -> String {
        let bin = (middle / self.width() + 0.25).floor();
        let [from, to] = [bin, bin + 1.0].map(|bin| match self.edge(bin) + 0.0 {
            edge if !self.kind.is_date_or_timestamp() => edge.to_string(),
            edge if self.width() < DAY => timestamp_text(edge, printer),
            edge => timestamp_text(edge, printer).replace(" 00:00:00", ""),
        });
        if self.holds_one_value() { from } else { format!("{from} to under {to}") }
    }

    fn holds_one_value(&self) -> bool {
        self.width() == if self.kind == Kind::Date { DAY } else { 1.0 }
            && matches!(self.kind, Kind::Integer | Kind::Date)
    }

    fn edge(&self, bin: f64) -> f64 {
        let scale = 10_f64.powi(self.power.abs());
        if self.power < 0 { bin * self.digits / scale } else { bin * self.digits * scale }
    }
}

/// The least of 1, 2 or 5 times a power of ten that is no less than a number.
fn round_up(number: f64) -> (f64, i32) {
    let power = number.log10().floor() as i32;
    let is_enough = |digits: &f64| digits * 10_f64.powi(power) >= number;
    ([1.0, 2.0, 5.0].into_iter().find(is_enough).unwrap_or(10.0), power)
}
