//! What is asked of a load, and what its preview shows. Nothing here holds Arrow.

use jobdeck_core::{
    Error, Millis, Result,
    connection::LOCAL,
    engine::IfExists,
    job::JobSpec,
    json::to_json,
    port::FileRef,
    sql::{self, Dialect},
};
use serde::{Deserialize, Serialize};

use super::{ColumnType, FileOptions};
use crate::id::ResultId;

/// The most that a file may have, unpacked.
pub(super) const MAX_FILE_MIB: u64 = 1024;

/// A job on the embedded database that makes a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Load {
    /// The table's name, in the main schema.
    pub table: String,
    /// What becomes of a table of that name. It stays as it is unless the load succeeds.
    #[serde(default)]
    pub if_exists: IfExists,
    /// Where the rows come from.
    pub source: LoadSource,
}

/// Where a load's rows come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoadSource {
    /// Files of the user's, whose columns are matched by name.
    Files(Vec<FileRef>, FileOptions),
    /// Any result.
    Result(ResultId),
    /// The result of running a kept table's query again.
    Refresh(Box<Origin>),
}

/// Where a kept table came from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The id of the connection.
    pub connection: String,
    /// The query.
    pub spec: JobSpec,
    /// When the query was submitted.
    pub at: Millis,
    /// Says that the rows were not all of the query's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub truncation: Option<String>,
}

#[derive(Serialize, Deserialize)]
struct Comment {
    kept_from: Origin,
}

impl Origin {
    /// It is stored as the table's comment, and so follows the table when that is renamed or goes.
    pub(crate) fn into_comment(self) -> String {
        to_json(&Comment { kept_from: self })
    }

    /// Refuses a query that could not mean now what it meant then.
    pub fn check_refreshable(&self) -> Result<()> {
        const WHY: &str = "This table cannot be refreshed: its query ran inside a transaction, and saw \
                           changes that may never have been saved. Run the query outside one, and keep \
                           its result.";
        self.spec.state.transaction.as_ref().map_or(Ok(()), |_| Err(Error::Invalid(WHY.into())))
    }

    /// Whether its query names the Local `table` that it is kept as, so that each refresh works on
    /// the rows of the one before.
    pub fn reads(&self, table: &str) -> bool {
        self.connection == LOCAL && sql::count_mentions(&self.spec.sql, table, Dialect::DuckDb) > 0
    }

    /// The origin that a table's comment holds, if it is one.
    pub fn from_comment(comment: &str) -> Option<Self> {
        serde_json::from_str(comment).ok().map(|comment: Comment| comment.kept_from)
    }
}

impl Load {
    /// What it does, in a few words. `name_of` gives a connection's name by its id.
    pub fn title(&self, name_of: impl Fn(&str) -> String) -> String {
        let table = &self.table;
        match &self.source {
            LoadSource::Files(files, _) if self.if_exists == IfExists::Append => {
                format!("Append {} to {table}", files_title(files))
            }
            LoadSource::Files(files, _) => format!("Import {} as {table}", files_title(files)),
            LoadSource::Result(_) => format!("Keep a result as {table}"),
            LoadSource::Refresh(origin) => {
                format!("Refresh {table} from {}", name_of(&origin.connection))
            }
        }
    }
}

/// The table that a load would make, as far as its first rows tell.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Preview {
    /// The file's format, as it is called on screen.
    pub format: String,
    /// Each option that applies to the file, as given or guessed.
    pub options: FileOptions,
    /// The files of an archive that holds several.
    pub members: Vec<String>,
    /// The sheets of a workbook.
    pub sheets: Vec<String>,
    /// The columns.
    pub columns: Vec<PreviewColumn>,
    /// The first rows as text, with long values cut.
    pub rows: Vec<Vec<Option<String>>>,
    /// What is done to the data that the user would not take for granted.
    pub notes: Vec<String>,
    /// What must be answered before the import.
    pub questions: Vec<Question>,
    /// The first rows that cannot be imported as they are.
    pub bad_rows: Option<String>,
    /// Why nothing can be read with these options.
    pub error: Option<Error>,
}

