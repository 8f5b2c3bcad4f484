//! Random scripts through the real formatter. The generator knows what each script is made of, and
//! so what an engine must still find in it, without our lexer.

use std::ops::Range;

use fastrand::Rng;
use jobdeck_core::sql::{self, Dialect};
use wasm_bindgen_test::wasm_bindgen_test;

use super::formatted;

const SCRIPTS_PER_DIALECT: u64 = 40;

/// A dialect's odd spellings, apart by `¦`.
struct Vocabulary {
    values: &'static str,
    operators: &'static str,
    tables: &'static str,
    comments: &'static str,
}

const COMMON: Vocabulary = Vocabulary {
    values: "a¦Mixed¦t.Key¦t.order¦1¦1.5e-3¦.5¦@p¦'select  ;😀'¦''",
    operators: "+¦-¦*¦/¦<=¦<>¦=¦||",
    tables: "t¦d.Orders",
    comments: "-- and ; 'x\n¦/* a  ;\n   b */",
};

fn vocabulary(dialect: Dialect) -> Vocabulary {
    match dialect {
        Dialect::GoogleSql => Vocabulary {
            values: r#"r'\d  \''¦b"x y"¦'''it's  on'''¦`a  b`¦@@time_zone¦0x1F"#,
            operators: "<<¦!=",
            tables: "my-project-123456.sales.orders¦d.events_*¦order-by-1.d.t_2024*¦`p-1`.region-us.T¦d.2024_q1",
            comments: "# hash ;\n",
        },
        Dialect::DuckDb => Vocabulary {
            values: r#"$q$ a  ; $q$¦e'\'  x'¦"a  b"¦1_000¦$1¦#2"#,
            operators: "<->¦->>¦**¦//¦!~~*¦^@¦<=>",
            tables: "'some  file.csv'",
            comments: "/* a /* b */ ; */",
        },
        Dialect::Trino => Vocabulary {
            values: r#"U&'\00e9'¦X'0F'¦"a  b""#,
            operators: "%",
            tables: r#"c."s 1".t"#,
            comments: "--\n",
        },
        Dialect::Dremio => Vocabulary {
            values: r#"_UTF8'é'¦"a  b""#,
            operators: "%",
            tables: r#""@ann"."x.csv""#,
            comments: "// slashes ;\n",
        },
    }
}

struct Script {
    rng: Rng,
    dialect: Dialect,
    text: String,
    /// What must stay whole and in this order, and whether it is a keyword.
    atoms: Vec<(&'static str, bool)>,
}

impl Script {
    fn random(seed: u64, dialect: Dialect) -> Self {
        let rng = Rng::with_seed(seed);
        let mut script = Self { rng, dialect, text: String::new(), atoms: Vec::new() };
        for _ in 0..script.rng.usize(2..5) {
            script.query(0);
            script.symbol(";");
            let gap = script.rng.choice(["", " ", "\n", "\n\n", "\n \n\n  ", "\r\n\r\n"]);
            script.text.extend(gap);
        }
        script
    }

    fn query(&mut self, depth: u32) {
        self.keyword("select");
        self.expression(depth);
        while self.rng.bool() {
            self.symbol(",");
            self.expression(depth);
        }
        self.keyword("from");
        self.pick(|words| words.tables);
        if self.rng.bool() {
            self.symbol(",");
            self.pick(|words| words.tables);
        }
        if self.rng.bool() {
            self.keyword("where");
            self.expression(depth);
        }
    }

    fn expression(&mut self, depth: u32) {
        match self.rng.u32(0..if depth < 2 { 6 } else { 3 }) {
            0..3 => self.pick(|words| words.values),
            3 => {
                self.symbol("(");
                self.query(depth + 1);
                self.symbol(")");
            }
            _ => {
                self.expression(depth + 1);
                self.pick(|words| words.operators);
                self.expression(depth + 1);
            }
        }
    }

    fn pick(&mut self, list: fn(&Vocabulary) -> &'static str) {
        let lists = [list(&COMMON), list(&vocabulary(self.dialect))];
        let all: Vec<_> = lists.iter().flat_map(|list| list.split('¦')).collect();
        let atom = self.rng.choice(all).unwrap();
        self.symbol(atom);
    }

    fn symbol(&mut self, atom: &'static str) {
        self.text.push_str(atom);
        self.atoms.push((atom.trim_end(), false));
        if self.rng.u32(0..12) == 0 {
            self.text.push(' ');
            self.pick(|words| words.comments);
        } else if !matches!(atom, "," | "(" | ")" | ";" | "=") || self.rng.bool() {
            self.text.extend(self.rng.choice([" ", "  ", "\n"]));
        }
    }

    fn keyword(&mut self, word: &'static str) {
        self.text.extend([word, " "]);
        self.atoms.push((word, true));
    }

    /// Panics unless `text` is the same atoms with only whitespace between them.
    fn check_atoms(&self, text: &str) {
        let mut rest = text;
        for &(atom, is_keyword) in &self.atoms {
            let wanted = if is_keyword { atom.to_uppercase() } else { atom.into() };
            let after = rest.trim_start().strip_prefix(&wanted);
            rest = after.unwrap_or_else(|| panic!("{atom} is not whole in:\n{text}"));
            let is_line_comment = ["--", "# ", "// "].iter().any(|start| atom.starts_with(start));
            assert!(!is_line_comment || rest.starts_with('\n'), "{atom} goes on in:\n{text}");
        }
        assert_eq!(rest.trim(), "");
    }
}

/// What Run, "Run the statement at the cursor" and "Run from here on" go by: the selected text, and
/// the places of two statements. Whitespace and case are left out.
fn meaning(text: &str, selection: Range<usize>, dialect: Dialect) -> [String; 3] {
    let solid = |text: &str| text.split_whitespace().collect::<String>().to_lowercase();
    let [at, from] = [sql::statement_at, sql::statement_from]
        .map(|find| find(text, selection.start, dialect))
        .map(|found| solid(&text[..found.map_or(text.len(), |statement| statement.code.start)]));
    [solid(&text[selection]), at, from]
}

#[wasm_bindgen_test]
async fn format_changes_neither_the_sql_nor_what_the_selection_means() {
    for dialect in Dialect::ALL {
        for seed in 0..SCRIPTS_PER_DIALECT {
            let mut script = Script::random(seed, dialect);
            let old = script.text.clone();
            let sql::Formatted { text: new, skipped } =
                formatted(&old, 0..old.len(), dialect).await.unwrap();
            assert_eq!(skipped, 0, "{dialect:?}, seed {seed}:\n{new}");
            script.check_atoms(&new);

            let places: Vec<_> = (0..=old.len()).filter(|&at| old.is_char_boundary(at)).collect();
            // Most of what can go wrong is between two statements.
            let is_near_an_end = |at: &&usize| old[..**at].trim_end().ends_with(';');
            let mut starts: Vec<_> = places.iter().filter(is_near_an_end).copied().collect();
            starts.extend((0..5).filter_map(|_| script.rng.choice(&places)));
            for start in starts {
                for end in [start, start.max(*script.rng.choice(&places).unwrap())] {
                    let moved = sql::selection_after_format(&old, &new, start..end, dialect);
                    let (was, is) =
                        (meaning(&old, start..end, dialect), meaning(&new, moved, dialect));
                    assert_eq!(is, was, "{dialect:?}, seed {seed}, {start}..{end} of:\n{old}");
                }
            }
        }
    }
}
