//! The inputs for the active tab's parameters.

use jobdeck_core::{job::Parameter, sql};
use leptos::prelude::*;

use crate::ui::{
    kit::{restarting, sleep},
    sql_inputs::{ParameterFields, set_parameter},
    state::app,
};

/// A name that is still being typed gets no input of its own.
const SETTLE_MILLIS: u32 = 250;

#[component]
pub fn ParameterBar() -> impl IntoView {
    let app = app();
    let names = RwSignal::new(Vec::new());
    let subject = Memo::new(move |_| {
        let text =
            app.tabs.active(|tab| Some(&tab.content.sql).filter(|sql| sql.contains('@')).cloned());
        (app.tabs.active_id.get(), text.unwrap_or_default(), app.tabs.dialect(app.connections))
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
            names.set(sql::parameter_names(text, *dialect).into_iter().map(String::from).collect());
        })
    });
    let values = Memo::new(move |_| app.tabs.active(|tab| tab.content.parameters.clone()));
    let on_change = Callback::new(move |parameter: Parameter| {
        let id = app.tabs.active_id.get_untracked();
        app.tabs.edit(&id, |tab| set_parameter(&mut tab.parameters, parameter.clone()));
    });
    let on_enter = Callback::new(move |()| app.editor.focus.notify());
    view! { <ParameterFields names values on_change on_enter /> }
}
