//! The line under a chart: what it covers, and what can be done with it.

use jobdeck_core::result::Aggregate;
use leptos::prelude::*;

use super::Charting;
use crate::ui::{
    browser::{download, plotter::Plotter},
    kit::{Button, IconButton, Look, format::counted, icons, when},
    result::export::file_name,
};

pub(super) fn view(charting: Charting) -> AnyView {
    let Charting { model, plotter, is_full, .. } = charting;
    let text = move || {
        charting.drawn(|drawn| {
            format!("From {}. {}", counted(drawn.rows, "row"), drawn.notes.join(" "))
        })
    };
    let combine = move |label: &'static str, aggregate| {
        let on_click = move || charting.edit(|spec| spec.aggregate = Some(aggregate));
        view! { <Button label on_click /> }
    };
    let lacks_aggregate = move || charting.drawn(|drawn| drawn.lacks_aggregate) == Some(true);
    let offers = move || {
        [combine("Add them up", Aggregate::Sum), combine("Average them", Aggregate::Average)]
    };
    let save = move |label: &'static str, extension: &'static str| {
        let on_click = move || {
            let Some(picture) = plotter.read_value().as_ref().map(|it| it.picture(extension))
            else {
                return;
            };
            model.tasks.spawn(async move {
                if let Some(address) = model.report(picture.await) {
                    download(&address, &file_name("chart", extension));
                }
            });
        };
        view! { <Button label icon=icons::LuImageDown look=Look::Quiet on_click /> }
    };
    let copy = move || {
        let Some(copied) = plotter.read_value().as_ref().map(Plotter::copy) else { return };
        model.tasks.spawn(async move {
            if model.report(copied.await).is_some() {
                model.announcement.set("Copied the chart as a picture".into());
            }
        });
    };
    view! {
        <div class="chart-caption">
            <p role="note" aria-label="Chart coverage">{text}</p>
            {when(lacks_aggregate, offers)}
            {reset_zoom(charting)}
            {save("Download PNG", "png")}
            {save("Download SVG", "svg")}
            <IconButton icon=icons::LuCopy label="Copy as a picture" on_click=copy />
            <IconButton
                icon=icons::LuMaximize2
                label="Fill the window"
                pressed=is_full
                on_click=move || is_full.set(!is_full.get())
            />
        </div>
    }
    .into_any()
}

pub(super) fn reset_zoom(Charting { zoom, .. }: Charting) -> AnyView {
    when(
        move || zoom.read().is_some(),
        move || view! { <Button label="Reset zoom" icon=icons::LuZoomOut on_click=move || zoom.set(None) /> },
    )
}
