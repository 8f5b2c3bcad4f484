//! Filtering, sorting and describing a result that does not fit in memory. It is read in order, and
//! whatever is too large to hold is put aside: sorted in parts, which are then merged.

use std::{pin::pin, rc::Rc};

use arrow_array::{BooleanArray, RecordBatch};
use arrow_select::filter::filter_record_batch;
use futures::TryStreamExt;

use super::{
    filter::RowFilter,
    merge::RowOrder,
    profile::{Sorted, containing},
};
use crate::{
    Result,
    data::{
        Column, ColumnPath, Zone,
        arrays::{arrow_error, memory_of, part_of},
    },
    result::{
        HiddenFields, Profile, Results, SortKey, Spill, Table, ValueList, View, Work, WorkStage,
        spill::Spilled,
    },
};

/// What sorting takes for each row, besides the row.
const SORT_BYTES_PER_ROW: usize = 48;

/// Works on a result by reading through it. It gives what a [`Table`] of the same rows would.
pub struct Scan<'a> {
    /// The rows. Those that are fetched for this are not kept in memory.
    pub rows: &'a Results,
    /// What its filters, order and profiles do not see.
    pub hidden: HiddenFields,
    /// Where rows are put aside.
    pub spill: &'a dyn Spill,
    /// How many bytes of rows it holds and sorts at a time. A merge takes up to 256 MiB more.
    pub part_bytes: usize,
}

/// The rows of a view.
#[derive(Clone)]
pub enum ViewRows {
    /// They are all in memory.
    Table(Table),
    /// They have been put aside, and are loaded like those of any result.
    Spilled(Results),
}

/// Rows in their final order.
enum Collected {
    /// Not yet sorted, since they all fit in memory.
    Few(Table),
    Many(Spilled),
}

impl Scan<'_> {
    /// The rows that pass a view's filters and search, in its order.
    pub async fn view(&self, view: &View, work: &mut Work<'_>) -> Result<ViewRows> {
        let columns = self.rows.columns();
        let order = RowOrder { columns, hidden: &self.hidden, keys: &view.sort };
        Ok(match self.collect(view, Ok, &order, work).await? {
            Collected::Few(table) => ViewRows::Table(table.sorted(&view.sort, work).await?),
            Collected::Many(rows) => ViewRows::Spilled(rows.into_results(columns.clone()).await?),
        })
    }

    /// Describes a column over the rows that pass a view's filters and search.
    pub async fn profile(
        &self,
        column: &ColumnPath,
        view: &View,
        work: &mut Work<'_>,
    ) -> Result<Profile> {
        let zone = Zone::named(view.zone.as_deref())?;
        self.sorted_column(column, view, &zone, work).await?.profile(work).await
    }

    /// The commonest `limit` values of a column that contain `search`.
    pub async fn values(
        &self,
        column: &ColumnPath,
        search: &str,
        limit: usize,
        zone: Option<&str>,
        work: &mut Work<'_>,
    ) -> Result<ValueList> {
        let view = containing(column, search, zone);
        let zone = Zone::named(zone)?;
        self.sorted_column(column, &view, &zone, work).await?.values(limit, work).await
    }

    async fn sorted_column<'z>(
        &self,
        path: &ColumnPath,
        view: &View,
        zone: &'z Zone,
        work: &mut Work<'_>,
    ) -> Result<Sorted<'z>> {
        let column = self.hidden.column(self.rows.columns(), path)?;
        let paths = std::slice::from_ref(path);
        let project = |batch: RecordBatch| {
            let part = self.hidden.batch(part_of(&batch, paths, 0..batch.num_rows())?, paths)?;
            // A copy, because one column can keep the memory of all the others alive.
            let empty = RecordBatch::new_empty(part.schema());
            arrow_select::concat::concat_batches(part.schema_ref(), [&empty, &part])
                .map_err(arrow_error)
        };
        let order = RowOrder {
            columns: std::slice::from_ref(&column),
            hidden: &HiddenFields::default(),
            keys: &[SortKey { column: ColumnPath::top(0), descending: false }],
        };
        match self.collect(view, project, &order, work).await? {
            Collected::Few(table) => Sorted::of(&table, &ColumnPath::top(0), zone, work).await,
            Collected::Many(rows) => Ok(Sorted::spilled(rows, column, zone)),
        }
    }

    /// What `project` makes of the rows that pass the filters and search of `view`, in `order`.
    async fn collect(
        &self,
        view: &View,
        project: impl Fn(RecordBatch) -> Result<RecordBatch>,
        order: &RowOrder<'_>,
        work: &mut Work<'_>,
    ) -> Result<Collected> {
        let zone = Zone::named(view.zone.as_deref())?;
        let sample = RecordBatch::new_empty(self.rows.schema().clone());
        let mut filter = RowFilter::new(view, self.rows.columns(), &self.hidden, &sample, &zone)?;
        let total = self.rows.progress().known_rows as usize;
        if filter.needs_equal_values() {
            let mut batches = pin!(self.rows.stream(0));
            while let Some(batch) = batches.try_next().await? {
                filter.find_equal_values(&batch, work, total).await?;
            }
            filter.include_equal_values();
        }

        let stage = if order.keys.is_empty() { WorkStage::Filtering } else { WorkStage::Reading };
        let mut parts = Parts::new(self, order);
        let mut batches = pin!(self.rows.stream(0));
        let mut done = 0;
        while let Some(mut batch) = batches.try_next().await? {
            let rows = batch.num_rows();
            let step = &mut work.at(stage, done as u64, total as u64);
            step.pause(stage, 0, None).await;
            if view.narrows() {
                let keep = BooleanArray::from(filter.passing(&batch, step, done..total).await?);
                batch = filter_record_batch(&batch, &keep).map_err(arrow_error)?;
            }
            if batch.num_rows() > 0 {
                parts.push(project(batch)?, step).await?;
            }
            done += rows;
        }
        if parts.runs.is_empty() {
            return Ok(Collected::Few(parts.take_table()?));
        }
        parts.put_aside(&mut work.at(stage, done as u64, total as u64)).await?;
        Ok(Collected::Many(order.merge(parts.runs, self.spill, work).await?))
    }
}

