//! The families of SQL syntax, and a table of everything in which they differ.
//!
//! Other code asks the table and never compares dialects. No field has a default, so a new dialect
//! does not compile until it has stated each fact.

use serde::{Deserialize, Serialize};

use super::{
    Path,
    reserved::{self, Reserved},
};

/// A family of SQL syntax.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dialect {
    /// Dremio's: double-quoted names, doubled quotes and `//` comments.
    Dremio,
    /// BigQuery's: backticks, backslash escapes, triple quotes and `#` comments.
    GoogleSql,
    /// DuckDB's: like Trino's, with dollar quotes, `E''` strings and nested comments.
    DuckDb,
    /// Trino's, the closest to standard SQL: double-quoted names and doubled quotes.
    Trino,
}

impl Dialect {
    /// Every dialect.
    pub const ALL: [Self; 4] = [Self::Dremio, Self::GoogleSql, Self::DuckDb, Self::Trino];

    pub(crate) fn syntax(self) -> &'static Syntax {
        match self {
            Self::Dremio => &DREMIO,
            Self::GoogleSql => &GOOGLE_SQL,
            Self::DuckDb => &DUCKDB,
            Self::Trino => &TRINO,
        }
    }

    /// The containers that a name can start from in `context`, in the order in which the engine
    /// tries them.
    pub fn search_path(self, context: &[String]) -> Vec<Path> {
        let is_searched = |depth: &usize| match self.syntax().name_lookup {
            NameLookup::EveryLevel => true,
            NameLookup::ContextThenRoot => *depth == context.len() || *depth == 0,
        };
        (0..=context.len()).rev().filter(is_searched).map(|depth| context[..depth].into()).collect()
    }
}

/// One dialect's row of the table.
pub(crate) struct Syntax {
    pub name_quote: char,
    pub escaping: Escaping,
    /// One pair of quotes can hold a whole dotted path.
    pub quotes_whole_paths: bool,
    /// A table's name can have dashes without quotes: `my-project.sales.orders`.
    pub dashed_table_names: bool,
    /// `$tag$…$tag$`.
    pub dollar_strings: bool,
    /// `E'…'`, in which a backslash escapes.
    pub escape_strings: bool,
    /// `#` starts a comment, as `--` does everywhere.
    pub hash_comments: bool,
    /// `//` starts a comment.
    pub slash_comments: bool,
    pub nested_comments: bool,
    /// `BEGIN … END` and its like, inside which a semicolon does not end the statement.
    pub procedural_blocks: bool,
    pub name_lookup: NameLookup,
    pub reserved: &'static Reserved,
    /// Beyond those of every dialect, separated by spaces.
    pub keywords: &'static str,
    /// Lists of type names, each separated by spaces.
    pub types: &'static [&'static str],
    /// Beyond those of every dialect, separated by spaces.
    pub functions: &'static str,
    /// Within a row, `IN` takes NULL for a value like any other.
    pub row_in_matches_null: bool,
    /// A subquery's alias can name its columns: `AS t (a, b)`.
    pub column_aliases: bool,
    /// What stands before and after the number in the name of a column that a query leaves unnamed.
    /// An outer query cannot rely on such a name.
    pub generated_name: Option<[&'static str; 2]>,
    /// The type to cast a value to for its text.
    pub text_type: &'static str,
    /// The function that gives a JSON value's text, where a cast does not.
    pub json_text_function: Option<&'static str>,
    pub literals: LiteralSyntax,
}

/// How a quote is written inside a string or a quoted name.
#[derive(Clone, Copy)]
pub(crate) enum Escaping {
    /// Twice. Nothing else can be escaped.
    Doubled,
    /// After a backslash, as control characters are too. Strings can also be in double or triple
    /// quotes, and have the prefixes `r` and `b`.
    Backslash,
}

/// Where a name that is not fully qualified is looked for.
#[derive(Clone, Copy)]
pub(crate) enum NameLookup {
    /// In the context and in each container above it.
    EveryLevel,
    ContextThenRoot,
}

