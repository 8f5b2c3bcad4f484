//! What each column is good for in a chart, as far as its name, type and position tell.

use crate::data::{Column, Kind};

/// A result with more columns to group by than this was hardly grouped by them.
const MAX_DIMENSIONS: usize = 4;

const CALENDAR_WORDS: &str = "year yr quarter month week day hour minute \
    dow doy isodow isoyear weekday dayofweek dayofmonth dayofyear weekofyear";
/// `flights_per_day` and `last_month` count something, whatever else their names hold.
const MEASURE_WORDS: &str = "count sum total n num cnt distinct per last this next prev previous";
const RATE_WORDS: &str =
    "rate ratio avg average mean median pct percent percentage share fraction stddev";

/// The positions of the columns that suit each part of a chart, the best first.
pub(super) struct Roles {
    pub temporal: Vec<usize>,
    /// Integers that rows are grouped by, such as a month's number.
    pub steps: Vec<usize>,
    pub categories: Vec<usize>,
    /// Numbers that are neither steps nor identifiers.
    pub measures: Vec<usize>,
    pub numbers: Vec<usize>,
    /// All but the measures, unless there are too many to have been grouped by.
    pub dimensions: Vec<usize>,
}

impl Roles {
    pub(super) fn of(columns: &[Column]) -> Self {
        let all = |test: fn(&Column) -> bool| -> Vec<usize> {
            (0..columns.len()).filter(|at| test(&columns[*at])).collect()
        };
        let mut categories = all(|column| matches!(column.kind, Kind::Text | Kind::Boolean));
        let mut steps = all(is_calendar_number);
        let mut measures = all(|column| {
            column.kind.is_number() && !is_identifier(column) && !is_calendar_number(column)
        });
        let is_narrow = columns.len() - measures.len() <= MAX_DIMENSIONS;
        // A query lists what it groups by before what it measures: `f0_, segment, revenue`.
        if let ([first, .., last], true) = (&measures[..], is_narrow)
            && columns[*first].kind == Kind::Integer
            && !has_word(&columns[*first], MEASURE_WORDS)
            && categories.iter().any(|category| first < category && category < last)
        {
            steps.insert(0, measures.remove(0));
        }
        steps.reverse();
        categories
            .sort_by_key(|at| (is_identifier(&columns[*at]), columns[*at].kind != Kind::Text));
        let is_dimension = |at: &usize| is_narrow && !measures.contains(at);
        Self {
            temporal: all(|column| column.kind.is_date_or_timestamp()),
            dimensions: (0..columns.len()).filter(is_dimension).collect(),
            numbers: all(|column| column.kind.is_number()),
            steps,
            categories,
            measures,
        }
    }
}

/// Whether it numbers years, months, hours or the like.
pub(super) fn is_calendar_number(column: &Column) -> bool {
    column.kind == Kind::Integer
        && has_word(column, CALENDAR_WORDS)
        && !has_word(column, MEASURE_WORDS)
        && !is_rate(column)
}

/// Whether its values name things, as those of `user_id`, `o_orderkey` and `zip` do.
pub(super) fn is_identifier(column: &Column) -> bool {
    let words = words(&column.name);
    let Some(last) = words.last() else { return false };
    let is_named_so = ["id", "nr", "zip", "sk"].contains(&&**last)
        || ["key", "code"].iter().any(|end| last.ends_with(end))
        || words.len() > 1 && (last.ends_with("number") || last == "no");
    is_named_so && !is_among(&words[0], MEASURE_WORDS)
}

/// Whether a sum of its values would mean nothing.
pub(super) fn is_rate(column: &Column) -> bool {
    has_word(column, RATE_WORDS) || column.name.contains('%')
}

fn has_word(column: &Column, list: &str) -> bool {
    words(&column.name).iter().any(|word| is_among(word, list))
}

fn is_among(word: &str, list: &str) -> bool {
    list.split(' ').any(|other| other == word)
}

/// The words of `snake_case`, `camelCase` or an expression, in lower case.
fn words(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    let mut follows_lower_case = false;
    for character in name.chars() {
        if follows_lower_case && character.is_ascii_uppercase() {
            spaced.push(' ');
        }
        follows_lower_case = character.is_ascii_lowercase();
        spaced.push(character.to_ascii_lowercase());
    }
    let words = spaced.split(|character: char| !character.is_alphanumeric());
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}
