//! Viewing and editing an access list. Nothing is sent until the user saves.

use jobdeck_core::{
    Error,
    catalog::{AccessList, Grant},
};
use jobdeck_workbench::protocol::{GetAccess, SetAccess};
use leptos::prelude::*;

use crate::ui::{
    kit::{Alert, Button, IconButton, Loading, Look, Select, icons, restarting, watch, when},
    state::{Place, app},
    submit::before_write,
};

const CHANGED_MEANWHILE: &str =
    "This list has changed since you began to edit it. Reload it, then make your changes again.";

#[component]
pub(super) fn Access(place: Place) -> impl IntoView {
    let (app, place) = (app(), StoredValue::new(place));
    let drafts = app.catalogs.access_drafts;
    let (saved, grants) = drafts.read_value().get(&place.read_value()).cloned().unzip();
    let (saved, grants) = (RwSignal::new(saved), RwSignal::new(grants.unwrap_or_default()));
    watch(move || match saved.get().filter(|list| list.grants != *grants.read()) {
        Some(list) => _ = drafts.write_value().insert(place.get_value(), (list, grants.get())),
        None => _ = drafts.write_value().remove(&place.read_value()),
    });
    let (error, busy) = (RwSignal::new(None::<Error>), RwSignal::new(false));
    let take = move |list: AccessList| {
        grants.set(list.grants.clone());
        saved.set(Some(list));
        error.set(None);
    };
    let expired = app.catalogs.expiry_of(place.get_value());
    // Edits that are not saved yet stay, along with the version that they started from.
    let take_unless_edited = move |list: AccessList| {
        let edited = saved.get_untracked().filter(|old| old.grants != *grants.read_untracked());
        match edited {
            None => take(list),
            Some(old) if old.version == list.version => {}
            Some(_) => {
                error.write().get_or_insert(Error::Invalid(CHANGED_MEANWHILE.into()));
            }
        }
    };
    restarting(move || {
        expired.track();
        // A list that is read during a save could be older than the one that the save gives.
        if busy.get() {
            return None;
        }
        let Place { connection, path } = place.get_value();
        let reply = app.backend.call(GetAccess { connection, path });
        Some(async move {
            match reply.await {
                Ok(list) => take_unless_edited(list),
                Err(failure) => error.set(Some(failure)),
            }
        })
    });
    let load = move || {
        saved.set(None);
        error.set(None);
        expired.notify();
    };
    let send = move || {
        let (place, sent) = (place.get_value(), grants.get_untracked());
        let Place { connection, path } = place.clone();
        let version = saved.get_untracked().unwrap_or_default().version;
        let reply = app.backend.call(SetAccess { connection, path, version, grants: sent.clone() });
        busy.set(true);
        // The outcome must be told even if the user has gone to another page.
        app.tasks.spawn(async move {
            let reply = reply.await;
            if reply.is_ok() {
                app.overlays.tell("The access list is saved.");
            }
            match (reply, grants.try_get_untracked()) {
                (Ok(list), Some(now)) if now == sent => take(list),
                // What was edited meanwhile is still to be saved.
                (Ok(list), Some(_)) => saved.set(Some(list)),
                (Ok(list), None) => {
                    let mut drafts = drafts.write_value();
                    if let Some((_, edited)) = drafts.remove(&place).filter(|(_, it)| *it != sent) {
                        drafts.insert(place, (list, edited));
                    }
                }
                (Err(failure), Some(_)) => error.set(Some(failure)),
                (Err(failure), None) => app.overlays.report(failure),
            }
            busy.try_set(false);
        });
    };

    let save = move || {
        let Place { connection, path } = place.get_value();
        before_write(
            app,
            &connection,
            format!("Change who has access to {}", path.join(".")),
            send,
        );
    };
    let list = Memo::new(move |_| saved.get().unwrap_or_default());
    let is_as_saved = Signal::derive(move || busy.get() || list.read().grants == *grants.read());
    let alert = move |error| {
        view! {
            <div class="inset">
                <Alert error>
                    <Button label="Reload the list" on_click=load />
                </Alert>
            </div>
        }
    };
    let row = move |index: usize| {
        let grant = Memo::new(move |_| grants.read().get(index).cloned().unwrap_or_default());
        view! { <GrantRow grant list index grants /> }
    };
    let editor = move || {
        view! {
            <div class="entry-scroll">
                <table class="plain-table" aria-label="Access">
                    <thead>
                        <tr>
                            <th>"Who"</th>
                            <th>"Kind"</th>
                            <th>"Role"</th>
                            <td />
                        </tr>
                    </thead>
                    <tbody>
                        <For each=move || 0..grants.read().len() key=|index| *index children=row />
                    </tbody>
                </table>
            </div>
            <div class="toolbar access-bar">
                <NewGrant list on_add=Callback::new(move |grant| grants.write().push(grant)) />
                {move || (!is_as_saved.get()).then(|| view! { <span class="badge warning">"Not saved yet"</span> })}
                <Button label="Undo changes" disabled=is_as_saved on_click=move || grants.set(list.get().grants) />
                <Button label="Save access" look=Look::Primary disabled=is_as_saved on_click=save />
            </div>
        }
    };
    let is_loading = move || saved.read().is_none() && error.read().is_none();
    view! {
        {move || error.get().map(alert)}
        {when(is_loading, || view! { <Loading text="Reading the access list…" /> })}
        {when(move || saved.read().is_some(), editor)}
    }
}

