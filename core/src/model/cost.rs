//! The byte cap and the price of a scan.

use serde::{Deserialize, Serialize};

use super::{Accuracy, JobSpec, Problem};

const MIB: u64 = 1 << 20;
const TIB: f64 = (1u64 << 40) as f64;

/// The limit that every query of a connection carries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostGuard {
    /// A query that would bill more fails free of charge.
    pub max_bytes_billed: u64,
    /// What no job's own cap can pass.
    pub ceiling: Option<u64>,
    /// The on-demand price.
    pub usd_per_tib: f64,
}

/// What a query would cost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cost {
    /// The bytes that it would process.
    pub bytes: u64,
    /// Their price in US dollars.
    pub usd: f64,
    /// How sure these figures are.
    pub accuracy: Accuracy,
    /// Present if it is above the connection's cap: the
    /// [`max_bytes_billed`](super::JobSpec::max_bytes_billed) to run it with once the user agrees.
    pub raised_cap: Option<u64>,
    /// It is above the connection's ceiling too, so that there is nothing to agree to.
    pub is_over_ceiling: bool,
}

impl CostGuard {
    /// The most that the job of `spec` may bill.
    pub fn byte_cap(&self, spec: &JobSpec) -> u64 {
        self.within_ceiling(spec.max_bytes_billed.unwrap_or(self.max_bytes_billed))
    }

    fn within_ceiling(&self, bytes: u64) -> u64 {
        bytes.min(self.ceiling.unwrap_or(u64::MAX))
    }

    /// The cost of processing `bytes`.
    pub fn cost(&self, bytes: u64) -> Cost {
        self.cost_with(bytes, Accuracy::Exact)
    }

    pub(crate) fn cost_with(&self, bytes: u64, accuracy: Accuracy) -> Cost {
        // Tables grow between estimate and run, and each is billed for at least 10 MiB.
        let margin = if accuracy.is_bounded() { bytes / 20 } else { bytes };
        let with_margin = bytes.saturating_add(margin.max(100 * MIB));
        Cost {
            bytes,
            usd: bytes as f64 / TIB * self.usd_per_tib,
            accuracy,
            raised_cap: (bytes > self.max_bytes_billed).then_some(self.within_ceiling(with_margin)),
            is_over_ceiling: self.within_ceiling(bytes) < bytes,
        }
    }

    /// The cost of a job that its cap has stopped, always with a cap to run it again with. Where
    /// the engine did not say what it needs, all that is known is that the cap was too low.
    pub fn cost_of_stopped(&self, spec: &JobSpec, problem: &Problem) -> Cost {
        let cap = self.byte_cap(spec);
        let (bytes, accuracy) = match problem.bytes_needed {
            Some(bytes) => (bytes, problem.accuracy),
            None => (cap, Accuracy::AtLeast),
        };
        let cost = Self { max_bytes_billed: 0, ..*self }.cost_with(bytes.max(1), accuracy);
        Cost { is_over_ceiling: cost.is_over_ceiling || self.ceiling == Some(cap), ..cost }
    }
}
