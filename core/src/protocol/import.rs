//! Calls that prepare a [`Load`](crate::import::Load), which then runs as any job does.

use crate::{
    import::{FileOptions, Preview},
    job::JobKey,
    port::FileRef,
};

calls! {
    /// What importing the file with these options would give.
    PreviewFile { file: FileRef, options: FileOptions } -> Preview;

    /// The columns that keeping the job's result would give. The preview has no rows.
    PreviewKeep { job: JobKey } -> Preview;

    /// The names that are taken in the schema that loads write to, in lower case.
    ListLocalTables {} -> Vec<String>;
}
