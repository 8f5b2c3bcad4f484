//! The bar in which a pivot's fields and values are chosen.

use jobdeck_core::result::{
    Column, ColumnPath, DatePart, Kind, PivotField, PivotFunction, PivotSpec, PivotValue, Share,
};
use jobdeck_workbench::grid::one_line;
use leptos::{html, prelude::*};

use crate::ui::{
    browser::dom,
    kit::*,
    result::{explore::Chips, model::ResultModel},
};

const ROW_COUNT: &str = "rows";

/// One of a pivot's two lists of fields.
type Fields = fn(&mut PivotSpec) -> &mut Vec<PivotField>;

const ROWS: Fields = |spec| &mut spec.rows;
const COLUMNS: Fields = |spec| &mut spec.columns;

#[component]
pub fn Settings(model: ResultModel) -> impl IntoView {
    let spec = model.pivot.spec;
    let choices = StoredValue::new(model.sheet.read_untracked().layout().leaf_paths());
    let chosen = move |key: &str| choices.read_value().get(key.parse::<usize>().ok()?).cloned();
    let options = move || {
        let named =
            |(at, path): (usize, &ColumnPath)| (at.to_string(), column_at(model, path).name);
        choices.read_value().iter().enumerate().map(named).collect::<Vec<_>>()
    };

    let axis = move |title, label, fields: Fields| {
        let count = Memo::new(move |_| fields(&mut spec.get()).len());
        let add = move |key: String| {
            if let Some(column) = chosen(&key) {
                let part = default_part(&column_at(model, &column));
                fields(&mut spec.write()).push(PivotField { column, part });
            }
        };
        let chips = move || (0..count.get()).map(|at| field_chip(model, fields, at)).collect_view();
        shelf(title, label, options(), chips.into_any(), Box::new(add))
    };
    let add_value = move |key: String| {
        let value = chosen(&key).map_or(PivotValue::ROW_COUNT, |path| {
            let column = column_at(model, &path);
            let is_summed = column.holds_numbers() && !column.looks_like_id();
            let function = if is_summed { PivotFunction::Sum } else { PivotFunction::Count };
            PivotValue { column: Some(path), function, share: None }
        });
        spec.write().values.push(value);
    };
    let value_count = Memo::new(move |_| spec.read().values.len());
    let values = move || (0..value_count.get()).map(|at| value_chip(model, at)).collect_view();
    let value_options = [vec![(ROW_COUNT.into(), "(count of rows)".into())], options()].concat();

    let switch = move |label: &'static str, flag: fn(&mut PivotSpec) -> &mut bool| {
        view! {
            <label class="check">
                <input
                    type="checkbox"
                    prop:checked=move || *flag(&mut spec.get())
                    on:change=move |event| *flag(&mut spec.write()) = event_target_checked(&event)
                />
                {label}
            </label>
        }
    };
    let is_nested = move || spec.with(|spec| spec.rows.len().max(spec.columns.len()) > 1);
    let is_pivoted = move || !spec.read().is_empty();
    let bar = NodeRef::<html::Section>::new();
    bar.on_load(move |bar| {
        if std::mem::take(&mut *model.pivot.takes_focus.write_value()) {
            dom::focus_first(&bar);
        }
    });
    let swap = move || spec.update(|spec| std::mem::swap(&mut spec.rows, &mut spec.columns));
    view! {
        <section node_ref=bar class="pivot-bar pivot-settings" aria-label="Grouping">
            {axis("Rows", "Pivot rows", ROWS)}
            {axis("Columns", "Pivot columns", COLUMNS)}
            {shelf("Values", "Pivot values", value_options, values.into_any(), Box::new(add_value))}
            {when(move || is_pivoted() && model.view.read().narrows(), move || view! { <Chips model hides_sort=true /> })}
            <div class="pivot-options">
                {switch("Totals", |spec| &mut spec.has_totals)}
                {when(is_nested, move || switch("Subtotals", |spec| &mut spec.has_subtotals))}
                <IconButton icon=icons::LuArrowRightLeft label="Swap the axes" repeats=true on_click=swap />
                <IconButton icon=icons::LuX label="Back to the rows" on_click=move || model.toggle_pivot() />
            </div>
        </section>
    }
}

/// A column under its full name.
fn column_at(model: ResultModel, path: &ColumnPath) -> Column {
    match model.id_of(path).map(|id| model.column(id)) {
        Some(found) => Column { name: one_line(&found.name()).into_owned(), ..found.column },
        None => Column::new("", "", Kind::Other),
    }
}

/// Timestamps are nearly all different, so they start as months.
fn default_part(column: &Column) -> Option<DatePart> {
    DatePart::Hour.fits(column).then_some(DatePart::Month)
}

/// A list of chips, and the select that adds to it.
fn shelf(
    title: &'static str,
    label: &'static str,
    options: Vec<(String, String)>,
    chips: AnyView,
    add: Box<dyn Fn(String) + Send>,
) -> AnyView {
    let select = NodeRef::<html::Select>::new();
    let on_change = move |event| {
        let key = event_target_value(&event);
        if let Some(select) = select.get_untracked().filter(|_| !key.is_empty()) {
            select.set_value("");
            add(key);
        }
    };
    let option = |(key, text): (String, String)| view! { <option value=key>{text}</option> };
    view! {
        <div class="pivot-shelf">
            <span class="muted" aria-hidden="true">{title}</span>
            {chips}
            <select node_ref=select class="pivot-add" aria-label=label on:change=on_change>
                <option value="">"Add"</option>
                {options.into_iter().map(option).collect_view()}
            </select>
        </div>
    }
    .into_any()
}

