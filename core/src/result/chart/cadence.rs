//! The regular step between the positions on an axis, which tells where some are missing.

use crate::{result::Period, time};

const MINUTE: f64 = time::MINUTE as f64;
const HOUR: f64 = time::HOUR as f64;
const DAY: f64 = time::DAY as f64;
/// The mean length of a month.
pub(super) const MONTH: f64 = 30.436_875 * DAY;

/// Steps in time, the longest first.
const TIME_STEPS: [f64; 12] = [
    12.0 * MONTH,
    3.0 * MONTH,
    MONTH,
    7.0 * DAY,
    DAY,
    HOUR,
    30.0 * MINUTE,
    15.0 * MINUTE,
    10.0 * MINUTE,
    5.0 * MINUTE,
    MINUTE,
    1.0,
];

/// What the values on an axis are.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scale {
    /// In seconds, and grouped by this period.
    Time(Option<Period>),
    /// The numbers of years, months or the like.
    Calendar,
    Integers,
    /// Nothing is to be expected between any two.
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Cadence {
    pub step: f64,
    /// How far a position may be from a whole number of steps: months and days differ in length.
    pub tolerance: f64,
}

impl Cadence {
    fn in_time(step: f64) -> Self {
        let tolerance = match step {
            MONTH.. => 4.0 * DAY,
            DAY.. => HOUR,
            _ => 0.0,
        };
        Self { step, tolerance }
    }

    /// The longest step that all positions keep to. They are distinct, and rise or fall.
    pub(super) fn of(scale: Scale, positions: &[f64]) -> Option<Self> {
        let fits = |cadence: &Self| cadence.fits(positions);
        let whole = |step| Self { step, tolerance: 0.0 };
        match scale {
            Scale::Time(Some(period)) => Some(Self::in_time(period.length())),
            _ if positions.len() < 2 => None,
            Scale::Time(None) => TIME_STEPS.into_iter().map(Self::in_time).find(fits),
            // A census is not missing in the years between.
            Scale::Calendar if positions.len() > 2 => {
                [10.0, 5.0, 1.0].map(whole).into_iter().find(fits)
            }
            Scale::Calendar => Some(whole(1.0)).filter(fits),
            Scale::Integers => Some(whole(1.0)).filter(|it| fits(it) && it.is_dense(positions)),
            Scale::Other => None,
        }
    }

    /// How many steps lie between two positions.
    pub(super) fn steps(self, from: f64, to: f64) -> f64 {
        ((to - from).abs() / self.step).round()
    }

    fn fits(self, positions: &[f64]) -> bool {
        let first = positions[0];
        positions.windows(2).all(|pair| {
            let steps = self.steps(first, pair[1]);
            steps > self.steps(first, pair[0])
                && ((pair[1] - first).abs() - steps * self.step).abs() <= self.tolerance
        })
    }

    /// Whether most steps have a position.
    fn is_dense(self, positions: &[f64]) -> bool {
        let adjacent = positions.windows(2).filter(|pair| self.steps(pair[0], pair[1]) == 1.0);
        2 * adjacent.count() + 1 >= positions.len()
    }
}

/// The longest distance that a line through the positions `own` may bridge. `all` are those of all
/// series. Both rise.
pub(super) fn longest_join(scale: Scale, all: &[f64], own: &[f64]) -> f64 {
    let is_binding = |cadence: &Cadence| {
        scale != Scale::Time(None) || cadence.step >= MONTH || cadence.is_dense(all)
    };
    if let Some(cadence) = Cadence::of(scale, all).filter(is_binding) {
        return 1.5 * cadence.step;
    }
    // Among irregular times, only a pause far longer than the usual one is a gap.
    let distances = own.windows(2).map(|pair| pair[1] - pair[0]);
    let mut distances: Vec<_> = distances.filter(|distance| *distance > 0.0).collect();
    distances.sort_by(f64::total_cmp);
    match (scale, distances.get(distances.len() / 2)) {
        (Scale::Time(_), Some(median)) => 20.0 * median,
        _ => f64::INFINITY,
    }
}
