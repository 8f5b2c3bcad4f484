//! A query's plan, in the same shape for every engine.

use serde::{Deserialize, Serialize};

use crate::Millis;

/// How a plan is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ExplainMode {
    /// The statement is only planned.
    Estimate,
    /// The query runs and is measured.
    Analyze,
}

/// The stages or operators of a query.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct QueryPlan {
    /// A tree, depth first: each node is followed by those that feed it.
    pub nodes: Vec<PlanNode>,
    /// What the engine means by a node's `bytes`, such as `Shuffled`.
    pub bytes_label: String,
    /// What it means by a node's `micros`, such as `Slot time`.
    pub time_label: String,
    /// The plan as the engine wrote it.
    pub text: Option<String>,
}

/// One stage or operator. A figure is absent unless the engine gives it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PlanNode {
    pub name: String,
    /// What it works on, in one line.
    pub summary: String,
    /// 0 for a root.
    pub depth: u32,
    /// The engine's word.
    pub state: Option<String>,
    /// From 0 to 1.
    pub progress: Option<f32>,
    pub started_at: Option<Millis>,
    pub ended_at: Option<Millis>,
    pub rows_in: Option<u64>,
    pub rows_out: Option<u64>,
    pub estimated_rows: Option<u64>,
    pub bytes: Option<u64>,
    /// Its own work, summed over all workers, without that of the nodes that feed it.
    pub micros: Option<u64>,
    /// What it wrote to disk for want of memory.
    pub spilled_bytes: Option<u64>,
    /// How many times as long as the average its slowest worker computed.
    pub skew: Option<f32>,
    /// All else that the engine tells of it, a line each.
    pub details: Vec<String>,
}

impl QueryPlan {
    /// The work of all nodes together.
    pub fn total_micros(&self) -> u64 {
        self.nodes.iter().filter_map(|node| node.micros).fold(0, u64::saturating_add)
    }

    /// The position of the node that worked longest, if any was measured.
    pub fn costliest(&self) -> Option<usize> {
        let times = self.nodes.iter().enumerate().rev();
        let (index, longest) = times.max_by_key(|(_, node)| node.micros)?;
        (longest.micros > Some(0)).then_some(index)
    }
}