/// A select of `choices`, named for the chip that it is in.
fn choice<T: Copy + PartialEq + Send + Sync + 'static>(
    label: Signal<String>,
    choices: Signal<Vec<(T, &'static str)>>,
    chosen: Signal<Option<T>>,
    choose: impl Fn(T) + Send + 'static,
) -> AnyView {
    let option = move |(value, text): (T, &'static str)| {
        view! { <option value=text prop:selected=move || chosen.get() == Some(value)>{text}</option> }
    };
    let on_change = move |event| {
        let picked = event_target_value(&event);
        if let Some((value, _)) =
            choices.get_untracked().into_iter().find(|(_, text)| *text == picked)
        {
            choose(value);
        }
    };
    view! {
        <select aria-label=label hidden=move || choices.read().len().lt(&2) on:change=on_change>
            {move || choices.get().into_iter().map(option).collect_view()}
        </select>
    }
    .into_any()
}

/// The button that takes a chip away, and leaves the focus on its shelf.
fn remover(name: Signal<String>, remove: impl Fn() + Send + 'static) -> AnyView {
    let on_click = move |event: web_sys::MouseEvent| {
        let shelf = event_target::<web_sys::Element>(&event).closest(".pivot-shelf").ok().flatten();
        if let Some(select) = shelf.and_then(|shelf| dom::all(&shelf, ".pivot-add").pop()) {
            dom::focus(&select);
        }
        remove();
    };
    let label = move || format!("Take out {}", name.get());
    view! {
        <button type="button" class="button quiet square" title=label aria-label=label on:click=on_click>
            <Icon icon=icons::LuX />
        </button>
    }
    .into_any()
}

fn field_chip(model: ResultModel, fields: Fields, at: usize) -> AnyView {
    let spec = model.pivot.spec;
    let field = Memo::new(move |_| fields(&mut spec.get()).get(at).cloned());
    let column = Signal::derive(move || field.get().map(|field| column_at(model, &field.column)));
    let name = Signal::derive(move || column.get().map(|column| column.name).unwrap_or_default());
    let parts = Signal::derive(move || {
        let fits = |part: &DatePart| column.read().as_ref().is_some_and(|column| part.fits(column));
        let parts = DatePart::ALL.into_iter().filter(fits).map(|part| (Some(part), part.name()));
        std::iter::once((None, "each value")).chain(parts).collect()
    });
    let label = Signal::derive(move || format!("Group {} by", name.get()));
    let part = Signal::derive(move || field.get().map(|field| field.part));
    let raise = move |_| fields(&mut spec.write()).swap(at - 1, at);
    let raise_label = move || format!("Move {} outward", name.get());
    view! {
        <span class="result-chip pivot-chip">
            {(at > 0).then(|| view! {
                <button type="button" class="button quiet square" title=raise_label aria-label=raise_label on:click=raise>
                    <Icon icon=icons::LuChevronLeft />
                </button>
            })}
            <span class="truncate">{name}</span>
            {choice(label, parts, part, move |part| fields(&mut spec.write())[at].part = part)}
            {remover(name, move || _ = fields(&mut spec.write()).remove(at))}
        </span>
    }
    .into_any()
}

fn value_chip(model: ResultModel, at: usize) -> AnyView {
    let spec = model.pivot.spec;
    let value = Memo::new(move |_| spec.read().values.get(at).cloned());
    let column = Signal::derive(move || Some(column_at(model, &value.get()?.column?)));
    let name = Signal::derive(move || column.get().map_or("Count of rows".into(), |it| it.name));
    let function = Signal::derive(move || value.get().map(|value| value.function));
    let functions = Signal::derive(move || {
        let fits =
            |it: &PivotFunction| column.read().as_ref().is_some_and(|column| it.fits(column));
        PivotFunction::ALL.into_iter().filter(fits).map(|it| (it, it.title())).collect()
    });
    let choose_function = move |function: PivotFunction| {
        let value = &mut spec.write().values[at];
        value.function = function;
        value.share.take_if(|_| !function.has_shares());
    };
    let share = Signal::derive(move || value.get().map(|value| value.share));
    let shares = Signal::derive(move || {
        let shares = Share::ALL
            .into_iter()
            .filter(|_| function.get().is_some_and(PivotFunction::has_shares));
        std::iter::once((None, "as is")).chain(shares.map(|it| (Some(it), it.title()))).collect()
    });
    let label =
        move |verb: &'static str| Signal::derive(move || format!("{verb} {} as", name.get()));
    view! {
        <span class="result-chip pivot-chip">
            {choice(label("Summarize"), functions, function, choose_function)}
            <span class="truncate">{name}</span>
            {choice(label("Show"), shares, share, move |share| spec.write().values[at].share = share)}
            {remover(name, move || _ = spec.write().values.remove(at))}
        </span>
    }
    .into_any()
}
