//! What only some engines tell: stages and reflections.

use jobdeck_core::{
    Millis,
    job::{JobDetails, PlanNode, Reflection, ReflectionRole},
};
use leptos::prelude::*;

use super::section;
use crate::ui::kit::format;

/// Each stage as a bar on one time axis. A stage that has not ended reaches to `now`.
pub fn stages(details: &JobDetails, now: Millis) -> AnyView {
    let mut stages: Vec<_> = details.plan.nodes.iter().rev().collect();
    stages.sort_by_key(|stage| stage.started_at.unwrap_or(Millis::MAX));
    if stages.iter().all(|stage| stage.started_at.is_none()) {
        return ().into_any();
    }
    let now = details.status.stats.ended_at.unwrap_or(now);
    let span = |stage: &PlanNode| {
        stage.started_at.map(|start| (start, stage.ended_at.unwrap_or(now).max(start)))
    };
    let spans = || stages.iter().copied().filter_map(span);
    let first = spans().map(|(start, _)| start).min().unwrap_or(0);
    let length = spans().map(|(_, end)| end.saturating_sub(first)).max().unwrap_or(0).max(1);
    let percent = |millis: Millis| (millis as f64 * 100.0 / length as f64) as u32;
    let row = |stage: &PlanNode| {
        let bar = span(stage).map(|(start, end)| {
            let (left, width) =
                (percent(start.saturating_sub(first)), percent(end.saturating_sub(start)));
            view! {
                <span
                    class:running=stage.ended_at.is_none()
                    style=format!("left:{left}%;width:{width}%")
                />
            }
        });
        let figures = [
            stage.state.as_deref().map(str::to_lowercase),
            stage
                .progress
                .filter(|_| stage.ended_at.is_none())
                .map(|done| format!("{}%", (done * 100.0) as u32)),
            stage.rows_in.map(|rows| format!("{} in", format::counted(rows, "row"))),
            stage.rows_out.map(|rows| format!("{} out", format::count(rows))),
        ];
        let figures =
            figures.into_iter().take(if stage.started_at.is_some() { usize::MAX } else { 1 });
        view! {
            <li>
                <span class="truncate">{stage.name.clone()}</span>
                <time>
                    {span(stage).map(|(start, end)| format::duration(end.saturating_sub(start)))}
                </time>
                <div class="stage-track">{bar}</div>
                <small>{figures.flatten().collect::<Vec<_>>().join(" · ")}</small>
            </li>
        }
    };
    section(
        "Stages",
        view! { <ol class="stages">{stages.iter().copied().map(row).collect_view()}</ol> },
    )
}

pub fn reflections(details: &JobDetails) -> AnyView {
    if details.reflections.is_empty() {
        return ().into_any();
    }
    let item = |Reflection { name, dataset, .. }| view! { <li>{name} <code>{dataset}</code></li> };
    let group = |role: ReflectionRole| {
        let members = details.reflections.iter().filter(|reflection| reflection.role == role);
        let items: Vec<_> = members.cloned().map(item).collect();
        let title = format!("{role:?}");
        (!items.is_empty()).then(|| {
            view! {
                <div class="reflections" role="group" aria-label=title.clone()>
                    <h4>{title.clone()}</h4>
                    <small>{role.explanation()}</small>
                    <ul>{items}</ul>
                </div>
            }
        })
    };
    let roles = [ReflectionRole::Chosen, ReflectionRole::Matched, ReflectionRole::Considered];
    section("Reflections", roles.map(group))
}
