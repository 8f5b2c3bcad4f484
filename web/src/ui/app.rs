//! Opens the workspace, then shows it.

use futures::FutureExt;
use jobdeck_core::{
    Error,
    connection::{LOCAL, Link, google},
    job::SessionState,
};
use jobdeck_workbench::protocol::{EditorTab, Open, Wake, WarmUp};
use leptos::prelude::*;

use super::{
    browser::{address, attention, dom, stray_input::drop_stray_input},
    connections::unrequested_sign_in,
    kit::{Alert, Loading, depend_on, watch},
    layout::Frame,
    local::download_job_files,
    output::{EXAMPLE, announce_long_jobs},
    result::ResultModels,
    saved_queries::follow_saved_queries,
    session::guard_transactions,
    state::{App, State},
};

/// The whole page. It needs a [`Backend`](super::backend::Backend) in its context.
#[component]
pub fn Workbench() -> impl IntoView {
    let app = State::provide();
    ResultModels::provide();
    let opened = RwSignal::new(None::<Result<(), Error>>);
    app.backend.open_with(move || open(app, opened).boxed_local());
    let stage = Memo::new(move |_| opened.get().or_else(|| app.backend.failure().map(Err)));

    drop_stray_input();
    dom::on_window_event("online", move || app.backend.send(Wake {}));
    dom::on_window_event("visibilitychange", move || {
        if attention::is_visible() {
            app.backend.send(Wake {});
        }
    });
    guard_transactions(app);
    announce_long_jobs(app);
    download_job_files(app);

    let page = move || match stage.get() {
        None => view! {
            <main class="splash">
                <Loading text="Opening your workspace…" />
            </main>
        }
        .into_any(),
        Some(Err(error)) => view! {
            <main class="splash">
                <Alert error />
            </main>
        }
        .into_any(),
        Some(Ok(())) => {
            dom::on_window_event("hashchange", move || follow_link(app));
            keep_a_tab_open(app);
            follow_saved_queries(app);
            watch(move || {
                app.connections.all.track();
                depend_on(app.tabs.connection);
                untrack(|| app.tabs.resolve_names());
            });
            watch(move || {
                app.backend.restarts();
                app.backend.send(WarmUp { connection: app.tabs.connection.get() });
            });
            view! { <Frame /> }.into_any()
        }
    };
    (page, app.overlays.view())
}

async fn open(app: App, opened: RwSignal<Option<Result<(), Error>>>) {
    let call = Open { site: address::site(), sessions: app.connections.sessions() };
    let is_first = opened.read_untracked().is_none();
    let workspace = match app.backend.call(call).await {
        Ok(workspace) => workspace,
        // The next worker is asked in turn.
        Err(Error::Stopped(_)) => return,
        Err(error) if is_first => return opened.set(Some(Err(error))),
        Err(error) => return app.overlays.report(error),
    };
    app.connections.all.set(workspace.connections);
    app.connections.engines.set(workspace.engines);
    app.tabs.opened(workspace.tabs);
    app.closed_tabs.keep_unsaved();
    app.jobs.opened();
    if !is_first {
        return app
            .overlays
            .tell("Jobdeck’s worker stopped and was started again. Tabs and jobs are kept.");
    }
    for problem in workspace.problems {
        match problem {
            Error::Storage(_) | Error::StorageFull => app.storage_problem.set(Some(problem)),
            _ => app.overlays.report(problem),
        }
    }
    follow_link(app);
    if app.tabs.contents().is_empty() {
        app.tabs.add(EditorTab {
            title: "Example".into(),
            has_automatic_title: true,
            ..on_local(EXAMPLE.into())
        });
        if let Some(default) = app.connections.default_id() {
            app.tabs.add(app.connections.blank_tab(&default));
        }
    }
    opened.set(Some(Ok(())));
}

fn first_tab(app: App) -> EditorTab {
    app.connections.blank_tab(&app.connections.default_id().unwrap_or(LOCAL.into()))
}

fn on_local(sql: String) -> EditorTab {
    EditorTab { connection: LOCAL.into(), sql, ..EditorTab::default() }
}

/// Opens the link in the address bar, once: a reload must not open it again.
fn follow_link(app: App) {
    let fragment = address::fragment();
    if let Some(link) = Link::parse(&fragment) {
        address::clear_fragment();
        match link {
            Ok(Link { connection, sql, state, parameters }) => {
                let name = connection.unwrap_or(LOCAL.into());
                let connection = app.connections.meant_by(&name).unwrap_or(name);
                let mut tab = app.connections.blank_tab(&connection);
                tab.state.apply_change(&SessionState::default(), &state);
                app.tabs.add(EditorTab { sql, parameters, ..tab });
            }
            Err(error) => app.overlays.report(error),
        }
    } else if google::is_redirect(&fragment) {
        address::clear_fragment();
        app.overlays.report(unrequested_sign_in());
    }
}

fn keep_a_tab_open(app: App) {
    watch(move || {
        if app.tabs.active_id.read().is_empty() {
            app.tabs.add(first_tab(app));
        }
    });
}
