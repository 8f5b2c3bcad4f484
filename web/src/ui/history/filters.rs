//! The search box of the history, and its filters.

use jobdeck_core::job::Phase;
use jobdeck_workbench::protocol::HistoryFilter;
use leptos::{html::Div, prelude::*};

use crate::ui::{
    browser::{calendar::start_of_day, dom},
    kit::{
        Anchor, Button, IconButton, Popover, SearchBox, SelectField, icons, keyed, phase_word,
        watch,
    },
    state::app,
};

const PHASES: [Phase; 6] = [
    Phase::Queued,
    Phase::Running,
    Phase::Completed,
    Phase::Failed,
    Phase::Canceled,
    Phase::Unknown,
];

#[component]
pub fn Filters(filter: RwSignal<HistoryFilter>) -> impl IntoView {
    let app = app();
    let bar = NodeRef::<Div>::new();
    let open = RwSignal::new(None::<Anchor>);
    // What the fields hold. Empty means any.
    let [text, phase, connection, from, to] = [(); 5].map(|()| RwSignal::new(String::new()));
    let narrowing = [phase, connection, from, to];
    watch(move || {
        filter.set(HistoryFilter {
            text: text.get(),
            phase: PHASES.into_iter().find(|known| phase_word(*known) == *phase.read()),
            connection: Some(connection.get()).filter(|id| !id.is_empty()),
            from: start_of_day(&from.read(), 0),
            until: start_of_day(&to.read(), 1),
        });
    });
    let is_narrowed =
        Signal::derive(move || narrowing.iter().any(|field| !field.read().is_empty()));
    let choice = |label, options: Vec<(String, String)>, value: RwSignal<String>| {
        let options = [vec![(String::new(), "Any".into())], options].concat();
        view! { <SelectField label options value on_change=move |chosen| value.set(chosen) /> }
    };
    let day = |label: &'static str, value: RwSignal<String>| {
        view! {
            <div class="field">
                <label aria-hidden="true">{label}</label>
                <input
                    type="date"
                    aria-label=label
                    prop:value=value
                    on:change=move |event| value.set(event_target_value(&event))
                />
            </div>
        }
    };
    let panel = move |anchor| {
        let phases = PHASES.map(|phase| (phase_word(phase).into(), phase_word(phase).into()));
        let clear = move || {
            for field in narrowing {
                field.set(String::new());
            }
        };
        view! {
            <Popover anchor label="History filters" on_close=move || open.set(None)>
                <div class="history-filters">
                    {choice("State", phases.into(), phase)}
                    {choice(
                        "Submitted to",
                        untrack(|| app.connections.options_with_removed()),
                        connection,
                    )} {day("From", from)} {day("To", to)}
                    <Button label="Clear filters" on_click=clear />
                </div>
            </Popover>
        }
    };
    let toggle =
        move || open.update(|open| *open = open.xor(bar.get().map(|bar| Anchor::of(&bar))));
    view! {
        <div node_ref=bar class="toolbar">
            <SearchBox
                label="Search history"
                placeholder="Search SQL or job id"
                on:input=move |event| text.set(event_target_value(&event))
                on:keydown=|event: leptos::ev::KeyboardEvent| {
                    if event.key() == "ArrowDown" {
                        event.prevent_default();
                        dom::focus_selector(".job-list");
                    }
                }
            />
            <span class:narrowed=is_narrowed>
                <IconButton
                    icon=icons::LuListFilter
                    label="Narrow the history"
                    pressed=is_narrowed
                    on_click=toggle
                />
            </span>
        </div>
        {keyed(move || open.get(), panel)}
    }
}
