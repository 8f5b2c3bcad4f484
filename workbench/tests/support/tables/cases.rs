//! Values that other grids and exports have got wrong, each with what is right.

use arrow_array::TimestampNanosecondArray;
use arrow_buffer::i256;
use jobdeck_core::result::Kind;

use super::*;

/// One cell.
pub struct Case {
    pub data: Data,
    pub text: Option<&'static str>,
    /// Its field in exact CSV.
    pub csv: String,
    pub json: String,
    /// Its number in Excel. Without one it is a text cell.
    pub number: Option<f64>,
}

impl Case {
    fn string(name: &str, data: Data, text: &'static str) -> Self {
        let json = serde_json::to_string(text).unwrap();
        Self { data: data.named(name), text: Some(text), csv: text.into(), json, number: None }
    }

    fn text(name: &str, text: &'static str) -> Self {
        Self::string(name, strings([text]), text)
    }

    /// A value whose text is also its JSON.
    fn bare(name: &str, data: Data, text: &'static str) -> Self {
        Self { json: text.into(), ..Self::string(name, data, text) }
    }

    fn null(name: &str, data: Data) -> Self {
        Self { text: None, json: "null".into(), ..Self::string(name, data, "") }
    }

    fn csv(self, csv: &str) -> Self {
        Self { csv: csv.into(), ..self }
    }

    fn number(self, number: f64) -> Self {
        Self { number: Some(number), ..self }
    }
}

pub fn all() -> Vec<Case> {
    let wide = wide_integers([i256::from_i128(32198334098493770513452193445)]);
    let nanos = TimestampNanosecondArray::from(vec![1613988672123456789]);
    let tags = lists(strings([Some("x"), None]), &[Some(2), None]).named("tags");
    let people = structs(vec![strings(["Bob", ""]).named("name"), tags], &[true, false]);
    let people = lists(people, &[Some(2)]);
    vec![
        Case::bare("id", integers([9007199254740993]), "9007199254740993"),
        Case::bare("wide", wide, "32198334098493770513452193445"),
        Case::bare("scaled", decimals(2, [150]), "1.50").number(1.5),
        Case::bare("small", decimals(3, [-1]), "-0.001").number(-0.001),
        Case::bare(
            "long",
            decimals(9, [12345678901234567890123456789]),
            "12345678901234567890.123456789",
        ),
        Case::bare("decimals", lists(decimals(1, [15, 25]), &[Some(2)]), "[1.5, 2.5]")
            .csv("\"[1.5, 2.5]\""),
        Case::string("day", dates([20089]), "2025-01-01").number(45658.0),
        Case::string("wall", date_times([1741487400000000]), "2025-03-09 02:30:00")
            .number(45725.0 + 2.5 / 24.0),
        Case::string("instant", instants([1735689600000000]), "2025-01-01 00:00:00+00")
            .number(45658.0),
        Case::string("us", date_times([1613988672123456]), "2021-02-22 10:11:12.123456"),
        Case::string(
            "ns",
            Data::new(Kind::DateTime { digits: 9 }, nanos),
            "2021-02-22 10:11:12.123456789",
        ),
        Case::null("null", strings([None])),
        Case::text("empty", "").csv("\"\""),
        Case::text("word", "NULL"),
        Case::text("tag", "<id:42>"),
        Case::text("markup", "x<br>y &amp; <b>z</b>").csv("\"x<br>y &amp; <b>z</b>\""),
        Case::text("formula", "=1+1"),
        Case::text("handle", "@ada"),
        Case::bare("amount", decimals(2, [-200]), "-2.00").number(-2.0),
        Case::bare("long_id", integers([1100108628127863]), "1100108628127863"),
        Case::bare("price", decimals(1, [125]), "12.5").number(12.5),
        Case::text("zip", "00123"),
        Case::text("tab", "a\tb").csv("\"a\tb\""),
        Case::text("newline", "c\nd").csv("\"c\nd\""),
        Case::text("quoted", "say \"hi\"").csv(r#""say ""hi""""#),
        Case::bare("people", people, r#"[{"name": "Bob", "tags": ["x", null]}, null]"#)
            .csv(r#""[{""name"": ""Bob"", ""tags"": [""x"", null]}, null]""#),
        Case::bare("no_items", lists(integers([0; 0]), &[Some(0)]), "[]"),
        Case::null("no_list", lists(integers([0; 0]), &[None])),
    ]
}

/// Two columns of one name.
pub fn twins() -> [Data; 2] {
    [strings(["left"]).named("name"), strings(["right"]).named("name")]
}