/// Gathers rows, and puts them aside a part at a time.
struct Parts<'a> {
    scan: &'a Scan<'a>,
    order: &'a RowOrder<'a>,
    columns: Rc<[Column]>,
    batches: Vec<RecordBatch>,
    bytes: usize,
    /// Each is sorted. Without an order there is only one.
    runs: Vec<Spilled>,
}

impl<'a> Parts<'a> {
    fn new(scan: &'a Scan<'a>, order: &'a RowOrder<'a>) -> Self {
        let columns = order.columns.into();
        Self { scan, order, columns, batches: Vec::new(), bytes: 0, runs: Vec::new() }
    }

    async fn push(&mut self, batch: RecordBatch, work: &mut Work<'_>) -> Result<()> {
        self.bytes += memory_of(&batch) + SORT_BYTES_PER_ROW * batch.num_rows();
        self.batches.push(batch);
        if self.bytes >= self.scan.part_bytes {
            self.put_aside(work).await?;
        }
        Ok(())
    }

    fn take_table(&mut self) -> Result<Table> {
        self.bytes = 0;
        let table = Table::of_copies(self.columns.clone(), std::mem::take(&mut self.batches))?;
        Ok(table.without(self.order.hidden.clone()))
    }

    async fn put_aside(&mut self, work: &mut Work<'_>) -> Result<()> {
        if self.batches.is_empty() {
            return Ok(());
        }
        let table = self.take_table()?;
        let (table, run) = if self.order.keys.is_empty() {
            // Gathering the rows in their own order joins the small batches that a filter leaves.
            let own_order = (0..table.row_count() as u32).collect();
            (table.with_order(Some(own_order)), self.runs.pop())
        } else {
            (table.sorted(self.order.keys, work).await?, None)
        };
        let mut run = run.unwrap_or_else(|| Spilled::new(self.scan.spill));
        let paths: Vec<_> = (0..self.columns.len()).map(ColumnPath::top).collect();
        for batch in table.batches(0..u64::MAX, &paths) {
            run.push(&batch?).await?;
            work.pause(WorkStage::Writing, 0, None).await;
        }
        self.runs.push(run);
        Ok(())
    }
}
