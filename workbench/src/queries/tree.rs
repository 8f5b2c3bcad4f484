//! The rows of the Queries pane: a tree, or what a search finds.

use std::{collections::BTreeSet, ops::Range};

use jobdeck_core::case;

use super::index::{Index, Item};
use crate::protocol::{
    ListQueries, QueryId, QueryRow, QueryRowKind, QueryRows, QuerySource, split_query_path,
};

/// What the tree says of a source.
pub(super) struct Heading {
    pub source: QuerySource,
    pub title: String,
    pub problem: Option<String>,
    /// What it says while it has no queries.
    pub when_empty: &'static str,
}

/// Counts all rows, and makes only those that were asked for.
struct Window {
    wanted: Range<u32>,
    found: QueryRows,
}

impl Window {
    /// Gives the row's index.
    fn push(&mut self, row: impl FnOnce() -> QueryRow) -> u32 {
        let index = self.found.total;
        if self.wanted.contains(&index) {
            self.found.rows.push(row());
        }
        self.found.total += 1;
        index
    }
}

pub(super) fn rows(index: &Index, headings: &[Heading], call: &ListQueries) -> QueryRows {
    let mut window = Window {
        wanted: call.offset..call.offset.saturating_add(call.limit),
        found: QueryRows { offset: call.offset, ..QueryRows::default() },
    };
    let search = case::fold(&call.search);
    let words: Vec<_> = search.split_whitespace().collect();
    if words.is_empty() {
        for heading in headings {
            let collapsed = call.collapsed.iter().filter(|(source, _)| *source == heading.source);
            add_source(&mut window, index, heading, &collapsed.map(|(_, path)| &**path).collect());
        }
    } else {
        add_matches(&mut window, index, headings, &words);
    }
    window.found
}

fn add_source(window: &mut Window, index: &Index, heading: &Heading, collapsed: &BTreeSet<&str>) {
    let row = |path: &str, label: &str, above: &[(&str, u32)], kind| QueryRow {
        source: heading.source,
        path: path.into(),
        label: label.into(),
        level: above.len() as u32 + 1,
        parent: above.last().map(|(_, index)| *index),
        kind,
    };
    let folder = |path| QueryRowKind::Folder { is_open: !collapsed.contains(path) };
    // The folders that the next row may be in, each with its row's index.
    let mut above = vec![("", window.push(|| row("", &heading.title, &[], folder(""))))];
    if collapsed.contains("") {
        return;
    }
    let is_empty = index.of(heading.source).next().is_none();
    if let Some(note) = heading.problem.as_deref().or(is_empty.then_some(heading.when_empty)) {
        let kind = QueryRowKind::Note { is_problem: heading.problem.is_some() };
        window.push(|| row("", note, &above, kind));
    }
    'queries: for (id, item) in index.of(heading.source) {
        let mut depth = 1;
        for path in item.path.match_indices('/').map(|(end, _)| &item.path[..end]) {
            if above.get(depth).is_none_or(|(open, _)| *open != path) {
                above.truncate(depth);
                let at = window.push(|| row(path, split_query_path(path).1, &above, folder(path)));
                above.push((path, at));
            }
            if collapsed.contains(path) {
                continue 'queries;
            }
            depth += 1;
        }
        let name = split_query_path(&item.path).1;
        window
            .push(|| row(&item.path, name, &above[..depth], query(id, item, String::new(), None)));
    }
}

fn add_matches(window: &mut Window, index: &Index, headings: &[Heading], words: &[&str]) {
    let mut matches = Vec::new();
    for heading in headings {
        for (id, item) in index.of(heading.source) {
            let mut not_in_path = words.iter().filter(|word| !item.lower_path.contains(**word));
            let in_text = not_in_path.clone().next().copied();
            if not_in_path.all(|word| item.lower_text.contains(word)) {
                matches.push((in_text, heading, id, item));
            }
        }
    }
    matches.sort_by_key(|(in_text, ..)| in_text.is_some());
    for (in_text, heading, id, item) in matches {
        window.push(|| {
            let (folder, name) = split_query_path(&item.path);
            let place = [&heading.title, folder].join("/").trim_end_matches('/').to_owned();
            QueryRow {
                source: id.source,
                path: item.path.clone(),
                label: name.into(),
                level: 1,
                parent: None,
                kind: query(id, item, place, in_text.and_then(|word| line_with(item, word))),
            }
        });
    }
}

fn query(id: &QueryId, item: &Item, place: String, line: Option<String>) -> QueryRowKind {
    let problem = item.text.as_ref().err().map(ToString::to_string);
    QueryRowKind::Query { key: id.key.clone(), place, line, problem }
}

fn line_with(item: &Item, word: &str) -> Option<String> {
    let number = item.lower_text.lines().position(|line| line.contains(word))?;
    Some(item.text.as_ref().ok()?.lines().nth(number)?.trim().chars().take(160).collect())
}
