//! The page of a table, view or container. It lies beside the output, under the editor.

mod access;
mod facts;
mod schema;

use jobdeck_core::catalog::Description;
use jobdeck_workbench::{
    id::ResultId,
    protocol::{DescribeEntry, PreviewTable, ReleaseResult},
};
use leptos::prelude::*;

use self::{access::Access, facts::facts, schema::Schema};
use super::{
    commands::{Commands, SAMPLE_ROWS},
    row::kind_icon,
};
use crate::ui::{
    kit::{
        Alert, Button, Empty, Icon, IconButton, Loading, MenuButton, TabList, icons, keyed,
        restarting, watch, when,
    },
    result::ResultView,
    state::{Place, app},
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Section {
    Schema,
    Preview,
    Sql,
    Access,
}

impl Section {
    fn of(entry: &Description) -> Vec<Self> {
        let all = [
            (Self::Schema, !entry.fields.is_empty()),
            (Self::Preview, entry.has_free_preview),
            (Self::Sql, entry.sql.is_some()),
            (Self::Access, entry.has_access_list),
        ];
        all.into_iter().filter(|(_, applies)| *applies).map(|(section, _)| section).collect()
    }

    fn title(self) -> &'static str {
        match self {
            Self::Schema => "Schema",
            Self::Preview => "Preview",
            Self::Sql => "SQL",
            Self::Access => "Access",
        }
    }
}

/// The page that is open, if one is. It gives way whenever the active tab has a job to show.
#[component]
pub fn EntryPage() -> impl IntoView {
    let app = app();
    let attempt = Memo::new(move |_| app.tabs.active(|tab| tab.attempt.clone()));
    watch(move || {
        if app.tabs.job.read().is_some() | attempt.read().is_some() {
            app.catalogs.page.set(None);
        }
    });
    // Going from table to table keeps the section, so that their rows can be compared.
    let chosen = RwSignal::new(Section::Schema);
    watch(move || {
        if app.catalogs.page.read().is_none() {
            chosen.set(Section::Schema);
        }
    });
    keyed(move || app.catalogs.page.get(), move |place| view! { <Page place chosen /> })
}

#[component]
fn Page(place: Place, chosen: RwSignal<Section>) -> impl IntoView {
    let app = app();
    let commands = Commands::new(app, place.connection);
    let path = StoredValue::new(place.path);
    let reply = app.catalogs.follow(move || {
        Some(DescribeEntry { connection: commands.connection(), path: path.get_value() })
    });
    let entry = Memo::new(move |_| reply.get().and_then(Result::ok).unwrap_or_default());
    let kind = Memo::new(move |_| reply.read().as_ref()?.as_ref().ok().map(|entry| entry.kind));
    let failure = Memo::new(move |_| reply.read().as_ref()?.as_ref().err().cloned());
    let sections = Memo::new(move |_| Section::of(&entry.read()));
    let place =
        Memo::new(move |_| sections.read().iter().position(|it| *it == chosen.get()).unwrap_or(0));
    let section = Memo::new(move |_| sections.read().get(place.get()).copied());
    let titles = Signal::derive(move || sections.get().into_iter().map(Section::title).collect());
    let on_choose = move |at: usize| chosen.set(sections.read()[at]);

    // A preview is a grid of its own, and needs the pane's width.
    let is_beside =
        move || app.results.job.read().is_some() && section.get() != Some(Section::Preview);
    let offers_sample = move || kind.get().is_some_and(|kind| commands.offers_sample(kind));
    let sample = move || {
        view! {
            <div class="toolbar entry-sample">
                <Button label="Show a sample" icon=icons::LuPlay on_click=move || commands.sample(&path.read_value()) />
                <small class="muted">{format!("This runs a query for {SAMPLE_ROWS} rows, in a new tab.")}</small>
            </div>
        }
    };
    let buttons = move |kind: jobdeck_core::catalog::EntryKind| {
        let query = move || commands.query(&path.read_value());
        view! {
            {kind.has_rows()
                .then(|| view! { <Button label="Query this table" title="Query this table" icon=icons::LuSquareCode on_click=query /> })}
            <MenuButton label="Actions" icon=icons::LuEllipsis>
                {commands.items(&path.get_value(), kind)}
            </MenuButton>
        }
    };
    let content = move |section| match section {
        Some(Section::Schema) => view! { <Schema entry /> }.into_any(),
        Some(Section::Preview) => {
            view! { <Preview place=commands.place(&path.read_value()) /> }.into_any()
        }
        Some(Section::Access) => {
            view! { <Access place=commands.place(&path.read_value()) /> }.into_any()
        }
        Some(Section::Sql) => {
            view! { <pre class="entry-sql" tabindex="0">{move || entry.read().sql.clone()}</pre> }
                .into_any()
        }
        None => view! { <Empty icon=icons::LuInfo title="It has no columns to show" /> }.into_any(),
    };
    let body = move || match (failure.get(), kind.get()) {
        (Some(error), _) => {
            let again = move || commands.refresh(&path.read_value());
            view! { <div class="entry-main inset"><Alert error><Button label="Retry" on_click=again /></Alert></div> }
                .into_any()
        }
        (None, None) => view! { <Loading text="Asking the engine…" /> }.into_any(),
        (None, Some(_)) => view! {
            <div class="entry-main">{keyed(move || Some(section.get()), content)}</div>
            <div
                class="entry-facts"
                role="group"
                aria-label="About"
                tabindex="0"
                hidden=move || section.get() == Some(Section::Preview)
            >
                {move || facts(commands.place(&path.read_value()), &entry.read())}
            </div>
        }
        .into_any(),
    };
    let (name, parents) = path
        .read_value()
        .split_last()
        .map(|(name, above)| (name.clone(), above.join(".")))
        .unwrap_or_default();
    view! {
        <section class="entry-page" class:beside=is_beside aria-label=name.clone()>
            <div class="pane-header">
                {move || kind.get().map(|kind| view! { <Icon icon=kind_icon(kind) /> })}
                <h2 class="truncate" title=commands.sql_name(&path.read_value())>
                    {name.clone()}
                </h2>
                <span class="entry-parents muted truncate">{parents}</span>
                <TabList label="Sections" titles chosen=place on_choose />
                <span class="spacer" />
                {move || kind.get().map(buttons)}
                <IconButton icon=icons::LuX label="Close this page" on_click=move || app.catalogs.page.set(None) />
            </div>
            {when(offers_sample, sample)}
            <div class="entry-body">{body}</div>
        </section>
    }
}

/// The table's first rows, read again after a write and on Refresh.
#[component]
fn Preview(place: Place) -> impl IntoView {
    let backend = app().backend;
    let (key, again) = (RwSignal::new(None::<ResultId>), app().catalogs.expiry_of(place.clone()));
    restarting(move || {
        again.track();
        backend.restarts();
        let Place { connection, path } = place.clone();
        let reply = backend.call(PreviewTable { connection, path });
        Some(async move { key.set(reply.await.ok()) })
    });
    let rows = move |id: ResultId| {
        let shown = id.clone();
        on_cleanup(move || backend.send(ReleaseResult { result: shown }));
        view! { <ResultView id on_rerun=move || again.notify() /> }
    };
    keyed(move || key.get(), rows)
}
