//! The form that chooses how a column is displayed. Each choice shows at once.

use jobdeck_core::result::{
    ClockStyle, Column, ColumnFormat, DateStyle, Kind, NumberFormat, Separators, TimeFormat, Unit,
};
use jobdeck_workbench::grid::ColumnId;
use leptos::prelude::*;

use super::model::ResultModel;
use crate::ui::kit::{format::counted, *};

const DEFAULT: &str = "Default";
const EXACT: &str = "Exact";
const NUMBER: &str = "Number";
const PERCENT: &str = "Percent";
const CURRENCY: &str = "Currency";
const TIME: &str = "Date and time";
const OFFERED_DECIMALS: u8 = 10;

/// Whether any format but the exact text fits `column`.
pub fn has_formats(column: &Column) -> bool {
    column.holds_numbers() || ColumnFormat::Time(TimeFormat::default()).fits(column)
}

#[component]
pub fn FormatForm(model: ResultModel, id: ColumnId) -> impl IntoView {
    let column = model.column(id);
    let is_number = column.column.holds_numbers();
    let is_integer = column.column.kind == Kind::Integer;
    let is_alike = |other: &ColumnId| {
        let other = model.column(*other).column;
        has_formats(&other) && other.holds_numbers() == is_number
    };
    let mut ids = model.sheet.read_untracked().columns_with(id);
    ids.retain(is_alike);
    let title = if ids.len() > 1 { counted(ids.len() as u64, "column") } else { column.name() };
    let ids = StoredValue::new(ids);

    let format = Memo::new(move |_| model.sheet.read().layout().column(id).format.clone());
    let set = move |format: Option<ColumnFormat>| {
        model.edit_columns(|layout| layout.set_format(&ids.read_value(), format.as_ref()));
    };
    let style = Signal::derive(move || {
        let sheet = model.sheet.read();
        let column = sheet.layout().column(id);
        String::from(if column.has_own_format() { style_of(&column.format) } else { DEFAULT })
    });
    let styles: &[&str] = if is_number {
        &[DEFAULT, EXACT, NUMBER, PERCENT, CURRENCY]
    } else {
        &[DEFAULT, EXACT, TIME]
    };
    let styles: Vec<_> = styles.iter().map(|it| (it.to_string(), it.to_string())).collect();
    let choose_style =
        move |style: String| set(restyled(format.get_untracked(), &style, is_integer));

    let edit = Callback::new(move |format| set(Some(format)));
    let details = if is_number {
        number_fields(format, edit)
    } else {
        time_fields(&column.column, format, edit)
    };
    let make_default = move || {
        model.format_preference.edit(|defaults| match format.get_untracked() {
            ColumnFormat::Number(number) => defaults.number = Some(number),
            ColumnFormat::Time(time) => defaults.time = Some(time),
            ColumnFormat::Exact if is_number => defaults.number = None,
            ColumnFormat::Exact => defaults.time = None,
        });
        model.announcement.set("Saved as the default".into());
    };
    let default_label =
        if is_number { "Use for all numbers" } else { "Use for all dates and times" };
    view! {
        <div class="stack result-format">
            <strong class="truncate">{title}</strong>
            <SelectField label="Style" options=styles value=style on_change=choose_style />
            {details}
            <small>"Copies and exports keep every digit. A dotted line marks a rounded cell."</small>
            <Button
                label=default_label
                title="Make it this browser’s default for the columns that have no format of their own"
                on_click=make_default
            />
        </div>
    }
}

fn style_of(format: &ColumnFormat) -> &'static str {
    match format {
        ColumnFormat::Exact => EXACT,
        ColumnFormat::Time(_) => TIME,
        ColumnFormat::Number(number) => match number.unit {
            Unit::None => NUMBER,
            Unit::Percent => PERCENT,
            Unit::Currency(_) => CURRENCY,
        },
    }
}

/// `format` in another style, with the decimals that suit that. `None` is the default.
fn restyled(format: ColumnFormat, style: &str, is_integer: bool) -> Option<ColumnFormat> {
    let (unit, decimals) = match style {
        NUMBER => (Unit::None, (!is_integer).then_some(2)),
        PERCENT => (Unit::Percent, Some(1)),
        CURRENCY => (Unit::Currency("$".into()), (!is_integer).then_some(2)),
        TIME => {
            let usual = TimeFormat { date: DateStyle::DayMonthName, clock: ClockStyle::Minutes };
            return Some(ColumnFormat::Time(if let ColumnFormat::Time(time) = format {
                time
            } else {
                usual
            }));
        }
        _ => return (style == EXACT).then_some(ColumnFormat::Exact),
    };
    let usual = NumberFormat { separators: Separators::Comma, ..NumberFormat::default() };
    let number = if let ColumnFormat::Number(number) = format { number } else { usual };
    Some(ColumnFormat::Number(NumberFormat { unit, decimals, ..number }))
}

