//! The inputs for the active tab's parameters.

use jobdeck_workbench::editor::{ParameterInput, parameter_uses};
use leptos::prelude::*;

use crate::ui::{
    kit::{restarting, sleep, watch},
    sql_inputs::ParameterFields,
    state::app,
};

/// A name that is still being typed gets no input of its own.
const SETTLE_MILLIS: u32 = 250;

#[component]
pub fn ParameterBar() -> impl IntoView {
    let app = app();
    let uses = RwSignal::new(Vec::new());
    let subject = Memo::new(move |_| {
        let text =
            app.tabs.active(|tab| Some(&tab.content.sql).filter(|sql| sql.contains('@')).cloned());
        (app.tabs.active_id.get(), text.unwrap_or_default(), app.tabs.dialect())
    });
    let read_tab = StoredValue::new(String::new());
    restarting(move || {
        let is_same_tab = subject.read().0 == read_tab.get_value();
        Some(async move {
            if is_same_tab {
                sleep(SETTLE_MILLIS).await;
            }
            let (tab, text, dialect) = &*subject.read_untracked();
            read_tab.set_value(tab.clone());
            uses.set(parameter_uses(text, *dialect));
        })
    });
    let input = Callback::new(move |used| {
        let (given, states) = app
            .tabs
            .active(|tab| (tab.content.parameters.clone(), tab.content.input_states.clone()));
        ParameterInput::find(&used, &given, &states)
    });
    let on_change = Callback::new(move |input: ParameterInput| {
        app.tabs
            .change_settings(|tab| input.clone().store(&mut tab.parameters, &mut tab.input_states));
    });
    watch(move || {
        for used in uses.get() {
            if let Some(changed) = untrack(|| input.run(used.clone())).following(&used) {
                on_change.run(changed);
            }
        }
    });
    let on_enter = Callback::new(move |()| app.editor.focus.notify());
    view! { <ParameterFields uses input on_change on_enter /> }
}
