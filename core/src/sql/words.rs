//! The words that all dialects share, and each one's whole list, for highlighting,
//! completion and formatting.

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
    let syntax = dialect.syntax();
    let list = |lists: &[&'static str]| lists.iter().flat_map(|list| list.split(' ')).collect();
    Words {
        keywords: list(&[STRUCTURAL, KEYWORDS, syntax.keywords]),
        types: list(syntax.types),
        functions: list(&[FUNCTIONS, syntax.functions]),
    }
}

pub(super) fn is_structural(word: &str) -> bool {
    STRUCTURAL.split(' ').any(|keyword| keyword.eq_ignore_ascii_case(word))
}

/// Whether `name` must be quoted.
pub(super) fn is_reserved(name: &str, dialect: Dialect) -> bool {
    dialect.syntax().reserved.contains(name.to_ascii_lowercase().as_str())
}
