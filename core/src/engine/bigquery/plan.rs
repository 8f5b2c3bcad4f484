//! A job's `queryPlan`. BigQuery has no `EXPLAIN`: only a query that runs has a plan.

use serde_json::{Value, json};

use super::{
    BigQuery,
    status::share,
    wire::{Int64, PlanStage, PlanStep},
};
use crate::{
    Result,
    engine::{Explainer, plan_builder::PlanBuilder},
    model::{ExplainMode, JobSpec, PlanNode, QueryPlan},
};

impl Explainer for BigQuery {
    /// A result from the cache has no plan.
    fn explain(&self, spec: JobSpec, _: ExplainMode) -> Result<JobSpec> {
        let mut settings = spec.settings_object()?;
        if let Value::Object(query) = settings.entry("query").or_insert(json!({})) {
            query.insert("useQueryCache".into(), false.into());
        }
        Ok(JobSpec { settings: format!("{:#}", Value::Object(settings)), ..spec })
    }
}

pub(super) fn of_stages(stages: &[PlanStage]) -> QueryPlan {
    // The output comes last, and is to be the first root.
    let last_first = || stages.iter().rev();
    let mut builder = PlanBuilder::default();
    for stage in last_first() {
        builder.add(node(stage), None);
    }
    for (position, stage) in last_first().enumerate() {
        for id in stage.input_stages.iter().flatten() {
            if let Some(input) = last_first().position(|other| other.id == Some(*id)) {
                builder.link(position, input);
            }
        }
    }
    QueryPlan {
        nodes: builder.finish(),
        bytes_label: "Shuffled".into(),
        time_label: "Slot time".into(),
        text: serde_json::to_string_pretty(stages).ok().filter(|_| !stages.is_empty()),
    }
}

fn node(stage: &PlanStage) -> PlanNode {
    let count = |figure: Option<Int64>| figure.map(Int64::count);
    let steps = stage.steps.as_deref().unwrap_or_default();
    let substeps = steps.iter().flat_map(|step| step.substeps.iter().flatten());
    let tables: Vec<_> = substeps
        .filter_map(|it| it.strip_prefix("FROM "))
        .filter(|it| !it.starts_with("__"))
        .collect();
    let phases = [
        ("Wait", stage.wait_ms_avg, stage.wait_ms_max),
        ("Read", stage.read_ms_avg, stage.read_ms_max),
        ("Compute", stage.compute_ms_avg, stage.compute_ms_max),
        ("Write", stage.write_ms_avg, stage.write_ms_max),
    ];
    let phases = phases.into_iter().filter_map(|(phase, average, slowest)| {
        Some(format!("{phase}: {} ms on average, {} ms at most", average?.0, slowest?.0))
    });
    let workers = stage.parallel_inputs.map(|inputs| format!("Parallel inputs: {}", inputs.0));
    let compute = count(stage.compute_ms_max).zip(count(stage.compute_ms_avg));
    PlanNode {
        name: stage.name.clone().unwrap_or_default(),
        summary: tables.join(", "),
        state: stage.status.clone(),
        progress: (stage.completed_parallel_inputs.zip(stage.parallel_inputs))
            .and_then(|(done, all)| share(done, all)),
        started_at: stage.start_ms.map(|at| at.0),
        ended_at: stage.end_ms.map(|at| at.0),
        rows_in: count(stage.records_read),
        rows_out: count(stage.records_written),
        bytes: count(stage.shuffle_output_bytes),
        micros: count(stage.slot_ms).map(|millis| millis.saturating_mul(1000)),
        spilled_bytes: count(stage.shuffle_output_bytes_spilled),
        skew: compute.map(|(slowest, average)| slowest as f32 / average.max(1) as f32),
        details: steps.iter().flat_map(step_lines).chain(workers).chain(phases).collect(),
        ..PlanNode::default()
    }
}

fn step_lines(step: &PlanStep) -> impl Iterator<Item = String> {
    let substeps = step.substeps.iter().flatten().map(|substep| format!("  {substep}"));
    step.kind.clone().into_iter().chain(substeps)
}
