//! Popovers that find one thing by typing: a row or a time zone.

use icondata_core::Icon as IconData;
use jobdeck_workbench::protocol::ListTimeZones;
use leptos::prelude::*;

use super::model::ResultModel;
use crate::ui::{
    browser::{calendar, dom},
    kit::{Button, Icon, Look, Tasks, aria, format::count, icons},
};

/// More matches than this are counted but not listed.
const LISTED: usize = 60;

#[derive(Clone, PartialEq)]
struct Choice {
    icon: IconData,
    name: String,
    remark: String,
}

/// A box to type in and a list of matches, after the ARIA combobox pattern. `describe` and
/// `on_choose` take a position among the `matches`.
#[component]
fn Chooser(
    label: &'static str,
    text: RwSignal<String>,
    #[prop(into)] matches: Signal<usize>,
    describe: Callback<usize, Choice>,
    on_choose: Callback<usize>,
) -> impl IntoView {
    let active = RwSignal::new(0);
    let listed = move || matches.get().min(LISTED);
    let option_id = |position: usize| format!("choice-{position}");
    let on_key = move |event: web_sys::KeyboardEvent| {
        let (at, count) = (active.get(), listed());
        match event.key().as_str() {
            _ if count == 0 => return,
            "ArrowDown" => active.set((at + 1) % count),
            "ArrowUp" => active.set((at + count - 1) % count),
            "Enter" => on_choose.run(at),
            _ => return,
        }
        event.prevent_default();
        dom::scroll_into_view(&option_id(active.get()));
    };
    let option = move |position| {
        let Choice { icon, name, remark } = describe.run(position);
        view! {
            <li
                id=option_id(position)
                role="option"
                aria-selected=move || aria(active.get() == position)
                on:pointermove=move |_| active.set(position)
                on:click=move |_| on_choose.run(position)
            >
                <Icon icon />
                <span class="truncate">{name}</span>
                " "
                <small class="truncate">{remark}</small>
            </li>
        }
    };
    let rest = move || match matches.get() {
        0 => Some("Nothing matches".to_string()),
        all => {
            (all > LISTED).then(|| format!("{} more; type to narrow", count((all - LISTED) as u64)))
        }
    };
    view! {
        <div class="chooser">
            <input
                type="text"
                role="combobox"
                aria-label=label
                placeholder=label
                aria-expanded="true"
                aria-controls="choices"
                aria-activedescendant=move || (listed() > 0).then(|| option_id(active.get()))
                spellcheck="false"
                on:keydown=on_key
                on:input=move |event| {
                    active.set(0);
                    text.set(event_target_value(&event));
                }
            />
            <ul id="choices" role="listbox" aria-label="Matches">
                {move || (0..listed()).map(option).collect_view()}
            </ul>
            <small>{rest}</small>
        </div>
    }
}

#[component]
pub fn Zones(model: ResultModel) -> impl IntoView {
    let (text, zones) = (RwSignal::new(String::new()), RwSignal::new(Vec::<String>::new()));
    let own = StoredValue::new(calendar::zone());
    Tasks::here().spawn(async move {
        let mut all = model.report(model.backend.call(ListTimeZones {}).await).unwrap_or_default();
        all.sort_by_key(|zone| (zone != "UTC", *zone != *own.read_value()));
        zones.set(all);
    });
    let found = Memo::new(move |_| {
        let text = text.read().trim().to_lowercase().replace(' ', "_");
        let matches = |zone: &&String| zone.to_lowercase().contains(&text);
        zones.read().iter().filter(matches).cloned().collect::<Vec<_>>()
    });
    let describe = Callback::new(move |position: usize| {
        let name = found.read()[position].clone();
        let is_chosen = model.view.read().zone.as_deref().unwrap_or("UTC") == name;
        let remark = if name == *own.read_value() { "this computer" } else { "" }.into();
        Choice { icon: if is_chosen { icons::LuCheck } else { icons::LuGlobe }, name, remark }
    });
    let on_choose = Callback::new(move |position: usize| {
        model.choose_zone(found.read()[position].clone());
        model.close_popup();
    });
    view! {
        <Chooser label="Find time zone" text matches=Signal::derive(move || found.read().len()) describe on_choose />
    }
}

#[component]
pub fn GoToRow(model: ResultModel) -> impl IntoView {
    let (text, problem) = (RwSignal::new(String::new()), RwSignal::new(None::<String>));
    let last = move || model.state.with(|state| state.total_rows.and(Some(state.rows)));
    let range = move || last().map_or("1 or more".into(), |last| format!("1 to {}", count(last)));
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let number = text.read().replace([',', '_', ' '], "").parse::<u64>().ok();
        let Some(number) =
            number.filter(|number| (1..=last().unwrap_or(u64::MAX)).contains(number))
        else {
            return problem.set(Some(format!("Enter a row number: {}.", range())));
        };
        let go = move || model.sheet.write().go_to_row(number - 1);
        if number > model.state.read().rows {
            model.load(number, go)
        } else {
            go()
        }
        model.leave_popup();
    };
    view! {
        <form class="result-goto" on:submit=submit>
            <input
                type="text"
                inputmode="numeric"
                aria-label="Row number"
                placeholder=range
                on:input=move |event| text.set(event_target_value(&event))
            />
            <Button label="Go" look=Look::Primary />
            {move || problem.get().map(|text| view! { <p class="result-problem" role="alert">{text}</p> })}
        </form>
    }
}
