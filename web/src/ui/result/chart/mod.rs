//! A chart of the rows in view, in place of the grid. The worker chooses it and makes its points.

mod caption;
mod controls;

use jobdeck_core::{
    Error, Result,
    result::{ChartRequest, ChartSpec, ChartStyle, Zoom},
};
use jobdeck_workbench::protocol::{DrawChart, DrawnChart};
use leptos::{html, prelude::*};

use super::model::{ResultModel, TaskKind};
use crate::ui::{
    browser::{dom, plotter::Plotter},
    kit::{Alert, Button, Empty, Icon, Loading, aria, depend_on, icons, restarting, watch},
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

/// What the chart, its settings and its caption share.
#[derive(Clone, Copy)]
struct Charting {
    model: ResultModel,
    answer: RwSignal<Option<Result<DrawnChart>>>,
    /// The chart that is wanted, once one has been suggested.
    spec: Memo<Option<ChartSpec>>,
    zoom: RwSignal<Option<Zoom>>,
    /// Whether it has the room of the editor and the side panes too.
    is_full: RwSignal<bool>,
    plotter: StoredValue<Option<Plotter>, LocalStorage>,
}

impl Charting {
    fn new(model: ResultModel) -> Self {
        let spec = Memo::new(move |_| match model.chart.get() {
            ChartRequest::Spec(spec) => Some(spec),
            _ => None,
        });
        Self {
            model,
            spec,
            answer: RwSignal::new(None),
            zoom: RwSignal::new(None),
            is_full: RwSignal::new(false),
            plotter: StoredValue::new_local(None),
        }
    }

    fn drawn<T>(self, read: impl FnOnce(&DrawnChart) -> T) -> Option<T> {
        self.answer.read().as_ref()?.as_ref().ok().map(read)
    }

    fn edit(self, edit: impl FnOnce(&mut ChartSpec)) {
        let Some(before) = self.spec.get_untracked() else { return };
        let mut spec = before.clone();
        edit(&mut spec);
        // A zoom's coordinates would mean something else on other axes.
        let axes = |it: &ChartSpec| (it.kind, it.x, it.y.clone(), it.period, it.options.order);
        if axes(&spec) != axes(&before) {
            self.zoom.set(None);
        }
        let request = ChartRequest::Spec(spec);
        // A choice that cannot be drawn stays as it is, so that it can be undone.
        let tidy = request.spec(&self.model.columns.read_value());
        self.model.chart.set(tidy.map_or(request, ChartRequest::Spec));
    }

    /// Asks for the points whenever something that they depend on has changed, and on `attempt`.
    fn follow_request(self, attempt: Trigger) {
        let Self { model, answer, zoom, .. } = self;
        let request = Memo::new(move |last: Option<&ChartRequest>| {
            let ChartRequest::Spec(spec) = model.chart.get() else { return model.chart.get() };
            let spec = ChartSpec { style: ChartStyle::default(), ..spec };
            let is_drawn = untrack(|| self.drawn(|drawn| drawn.spec == spec)) == Some(true);
            match last {
                Some(ChartRequest::Any) if is_drawn => ChartRequest::Any,
                _ => ChartRequest::Spec(spec),
            }
        });
        let view = model.view_changes();
        watch(move || {
            depend_on(view);
            depend_on(request);
            attempt.track();
            let (request, zoom) = (model.chart.get_untracked(), zoom.get());
            let call = |task| DrawChart { result: model.id(), task, request, zoom };
            model.ask(TaskKind::Chart, call, answer);
        });
        // A suggestion depends on the rows, and is kept so that a filter does not change it.
        watch(move || {
            if let Some(spec) = self.drawn(|drawn| drawn.spec.clone())
                && self.spec.read_untracked().is_none()
            {
                model.chart.set(ChartRequest::Spec(spec));
            }
        });
    }

    fn draw_on(self, surface: NodeRef<html::Div>) -> Memo<Option<String>> {
        let Self { model, plotter, .. } = self;
        let formats = Memo::new(move |_| model.sheet.read().layout().leaf_formats());
        let format = move |column: usize, text: String, is_tick: bool| {
            let format = formats.try_read_untracked()?.get(column)?.clone();
            if is_tick { format.tick(&text) } else { Some(format.apply(&text)?.text) }
        };
        let on_zoom = move |zoom| {
            if zoom != self.zoom.get_untracked() {
                self.zoom.set(zoom);
            }
        };
        let plot = Memo::new(move |_| self.drawn(|drawn| drawn.plot.clone())?);
        let style = Memo::new(move |_| self.spec.get().map(|spec| spec.style).unwrap_or_default());
        restarting(move || {
            depend_on(formats);
            let surface = surface.get()?;
            let mut plotter = plotter.write_value();
            let plotter = plotter.get_or_insert_with(|| Plotter::new(&surface, format, on_zoom));
            let shown = plotter.show(plot.read().as_ref()?, &style.read());
            Some(async move {
                if let Err(error) = shown.await {
                    self.answer.set(Some(Err(error)));
                }
            })
        });
        plot
    }
}

#[component]
pub fn ChartView(model: ResultModel) -> impl IntoView {
    let charting = Charting::new(model);
    let (surface, attempt) = (NodeRef::<html::Div>::new(), Trigger::new());
    charting.follow_request(attempt);
    let plot = charting.draw_on(surface);
    watch(move || {
        if charting.is_full.get() && plot.read().is_some() {
            dom::mark_root_until_cleanup("full-chart");
        }
    });

    let outcome = Memo::new(move |_| {
        let answer = charting.answer.read();
        Some(answer.as_ref()?.as_ref().map(|drawn| drawn.plot.is_some()).map_err(Error::clone))
    });
    let state = move || match outcome.get() {
        None => view! { <div class="result-wait"><Loading text="Charting…" /></div> }.into_any(),
        Some(Err(Error::Canceled)) => view! {
            <Empty icon=icons::LuChartLine title="The chart was stopped">
                <Button label="Draw it" on_click=move || attempt.notify() />
            </Empty>
        }
        .into_any(),
        Some(Err(error)) => view! { <Alert error /> }.into_any(),
        Some(Ok(false)) => {
            let hint = "No row in view has a value that this chart can show.";
            view! {
                <Empty icon=icons::LuChartLine title="Nothing to draw" hint>
                    {caption::reset_zoom(charting)}
                </Empty>
            }
            .into_any()
        }
        Some(Ok(true)) => caption::view(charting),
    };
    let on_key = move |event: web_sys::KeyboardEvent| {
        if event.key() == "Escape" && charting.is_full.get() {
            event.stop_propagation();
            charting.is_full.set(false);
        }
    };
    view! {
        <div class="result-main" on:keydown=on_key>
            <section class="side-panel" aria-label="Chart settings">{controls::view(charting)}</section>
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