#[component]
fn GrantRow(
    grant: Memo<Grant>,
    list: Memo<AccessList>,
    index: usize,
    grants: RwSignal<Vec<Grant>>,
) -> impl IntoView {
    let label_in = |options: &[(String, String)], value: &str| {
        options.iter().find(|(known, _)| known == value).map(|(_, label)| label.clone())
    };
    let kind = move || label_in(&list.read().kinds, &grant.read().kind).unwrap_or(grant.get().kind);
    let has_usual_role =
        Memo::new(move |_| label_in(&list.read().roles, &grant.read().role).is_some());
    let role = Signal::derive(move || grant.get().role);
    let role = move || match has_usual_role.get() {
        true => {
            let set = move |role| {
                if let Some(grant) = grants.write().get_mut(index) {
                    grant.role = role;
                }
            };
            view! { <Select label="Role" options=list.get().roles value=role on_change=set /> }
                .into_any()
        }
        false => role.into_any(),
    };
    let remove = move || {
        let label = format!("Remove {}", grant.read().grantee);
        view! { <IconButton icon=icons::LuTrash2 label on_click=move || _ = grants.write().remove(index) /> }
    };
    view! {
        <tr>
            <th scope="row">
                {move || grant.get().grantee}
                {move || grant.read().original.is_none().then(|| view! { " " <span class="badge warning">"new"</span> })}
                {move || grant.get().condition.map(|text| view! { <small class="muted">"Only if " <code>{text}</code></small> })}
            </th>
            <td class="muted">{kind}</td>
            <td>{role}</td>
            <td>{remove}</td>
        </tr>
    }
}

#[component]
fn NewGrant(list: Memo<AccessList>, on_add: Callback<Grant>) -> impl IntoView {
    let AccessList { kinds, roles, .. } = list.get_untracked();
    let first = |options: &[(String, String)]| {
        RwSignal::new(options.first().map(|(value, _)| value.clone()).unwrap_or_default())
    };
    let (kind, role, grantee) = (first(&kinds), first(&roles), RwSignal::new(String::new()));
    let add = move |event: web_sys::SubmitEvent| {
        event.prevent_default();
        let [kind, role, who] = [kind, role, grantee].map(|it| it.get_untracked());
        on_add.run(Grant { kind, role, grantee: who, ..Grant::default() });
        grantee.set(String::new());
    };
    view! {
        <form on:submit=add>
            <input
                type="text"
                aria-label="Who gets access"
                placeholder="name@example.com"
                required
                spellcheck="false"
                prop:value=grantee
                on:input=move |event| grantee.set(event_target_value(&event))
            />
            <Select label="Their kind" options=kinds value=kind on_change=move |it| kind.set(it) />
            <Select label="What they may do" options=roles value=role on_change=move |it| role.set(it) />
            <Button label="Add" icon=icons::LuPlus />
        </form>
    }
}
