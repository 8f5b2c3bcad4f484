//! The forms for jobs that load, extract, copy or save rows.

use serde_json::{Value, json};

use super::{api::Api, catalog::address, configuration, datasets::checked_name, wire::Object};
use crate::{
    Error, Millis, Result,
    catalog::{Answers, Control, Form, Input, Plan},
    model::JobSpec,
    sql::Dialect,
};

const TABLE_REFERENCE: [&str; 3] = ["projectId", "datasetId", "tableId"];
const JSON_LINES: &str = "NEWLINE_DELIMITED_JSON";
/// The first is the default. It is always sent, because BigQuery's own for a load is to append.
const DISPOSITIONS: &[(&str, &str)] = &[
    ("WRITE_EMPTY", "Stop, and change nothing"),
    ("WRITE_APPEND", "Add to them"),
    ("WRITE_TRUNCATE_DATA", "Replace them"),
    ("WRITE_TRUNCATE", "Replace the whole table"),
];
/// A copy cannot replace only the rows.
const COPY_DISPOSITIONS: &[(&str, &str)] = &[DISPOSITIONS[0], DISPOSITIONS[1], DISPOSITIONS[3]];
const MATCHES: &[(&str, &str)] = &[("NAME", "By header name"), ("POSITION", "By position")];
const SOURCES: &[(&str, &str)] = &[("file", "A file on this computer"), ("uris", "Cloud Storage")];
const LOAD_FORMATS: &[(&str, &str)] = &[
    ("auto", "As the file's name says"),
    ("CSV", "CSV"),
    (JSON_LINES, "JSON Lines"),
    ("PARQUET", "Parquet"),
    ("AVRO", "Avro"),
    ("ORC", "ORC"),
];
const EXTRACT_FORMATS: &[(&str, &str)] =
    &[("PARQUET", "Parquet"), ("CSV", "CSV"), (JSON_LINES, "JSON Lines"), ("AVRO", "Avro")];
const COMPRESSIONS: &[(&str, &str)] = &[("NONE", "None"), ("GZIP", "gzip")];
const SEPARATORS: &[(&str, &str)] =
    &[("auto", "Comma, or tab in .tsv"), (";", "Semicolon"), ("tab", "Tab"), ("|", "Vertical bar")];
/// The first extension of a format is the one that we write.
const EXTENSIONS: &[(&str, &str)] = &[
    ("csv", "CSV"),
    ("tsv", "CSV"),
    ("jsonl", JSON_LINES),
    ("ndjson", JSON_LINES),
    ("json", JSON_LINES),
    ("parquet", "PARQUET"),
    ("avro", "AVRO"),
    ("orc", "ORC"),
];

pub(super) fn load_form(path: &[String]) -> Form {
    let for_csv = |input: Input| input.short().only_if("format", &["auto", "CSV"]);
    let for_text = |input: Input| input.only_if("format", &["auto", "CSV", JSON_LINES]);
    let mut inputs = vec![
        Input::choice("source", "From", SOURCES).short(),
        Input::choice("format", "Format", LOAD_FORMATS).short(),
        Input::new("file", "File to upload", Control::File).only_if("source", &["file"]),
        Input::new("uris", "gs:// URIs", Control::Lines)
            .hint("One a line. Each may hold one *.")
            .only_if("source", &["uris"]),
    ];
    inputs.extend(destination_inputs("load", path, path.get(2).map_or("", String::as_str)));
    inputs.extend([
        for_text(Input::line("bad_rows", "Bad rows to allow", "0").short()),
        for_csv(Input::line("header_rows", "Header rows of a CSV", "1")),
        for_csv(Input::choice("separator", "Separator of a CSV", SEPARATORS)),
        for_csv(Input::choice("match_by", "Match a CSV’s fields", MATCHES)),
        for_text(Input::line("columns", "Columns", "").hint(
            "Such as zip:STRING, amount:NUMERIC. If blank, BigQuery guesses those of a new table, \
             which can drop leading zeros and round decimals.",
        )),
    ]);
    Form { title: "Load data".into(), verb: "Load".into(), inputs }
}

