//! Datasets and tables, and what jobs do to them.

mod datasets;
mod effects;
mod routines;
mod stock;
mod tables;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::results::{page_token, position_of};
use crate::Response;
use crate::fake::Context;
use crate::wire::{self, Call, Refusal};

#[derive(Debug, Default)]
pub(super) struct Warehouse {
    /// Each project is stocked when it is first used.
    projects: BTreeMap<String, Datasets>,
    /// How many jobs have been looked at, and which of those have yet to write.
    vetted: usize,
    writing: Vec<usize>,
}

type Datasets = BTreeMap<String, Dataset>;

#[derive(Debug, Default)]
struct Dataset {
    /// The members of its resource that callers can set.
    members: Value,
    version: u32,
    tables: BTreeMap<String, Table>,
    /// The `routineType` of each.
    routines: BTreeMap<String, &'static str>,
    models: BTreeSet<String>,
}

#[derive(Debug, Default, Clone)]
struct Table {
    /// The members of its resource that a plain table does not have.
    members: Value,
    rows: u64,
}

impl Warehouse {
    /// Answers a call below `/projects/{project}/datasets`.
    pub fn route(
        &mut self,
        call: &Call,
        context: &Context,
        project: &str,
        path: &[&str],
    ) -> Result<Response, Refusal> {
        let all = self.datasets(project, context);
        let body = match (call.method(), path) {
            ("GET", []) => datasets::list(call, context, project, all)?,
            ("POST", []) => datasets::insert(call, project, all)?,
            ("DELETE", [id]) => return datasets::delete(call, project, id, all),
            (method, [id, rest @ ..]) => {
                let dataset = find(all, project, id)?;
                match (method, rest) {
                    ("GET", []) => datasets::get(call, project, id, dataset)?,
                    ("PATCH", []) => datasets::patch(call, project, id, dataset)?,
                    ("GET", ["tables"]) => tables::list(call, context, [project, id], dataset)?,
                    ("GET", ["tables", name]) => tables::get([project, id, name], dataset)?,
                    ("GET", [collection @ ("routines" | "models"), name @ ..]) => {
                        routines::route(call, context, [project, id], dataset, collection, name)?
                    }
                    ("GET", ["tables", name, "data"]) => {
                        return tables::data(call, context, [project, id, name], dataset);
                    }
                    _ => return Ok(wire::html(404, "Not Found")),
                }
            }
            _ => return Ok(wire::html(404, "Not Found")),
        };
        Ok(wire::json(200, body))
    }

    fn datasets(&mut self, project: &str, context: &Context) -> &mut Datasets {
        let stock = || stock::datasets(project, context.settings.archived_tables);
        self.projects.entry(project.into()).or_insert_with(stock)
    }
}

fn find<'a>(all: &'a mut Datasets, project: &str, id: &str) -> Result<&'a mut Dataset, Refusal> {
    let missing = || Refusal::not_found(format!("Not found: Dataset {project}:{id}"));
    let dataset = all.get_mut(id).ok_or_else(missing)?;
    if id == stock::RESTRICTED {
        let message = format!("Access Denied: Dataset {project}:{id}: The caller is not allowed.");
        return Err(Refusal::new(403, "accessDenied", message));
    }
    Ok(dataset)
}

/// One page of a list, under the member `name`, which an empty page leaves out.
pub(super) fn page<T>(
    call: &Call,
    context: &Context,
    name: &str,
    all: impl ExactSizeIterator<Item = T>,
    describe: impl Fn(T) -> Value,
) -> Result<Value, Refusal> {
    let start = call.param("pageToken").map(position_of).transpose()?.unwrap_or(0) as usize;
    let size = call.parsed("maxResults")?.unwrap_or(50).min(context.settings.list_page);
    let next = (start + size < all.len()).then(|| page_token((start + size) as u64));
    let items: Vec<_> = all.skip(start).take(size).map(describe).collect();
    Ok(json!({ name: (!items.is_empty()).then_some(items), "nextPageToken": next }))
}

/// `base` with the members of `more`.
fn merged(mut base: Value, more: &Value) -> Value {
    for (name, value) in more.as_object().into_iter().flatten() {
        base[name] = value.clone();
    }
    base
}
