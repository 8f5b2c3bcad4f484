//! What pandas notes in a Parquet file about its columns and its index.

use std::sync::Arc;

use arrow_array::{ArrayRef, Int64Array, RecordBatch};
use arrow_schema::{ArrowError, DataType, Field, Schema};
use parquet::file::metadata::FileMetaData;
use serde::Deserialize;
use serde_json::Value;

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Pandas {
    /// The name of a stored column, or a range.
    index_columns: Vec<Value>,
    columns: Vec<Described>,
}

#[derive(Deserialize)]
struct Described {
    field_name: Option<String>,
    numpy_type: Option<String>,
}

/// An index that is stored as its bounds alone.
#[derive(Deserialize)]
pub(super) struct RangeIndex {
    name: Option<String>,
    start: i64,
    stop: i64,
    step: i64,
}

impl Pandas {
    pub(super) fn of(file: &FileMetaData) -> Self {
        let entry = file.key_value_metadata().into_iter().flatten().find(|it| it.key == "pandas");
        let json = entry.and_then(|entry| entry.value.as_deref());
        json.and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default()
    }

    pub(super) fn is_duration(&self, column: &str) -> bool {
        self.columns.iter().any(|it| {
            it.field_name.as_deref() == Some(column)
                && it.numpy_type.as_ref().is_some_and(|name| name.starts_with("timedelta64"))
        })
    }

    /// The index, if it says more than each row's position. Other programs copy the note to files
    /// with other `rows`.
    pub(super) fn range_index(&self, rows: i64) -> Option<RangeIndex> {
        let index = RangeIndex::deserialize(self.index_columns.first()?).ok()?;
        let span = i128::from(index.stop) - i128::from(index.start);
        let step = i128::from(index.step);
        let length = (span + step - step.signum()).checked_div(step)?;
        let is_position = index.name.is_none() && (index.start, index.step) == (0, 1);
        (length == rows.into() && !is_position).then_some(index)
    }
}

impl RangeIndex {
    /// `rows` with the index as their first column.
    pub(super) fn add_to(
        &self,
        rows: &RecordBatch,
        first_row: i64,
    ) -> Result<RecordBatch, ArrowError> {
        let label = |row: i64| self.start.wrapping_add(row.wrapping_mul(self.step));
        let labels = Int64Array::from_iter_values((first_row..).take(rows.num_rows()).map(label));
        let field = Field::new(self.name.as_deref().unwrap_or("index"), DataType::Int64, true);
        let fields = [&[Arc::new(field)], &rows.schema_ref().fields()[..]].concat();
        let arrays = [&[Arc::new(labels) as ArrayRef], rows.columns()].concat();
        RecordBatch::try_new(Arc::new(Schema::new(fields)), arrays)
    }
}
