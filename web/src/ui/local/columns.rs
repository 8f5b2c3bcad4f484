//! A file's first rows, under their columns' names and types.

use jobdeck_workbench::import::{ColumnType, FileOptions, Preview, PreviewColumn};
use leptos::prelude::*;

use crate::ui::kit::{aria, format, when};

/// More would make the dialog slow, and the import has them all.
const MOST_COLUMNS: usize = 200;

#[component]
pub fn Rows(
    preview: RwSignal<Preview>,
    options: RwSignal<FileOptions>,
    is_reading: RwSignal<bool>,
) -> impl IntoView {
    let header = move |at: usize| {
        let column = Memo::new(move |_| preview.read().columns.get(at).cloned());
        let text = move |pick: fn(PreviewColumn) -> String| move || column.get().map(pick);
        let choose = move |event| {
            let label = event_target_value(&event);
            let chosen = ColumnType::ALL.into_iter().find(|kind| kind.label() == label);
            options.write().types.extend(chosen.map(|chosen| (at as u32, chosen)));
        };
        let read_as = move || column.read().as_ref()?.read_as;
        let option = move |kind: ColumnType| {
            let has_json = move || column.read().as_ref().is_some_and(|column| column.has_json);
            view! {
                <option hidden=move || kind == ColumnType::Nested && !has_json() prop:selected=move || read_as() == Some(kind)>
                    {kind.label()}
                </option>
            }
        };
        let select = move || {
            view! {
                <select aria-label=text(|column| format!("Type of {}", column.name)) on:change=choose>
                    {ColumnType::ALL.map(option)}
                </select>
            }
        };
        view! {
            <th scope="col">
                <span class="truncate" title=text(|column| column.name)>{text(|column| column.name)}</span>
                {when(move || read_as().is_some(), select)}
                <small class="truncate" title=text(|column| column.sql_type)>{text(|column| column.sql_type)}</small>
            </th>
        }
    };
    let rows = move || {
        let preview = preview.read();
        let cell = |(value, column): (&Option<String>, &PreviewColumn)| {
            let text = value.clone().unwrap_or("NULL".into());
            view! { <td class:null=value.is_none() class:number=column.is_number>{text}</td> }
        };
        let row = |row: &Vec<_>| {
            view! { <tr>{row.iter().zip(&preview.columns).take(MOST_COLUMNS).map(cell).collect_view()}</tr> }
        };
        preview.rows.iter().map(row).collect_view()
    };
    let count = Memo::new(move |_| preview.read().columns.len());
    let more = move || {
        let more = count.get().checked_sub(MOST_COLUMNS).filter(|more| *more > 0)?;
        Some(
            view! { <p class="muted">{format!("And {}.", format::counted(more as u64, "more column"))}</p> },
        )
    };
    let table = move || {
        view! {
            <div class="load-rows" tabindex="0" role="region" aria-label="First rows" aria-busy=move || aria(is_reading.get())>
                <table>
                    <thead>
                        <tr>
                            <For each=move || 0..count.get().min(MOST_COLUMNS) key=|at| *at children=header />
                        </tr>
                    </thead>
                    <tbody>{rows}</tbody>
                </table>
            </div>
            {more}
        }
    };
    when(move || count.get() != 0, table)
}
