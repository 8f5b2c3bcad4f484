//! The export menu, and what is said once a file is written.

use jobdeck_core::result::{ColumnPath, ExportFormat, Exported};
use jobdeck_workbench::{
    editor::file_stem,
    id::ResultId,
    protocol::{Export, ExportScope},
};
use leptos::prelude::*;

use super::model::{ResultModel, TaskKind};
use crate::ui::{
    browser::{calendar, dom, download, now},
    kit::{
        Icon, IconButton, MenuItem, Notice, Tone, aria,
        format::{bytes, counted},
        icons, when,
    },
    state::App,
};

impl ResultModel {
    fn export(self, format: ExportFormat, scope: ExportScope) {
        self.export_notice.set(None);
        let stem = self.file_stem();
        let formats = self.sheet.read_untracked().layout().formats();
        let call = |task| Export { result: self.id(), task, format, scope, formats };
        self.start(TaskKind::Export, call, move |reply| {
            let Some(Exported { address, rows, bytes: size, notes }) = self.report(reply) else {
                return;
            };
            let name = file_name(&stem, format.extension());
            download(&address, &name);
            let saved = format!("Saved {} ({}) as {name}", counted(rows, "row"), bytes(size));
            match notes.is_empty() {
                true => self.announcement.set(saved),
                false => self.export_notice.set(Some(format!("{saved}. {}", notes.join(" ")))),
            }
        });
    }

    /// What its files are called: after the tab, and marked if rows are missing.
    pub fn file_stem(self) -> String {
        let tab = use_context::<App>()
            .and_then(|app| app.tabs.content(&app.tabs.active_id.get_untracked()));
        let title = tab.map_or("result".into(), |tab| file_stem(&tab.title));
        let name = match self.id() {
            ResultId::Job(_) => title,
            ResultId::Differences(_) => format!("{title}-differences"),
            ResultId::JobList(_) => "jobs".into(),
            ResultId::Pivot(_) => format!("{title}-pivot"),
            ResultId::Preview { path, .. } => file_stem(path.last().unwrap_or(&title)),
        };
        if self.state.read_untracked().is_incomplete { format!("incomplete-{name}") } else { name }
    }

    /// The view that the user has asked for as a scope, if it differs from the result.
    fn view_scope(self) -> Option<ExportScope> {
        let (sheet, view) = (self.sheet.read_untracked(), self.wanted.read());
        let mut paths = sheet.layout().paths(0..sheet.extent().columns);
        if !sheet.layout().is_rearranged() {
            if !view.changes_rows() {
                return None;
            }
            // STRUCTs are expanded unasked, so that alone is no request to have them flattened.
            for ColumnPath(steps) in &mut paths {
                steps.truncate(1);
            }
            paths.dedup();
        }
        Some(ExportScope::View(paths))
    }
}

#[component]
pub fn ExportItems(model: ResultModel) -> impl IntoView {
    let view = Memo::new(move |_| model.view_scope());
    let only_view = RwSignal::new(true);
    let item = move |format: ExportFormat| {
        let export = move || {
            let scope = view.get().filter(|_| only_view.get());
            model.export(format, scope.unwrap_or(ExportScope::All));
        };
        view! { <MenuItem label=format.title() hint=hint(format) on_select=export /> }
    };
    let choice = move |label, is_view, rows: Signal<Option<u64>>| {
        view! {
            <button
                type="button"
                class="menu-item result-scope"
                role="menuitemradio"
                tabindex="-1"
                aria-checked=move || aria(only_view.get() == is_view)
                on:pointerenter=|event| dom::focus(&event_target(&event))
                on:click=move |_| only_view.set(is_view)
            >
                <Icon icon=icons::LuCheck />
                {label}
                <small>{move || rows.get().map(|rows| counted(rows, "row"))}</small>
            </button>
        }
    };
    let all = Signal::derive(move || model.state.read().total_rows);
    let in_view = Signal::derive(move || {
        let is_loaded = *model.wanted.read() == *model.view.read();
        all.get().and(is_loaded.then(|| model.state.read().rows))
    });
    let scopes = when(
        move || view.read().is_some(),
        move || {
            (
                choice("Current view", true, in_view),
                choice("All rows", false, all),
                view! { <hr /> },
            )
        },
    );
    (scopes, ExportFormat::ALL.map(item).collect_view())
}

/// A name for a file that is saved now.
pub fn file_name(stem: &str, extension: &str) -> String {
    let (day, time) = calendar::day_and_time(now());
    format!("{stem}-{day}-{}.{extension}", time.replace(':', ""))
}

fn hint(format: ExportFormat) -> &'static str {
    match format {
        ExportFormat::SpreadsheetCsv => "formulas guarded",
        ExportFormat::ExactCsv => "nothing changed",
        ExportFormat::JsonLines => "an object per row",
        ExportFormat::Parquet => "types kept",
        ExportFormat::Excel => "long IDs kept whole",
    }
}

/// What the user should know about the last export, such as that formulas were guarded.
#[component]
pub fn ExportNotice(model: ResultModel) -> impl IntoView {
    let notice = move |text: String| {
        view! {
            <Notice text tone=Tone::Success>
                <IconButton icon=icons::LuX label="Dismiss" on_click=move || model.export_notice.set(None) />
            </Notice>
        }
    };
    view! { <div aria-live="polite">{move || model.export_notice.get().map(notice)}</div> }
}
