//! What is asked of a load, and what its preview shows. Nothing here holds Arrow.

use std::collections::BTreeMap;

use jobdeck_core::{
    Error, Millis, Result,
    connection::LOCAL,
    job::JobSpec,
    json::to_json,
    port::FileRef,
    sql::{self, Dialect},
};
use serde::{Deserialize, Serialize};

use crate::id::ResultId;

/// A job on the embedded database that makes a table.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Load {
    /// The table's name, in the main schema.
    pub table: String,
    /// Whether a table of that name may be replaced. It stays unless the load succeeds.
    #[serde(default)]
    pub replace: bool,
    /// Where the rows come from.
    pub source: LoadSource,
}

/// Where a load's rows come from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LoadSource {
    /// A file of the user's.
    File(FileRef, FileOptions),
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
            LoadSource::File(file, _) => format!("Import {} as {table}", file.name),
            LoadSource::Result(_) => format!("Keep a result as {table}"),
            LoadSource::Refresh(origin) => {
                format!("Refresh {table} from {}", name_of(&origin.connection))
            }
        }
    }
}

/// The user's corrections. What is absent is guessed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileOptions {
    /// A label of the WHATWG Encoding Standard.
    pub encoding: Option<String>,
    /// An ASCII character.
    pub separator: Option<char>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// How many lines come before the table.
    pub skip_lines: Option<u64>,
    /// Whether the table's first row names its columns.
    pub header: Option<bool>,
    /// Whether `1,234` is a little more than one.
    pub decimal_comma: Option<bool>,
    /// Whether `01/02/2024` is in February.
    pub day_first: Option<bool>,
    /// Types by the columns' positions. A value that does not fit one makes its row bad.
    pub types: BTreeMap<u32, ColumnType>,
    /// Whether bad rows are left out and listed. Otherwise they fail the import.
    pub skip_bad_rows: bool,
}

/// What a column of a file without types can be read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ColumnType {
    Text,
    Integer,
    Decimal,
    Float,
    Boolean,
    Date,
    Time,
    DateTime,
    Instant,
}

impl ColumnType {
    /// Every type.
    pub const ALL: [Self; 9] = {
        use ColumnType::*;
        [Text, Integer, Decimal, Float, Boolean, Date, Time, DateTime, Instant]
    };

    /// Its name on screen.
    pub fn label(self) -> &'static str {
        match self {
            Self::Text => "Text",
            Self::Integer => "Integer",
            Self::Decimal => "Decimal",
            Self::Float => "Floating point",
            Self::Boolean => "Boolean",
            Self::Date => "Date",
            Self::Time => "Time",
            Self::DateTime => "Date and time",
            Self::Instant => "Time with zone",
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
}

/// A value that can be read in two ways, in a file that does not tell which.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Question {
    pub about: Ambiguity,
    pub column: String,
    pub line: u64,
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

/// Refuses a file that is empty, or larger than can be imported.
pub fn check_size(file: &FileRef) -> Result<()> {
    check_limit(file, 1024, "a file")?;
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
    let stem = title.rsplit_once('.').map_or(title, |(stem, _)| stem).to_lowercase();
    let words = stem.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    match words.collect::<Vec<_>>().join("_") {
        name if name.starts_with(char::is_alphabetic) => name,
        name if name.is_empty() => "data".into(),
        name => format!("data_{name}"),
    }
}
