//! What holds for any text, half-typed included.

use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

fn text() -> impl Strategy<Value = String> {
    const PARTS: &str = "'|''|'''|\"|\"\"\"|`|\\|--|//|#|/*|*/|$$|$a$|$1|e|r|b|@|@@|@p|;|;|(|)|.|,|:|*|-|\
        \n|\r|\r\n|\t| | |\u{feff}|😀|é|語|1|t|BEGIN |END |IF |THEN |CASE |SELECT |FROM |WITH |AS |\
        JOIN |UNION |UNNEST|CREATE PROCEDURE ";
    let part = select(PARTS.split('|').collect::<Vec<_>>()).prop_map(String::from);
    vec(prop_oneof![9 => part, 1 => any::<char>().prop_map(String::from)], 0..30)
        .prop_map(|parts| parts.concat())
}

fn dialect() -> impl Strategy<Value = Dialect> {
    select(vec![Dialect::Dremio, Dialect::GoogleSql, Dialect::DuckDb, Dialect::Trino])
}

fn seeded(cases: u32) -> ProptestConfig {
    let rng_seed = RngSeed::Fixed(6);
    ProptestConfig { cases, rng_seed, failure_persistence: None, ..Default::default() }
}

proptest! {
    #![proptest_config(seeded(2000))]

    #[test]
    fn pieces_join_back_to_the_text(sql in text(), dialect in dialect()) {
        let statements = sql::statements(&sql, dialect);
        let joined: String = statements.iter().map(|it| &sql[it.piece.clone()]).collect();
        prop_assert!(statements.is_empty() || joined == sql);
        for sql::Statement { piece, text, code } in statements {
            prop_assert!([piece.start, text.start, code.start, code.end, text.end, piece.end].is_sorted());
            prop_assert_eq!(sql::statements(&sql[text], dialect).len(), 1);
        }
    }

    #[test]
    fn positions_convert_there_and_back(sql in text()) {
        let starts = sql.char_indices().map(|(at, _)| at).chain([sql.len()]);
        for at in starts.filter(|&at| !(sql[..at].ends_with('\r') && sql[at..].starts_with('\n'))) {
            let offset = sql::editor_offset(&sql, at);
            prop_assert_eq!(offset, sql[..at].replace("\r\n", "\n").encode_utf16().count());
            prop_assert_eq!(sql::byte_offset(&sql, offset), at);
            prop_assert_eq!(Position::of(&sql, at).byte_in(&sql), Some(at));
        }
    }

    #[test]
    fn any_error_lands_in_the_text(sql in text(), dialect in dialect(), value in text(), line in 0..4u32, column in 0..40u32) {
        let parameters = vec![Parameter::new("p", ParameterType::Text, value)];
        let spec = JobSpec { parameters, ..JobSpec::query(&sql) };
        let engine = jobdeck_core::engine::Capabilities::new(dialect);
        let found = jobdeck_core::job::locate(&spec, engine, Position { line, column, unit: ColumnUnit::Utf16 });
        let shown = found.clone().and_then(|bytes| sql::follow(&sql, bytes, &sql, 0, dialect));
        for bytes in found.into_iter().chain(shown) {
            prop_assert!(sql.get(bytes).is_some_and(|token| !token.is_empty()));
        }
    }

    #[test]
    fn any_text_keeps_its_statements_through_a_format(sql in text(), dialect in dialect()) {
        let new = format::format_with(&sql, dialect, format::spread).text;
        let solid = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\u{feff}', "");
        let statements = |text: &str| -> Vec<_> {
            sql::statements(text, dialect).into_iter().map(|it| solid(&text[it.text])).collect()
        };
        prop_assert_eq!(statements(&new), statements(&sql));
        for (at, _) in sql.char_indices().step_by(5) {
            let moved = sql::selection_after_format(&sql, &new, at..at, dialect);
            prop_assert!(new.get(moved.clone()).is_some());
            prop_assert_eq!(solid(&new[..moved.start]), solid(&sql[..at]));
        }
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_value_stays_one_string(value in text(), before in select(vec!["", "e", "U&", "'a'", "-", "/"])) {
        let world = World::new();
        let parameters = vec![Parameter::new("p", ParameterType::Text, &value)];
        let spec = JobSpec { parameters, ..JobSpec::query(format!("SELECT {before}@p'z'")) };
        world.run(world.client(Dremio).submit(&spec)).unwrap();
        let (sent, head) = (&world.jobs(Dremio)[0].sql, format!("SELECT {before}"));
        let inside = sent[head.trim_end().len()..].strip_prefix(" '").unwrap().strip_suffix("' 'z'").unwrap();
        prop_assert!(!inside.replace("''", "").contains('\''));
        prop_assert_eq!(inside.replace("''", "'"), value);
    }

    #[test]
    fn completion_takes_any_place(sql in text(), server in select(vec![BigQuery, Dremio])) {
        let page = World::new().page();
        let len = sql::editor_offset(&sql, sql.len());
        for at in 0..=len + 1 {
            let place = Place { connection: server.name(), sql: sql.clone(), at, ..Place::default() };
            let found = page.call(Complete { place, asked: true }).unwrap();
            prop_assert!(found.is_none_or(|found| found.range.start <= at && found.range.end <= len));
        }
    }
}
