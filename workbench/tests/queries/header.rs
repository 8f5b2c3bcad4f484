//! A header means what it says, or says what is wrong with it.

use jobdeck_core::{
    job::{Reference, ReferenceKind},
    list,
    saved_query::{Declaration, Header},
    sql::{self, Dialect, Parameter, ParameterType, ParameterType::*},
};

use super::*;

#[wasm_bindgen_test(unsupported = test)]
fn a_list_that_was_pasted_on_several_lines_is_a_default() {
    let pasted = Parameter { is_list: true, ..Parameter::new("ids", Integer, "1,\n2,\n3") };
    let header = Header { parameters: vec![Declaration::of(pasted)], ..Header::default() };
    assert!(header.write_into("SELECT 1").starts_with("-- param ids: list of integer = 1, 2, 3\n"));
}

#[wasm_bindgen_test(unsupported = test)]
fn it_is_read_as_people_write_it() {
    let plain = "-- connection: Warehouse\n-- context: acme.sales\n-- param since: date = 2026-01-01\n\
                 -- param ids: list of integer = 1, 2\nSELECT 1";
    let header = Header::parse(plain).unwrap();
    assert_eq!(header.connection.as_deref(), Some("Warehouse"));
    assert_eq!(header.state.context, ["acme", "sales"]);
    let parameters =
        [Parameter::new("since", Date, "2026-01-01"), Parameter::list("ids", Integer, ["1", "2"])];
    assert_eq!(header.parameters, parameters.map(Declaration::of));
    for text in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")),
        plain.replace('\n', "\r"),
        format!(
            "/* Licence\n-- connection: Other */\n\n-- Revenue: by day\n-- TODO: tidy\n{plain}"
        ),
        format!(
            "-- Contact: the data team\n-- Connection pooling is off\n-- Parameters: see below\n{plain}"
        ),
        format!("{plain}\n-- connection: Other"),
        plain.replace("-- connection: ", "--Connection :").replace("date", "DATE"),
        plain
            .replace("acme.sales", "`acme.sales`")
            .replace("since:", "@since :")
            .replace("2026-01-01", "'2026-01-01'"),
        plain.replace("list of integer", "integer[]"),
        format!("/* (c) */ -- x\n-- Context: asked for the audit\n--- context: none\n{plain}"),
        plain.replace("list of integer", "list<integer>"),
    ] {
        assert_eq!(Header::parse(&text).as_ref(), Ok(&header), "{text}");
        assert_eq!(header.write_into(&text), text);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn a_mistake_is_named_with_its_line() {
    for (line, said) in [
        ("conection: Prod", "Did you mean “connection”?"),
        ("connecton: Prod", "Did you mean “connection”?"),
        ("connections: Prod", "Did you mean “connection”?"),
        ("contxet: a.b", "Did you mean “context”?"),
        ("parm a: date", "Did you mean “param”?"),
        ("parameter a: date", "Did you mean “param”?"),
        ("time zone: UTC", "Did you mean “time_zone”?"),
        ("connection Prod", "-- connection: Warehouse"),
        ("connection Prod EU West", "-- connection: Warehouse"),
        ("connection = Prod", "-- connection: Warehouse"),
        ("connection:", "-- connection: Warehouse"),
        ("param since date = 2026-01-01", "-- param since: date"),
        ("param: since date", "-- param since: date"),
        ("param a: dat", "“dat” is no type"),
        ("param a: date = 2026-02-30", "@a must be a date"),
        ("param a: list of integer = 1, x", "Its list has “x”"),
        ("param a: text = 'open", "does not close"),
        ("param X: text", "twice"),
        ("context: the orders of last year", "dotted name"),
    ] {
        let error = Header::parse(&format!("-- param x: text\n-- {line}\nSELECT 1"))
            .unwrap_err()
            .to_string();
        assert!(error.starts_with("Line 2: ") && error.contains(said), "{line}: {error}");
    }
}

fn random_text(random: &mut fastrand::Rng) -> String {
    let parts =
        ["a", "é", " ", ",", "'", "\"", "[", "]", "(", ")", "=", ":", ".", "--", "NULL", "*/", ";"];
    (0..random.usize(1..5)).map(|_| random.choice(parts).unwrap()).collect()
}

fn random_header(random: &mut fastrand::Rng) -> Header {
    let mut header =
        Header { connection: random.bool().then(|| random_text(random)), ..Header::default() };
    header.state.context = (0..random.usize(..3)).map(|_| random_text(random)).collect();
    header.state.time_zone = random.bool().then(|| random_text(random));
    if random.bool() {
        header.state.properties.insert("hive.x".into(), random_text(random));
        let branch = Reference { kind: ReferenceKind::Branch, name: random_text(random) };
        header.state.references.insert("nessie".into(), branch);
    }
    for name in ["a", "b"].into_iter().take(random.usize(..3)) {
        let kind = random.choice(ParameterType::ALL).unwrap();
        let values: Vec<_> = (0..random.usize(1..3)).map(|_| random_text(random)).collect();
        header.parameters.push(Declaration::of(match random.u8(..4) {
            0 => Parameter::list(name, Text, values),
            1 => Parameter::new(name, Text, values.concat()),
            2 => Parameter { value: None, ..Parameter::new(name, kind, "") },
            _ => Parameter::new(name, kind, random.choice([kind.example(), "x"]).unwrap()),
        }));
    }
    header
}

#[wasm_bindgen_test(unsupported = test)]
fn any_header_reads_back_and_leaves_the_code_and_comments_alone() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..2000 {
        let original =
            random.choice(["SELECT 1", "-- About\n\nSELECT 1\n", "-- only a comment", ""]).unwrap();
        let (first, second) = (random_header(&mut random), random_header(&mut random));
        let text = second.write_into(&first.write_into(original));
        assert_eq!(Header::parse(&text).as_ref(), Ok(&second), "{text}");
        assert_eq!(Header::default().write_into(&text), original);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn no_value_gets_out_of_its_comment() {
    let escape = "x\nDROP TABLE t;\r--";
    let mut header = Header { connection: Some(escape.into()), ..Header::default() };
    header.state.context = vec![escape.into()];
    header.parameters.push(Declaration::of(Parameter::new("a", Text, escape)));
    for dialect in Dialect::ALL {
        assert_eq!(sql::statements(&header.write_into(""), dialect), []);
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn any_list_reads_back_and_a_pasted_column_has_an_item_for_each_cell() {
    let mut random = fastrand::Rng::with_seed(3);
    for _ in 0..2000 {
        let items: Vec<_> = (0..random.usize(..4)).map(|_| random_text(&mut random)).collect();
        assert_eq!(list::split(&list::join(&items)), Ok(items));
    }
    let pasted = |text| list::from_cells(text).map(|line| list::split(&line).unwrap());
    assert_eq!(
        pasted("007\r\n\r\nSmith, John\r\n'Tis\r\n").unwrap(),
        ["007", "Smith, John", "'Tis"]
    );
    assert_eq!(pasted("\"5\"\" pipe\"\n\"a\nb\"\n\"c\"\n").unwrap(), ["5\" pipe", "a\nb", "\"c\""]);
    for text in ["(1, 2)", " [1,2] "] {
        assert_eq!(list::split(text).unwrap(), ["1", "2"]);
    }
    assert_eq!(list::split("(a), (b)").unwrap(), ["(a)", "(b)"]);
    assert_eq!(pasted("1,5\n").unwrap(), ["1,5"]);
    assert_eq!(pasted("1\t2").unwrap(), ["1", "2"]);
    assert_eq!([pasted("1, 2"), pasted("'a',\n'b'\n")], [None, None]);
}
