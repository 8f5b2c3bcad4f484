//! Calls that prepare and start a [`Load`].

use jobdeck_core::port::FileRef;

use crate::{
    id::ResultId,
    import::{FileOptions, Load, Preview},
    record::JobRecord,
};

calls! {
    /// What importing the files as one table with these options would give.
    PreviewFiles { files: Vec<FileRef>, options: FileOptions } -> Preview;

    /// The columns that keeping the result would give. The preview has no rows.
    PreviewKeep { result: ResultId } -> Preview;

    /// Starts a load as a job on Local, as [`Run`](super::Run) does.
    RunLoad { load: Load } -> JobRecord;

    /// The names that are taken in the schema that loads write to, in lower case.
    ListLocalTables {} -> Vec<String>;
}
