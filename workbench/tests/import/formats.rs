use std::sync::Arc;

use arrow_array::{types::Int8Type, *};
use arrow_buffer::IntervalMonthDayNano;
use arrow_schema::{DataType, Field, Schema};
use jobdeck_workbench::import::FileOptions;
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{arrow_stream, preview_of, read, table};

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
        "code VARCHAR|amount DECIMAL(18,3)|day DATE / 007|1.234|2024-02-01"
    );
}
