//! Noticing what happens to saved queries elsewhere, and bringing it to their tabs.

use jobdeck_workbench::protocol::{
    CheckQueries, FetchTeamQueries, FolderAccess, QueryLink, QuerySource, QueryState,
    split_query_path,
};
use leptos::prelude::*;

use crate::ui::{
    browser::{attention, dom, folder, now},
    kit::{restarting, sleep},
    state::{App, Tab},
};

/// The least pause between two looks at the folder. A large one gets longer ones.
const SCAN_PAUSE_MILLIS: u32 = 1500;

pub fn follow_saved_queries(app: App) {
    follow_sources(app);
    let links = Memo::new(move |_| {
        let link = |tab: &Tab| {
            let link = tab.content.query.clone().filter(|it| it.id.source != QuerySource::File)?;
            Some((tab.content.id.clone(), link))
        };
        app.tabs.with(|set| set.all().iter().filter_map(link).collect::<Vec<_>>())
    });
    restarting(move || {
        app.queries.changed.track();
        app.backend.restarts();
        let (tabs, links): (Vec<_>, Vec<_>) = links.get().into_iter().unzip();
        app.queries.conflicts.write().retain(|tab, _| tabs.contains(tab));
        let reply =
            (!links.is_empty()).then(|| app.backend.call(CheckQueries { links: links.clone() }))?;
        Some(async move {
            for ((tab, link), state) in tabs.iter().zip(&links).zip(reply.await.unwrap_or_default())
            {
                take_state(app, tab, link, state);
            }
        })
    });
}

fn follow_sources(app: App) {
    let fetch_team = move || app.backend.send(FetchTeamQueries { all: false });
    dom::on_window_event("online", fetch_team);
    let is_back = Trigger::new();
    for event in ["focus", "visibilitychange"] {
        dom::on_window_event(event, move || is_back.notify());
    }
    restarting(move || {
        app.backend.restarts();
        Some(async move { fetch_team() })
    });
    // Browsers tell of no change on disk, so the folder is looked at while the page is in sight.
    restarting(move || {
        app.backend.restarts();
        is_back.track();
        app.queries.folder.track();
        folder::can_choose().then_some(async move {
            loop {
                let started = now();
                _ = app.queries.scan_folder().await;
                let is_open = matches!(*app.queries.folder.read_untracked(), FolderAccess::Open(_));
                if !is_open || !attention::is_visible() {
                    return;
                }
                sleep(SCAN_PAUSE_MILLIS.max(10 * (now() - started).clamp(0, 6000) as u32)).await;
            }
        })
    });
}

/// Brings the `state` of the query behind `link` to a tab, unless that would lose its edits.
pub(super) fn take_state(app: App, id: &str, link: &QueryLink, state: QueryState) {
    let Some(tab) = app.tabs.content(id).filter(|tab| tab.query.as_ref() == Some(link)) else {
        return;
    };
    app.queries.conflicts.write().remove(id);
    match state {
        QueryState::Unchanged(path) if tab.title != split_query_path(&path).1 => {
            app.tabs.amend(id, |tab, _| tab.title = split_query_path(&path).1.into());
        }
        QueryState::Unchanged(_) | QueryState::Unknown => {}
        QueryState::Changed(query) if query.text == tab.sql => {
            app.tabs.amend(id, |tab, _| tab.link_to(&query))
        }
        QueryState::Changed(query) if !tab.differs_from_saved() => {
            app.tabs.amend(id, |tab, all| tab.take_saved(&query, all));
            let now_on =
                app.tabs.content(id).map(|it| it.connection).filter(|it| *it != tab.connection);
            let moved = now_on
                .map(|it| format!(" It is now on {}.", untrack(|| app.connections.name(&it))));
            let (title, moved) = (tab.title, moved.unwrap_or_default());
            app.overlays
                .tell(format!("“{title}” has changed, and its tab has the new text.{moved}"));
        }
        conflict => _ = app.queries.conflicts.write().insert(id.into(), conflict),
    }
}
