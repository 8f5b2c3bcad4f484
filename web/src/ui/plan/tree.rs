//! A plan's steps, a row each, with their figures in columns.

use std::collections::BTreeSet;

use jobdeck_core::job::{PlanNode, QueryPlan};
use leptos::prelude::*;

use crate::ui::kit::{Icon, aria, format, icons};

/// A worker that computes this many times as long as the average holds its stage up.
const SKEWED_FROM: f32 = 4.0;
/// Deeper steps would leave no room for their names.
const DEEPEST_INDENT: u32 = 30;

/// A column's heading, and the text of its cell for a step.
type Figure = (String, fn(&PlanNode) -> Option<String>);

#[component]
pub(super) fn Tree(plan: Memo<QueryPlan>) -> impl IntoView {
    let unfolded = RwSignal::new(BTreeSet::<usize>::new());
    move || {
        let plan = plan.read();
        let figures = figures(&plan);
        let (total, costliest) = (plan.total_micros(), plan.costliest());
        let columns = figures.len() + 1 + usize::from(total > 0);
        let row = |(index, node): (usize, &PlanNode)| {
            let is_open = move || unfolded.read().contains(&index);
            let toggle =
                move |_| unfolded.update(|all| _ = all.remove(&index) || all.insert(index));
            let indent = format!("--depth:{}", node.depth.min(DEEPEST_INDENT));
            let is_costliest = costliest == Some(index);
            // The row may have had to cut the summary.
            let is_repeated = node.details.iter().any(|line| line.contains(&node.summary));
            let summary = Some(&node.summary).filter(|it| !it.is_empty() && !is_repeated);
            let lines = summary.into_iter().chain(&node.details);
            let details = lines.cloned().collect::<Vec<_>>().join("\n");
            let is_bare = details.is_empty();
            view! {
                <tr class:costliest=is_costliest style=indent.clone()>
                    <th scope="row">
                        <button type="button" aria-expanded=move || aria(is_open()) disabled=is_bare on:click=toggle>
                            <Icon icon=icons::LuChevronRight />
                            <span class="visually-hidden">{format!("Level {}: ", node.depth + 1)}</span>
                            <strong>{node.name.clone()}</strong>
                            {badges(node, is_costliest)}
                            <code class="truncate">{node.summary.clone()}</code>
                        </button>
                    </th>
                    {figures.iter().map(|(_, cell)| view! { <td>{cell(node)}</td> }).collect_view()}
                    {(total > 0).then(|| view! { <td>{node.micros.map(|micros| share(micros, total))}</td> })}
                </tr>
                {move || is_open().then(|| view! {
                    <tr class="plan-details" style=indent.clone()>
                        <td colspan=columns><pre class="mono">{details.clone()}</pre></td>
                    </tr>
                })}
            }
        };
        view! {
            <table class="plain-table plan-tree" aria-label="Steps">
                <thead>
                    <tr>
                        <th>"Step"</th>
                        {figures.iter().map(|(heading, _)| view! { <th>{heading.clone()}</th> }).collect_view()}
                        {(total > 0).then(|| view! { <th class="share">"Share of time"</th> })}
                    </tr>
                </thead>
                <tbody>{plan.nodes.iter().enumerate().map(row).collect_view()}</tbody>
            </table>
        }
    }
}

/// The columns that any step has a figure for.
fn figures(plan: &QueryPlan) -> Vec<Figure> {
    let mut all: Vec<Figure> = vec![
        ("Rows in".into(), |node| node.rows_in.map(format::count)),
        ("Rows out".into(), |node| node.rows_out.map(format::count)),
        ("Estimated rows".into(), |node| node.estimated_rows.map(format::count)),
        (plan.bytes_label.clone(), |node| node.bytes.map(format::bytes)),
        (plan.time_label.clone(), |node| node.micros.map(format::micros)),
    ];
    all.retain(|(_, cell)| plan.nodes.iter().any(|node| cell(node).is_some()));
    all
}

fn badges(node: &PlanNode, is_costliest: bool) -> impl IntoView + use<> {
    let unfinished = node.progress.filter(|done| *done < 1.0).zip(node.state.as_ref());
    let warnings = [
        is_costliest.then(|| "costliest".into()),
        node.spilled_bytes
            .filter(|bytes| *bytes > 0)
            .map(|it| format!("spilled {}", format::bytes(it))),
        node.skew.filter(|skew| *skew >= SKEWED_FROM).map(|skew| format!("skew {skew:.0}×")),
    ];
    let state = unfinished
        .map(|(done, state)| format!("{} · {}%", state.to_lowercase(), (done * 100.0) as u32));
    view! {
        {state.map(|text| view! { <span class="badge">{text}</span> })}
        {warnings.map(|text: Option<String>| text.map(|text| view! { <span class="badge warning">{text}</span> }))}
    }
}

fn share(micros: u64, total: u64) -> impl IntoView {
    let percent = micros as f64 * 100.0 / total as f64;
    view! {
        <div class="share">
            <div class="stage-track"><span style=format!("width:{percent:.1}%") hidden=micros == 0 /></div>
            {format!("{percent:.0}%")}
        </div>
    }
}
