use std::sync::Arc;

use arrow_array::{types::Int8Type, *};
use arrow_buffer::IntervalMonthDayNano;
use arrow_schema::{DataType, Field, Schema};
use jobdeck_workbench::import::FileOptions;
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{arrow_stream, notes, parquet_of, preview_of, read, table, zip_of};

const TABLE: &str = "id BIGINT|name VARCHAR|kind VARCHAR|at TIMESTAMP_NS / 9223372036854775807|é|a|1970-01-01 00:00:00.000000001+00 / ∅|∅|a|∅";

fn rows() -> RecordBatch {
    RecordBatch::try_from_iter([
        ("id", Arc::new(Int64Array::from(vec![Some(i64::MAX), None])) as ArrayRef),
        ("name", Arc::new(StringViewArray::from(vec![Some("é"), None]))),
        ("kind", Arc::new(DictionaryArray::<Int8Type>::from_iter(["a", "a"]))),
        ("at", Arc::new(TimestampNanosecondArray::from(vec![Some(1), None]).with_timezone("UTC"))),
    ])
    .unwrap()
}

#[wasm_bindgen_test(unsupported = test)]
fn parquet_is_read_whatever_its_codec() {
    let gzip = Compression::GZIP(Default::default());
    for codec in [Compression::SNAPPY, gzip, Compression::LZ4, Compression::LZ4_RAW] {
        let properties = WriterProperties::builder().set_compression(codec).build();
        let mut writer =
            ArrowWriter::try_new(Vec::new(), rows().schema(), Some(properties)).unwrap();
        writer.write(&rows()).unwrap();
        let file = writer.into_inner().unwrap();
        assert_eq!(read("a.bin", &*file), TABLE);
        assert!(read("a.parquet", &file[..file.len() - 9]).contains("cut short"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn zstd_pages_of_both_versions_are_read() {
    let name = "é".repeat(40);
    let expected = format!(
        "id BIGINT|name VARCHAR|tags BIGINT[] / 9223372036854775807|{name}|[1, 2] / ∅|∅|∅ / 3|{name}|[]"
    );
    assert_eq!(read("a.parquet", include_bytes!("files/zstd-v1.parquet")), expected);
    assert_eq!(read("a.parquet", include_bytes!("files/zstd-v2.parquet")), expected);
}

#[wasm_bindgen_test(unsupported = test)]
fn sparks_timestamps_reach_both_ends_of_the_calendar() {
    assert_eq!(
        read("a.parquet", include_bytes!("files/int96.parquet")),
        r#"at TIMESTAMP|s STRUCT(n BIGINT, "all" TIMESTAMP[]) / 9999-12-31 23:59:59.999999|{"n": 1, "all": ["0001-01-01 00:00:00"]}"#
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_files_booleans_and_intervals_follow_arrows_rules_and_not_duckdbs() {
    let field =
        Field::new("b", DataType::Int8, true).with_metadata(std::collections::HashMap::from([(
            "ARROW:extension:name".to_owned(),
            "arrow.bool8".to_owned(),
        )]));
    let values = Arc::new(Int8Array::from(vec![0, 1, 1]));
    let rows = RecordBatch::try_new(Schema::new(vec![field]).into(), vec![values]).unwrap();
    assert_eq!(read("a.arrow", arrow_stream(&rows)), "b BOOLEAN / false / true / true");

    let interval = |nanos| {
        let values = IntervalMonthDayNanoArray::from(vec![IntervalMonthDayNano::new(0, 1, nanos)]);
        let rows = RecordBatch::try_from_iter([("i", Arc::new(values) as ArrayRef)]).unwrap();
        read("a.arrow", arrow_stream(&rows))
    };
    assert_eq!(interval(1000), "i INTERVAL / 1 day 00:00:00.000001");
    assert!(interval(1001).contains("in the column i, an interval has nanoseconds"));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_formula_that_was_never_computed_is_not_null() {
    let file = include_bytes!("files/formula.xlsx");
    assert_eq!(read("a.xlsx", file), "a BIGINT|b VARCHAR / 2|=A2*2");
}

#[wasm_bindgen_test(unsupported = test)]
fn arrow_is_read_as_a_file_and_as_a_stream() {
    let mut file = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &rows().schema()).unwrap();
    file.write(&rows()).unwrap();
    for bytes in [file.into_inner().unwrap(), arrow_stream(&rows())] {
        assert_eq!(read("a.arrow", &*bytes), TABLE);
        assert!(read("a.arrow", &bytes[..bytes.len() - 20]).contains("cannot be read as Arrow"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn arrow_is_read_when_compressed_with_lz4() {
    use arrow_ipc::{
        CompressionType,
        writer::{FileWriter, IpcWriteOptions},
    };
    let text = "repeated ".repeat(8);
    let texts: ArrayRef = Arc::new(StringArray::from(vec![text.trim(); 20]));
    let rows = RecordBatch::try_from_iter([("text", texts)]).unwrap();
    let write = |codec| {
        let options = IpcWriteOptions::default().try_with_compression(codec).unwrap();
        let mut file =
            FileWriter::try_new_with_options(Vec::new(), &rows.schema(), options).unwrap();
        file.write(&rows).unwrap();
        file.into_inner().unwrap()
    };
    let plain = write(None);
    let compressed = write(Some(CompressionType::LZ4_FRAME));
    assert!(compressed.len() < plain.len());
    let expected = format!("text VARCHAR{}", format!(" / {}", text.trim()).repeat(20));
    assert_eq!(read("a.feather", compressed), expected);
}

#[wasm_bindgen_test(unsupported = test)]
fn an_arrow_type_that_cannot_exist_is_refused() {
    let no_pair = Field::new("entries", DataType::Struct(Default::default()), false);
    let map = DataType::Map(no_pair.into(), false);
    for data_type in [DataType::new_list(map.clone(), true), map] {
        let schema = Schema::new(vec![Field::new("m", data_type, true)]);
        let stream = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &schema).unwrap();
        let refusal = read("a.arrow", stream.into_inner().unwrap());
        assert!(refusal.contains("the column m has the unusable type"), "{refusal}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_sheet_is_chosen_and_its_table_found() {
    let mut workbook = Workbook::new();
    workbook.add_worksheet().set_name("Notes").unwrap().write(0, 0, "Read me").unwrap();
    let sheet = workbook.add_worksheet().set_name("Accounts").unwrap();
    sheet.write(0, 0, "Accounts 2024").unwrap().write_row(2, 1, ["code", "amount", "day"]).unwrap();
    sheet.write(3, 1, "007").unwrap().write(3, 2, 1.234).unwrap();
    let (day, format) =
        (ExcelDateTime::from_ymd(2024, 2, 1).unwrap(), Format::new().set_num_format("dd/mm/yy"));
    sheet.write_with_format(3, 3, &day, &format).unwrap();

    let options = FileOptions { sheet: Some("Accounts".into()), ..FileOptions::default() };
    let preview = preview_of("a.xlsx", workbook.save_to_buffer().unwrap(), &options);
    assert_eq!(preview.sheets, ["Accounts", "Notes"]);
    assert_eq!(
        table(&preview),
        "code VARCHAR|amount DECIMAL(38,3)|day DATE / 007|1.234|2024-02-01"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn other_writers_files_are_read() {
    let rows = read("a.parquet", include_bytes!("files/zstd-v1.parquet"));
    assert_eq!(read("a.parquet", include_bytes!("files/brotli.parquet")), rows);
    let kinds = ["|kind VARCHAR", "|a", "|b", "|a"];
    let lines: Vec<_> =
        rows.split(" / ").zip(kinds).map(|(row, kind)| row.to_owned() + kind).collect();
    assert_eq!(read("a.feather", include_bytes!("files/zstd.feather")), lines.join(" / "));
    assert_eq!(read("a.arrow", include_bytes!("files/polars.arrow")), lines.join(" / "));
    assert_eq!(
        read("a.parquet", include_bytes!("files/interval.parquet")),
        r#"span INTERVAL|spans INTERVAL[] / 1 year 2 months 3 days 00:00:04.5|["2 days"]"#
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn a_duration_keeps_its_unit() {
    let read_one = |array: ArrayRef| read("a.parquet", parquet_of(&[("d", array)], None));
    assert_eq!(
        read_one(Arc::new(DurationSecondArray::from(vec![90_000]))),
        "d INTERVAL / 25:00:00"
    );
    let nanos = |count| read_one(Arc::new(DurationNanosecondArray::from(vec![count])));
    assert_eq!(nanos(-1000), "d INTERVAL / -00:00:00.000001");
    assert_eq!(nanos(1001), "d VARCHAR / 00:00:00.000001001");

    let times = Arc::new(Time64MicrosecondArray::from(vec![-2_000_000]));
    let note = r#"{"columns": [{"field_name": "d", "numpy_type": "timedelta64[ns]"}]}"#;
    assert_eq!(
        read("a.parquet", parquet_of(&[("d", times)], Some(note))),
        "d INTERVAL / -00:00:02"
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn an_index_of_pandas_is_a_column_if_it_says_anything() {
    for (range, expected) in [
        (r#""name": "n", "start": 9, "stop": 4, "step": -3"#, "n BIGINT|v BIGINT / 9|1 / 6|2"),
        (r#""name": null, "start": 5, "stop": 7, "step": 1"#, "index BIGINT|v BIGINT / 5|1 / 6|2"),
        (r#""name": null, "start": 0, "stop": 2, "step": 1"#, "v BIGINT / 1 / 2"),
        (r#""name": "stale", "start": 0, "stop": 9, "step": 1"#, "v BIGINT / 1 / 2"),
    ] {
        let note = format!(r#"{{"index_columns": [{{"kind": "range", {range}}}]}}"#);
        let values = Arc::new(Int64Array::from(vec![1, 2]));
        assert_eq!(read("a.parquet", parquet_of(&[("v", values)], Some(&note))), expected);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn each_kind_of_workbook_keeps_texts_and_durations() {
    let mut xlsx = Workbook::new();
    let sheet = xlsx.add_worksheet();
    sheet.write_row(0, 0, ["code", "amount", "day", "took"]).unwrap();
    sheet.write(1, 0, "1.10").unwrap().write(1, 1, 2.5).unwrap();
    for (column, days, pattern) in [(2, 45351.0, "yyyy-mm-dd"), (3, 1.5, "[h]:mm:ss")] {
        sheet.write_with_format(1, column, days, &Format::new().set_num_format(pattern)).unwrap();
    }
    let cell =
        |kind, value: &str| format!(r#"<table:table-cell office:value-type="{kind}" {value}/>"#);
    let text = |text| cell("string", &format!(r#"office:string-value="{text}""#));
    let values = [
        text("1.10"),
        cell("float", r#"office:value="2.5""#),
        cell("date", r#"office:date-value="2024-02-29""#),
        cell("time", r#"office:time-value="PT36H00M00S""#),
    ];
    let rows = [["code", "amount", "day", "took"].map(text), values]
        .map(|cells| format!("<table:table-row>{}</table:table-row>", cells.concat()));
    let content = format!(r#"<table:table table:name="Parts">{}</table:table>"#, rows.concat());
    let ods = zip_of(&[
        ("mimetype", b"application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", b"<manifest:manifest/>"),
        ("content.xml", content.as_bytes()),
    ]);
    for file in [xlsx.save_to_buffer().unwrap(), ods, include_bytes!("files/parts.xls").into()] {
        assert_eq!(
            read("parts", &*file),
            "code VARCHAR|amount DECIMAL(38,1)|day DATE|took INTERVAL / 1.10|2.5|2024-02-29|36:00:00"
        );
        assert!(notes("parts", file)[0].starts_with("The column code is Text, because the sheet"));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn what_is_not_supported_is_named() {
    let tar = [&[b'a'; 257][..], b"ustar\0"].concat();
    for (bytes, what) in [
        (&b"BZh91AY&SY"[..], "compressed with bzip2"),
        (b"\xfd7zXZ\0", "compressed with xz"),
        (&tar, "a TAR archive"),
        (b"SQLite format 3\0", "an SQLite database"),
        (b"\n<TABLE><tr>", "a web page (HTML)"),
        (b"<?xml version", "an XML document"),
        (&zip_of(&[("word/document.xml", b"<a/>")]), "a Word document"),
        (&zip_of(&[("a.xls", &zip_of(&[("b.csv", b"1")]))]), "an archive within another"),
    ] {
        let refusal = read("a.xls", bytes);
        assert!(refusal.starts_with(&format!("a.xls is {what}, which cannot")), "{refusal}");
    }
}