/// One column of a [`Preview`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PreviewColumn {
    /// Its name in the table.
    pub name: String,
    /// Its type in DuckDB.
    pub sql_type: String,
    /// What it is read as, where that can be chosen.
    pub read_as: Option<ColumnType>,
    /// Its values are numbers.
    pub is_number: bool,
    /// It has JSON arrays or objects, so that it can be read as [`ColumnType::Nested`].
    pub has_json: bool,
}

/// A value that can be read in two ways, in a file that does not tell which.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Question {
    pub about: Ambiguity,
    pub column: String,
    /// With its file, if there are several.
    pub line: String,
    pub value: String,
}

/// Which option answers a [`Question`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Ambiguity {
    DayFirst,
    DecimalComma,
}

impl Question {
    /// The question in words.
    pub fn text(&self) -> String {
        self.ambiguity_text()
            + match self.about {
                Ambiguity::DayFirst => ". Choose the date order.",
                Ambiguity::DecimalComma => ". Choose the decimal mark.",
            }
    }

    pub(super) fn ambiguity_text(&self) -> String {
        let Self { column, line, value, .. } = self;
        let readings = match self.about {
            Ambiguity::DayFirst => "the day or the month first",
            Ambiguity::DecimalComma => "decimals or thousands",
        };
        format!("“{value}” in {column} (line {line}) may have {readings}")
    }
}

/// The name of a lone file, or else how many there are.
pub fn files_title(files: &[FileRef]) -> String {
    match files {
        [file] => file.name.clone(),
        _ => format!("{} files", files.len()),
    }
}

/// Whether one of many files may hold rows, unlike those that Spark and macOS put beside them.
pub fn is_data_file(path: &str, size: u64) -> bool {
    const MARKERS: [&str; 6] =
        [".", "_SUCCESS", "_metadata", "_common_metadata", "_committed_", "_started_"];
    let name = path.rsplit('/').next().unwrap_or_default();
    size > 0 && !MARKERS.iter().any(|marker| name.starts_with(marker))
}

/// Refuses a file that is empty, or larger than can be imported.
pub fn check_size(file: &FileRef) -> Result<()> {
    check_limit(file, MAX_FILE_MIB, "a file")?;
    match file.size {
        0 => Err(Error::Invalid(format!("{} is empty.", file.name))),
        _ => Ok(()),
    }
}

pub(super) fn check_limit(file: &FileRef, mebibytes: u64, what: &str) -> Result<()> {
    if file.size <= mebibytes << 20 {
        return Ok(());
    }
    let name = &file.name;
    let size = file.size.div_ceil(1 << 20);
    Err(Error::Invalid(format!(
        "{name} is too large: it has {size} MiB, and the limit for {what} is {mebibytes} MiB."
    )))
}

/// A table name that needs no quotes, from a file's name or a title.
pub fn suggest_name(title: &str) -> String {
    let packed = [".gz", ".zst", ".zip"].iter().find_map(|ending| title.strip_suffix(ending));
    let title = packed.unwrap_or(title);
    let stem = title.rsplit_once('.').map_or(title, |(stem, _)| stem).to_lowercase();
    let words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join("_") {
        name if name.starts_with(char::is_alphabetic) => name,
        name if name.is_empty() => "data".into(),
        name => format!("data_{name}"),
    }
}

/// What the names of `files` start with, if they look like those of one table's parts.
pub fn shared_name(files: &[FileRef]) -> Option<String> {
    let names: Vec<_> = files.iter().map(|file| suggest_name(&file.name)).collect();
    let first = names.first()?;
    let is_shared = |end: &usize| names.iter().all(|name| name.starts_with(&first[..*end]));
    let is_word_end = |c: char| c == '_' || c.is_ascii_digit();
    let ends = first.match_indices(is_word_end).map(|(at, _)| at).chain([first.len()]);
    let shared = &first[..ends.take_while(is_shared).last()?];
    Some(shared.trim_end_matches(is_word_end).into())
}
