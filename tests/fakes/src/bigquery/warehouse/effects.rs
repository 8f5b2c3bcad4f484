//! What jobs do to tables: those with a destination, and `CREATE TABLE` or `DROP TABLE dataset.name`.

use super::Warehouse;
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
            if how == "WRITE_EMPTY" && table.is_some_and(|table| table.rows > 0) {
                let scenario = &mut context.jobs.all[index].scenario;
                scenario.fail = Some("duplicate".into());
                scenario.message = Some(format!("Already Exists: Table {name}"));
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
        let tables = &mut self.datasets(&project, context).get_mut(&dataset)?.tables;
        match how.as_str() {
            "DROP" => _ = tables.remove(&name),
            "WRITE_APPEND" => tables.entry(name).or_default().rows += job.scenario.affected,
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
        _ => return None,
    };
    let (dataset, table) = job.sql.split_whitespace().nth(2)?.split_once('.')?;
    Some(([job.project.clone(), dataset.into(), table.into()], how.into()))
}
