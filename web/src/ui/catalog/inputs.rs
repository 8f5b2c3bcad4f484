//! The fields of a form that an engine has declared.

use jobdeck_core::catalog::{Answers, Control, Input};
use leptos::prelude::*;
use web_sys::{Event, HtmlInputElement};

use crate::ui::{backend::hand_over, browser::random_id};

fn is_shown(only_if: &Option<(String, Vec<String>)>, answers: &Answers) -> bool {
    only_if
        .as_ref()
        .is_none_or(|(key, values)| answers.values.get(key).is_some_and(|it| values.contains(it)))
}

/// The answers, less those of inputs that are not shown.
pub(super) fn shown_answers(inputs: &[Input], all: &Answers) -> Answers {
    let mut answers = all.clone();
    for input in inputs.iter().filter(|input| !is_shown(&input.only_if, all)) {
        answers.values.remove(&input.key);
        answers.file.take_if(|_| input.control == Control::File);
    }
    answers
}

pub(super) fn field(input: Input, answers: RwSignal<Answers>) -> AnyView {
    let Input { key, label, hint, control, initial, only_if, short } = input;
    let id = random_id();
    let hint_id = (!hint.is_empty()).then(|| format!("{id}-hint"));
    let set = move |event: Event| {
        _ = answers.write().values.insert(key.clone(), event_target_value(&event))
    };
    let control = match control {
        Control::Line => {
            view! { <input type="text" autocomplete="off" value=initial on:input=set /> }.into_any()
        }
        Control::Lines => {
            view! { <textarea rows="3" prop:value=initial on:input=set /> }.into_any()
        }
        Control::Query => {
            view! { <textarea class="mono" rows="6" prop:value=initial on:input=set /> }.into_any()
        }
        Control::Choice(options) => {
            let option = |(value, text): (String, String)| {
                let selected = value == initial;
                view! { <option value=value selected=selected>{text}</option> }
            };
            view! { <select on:change=set>{options.into_iter().map(option).collect_view()}</select> }.into_any()
        }
        Control::File => {
            let pick = move |event: Event| {
                let files = event_target::<HtmlInputElement>(&event).files();
                answers.write().file = files.and_then(|files| files.get(0)).as_ref().map(hand_over);
            };
            view! { <input type="file" on:change=pick /> }.into_any()
        }
    };
    let described = leptos::attr::aria_describedby(hint_id.clone());
    let control = control.add_any_attr(leptos::attr::id(id.clone())).add_any_attr(described);
    view! {
        <div class="field" class:short=short hidden=move || !is_shown(&only_if, &answers.read())>
            <label for=id>{label}</label>
            {control}
            {hint_id.map(|id| view! { <small id=id>{hint}</small> })}
        </div>
    }
    .into_any()
}
