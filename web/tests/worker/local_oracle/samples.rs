//! Random values of each DuckDB type in each container, two deep, with the text that each must have.

use std::collections::BTreeMap;

use fastrand::Rng;
use jobdeck_core::result::Kind;

use crate::{cases::texts, tab::Tab};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Container {
    List,
    Array,
    Struct,
    MapValue,
    MapKey,
    Union,
}

use Container::*;

/// A type that is not nested, and some of its values.
pub struct Leaf {
    pub type_name: String,
    pub values: Vec<Sample>,
}

/// A value that is not NULL.
#[derive(Clone)]
pub struct Sample {
    pub sql: String,
    /// As a cell of its own.
    pub text: String,
    /// Within another value.
    json: String,
    /// The texts of the values within it, which a search must find.
    pub leaves: Vec<String>,
}

/// Each way to nest up to two containers, the outer one first.
pub fn shapes() -> Vec<Vec<Container>> {
    let all = [List, Array, Struct, MapValue, MapKey, Union];
    let pairs = all.iter().flat_map(|outer| all.map(|inner| vec![*outer, inner]));
    [vec![]].into_iter().chain(all.map(|one| vec![one])).chain(pairs).collect()
}

/// Every type, with values whose text has been checked against DuckDB's own. A type is there again
/// under an alias where its extreme values and its usual ones take different ways.
pub async fn every_type(tab: &Tab) -> Vec<Leaf> {
    let types: BTreeMap<String, Vec<String>> =
        serde_json::from_str(include_str!("../../../../tests/support/duckdb-types.json")).unwrap();
    let mut leaves = Vec::new();
    for (type_name, inputs) in types {
        let cast = |input: &String| {
            let text = input.replace('\'', "''").replace('\0', "' || chr(0) || '");
            format!("CAST('{text}' AS {type_name})")
        };
        let casts: Vec<_> = inputs.iter().map(cast).collect();
        let own = if type_name == "BLOB" { "base64(v)" } else { "v::VARCHAR" };
        let sql = format!("SELECT v, {own} FROM unnest([{}]) t(v)", casts.join(", "));
        let results = tab.results(&sql).await;
        let kind = &results.columns()[0].kind;
        let sample = |(sql, row): (String, Vec<String>)| {
            let [text, own] = <[String; 2]>::try_from(row).unwrap();
            let float = text.parse::<f64>().ok().filter(|_| *kind == Kind::Float);
            match float {
                Some(float) => {
                    assert_eq!(float.to_string(), own.parse::<f64>().unwrap().to_string())
                }
                None => assert_eq!(text, own, "{type_name}"),
            }
            let is_bare = (kind.is_number()
                || ["BOOLEAN", "BIGNUM", "VARINT"].contains(&&*type_name))
                && float.is_none_or(f64::is_finite);
            let json = if is_bare { text.clone() } else { quoted(&text) };
            Sample { sql, leaves: vec![text.clone()], text, json }
        };
        let values = casts.into_iter().zip(texts(&results).await).map(sample).collect();
        leaves.push(Leaf { type_name, values });
    }
    leaves
}

fn quoted(text: &str) -> String {
    serde_json::to_string(text).unwrap()
}

impl Leaf {
    pub fn type_in(&self, shape: &[Container]) -> String {
        let Some((outer, rest)) = shape.split_first() else { return self.type_name.clone() };
        let inner = self.type_in(rest);
        match outer {
            List => format!("{inner}[]"),
            Array => format!("{inner}[2]"),
            Struct => format!("STRUCT(field {inner}, flag BOOLEAN)"),
            MapValue => format!("MAP(TINYINT, {inner})"),
            MapKey => format!("MAP({inner}, BOOLEAN)"),
            Union => format!("UNION(member {inner}, other VARCHAR)"),
        }
    }

    /// A value, or now and then NULL.
    pub fn maybe(&self, shape: &[Container], random: &mut Rng) -> Option<Sample> {
        (random.u8(..6) > 0).then(|| self.sample(shape, random))
    }

    fn sample(&self, shape: &[Container], random: &mut Rng) -> Sample {
        let Some((outer, rest)) = shape.split_first() else {
            return random.choice(&self.values).unwrap().clone();
        };
        let (count, flag) = (if *outer == Array { 2 } else { random.usize(..3) }, random.bool());
        let parts: Vec<_> = match outer {
            List | Array | MapValue => (0..count).map(|_| self.maybe(rest, random)).collect(),
            Struct => vec![self.maybe(rest, random)],
            MapKey | Union => vec![Some(self.sample(rest, random))],
        };
        let leaves = parts.iter().flatten().flat_map(|part| part.leaves.clone()).collect();
        let null = format!("NULL::{}", self.type_in(rest));
        let sql = parts.iter().map(|part| part.as_ref().map_or(&*null, |part| &*part.sql));
        let sql = sql.collect::<Vec<_>>().join(", ");
        let items = parts.iter().map(|part| part.as_ref().map_or("null", |part| &*part.json));
        let items: Vec<_> = items.collect();
        let (sql, json) = match outer {
            List | Array => (format!("[{sql}]"), format!("[{}]", items.join(", "))),
            Struct => (
                format!("{{field: {sql}, flag: {flag}}}"),
                format!(r#"{{"field": {}, "flag": {flag}}}"#, items[0]),
            ),
            MapValue => {
                let entries =
                    items.iter().enumerate().map(|(at, item)| format!(r#""{at}": {item}"#));
                let entries = entries.collect::<Vec<_>>().join(", ");
                (format!("MAP(range({count}), [{sql}])"), format!("{{{entries}}}"))
            }
            MapKey => {
                let key = quoted(&parts[0].as_ref().unwrap().text);
                (format!("MAP([{sql}], [{flag}])"), format!("{{{key}: {flag}}}"))
            }
            Union => {
                let (tag, member) = match parts[0].clone().filter(|_| count > 0) {
                    Some(member) => ("member", member),
                    None => ("other", Sample::of_text(&format!("else {}", rest.len()))),
                };
                let sql = format!("union_value({tag} := {})::{}", member.sql, self.type_in(shape));
                return Sample { sql, ..member };
            }
        };
        Sample { sql: format!("{sql}::{}", self.type_in(shape)), text: json.clone(), json, leaves }
    }
}

impl Sample {
    fn of_text(text: &str) -> Self {
        Self { sql: format!("'{text}'"), text: text.into(), json: quoted(text), leaves: Vec::new() }
    }
}
