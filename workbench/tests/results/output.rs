//! What reaches the clipboard and each kind of file.

use std::{io::Cursor, path::Path};

use arrow_array::Date32Array;
use calamine::{Data as Stored, Reader, Xlsx};
use futures::{StreamExt, executor::block_on, stream};
use jobdeck_core::{Error, result::*};

use super::{parquet::read_back as parquet, run_python};
use crate::support::{Site, tables::*};

fn sheet(table: &Table) -> Vec<Vec<Stored>> {
    let (file, _) = exported(table, ExportFormat::Excel).unwrap();
    let cells = Xlsx::new(Cursor::new(file)).unwrap().worksheet_range("Result").unwrap();
    cells.rows().map(<[Stored]>::to_vec).collect()
}

#[test]
fn known_faults_are_right_in_every_output() {
    for cases::Case { data, text, csv, json, number } in cases::all() {
        let (name, table) = (&data.0.name, table(std::slice::from_ref(&data)));
        assert_eq!(copied(&table, CopyFormat::Cells).text, text.unwrap_or(""));
        assert_eq!(
            copied(&table, CopyFormat::Json).text,
            format!("[\n  {{\"{name}\": {json}}}\n]")
        );
        assert_eq!(exported_text(&table, ExportFormat::ExactCsv), format!("{name}\n{csv}\n"));
        assert_eq!(
            exported_text(&table, ExportFormat::JsonLines),
            format!("{{\"{name}\": {json}}}\n")
        );

        let field = match name.as_str() {
            "formula" | "handle" => format!("'{csv}"),
            _ => csv,
        };
        let file = exported_text(&table, ExportFormat::SpreadsheetCsv);
        assert_eq!(file, format!("\u{feff}{name}\r\n{field}\r\n"));

        assert_eq!(cell_text(&data.0, parquet(&table).column(0), 0).as_deref(), text);
        match (sheet(&table).get(1).map(|row| &row[0]), number) {
            (Some(Stored::Float(stored)), Some(number)) => assert_eq!(*stored, number),
            (Some(Stored::DateTime(stored)), Some(number)) => assert_eq!(stored.as_f64(), number),
            (Some(Stored::String(stored)), None) => assert_eq!(Some(&**stored), text),
            (None, None) => assert_eq!(text.unwrap_or(""), ""),
            other => panic!("{name} is {other:?}"),
        }
    }
}

