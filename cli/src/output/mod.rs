//! Where rows go, and in which format.

mod destination;
mod listing;
mod table;

use std::{ffi::OsStr, path::Path, time::Duration};

use arrow_array::RecordBatch;
use futures::{StreamExt, stream};
use jobdeck_core::{
    display::{count, counted},
    result::{ExportFormat, Results, Work, export},
};

use self::destination::Destination;
pub use self::{
    destination::print,
    listing::{Cell, Listing},
};
use crate::{
    args::{Format, OutputArgs, RowArgs},
    context::Context,
    failure::{Exit, Failure, Result},
    reading::Reader,
};

pub struct Output<'a> {
    context: &'a Context,
    /// `None` is a table for people to read.
    format: Option<ExportFormat>,
    destination: Destination,
    allows_truncation: bool,
    has_rows: bool,
}

impl<'a> Output<'a> {
    /// Fails now, and not after a long job, if the rows could not be written. Signals must be
    /// caught by then, or one would leave a temporary file behind.
    pub fn open(context: &'a Context, args: &OutputArgs) -> Result<Self> {
        let path = args.output.as_deref().filter(|path| *path != Path::new("-"));
        if let Some(path) = path.filter(|path| extension_of(path) == "sql") {
            let message = format!("{} names a query, which rows would replace.", path.display());
            return Err(Failure::usage(message).note("Give -o the name of another file."));
        }
        let named = match (args.format, path) {
            (None, Some(path)) => Some(Some(format_of(path)?)),
            (format, _) => format.map(export_format),
        };
        let destination = path.map_or_else(|| Ok(Destination::stdout()), Destination::file)?;
        let usual = (!destination.is_terminal()).then_some(ExportFormat::ExactCsv);
        let format = named.unwrap_or(usual);
        if let Some(binary @ (ExportFormat::Parquet | ExportFormat::Excel)) = format
            && destination.is_terminal()
        {
            let message = format!("{} cannot be shown on a terminal.", binary.title());
            return Err(Failure::usage(message).note("Name a file with -o."));
        }
        Ok(Self { context, format, destination, allows_truncation: false, has_rows: false })
    }

    pub fn for_rows(context: &'a Context, args: &RowArgs) -> Result<Self> {
        Ok(Self { allows_truncation: args.allow_truncated, ..Self::open(context, &args.output)? })
    }

    pub fn is_for_people(&self) -> bool {
        self.format.is_none()
    }

    pub fn is_stdout(&self) -> bool {
        self.destination.path().is_none()
    }

    /// The columns of the terminal that it goes to, if it does.
    pub fn width(&self) -> Option<usize> {
        self.destination.width()
    }

    /// Writes all that there is to write.
    pub async fn write_only(mut self, results: &Results) -> Result {
        self.context.interrupt.unless_stopped(self.read(results)).await??;
        self.finish()
    }

    pub async fn write_listing(self, listing: Listing) -> Result {
        let results = listing.into_results(self.is_for_people())?;
        self.write_only(&results).await
    }

    /// Writes lines for people to read.
    pub async fn write_text(&mut self, text: &str) -> Result {
        self.context.terminal.clear_progress();
        self.has_rows = true;
        let written = self.context.interrupt.unless_stopped(self.destination.write_text(text));
        written.await?.map_err(|error| self.destination.explain(error))
    }

    /// Makes the file appear. Dropping the output instead leaves none.
    pub fn finish(self) -> Result {
        match self.destination.path() {
            Some(path) if !self.has_rows => {
                let text = format!("The job gave no table, so {} was not written.", path.display());
                self.context.terminal.warn(&text);
                Ok(())
            }
            _ => self.destination.commit(),
        }
    }

    fn check_whole(&self, results: &Results) -> Result {
        match results.progress().truncation {
            Some(why) if !self.allows_truncation => Err(Failure::new(Exit::Failed, why)
                .note("Add --allow-truncated to accept the rows that there are.")),
            _ => Ok(()),
        }
    }

    async fn export(&self, format: ExportFormat, results: &Results) -> jobdeck_core::Result<()> {
        let Context { terminal, platform, .. } = self.context;
        let shows_progress = self.destination.is_regular_file();
        let mut last_pause = platform.clock.now();
        let work = &mut Work::new(|_, done, total| {
            // Rows that are at hand never make it wait, and a stop is noticed only in a wait.
            if platform.clock.now() - last_pause < 50 {
                return Box::pin(async {});
            }
            last_pause = platform.clock.now();
            if shows_progress {
                terminal.show_progress(&match total {
                    Some(total) => format!("Writing: {} of {}", count(done), counted(total, "row")),
                    None => format!("Writing: {}", counted(done, "row")),
                });
            }
            platform.clock.sleep(Duration::ZERO)
        });
        // A result without rows has no batch to give the columns' Arrow types.
        let typed = stream::iter([Ok(RecordBatch::new_empty(results.schema().clone()))]);
        let (batches, total) = (typed.chain(results.stream(0)), results.progress().total_rows);
        let exported = export(format, results.columns(), batches, total, &self.destination, work);
        for note in exported.await?.notes {
            terminal.warn(&note);
        }
        Ok(())
    }
}

impl Reader for Output<'_> {
    fn takes_receipts(&self) -> bool {
        self.is_for_people() && self.is_stdout()
    }

    fn takes_all(&self) -> bool {
        self.is_for_people()
    }

    async fn read(&mut self, results: &Results) -> Result {
        self.check_whole(results)?;
        if !self.destination.is_regular_file() {
            self.context.terminal.clear_progress();
        }
        let written = match self.format {
            Some(format) => self.export(format, results).await,
            None => table::write(results, &self.destination, self.has_rows).await,
        };
        written.map_err(|error| self.destination.explain(error))?;
        self.has_rows = true;
        if let Some(why) = results.progress().truncation {
            self.context.terminal.warn(&why);
        }
        Ok(())
    }
}

fn export_format(format: Format) -> Option<ExportFormat> {
    match format {
        Format::Table => None,
        Format::Csv => Some(ExportFormat::ExactCsv),
        Format::SpreadsheetCsv => Some(ExportFormat::SpreadsheetCsv),
        Format::Jsonl => Some(ExportFormat::JsonLines),
        Format::Parquet => Some(ExportFormat::Parquet),
        Format::Xlsx => Some(ExportFormat::Excel),
    }
}

fn extension_of(path: &Path) -> String {
    path.extension().and_then(OsStr::to_str).unwrap_or_default().to_lowercase()
}

fn format_of(path: &Path) -> Result<ExportFormat> {
    let extension = extension_of(path);
    let extension = if extension == "ndjson" { "jsonl" } else { &extension };
    let mut exact = ExportFormat::ALL.into_iter().filter(|it| *it != ExportFormat::SpreadsheetCsv);
    exact.find(|format| format.extension() == extension).ok_or_else(|| {
        Failure::usage(format!("The name {} does not tell a format.", path.display()))
            .note("End it in .csv, .jsonl, .parquet or .xlsx, or add --format.")
    })
}
