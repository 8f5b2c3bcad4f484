//! The words of each dialect, for highlighting, completion and formatting.

use super::Dialect;

/// Keywords that shape a statement, and that nobody takes for a name. The commonest come first.
const STRUCTURAL: &str = "select from where group order by having limit join left inner on and or \
    as distinct case when then else end with insert into values update set delete create table \
    union all alter any asc begin between cast cross declare desc drop elseif except exists false \
    fetch following for full if ilike in intersect interval is lateral like matched merge natural \
    not null nulls offset outer over partition preceding qualify recursive right rows tablesample \
    true unbounded unnest using window";

const KEYWORDS: &str = "call check column commit constraint cube current default describe escape \
    explain extract filter foreign function grant grouping pivot primary range references replace \
    revoke rollback rollup schema show temp temporary to transaction truncate unique unpivot view";

const TYPES: &str = "array bigint boolean date decimal int integer interval json numeric smallint \
    time timestamp tinyint";
const STANDARD_TYPES: &str = "char double map real varbinary varchar";

const FUNCTIONS: &str = "abs array_agg avg ceil coalesce concat count current_date \
    current_timestamp date_trunc dense_rank first_value floor greatest lag last_value lead least \
    length lower ltrim max min ntile nullif rank regexp_extract regexp_replace round row_number \
    rtrim sqrt stddev substr sum trim upper";

/// The words of a dialect, in lower case.
pub struct Words {
    /// Keywords, reserved or not.
    pub keywords: Vec<&'static str>,
    /// The names of types.
    pub types: Vec<&'static str>,
    /// The functions in most use.
    pub functions: Vec<&'static str>,
}

/// The words of `dialect`.
pub fn words(dialect: Dialect) -> Words {
    let (keywords, types, functions): (_, &[&str], _) = match dialect {
        Dialect::Dremio => (
            "at branch copy optimize refresh snapshot use vacuum",
            &[TYPES, STANDARD_TYPES, "float list struct"],
            "convert_from date_add date_diff flatten listagg median regexp_like split_part to_char \
             to_date to_timestamp",
        ),
        Dialect::GoogleSql => (
            "assert break cluster continue do exception execute export immediate load loop options \
             procedure raise repeat return until while",
            &[TYPES, "bignumeric bool bytes datetime float64 geography int64 string struct"],
            "any_value approx_count_distinct array_length countif date_add date_diff date_sub \
             format_date generate_array ifnull json_query json_value parse_date regexp_contains \
             safe_cast safe_divide split string_agg timestamp_diff timestamp_sub timestamp_trunc",
        ),
        Dialect::DuckDb => (
            "anti asof attach checkpoint copy exclude macro positional pragma returning sample \
             semi sequence summarize use",
            &[
                TYPES,
                STANDARD_TYPES,
                "blob enum float hugeint struct text timestamptz ubigint uuid",
            ],
            "any_value arg_max arg_min count_if date_diff date_part generate_series ifnull median \
             quantile_cont regexp_matches split_part strftime string_agg strptime try_cast",
        ),
        Dialect::Trino => (
            "analyze catalogs columns deallocate execute ordinality prepare reset schemas session \
             start tables use",
            &[TYPES, STANDARD_TYPES, "ipaddress row uuid"],
            "approx_distinct approx_percentile array_join cardinality count_if date_add date_diff \
             date_format element_at from_unixtime json_extract_scalar max_by min_by regexp_like \
             split_part try_cast",
        ),
    };
    let list = |lists: &[&'static str]| lists.iter().flat_map(|list| list.split(' ')).collect();
    Words {
        keywords: list(&[STRUCTURAL, KEYWORDS, keywords]),
        types: list(types),
        functions: list(&[FUNCTIONS, functions]),
    }
}

pub(super) fn is_structural(word: &str) -> bool {
    STRUCTURAL.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}
