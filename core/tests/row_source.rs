//! A result can be opened on any source of rows, with no job or client behind it.

use std::{rc::Rc, sync::Arc};

use arrow_array::{ArrayRef, Int64Array, RecordBatch, cast::AsArray, types::Int64Type};
use async_trait::async_trait;
use futures::{TryStreamExt, executor::block_on};
use jobdeck_core::{
    Error, Result,
    result::{Column, Kind, Page, PageRequest, Paging, Results, RowSource},
};

/// Gives the numbers below `rows`, at most seven at a time.
struct Counter {
    rows: u64,
    /// The total that it states on every page. Without one, only the last page has it.
    announced: Option<u64>,
}

#[async_trait(?Send)]
impl RowSource for Counter {
    fn paging(&self) -> Paging {
        Paging { first_rows: 3, max_rows: 20, parallel: 2 }
    }

    async fn page(&self, request: PageRequest<'_>) -> Result<Page> {
        let end = self.rows.min(request.offset + request.limit.min(7));
        let numbers: ArrayRef =
            Arc::new(Int64Array::from_iter_values(request.offset as i64..end as i64));
        Ok(Page {
            columns: Rc::new([Column::new("n", "BIGINT", Kind::Integer)]),
            rows: RecordBatch::try_from_iter([("n", numbers)]).unwrap(),
            total_rows: self.announced.or((end == self.rows).then_some(end)),
            wire_bytes: 100,
            truncation: None,
        })
    }
}

fn read(source: Counter) -> Result<Vec<i64>> {
    block_on(async {
        let results = Results::open(source, None).await?;
        assert_eq!(results.columns()[0].name, "n");
        let mut numbers = Vec::new();
        let mut batches = results.stream(0);
        while let Some(batch) = batches.try_next().await? {
            numbers.extend(batch.column(0).as_primitive::<Int64Type>().values());
        }
        Ok(numbers)
    })
}

#[test]
fn every_row_comes_in_order_whether_or_not_the_total_is_known() {
    for rows in [0, 1, 3, 4, 23, 100] {
        for announced in [Some(rows), None] {
            assert_eq!(read(Counter { rows, announced }), Ok((0..rows as i64).collect()));
        }
    }
}

#[test]
fn a_source_that_ends_before_its_total_is_an_error() {
    let short = Counter { rows: 10, announced: Some(15) };
    assert_eq!(read(short), Err(Error::RowsMissing { at: 10, total: 15 }));
}