/// How values are written.
pub(crate) struct LiteralSyntax {
    /// What comes before `[1, 2]`.
    pub array_prefix: &'static str,
    /// What comes before `(1, 'a')`.
    pub row_prefix: &'static str,
    /// `1.5` is a float, so a decimal needs `NUMERIC` or `BIGNUMERIC` before it.
    pub bare_fraction_is_float: bool,
    pub bytes: BytesLiteral,
    /// The type of a date and time without a zone.
    pub datetime_type: &'static str,
    /// The type of a point in time.
    pub instant_type: &'static str,
    /// What a `TIMESTAMP` parameter's text needs at its end to be read as UTC.
    pub utc_suffix: &'static str,
    /// `TIMESTAMP_NS` and its like are types of their own.
    pub timestamp_unit_types: bool,
    /// Years before 1 are counted as in ISO 8601, and not written with `(BC)`.
    pub iso_years: bool,
    pub interval: IntervalLiteral,
    /// `JSON '…'`.
    pub typed_json: bool,
    /// A string must be cast to compare with a UUID, an enum or the like.
    pub casts_other_types: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum BytesLiteral {
    /// `X'6869'`.
    Hex,
    /// `FROM_BASE64('aGk=')`.
    Base64,
}

#[derive(Clone, Copy)]
pub(crate) enum IntervalLiteral {
    /// Months, days and time in one string, with `suffix` after it.
    Mixed { suffix: &'static str },
    /// Either `YEAR TO MONTH` or `DAY TO SECOND`, with `precision` after the first field.
    Split { precision: &'static str },
}

const COMMON_TYPES: &str = "array bigint boolean date decimal int integer interval json numeric \
    smallint time timestamp tinyint";
const STANDARD_TYPES: &str = "char double map real varbinary varchar";

static DREMIO: Syntax = Syntax {
    name_quote: '"',
    escaping: Escaping::Doubled,
    quotes_whole_paths: false,
    dashed_table_names: false,
    dollar_strings: false,
    escape_strings: false,
    hash_comments: false,
    slash_comments: true,
    nested_comments: false,
    procedural_blocks: false,
    name_lookup: NameLookup::ContextThenRoot,
    reserved: &reserved::DREMIO_AND_TRINO,
    keywords: "at branch copy optimize refresh snapshot use vacuum",
    types: &[COMMON_TYPES, STANDARD_TYPES, "float list struct"],
    functions: "convert_from date_add date_diff flatten listagg median regexp_like split_part \
        to_char to_date to_timestamp",
    row_in_matches_null: false,
    column_aliases: true,
    generated_name: Some(["EXPR$", ""]),
    text_type: "VARCHAR",
    json_text_function: None,
    literals: LiteralSyntax {
        array_prefix: "ARRAY",
        row_prefix: "ROW",
        bare_fraction_is_float: false,
        bytes: BytesLiteral::Hex,
        datetime_type: "TIMESTAMP",
        instant_type: "TIMESTAMP",
        utc_suffix: "",
        timestamp_unit_types: false,
        iso_years: false,
        // Without a precision, the first field can have only two digits.
        interval: IntervalLiteral::Split { precision: "(9)" },
        typed_json: false,
        casts_other_types: false,
    },
};

static GOOGLE_SQL: Syntax = Syntax {
    name_quote: '`',
    escaping: Escaping::Backslash,
    quotes_whole_paths: true,
    dashed_table_names: true,
    dollar_strings: false,
    escape_strings: false,
    hash_comments: true,
    slash_comments: false,
    nested_comments: false,
    procedural_blocks: true,
    name_lookup: NameLookup::EveryLevel,
    reserved: &reserved::GOOGLE_SQL,
    keywords: "assert break cluster continue do exception execute export immediate load loop \
        options procedure raise repeat return until while",
    types: &[COMMON_TYPES, "bignumeric bool bytes datetime float64 geography int64 string struct"],
    functions: "any_value approx_count_distinct array_length countif date_add date_diff date_sub \
        format_date generate_array ifnull json_query json_value parse_date regexp_contains \
        safe_cast safe_divide split string_agg timestamp_diff timestamp_sub timestamp_trunc",
    row_in_matches_null: false,
    column_aliases: false,
    generated_name: Some(["f", "_"]),
    text_type: "STRING",
    json_text_function: Some("TO_JSON_STRING"),
    literals: LiteralSyntax {
        array_prefix: "",
        row_prefix: "STRUCT",
        bare_fraction_is_float: true,
        bytes: BytesLiteral::Base64,
        datetime_type: "DATETIME",
        instant_type: "TIMESTAMP",
        utc_suffix: "",
        timestamp_unit_types: false,
        iso_years: false,
        interval: IntervalLiteral::Mixed { suffix: " YEAR TO SECOND" },
        typed_json: true,
        casts_other_types: false,
    },
};

static DUCKDB: Syntax = Syntax {
    name_quote: '"',
    escaping: Escaping::Doubled,
    quotes_whole_paths: false,
    dashed_table_names: false,
    dollar_strings: true,
    escape_strings: true,
    hash_comments: false,
    slash_comments: false,
    nested_comments: true,
    procedural_blocks: false,
    name_lookup: NameLookup::EveryLevel,
    reserved: &reserved::DUCKDB,
    keywords: "anti asof attach checkpoint copy exclude macro positional pragma returning sample \
        semi sequence summarize use",
    types: &[
        COMMON_TYPES,
        STANDARD_TYPES,
        "blob enum float hugeint struct text timestamptz ubigint uuid",
    ],
    functions: "any_value arg_max arg_min count_if date_diff date_part generate_series ifnull \
        median quantile_cont regexp_matches split_part strftime string_agg strptime try_cast",
    row_in_matches_null: true,
    column_aliases: true,
    generated_name: None,
    text_type: "VARCHAR",
    json_text_function: None,
    literals: LiteralSyntax {
        array_prefix: "",
        row_prefix: "ROW",
        bare_fraction_is_float: false,
        bytes: BytesLiteral::Base64,
        datetime_type: "TIMESTAMP",
        instant_type: "TIMESTAMPTZ",
        utc_suffix: "",
        timestamp_unit_types: true,
        iso_years: false,
        interval: IntervalLiteral::Mixed { suffix: "" },
        typed_json: false,
        casts_other_types: true,
    },
};

static TRINO: Syntax = Syntax {
    name_quote: '"',
    escaping: Escaping::Doubled,
    quotes_whole_paths: false,
    dashed_table_names: false,
    dollar_strings: false,
    escape_strings: false,
    hash_comments: false,
    slash_comments: false,
    nested_comments: false,
    procedural_blocks: true,
    name_lookup: NameLookup::EveryLevel,
    reserved: &reserved::DREMIO_AND_TRINO,
    keywords: "analyze catalogs columns deallocate execute ordinality prepare reset schemas \
        session start tables use",
    types: &[COMMON_TYPES, STANDARD_TYPES, "ipaddress row uuid"],
    functions: "approx_distinct approx_percentile array_join cardinality count_if date_add \
        date_diff date_format element_at from_unixtime json_extract_scalar max_by min_by \
        regexp_like split_part try_cast",
    row_in_matches_null: false,
    column_aliases: true,
    generated_name: Some(["_col", ""]),
    text_type: "VARCHAR",
    json_text_function: Some("json_format"),
    literals: LiteralSyntax {
        array_prefix: "ARRAY",
        row_prefix: "ROW",
        bare_fraction_is_float: false,
        bytes: BytesLiteral::Base64,
        datetime_type: "TIMESTAMP",
        instant_type: "TIMESTAMP",
        utc_suffix: " UTC",
        timestamp_unit_types: false,
        iso_years: true,
        interval: IntervalLiteral::Split { precision: "" },
        typed_json: true,
        casts_other_types: true,
    },
};
