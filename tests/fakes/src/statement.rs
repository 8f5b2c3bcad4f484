//! What kind of statement some SQL is, judged by its keywords.

/// Each kind is named for the words that it starts with. The longer of two that start alike is first.
const KINDS: [&str; 27] = [
    "INSERT",
    "UPDATE",
    "DELETE",
    "MERGE",
    "TRUNCATE_TABLE",
    "EXPORT_DATA",
    "CREATE_TABLE_FUNCTION",
    "CREATE_TABLE",
    "CREATE_SNAPSHOT_TABLE",
    "CREATE_VIEW",
    "CREATE_MATERIALIZED_VIEW",
    "CREATE_SCHEMA",
    "CREATE_FUNCTION",
    "CREATE_PROCEDURE",
    "CREATE_MODEL",
    "CREATE_ROW_ACCESS_POLICY",
    "ALTER_TABLE",
    "ALTER_VIEW",
    "ALTER_SCHEMA",
    "DROP_TABLE_FUNCTION",
    "DROP_TABLE",
    "DROP_VIEW",
    "DROP_MATERIALIZED_VIEW",
    "DROP_SCHEMA",
    "DROP_FUNCTION",
    "DROP_PROCEDURE",
    "DROP_MODEL",
];

/// BigQuery's `statementType` for one statement, or `COMMAND` for one that only other engines have.
pub(crate) fn kind(sql: &str) -> &'static str {
    let code = code(sql).to_ascii_uppercase();
    let is_option = |word: &&str| ["OR", "REPLACE", "TEMP", "TEMPORARY"].contains(word);
    let words = code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|it| !it.is_empty());
    let words: Vec<_> = words.filter(|word| !is_option(word)).collect();
    let named = KINDS.into_iter().find(|kind| words.starts_with(&Vec::from_iter(kind.split('_'))));
    match (named, words.first().copied().unwrap_or_default()) {
        (Some("CREATE_TABLE"), _) if words.contains(&"SELECT") => "CREATE_TABLE_AS_SELECT",
        (Some(kind), _) => kind,
        (_, "CREATE") => "CREATE_TABLE",
        (_, "ALTER") => "ALTER_TABLE",
        (_, "DROP") => "DROP_TABLE",
        (_, "DECLARE" | "BEGIN" | "CALL") => "SCRIPT",
        (_, "SHOW" | "DESCRIBE" | "EXPLAIN") => "COMMAND",
        _ => "SELECT",
    }
}

/// A script's result is that of its last statement, so one that ends with DML or DDL has none.
pub(crate) fn ends_with_rows(script: &str) -> bool {
    let code = code(script);
    let is_end =
        |part: &str| part.split_whitespace().next().is_none_or(|it| it.eq_ignore_ascii_case("END"));
    let last = code.rsplit(';').find(|part| !is_end(part));
    matches!(kind(last.unwrap_or_default()), "SELECT" | "SCRIPT" | "COMMAND")
}

/// `sql` with spaces in place of its strings, quoted names and comments.
pub(crate) fn code(sql: &str) -> String {
    let (mut code, mut rest) = (String::new(), sql);
    while let Some(first) = rest.chars().next() {
        let pairs = [("--", "\n"), ("#", "\n"), ("/*", "*/"), ("'", "'"), ("\"", "\""), ("`", "`")];
        let Some((open, close)) = pairs.into_iter().find(|(open, _)| rest.starts_with(open)) else {
            code.push(first);
            rest = &rest[first.len_utf8()..];
            continue;
        };
        let mut ends = rest[open.len()..].match_indices(close).map(|(at, _)| at + open.len());
        let end = ends.find(|&at| open != close || !rest[..at].ends_with('\\'));
        let len = end.map_or(rest.len(), |at| at + close.len());
        code.push_str(&" ".repeat(len));
        rest = &rest[len..];
    }
    code
}
