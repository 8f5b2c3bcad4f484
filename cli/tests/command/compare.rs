//! `compare`, across engines.

use serde_json::json;

use crate::support::*;

fn sides(left: &str, right: &str) -> Setup {
    let setup = Setup::new();
    setup.write("a.sql", &format!("-- connection: bigquery\nSELECT n -- fake: {left}"));
    setup.write("b.sql", &format!("-- connection: trino\nSELECT n -- fake: {right}"));
    setup
}

#[test]
fn equal_and_different_results_have_their_exit_codes() {
    let setup = sides("rows=900", "rows=900 page_rows=100");
    setup.jobdeck("compare a.sql b.sql --key N", &[]).assert_ends(0, "All values are equal");
    setup
        .jobdeck("compare a.sql a.sql -c dremio -c trino", &[])
        .assert_ends(0, "a.sql on dremio, 900 rows");

    let setup = sides("rows=3", "rows=3 first=1");
    setup.jobdeck("compare a.sql b.sql -k n -o d.csv", &[]).assert_ends(3, "Only left        1\n");
    let differences = "difference,changed columns,n,label,left row,right row\n\
                       only left,,0,row 0,1,\nonly right,,3,row 3,,3\n";
    assert_eq!(setup.read("d.csv"), differences);
    assert_eq!(setup.jobdeck("compare a.sql b.sql -k n -f csv", &[]).stdout, differences);
}

#[test]
fn what_is_not_known_to_be_equal_does_not_pass() {
    let setup = sides("rows=1", "rows=1 limited");
    setup.jobdeck("compare a.sql b.sql -c dremio", &[]).assert_ends(1, "cut this result short");
    setup.jobdeck("compare a.sql a.sql --key id", &[]).assert_ends(1, "The key id is not a column");

    let only_n = |rows| json!({ "data": { "literal": { "schema": [{ "name": "n", "type": { "name": "BIGINT" } }], "rows": rows } } });
    for (name, rows) in [("one", json!([{ "n": 0 }])), ("twice", json!([{ "n": 0 }, { "n": 0 }]))] {
        let sql = format!("SELECT {name}");
        setup.control("dremio", "scripts", json!({ "sql": sql, "scenario": only_n(rows) }));
        setup.write(name, &sql);
    }
    setup.jobdeck("compare a.sql one -c dremio", &[]).assert_ends(3, "label (only left)");
    setup.jobdeck("compare a.sql one -c dremio --common-columns", &[]).quiet_success();
    setup.jobdeck("compare twice twice -c dremio -k n", &[]).assert_ends(3, "duplicate keys");
}
