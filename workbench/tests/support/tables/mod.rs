//! Small results built by hand, and ways to read them back.

#![cfg_attr(target_arch = "wasm32", allow(dead_code, reason = "files are read back natively"))]

pub mod cases;

use std::sync::Arc;

use arrow_array::*;
use arrow_buffer::{NullBuffer, OffsetBuffer, i256};
use arrow_schema::Field;
use futures::{Stream, executor::block_on, stream};
use jobdeck_core::{Result, result::*, sql::Dialect};

/// A column with its values.
#[derive(Clone, Debug)]
pub struct Data(pub Column, pub ArrayRef);

impl Data {
    pub fn new(kind: Kind, array: impl Array + 'static) -> Self {
        Self(Column::new("a", array.data_type().to_string(), kind), Arc::new(array))
    }

    pub fn named(mut self, name: &str) -> Self {
        self.0.name = name.into();
        self
    }

    pub fn typed(mut self, type_name: &str) -> Self {
        self.0.type_name = type_name.into();
        self
    }

    pub fn texts(&self) -> Vec<Option<String>> {
        (0..self.1.len()).map(|row| cell_text(&self.0, &self.1, row)).collect()
    }

    fn field(&self) -> Field {
        Field::new(&self.0.name, self.1.data_type().clone(), true)
    }
}

fn options<T, V: Into<Option<T>>>(values: impl IntoIterator<Item = V>) -> Vec<Option<T>> {
    values.into_iter().map(Into::into).collect()
}

pub fn integers(values: impl IntoIterator<Item = impl Into<Option<i64>>>) -> Data {
    Data::new(Kind::Integer, Int64Array::from(options(values)))
}

pub fn wide_integers(values: impl IntoIterator<Item = impl Into<Option<i256>>>) -> Data {
    let array = Decimal256Array::from(options(values)).with_precision_and_scale(76, 0).unwrap();
    Data::new(Kind::Integer, array)
}

pub fn floats(values: impl IntoIterator<Item = impl Into<Option<f64>>>) -> Data {
    Data::new(Kind::Float, Float64Array::from(options(values)))
}

pub fn decimals(scale: u8, units: impl IntoIterator<Item = impl Into<Option<i128>>>) -> Data {
    let array = Decimal128Array::from(options(units)).with_precision_and_scale(38, scale as i8);
    Data::new(Kind::Decimal { precision: 38, scale, padded: true }, array.unwrap())
}

pub fn strings<'a>(values: impl IntoIterator<Item = impl Into<Option<&'a str>>>) -> Data {
    Data::new(Kind::Text, StringArray::from(options(values)))
}

pub fn of_kind(kind: Kind, Data(column, array): Data) -> Data {
    Data(Column { kind, ..column }, array)
}

/// Values in an engine's own spelling.
pub fn spelled<'a>(subtype: Subtype, values: impl IntoIterator<Item = &'a str>) -> Data {
    let Data(column, array) = of_kind(Kind::Other, strings(values));
    Data(column.with_subtype(subtype), array)
}

/// BigQuery's BIGNUMERIC, from the digits of its units.
pub fn big_numerics<'a>(units: impl IntoIterator<Item = &'a str>) -> Data {
    let units = Decimal256Array::from_iter(units.into_iter().map(i256::from_string));
    let kind = Kind::Decimal { precision: 76, scale: 38, padded: false };
    Data::new(kind, units.with_precision_and_scale(76, 38).unwrap())
}

pub fn dates(days: impl IntoIterator<Item = i32>) -> Data {
    Data::new(Kind::Date, Date32Array::from_iter_values(days))
}

pub fn date_times(micros: impl IntoIterator<Item = i64>) -> Data {
    Data::new(Kind::DateTime { digits: 6 }, TimestampMicrosecondArray::from_iter_values(micros))
}

pub fn instants(micros: impl IntoIterator<Item = i64>) -> Data {
    of_kind(Kind::Instant { digits: 6 }, date_times(micros))
}

/// Lists of these lengths, where `None` is a NULL list.
pub fn lists(items: Data, lengths: &[Option<usize>]) -> Data {
    let offsets = OffsetBuffer::from_lengths(lengths.iter().map(|length| length.unwrap_or(0)));
    let nulls = NullBuffer::from_iter(lengths.iter().map(Option::is_some));
    let array = ListArray::new(items.field().into(), offsets, items.1, Some(nulls));
    Data::new(Kind::List(items.0.into()), array)
}

pub fn structs(fields: Vec<Data>, present: &[bool]) -> Data {
    let arrays = fields.iter().map(|field| field.1.clone()).collect();
    let array =
        StructArray::new(fields.iter().map(Data::field).collect(), arrays, Some(present.into()));
    Data::new(Kind::Struct(fields.into_iter().map(|field| field.0).collect()), array)
}

