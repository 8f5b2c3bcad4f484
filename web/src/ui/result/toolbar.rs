//! The bar above the grid.

use gloo_timers::callback::Timeout;
use icondata_core::Icon as IconData;
use leptos::{html, prelude::*};

use super::{
    chart::ChartButton,
    compare::CompareButton,
    explore::Chips,
    model::{PanelTab, Popup, ResultModel},
    open_as_sql::OpenAsSqlTool,
    pivot::{PivotButton, source_of},
    saved_view::ResetViewButton,
};
use crate::ui::{
    kit::{Anchor, Icon, IconButton, SearchBox, aria, icons},
    local::KeepButton,
};

/// A search starts once typing has paused for this long.
const TYPING_MS: u32 = 200;

#[component]
pub fn Toolbar(model: ResultModel) -> impl IntoView {
    let hidden = Memo::new(move |_| model.sheet.read().layout().hidden());
    let columns = Signal::derive(move || match hidden.get() {
        0 => "Columns".to_string(),
        hidden => format!("Columns ({hidden} hidden)"),
    });
    // A pivot's periods are dates, but its source's zone decides what falls into them.
    let source = source_of(model);
    let zone = Signal::derive(move || source.zone());
    let zone_picker = source.has_instants.get_value().then(|| {
        let name = Signal::derive(move || format!("Time zone: {}", zone.get()));
        view! { <Opener model=source popup=Popup::Zones icon=icons::LuGlobe text=zone name /> }
    });
    let is_overview = Signal::derive(move || model.panel.get() == Some(PanelTab::Overview));
    let is_open = Signal::derive(move || model.panel.get().is_some() && !is_overview.get());
    view! {
        <div class="toolbar result-toolbar">
            <Search model />
            <Chips model />
            <div class="view-tools">
                <OpenAsSqlTool model />
                <ResetViewButton model />
            </div>
            {zone_picker}
            <div class="grid-tools" hidden=move || model.is_charted.get()>
                <Opener model popup=Popup::Columns icon=icons::LuColumns3 text=columns name=columns />
                <Opener model popup=Popup::GoToRow icon=icons::LuListOrdered name="Go to row" />
                <Opener model popup=Popup::Copy icon=icons::LuCopy name="Copy selection" />
                <IconButton
                    icon=icons::LuChartNoAxesColumn
                    label="Overview"
                    pressed=is_overview
                    on_click=move || model.panel.set((!is_overview.get()).then_some(PanelTab::Overview))
                />
                <IconButton
                    icon=icons::LuScanEye
                    label="Inspector"
                    pressed=is_open
                    on_click=move || model.panel.set((!is_open.get()).then_some(PanelTab::Value))
                />
            </div>
            <PivotButton model />
            <ChartButton model />
            <CompareButton model />
            <KeepButton result=model.id() />
            <Opener model popup=Popup::Export icon=icons::LuDownload text="Export" name="Export" />
        </div>
    }
}

/// A button that opens a popup.
#[component]
fn Opener(
    model: ResultModel,
    popup: Popup,
    icon: IconData,
    #[prop(into)] name: Signal<String>,
    #[prop(optional, into)] text: Option<Signal<String>>,
) -> impl IntoView {
    let button = NodeRef::<html::Button>::new();
    let kind = if matches!(popup, Popup::Copy | Popup::Export) { "menu" } else { "dialog" };
    let popup = StoredValue::new(popup);
    let is_open =
        move || model.popup.read().as_ref().is_some_and(|(open, _)| *open == *popup.read_value());
    view! {
        <button
            node_ref=button
            type="button"
            class="button quiet"
            class:square=text.is_none()
            title=name
            aria-label=name
            aria-haspopup=kind
            aria-expanded=move || aria(is_open())
            on:click=move |_| {
                let anchor = button.get().map(|button| Anchor::of(&button));
                model.toggle(popup.get_value(), anchor.unwrap_or_default());
            }
        >
            <Icon icon />
            {text}
        </button>
    }
}

#[component]
fn Search(model: ResultModel) -> impl IntoView {
    let pause = StoredValue::new_local(None::<Timeout>);
    let search = move |text: String| {
        pause.set_value(None);
        if text != model.wanted.read_untracked().search {
            model.edit_view(|view| view.search = text);
        }
    };
    let wanted = Memo::new(move |_| model.wanted.read().search.clone());
    view! {
        <SearchBox
            label="Search shown columns"
            placeholder="Search shown columns"
            value=wanted
            on:input=move |event| {
                let text = event_target_value(&event);
                pause.set_value(Some(Timeout::new(TYPING_MS, move || search(text))));
            }
            // Whatever the user turns to next, such as Export, must know of the search.
            on:focusout=move |event| {
                if pause.try_with_value(Option::is_some) == Some(true) {
                    search(event_target_value(&event));
                }
            }
            on:keydown=move |event: web_sys::KeyboardEvent| match event.key().as_str() {
                "Enter" => search(event_target_value(&event)),
                "ArrowDown" => model.focus(),
                _ => {}
            }
        />
    }
}
