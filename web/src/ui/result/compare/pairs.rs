//! The list that pairs the columns of two results, and marks their key.

use jobdeck_core::result::{Column, Pair};
use leptos::prelude::*;

pub fn view(pairs: RwSignal<Vec<Pair>>, [left, right]: [Vec<Column>; 2]) -> impl IntoView {
    let right = StoredValue::new(right);
    let lines = left.into_iter().enumerate().map(|(at, column)| line(pairs, at, column, right));
    view! {
        <div class="compare-pairs" role="group" aria-label="Columns">
            <div aria-hidden="true"><span>"Key"</span><span>"Left column"</span><span>"Right column"</span></div>
            {lines.collect_view()}
        </div>
    }
}

/// The line of the left column `at`.
fn line(
    pairs: RwSignal<Vec<Pair>>,
    at: usize,
    column: Column,
    right: StoredValue<Vec<Column>>,
) -> AnyView {
    let pair = Memo::new(move |_| pairs.read().iter().find(|p| p.columns[0] == at).copied());
    let set = move |new: Option<Pair>| {
        let is_displaced = |old: &Pair| {
            old.columns[0] == at || new.is_some_and(|new| new.columns[1] == old.columns[1])
        };
        let mut pairs = pairs.write();
        pairs.retain(|old| !is_displaced(old));
        let place = pairs.partition_point(|old| old.columns[0] < at);
        if let Some(new) = new {
            pairs.insert(place, new);
        }
    };
    let is_key = move || pair.get().is_some_and(|pair| pair.key);
    let remap = move |event: web_sys::Event| {
        let other = event_target_value(&event).parse().ok();
        set(other.map(|other| Pair { columns: [at, other], key: is_key() }));
    };
    // Hundreds of columns would otherwise make a list of hundreds for each.
    let is_used = RwSignal::new(false);
    let options = move || {
        let chosen = pair.get().map(|pair| pair.columns[1]);
        let option = |(other, column): (usize, &Column)| {
            let text = format!("{}  ·  {}", column.name, column.type_name);
            let is_chosen = chosen == Some(other);
            (is_chosen || is_used.get())
                .then(|| view! { <option value=other prop:selected=is_chosen>{text}</option> })
        };
        right.read_value().iter().enumerate().map(option).collect_view()
    };
    view! {
        <div>
            <input
                type="checkbox"
                aria-label=format!("Key {}", column.name)
                disabled=move || pair.get().is_none()
                prop:checked=is_key
                on:change=move |_| set(pair.get().map(|pair| Pair { key: !pair.key, ..pair }))
            />
            <span class="truncate">{column.name.clone()} " " <small>{column.type_name}</small></span>
            <select
                aria-label=format!("Counterpart of {}", column.name)
                on:pointerenter=move |_| is_used.set(true)
                on:focus=move |_| is_used.set(true)
                on:change=remap
            >
                <option value="" prop:selected=move || pair.get().is_none()>"Not compared"</option>
                {options}
            </select>
        </div>
    }
    .into_any()
}
