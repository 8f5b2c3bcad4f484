//! Loading and saving rows, which Dremio does in SQL.

use async_trait::async_trait;

use super::api::Api;
use crate::{
    Error, Millis, Result,
    catalog::{Action, Answers, Control, EntryKind::*, Form, Input, Plan, Purpose},
    engine::CatalogAdmin,
    model::JobSpec,
    sql::{Dialect::Dremio, quote_path, quote_text, unquote_path},
};

const LOAD_FORMATS: &[(&str, &str)] = &[("csv", "CSV"), ("json", "JSON"), ("parquet", "Parquet")];
const HEADERS: &[(&str, &str)] = &[("true", "Column names"), ("false", "Data")];
const ON_ERROR: &[(&str, &str)] = &[("abort", "Stop, and load nothing"), ("continue", "Skip it")];
const STORAGE_FORMATS: &[(&str, &str)] = &[
    ("default", "The source's usual format"),
    ("parquet", "Parquet files"),
    ("json", "JSON files"),
];

#[async_trait(?Send)]
impl CatalogAdmin for Api {
    fn actions(&self) -> Vec<Action> {
        vec![
            Action::new("load", "Load files (COPY INTO)", Purpose::Load, &[Table]),
            Action::new("copy", "Copy to a new table", Purpose::Copy, &[Table, View]),
            Action::new("query", "Save a query as a table", Purpose::SaveQuery, &[Source, Folder]),
        ]
    }

    async fn form(&self, action: &str, path: &[String], _now: Millis) -> Result<Form> {
        let (title, verb, inputs) = match (action, path) {
            ("load", [.., table]) => (format!("Load files into {table}"), "Load", load_inputs()),
            ("copy", [folder @ .., table]) => {
                (format!("Copy {table}"), "Copy", destination(folder, &format!("{table}_copy")))
            }
            ("query", _) => {
                let query = vec![Input::new("sql", "Query to save", Control::Query)];
                ("Save a query as a table".into(), "Save", [query, destination(path, "")].concat())
            }
            _ => return Err(Action::unknown(action)),
        };
        Ok(Form { title, verb: verb.into(), inputs })
    }

    fn plan(&self, action: &str, path: &[String], answers: &Answers) -> Result<Plan> {
        let table = quote_path(path, Dremio);
        let (sql, warning) = match action {
            "load" => (copy_into(&table, answers)?, Some(format!("This adds rows to {table}."))),
            "copy" => (create_table(&format!("SELECT * FROM {table}"), answers)?, None),
            "query" => (create_table(answers.query("sql", Dremio)?, answers)?, None),
            _ => return Err(Action::unknown(action)),
        };
        Ok(Plan { job: Some(JobSpec::query(sql)), warning })
    }
}

fn load_inputs() -> Vec<Input> {
    let for_csv = |input: Input| input.short().only_if("format", &["csv"]);
    vec![
        Input::line("location", "Folder or file", "")
            .hint("In one of Dremio's sources, such as @lake/incoming. The table must be Iceberg."),
        Input::choice("format", "Format", LOAD_FORMATS).short(),
        Input::choice("on_error", "At a bad row", ON_ERROR)
            .short()
            .only_if("format", &["csv", "json"]),
        for_csv(Input::choice("header", "The first row holds", HEADERS)),
        for_csv(Input::line("separator", "Separator", ",")),
    ]
}

fn destination(folder: &[String], table: &str) -> Vec<Input> {
    vec![
        Input::line("folder", "Into source or folder", &quote_path(folder, Dremio))
            .hint("Dremio must be able to write there. An existing table is never replaced."),
        Input::line("table", "Into table", table).short(),
        Input::choice("stored", "Stored as", STORAGE_FORMATS).short(),
    ]
}

fn copy_into(table: &str, answers: &Answers) -> Result<String> {
    let location = answers.required("location", "the folder or file to load")?;
    let location = quote_text(&format!("@{}", location.trim_start_matches('@')), Dremio);
    let format = answers.choice("format", LOAD_FORMATS)?;
    let mut options = Vec::new();
    if format == "csv" {
        options.push(format!("EXTRACT_HEADER '{}'", answers.choice("header", HEADERS)?));
        // A tab or a space is a separator too, so this answer is not trimmed.
        let separator = answers.values.get("separator").filter(|it| !it.is_empty());
        options.push(format!(
            "FIELD_DELIMITER {}",
            quote_text(separator.map_or(",", |it| it), Dremio)
        ));
    }
    if answers.choice("on_error", ON_ERROR)? == "continue" {
        options.push("ON_ERROR 'continue'".into());
    }
    let options =
        if options.is_empty() { String::new() } else { format!("\n({})", options.join(", ")) };
    Ok(format!("COPY INTO {table}\nFROM {location}\nFILE_FORMAT '{format}'{options}"))
}

fn create_table(query: &str, answers: &Answers) -> Result<String> {
    let folder = answers.required("folder", "a source or folder")?;
    let mut path = unquote_path(folder).ok_or_else(|| {
        Error::Invalid(format!("{folder} is not a path such as lake.\"my folder\"."))
    })?;
    path.push(answers.required("table", "a name for the table")?.into());
    let stored = match answers.choice("stored", STORAGE_FORMATS)? {
        "default" => String::new(),
        format => format!(" STORE AS (type => '{format}')"),
    };
    Ok(format!("CREATE TABLE {}{stored} AS\n{query}", quote_path(&path, Dremio)))
}