pub(super) fn load(project: &str, answers: &Answers) -> Result<Plan> {
    let upload = match answers.choice("source", SOURCES)? {
        "file" => Some(answers.file.clone().ok_or_else(|| invalid("Choose a file."))?),
        _ => None,
    };
    let mut load = json!({});
    let source = match &upload {
        Some(file) if file.size == 0 => return Err(invalid(format!("{} is empty.", file.name))),
        Some(file) => &file.name,
        None => {
            let lines = answers.required("uris", "a gs:// URI")?.lines().map(str::trim);
            let uris: Vec<_> =
                lines.filter(|uri| !uri.is_empty()).map(uri).collect::<Result<_>>()?;
            load["sourceUris"] = uris.clone().into();
            uris.first().copied().unwrap_or_default()
        }
    };
    let name = source.to_lowercase();
    let extension = name.trim_end_matches(".gz").rsplit('.').next().unwrap_or_default();
    let format = match answers.choice("format", LOAD_FORMATS)? {
        "auto" => {
            EXTENSIONS.iter().find(|(known, _)| *known == extension).map(|(_, format)| *format)
        }
        format => Some(format),
    };
    let format = format.ok_or_else(|| invalid(format!("Choose the format of {source}.")))?;
    load["sourceFormat"] = format.into();

    if format == "CSV" {
        let header_rows = count(answers, "header_rows", "header rows")?;
        load["skipLeadingRows"] = header_rows.into();
        if header_rows > 0 {
            // Left to itself, BigQuery goes by position unless it guesses the columns.
            load["sourceColumnMatch"] = answers.choice("match_by", MATCHES)?.into();
        }
        load["allowQuotedNewlines"] = true.into();
        load["fieldDelimiter"] = match (answers.choice("separator", SEPARATORS)?, extension) {
            ("tab", _) | ("auto", "tsv") => "\t",
            ("auto", _) => ",",
            (separator, _) => separator,
        }
        .into();
    }
    match format {
        "CSV" | JSON_LINES => {
            load["maxBadRecords"] = count(answers, "bad_rows", "bad rows")?.into();
            // A table that keeps its columns needs rows that fit those, not a guess.
            let keeps_columns =
                matches!(answers.get("existing"), "WRITE_APPEND" | "WRITE_TRUNCATE_DATA");
            match answers.get("columns") {
                "" => load["autodetect"] = (!keeps_columns).into(),
                columns => load["schema"] = schema(columns)?,
            }
        }
        // Without these, lists arrive wrapped in records, and timestamps as integers.
        "PARQUET" => load["parquetOptions"] = json!({"enableListInference": true}),
        "AVRO" => load["useAvroLogicalTypes"] = true.into(),
        _ => {}
    }
    // By default a name such as `Amount ($)` fails the load, and so does a wide decimal.
    if matches!(format, "CSV" | "PARQUET") {
        load["columnNameCharacterMap"] = "V2".into();
    }
    if matches!(format, "PARQUET" | "AVRO" | "ORC") {
        load["decimalTargetTypes"] = json!(["NUMERIC", "BIGNUMERIC", "STRING"]);
    }
    let mut plan = write_plan("load", load, project, answers)?;
    if let Some(job) = &mut plan.job {
        job.title = format!("Load {source} into {}", answers.get("table"));
        job.upload = upload.clone();
    }
    Ok(plan)
}

impl Api {
    /// Has BigQuery guess the columns of a load that was to take its table's, if there is no table.
    pub(super) async fn with_columns(&self, mut configuration: Object) -> Object {
        let Some(load) = configuration.get_mut("load") else { return configuration };
        if load["autodetect"] == false && load["schema"].is_null() {
            let part = |key| load["destinationTable"][key].as_str().unwrap_or_default().to_owned();
            let table = self.transport.get(&address(&TABLE_REFERENCE.map(part), "")).await;
            if table.is_err_and(|error| error.status() == Some(404)) {
                load["autodetect"] = true.into();
            }
        }
        configuration
    }
}

