//! For tests: random replies, good and damaged, and the means to read them with serde_json instead.

use std::fmt;

use arrow_array::{
    Array, RecordBatch, StructArray,
    cast::AsArray,
    types::{Float64Type, Int64Type},
};
use fastrand::Rng;
use serde::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use crate::{
    Result,
    data::{Column, Kind},
};

#[derive(Debug, PartialEq)]
pub(crate) enum Cell {
    Null,
    Boolean(bool),
    Integer(i64),
    FloatBits(u64),
    Text(String),
    /// A list, a struct, a map or one of its entries.
    Parts(Vec<Cell>),
}

impl Cell {
    /// The value that `text` spells, by the standard library.
    pub(crate) fn parse(text: &str, kind: &Kind) -> Option<Self> {
        Some(match kind {
            Kind::Boolean => Self::Boolean(text.to_ascii_lowercase().parse().ok()?),
            Kind::Integer => Self::Integer(text.parse().ok()?),
            Kind::Float => Self::FloatBits(text.parse::<f64>().ok()?.to_bits()),
            Kind::Text | Kind::Json => Self::Text(text.into()),
            _ => return None,
        })
    }

    fn all(array: &dyn Array) -> Vec<Self> {
        (0..array.len()).map(|row| Self::at(array, row)).collect()
    }

    fn at(array: &dyn Array, row: usize) -> Self {
        use arrow_schema::DataType::*;
        match array.data_type() {
            _ if array.is_null(row) => Self::Null,
            Boolean => Self::Boolean(array.as_boolean().value(row)),
            Int64 => Self::Integer(array.as_primitive::<Int64Type>().value(row)),
            Float64 => Self::FloatBits(array.as_primitive::<Float64Type>().value(row).to_bits()),
            Utf8 => Self::Text(array.as_string::<i32>().value(row).into()),
            List(_) => Self::Parts(Self::all(&array.as_list::<i32>().value(row))),
            Map(..) => Self::Parts(Self::all(&array.as_map().value(row))),
            _ => Self::Parts(
                array.as_struct().columns().iter().map(|it| Self::at(it, row)).collect(),
            ),
        }
    }
}

