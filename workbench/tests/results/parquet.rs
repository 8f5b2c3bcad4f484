//! The types that a Parquet file gets. Other readers check them in `tests/engines/exports.spec.js`.

use arrow_array::{RecordBatch, Time64MicrosecondArray, TimestampSecondArray};
use arrow_buffer::i256;
use arrow_schema::DataType;
use futures::{executor::block_on, stream};
use jobdeck_core::{Result, result::*};
use parquet::{arrow::arrow_reader::ParquetRecordBatchReaderBuilder, basic::LogicalType};

use super::run_python;
use crate::support::{Site, tables::*};

fn open(file: Vec<u8>) -> ParquetRecordBatchReaderBuilder<bytes::Bytes> {
    ParquetRecordBatchReaderBuilder::try_new(file.into()).unwrap()
}

pub(super) fn read_back(table: &Table) -> RecordBatch {
    let file = open(exported(table, ExportFormat::Parquet).unwrap().0);
    file.with_batch_size(1 << 20).build().unwrap().next().unwrap().unwrap()
}

#[test]
fn what_has_no_parquet_type_is_exact_text() {
    let seconds = Data::new(Kind::Instant { digits: 0 }, TimestampSecondArray::from(vec![61]));
    let picos = of_kind(Kind::DateTime { digits: 12 }, decimals(12, [1])).named("picos");
    let nested = map(strings(["k"]), structs(vec![seconds.clone(), seconds], &[true]));
    let end = Data::new(Kind::Time, Time64MicrosecondArray::from(vec![86_400_000_000]));
    let table = table(&[picos, end.named("end"), nested.clone()]);
    let batch = read_back(&table);
    let texts = [0, 1].map(|at| cell_text(&strings([""]).0, batch.column(at), 0).unwrap());
    assert_eq!(texts, ["1970-01-01 00:00:00.000000000001", "24:00:00"]);
    assert_eq!(cell_text(&nested.0, batch.column(2), 0), nested.texts()[0]);
    let (_, notes) = exported(&table, ExportFormat::Parquet).unwrap();
    assert!(notes[0].ends_with("get right: picos, end."), "{notes:?}");
}

#[test]
fn a_wide_number_is_a_decimal_of_38_digits_where_that_holds_it() {
    let most = 10_i128.pow(38) - 1;
    let wide = |last: i128| wide_integers([0, 1, 67078, -last].map(i256::from_i128));
    let units = |whole: &str| format!("{whole}{}", "0".repeat(37));
    for (data, stored) in [
        (wide(most), DataType::Decimal128(38, 0)),
        (wide(most + 1), DataType::Utf8),
        (spelled(Subtype::BigInteger, ["-12", "0"]), DataType::Decimal128(38, 0)),
        (spelled(Subtype::BigInteger, ["1", &"9".repeat(100)]), DataType::Utf8),
        (big_numerics([&*units("15"), "0"]), DataType::Decimal128(38, 9)),
        (big_numerics([&*units("5"), "-1"]), DataType::Decimal128(38, 38)),
        (big_numerics([&*units(&most.to_string())]), DataType::Decimal128(38, 1)),
        (big_numerics([&*units("15"), "1"]), DataType::Utf8),
        (big_numerics([&*i256::MAX.to_string()]), DataType::Utf8),
    ] {
        let array = read_back(&table(std::slice::from_ref(&data))).column(0).clone();
        assert_eq!(*array.data_type(), stored);
        let number = Kind::Decimal { precision: 38, scale: 0, padded: false };
        let kind = if stored == DataType::Utf8 { Kind::Text } else { number };
        assert_eq!(Data(Column::new("", "", kind), array).texts(), data.texts());
    }
}

/// The first column's type, after more rows than are held back and then those of `last`.
fn after_many_rows(first: Data, last: Data) -> Result<DataType> {
    let filler = strings([&*"x".repeat(16 << 20)]).named("filler");
    let batch = |data: &Data| {
        RecordBatch::try_from_iter([("a", data.1.clone()), ("filler", filler.1.clone())]).unwrap()
    };
    let batches = std::iter::repeat_n(batch(&first), 8).chain([batch(&last)]).map(Ok);
    let (columns, folder) = ([first.0.clone(), filler.0.clone()], Site::default());
    let (rows, work) = (stream::iter(batches), &mut Work::default());
    block_on(export(ExportFormat::Parquet, &columns, rows, None, &folder, work))?;
    let file = open(folder.files.borrow_mut().pop().unwrap());
    Ok(file.schema().field(0).data_type().clone())
}

#[test]
fn a_value_too_far_down_to_be_foreseen_is_never_changed() {
    let huge = wide_integers([i256::from_i128(i128::MAX)]);
    let error = after_many_rows(wide_integers([i256::ONE]), huge).unwrap_err();
    assert!(error.to_string().contains("more than 38 digits"), "{error}");
    assert_eq!(after_many_rows(big_numerics(["0"]), big_numerics(["1"])), Ok(DataType::Utf8));
}

#[test]
fn uuids_and_json_keep_their_types_at_any_depth() {
    let uuid = spelled(Subtype::Uuid, ["0198c9a1-7b2e-7000-8000-00000000002a"]);
    let json = of_kind(Kind::Json, strings(["[1]"]));
    let nested =
        map(uuid.clone(), lists(structs(vec![integers([1]), json.clone()], &[true]), &[Some(1)]));
    let bytes = exported(&table(&[json, nested, uuid]), ExportFormat::Parquet).unwrap().0;
    let imported = crate::import::load("a.parquet", bytes.clone()).unwrap();
    assert!(
        imported.columns.contains("MAP(UUID, ") && imported.columns.ends_with(" UUID"),
        "{imported:?}"
    );
    let file = open(bytes);
    let types = file.parquet_schema().columns().iter().map(|leaf| leaf.logical_type_ref().cloned());
    let (json, uuid) = (Some(LogicalType::Json), Some(LogicalType::Uuid));
    assert_eq!(Vec::from_iter(types), [json.clone(), uuid.clone(), None, json, uuid]);
}

/// The types that Local cannot make, and so `exports.spec.js` cannot export.
#[test]
#[ignore = "needs pyarrow, DuckDB and Polars: run ./dev test-engines"]
fn independent_readers_get_json_and_bignumeric() {
    let json = of_kind(Kind::Json, strings([r#"{"a": 1}"#]));
    let columns = [
        lists(json.clone(), &[Some(1)]).named("list"),
        json.named("json"),
        big_numerics([&*format!("-15{}", "0".repeat(37))]).named("usual"),
        big_numerics([&*i256::MAX.to_string()]).named("largest"),
    ];
    let file = concat!(env!("CARGO_TARGET_TMPDIR"), "/other-types.parquet");
    std::fs::write(file, exported(&table(&columns), ExportFormat::Parquet).unwrap().0).unwrap();
    run_python("read_other_types.py", file);
}
