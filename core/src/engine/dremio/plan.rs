//! The physical plan that Dremio's `EXPLAIN PLAN FOR` gives as text.

use super::Dremio;
use crate::{
    Result,
    engine::{Explainer, plan_builder::PlanBuilder},
    model::{ExplainMode, JobSpec, PlanNode, QueryPlan},
};

impl Explainer for Dremio {
    fn explain(&self, spec: JobSpec, _: ExplainMode) -> Result<JobSpec> {
        Ok(JobSpec { sql: format!("EXPLAIN PLAN FOR {}", spec.sql), ..spec })
    }

    fn read_plan(&self, row: Vec<String>) -> QueryPlan {
        let text = row.into_iter().next();
        QueryPlan {
            nodes: operators(text.as_deref().unwrap_or_default()),
            text,
            ..QueryPlan::default()
        }
    }
}

/// A line is the operator's id, its indentation, and then
/// `Name(arguments) : rowType = …: rowcount = 5.0, cumulative cost = {…}, id = 7`.
/// The first operator of a fragment is indented with dashes.
fn operators(text: &str) -> Vec<PlanNode> {
    let mut builder = PlanBuilder::default();
    for line in text.lines() {
        let content = line.trim_start_matches(|c: char| c.is_ascii_digit() || c == '-' || c == ' ');
        let margin = &line[..line.len() - content.len()];
        let (operator, figures) = content.rsplit_once(" : rowType = ").unwrap_or((content, ""));
        let (name, arguments) = operator.split_once('(').unwrap_or((operator, ""));
        if name.is_empty() || !name.chars().all(char::is_alphanumeric) {
            continue;
        }
        let (row_type, estimates) = figures.rsplit_once(": rowcount = ").unwrap_or_default();
        let (rows, cost) = estimates.split_once(", ").unwrap_or_default();
        let details = [margin.split(' ').next().unwrap_or_default(), row_type, cost];
        let node = PlanNode {
            name: name.into(),
            summary: arguments.strip_suffix(')').unwrap_or(arguments).into(),
            estimated_rows: rows.parse::<f64>().ok().map(|rows| rows.round() as u64),
            details: details.into_iter().filter(|it| !it.is_empty()).map(String::from).collect(),
            ..PlanNode::default()
        };
        builder.add_indented(node, margin.len());
    }
    builder.finish()
}
