//! Naming a tab after its query.

use jobdeck_core::{
    saved_query::Header,
    sql::{self, Dialect},
};

/// The comment above `sql`, if that is a short phrase, or else the name of its main table.
pub fn suggest_title(sql: &str, dialect: Dialect) -> Option<String> {
    let is_phrase =
        |comment: &&str| comment.chars().count() <= 60 && !comment.contains(['*', '=', ';']);
    let comment = Header::first_comment(sql).filter(is_phrase);
    let title = comment.map(|comment| comment.trim_matches(['-', ' ', '.']).to_owned());
    title.or_else(|| sql::main_table(sql, dialect))
}
