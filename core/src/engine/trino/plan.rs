//! Trino's plans: the stages of any query, and the operators in the text of an `EXPLAIN`.

use std::collections::HashMap;

use super::{Trino, wire::StageStats};
use crate::{
    Result,
    engine::{Explainer, plan_builder::PlanBuilder},
    model::{ExplainMode, JobSpec, PlanNode, QueryPlan},
};

const TIME_LABEL: &str = "CPU time";
/// In microseconds.
const DURATIONS: &[(&str, f64)] =
    &[("ns", 1e-3), ("us", 1.0), ("ms", 1e3), ("s", 1e6), ("m", 6e7), ("h", 3.6e9), ("d", 8.64e10)];
const SIZES: [&str; 6] = ["B", "kB", "MB", "GB", "TB", "PB"];

impl Explainer for Trino {
    fn explain(&self, spec: JobSpec, mode: ExplainMode) -> Result<JobSpec> {
        let command = match mode {
            ExplainMode::Estimate => "EXPLAIN (TYPE DISTRIBUTED)",
            ExplainMode::Analyze => "EXPLAIN ANALYZE",
        };
        Ok(JobSpec { sql: format!("{command} {}", spec.sql), ..spec })
    }

    fn read_plan(&self, mut row: Vec<String>) -> QueryPlan {
        let text = row.pop();
        QueryPlan {
            nodes: operators(text.as_deref().unwrap_or_default()),
            bytes_label: "Bytes out".into(),
            time_label: TIME_LABEL.into(),
            text,
        }
    }
}

pub(super) fn of_stages(root: &StageStats) -> QueryPlan {
    let mut builder = PlanBuilder::default();
    let mut waiting = vec![(root, None)];
    while let Some((stage, parent)) = waiting.pop() {
        let position = builder.add(stage_node(stage), parent);
        waiting.extend(stage.sub_stages.iter().flatten().rev().map(|it| (it, Some(position))));
    }
    QueryPlan {
        nodes: builder.finish(),
        bytes_label: "Bytes in".into(),
        time_label: TIME_LABEL.into(),
        text: serde_json::to_string_pretty(root).ok(),
    }
}

fn stage_node(stage: &StageStats) -> PlanNode {
    let splits = stage.completed_splits.zip(stage.total_splits.filter(|all| *all > 0));
    let details = [
        stage.nodes.map(|nodes| format!("Nodes: {nodes}")),
        splits.map(|(done, all)| format!("Splits: {done} of {all}")),
        stage.wall_time_millis.map(|millis| format!("Scheduled: {millis} ms")),
    ];
    PlanNode {
        name: format!("Stage {}", stage.stage_id.as_deref().unwrap_or_default()),
        state: stage.state.clone(),
        progress: splits.map(|(done, all)| (done as f32 / all as f32).min(1.0)),
        rows_in: stage.processed_rows,
        bytes: stage.processed_bytes,
        micros: stage.cpu_time_millis.map(|millis| millis.saturating_mul(1000)),
        details: details.into_iter().flatten().collect(),
        ..PlanNode::default()
    }
}

/// `EXPLAIN ANALYZE` has no format but text. There each fragment has a tree of its own, whose
/// remote sources name the fragments that feed it.
fn operators(text: &str) -> Vec<PlanNode> {
    let mut builder = PlanBuilder::default();
    let (mut fragments, mut sources) = (HashMap::new(), Vec::new());
    let mut awaits_root = true;
    for line in text.lines() {
        let content = line.trim_start_matches([' ', '│', '├', '└', '─']);
        let margin = &line[..line.len() - content.len()];
        let operator = content.split_once('[').filter(|(name, _)| {
            !name.is_empty()
                && name.chars().all(char::is_alphanumeric)
                && (awaits_root || margin.contains('─'))
        });
        if let Some((id, kind)) = line.strip_prefix("Fragment ").and_then(|it| it.split_once(' ')) {
            let summary = kind.trim_matches(['[', ']']).into();
            let node = PlanNode { name: format!("Fragment {id}"), summary, ..PlanNode::default() };
            fragments.insert(id, builder.add_indented(node, 0));
            awaits_root = true;
        } else if let Some((name, arguments)) = operator {
            let arguments = arguments.strip_suffix(']').unwrap_or(arguments);
            let node =
                PlanNode { name: name.into(), summary: arguments.into(), ..PlanNode::default() };
            let position = builder.add_indented(node, margin.chars().count());
            let ids = between(arguments, "sourceFragmentIds = [", "]").into_iter();
            sources.extend(ids.flat_map(|ids| ids.split(", ")).map(|id| (position, id)));
            awaits_root = false;
        } else if let Some(node) = builder.last().filter(|_| !content.is_empty()) {
            // A fragment's figures are those of its operators over again.
            if !awaits_root {
                take_figures(node, content);
            }
            node.details.push(content.into());
        }
    }
    for (position, id) in sources {
        if let Some(fragment) = fragments.get(id) {
            builder.link(position, *fragment);
        }
    }
    builder.finish()
}