/// A select among values that have a text each.
fn field<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    choices: Vec<(T, String)>,
    chosen: impl Fn() -> T + Send + Sync + 'static,
    choose: impl Fn(T) + Send + Sync + 'static,
) -> AnyView {
    let options: Vec<_> = choices.iter().map(|(_, text)| (text.clone(), text.clone())).collect();
    let choices = StoredValue::new(choices);
    let value = Signal::derive(move || {
        let found = choices.get_value().into_iter().find(|(value, _)| *value == chosen());
        found.map(|(_, text)| text).unwrap_or_default()
    });
    let on_change = move |picked: String| {
        if let Some((value, _)) = choices.get_value().into_iter().find(|(_, text)| *text == picked)
        {
            choose(value);
        }
    };
    view! { <SelectField label options value on_change /> }.into_any()
}

fn number_fields(format: Memo<ColumnFormat>, set: Callback<ColumnFormat>) -> AnyView {
    let number = move || match format.get() {
        ColumnFormat::Number(number) => number,
        _ => NumberFormat::default(),
    };
    let set = move |number| set.run(ColumnFormat::Number(number));
    let example = |separators| {
        let format = NumberFormat { separators, ..NumberFormat::default() };
        (separators, ColumnFormat::Number(format).display("1234567.8"))
    };
    let separators =
        [Separators::None, Separators::Comma, Separators::Point, Separators::Space].map(example);
    let counts = (0..=OFFERED_DECIMALS).map(|count| (Some(count), count.to_string()));
    let decimals = std::iter::once((None, "Automatic".into())).chain(counts).collect();
    let symbol = move || match number().unit {
        Unit::Currency(symbol) => Some(symbol),
        _ => None,
    };
    let symbol_field = move || {
        let set_symbol = move |event| {
            set(NumberFormat {
                unit: Unit::Currency(event_target_value(&event).trim().into()),
                ..number()
            });
        };
        view! {
            <label class="field">
                <span>"Symbol"</span>
                <input type="text" maxlength="8" spellcheck="false" value=untrack(symbol) on:input=set_symbol />
            </label>
        }
    };
    let set_compact = move |event| {
        set(NumberFormat { is_compact: event_target_checked(&event), decimals: None, ..number() });
    };
    view! {
        {when(move || symbol().is_some(), symbol_field)}
        {field("Separators", separators.into(), move || number().separators, move |separators| set(NumberFormat { separators, ..number() }))}
        {field("Decimals", decimals, move || number().decimals, move |decimals| set(NumberFormat { decimals, ..number() }))}
        <label class="check">
            <input type="checkbox" prop:checked=move || number().is_compact on:change=set_compact />
            "Compact, as in 1.2M"
        </label>
    }
    .into_any()
}

fn time_fields(
    column: &Column,
    format: Memo<ColumnFormat>,
    set: Callback<ColumnFormat>,
) -> AnyView {
    let time = move || match format.get() {
        ColumnFormat::Time(time) => time,
        _ => TimeFormat::default(),
    };
    let set = move |time| set.run(ColumnFormat::Time(time));
    let example = |format, text| ColumnFormat::Time(format).display(text);
    let dates = DateStyle::ALL
        .map(|date| (date, example(TimeFormat { date, ..TimeFormat::default() }, "2025-12-31")));
    let clocks = ClockStyle::ALL.map(|clock| match clock {
        ClockStyle::Hidden => (clock, "None".into()),
        _ => (clock, example(TimeFormat { clock, ..TimeFormat::default() }, "14:05:09.25")),
    });
    let date = (column.kind != Kind::Time).then(|| {
        field(
            "Date",
            dates.into(),
            move || time().date,
            move |date| set(TimeFormat { date, ..time() }),
        )
    });
    let clock = (column.kind != Kind::Date).then(|| {
        field(
            "Time of day",
            clocks.into(),
            move || time().clock,
            move |clock| set(TimeFormat { clock, ..time() }),
        )
    });
    (date, clock).into_any()
}