pub(super) fn extract_form(table: &str, now: Millis) -> Form {
    // BigQuery replaces files without asking, so the name that we offer is a new one.
    let timestamp = jiff::Timestamp::from_millisecond(now).unwrap_or_default();
    let name = format!("{table}-{}-*", timestamp.strftime("%Y%m%d-%H%M%S"));
    let inputs = vec![
        Input::line("folder", "Bucket and folder", "").hint("Such as gs://my-bucket/exports."),
        Input::line("name", "File name", &name)
            .hint("The * numbers the files, each of up to 1 GB. Files of this name are replaced."),
        Input::choice("format", "Format", EXTRACT_FORMATS).short(),
        Input::choice("compression", "Compression", COMPRESSIONS)
            .short()
            .only_if("format", &["CSV", JSON_LINES]),
    ];
    Form { title: format!("Extract {table} to Cloud Storage"), verb: "Extract".into(), inputs }
}

pub(super) fn extract(path: &[String], answers: &Answers) -> Result<Plan> {
    let folder = answers.required("folder", "a bucket")?.trim_end_matches('/');
    let name = answers.required("name", "a file name")?;
    let format = answers.choice("format", EXTRACT_FORMATS)?;
    let extension = EXTENSIONS.iter().find(|(_, known)| *known == format).map_or("", |(it, _)| it);
    let mut target =
        format!("{folder}/{}.{extension}", name.trim_end_matches(&format!(".{extension}")));
    let mut extract = json!({"sourceTable": reference(path), "destinationFormat": format});
    if answers.choice("compression", COMPRESSIONS)? == "GZIP" {
        extract["compression"] = "GZIP".into();
        target += ".gz";
    }
    if format == "AVRO" {
        extract["useAvroLogicalTypes"] = true.into();
    }
    extract["destinationUris"] = json!([uri(&target)?]);
    Ok(Plan { job: Some(job("extract", extract)), warning: None })
}

pub(super) fn copy_form(path: &[String], table: &str) -> Form {
    let inputs = destination_inputs("copy", path, &format!("{table}_copy")).into();
    Form { title: format!("Copy {table}"), verb: "Copy".into(), inputs }
}

pub(super) fn copy(path: &[String], answers: &Answers) -> Result<Plan> {
    let project = path.first().map_or("", String::as_str);
    if destination(project, answers)? == path {
        return Err(invalid("A table cannot be copied onto itself."));
    }
    write_plan("copy", json!({"sourceTables": [reference(path)]}), project, answers)
}

pub(super) fn query_form(path: &[String]) -> Form {
    let mut inputs = vec![Input::new("sql", "Query to save", Control::Query)];
    inputs.extend(destination_inputs("query", path, ""));
    Form { title: "Save a query as a table".into(), verb: "Save".into(), inputs }
}

pub(super) fn query(project: &str, answers: &Answers) -> Result<Plan> {
    let sql = answers.query("sql", Dialect::GoogleSql)?;
    write_plan("query", json!({"query": sql}), project, answers)
}

fn dispositions(kind: &str) -> &'static [(&'static str, &'static str)] {
    if kind == "copy" { COPY_DISPOSITIONS } else { DISPOSITIONS }
}

fn destination_inputs(kind: &str, path: &[String], table: &str) -> [Input; 3] {
    let dataset = path.get(..2).map(|dataset| dataset.join(".")).unwrap_or_default();
    [
        Input::line("dataset", "Into dataset", &dataset).short(),
        Input::line("table", "Into table", table).short(),
        Input::choice("existing", "If that table has rows", dispositions(kind)).short(),
    ]
}

/// The table that the answers name, in `project` unless they name another.
fn destination(project: &str, answers: &Answers) -> Result<[String; 3]> {
    let dataset = answers.required("dataset", "a dataset")?.trim_matches('`');
    let (project, dataset) = dataset.rsplit_once('.').unwrap_or((project, dataset));
    let table = answers.required("table", "a name for the table")?;
    Ok([project, checked_name(dataset)?, table].map(String::from))
}

