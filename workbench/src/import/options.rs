//! The settings that a file is read by.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// What programs write for a value that is not there.
pub const NULL_MARKERS: [&str; 8] = ["NA", "N/A", "n/a", "#N/A", "NULL", "null", "\\N", "-"];

/// The user's corrections. What is absent is guessed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct FileOptions {
    /// What to take from a ZIP archive.
    pub member: Option<Member>,
    /// A label of the WHATWG Encoding Standard.
    pub encoding: Option<String>,
    /// An ASCII character.
    pub separator: Option<char>,
    /// What quotes mean.
    pub quoting: Option<Quoting>,
    /// Whether lines that start with `#` are left out.
    pub comments: Option<bool>,
    /// The name of a workbook's sheet.
    pub sheet: Option<String>,
    /// How a JSON object of objects makes a table.
    pub orientation: Option<Orientation>,
    /// How many lines come before the table.
    pub skip_lines: Option<u64>,
    /// Whether the table's first row names its columns.
    pub header: Option<bool>,
    /// Whether a text's row that has all its cells, and nothing in them, is a row of NULLs.
    pub keep_empty_rows: Option<bool>,
    /// Whether `1,234` is a little more than one.
    pub decimal_comma: Option<bool>,
    /// Whether `01/02/2024` is in February.
    pub day_first: Option<bool>,
    /// The words that stand for NULL, in place of [`NULL_MARKERS`].
    pub null_markers: Option<Vec<String>>,
    /// Whether they do so in text columns too.
    pub null_in_text: bool,
    /// Types by the columns' positions. A value that does not fit one makes its row bad.
    pub types: BTreeMap<u32, ColumnType>,
    /// The names of columns whose type is not guessed, since the table has them as text.
    pub text_columns: Vec<String>,
    /// Whether bad rows are left out and listed. Otherwise they fail the import.
    pub skip_bad_rows: bool,
}

/// What to take from a ZIP archive.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Member {
    /// The file at this path.
    Named(String),
    /// Every file, as one table.
    All,
}

/// What the quotes of a delimited text mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Quoting {
    /// They enclose a value, in which `""` is a quote.
    #[default]
    Doubled,
    /// They enclose a value, in which `\"` is a quote too.
    Backslash,
    /// They enclose a value only if they close on the same line.
    WithinLine,
    /// They are characters like any other.
    Literal,
}

/// What the members of a JSON object stand for, if they are all objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Orientation {
    /// Each is a column, with its values by row.
    Columns,
    /// Each is a row.
    Rows,
    /// Each is a value of the only row.
    Values,
}

/// What a column of a file without types can be read as.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum ColumnType {
    #[default]
    Text,
    Integer,
    Decimal,
    Float,
    Boolean,
    Date,
    Time,
    DateTime,
    Instant,
    Duration,
    /// JSON's arrays and objects, where they have one shape. Choosing it leaves the type to a guess.
    Nested,
}

impl ColumnType {
    /// Every type.
    pub const ALL: [Self; 11] = {
        use ColumnType::*;
        [Text, Integer, Decimal, Float, Boolean, Date, Time, DateTime, Instant, Duration, Nested]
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
            Self::Duration => "Duration",
            Self::Nested => "List or struct",
        }
    }
}

/// Each encoding that a text can be read in, by its standard name and its name on screen.
pub const ENCODINGS: &[(&str, &str)] = &[
    ("UTF-8", "UTF-8"),
    ("UTF-16LE", "UTF-16 LE"),
    ("UTF-16BE", "UTF-16 BE"),
    ("windows-1252", "Windows-1252 (Western)"),
    ("ISO-8859-15", "ISO-8859-15 (Western)"),
    ("macintosh", "Mac Roman (Western)"),
    ("windows-1250", "Windows-1250 (Central European)"),
    ("ISO-8859-2", "ISO-8859-2 (Central European)"),
    ("ISO-8859-16", "ISO-8859-16 (Romanian)"),
    ("ISO-8859-3", "ISO-8859-3 (South European)"),
    ("ISO-8859-10", "ISO-8859-10 (Nordic)"),
    ("ISO-8859-14", "ISO-8859-14 (Celtic)"),
    ("windows-1257", "Windows-1257 (Baltic)"),
    ("ISO-8859-4", "ISO-8859-4 (Baltic)"),
    ("ISO-8859-13", "ISO-8859-13 (Baltic)"),
    ("windows-1251", "Windows-1251 (Cyrillic)"),
    ("KOI8-R", "KOI8-R (Cyrillic)"),
    ("KOI8-U", "KOI8-U (Cyrillic)"),
    ("IBM866", "IBM866 (Cyrillic)"),
    ("ISO-8859-5", "ISO-8859-5 (Cyrillic)"),
    ("x-mac-cyrillic", "Mac Cyrillic"),
    ("windows-1253", "Windows-1253 (Greek)"),
    ("ISO-8859-7", "ISO-8859-7 (Greek)"),
    ("windows-1254", "Windows-1254 (Turkish)"),
    ("windows-1255", "Windows-1255 (Hebrew)"),
    ("ISO-8859-8", "ISO-8859-8 (Hebrew)"),
    ("ISO-8859-8-I", "ISO-8859-8-I (Hebrew)"),
    ("windows-1256", "Windows-1256 (Arabic)"),
    ("ISO-8859-6", "ISO-8859-6 (Arabic)"),
    ("windows-874", "Windows-874 (Thai)"),
    ("windows-1258", "Windows-1258 (Vietnamese)"),
    ("Shift_JIS", "Shift JIS (Japanese)"),
    ("EUC-JP", "EUC-JP (Japanese)"),
    ("ISO-2022-JP", "ISO-2022-JP (Japanese)"),
    ("GBK", "GBK (Simplified Chinese)"),
    ("gb18030", "GB18030 (Simplified Chinese)"),
    ("Big5", "Big5 (Traditional Chinese)"),
    ("EUC-KR", "EUC-KR (Korean)"),
];
