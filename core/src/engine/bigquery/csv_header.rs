//! Keeping the names in a CSV's header when BigQuery guesses the columns.
//!
//! It takes a row for the header only if that row is all text and the rows below are not. Otherwise
//! it skips the row and calls the columns `string_field_0` and so on.

use std::collections::HashSet;

use csv_core::{ReadFieldResult, ReaderBuilder};
use serde_json::{Value, json};

use crate::data::parse::leading_digits;

/// BigQuery guesses from this many rows.
const SAMPLE_ROWS: usize = 500;
const MAX_NAME_CHARS: usize = 290;
const GZIP: &[u8] = &[0x1f, 0x8b];

/// Gives `load` text columns with the header's names, if a guess would lose those. `head` is the
/// start of the file, or all of it.
pub(super) fn keep_names(load: &mut Value, head: &[u8], is_whole: bool) {
    let header_rows = load["skipLeadingRows"].as_u64().unwrap_or(0) as usize;
    let is_guessed = load["sourceFormat"] == "CSV" && load["autodetect"] == true;
    let &[separator] = load["fieldDelimiter"].as_str().unwrap_or(",").as_bytes() else { return };
    if !is_guessed || header_rows == 0 || head.starts_with(GZIP) {
        return;
    }
    let rows = rows(head, separator, is_whole, header_rows.saturating_add(SAMPLE_ROWS));
    let Some([header, sample @ ..]) = rows.get(header_rows - 1..) else { return };
    let is_typed = |column: usize| {
        let values = sample.iter().filter_map(|row| row.get(column));
        let mut types = values.filter(|value| !value.is_empty()).map(|value| guess(value));
        types.next().is_some_and(|first| first != Guess::Text && types.all(|other| other == first))
    };
    if header.iter().all(|name| guess(name) != Guess::Number) && (0..header.len()).any(is_typed) {
        return;
    }
    let fields = names(header).into_iter().map(|name| json!({ "name": name, "type": "STRING" }));
    load["schema"] = json!({ "fields": fields.collect::<Vec<_>>() });
    load["autodetect"] = false.into();
    // The columns are in the file's order, but may not be spelled as in it.
    load["sourceColumnMatch"] = "POSITION".into();
}

/// Up to `limit` whole rows.
fn rows(text: &[u8], separator: u8, is_whole: bool, limit: usize) -> Vec<Vec<String>> {
    let mut rest = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
    let mut reader = ReaderBuilder::new().delimiter(separator).build();
    let (mut rows, mut row) = (Vec::new(), Vec::new());
    let (mut field, mut length) = (vec![0; rest.len() + 1], 0);
    // The reader takes empty input for the end of the file.
    while rows.len() < limit && (is_whole || !rest.is_empty()) {
        let (outcome, read, written) = reader.read_field(rest, &mut field[length..]);
        rest = &rest[read..];
        length += written;
        match outcome {
            ReadFieldResult::InputEmpty => {}
            ReadFieldResult::Field { record_end } => {
                row.push(String::from_utf8_lossy(&field[..length]).trim().to_owned());
                length = 0;
                if record_end {
                    rows.push(std::mem::take(&mut row));
                }
            }
            ReadFieldResult::OutputFull | ReadFieldResult::End => break,
        }
    }
    rows
}

#[derive(Clone, Copy, PartialEq)]
enum Guess {
    Boolean,
    /// Or a date or time.
    Number,
    Text,
}

/// In doubt it is text, which changes no value.
fn guess(value: &str) -> Guess {
    let starts_like = |digits: &[usize], mark: u8| {
        let mut rest = value.as_bytes();
        digits.iter().enumerate().all(|(index, count)| {
            let Some(part) = rest.strip_prefix(&[mark][..index.min(1)]) else { return false };
            let (found, after) = leading_digits(part);
            rest = after;
            found.len() == *count
        })
    };
    let is_number = value.parse::<f64>().is_ok() && value.contains(|c: char| c.is_ascii_digit());
    if ["true", "false"].iter().any(|word| value.eq_ignore_ascii_case(word)) {
        Guess::Boolean
    } else if is_number || starts_like(&[4, 2, 2], b'-') || starts_like(&[2, 2, 2], b':') {
        Guess::Number
    } else {
        Guess::Text
    }
}

/// Names that BigQuery takes: with `_` for what it refuses, and distinct in any case.
fn names(header: &[String]) -> Vec<String> {
    let is_allowed = |c: char| c.is_alphanumeric() || " _-&%=+:'<>#|".contains(c);
    let mut taken = HashSet::new();
    let name = |(index, text): (usize, &String)| {
        let letters = text.chars().take(MAX_NAME_CHARS);
        let mut base: String = letters.map(|c| if is_allowed(c) { c } else { '_' }).collect();
        if base.is_empty() {
            base = format!("column_{}", index + 1);
        }
        let (mut name, mut number) = (base.clone(), 1);
        while !taken.insert(name.to_lowercase()) {
            number += 1;
            name = format!("{base}_{number}");
        }
        name
    };
    header.iter().enumerate().map(name).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(text: &str, header_rows: u32, is_whole: bool) -> Option<String> {
        let mut load =
            json!({"sourceFormat": "CSV", "autodetect": true, "skipLeadingRows": header_rows});
        keep_names(&mut load, text.as_bytes(), is_whole);
        let fields = load["schema"]["fields"].as_array()?.iter();
        Some(fields.filter_map(|field| field["name"].as_str()).collect::<Vec<_>>().join("/"))
    }

    #[test]
    fn the_columns_are_named_only_where_a_guess_would_lose_the_header() {
        for (text, header_rows, expected) in [
            ("city,country\nOslo,NO", 1, Some("city/country")),
            ("\u{feff}\"a,\nb\",Amount ($),größe\r\nx,y,z\r\n", 1, Some("a__b/Amount ___/größe")),
            ("a,A,,a\nx,x,x,x\n", 1, Some("a/A_2/column_3/a_3")),
            ("Report\nzip,town\n0150,Oslo\nN1 9GU,London\n", 2, Some("zip/town")),
            ("city,2024\nOslo,1\n", 1, Some("city/2024")),
            ("city,country\n", 1, Some("city/country")),
            ("city,n\nOslo,1\nBern,\nRiga,2.5", 1, None),
            ("city,day\nOslo,2024-01-31 10:00:00\n", 1, None),
            ("city,capital\nOslo,TRUE\n", 1, None),
            ("Oslo,NO\n", 0, None),
            ("city\n", 2, None),
        ] {
            assert_eq!(kept(text, header_rows, true).as_deref(), expected, "{text}");
        }
        // The row at which the head of a file is cut says nothing.
        assert_eq!(kept("city,day\nOslo,2024-01-31\nBern,2024-0", 1, false), None);
    }
}
