//! The guesses about a file, each of which can be corrected.

use jobdeck_workbench::import::{Ambiguity, ENCODINGS, FileOptions, Member, Preview};
use leptos::prelude::*;
use serde::{Serialize, de::DeserializeOwned};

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
const QUOTES: Choices = &[
    ("doubled", "Escaped as \"\""),
    ("backslash", "Escaped as \\\""),
    ("within_line", "Within a line"),
    ("literal", "No meaning"),
];
const COMMENTS: Choices = &[("true", "Comments"), ("false", "Data")];
const ORIENTATIONS: Choices =
    &[("columns", "Columns"), ("rows", "Rows"), ("values", "One row’s values")];
const EMPTY_ROWS: Choices = &[("true", "Rows of NULL"), ("false", "Left out")];
const NULL_COLUMNS: Choices = &[("false", "All but text"), ("true", "All columns")];
/// No member of an archive has this path.
const ALL_MEMBERS: &str = "/";
const HEADERS: Choices = &[("true", "Column names"), ("false", "Data")];
const MARKS: Choices = &[("false", "1,234.5"), ("true", "1.234,5")];
const ORDERS: Choices = &[("true", "Day first"), ("false", "Month first")];

/// The values of a setting, each with its text.
#[derive(Clone, Copy)]
enum Listed {
    Fixed(Choices),
    OfFile(fn(&Preview) -> Vec<(String, String)>),
}

/// `preview` has the options in effect, and `options` only those that the user has set.
#[component]
pub fn Settings(preview: RwSignal<Preview>, options: RwSignal<FileOptions>) -> impl IntoView {
    // An empty value is a question that is open, and no value a setting that does not apply.
    let select = move |label,
                       choices: Listed,
                       read: fn(&Preview) -> Option<String>,
                       write: fn(&mut FileOptions, String)| {
        let value = Memo::new(move |_| read(&preview.read()));
        let listed = Memo::new(move |_| {
            let mut listed = match choices {
                Listed::Fixed(all) => {
                    all.iter().map(|(key, text)| ((*key).into(), (*text).into())).collect()
                }
                Listed::OfFile(list) => list(&preview.read()),
            };
            if value.read().as_deref() == Some("") {
                listed.insert(0, (String::new(), "Choose…".into()));
            }
            listed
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
    let null_markers = move || {
        let set = move |event| {
            let text = event_target_value(&event);
            let words = text.split(',').map(str::trim).filter(|word| !word.is_empty());
            options.write().null_markers = Some(words.map(String::from).collect());
        };
        let words = Memo::new(move |_| {
            preview.read().options.null_markers.as_ref().map(|it| it.join(", "))
        });
        view! {
            <div class="field load-markers">
                <label aria-hidden="true">"NULL markers"</label>
                <input type="text" aria-label="NULL markers" spellcheck="false" prop:value=words on:change=set />
            </div>
        }
    };
    view! {
        <div class="load-settings">
            {select(
                "File in archive",
                Listed::OfFile(members),
                |preview| Some(match preview.options.member.as_ref()? {
                    Member::Named(name) => name.clone(),
                    Member::All => ALL_MEMBERS.into(),
                }),
                |options, name| {
                    let member = if name == ALL_MEMBERS { Member::All } else { Member::Named(name) };
                    *options = FileOptions { member: Some(member), ..FileOptions::default() };
                },
            )}
            {select(
                "Sheet",
                Listed::OfFile(|preview| as_choices(&preview.sheets).collect()),
                |preview| preview.options.sheet.clone(),
                // What was said of one sheet does not hold for the next.
                |options, sheet| *options = FileOptions { sheet: Some(sheet), member: options.member.take(), ..FileOptions::default() },
            )}
            {select(
                "Separator",
                Listed::Fixed(SEPARATORS),
                |preview| preview.options.separator.map(String::from),
                |options, value| {
                    options.separator = value.parse().ok();
                    options.types.clear();
                },
            )}
            {select(
                "Quotes",
                Listed::Fixed(QUOTES),
                |preview| name_of(preview.options.quoting),
                |options, value| options.quoting = named(value),
            )}
            {select(
                "Lines with # first",
                Listed::Fixed(COMMENTS),
                |preview| preview.options.comments.map(|comments| comments.to_string()),
                |options, value| options.comments = value.parse().ok(),
            )}
            {select(
                "Members are",
                Listed::Fixed(ORIENTATIONS),
                |preview| name_of(preview.options.orientation),
                |options, value| {
                    options.orientation = named(value);
                    options.types.clear();
                },
            )}
            {select(
                "Encoding",
                Listed::Fixed(ENCODINGS),
                |preview| preview.options.encoding.clone(),
                |options, value| options.encoding = Some(value),
            )}
            {when(move || preview.read().options.skip_lines.is_some(), first_line)}
            {select(
                "First row holds",
                Listed::Fixed(HEADERS),
                |preview| preview.options.header.map(|header| header.to_string()),
                |options, value| options.header = value.parse().ok(),
            )}
            {select(
                "Empty rows",
                Listed::Fixed(EMPTY_ROWS),
                |preview| preview.options.keep_empty_rows.map(|keep| keep.to_string()),
                |options, value| options.keep_empty_rows = value.parse().ok(),
            )}
            {select(
                "Decimal mark",
                Listed::Fixed(MARKS),
                |preview| answer(preview, Ambiguity::DecimalComma, preview.options.decimal_comma),
                |options, value| options.decimal_comma = value.parse().ok(),
            )}
            {select(
                "Date order",
                Listed::Fixed(ORDERS),
                |preview| answer(preview, Ambiguity::DayFirst, preview.options.day_first),
                |options, value| options.day_first = value.parse().ok(),
            )}
            {when(move || preview.read().options.null_markers.is_some(), null_markers)}
            {select(
                "Markers apply to",
                Listed::Fixed(NULL_COLUMNS),
                |preview| preview.options.null_markers.as_ref().map(|_| preview.options.null_in_text.to_string()),
                |options, value| options.null_in_text = value == "true",
            )}
        </div>
    }
}

fn as_choices(names: &[String]) -> impl Iterator<Item = (String, String)> {
    names.iter().map(|name| (name.clone(), name.clone()))
}

fn members(preview: &Preview) -> Vec<(String, String)> {
    let all = (ALL_MEMBERS.into(), format!("All {}, as one table", preview.members.len()));
    [all].into_iter().chain(as_choices(&preview.members)).collect()
}

/// What a variant is stored as.
fn name_of(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(String::from)
}

fn named<T: DeserializeOwned>(name: String) -> Option<T> {
    serde_json::from_value(name.into()).ok()
}

fn answer(preview: &Preview, doubt: Ambiguity, given: Option<bool>) -> Option<String> {
    let is_asked = preview.questions.iter().any(|question| question.about == doubt);
    given.map(|given| given.to_string()).or(is_asked.then(String::new))
}
