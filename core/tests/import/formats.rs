use std::sync::Arc;

use arrow_array::{types::Int8Type, *};
use jobdeck_core::import::FileOptions;
use parquet::{arrow::ArrowWriter, basic::Compression, file::properties::WriterProperties};
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use wasm_bindgen_test::wasm_bindgen_test;

use super::{preview_of, read, table};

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
    for codec in [Compression::SNAPPY, Compression::GZIP(Default::default()), Compression::LZ4_RAW]
    {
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
fn arrow_is_read_as_a_file_and_as_a_stream() {
    let mut file = arrow_ipc::writer::FileWriter::try_new(Vec::new(), &rows().schema()).unwrap();
    let mut stream =
        arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &rows().schema()).unwrap();
    file.write(&rows()).and(stream.write(&rows())).unwrap();
    for bytes in [file.into_inner().unwrap(), stream.into_inner().unwrap()] {
        assert_eq!(read("a.arrow", &*bytes), TABLE);
        assert!(read("a.arrow", &bytes[..bytes.len() - 20]).contains("cannot be read as Arrow"));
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
