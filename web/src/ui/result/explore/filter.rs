//! The form that makes or changes a filter.

use jobdeck_core::{
    Error,
    result::{Filter, Kind, Pick, Test},
};
use jobdeck_workbench::grid::ColumnId;
use leptos::prelude::*;

use super::values::ValuePicker;
use crate::ui::{
    kit::{Alert, Button, Look, Select, keyed},
    result::model::ResultModel,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Shape {
    Contains,
    Range,
    Equals,
    OneOf,
    IsNull,
}

/// Each condition's words, what it tests, and whether it is negated.
const CONDITIONS: [(&str, Shape, bool); 10] = [
    ("is between", Shape::Range, false),
    ("is not between", Shape::Range, true),
    ("contains", Shape::Contains, false),
    ("does not contain", Shape::Contains, true),
    ("equals", Shape::Equals, false),
    ("does not equal", Shape::Equals, true),
    ("is one of", Shape::OneOf, false),
    ("is none of", Shape::OneOf, true),
    ("is null", Shape::IsNull, false),
    ("is not null", Shape::IsNull, true),
];

/// What is typed or ticked. It stays when the condition changes.
#[derive(Clone, Copy, Default)]
struct Draft {
    text: RwSignal<String>,
    min: RwSignal<String>,
    max: RwSignal<String>,
    picks: RwSignal<Vec<Pick>>,
}

impl Draft {
    fn fill(self, test: Test) -> Shape {
        let with_text = |text, shape| {
            self.text.set(text);
            shape
        };
        match test {
            Test::IsNull => Shape::IsNull,
            Test::Contains(text) => with_text(text, Shape::Contains),
            Test::Equals(text) => with_text(text, Shape::Equals),
            Test::Range { min, max } => {
                self.min.set(min.unwrap_or_default());
                self.max.set(max.unwrap_or_default());
                Shape::Range
            }
            Test::OneOf(picks) => {
                self.picks.set(picks);
                Shape::OneOf
            }
        }
    }

    /// The test, or `None` if the form is blank, which means no filter.
    fn test(self, shape: Shape) -> Option<Test> {
        let typed = |field: RwSignal<String>| Some(field.get()).filter(|text| !text.is_empty());
        match shape {
            Shape::IsNull => Some(Test::IsNull),
            Shape::Contains => typed(self.text).map(Test::Contains),
            Shape::Equals => Some(Test::Equals(self.text.get())),
            Shape::OneOf => {
                Some(self.picks.get()).filter(|picks| !picks.is_empty()).map(Test::OneOf)
            }
            Shape::Range => match (typed(self.min), typed(self.max)) {
                (None, None) => None,
                (min, max) => Some(Test::Range { min, max }),
            },
        }
    }
}

#[component]
pub fn FilterForm(model: ResultModel, id: ColumnId, number: Option<usize>) -> impl IntoView {
    let column = model.column(id);
    let (kind, has_range) = (&column.column.kind, column.column.has_range());
    let old = number.and_then(|number| model.wanted.read_untracked().filters.get(number).cloned());
    let draft = Draft::default();
    let condition = RwSignal::new(match old.clone() {
        Some(filter) => (draft.fill(filter.test), filter.negated),
        None if *kind == Kind::Boolean => (Shape::OneOf, false),
        None if has_range && *kind != Kind::Text => (Shape::Range, false),
        None => (Shape::Contains, false),
    });
    let offered = CONDITIONS.iter().filter(|(_, shape, _)| *shape != Shape::Range || has_range);
    let options: Vec<_> =
        offered.map(|(words, ..)| (words.to_string(), words.to_string())).collect();
    let words = Signal::derive(move || {
        let chosen =
            CONDITIONS.iter().find(|&&(_, shape, negated)| (shape, negated) == condition.get());
        chosen.map(|(words, ..)| words.to_string()).unwrap_or_default()
    });
    let choose = move |words: String| {
        let chosen = CONDITIONS.iter().find(|(other, ..)| *other == words);
        if let Some(&(_, shape, negated)) = chosen {
            condition.set((shape, negated));
        }
    };

    let error = RwSignal::new(None::<Error>);
    let submit = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let (shape, negated) = condition.get();
        let new =
            draft.test(shape).map(|test| Filter { column: model.column(id).path, test, negated });
        let edit = |filters: &mut Vec<Filter>| {
            let at = filters.iter().position(|filter| Some(filter) == old.as_ref());
            let replaced = at.map_or(filters.len()..filters.len(), |at| at..at + 1);
            filters.splice(replaced, new);
        };
        model.try_view(
            |view| edit(&mut view.filters),
            move |outcome| match outcome {
                _ if error.is_disposed() => _ = model.report(outcome),
                Err(invalid @ Error::Invalid(_)) => error.set(Some(invalid)),
                _ => {
                    model.report(outcome);
                    model.leave_popup();
                }
            },
        );
    };
    let example = example(kind);
    let fields = move |shape| match shape {
        Shape::IsNull => ().into_any(),
        Shape::Contains => field("Value", "text, in any case", draft.text, true),
        Shape::Equals => field("Value", example, draft.text, true),
        Shape::Range => {
            [field("From", example, draft.min, true), field("To", example, draft.max, false)]
                .into_any()
        }
        Shape::OneOf => view! { <ValuePicker model id picks=draft.picks /> }.into_any(),
    };
    view! {
        <form class="stack result-filter" on:submit=submit>
            <div class="result-condition">
                <strong class="truncate">{column.name()}</strong>
                <Select label="Condition" options value=words on_change=choose />
            </div>
            {keyed(move || Some(condition.get().0), fields)}
            {move || error.get().map(|error| view! { <Alert error /> })}
            <div class="actions"><Button label="Apply" look=Look::Primary /></div>
        </form>
    }
}

fn field(
    label: &'static str,
    example: &'static str,
    text: RwSignal<String>,
    first: bool,
) -> AnyView {
    // An `<input>` would drop the line breaks of a value that was taken from a cell.
    let control = match text.read_untracked().contains(['\n', '\r']) {
        true => lines(text, first),
        false => view! {
            <input
                type="text"
                placeholder=example
                spellcheck="false"
                autofocus=first
                prop:value=text
                on:input=move |event| text.set(event_target_value(&event))
            />
        }
        .into_any(),
    };
    view! {
        <label class="result-bound">
            <span>{label}</span>
            {control}
        </label>
    }
    .into_any()
}

/// A box for a value of several lines. It keeps their kind of line break, which the browser would not.
fn lines(text: RwSignal<String>, autofocus: bool) -> AnyView {
    let initial = text.get_untracked();
    let line_break = ["\r\n", "\r"].into_iter().find(|it| initial.contains(it)).unwrap_or("\n");
    view! {
        <textarea
            rows="3"
            spellcheck="false"
            autofocus=autofocus
            prop:value=initial
            on:input=move |event| text.set(event_target_value(&event).replace('\n', line_break))
        />
    }
    .into_any()
}

fn example(kind: &Kind) -> &'static str {
    match kind {
        Kind::Date => "YYYY-MM-DD",
        Kind::Time => "hh:mm:ss",
        Kind::DateTime { .. } | Kind::Instant { .. } => "YYYY-MM-DD hh:mm:ss",
        Kind::Boolean => "true or false",
        _ if kind.is_number() => "number",
        _ => "",
    }
}
