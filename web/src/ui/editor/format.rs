//! Formatting, a statement at a time, so that one that cannot be read keeps no other from it.

use jobdeck_core::{Result, engine::Dialect, sql};
use leptos::prelude::*;

use super::run::selected;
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
    let (before, dialect) = (current(), untrack(|| app.tabs.dialect(app.connections)));
    let part = untrack(|| selected(app, &before.1)).unwrap_or(0..before.1.len());
    app.tasks.spawn(async move {
        let old = &before.1;
        let mut statements = sql::statements(old, dialect);
        statements.retain(|it| it.code.start < part.end && part.start < it.code.end);
        let (new, kept) = match formatted(old, &statements, dialect).await {
            Ok(_) if current() != before => {
                return app.overlays.tell("The text changed meanwhile, so it was not formatted.");
            }
            Ok(done) => done,
            Err(error) => return app.overlays.report(error),
        };
        let cursor = sql::byte_offset(old, app.desk.selection.read_untracked().start);
        if new != *old {
            let cursor = sql::editor_offset(&new, same_place(&old[..cursor], &new));
            app.desk.act(|editor| editor.replace(&new, cursor));
        }
        if kept > 0 {
            app.overlays.tell(format!(
                "{} could not be formatted safely, and stayed as written.",
                counted(kept, "statement")
            ));
        }
    });
}

/// The new text, and how many of `statements` are left as they were.
async fn formatted(
    old: &str,
    statements: &[sql::Statement],
    dialect: Dialect,
) -> Result<(String, u64)> {
    let (mut new, mut copied, mut kept, mut rested_at) = (String::new(), 0, 0, now());
    for (index, statement) in statements.iter().enumerate() {
        let (gap, text) = (&old[copied..statement.text.start], &old[statement.text.clone()]);
        match index > 0 && gap.trim() == ";" {
            true => new.extend([gap.trim_end().trim_start_matches(' '), "\n\n"]),
            false => new.push_str(gap),
        }
        let proposed = match text.len() {
            ..=LONGEST_STATEMENT => code_mirror::format(text, dialect).await?,
            _ => None,
        };
        let checked = proposed.and_then(|proposed| sql::checked_format(text, &proposed, dialect));
        kept += u64::from(checked.is_none());
        new.push_str(checked.as_deref().unwrap_or(text));
        copied = statement.text.end;
        if now() - rested_at > 12 {
            sleep(0).await;
            rested_at = now();
        }
    }
    new.push_str(&old[copied..]);
    Ok(sql::checked_format(old, &new, dialect)
        .map_or((old.into(), statements.len() as u64), |new| (new, kept)))
}

/// The byte of `new` that follows the same characters as `head`, whitespace aside.
fn same_place(head: &str, new: &str) -> usize {
    let solid = head.chars().filter(|c| !c.is_whitespace()).count();
    let ends =
        new.char_indices().filter(|(_, c)| !c.is_whitespace()).map(|(at, c)| at + c.len_utf8());
    ends.take(solid).last().unwrap_or_default()
}
