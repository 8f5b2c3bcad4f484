//! A table's columns, with the fields of records below them.

use jobdeck_core::{
    case,
    catalog::{Description, Field},
};
use leptos::prelude::*;

use crate::ui::kit::{Button, Look, SearchBox, depend_on, format};

/// A table can have 10,000 columns, which are drawn this many at a time.
const BATCH: usize = 300;

#[derive(Clone, PartialEq)]
struct Line {
    depth: usize,
    /// Without its own fields, which have lines of their own.
    field: Field,
}

/// Adds the fields that hold `text` in their name or description, with those above and below them.
fn flatten(fields: &[Field], depth: usize, text: &str, lines: &mut Vec<Line>) {
    for field in fields {
        let words = [Some(&field.name), field.comment.as_ref()];
        let matches = words.into_iter().flatten().any(|it| case::fold(it).contains(text));
        let at = lines.len();
        lines.push(Line { depth, field: Field { fields: Vec::new(), ..field.clone() } });
        flatten(&field.fields, depth + 1, if matches { "" } else { text }, lines);
        if !matches && lines.len() == at + 1 {
            lines.pop();
        }
    }
}

#[component]
pub(super) fn Schema(entry: Memo<Description>) -> impl IntoView {
    let (filter, most) = (RwSignal::new(String::new()), RwSignal::new(BATCH));
    let lines = Memo::new(move |_| {
        let mut lines = Vec::new();
        flatten(&entry.read().fields, 0, &case::fold(filter.read().trim()), &mut lines);
        lines
    });
    let row = move |Line { depth, field }: Line| {
        let is_among = |columns: &[String]| depth == 0 && columns.contains(&field.name);
        let marks = [
            ("partition", is_among(&entry.read().partitioned_by)),
            ("cluster", is_among(&entry.read().clustered_by)),
            ("not null", field.required),
        ];
        let marks = marks.into_iter().filter(|(_, applies)| *applies);
        view! {
            <tr>
                <th scope="row" class="mono" style:padding-left=format!("{}px", 12 + depth * 16)>
                    {field.name}
                </th>
                <td>
                    <code>{field.type_name}</code>
                    {marks.map(|(mark, _)| view! { " " <span class="badge">{mark}</span> }).collect_view()}
                </td>
                <td class="muted">{field.comment}</td>
            </tr>
        }
    };
    let rows = move || {
        depend_on(entry);
        lines.read().iter().take(most.get()).cloned().map(row).collect_view()
    };
    let more = move || {
        let left = lines.read().len().checked_sub(most.get()).filter(|left| *left > 0)?;
        let label = format!("Show more of the other {}", format::count(left as u64));
        Some(view! { <Button label look=Look::Quiet on_click=move || *most.write() += BATCH /> })
    };
    view! {
        <div class="toolbar">
            <SearchBox
                label="Find a column"
                placeholder="Find a column"
                on:input=move |event| filter.set(event_target_value(&event))
            />
            <small class="muted">{move || format::counted(lines.read().len() as u64, "field")}</small>
        </div>
        <div class="entry-scroll" tabindex="0">
            <table class="plain-table schema" aria-label="Schema">
                <thead>
                    <tr>
                        <th>"Name"</th>
                        <th>"Type"</th>
                        <th>"Description"</th>
                    </tr>
                </thead>
                <tbody>
                    {rows}
                </tbody>
            </table>
            {more}
        </div>
    }
}
