//! Jobs that make a table on Local, from a file or a result.

use std::rc::Rc;

use jobdeck_core::{
    Result,
    connection::LOCAL,
    engine::{NewTable, RowProducer},
    job::{JobKind, JobSpec},
};

use super::{Jobs, kept_rows::ResultRows, refresh::RefreshedRows};
use crate::{
    import::{FileRows, Load, LoadSource, Preview},
    protocol::{PreviewFiles, PreviewKeep, RunLoad},
    record::JobRecord,
};

impl Jobs {
    pub(crate) async fn run_load(self: &Rc<Self>, call: RunLoad) -> Result<JobRecord> {
        let title = call.load.title(|id| self.connections.name(id));
        let spec = JobSpec { kind: JobKind::Load, title, ..JobSpec::default() };
        let record = JobRecord { load: Some(call.load), ..self.new_record(LOCAL, spec)? };
        Ok(self.begin(record).await)
    }

    pub(crate) async fn preview_keep(self: &Rc<Self>, call: PreviewKeep) -> Result<Preview> {
        let rows = self.open_result(&call.result).await?.rows_to_keep()?;
        let mut preview = Preview::default();
        preview.describe(rows.columns(), true);
        if self.lacks_time_zones_for(&preview).await? {
            preview = Preview::default();
            preview.describe(rows.columns(), false);
        }
        preview.notes.extend(rows.progress().truncation);
        Ok(preview)
    }

    pub(crate) async fn preview_files(self: &Rc<Self>, call: PreviewFiles) -> Result<Preview> {
        let readers = self.context.host.file_readers.clone();
        let rows = FileRows { readers, files: call.files, options: call.options };
        let preview = rows.preview(true).await?;
        if self.lacks_time_zones_for(&preview).await? {
            return rows.preview(false).await;
        }
        Ok(preview)
    }

    /// It waits for DuckDB's start only where the answer matters.
    async fn lacks_time_zones_for(&self, preview: &Preview) -> Result<bool> {
        Ok(preview.needs_time_zones()
            && !self.connections.client(LOCAL)?.storage()?.has_time_zones().await?)
    }

    pub(super) fn new_table(self: &Rc<Self>, load: Load) -> NewTable {
        let jobs = self.clone();
        let rows: Box<dyn RowProducer> = match load.source {
            LoadSource::Files(files, options) => Box::new(FileRows {
                readers: self.context.host.file_readers.clone(),
                files,
                options,
            }),
            LoadSource::Result(id) => Box::new(ResultRows { jobs, id }),
            LoadSource::Refresh(origin) => {
                Box::new(RefreshedRows { jobs, table: load.table.clone(), origin: *origin })
            }
        };
        NewTable { name: load.table, if_exists: load.if_exists, rows }
    }
}
