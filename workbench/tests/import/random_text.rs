//! Random values, written as CSV, are read back as they were.

use arrow_array::{cast::AsArray, types::*};
use fastrand::Rng;
use jobdeck_workbench::import::{FileOptions, Quoting};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{load, preview_of};
use crate::support::World;

/// Digits of any length up to `most`, with a sign.
fn number(rng: &mut Rng, most: u32) -> i128 {
    let limit = 10_i128.pow(rng.u32(1..=most));
    rng.i128(1 - limit..limit)
}

fn month_lengths(year: i64) -> [i64; 12] {
    let is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    [31, 28 + i64::from(is_leap), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]
}

/// A date in ISO's form, and its days since 1970 unless there is no such date.
fn date(rng: &mut Rng) -> (String, Option<i64>) {
    let (year, month, day) = (rng.i64(1..10_000), rng.usize(0..14), rng.i64(0..33));
    let lengths = month_lengths(year);
    let exists = (1..=12).contains(&month) && (1..=lengths[month - 1]).contains(&day);
    let before = |year: i64| 365 * year + (year - 1) / 4 - (year - 1) / 100 + (year - 1) / 400;
    let days = || before(year) - before(1970) + lengths[..month - 1].iter().sum::<i64>() + day - 1;
    (format!("{year:04}-{month:02}-{day:02}"), exists.then(days))
}

/// Likewise a date and a time, in microseconds.
fn date_time(rng: &mut Rng) -> (String, Option<i64>) {
    let (date, days) = date(rng);
    let (hour, minute, second) = (rng.i64(0..26), rng.i64(0..63), rng.i64(0..63));
    let millis = if rng.bool() { rng.i64(0..1000) } else { 0 };
    let fraction = if millis > 0 { format!(".{millis:03}") } else { String::new() };
    let gap = if rng.bool() { 'T' } else { ' ' };
    let micros = days
        .filter(|_| hour < 24 && minute < 60 && second < 60)
        .map(|days| ((((days * 24 + hour) * 60 + minute) * 60 + second) * 1000 + millis) * 1000);
    (format!("{date}{gap}{hour:02}:{minute:02}:{second:02}{fraction}"), micros)
}

fn valid(rng: &mut Rng, make: fn(&mut Rng) -> (String, Option<i64>)) -> (String, i64) {
    loop {
        if let (text, Some(count)) = make(rng) {
            return (text, count);
        }
    }
}

fn text(rng: &mut Rng) -> String {
    let pieces = ["a", "word ", "é", "東", ",", ";", "\"", "\\", "\n", "\r\n", "\t", "\u{b}", "-"];
    (0..rng.usize(0..14)).fold("x".into(), |text: String, _| text + rng.choice(pieces).unwrap())
}

#[wasm_bindgen_test(unsupported = test)]
fn random_rows_are_read_as_they_were_written() {
    for seed in 0..12 {
        let rng = &mut Rng::with_seed(seed);
        let separator = [',', ';', '\t'][seed as usize % 3];
        let mark = if separator == ';' { ',' } else { '.' };
        let quoting = if seed % 2 == 0 { Quoting::default() } else { Quoting::Backslash };
        let line_end = rng.choice(["\n", "\r\n"]).unwrap();
        let mut file = ["t", "n", "amount", "day", "at", "u"].join(&separator.to_string());
        let mut written = Vec::new();
        // One file is longer than a piece of text, and than a chunk.
        for _ in 0..if seed == 0 { 30_000 } else { 500 } {
            let texts = [text(rng), text(rng)];
            let (integer, cents) = (number(rng, 18), number(rng, 22));
            let (day, at) = (valid(rng, date), valid(rng, date_time));
            let sign = if cents < 0 { "-" } else { "" };
            let amount = format!("{sign}{}{mark}{:02}", cents.abs() / 100, cents.abs() % 100);
            let [first, last] = texts.clone();
            let cells = [first, integer.to_string(), amount, day.0, at.0, last].map(|cell| {
                let needs_quotes = cell.contains([separator, '"', '\n']);
                match quoting {
                    _ if !needs_quotes && rng.u8(..4) > 0 => cell,
                    Quoting::Backslash => {
                        format!("\"{}\"", cell.replace('\\', "\\\\").replace('"', "\\\""))
                    }
                    _ => format!("\"{}\"", cell.replace('"', "\"\"")),
                }
            });
            file += line_end;
            file += &cells.join(&separator.to_string());
            written.push((texts, integer as i64, cents, day.1 as i32, at.1));
        }

        let world = World::new();
        let options = FileOptions {
            separator: Some(separator),
            quoting: Some(quoting),
            ..FileOptions::default()
        };
        let loaded = world.import(&world.files.add("a.csv", file), &options).unwrap();
        assert_eq!(loaded.row_count(), written.len(), "seed {seed}");
        let read = loaded.batches.iter().flat_map(|rows| {
            (0..rows.num_rows()).map(|row| {
                (
                    [0, 5].map(|at| rows.column(at).as_string::<i32>().value(row).to_owned()),
                    rows.column(1).as_primitive::<Int64Type>().value(row),
                    rows.column(2).as_primitive::<Decimal128Type>().value(row),
                    rows.column(3).as_primitive::<Date32Type>().value(row),
                    rows.column(4).as_primitive::<TimestampMicrosecondType>().value(row),
                )
            })
        });
        for (read, written) in read.zip(written) {
            assert_eq!(read, written, "seed {seed}");
        }
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn only_dates_and_times_that_exist_get_their_type() {
    let rng = &mut Rng::with_seed(1);
    let pairs = (0..1000).map(|_| [(date(rng), "DATE"), (date_time(rng), "TIMESTAMP")]);
    let cells: Vec<_> = pairs.flatten().collect();
    let row: Vec<_> = cells.iter().map(|((text, _), _)| text.as_str()).collect();
    let options =
        FileOptions { separator: Some(';'), header: Some(false), ..FileOptions::default() };
    let columns = preview_of("a.csv", row.join(";"), &options).columns;
    assert_eq!(columns.len(), cells.len());
    for (((text, count), sql_type), column) in cells.iter().zip(columns) {
        assert_eq!(column.sql_type, count.map_or("VARCHAR", |_| sql_type), "{text}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_second_spelling_is_found_after_many_numbers() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..8 {
        let decimals = rng.usize(1..4);
        let mut cells: Vec<_> = (0..5000).map(|n| format!("{n}.{:0<decimals$}", 5)).collect();
        cells[rng.usize(..4000)] = format!("9999.{:0<1$}", 5, rng.usize(1..4));
        cells.push(format!("9999.{:0<1$}", 5, rng.usize(1..4)));
        let is_respelled = !cells[..5000].contains(&cells[5000]);
        let columns = load("a.csv", format!("v\n{}", cells.join("\n"))).unwrap().columns;
        assert_eq!(columns == "v VARCHAR", is_respelled, "{columns}");
    }
}