/// One map of all the entries.
pub fn map(keys: Data, values: Data) -> Data {
    let fields = vec![keys.field().with_nullable(false), values.field().with_name("value")];
    let offsets = OffsetBuffer::from_lengths([keys.1.len()]);
    let entries = StructArray::new(fields.into(), vec![keys.1, values.1], None);
    let field = Field::new("entries", entries.data_type().clone(), false);
    let array = MapArray::new(field.into(), offsets, entries, None, false);
    Data::new(Kind::Map(keys.0.into(), values.0.into()), array)
}

/// The columns side by side, in batches of uneven size.
pub fn table(columns: &[Data]) -> Table {
    let arrays = columns.iter().map(|data| (&data.0.name, data.1.clone(), true));
    let whole = RecordBatch::try_from_iter_with_nullable(arrays).unwrap();
    let (mut batches, mut start) = (Vec::new(), 0);
    for size in [1, 0, 2, 7, 150, 40_000].into_iter().cycle() {
        batches.push(whole.slice(start, size.min(whole.num_rows() - start)));
        start += size;
        if start >= whole.num_rows() {
            break;
        }
    }
    Table::new(columns.iter().map(|data| data.0.clone()).collect(), batches).unwrap()
}

pub fn paths(table: &Table) -> Vec<ColumnPath> {
    (0..table.columns().len()).map(ColumnPath::top).collect()
}

pub fn all_rows(table: &Table) -> impl Stream<Item = Result<RecordBatch>> + use<> {
    stream::iter(table.batches(0..u64::MAX, &paths(table)).collect::<Vec<_>>())
}

/// The text of a column from top to bottom, with `∅` for NULL.
pub fn column_texts(table: &Table, path: &ColumnPath) -> Vec<String> {
    let column = path.column(table.columns()).unwrap();
    let batches = table.batches(0..u64::MAX, std::slice::from_ref(path));
    let texts =
        batches.flat_map(|batch| Data(column.clone(), batch.unwrap().column(0).clone()).texts());
    texts.map(|text| text.unwrap_or("∅".into())).collect()
}

pub fn arranged(table: &Table, view: &View) -> Result<Table> {
    let work = &mut Work::default();
    block_on(async { table.filtered(view, work).await?.sorted(&view.sort, work).await })
}

pub fn compared(left: &[Data], right: &[Data], keys: &[&str], by: Tolerance) -> Comparison {
    let sides = [left, right].map(|columns| Side::from(table(columns)));
    let pairing = Pairing::by_name(sides[0].table.columns(), sides[1].table.columns(), keys);
    let pairing = Pairing { tolerance: by, ..pairing };
    block_on(compare(&sides, &pairing, &mut Work::default())).unwrap()
}

pub fn suggested(table: &Table) -> ChartSpec {
    let (context, work) = (&ChartContext::default(), &mut Work::default());
    block_on(table.suggest_chart(&ChartRequest::Any, context, work)).unwrap()
}

pub fn charted(table: &Table, spec: &ChartSpec) -> Chart {
    block_on(table.chart(spec, &ChartContext::default(), &mut Work::default())).unwrap()
}

/// Each point as its tooltip tells it.
pub fn points(plot: &Plot) -> Vec<String> {
    let of = |series: &Series| -> Vec<_> {
        let points = plot.labels.iter().zip(&series.texts);
        points.filter_map(|(x, y)| Some(format!("{} {x}: {}", series.name, y.as_ref()?))).collect()
    };
    plot.series.iter().flat_map(of).collect()
}

pub fn copied_for(dialect: Dialect, table: &Table, format: CopyFormat) -> Result<Copied> {
    let (rows, work) = (Some(table.row_count() as u64), &mut Work::default());
    block_on(copy(format, table.columns(), all_rows(table), rows, &Zone::UTC, dialect, work))
}

pub fn copied(table: &Table, format: CopyFormat) -> Copied {
    copied_for(Dialect::Dremio, table, format).unwrap()
}

/// A file's bytes and the notes that came with it.
pub fn exported(table: &Table, format: ExportFormat) -> Result<(Vec<u8>, Vec<String>)> {
    let (rows, folder) = (Some(table.row_count() as u64), super::Site::default());
    let work = &mut Work::default();
    let done = block_on(export(format, table.columns(), all_rows(table), rows, &folder, work));
    let file = folder.files.borrow_mut().pop();
    assert_eq!(file.as_ref().map(|file| file.len() as u64), done.as_ref().ok().map(|d| d.bytes));
    Ok((file.unwrap_or_default(), done?.notes))
}

pub fn exported_text(table: &Table, format: ExportFormat) -> String {
    String::from_utf8(exported(table, format).unwrap().0).unwrap()
}