fn take_figures(node: &mut PlanNode, line: &str) {
    if let Some(figures) = line.strip_prefix("CPU: ") {
        node.micros = figures.split(' ').next().and_then(micros);
        let output = figures.split_once("Output: ").map_or("", |(_, output)| output);
        node.rows_out = count(output);
        node.bytes = between(output, "(", ")").and_then(bytes);
        node.spilled_bytes = figures.split_once("Spilled: ").and_then(|(_, size)| bytes(size));
    } else if let Some(input) = line.strip_prefix("Input: ") {
        node.rows_in = count(input);
    } else if line.starts_with("Estimates: ") {
        // An operator that scans, filters and projects has an estimate for each step.
        node.estimated_rows = line.rsplit("{rows: ").next().and_then(count);
    }
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

fn count(text: &str) -> Option<u64> {
    text.split(' ').next()?.parse().ok()
}

/// `1.5` and `ms` for `1.50ms`.
fn amount(text: &str) -> Option<(f64, &str)> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic)?);
    Some((number.parse().ok()?, unit))
}

fn micros(text: &str) -> Option<u64> {
    let (number, unit) = amount(text)?;
    let (_, micros) = DURATIONS.iter().find(|(known, _)| *known == unit)?;
    Some((number * micros).round() as u64)
}

fn bytes(text: &str) -> Option<u64> {
    let (number, unit) = amount(text)?;
    let power = SIZES.iter().position(|known| *known == unit)?;
    Some((number * 1024_f64.powi(power as i32)).round() as u64)
}

#[cfg(test)]
mod tests {
    const ANALYZED: &str = "\
Trino version: 434
Fragment 1 [HASH]
    CPU: 9.00s, Scheduled: 9.72s, Input: 12 rows (108B); per task: avg.: 12.00, Output: 3 rows (27B)
    Output layout: [status]
    InnerJoin[criteria = (a = b)]
    │   CPU: 1.50m (3.51%), Scheduled: 63.00ms (15.11%), Output: 1 row (1.50kB), Spilled: 2MB
    ├─ RemoteSource[sourceFragmentIds = [2]]
    │      Layout: [a:bigint]
    └─ Values[]
           Estimates: {rows: ? (?), cpu: ?}

Fragment 2 [SOURCE]
    ScanFilter[table = tpch:tiny:orders, filterPredicate = (x[1] > 0)]
        Estimates: {rows: 15000 (131.84kB), cpu: 131.84k}/{rows: 7500 (65.92kB), cpu: 131.84k}
        CPU: 374.17us (96.49%), Scheduled: 1.00s (84.89%), Output: 7304 rows (0B)
        Input: 15000 rows (0B), Filtered: 51.31%
";

    #[test]
    fn fragments_hang_under_their_remote_sources() {
        let nodes = super::operators(ANALYZED);
        let tree: Vec<_> = nodes.iter().map(|it| format!("{} {}", it.depth, it.name)).collect();
        let expected = [
            "0 Fragment 1",
            "1 InnerJoin",
            "2 RemoteSource",
            "3 Fragment 2",
            "4 ScanFilter",
            "2 Values",
        ];
        assert_eq!(tree, expected);
        let figures = |at: usize| {
            let it = &nodes[at];
            [it.rows_in, it.rows_out, it.estimated_rows, it.bytes, it.spilled_bytes, it.micros]
        };
        assert_eq!(figures(0), [None; 6]);
        assert_eq!(figures(1), [None, Some(1), None, Some(1536), Some(2 << 20), Some(90_000_000)]);
        assert_eq!(figures(4), [Some(15_000), Some(7304), Some(7500), Some(0), None, Some(374)]);
        assert_eq!(figures(5), [None; 6]);
    }
}
