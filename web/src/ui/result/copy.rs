//! Copying the selection.

use jobdeck_core::{
    Result,
    result::{Copied, CopyFormat},
};
use jobdeck_workbench::protocol::CopyCells;
use leptos::prelude::*;

use super::model::{ResultModel, TaskKind};
use crate::ui::{
    browser::clipboard,
    kit::{MenuItem, format::counted, icons},
};

impl ResultModel {
    pub fn copy(self, format: CopyFormat) {
        let sheet = self.sheet.read_untracked();
        let (mut rows, mut columns) = (sheet.selected_rows(), sheet.selected_paths());
        if columns.is_empty() {
            let Some(column) = sheet.active_column().map(|id| self.column(id)) else { return };
            if format == CopyFormat::Cells {
                return self.put(Ok(column.name()), "the column's name");
            }
            // Any other format is for values, and a header stands for all of its column's.
            (rows, columns) = (0..u64::MAX, vec![column.path]);
        }
        let width = columns.len() as u64;
        let call = |task| CopyCells { result: self.id(), task, rows, columns, format };
        self.start(TaskKind::Copy, call, move |reply| {
            let Some(Copied { text, html, rows }) = self.report(reply) else { return };
            self.write_clipboard(text, html, counted(rows * width, "cell"));
        });
    }

    /// Puts plain text on the clipboard, and says that `what` was copied.
    pub fn put(self, text: Result<String>, what: &str) {
        if let Some(text) = self.report(text) {
            self.write_clipboard(text, None, what.into());
        }
    }

    fn write_clipboard(self, text: String, html: Option<String>, what: String) {
        self.tasks.spawn(async move {
            if self.report(clipboard::write(text, html).await).is_some() {
                self.announcement.set(format!("Copied {what}"));
            }
        });
    }
}

#[component]
pub fn CopyItems(model: ResultModel) -> impl IntoView {
    let item = |(label, icon, format)| {
        view! { <MenuItem label icon on_select=move || model.copy(format) /> }
    };
    [
        ("Copy", icons::LuCopy, CopyFormat::Cells),
        ("Copy with headers", icons::LuTable2, CopyFormat::CellsWithHeaders),
        ("Copy as Markdown", icons::LuFileText, CopyFormat::Markdown),
        ("Copy as JSON", icons::LuBraces, CopyFormat::Json),
        ("Copy as SQL IN list", icons::LuParentheses, CopyFormat::SqlList),
    ]
    .map(item)
    .collect_view()
}