/// The members of an object in their order, repeated ones too.
pub(crate) fn members(json: &str) -> Option<Vec<(String, &str)>> {
    struct Members;

    impl<'a> Visitor<'a> for Members {
        type Value = Vec<(String, &'a str)>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<A: MapAccess<'a>>(self, mut map: A) -> Result<Self::Value, A::Error> {
            let mut members = Vec::new();
            while let Some((name, value)) = map.next_entry::<_, &RawValue>()? {
                members.push((name, value.get()));
            }
            Ok(members)
        }
    }

    let mut reader = serde_json::Deserializer::from_str(json);
    let members = reader.deserialize_map(Members).ok()?;
    reader.end().is_ok().then_some(members)
}

pub(crate) fn items(json: &str) -> Option<Vec<&str>> {
    let items: Vec<&RawValue> = serde_json::from_str(json).ok()?;
    Some(items.into_iter().map(RawValue::get).collect())
}

/// Checks that `decode` takes the same replies as `oracle`, and finds the same rows in them.
/// `write_row` gives a random row of the columns.
pub(crate) fn check_random_replies(
    write_row: impl Fn(&mut Writer, &[Column]) -> String,
    decode: impl Fn(&[u8], &[Column]) -> Result<RecordBatch>,
    oracle: impl Fn(&str, &[Column]) -> Option<Vec<Cell>>,
) {
    const SEEDS: u64 = 6_000;
    let mut accepted = 0;
    for seed in 0..SEEDS {
        let mut writer = Writer { rng: Rng::with_seed(seed), is_compact: seed % 3 > 0 };
        let columns = writer.columns(2);
        let rows = (0..writer.rng.u8(..4)).map(|_| write_row(&mut writer, &columns)).collect();
        let rows = writer.list(rows);
        let mut reply = writer.object(vec![("rows", rows)]).into_bytes();
        if seed % 2 == 0 {
            writer.damage(&mut reply);
        }
        let expected = str::from_utf8(&reply).ok().and_then(|reply| oracle(reply, &columns));
        let found = decode(&reply, &columns).ok().map(|rows| Cell::all(&StructArray::from(rows)));
        assert_eq!(found, expected, "seed {seed}: {}", String::from_utf8_lossy(&reply));
        accepted += u64::from(found.is_some());
    }
    assert!((SEEDS / 4..SEEDS * 3 / 4).contains(&accepted), "{accepted} replies were good");
}

/// Some are as long as what is compared in one step, and differ only after that.
const NAMES: [&str; 9] = [
    "a",
    "ab",
    "",
    "é",
    "a\":",
    "a\\",
    "thirteen_long",
    "a_rather_long_name_1",
    "a_rather_long_name_2",
];

/// Writes JSON in any of its spellings.
pub(crate) struct Writer {
    pub rng: Rng,
    is_compact: bool,
}

impl Writer {
    pub(crate) fn one_in(&mut self, times: u32) -> bool {
        self.rng.u32(..times) == 0
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.rng.usize(..choices.len())]
    }

    fn columns(&mut self, depth: u8) -> Vec<Column> {
        (0..self.rng.u8(1..5)).map(|_| self.column(depth)).collect()
    }

    fn column(&mut self, depth: u8) -> Column {
        let kind = match self.rng.u8(..if depth == 0 { 5 } else { 8 }) {
            0 => Kind::Boolean,
            1 => Kind::Integer,
            2 => Kind::Float,
            3 => Kind::Text,
            4 => Kind::Json,
            5 => Kind::List(self.column(depth - 1).into()),
            6 => Kind::Struct(self.columns(depth - 1)),
            _ => Kind::Map(Column::new("", "", Kind::Text).into(), self.column(depth - 1).into()),
        };
        Column::new(self.pick(&NAMES), "", kind)
    }

    /// The text of a value that is not nested, without quotes.
    pub(crate) fn scalar(&mut self, kind: &Kind) -> String {
        let letters =
            ['a', 'b', ' ', '!', '#', ']', '"', '\\', '/', '\x7f', 'é', '\u{71c}', '€', '😀'];
        let controls = ['\0', '\x08', '\x0c', '\n', '\r', '\t', '\x1f'];
        match kind {
            Kind::Boolean => self.rng.bool().to_string(),
            Kind::Integer => (self.rng.i64(..) >> self.rng.u8(..64)).to_string(),
            Kind::Float => {
                format!("{:?}", (self.rng.f64() - 0.5) * 1e3f64.powi(self.rng.i32(-2..8)))
            }
            _ => (0..self.rng.u8(..20))
                .map(|_| if self.one_in(12) { self.pick(&controls) } else { self.pick(&letters) })
                .collect(),
        }
    }

    pub(crate) fn any_value(&mut self) -> String {
        let values = r#"null true "" "1" "TRUE" -0 0 1.0 1e2 "NaN" 9223372036854775808 [] {} [[1]]
            {"rows":[{"a":"]}"}]} "\ud800" "\udc00\ud800" "\ud800\u0041" "\u+041""#;
        self.pick(&values.split_whitespace().collect::<Vec<_>>()).into()
    }

    pub(crate) fn string(&mut self, text: &str) -> String {
        let mut json = String::from('"');
        for letter in text.chars() {
            if self.is_compact || !self.one_in(8) {
                let quoted = serde_json::to_string(&letter).unwrap();
                json += &quoted[1..quoted.len() - 1];
            } else if letter == '/' {
                json += "\\/";
            } else {
                for unit in letter.encode_utf16(&mut [0; 2]) {
                    json += &format!("\\u{:02X}{:02x}", *unit >> 8, *unit & 0xff);
                }
            }
        }
        json + "\""
    }

    fn spaced(&mut self, json: &str) -> String {
        let spaces: &[_] = if self.is_compact { &[""] } else { &["", "", " ", "\r\n\t "] };
        [self.pick(spaces), json, self.pick(spaces)].concat()
    }

    pub(crate) fn list(&mut self, items: Vec<String>) -> String {
        let items: Vec<_> = items.iter().map(|item| self.spaced(item)).collect();
        format!("[{}]", self.spaced(&items.join(",")))
    }

    /// Now and then its members are out of order, or one is missing, repeated or unknown.
    pub(crate) fn object(&mut self, mut members: Vec<(&str, String)>) -> String {
        let at = self.rng.usize(..=members.len());
        match self.rng.u8(..16) {
            0 | 1 => self.rng.shuffle(&mut members),
            2 if at < members.len() => _ = members.remove(at),
            3 if at < members.len() => members.push(members[at].clone()),
            4 => members.insert(at, (self.pick(&NAMES), self.any_value())),
            _ => {}
        }
        let mut texts = Vec::new();
        for (name, value) in members {
            let key = self.string(name);
            texts.push(format!("{}:{}", self.spaced(&key), self.spaced(&value)));
        }
        format!("{{{}}}", self.spaced(&texts.join(",")))
    }

    fn damage(&mut self, reply: &mut Vec<u8>) {
        let at = self.rng.usize(..reply.len());
        let byte = self.pick(b"\"\\,:[]{}0189.eE+-unt \n\x00\x0c\x1f\x80\xff");
        match self.rng.u8(..8) {
            0 => reply.truncate(at),
            1 => reply.push(byte),
            2 | 3 => _ = reply.remove(at),
            4 | 5 => reply.insert(at, byte),
            _ => reply[at] = byte,
        }
    }
}
