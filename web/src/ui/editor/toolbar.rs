//! Run, Cancel, the connection and what the query would cost.

use leptos::prelude::*;

use super::{estimate::EstimateLabel, session_chips::SessionChips};
use crate::ui::{
    actions::{
        run::{can_run, selected},
        tabs::{choose_connection, is_held_by_transaction},
    },
    catalog::{BillingProject, SaveAsTable},
    commands::{
        EXPLAIN, EXPLAIN_ANALYZE, FORMAT, RUN, RUN_ALL, RUN_FROM_HERE, RUN_STATEMENT, SAVE,
    },
    connections::ask_to_sign_in,
    kit::{Button, Icon, IconButton, Look, MenuButton, Select, color_style, icons, when},
    state::app,
    submit,
};

#[component]
pub fn Toolbar() -> impl IntoView {
    let app = app();
    let connection = app.tabs.connection;
    let info = Memo::new(move |_| app.connections.find(&connection.read()));
    let has_selection = move || app.tabs.active(|tab| selected(app, &tab.content.sql).is_some());
    let cannot_run = Memo::new(move |_| !can_run(app));
    let options = Memo::new(move |_| {
        let mut options = app.connections.options(|_| true);
        if info.read().is_none() {
            let id = connection.get();
            let label = match app.connections.is_removed(&id) {
                true => app.connections.label(&id),
                false => format!("{id} (not set up)"),
            };
            options.push((id, label));
        }
        options
    });
    let in_transaction = move || is_held_by_transaction(app);
    let choose = move |id: String| choose_connection(app, &id);
    view! {
        <div class="toolbar editor-toolbar" style=move || color_style(app.connections.color(&connection.read()))>
            <span class="split-button">
                <button
                    type="button"
                    class="button primary"
                    title=format!("The selection, else the whole tab ({})", RUN.shortcut())
                    aria-keyshortcuts="Control+Enter Meta+Enter"
                    disabled=cannot_run
                    on:click=move |_| RUN.run(app)
                >
                    <Icon icon=icons::LuPlay />
                    "Run"
                </button>
                <MenuButton label="More ways to submit" icon=icons::LuChevronDown icon_only=true disabled=cannot_run>
                    {[RUN_STATEMENT, RUN_FROM_HERE, RUN_ALL].map(|command| command.menu_item())}
                    <hr />
                    {[EXPLAIN, EXPLAIN_ANALYZE].map(|command| command.menu_item())}
                </MenuButton>
            </span>
            <Button
                label="Cancel"
                icon=icons::LuSquare
                disabled=Signal::derive(move || !submit::can_cancel(app))
                on_click=move || submit::cancel(app)
            />
            <span class="rule" />
            <span class="connection-picker" title=move || in_transaction().then_some("Commit or roll back first")>
                <Icon icon=icons::LuDatabase />
                <fieldset disabled=in_transaction>
                    <Select label="Connection" options value=connection on_change=choose />
                </fieldset>
            </span>
            <BillingProject />
            <SessionChips />
            {when(
                move || app.connections.needs_sign_in(&connection.read()),
                move || {
                    view! {
                        <Button
                            label="Sign in"
                            icon=icons::LuKeyRound
                            look=Look::Quiet
                            on_click=move || ask_to_sign_in(app, connection.get_untracked(), || {})
                        />
                    }
                },
            )}
            <span class="spacer" />
            {when(has_selection, || view! { <span class="badge">"Selection only"</span> })}
            <EstimateLabel />
            <IconButton icon=icons::LuSave label=SAVE.label on_click=move || SAVE.run(app) />
            <IconButton icon=icons::LuWandSparkles label=FORMAT.label on_click=move || FORMAT.run(app) />
            <SaveAsTable />
        </div>
    }
}
