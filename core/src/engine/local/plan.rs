//! The plan that DuckDB's `EXPLAIN` gives as JSON.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Local;
use crate::{
    Error, Result,
    engine::{Explainer, plan_builder::PlanBuilder},
    model::{ExplainMode, JobSpec, PlanNode, QueryPlan},
    sql::{Dialect::DuckDb, tokens},
};

const ESTIMATE: &str = "Estimated Cardinality";
/// What says most about an operator, the best first.
const SUMMARIES: &[&str] = &[
    "Table",
    "Conditions",
    "Expression",
    "Aggregates",
    "Groups",
    "Order By",
    "Function",
    "Projections",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Operator {
    #[serde(alias = "operator_name")]
    name: String,
    /// In seconds.
    operator_timing: Option<f64>,
    operator_cardinality: Option<u64>,
    result_set_size: Option<u64>,
    extra_info: Map<String, Value>,
    children: Vec<Operator>,
}

impl Explainer for Local {
    fn explain(&self, spec: JobSpec, mode: ExplainMode) -> Result<JobSpec> {
        let options = match mode {
            ExplainMode::Estimate => "FORMAT JSON",
            ExplainMode::Analyze if tokens(&spec.sql, DuckDb).any(|it| it.is_any(&["nextval"])) => {
                return Err(Error::Invalid(
                    "Nothing was run: measuring this query would advance a sequence.".into(),
                ));
            }
            ExplainMode::Analyze => "ANALYZE, FORMAT JSON",
        };
        Ok(JobSpec { sql: format!("EXPLAIN ({options}) {}", spec.sql), ..spec })
    }

    fn read_plan(&self, mut row: Vec<String>) -> QueryPlan {
        let text = row.pop();
        let json = text.as_deref().unwrap_or_default();
        // A measured plan is one object for the whole query, and an estimated one a list of roots.
        let roots = match json.trim_start().starts_with('[') {
            true => serde_json::from_str(json),
            false => serde_json::from_str(json).map(|query: Operator| query.children),
        };
        let mut builder = PlanBuilder::default();
        add(&mut builder, roots.unwrap_or_default(), None);
        QueryPlan {
            nodes: builder.finish(),
            bytes_label: "Bytes out".into(),
            time_label: "Time".into(),
            text,
        }
    }
}

fn add(builder: &mut PlanBuilder, operators: Vec<Operator>, parent: Option<usize>) {
    for operator in operators {
        let position = match operator.name.trim() {
            "EXPLAIN_ANALYZE" => parent,
            _ => Some(builder.add(operator.node(), parent)),
        };
        add(builder, operator.children, position);
    }
}

impl Operator {
    fn node(&self) -> PlanNode {
        let info = |key: &str| self.extra_info.get(key).map(line).filter(|text| !text.is_empty());
        let keys = self.extra_info.keys().filter(|key| *key != ESTIMATE);
        PlanNode {
            name: self.name.trim().into(),
            summary: SUMMARIES.iter().find_map(|key| info(key)).unwrap_or_default(),
            rows_out: self.operator_cardinality,
            estimated_rows: info(ESTIMATE).and_then(|rows| rows.parse().ok()),
            bytes: self.result_set_size,
            micros: self.operator_timing.map(|seconds| (seconds * 1e6).round() as u64),
            details: keys.filter_map(|key| Some(format!("{key}: {}", info(key)?))).collect(),
            ..PlanNode::default()
        }
    }
}

fn line(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(line).collect::<Vec<_>>().join(", "),
        other => other.to_string(),
    }
}
