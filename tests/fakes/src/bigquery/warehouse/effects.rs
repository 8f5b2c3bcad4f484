//! What jobs do to tables: those with a destination, and `CREATE KIND` or `DROP TABLE dataset.name`.

use super::{Dataset, Table, Warehouse};
use crate::Outcome;
use crate::bigquery::resource;
use crate::fake::Context;
use crate::job::Job;

/// A project, a dataset and a table, and what is done to its rows.
type Write = ([String; 3], String);

impl Warehouse {
    /// Dooms new jobs that would overwrite rows unasked, and applies those that have succeeded.
    pub fn catch_up(&mut self, context: &mut Context) {
        for index in std::mem::replace(&mut self.vetted, context.jobs.all.len())..self.vetted {
            let Some(([project, dataset, name], how)) = write_of(&context.jobs.all[index]) else {
                continue;
            };
            let dataset = self.datasets(&project, context).get(&dataset);
            let table = dataset.and_then(|dataset| dataset.tables.get(&name));
            let Job { scenario, configuration, .. } = &mut context.jobs.all[index];
            let load = &configuration["load"];
            let is_text = load["sourceFormat"] == "CSV";
            if how == "WRITE_EMPTY" && table.is_some_and(|table| table.rows > 0) {
                scenario.fail = Some("duplicate".into());
                scenario.message = Some(format!("Already Exists: Table {name}"));
            } else if is_text
                && table.is_none()
                && load["autodetect"] != true
                && load["schema"].is_null()
            {
                scenario.fail = Some("invalid".into());
                scenario.message = Some("No schema specified on job or table.".into());
            }
            self.writing.push(index);
        }
        for index in std::mem::take(&mut self.writing) {
            let job = &context.jobs.all[index];
            match job.outcome(context.now) {
                Outcome::Succeeded => _ = self.apply(job, context),
                Outcome::Queued | Outcome::Running => self.writing.push(index),
                _ => {}
            }
        }
    }

    fn apply(&mut self, job: &Job, context: &Context) -> Option<()> {
        let ([project, dataset, name], how) = write_of(job)?;
        let Dataset { tables, routines, models, .. } =
            self.datasets(&project, context).get_mut(&dataset)?;
        match how.as_str() {
            "CREATE_FUNCTION" => _ = routines.insert(name, "SCALAR_FUNCTION"),
            "CREATE_PROCEDURE" => _ = routines.insert(name, "PROCEDURE"),
            "CREATE_MODEL" => _ = models.insert(name),
            "DROP" => _ = tables.remove(&name),
            "WRITE_APPEND" => tables.entry(name).or_default().rows += job.scenario.affected,
            // The schema goes, and with it descriptions and policy tags.
            "WRITE_TRUNCATE" => {
                tables.insert(name, Table { rows: job.scenario.affected, ..Table::default() });
            }
            _ => tables.entry(name).or_default().rows = job.scenario.affected,
        }
        Some(())
    }
}

fn write_of(job: &Job) -> Option<Write> {
    let kind = resource::kind(job);
    let settings = &job.configuration[kind];
    let part = |name: &str| Some(settings["destinationTable"][name].as_str()?.to_owned());
    if let Some(table) = part("tableId") {
        let default = if kind == "load" { "WRITE_APPEND" } else { "WRITE_EMPTY" };
        let how = settings["writeDisposition"].as_str().unwrap_or(default);
        return Some(([part("projectId")?, part("datasetId")?, table], how.into()));
    }
    let how = match job.statement() {
        "CREATE_TABLE" | "CREATE_TABLE_AS_SELECT" => "WRITE_TRUNCATE",
        "DROP_TABLE" => "DROP",
        kind @ ("CREATE_FUNCTION" | "CREATE_PROCEDURE" | "CREATE_MODEL") => kind,
        _ => return None,
    };
    let (dataset, table) = job.sql.split_whitespace().nth(2)?.split('(').next()?.split_once('.')?;
    // The project of `defaultDataset` has no bearing on a name that has its own dataset.
    let mut properties = settings["connectionProperties"].as_array().into_iter().flatten();
    let chosen = properties.find(|property| property["key"] == "dataset_project_id");
    let project = chosen.and_then(|property| property["value"].as_str()).unwrap_or(&job.project);
    Some(([project.into(), dataset.into(), table.into()], how.into()))
}
