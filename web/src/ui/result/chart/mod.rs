//! A chart of the rows in view, in place of the grid. The worker chooses it and makes its points.

mod controls;

use jobdeck_core::{Error, Result, result::ChartRequest};
use jobdeck_workbench::protocol::{DrawChart, DrawnChart};
use leptos::{html, prelude::*};

use super::{
    export::file_name,
    model::{ResultModel, TaskKind},
};
use crate::ui::{
    browser::{download, plotter::Plotter},
    kit::{
        Alert, Button, Empty, Icon, Loading, Look, aria, depend_on, format::counted, icons,
        restarting, watch,
    },
};

#[component]
pub fn ChartButton(model: ResultModel) -> impl IntoView {
    view! {
        <button
            type="button"
            class="button quiet"
            title="Chart the rows in view"
            aria-label="Chart"
            aria-pressed=move || aria(model.is_charted.get())
            on:click=move |_| model.is_charted.update(|is_charted| *is_charted = !*is_charted)
        >
            <Icon icon=icons::LuChartLine />
            "Chart"
        </button>
    }
}

#[component]
pub fn ChartView(model: ResultModel) -> impl IntoView {
    let answer = RwSignal::new(None::<Result<DrawnChart>>);
    let (view, attempt) = (model.view_changes(), Trigger::new());
    watch(move || {
        depend_on(view);
        attempt.track();
        let request = model.chart.get();
        model.ask(TaskKind::Chart, |task| DrawChart { result: model.id(), task, request }, answer);
    });
    let drawn = move || answer.get()?.ok();
    // The controls keep the last chart that could be drawn, so that a bad choice can be undone.
    let spec = Memo::new(move |last: Option<&Option<_>>| match model.chart.get() {
        ChartRequest::Spec(spec) if drawn().is_none() => Some(spec),
        _ => drawn().map(|drawn| drawn.spec).or(last.cloned().flatten()),
    });

    let (surface, plotter) = (NodeRef::<html::Div>::new(), StoredValue::new_local(None::<Plotter>));
    let plot = Memo::new(move |_| drawn()?.plot);
    restarting(move || {
        let (surface, plot) = (surface.get()?, plot.get()?);
        let shown = plotter.write_value().get_or_insert_with(|| Plotter::new(&surface)).show(&plot);
        Some(async move { shown.await.unwrap_or_else(|error| answer.set(Some(Err(error)))) })
    });
    let save = move || {
        let picture = plotter.read_value().as_ref().and_then(Plotter::picture);
        if let Some(picture) = picture {
            download(&picture, &file_name("chart", "png"));
        }
    };

    let state = move || match answer.get() {
        None => view! { <div class="result-wait"><Loading text="Charting…" /></div> }.into_any(),
        Some(Err(Error::Canceled)) => view! {
            <Empty icon=icons::LuChartLine title="The chart was stopped">
                <Button label="Draw it" on_click=move || attempt.notify() />
            </Empty>
        }
        .into_any(),
        Some(Err(error)) => view! { <Alert error /> }.into_any(),
        Some(Ok(DrawnChart { plot: None, .. })) => {
            let hint = "No row in view has a value in these columns.";
            view! { <Empty icon=icons::LuChartLine title="Nothing to draw" hint /> }.into_any()
        }
        Some(Ok(DrawnChart { rows, notes, .. })) => {
            let text = format!("From {}. {}", counted(rows, "row"), notes.join(" "));
            view! {
                <div class="chart-caption">
                    <p role="note" aria-label="Chart coverage">{text}</p>
                    <Button label="Download PNG" icon=icons::LuImageDown look=Look::Quiet on_click=save />
                </div>
            }
            .into_any()
        }
    };
    view! {
        <div class="result-main">
            <section class="side-panel" aria-label="Chart settings">{controls::view(model, spec)}</section>
            <div class="chart">
                <div
                    node_ref=surface
                    class="chart-surface"
                    role="figure"
                    tabindex="0"
                    hidden=move || plot.read().is_none()
                />
                {state}
            </div>
        </div>
    }
}
