//! The dialog that shows all of a tab's state, and changes it.

use jobdeck_core::connection::SESSION_PROPERTIES;
use jobdeck_workbench::editor::SessionPart;
use leptos::prelude::*;

use super::reference::{ReferenceDraft, ReferenceForm};
use crate::ui::{
    kit::{
        Button, Dialog, DialogActions, Look, Notice, SessionEntries, TextField, alert_for, when,
    },
    state::App,
};

pub fn edit_session(app: App) {
    let tab = untrack(|| app.tabs.active(|tab| tab.content.clone()));
    let has = untrack(|| app.connections.capabilities(&tab.connection)).session;
    let info = untrack(|| app.connections.find(&tab.connection));
    let defaults = info.as_ref().and_then(|info| info.connection.setting(SESSION_PROPERTIES));
    let defaults =
        defaults.map(|all| format!("Where the tab does not set them, the connection adds {all}."));
    app.overlays.dialog(move |close| {
        let defaults = defaults.clone();
        let tab = StoredValue::new(tab.clone());
        let state = RwSignal::new(tab.read_value().state.clone());
        let zone = RwSignal::new(state.read_untracked().time_zone.clone().unwrap_or_default());
        let draft = ReferenceDraft::new(&state.read_untracked());
        let refusal = RwSignal::new(None);
        // The zone has its own field, and a transaction ends only by a commit or a rollback.
        let listed = Signal::derive(move || {
            let mut listed = state.get();
            listed.time_zone.take_if(|_| has.time_zone);
            listed.transaction = None;
            listed
        });
        let on_remove = Callback::new(move |part: SessionPart| part.remove_from(&mut state.write()));
        let apply = move || {
            let mut edited = state.get_untracked();
            if let Err(error) = draft.add_to(&mut edited) {
return refusal.set(Some(error));
}
            if has.time_zone {
                edited.time_zone = Some(zone.read_untracked().trim().to_owned()).filter(|it| !it.is_empty());
            }
            let before = tab.read_value();
            app.tabs.edit_with_connections(&before.id, |tab, all| {
                tab.change_settings(all, |tab| tab.state.apply_change(&before.state, &edited));
            });
            close.run(());
        };
        let zone_field = move || {
            view! { <TextField label="Time zone" value=zone hint="For SQL’s functions, such as Europe/Paris. UTC if blank." /> }
        };
        let reference_form = move || {
            view! { <ReferenceForm connection=tab.read_value().connection.clone() draft /> }
        };
        view! {
            <Dialog title="Session state" on_close=close on_submit=apply>
                <p class="muted">
                    "This tab’s SQL runs under what is shown here. USE and SET change it, and each job records it."
                </p>
                <SessionEntries state=listed on_remove />
                {defaults.map(|text| view! { <Notice text /> })}
                {when(move || has.time_zone, zone_field)}
                {when(move || has.references, reference_form)}
                {alert_for(move || refusal.get())}
                <DialogActions close>
                    <Button label="Apply" look=Look::Primary />
                </DialogActions>
            </Dialog>
        }
    });
}
