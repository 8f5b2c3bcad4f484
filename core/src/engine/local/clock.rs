//! Without ICU, DuckDB has no `current_date` and no arithmetic on a timestamp with a zone. Macros
//! stand in for the functions behind SQL's keywords, and give the time in UTC without a zone.

/// Each macro's name, and what it casts the transaction's start to.
const MACROS: [(&str, &str); 7] = [
    ("now", "TIMESTAMP"),
    ("get_current_timestamp", "TIMESTAMP"),
    ("current_localtimestamp", "TIMESTAMP"),
    ("current_date", "TIMESTAMP::DATE"),
    ("today", "TIMESTAMP::DATE"),
    ("get_current_time", "TIMESTAMP::TIME::TIMETZ"),
    ("current_localtime", "TIMESTAMP::TIME"),
];

/// `scope` is `TEMP` for the session, or empty for the database in use.
pub(super) fn create_clock_macros(scope: &str) -> String {
    let create = |(name, cast)| {
        format!(
            r#"CREATE {scope} MACRO IF NOT EXISTS "{name}"() AS transaction_timestamp()::{cast}"#
        )
    };
    MACROS.map(create).join("; ")
}

/// Takes them out of the database in use, where they would hide ICU's functions.
pub(super) fn drop_clock_macros() -> String {
    MACROS.map(|(name, _)| format!(r#"DROP MACRO IF EXISTS main."{name}""#)).join("; ")
}
