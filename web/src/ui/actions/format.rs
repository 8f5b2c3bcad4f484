//! The Format command.

#[cfg(test)]
mod tests;

use std::ops::Range;

use jobdeck_core::{
    Result,
    sql::{self, Dialect, Formatted},
};
use leptos::prelude::*;

use super::run::{selected, selection_bytes};
use crate::ui::{
    browser::{code_mirror, now},
    kit::{format::counted, sleep},
    state::App,
};

/// The formatter works on the page's thread, and would hold it for seconds.
const LONGEST_STATEMENT: usize = 100_000;

/// Formats the statements that the selection touches, or else all.
pub fn format(app: App) {
    let current = move || {
        untrack(|| app.tabs.active(|tab| (tab.content.id.clone(), tab.content.sql.clone())))
    };
    let (before, dialect) = (current(), untrack(|| app.tabs.dialect()));
    let part = untrack(|| selected(app, &before.1)).unwrap_or(0..before.1.len());
    app.tasks.spawn(async move {
        let old = &before.1;
        let Formatted { text: new, skipped } = match formatted(old, part, dialect).await {
            Ok(_) if current() != before => {
                return app.overlays.tell("The text changed meanwhile, so it was not formatted.");
            }
            Ok(done) => done,
            Err(error) => return app.overlays.report(error),
        };
        if new != *old {
            let selection = untrack(|| selection_bytes(app, old));
            let Range { start, end } = sql::selection_after_format(old, &new, selection, dialect);
            let selection = sql::editor_offset(&new, start)..sql::editor_offset(&new, end);
            app.editor.act(|editor| editor.replace(&new, selection));
        }
        if skipped > 0 {
            app.overlays.tell(format!(
                "{} could not be formatted safely, and stayed as written.",
                counted(skipped, "statement")
            ));
        }
    });
}

async fn formatted(text: &str, part: Range<usize>, dialect: Dialect) -> Result<Formatted> {
    let mut rested_at = now();
    let propose = async |statement: &str| {
        if now() - rested_at > 12 {
            sleep(0).await;
            rested_at = now();
        }
        match statement.len() {
            ..=LONGEST_STATEMENT => code_mirror::format(statement, dialect).await,
            _ => Ok(None),
        }
    };
    sql::format(text, part, dialect, propose).await
}