#[test]
fn twin_columns_get_the_same_suffix_everywhere() {
    let table = table(&cases::twins());
    assert_eq!(copied(&table, CopyFormat::CellsWithHeaders).text, "name\tname\nleft\tright");
    assert!(
        copied(&table, CopyFormat::Json).text.contains(r#"{"name": "left", "name_2": "right"}"#)
    );
    assert_eq!(exported_text(&table, ExportFormat::ExactCsv), "name,name_2\nleft,right\n");
    assert_eq!(parquet(&table).schema().field(1).name(), "name_2");
    assert_eq!(sheet(&table)[0], ["name", "name_2"]);
    let (_, notes) = exported(&table, ExportFormat::JsonLines).unwrap();
    assert_eq!(notes, ["A suffix makes the name of 1 column unique, as in name_2."]);
}

#[test]
fn the_formula_guard_covers_headers_and_says_so() {
    let table = table(&[strings(["-x"]).named("=a"), floats([-1.5])]);
    let (file, notes) = exported(&table, ExportFormat::SpreadsheetCsv).unwrap();
    assert_eq!(file, "\u{feff}'=a,a\r\n'-x,-1.5\r\n".as_bytes());
    assert!(notes[0].starts_with("An apostrophe now starts 2 texts"));
}

#[test]
fn the_formula_guard_covers_whatever_a_spreadsheet_may_run() {
    let guarded = |data: Data| {
        let table = table(&[data]);
        let file = exported_text(&table, ExportFormat::SpreadsheetCsv);
        let range = copied(&table, CopyFormat::CellsWithHeaders).text;
        assert_eq!(file.contains("\n'"), range.contains("\n'"));
        file.contains("\n'")
    };
    assert_eq!(
        [" =1+1", "＝1+1", " a=1", "é"].map(|text| guarded(strings([text]))),
        [true, true, false, false]
    );
    let negative = [floats([f64::NEG_INFINITY]), dates([-i32::MAX]), floats([-1e300])];
    assert_eq!(negative.map(guarded), [true, true, false]);
}

#[test]
fn excel_has_dates_however_their_column_begins() {
    let days = Data::new(Kind::Date, Date32Array::from(vec![None, None, None, None, Some(0)]));
    let rows = sheet(&table(&[days, date_times([i64::MAX, 0, 0, 0, 0]), floats([5e-324; 5])]));
    assert!(matches!(rows[5][..], [Stored::DateTime(_), Stored::DateTime(_), _]), "{rows:?}");
    assert_eq!(rows[1][1..], ["infinity", "5e-324"]);
}

#[test]
fn a_float_that_a_spreadsheet_would_round_stays_text() {
    let table = table(&[floats([0.1 + 0.2, 0.3, 1.23456789012345e100, 1e15, f64::MAX])]);
    let cells = sheet(&table).concat();
    let text = |text: &str| Stored::String(text.into());
    assert_eq!(
        cells[1..],
        [
            text("0.30000000000000004"),
            Stored::Float(0.3),
            Stored::Float(1.23456789012345e100),
            Stored::Float(1e15),
            text("1.7976931348623157e+308")
        ]
    );
    let (_, notes) = exported(&table, ExportFormat::Excel).unwrap();
    assert_eq!(notes, ["Text cells keep 2 numbers that Excel would round to 15 digits."]);
    let html = copied(&table, CopyFormat::Cells).html.unwrap();
    assert!(html.contains("'>0.30000000000000004<") && html.contains("<td>0.3<"), "{html}");
}

#[test]
fn a_cell_that_is_unlike_its_column_has_a_style_of_its_own() {
    const LONG: i64 = 10_i64.pow(15);
    let long_text = "x".repeat(256);
    let table = table(&[integers([LONG, LONG, 1 - LONG]), strings(["a", "b", &long_text])]);
    let (file, _) = exported(&table, ExportFormat::Excel).unwrap();
    let mut book = zip::ZipArchive::new(std::io::Cursor::new(file)).unwrap();
    let mut part = |name| std::io::read_to_string(book.by_name(name).unwrap()).unwrap();
    let (sheet, styles) = (part("xl/worksheets/sheet1.xml"), part("xl/styles.xml"));
    let after = |xml: &str, start: &str, nth: usize| -> String {
        xml.split(start).nth(nth + 1).unwrap().split('"').next().unwrap().into()
    };
    let format_of = |cell: &str| {
        let style = after(&sheet, &format!(r#"<c r="{cell}" s=""#), 0).parse().unwrap();
        let id = after(styles.split_once("<cellXfs").unwrap().1, r#"<xf numFmtId=""#, style);
        after(&styles, &format!(r#"<numFmt numFmtId="{id}" formatCode=""#), 0)
    };
    assert_eq!(["A2", "A3", "A4"].map(format_of), ["@", "@", "0"]);
    assert_eq!(["B2", "B3", "B4"].map(format_of), ["@", "@", "General"]);
    assert!(sheet.contains("<v>-999999999999999</v>"), "{sheet}");
}

#[test]
fn a_range_pastes_cell_for_cell() {
    let row = ["a\tb", "c\nd", "say \"hi\"", "=1+1", "<b>'"].map(|text| strings([text]));
    let range = copied(
        &table(&[&row[..], &[integers([-7]), integers([1100108628127863])]].concat()),
        CopyFormat::Cells,
    );
    assert_eq!(
        range.text,
        "\"a\tb\"\t\"c\nd\"\t\"say \"\"hi\"\"\"\t'=1+1\t<b>'\t-7\t1100108628127863"
    );
    let html = range.html.unwrap();
    let cells: Vec<_> =
        html.split("<td").skip(1).map(|cell| cell.split_once("</td>").unwrap().0).collect();
    let cells = cells
        .iter()
        .map(|cell| (cell.starts_with(" class=t"), cell.rsplit_once("'>").map_or(*cell, |c| c.1)));
    assert_eq!(
        Vec::from_iter(cells),
        [
            (true, "a&#9;b"),
            (true, "c<br>d"),
            (true, "say \"hi\""),
            (true, "=1+1"),
            (true, "&lt;b&gt;&#39;"),
            (false, ">-7"),
            (true, "1100108628127863")
        ]
    );
}

#[test]
fn markdown_shows_text_as_typed() {
    let texts = strings([Some("a|<b>\n*x*"), Some("NULL"), None]).named("user_name");
    assert_eq!(
        copied(&table(&[texts, integers([1, 2, 3])]), CopyFormat::Markdown).text,
        "| user_name | a |\n| --- | --: |\n| a\\|\\<b><br>\\*x\\* | 1 |\n| NULL | 2 |\n| *NULL* | 3 |\n"
    );
}

#[test]
fn an_export_that_loses_rows_leaves_no_file() {
    let (table, folder) = (table(&[integers(0..10)]), Site::default());
    for format in ExportFormat::ALL {
        let run = |rows| {
            block_on(export(format, table.columns(), rows, Some(11), &folder, &mut Work::default()))
        };
        assert_eq!(
            run(all_rows(&table).boxed_local()),
            Err(Error::RowsMissing { at: 10, total: 11 })
        );
        let failing = all_rows(&table).chain(stream::iter([Err(Error::SignInNeeded)]));
        assert_eq!(run(failing.boxed_local()), Err(Error::SignInNeeded));
    }
    assert!(folder.files.borrow().is_empty());
}

#[test]
fn a_sorted_view_is_exported_in_its_order() {
    let view = View {
        sort: vec![SortKey { column: ColumnPath::top(0), descending: true }],
        ..View::default()
    };
    let data = lists(integers(0..50_000), &[Some(1); 50_000]);
    let sorted = arranged(&table(std::slice::from_ref(&data)), &view).unwrap();
    let expected: Vec<_> = data.texts().into_iter().rev().collect();
    assert!(Data(data.0, parquet(&sorted).column(0).clone()).texts() == expected);
    let csv = exported_text(&sorted, ExportFormat::ExactCsv);
    assert!(csv.lines().skip(1).eq(expected.iter().flatten()));
}

#[test]
#[ignore = "needs pyarrow and openpyxl: run ./dev test-engines"]
fn independent_readers_agree() {
    let columns: Vec<Data> =
        cases::all().into_iter().map(|case| case.data).chain(cases::twins()).collect();
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("exports");
    std::fs::create_dir_all(&folder).unwrap();
    for format in ExportFormat::ALL {
        let file = folder.join(format!("{format:?}.{}", format.extension()));
        std::fs::write(file, exported(&table(&columns), format).unwrap().0).unwrap();
    }
    run_python("read_exports.py", folder);
}
