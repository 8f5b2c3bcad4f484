//! Names for formats that cannot hold two columns of one name.

use foldhash::{HashMap, HashSet};

use super::Column;

/// Each column's name, made unique whatever the case: a second `name` becomes `name_2`, and a
/// column with no name is called after its position. A name that was unique never changes.
pub fn unique_names(columns: &[Column]) -> Vec<String> {
    let mut taken: HashSet<String> = columns.iter().map(|c| c.name.to_lowercase()).collect();
    let mut last_suffix = HashMap::<String, usize>::default();
    let name = |(position, column): (usize, &Column)| {
        let (stem, first_suffix) = match column.name.as_str() {
            "" => ("column", position + 1),
            name => (name, 2),
        };
        let key = column.name.to_lowercase();
        if !key.is_empty() && !last_suffix.contains_key(&key) {
            last_suffix.insert(key, 1);
            return column.name.clone();
        }
        let suffix = last_suffix.entry(key).or_default();
        loop {
            *suffix = first_suffix.max(*suffix + 1);
            let name = format!("{stem}_{suffix}");
            if taken.insert(name.to_lowercase()) {
                return name;
            }
        }
    };
    columns.iter().enumerate().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::data::Kind;

    #[test]
    fn a_suffix_never_takes_another_columns_name() {
        let columns = ["a", "A", "a_2", "", "a"].map(|name| Column::new(name, "", Kind::Text));
        assert_eq!(unique_names(&columns), ["a", "A_3", "a_2", "column_4", "a_4"]);
    }
}
