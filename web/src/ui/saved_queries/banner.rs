//! What is wrong between the active tab and its saved query, or in its header.

use jobdeck_core::{Error, job::Problem};
use jobdeck_workbench::{
    editor::named_connection,
    protocol::{EditorTab, QuerySource, QueryState, SavedQuery},
};
use leptos::prelude::*;

use super::{save, save_as, tab_for};
use crate::ui::{
    kit::{Alert, Button, Notice, Tone},
    state::{App, Tab, app},
};

/// Whether the active tab's header, if it has one, can be read and names the tab's connection.
pub fn has_sound_header(app: App) -> bool {
    header_mistake(app).is_none() && wrong_connection(app).is_none()
}

fn header_mistake(app: App) -> Option<Error> {
    app.tabs.active(|tab| tab.content.check_header().err())
}

fn wrong_connection(app: App) -> Option<Error> {
    app.tabs.active(|tab| tab.content.check_header_connection(&app.connections.all.read()).err())
}

#[component]
pub fn SavedQueryBanner() -> impl IntoView {
    let app = app();
    let mistake = Memo::new(move |_| header_mistake(app));
    let mismatch = Memo::new(move |_| wrong_connection(app));
    let conflict =
        Memo::new(move |_| app.queries.conflicts.read().get(&*app.tabs.active_id.read()).cloned());

    let mistake_alert = |error: Error| {
        let advice = "This query cannot be run until that line of its header is mended. A third dash makes it a plain comment.";
        view! { <Alert error=Problem { advice: Some(advice.into()), ..error.into() } /> }
    };
    let mismatch_alert = move |error: Error| {
        let label = format!("Stay on “{}”", app.connections.name(&app.tabs.connection.read()));
        let stay =
            move || app.tabs.edit_undoably(|tab, all| tab.sql = tab.text_for_own_connection(all));
        let go = move || {
            app.tabs.edit_undoably(|tab, all| {
                if !tab.go_to_header(all) {
                    app.overlays.tell("Wait for this tab’s job, or end its transaction, first.");
                }
            });
        };
        let name_in = |tab: &Tab| {
            Some(named_connection(&tab.content.sql, &app.connections.all.read())?.name.clone())
        };
        let named = untrack(|| app.tabs.active(name_in));
        view! {
            <Alert error>
                {named.map(|name| view! { <Button label=format!("Go to “{name}”") on_click=go /> })}
                <Button label on_click=stay />
            </Alert>
        }
    };
    let conflict_notice = move |state| match state {
        QueryState::Changed(theirs) => both_changed(app, theirs),
        _ => view! {
            <Notice tone=Tone::Warning text="This tab’s saved query has been moved or deleted.">
                <Button label="Save as…" on_click=move || save_as(app) />
            </Notice>
        }
        .into_any(),
    };
    view! {
        <div class="banners">
            {move || mistake.get().map(mistake_alert)}
            {move || mismatch.get().map(mismatch_alert)}
            {move || conflict.get().map(conflict_notice)}
        </div>
    }
}

fn both_changed(app: App, theirs: SavedQuery) -> AnyView {
    let (place, is_writable) = match theirs.id.source {
        QuerySource::Folder => ("on disk", true),
        QuerySource::Mine => ("elsewhere", true),
        QuerySource::Team | QuerySource::File => ("on the site", false),
    };
    let text = format!(
        "This query has changed {place}, and this tab has edits too. The text that you do not pick opens in a tab of its own."
    );
    let theirs = StoredValue::new(theirs);
    // Gives the id of the tab, which stays the active one.
    let set_aside = move |other: fn(App, EditorTab, &SavedQuery) -> EditorTab, remark: &str| {
        let id = app.tabs.active_id.get_untracked();
        if let Some(tab) = app.tabs.content(&id) {
            let title = format!("{} ({remark})", tab.title);
            app.tabs.add(other(app, tab, &theirs.read_value()).copy_named(title));
        }
        app.tabs.activate(&id);
        app.queries.conflicts.write().remove(&id);
        id
    };
    let take_theirs = move || {
        let id = set_aside(|_, mine, _| mine.duplicate(), "my edits");
        app.tabs.edit_with_connections(&id, |tab, all| tab.take_saved(&theirs.read_value(), all));
    };
    let save_mine = move || {
        let id = set_aside(|app, _, theirs| tab_for(app, theirs), "replaced");
        app.tabs.edit(&id, |tab| tab.link_to(&theirs.read_value()));
        save(app);
    };
    view! {
        <Notice tone=Tone::Warning text>
            <Button label="Take the new text" on_click=take_theirs />
            {is_writable.then(|| view! { <Button label="Save mine over it" on_click=save_mine /> })}
        </Notice>
    }
    .into_any()
}
