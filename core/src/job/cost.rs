//! The byte cap and the price of a scan.

use serde::{Deserialize, Serialize};

const MIB: u64 = 1 << 20;
const TIB: f64 = (1u64 << 40) as f64;

/// The limit that every query of a connection carries.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct CostGuard {
    /// A query that would bill more fails free of charge.
    pub max_bytes_billed: u64,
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
    /// Present if it is above the connection's cap: the
    /// [`max_bytes_billed`](super::JobSpec::max_bytes_billed) to run it with once the user agrees.
    pub raised_cap: Option<u64>,
}

impl CostGuard {
    /// The cost of processing `bytes`.
    pub fn cost(&self, bytes: u64) -> Cost {
        // Tables grow between estimate and run, and each is billed for at least 10 MiB.
        let with_margin = bytes.saturating_add((bytes / 20).max(100 * MIB));
        Cost {
            bytes,
            usd: bytes as f64 / TIB * self.usd_per_tib,
            raised_cap: (bytes > self.max_bytes_billed).then_some(with_margin),
        }
    }
}
