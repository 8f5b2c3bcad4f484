//! The stored form of a result. See "Stored formats" in the docs.
//!
//! Rows are in blocks, each a whole Arrow IPC stream of one batch. A file is some blocks end to
//! end, and never changes. It is written before the manifest that names it, and a block counts only
//! if it matches the manifest's checksum. So a crash can lose rows, but cannot change them.

use std::collections::BTreeMap;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::{reader::StreamDecoder, writer::StreamWriter};
use jobdeck_core::{Error, Millis, Result, result::Column, sql::Dialect};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash3_64;

use crate::{host::Collection, id::JobKey, store::Record};

/// Follows the name of a result's folder in the names of its scratch folders.
pub(super) const SCRATCH: &str = ".scratch.";

/// What lists and the budget need to know of a stored result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Summary {
    pub job: JobKey,
    /// The id that its connection had.
    pub connection: String,
    pub title: String,
    /// The folder of its files. A result that is stored anew has another.
    pub folder: String,
    pub produced_at: Millis,
    pub used_at: Millis,
    pub is_pinned: bool,
    /// The size of its files and its manifest.
    pub bytes: u64,
    pub rows: u64,
    pub is_whole: bool,
    /// Rises with each change to its manifest.
    pub revision: u32,
}

impl Record for Summary {
    const COLLECTION: Collection = Collection::ResultSummaries;
}

/// What a stored result is, and where its rows are. Its version is that of the files too.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Manifest {
    pub columns: Vec<Column>,
    pub dialect: Dialect,
    /// The count of the query's rows, stored or not, once that is known.
    pub total_rows: Option<u64>,
    /// Says that the engine cut the result short.
    pub truncation: Option<String>,
    /// Says why the rows ended before the query's did.
    pub early_end: Option<String>,
    /// The rows in each block but the first and last, where the engine gives rows by range.
    pub window_rows: Option<u64>,
    /// The size of each file, by its number.
    pub files: Vec<u64>,
    /// By their first row.
    pub blocks: BTreeMap<u64, Block>,
}

impl Record for Manifest {
    const COLLECTION: Collection = Collection::ResultManifests;
}

impl Manifest {
    pub(super) fn rows(&self) -> u64 {
        self.blocks.values().map(|block| block.rows).sum()
    }

    /// How many rows there are before the first that is missing.
    pub(super) fn leading_rows(&self) -> u64 {
        let mut end = 0;
        while let Some(block) = self.blocks.get(&end).filter(|block| block.rows > 0) {
            end += block.rows;
        }
        end
    }

    pub(super) fn is_whole(&self) -> bool {
        self.blocks.contains_key(&0) && self.total_rows == Some(self.leading_rows())
    }
}

/// The budget that the user has chosen.
#[derive(Serialize, Deserialize)]
pub(super) struct ChosenBudget {
    pub bytes: u64,
}

impl Record for ChosenBudget {
    const COLLECTION: Collection = Collection::ResultSettings;
}

/// Where one window of rows is.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Block {
    pub rows: u64,
    pub file: u32,
    pub offset: u64,
    pub length: u64,
    /// XXH3 of its bytes.
    pub checksum: u64,
}

impl Block {
    /// Appends `batch` to the `bytes` of the file with this number.
    pub(super) fn write(batch: &RecordBatch, file: u32, bytes: &mut Vec<u8>) -> Result<Self> {
        let offset = bytes.len();
        let mut write = || {
            let mut writer = StreamWriter::try_new(&mut *bytes, batch.schema_ref())?;
            writer.write(batch)?;
            writer.finish()
        };
        write().map_err(|error| Error::Invalid(format!("They cannot be encoded: {error}.")))?;
        Ok(Self {
            rows: batch.num_rows() as u64,
            file,
            offset: offset as u64,
            length: (bytes.len() - offset) as u64,
            checksum: XxHash3_64::oneshot(&bytes[offset..]),
        })
    }

    /// Its rows, if `bytes` are those that were written.
    pub(super) fn read(&self, bytes: Vec<u8>) -> Option<RecordBatch> {
        if bytes.len() as u64 != self.length || XxHash3_64::oneshot(&bytes) != self.checksum {
            return None;
        }
        let batch = StreamDecoder::new().decode(&mut Buffer::from(bytes)).ok()??;
        (batch.num_rows() as u64 == self.rows).then_some(batch)
    }
}
