//! The guesses about a file, each of which can be corrected.

use jobdeck_workbench::import::{Ambiguity, FileOptions, Preview};
use leptos::prelude::*;

use crate::ui::kit::{SelectField, when};

type Choices = &'static [(&'static str, &'static str)];

const SEPARATORS: Choices = &[
    (",", "Comma"),
    (";", "Semicolon"),
    ("\t", "Tab"),
    ("|", "Bar"),
    (" ", "Space"),
    (":", "Colon"),
];
const ENCODINGS: Choices = &[
    ("UTF-8", "UTF-8"),
    ("UTF-16LE", "UTF-16 LE"),
    ("UTF-16BE", "UTF-16 BE"),
    ("windows-1252", "Windows-1252"),
    ("windows-1250", "Windows-1250"),
    ("windows-1251", "Windows-1251"),
    ("windows-1254", "Windows-1254"),
    ("ISO-8859-15", "ISO-8859-15"),
    ("macintosh", "Mac Roman"),
    ("Shift_JIS", "Shift JIS"),
    ("gb18030", "GB18030"),
    ("Big5", "Big5"),
    ("EUC-KR", "EUC-KR"),
];
const HEADERS: Choices = &[("true", "Column names"), ("false", "Data")];
const MARKS: Choices = &[("false", "1,234.5"), ("true", "1.234,5")];
const ORDERS: Choices = &[("true", "Day first"), ("false", "Month first")];

/// `preview` has the options in effect, and `options` only those that the user has set.
#[component]
pub fn Settings(preview: RwSignal<Preview>, options: RwSignal<FileOptions>) -> impl IntoView {
    // An empty value is a question that is open, and no value a setting that does not apply.
    let select = move |label,
                       choices: Choices,
                       read: fn(&Preview) -> Option<String>,
                       write: fn(&mut FileOptions, String)| {
        let value = Memo::new(move |_| read(&preview.read()));
        let listed = Memo::new(move |_| match choices {
            [] => {
                preview.read().sheets.iter().map(|sheet| (sheet.clone(), sheet.clone())).collect()
            }
            _ => {
                let open = (value.read().as_deref() == Some("")).then_some(&("", "Choose…"));
                open.into_iter()
                    .chain(choices)
                    .map(|(key, text)| (key.to_string(), text.to_string()))
                    .collect::<Vec<_>>()
            }
        });
        let field = move || {
            let value = Signal::derive(move || value.get().unwrap_or_default());
            let on_change = move |value| write(&mut options.write(), value);
            view! { <SelectField label options=listed value on_change /> }
        };
        when(move || value.read().is_some(), field)
    };
    let first_line = move || {
        let set = move |event| {
            let line = event_target_value(&event).parse::<u64>().ok();
            options.write().skip_lines = line.map(|line| line.saturating_sub(1));
        };
        let line = move || preview.read().options.skip_lines.map(|lines| (lines + 1).to_string());
        view! {
            <div class="field">
                <label aria-hidden="true">"Starts at line"</label>
                <input type="number" min="1" aria-label="Starts at line" prop:value=line on:change=set />
            </div>
        }
    };
    view! {
        <div class="load-settings">
            {select(
                "Sheet",
                &[],
                |preview| preview.options.sheet.clone(),
                // What was said of one sheet does not hold for the next.
                |options, sheet| *options = FileOptions { sheet: Some(sheet), ..FileOptions::default() },
            )}
            {select(
                "Separator",
                SEPARATORS,
                |preview| preview.options.separator.map(String::from),
                |options, value| {
                    options.separator = value.parse().ok();
                    options.types.clear();
                },
            )}
            {select(
                "Encoding",
                ENCODINGS,
                |preview| preview.options.encoding.clone(),
                |options, value| options.encoding = Some(value),
            )}
            {when(move || preview.read().options.skip_lines.is_some(), first_line)}
            {select(
                "First row holds",
                HEADERS,
                |preview| preview.options.header.map(|header| header.to_string()),
                |options, value| options.header = value.parse().ok(),
            )}
            {select(
                "Decimal mark",
                MARKS,
                |preview| answer(preview, Ambiguity::DecimalComma, preview.options.decimal_comma),
                |options, value| options.decimal_comma = value.parse().ok(),
            )}
            {select(
                "Date order",
                ORDERS,
                |preview| answer(preview, Ambiguity::DayFirst, preview.options.day_first),
                |options, value| options.day_first = value.parse().ok(),
            )}
        </div>
    }
}

fn answer(preview: &Preview, doubt: Ambiguity, given: Option<bool>) -> Option<String> {
    let is_asked = preview.questions.iter().any(|question| question.about == doubt);
    given.map(|given| given.to_string()).or(is_asked.then(String::new))
}
