//! What a connection asks before, and what it refuses.

use jobdeck_core::{
    connection::{Connection, WritePolicy},
    sql::Dialect::{self, GoogleSql},
};

use super::*;

fn asks(policy: WritePolicy, sql: &str, dialect: Dialect) -> bool {
    !policy.to_confirm(&JobSpec::query(sql), dialect).is_empty()
}

#[wasm_bindgen_test(unsupported = test)]
fn each_statement_is_judged_wherever_it_stands() {
    let harmless = [
        "SELECT 'drop table t' AS `delete` -- ; TRUNCATE t",
        "EXPLAIN DELETE FROM t",
        "USE a.b",
        "SET x = 1",
        "DECLARE x INT64",
        "COMMIT",
        "CREATE TEMP TABLE t AS SELECT 1",
        "PREPARE q FROM SELECT 1",
        "ASSERT true",
    ];
    let writing = [
        "INSERT INTO t SELECT 1",
        "DELETE FROM t WHERE id = 1",
        "DELETE FROM t WHERE true AND id = 1",
        "UPDATE t SET a = 1 WHERE a IN (SELECT 1)",
        "MERGE t USING u ON a = b WHEN MATCHED THEN DELETE",
        "CREATE TABLE t AS SELECT 1",
        "CREATE PROCEDURE p() BEGIN DROP TABLE t; END",
        "ALTER TABLE t ALTER COLUMN a DROP NOT NULL",
        "CALL p()",
        "EXECUTE IMMEDIATE query",
        "GRANT SELECT ON t TO a",
    ];
    let destructive = [
        "drop table t",
        "DROP SCHEMA s CASCADE",
        "TRUNCATE TABLE t",
        "LOAD DATA OVERWRITE s.t FROM FILES (format = 'CSV')",
        "/* WHERE */ DELETE FROM t -- WHERE a = 1\n",
        "DELETE FROM s.where",
        "DELETE t WHERE true",
        "UPDATE t SET a = 1 WHERE (1 = 1)",
        "UPDATE t SET a = (SELECT max(b) FROM u WHERE c)",
        "UPDATE t SET a = ' WHERE '",
        "WITH u AS (SELECT 1 WHERE a) DELETE FROM t",
        "EXPLAIN ANALYZE DELETE FROM t",
        "ALTER TABLE t DROP COLUMN a",
        "PREPARE q FROM DELETE FROM t",
        "EXECUTE IMMEDIATE 'DROP TABLE t'",
        "EXECUTE IMMEDIATE FORMAT(\"\"\"TRUNCATE TABLE %s\"\"\", name)",
    ];
    let places = [
        "{}",
        "SELECT 1; {}; SELECT 2",
        "BEGIN SELECT 1; {}; EXCEPTION WHEN ERROR THEN SELECT 2; END",
        "IF a THEN SELECT 1; ELSE {}; END IF",
        "top: WHILE a DO {}; BREAK; END WHILE",
        "FOR r IN (SELECT 1) DO BEGIN {}; END; END FOR",
    ];
    for (statements, expected) in
        [(&harmless[..], [false, false]), (&writing, [true, false]), (&destructive, [true, true])]
    {
        for statement in statements {
            let statement = if statement.contains("--") {
                format!("{statement}\n")
            } else {
                (*statement).into()
            };
            for sql in places.map(|place| place.replace("{}", &statement)) {
                let asked = [WritePolicy::Confirm, WritePolicy::ConfirmDestructive]
                    .map(|it| asks(it, &sql, GoogleSql));
                assert_eq!(asked, expected, "{sql}");
                assert!(!asks(WritePolicy::Allow, &sql, GoogleSql));
            }
        }
    }
    let spec =
        JobSpec::query("SELECT 1; DELETE FROM a; INSERT INTO b VALUES (1);\n-- x\nDROP VIEW c;");
    for dialect in Dialect::ALL {
        assert_eq!(
            WritePolicy::ConfirmDestructive.to_confirm(&spec, dialect),
            ["DELETE FROM a", "DROP VIEW c"]
        );
    }
}

fn refusing(server: Server) -> Connection {
    Connection { writes: Some(WritePolicy::Refuse), name: "Safe".into(), ..server.connection() }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_script_with_one_write_is_refused_whole_and_a_read_runs() {
    for server in EVERY_SERVER {
        let world = World::new();
        let page = world.page();
        let connection = page.add_connection(refusing(server)).id;
        let run =
            |sql| page.call(Run { connection: connection.clone(), spec: JobSpec::query(sql) });
        let refusal = run("SELECT 1;\nINSERT INTO t VALUES (1)").unwrap_err().to_string();
        assert!(refusal.contains("refuse writes") && refusal.contains("line 2"), "{refusal}");
        assert!(world.run(world.client_of(&refusing(server)).query("DROP TABLE t", HOUR)).is_err());
        assert!(world.fake(server).log().is_empty());
        assert_eq!(page.ended(&run("SELECT 1").unwrap().key).state().phase(), Phase::Completed);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn loads_destinations_and_dataset_actions_count_as_writes() {
    let world = World::new();
    let client = world.client_of(&refusing(BigQuery));
    let destination = r#"{"query": {"destinationTable": {"tableId": "t"}}}"#.into();
    let load = JobSpec { kind: JobKind::Load, title: "Load".into(), ..JobSpec::default() };
    assert_eq!(WritePolicy::Confirm.to_confirm(&load, GoogleSql), ["Load"]);
    let dataset = ["p1".into(), "sales".into()];
    let refusals = [
        world
            .run(client.submit(&JobSpec { settings: destination, ..JobSpec::query("SELECT 1") }))
            .err(),
        world.run(client.submit(&load)).err(),
        world.run(client.apply("delete", &dataset, &Default::default())).err(),
        world.run(client.set_access(&dataset, "", &[])).err(),
    ];
    for refusal in refusals {
        assert!(refusal.unwrap().to_string().contains("refuse writes"));
    }
    assert!(client.actions().is_empty() && world.fake(BigQuery).log().is_empty());
    assert!(world.run(client.access(&dataset)).is_ok());
}