/// A job of `kind` that writes to the table that the answers name.
fn write_plan(kind: &str, mut settings: Value, project: &str, answers: &Answers) -> Result<Plan> {
    let table = destination(project, answers)?;
    let existing = answers.choice("existing", dispositions(kind))?;
    settings["destinationTable"] = reference(&table);
    settings["createDisposition"] = "CREATE_IF_NEEDED".into();
    settings["writeDisposition"] = existing.into();
    let name = table.join(".");
    let warning = match existing {
        "WRITE_APPEND" => Some(format!("This adds rows to {name}.")),
        "WRITE_TRUNCATE_DATA" => Some(format!("This replaces all rows of {name}.")),
        "WRITE_TRUNCATE" => Some(format!(
            "This replaces all rows and columns of {name}. The table loses its row access \
             policies and constraints, and can lose its policy tags and column descriptions."
        )),
        _ => None,
    };
    Ok(Plan { job: Some(job(kind, settings)), warning })
}

fn job(kind: &str, settings: Value) -> JobSpec {
    configuration::to_spec(Object::from_iter([(kind.into(), settings)]), None, None)
}

fn reference(path: &[String]) -> Value {
    TABLE_REFERENCE.into_iter().zip(path.iter().cloned()).collect()
}

fn uri(text: &str) -> Result<&str> {
    match text.strip_prefix("gs://").and_then(|rest| rest.split_once('/')) {
        Some((bucket, name))
            if !bucket.is_empty()
                && !name.is_empty()
                && !bucket.contains('*')
                && name.matches('*').count() < 2 =>
        {
            Ok(text)
        }
        _ => {
            Err(invalid(format!("{text} is not of the form gs://bucket/name, with at most one *.")))
        }
    }
}

fn count(answers: &Answers, key: &str, what: &str) -> Result<i32> {
    let number = Some(answers.get(key)).filter(|text| !text.is_empty()).map_or(Ok(0), str::parse);
    let number = number.ok().filter(|number| *number >= 0);
    number.ok_or_else(|| invalid(format!("The number of {what} must be a whole number.")))
}

/// `name:TYPE, …`, where a type may have its sizes, as in `NUMERIC(10,2)` or `STRING(5)`.
fn schema(columns: &str) -> Result<Value> {
    let mut is_in_brackets = false;
    let columns = columns.split(|c| {
        is_in_brackets = c == '(' || is_in_brackets && c != ')';
        c == ',' && !is_in_brackets
    });
    let field = |column: &str| {
        let wrong =
            || invalid(format!("The column \"{}\" is not of the form name:TYPE.", column.trim()));
        schema_field(column).ok_or_else(wrong)
    };
    let fields = columns.filter(|column| !column.trim().is_empty()).map(field);
    Ok(json!({"fields": fields.collect::<Result<Vec<_>>>()?}))
}

fn schema_field(column: &str) -> Option<Value> {
    let (name, kind) = column.rsplit_once(':')?;
    let (kind, sizes) = match kind.split_once('(') {
        Some((kind, rest)) => (kind, rest.trim_end().strip_suffix(')')?.split(',').collect()),
        None => (kind, Vec::new()),
    };
    let (name, kind) = (name.trim(), kind.trim().to_uppercase());
    let keys: &[&str] =
        if matches!(&*kind, "STRING" | "BYTES") { &["maxLength"] } else { &["precision", "scale"] };
    let mut field = json!({"name": name, "type": kind});
    for (at, size) in sizes.into_iter().enumerate() {
        field[*keys.get(at)?] = size.trim().parse::<u32>().ok()?.to_string().into();
    }
    (!name.is_empty() && !kind.is_empty()).then_some(field)
}

fn invalid(message: impl Into<String>) -> Error {
    Error::Invalid(message.into())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_type_can_have_its_sizes() {
        let fields = serde_json::json!([
            {"name": "amount", "type": "NUMERIC", "precision": "10", "scale": "2"},
            {"name": "zip", "type": "STRING", "maxLength": "5"},
        ]);
        assert_eq!(
            super::schema("amount:numeric(10, 2), zip:STRING(5)").unwrap()["fields"],
            fields
        );
        assert!(
            super::schema("zip:STRING(5,2)").is_err() && super::schema("a:NUMERIC(10").is_err()
        );
    }
}
