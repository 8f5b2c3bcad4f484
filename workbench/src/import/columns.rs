//! Matching the columns of several files by name.

use std::collections::VecDeque;

use foldhash::HashMap;
use jobdeck_core::{
    data::unique_names,
    result::{Column, Kind},
};

/// The names of a table's columns, as the files that were met so far have them.
#[derive(Clone, Default)]
pub(super) struct Names(Vec<String>);

impl Names {
    /// For each column of the table, its position among a file's `names`. Those that the table
    /// lacks are added. Case counts only where it tells columns apart.
    pub(super) fn match_with(&mut self, names: &[String]) -> Vec<Option<usize>> {
        let mut free = HashMap::<String, VecDeque<usize>>::default();
        for (column, name) in self.0.iter().enumerate() {
            free.entry(name.to_lowercase()).or_default().push_back(column);
        }
        let mut positions = vec![None; self.0.len()];
        for (position, name) in names.iter().enumerate() {
            let column = free.get_mut(&name.to_lowercase()).and_then(|alike| {
                let exact = alike.iter().position(|column| self.0[*column] == *name);
                alike.remove(exact.unwrap_or(0))
            });
            match column {
                Some(column) => positions[column] = Some(position),
                None => {
                    self.0.push(name.clone());
                    positions.push(Some(position));
                }
            }
        }
        positions
    }

    pub(super) fn unique(&self) -> Vec<String> {
        let columns: Vec<_> = self.0.iter().map(|name| Column::new(name, "", Kind::Text)).collect();
        unique_names(&columns)
    }
}
