use encoding_rs::Encoding;
use jobdeck_workbench::import::{Ambiguity, ColumnType, ENCODINGS, FileOptions, Quoting};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{notes, preview_of, read, table};

#[wasm_bindgen_test(unsupported = test)]
fn one_table_is_read_alike_however_it_was_saved() {
    let plain = "name,amount,day\nMüller,1234.50,2024-12-31\nB,-0.25,2024-01-02\n";
    let utf_16 = "\u{feff}".encode_utf16().chain(plain.encode_utf16());
    let files: [Vec<u8>; 14] = [
        plain.into(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        plain.replace('\n', "\r").into(),
        plain.replace('\n', "\r\r\n").into(),
        plain.replace(',', " , ").into(),
        "\"name\", \"amount\", \"day\"\n\"Müller\" , \"1,234.50\", 2024-12-31\nB, -0.25, 2024-01-02".into(),
        plain.replacen('\n', "\r\n", 1).trim_end().into(),
        utf_16.flat_map(u16::to_le_bytes).collect(),
        plain.chars().map(|c| c as u8).collect(),
        plain.replace(',', "\t").into(),
        format!("Sales, by day\nAs of today\n\n{}", plain.replace('\n', "\n\n")).into(),
        "Sales;;\n;;\nname;amount;day\nMüller;1.234,50;31.12.2024\n;;\nB;-0,25;2.1.2024\n".into(),
        "name,amount,day,\nMüller,\"$1,234.50\",12/31/24,\nB,($0.25),1/2/24,\n".into(),
        "sep=|\nname|amount|day\nMüller| 1 234.5 |31-Dec-2024\nB|0.25-|January 2, 2024\n".into(),
    ];
    for file in files {
        let expected = "name VARCHAR|amount DECIMAL(38,2)|day DATE / Müller|1234.50|2024-12-31 / B|-0.25|2024-01-02";
        assert_eq!(read("a.csv", &*file), expected, "{}", String::from_utf8_lossy(&file));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_column_gets_the_narrowest_type_that_keeps_every_digit() {
    for (cells, sql_type, values) in [
        ("007 12", "VARCHAR", "007 / 12"),
        ("+4930123 12", "VARCHAR", "+4930123 / 12"),
        ("-9223372036854775808 0", "BIGINT", "-9223372036854775808 / 0"),
        ("12345678901234567890 1", "DECIMAL(38,0)", "12345678901234567890 / 1"),
        ("99999999999999999.99 1", "DECIMAL(38,2)", "99999999999999999.99 / 1.00"),
        ("0.30000000000000004 1e-7", "DOUBLE", "0.30000000000000004 / 1e-7"),
        ("0.10000000000000000001", "DECIMAL(38,20)", "0.10000000000000000001"),
        ("12E345 1", "VARCHAR", "12E345 / 1"),
        ("1,5 2,25", "DECIMAL(38,2)", "1.50 / 2.25"),
        ("$1 €2", "VARCHAR", "$1 / €2"),
        ("1 NA", "BIGINT", "1 / ∅"),
        ("NA US", "VARCHAR", "NA / US"),
        ("TRUE false", "BOOLEAN", "true / false"),
        ("2024-02-30 2024-02-28", "VARCHAR", "2024-02-30 / 2024-02-28"),
        ("1.2.20 1.2.21", "VARCHAR", "1.2.20 / 1.2.21"),
        ("12:05AM 9:30:00.25", "TIME", "00:05:00 / 09:30:00.25"),
        ("2024-01-02 2024-01-02T03:04", "TIMESTAMP", "2024-01-02 00:00:00 / 2024-01-02 03:04:00"),
        ("2024-01-02T03:04:05+01:00", "TIMESTAMP WITH TIME ZONE", "2024-01-02 02:04:05+00"),
        ("2024-01-02T03:04:05.123456789", "VARCHAR", "2024-01-02T03:04:05.123456789"),
    ] {
        let file = format!("v\n{}", cells.replace(' ', "\n"));
        assert_eq!(read("a.csv", file), format!("v {sql_type} / {values}"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn headers_are_found_and_made_unique() {
    for (file, expected) in [
        ("a,,A\n1,2,3", "a BIGINT|column_2 BIGINT|A_2 BIGINT / 1|2|3"),
        ("a,b,\n1,2,3", "a BIGINT|b BIGINT|column_3 BIGINT / 1|2|3"),
        ("1,x\n2,y", "column_1 BIGINT|column_2 VARCHAR / 1|x / 2|y"),
        ("1,x,\n2,y,z", "column_1 BIGINT|column_2 VARCHAR|column_3 VARCHAR / 1|x|∅ / 2|y|z"),
        ("land,2023,2024\nDE,5,6", "land VARCHAR|2023 BIGINT|2024 BIGINT / DE|5|6"),
        ("land,2019\nDE,5\nFR,6", "land VARCHAR|2019 BIGINT / DE|5 / FR|6"),
        ("Ann,1985\nBo,1990", "column_1 VARCHAR|column_2 BIGINT / Ann|1985 / Bo|1990"),
        ("who,0,1,2\nx,7,3,9", "who VARCHAR|0 BIGINT|1 BIGINT|2 BIGINT / x|7|3|9"),
        ("0,1,2\n3,4,5", "column_1 BIGINT|column_2 BIGINT|column_3 BIGINT / 0|1|2 / 3|4|5"),
        ("a;b;\nx;y;z\nu;v;w", "a VARCHAR|b VARCHAR|column_3 VARCHAR / x|y|z / u|v|w"),
        ("# by me, today\n#\na,b\n1,2\n# pause\n3,4", "a BIGINT|b BIGINT / 1|2 / 3|4"),
        ("# by me, today\n# a,b\n1,2", "# a BIGINT|b BIGINT / 1|2"),
        ("# sent\nid,n\n#1001,5\n#note\n1003,7", "id VARCHAR|n BIGINT / #1001|5 / 1003|7"),
        ("#,b\n1,2", "# BIGINT|b BIGINT / 1|2"),
        ("hue,n\n#ff0000,2", "hue VARCHAR|n BIGINT / #ff0000|2"),
        ("a,b", "a VARCHAR|b VARCHAR"),
        ("\n\n", "There are no rows to import."),
    ] {
        assert_eq!(read("a.csv", file), expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn what_has_two_readings_is_asked_unless_the_file_tells() {
    let doubts = |file: &str| {
        let questions = preview_of("a.csv", file, &FileOptions::default()).questions;
        questions.iter().map(|question| (question.about, question.line.clone())).collect::<Vec<_>>()
    };
    assert_eq!(doubts("d,n\n01/01/2024,1\n01/02/2024,2"), [(Ambiguity::DayFirst, "3".into())]);
    for file in ["a;b\n1.234;x", "a\tb\n1.234\tx", "a\n1,234"] {
        assert_eq!(doubts(file), [(Ambiguity::DecimalComma, "2".into())]);
    }
    assert_eq!(read("a.csv", "a;b\n1.234;0,5"), "a BIGINT|b DECIMAL(38,1) / 1234|0.5");
    assert_eq!(
        read("a.csv", "a,b\n01/02/2024,13/02/2024"),
        "a DATE|b DATE / 2024-02-01|2024-02-13"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn bad_rows_are_named_by_the_lines_of_the_file() {
    let options =
        FileOptions { types: [(0, ColumnType::Integer)].into(), ..FileOptions::default() };
    let file = "n,t\r\n007,\"two\r\nlines\"\r\n\r\n1.5,x\r\n2,x,y\r\n3\r\n4,x\r\n5,x\r\n6,x\r\n";
    let preview = preview_of("a.csv", file, &options);
    assert_eq!(table(&preview), "n BIGINT|t VARCHAR / 7|two\r\nlines / 3|∅ / 4|x / 5|x / 6|x");
    let bad_rows = preview.bad_rows.unwrap();
    assert!(bad_rows.ends_with(
        "Line 5: “1.5” in n cannot be read as Integer\nLine 6 has 3 values for 2 columns"
    ));
    assert_eq!(preview.notes, ["1 row ended early and got NULL for the rest: line 7."]);
    let refusal = read("a.csv", "a,b\n1,2\n3,\"4\n5,6\n");
    assert!(refusal.starts_with("The row at line 3 has a quote that is never closed."));
}

#[wasm_bindgen_test(unsupported = test)]
fn two_quotes_are_empty_text_where_null_has_another_spelling() {
    for (file, expected) in [
        ("t,n\n\"\",1\n,\"\"\nx,\n\"\",", "t VARCHAR|n BIGINT / |1 / ∅|∅ / x|∅ / |∅"),
        ("t\nx\n\"\"", "t VARCHAR / x / "),
        ("\"t\",\"n\"\n\"\",\"1\"\n\"x\",\"\"", "t VARCHAR|n BIGINT / ∅|1 / x|∅"),
    ] {
        assert_eq!(read("a.csv", file), expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_stray_quote_is_kept_and_joins_no_rows() {
    assert_eq!(
        read("a.tsv", "a\tb\n\"Weird Al\" Y.\t5\" disk\n\"say \"\"hi\"\"\"\tx"),
        "a VARCHAR|b VARCHAR / \"Weird Al\" Y.|5\" disk / say \"hi\"|x"
    );
    let refusal = read("a.csv", "a,b\n1,\"x\n2,y\n3,\"z\"\n");
    assert!(refusal.starts_with("The row at line 2 has a quote that is never closed."));
}

#[wasm_bindgen_test(unsupported = test)]
fn empty_rows_totals_and_unnamed_values_are_told_of() {
    for (file, note) in [
        ("a,b\r\r1,2\r,\r3,4", "1 row had no value and stayed out: line 4."),
        (
            "a,b\nx,1\nTotal:,1\n",
            "Line 3 looks like a row of totals. It is kept, so leave it out of sums.",
        ),
        ("a\n1\n\n2\n", "1 row had no value and got NULL throughout: line 3."),
        ("a,b\nx,1,5\ny,2,5", "Most rows have 3 values, but the header names only the first 2."),
    ] {
        assert_eq!(preview_of("a.csv", file, &FileOptions::default()).notes, [note]);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_word_that_makes_a_column_text_is_named() {
    let preview = preview_of("a.csv", "id,n\n1,1\n2,2\n3,3\nnone,6", &FileOptions::default());
    assert_eq!(preview.notes, ["The column id is Text, because line 5 has “none”."]);
}

#[wasm_bindgen_test(unsupported = test)]
fn json_keeps_its_digits_and_its_strings() {
    let rows = [
        r#"{"id": 12345678901234567890, "s": "12", "at": {"x": 1.10}}"#,
        r#"{"s": "", "l": [1, 2]}"#,
    ];
    let expected = "id DECIMAL(38,0)|s VARCHAR|at STRUCT(x DECIMAL(38,2))|l BIGINT[] / 12345678901234567890|12|{\"x\": 1.10}|∅ / ∅||∅|[1, 2]";
    let array = format!("[{}]", rows.join(",\n"));
    for file in [rows.join("\r\n\r\n"), format!("{{\"data\": {array}}}"), array] {
        assert_eq!(read("a.json", file), expected);
    }
    assert_eq!(read("a.jsonl", r#"{"n": 1, "l": [{}]}"#), "n BIGINT|l VARCHAR / 1|[{}]");
    assert_eq!(read("a.txt", "\u{feff}[{\"n\": 1}]"), "n BIGINT / 1");
    assert_eq!(read("a.jsonl", "[1,2]\n[3,4]"), "column_1 BIGINT|column_2 BIGINT / 1|2 / 3|4");
    assert!(
        read("a.jsonl", "{\"a\": 1}\n{\"a\" 2}\n{\"a\": 3}")
            .starts_with("Line 2 is not valid JSON")
    );
    assert_eq!(
        read("a.json", "[{\n\"a\": None}]"),
        "Line 2 is not valid JSON: expected value at “None}]”."
    );
    assert_eq!(read("a.json", "[{\"a\": 1},\n"), "The JSON is cut short at line 2.");
}

#[wasm_bindgen_test(unsupported = test)]
fn no_text_panics() {
    let parts = [
        ",",
        ";",
        "\"",
        "\n",
        "\r",
        "1",
        "0",
        ".",
        "/",
        "-",
        "é",
        "€",
        "e",
        ":",
        "{",
        "[",
        "]",
        "}",
        " ",
        "\u{feff}",
        "9999999999",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for name in ["a.csv", "a.json"].repeat(500) {
        let text: String =
            (0..random.usize(1..30)).map(|_| parts[random.usize(..parts.len())]).collect();
        let preview = preview_of(name, text, &FileOptions::default());
        assert!(preview.error.is_some() || !preview.columns.is_empty());
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn the_way_of_quoting_is_found() {
    for (file, rows) in [
        ("n,t,m\n1,\"a \\\"b\\\", c\\\\\",2\n", "1|a \"b\", c\\|2"),
        ("n,t,m\n1,\"C:\\dir\\\",2\n", "1|C:\\dir\\|2"),
        ("n,t,m\n1,\"a,2\n3,\"b,c\",4\n5,6\",7\n", "never closed"),
        ("n,t,m\n1,\"a,2\n3,b,4\n5,c\",6\n7,\"d,e\",8\n", "1|\"a|2 / 3|b|4 / 5|c\"|6 / 7|d,e|8"),
        ("n,t,m\n1,\"a\nb\",2\n", "1|a\nb|2"),
    ] {
        let table = read("a.csv", file);
        assert!(
            table.ends_with(&format!("m BIGINT / {rows}")) || table.contains(&format!("is {rows}")),
            "{table}"
        );
    }
    // In the last column, this is as likely a text of two lines.
    let file = "n,t\n1,\"a\n2,b\"\n";
    assert_eq!(read("a.csv", file), "n BIGINT|t VARCHAR / 1|a\n2,b");
    assert!(
        notes("a.csv", file)[0].starts_with("At line 2, quotes join lines that look like rows")
    );
    for quoting in [Quoting::WithinLine, Quoting::Literal] {
        let options = FileOptions { quoting: Some(quoting), ..FileOptions::default() };
        assert_eq!(
            table(&preview_of("a.csv", file, &options)),
            "n BIGINT|t VARCHAR / 1|\"a / 2|b\""
        );
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn an_encoding_is_detected_and_named() {
    for (label, text) in [
        ("Shift_JIS", "これは日本語の文章です"),
        ("GBK", "这是一个用简体中文写的句子"),
        ("windows-1250", "Příliš žluťoučký kůň úpěl ďábelské ódy"),
        ("windows-1251", "Это предложение на русском языке"),
        ("windows-1256", "هذه جملة باللغة العربية"),
        ("windows-1252", "Ça coûte très cher à Besançon"),
    ] {
        let file = format!("n,t\n1,{text}\n");
        let bytes = Encoding::for_label(label.as_bytes()).unwrap().encode(&file).0;
        let preview = preview_of("a.csv", bytes, &FileOptions::default());
        assert_eq!(table(&preview), format!("n BIGINT|t VARCHAR / 1|{text}"));
        assert_eq!(preview.options.encoding.unwrap(), label);
        assert!(preview.notes[0].contains(&format!("{label} is a guess")));
    }
    let unmarked: Vec<_> = "a\n1".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(read("a.csv", unmarked).contains("UTF-16"));
}

#[wasm_bindgen_test(unsupported = test)]
fn the_menu_has_each_encoding_of_the_standard_by_its_own_name() {
    let own_name = |(name, _): &(&str, _)| Encoding::for_label(name.as_bytes()).unwrap().name();
    let names: std::collections::BTreeSet<_> = ENCODINGS.iter().map(own_name).collect();
    assert!(ENCODINGS.iter().all(|(name, _)| names.contains(name)));
    // The other two, `replacement` and `x-user-defined`, are not for text.
    assert_eq!(names.len(), 38);
}
