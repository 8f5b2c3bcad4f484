//! Projects, datasets and what they hold. A path is `[project, dataset, table]`, or the start of that.

use futures::future::{OptionFuture, join_all};
use serde::de::DeserializeOwned;

use super::{
    api::{Api, exact_timestamps},
    schema,
    wire::*,
};
use crate::{
    Error, Result,
    catalog::{Description, Entry, EntryKind, EntryPage, Fact, Field, ROUTINE_MARK},
    data::decode::parse,
    engine::{
        resource::statistic,
        transport::{escaped, page_token},
    },
    json::to_json,
    result::Page,
    time::DAY,
};

resources! {
    /// A page of any collection.
    Listing {
        projects: Vec<Resource>,
        datasets: Vec<Resource>,
        tables: Vec<Resource>,
        routines: Vec<Resource>,
        models: Vec<Resource>,
        next_page_token: String,
        unreachable: Vec<String>,
    }

    /// A project, a dataset or something in one, which share many members.
    Resource {
        project_reference: Reference,
        dataset_reference: Reference,
        table_reference: Reference,
        routine_reference: Reference,
        model_reference: Reference,
        etag: String,
        friendly_name: String,
        description: String,
        location: String,
        labels: Object,
        r#type: String,
        schema: TableSchema,
        expiration_time: Int64,
        default_table_expiration_ms: Int64,
        time_partitioning: Partitioning,
        range_partitioning: Partitioning,
        require_partition_filter: bool,
        clustering: Clustering,
        view: View,
        materialized_view: View,
        external_data_configuration: External,
        access: Vec<Object>;
        num_rows: Int64,
        num_bytes: Int64,
        num_partitions: Int64,
        creation_time: Int64,
        last_modified_time: Int64,
    }

    Reference { project_id: String, dataset_id: String, table_id: String, routine_id: String, model_id: String }

    /// By time if it has a type, and then by the time of loading if it has no field.
    Partitioning { field: String, r#type: String }

    Clustering { fields: Vec<String> }

    View { query: String }

    External { source_uris: Vec<String> }
}

/// The reply of tabledata.list, but for its rows.
#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase")]
struct TableData {
    #[serde(default, deserialize_with = "statistic")]
    total_rows: Option<Int64>,
}

/// The collections below a dataset, each with the permission to list it.
const CONTENTS: [(&str, &str); 3] = [
    ("tables", "bigquery.tables.list"),
    ("routines", "bigquery.routines.list"),
    ("models", "bigquery.models.list"),
];

/// The address of the resource at `path`, or with `below`, of that part of it.
pub(super) fn address(path: &[String], below: &str) -> String {
    let collections = ["projects", "datasets", "tables"];
    let steps = collections.iter().zip(path).map(|(all, name)| format!("/{all}/{}", escaped(name)));
    format!("/bigquery/v2{}{below}?prettyPrint=false", steps.collect::<String>())
}

impl Api {
    pub(super) async fn resource<T: DeserializeOwned>(&self, address: &str) -> Result<T> {
        parse(&self.transport.get(address).await?)
    }

    /// A resource, and the members that it shares with tables.
    pub(super) async fn resource_with_common<T: DeserializeOwned>(
        &self,
        address: &str,
        permission: &'static str,
    ) -> Result<(T, Resource)> {
        let body = self.transport.get(address).await.map_err(with_permission_hint(permission))?;
        Ok((parse(&body)?, parse(&body)?))
    }

    pub(super) async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        match path.len() {
            0 => self.collection(path, ("projects", "resourcemanager.projects.get"), page).await,
            1 => self.collection(path, ("datasets", "bigquery.datasets.get"), page).await,
            2 => self.contents(path, page).await,
            _ => Ok(EntryPage::default()),
        }
    }

    /// A page of each of a dataset's collections that has one left. `page` holds all their tokens.
    async fn contents(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        let tokens: [Option<String>; 3] =
            page.map_or(Ok(Default::default()), |it| parse(it.as_bytes()))?;
        let pages = CONTENTS.into_iter().zip(&tokens).map(|(collection, token)| {
            let is_due = page.is_none() || token.is_some();
            OptionFuture::from(is_due.then(|| self.collection(path, collection, token.as_deref())))
        });
        let (mut all, mut tokens) = (EntryPage::default(), Vec::new());
        for (listed, (name, _)) in join_all(pages).await.into_iter().zip(CONTENTS) {
            let listed = match listed.transpose() {
                Ok(listed) => listed.unwrap_or_default(),
                Err(error) if name == "tables" => return Err(error),
                // An emulator may not have the method.
                Err(Error::HtmlReply { status: 404, .. }) => EntryPage::default(),
                Err(error) if matches!(error.status(), Some(404 | 501)) => EntryPage::default(),
                Err(error) if error.is_transient() || error == Error::SignInNeeded => {
                    return Err(error);
                }
                Err(error) => {
                    all.warning = Some(format!("Its {name} could not be listed. {error}"));
                    EntryPage::default()
                }
            };
            all.entries.extend(listed.entries);
            tokens.push(listed.next.filter(|token| !token.is_empty()));
        }
        all.next = tokens.iter().any(Option::is_some).then(|| to_json(&tokens));
        Ok(all)
    }

    async fn collection(
        &self,
        path: &[String],
        (name, permission): (&str, &'static str),
        page: Option<&str>,
    ) -> Result<EntryPage> {
        let page = page_token(page);
        let address = format!("{}&maxResults=1000{page}", address(path, &format!("/{name}")));
        let listing: Listing =
            self.resource(&address).await.map_err(with_permission_hint(permission))?;
        let resources =
            [listing.projects, listing.datasets, listing.tables, listing.routines, listing.models];
        let unreachable = listing.unreachable.filter(|regions| !regions.is_empty());
        Ok(EntryPage {
            entries: resources.into_iter().flatten().flatten().filter_map(entry).collect(),
            next: listing.next_page_token,
            warning: unreachable.map(|regions| {
                format!("Datasets in {} could not be listed just now.", regions.join(", "))
            }),
        })
    }

    pub(super) async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        match path {
            [_, _] => self.describe_resource(path, "bigquery.datasets.get").await,
            [_, _, name] => match name.strip_suffix(ROUTINE_MARK) {
                Some(routine) => self.describe_routine(&path[..2], routine).await,
                None => self.describe_table_or_model(path, name).await,
            },
            _ => Ok(Description { kind: EntryKind::Project, ..Description::default() }),
        }
    }

    /// The two share their names, so the path does not tell which it is.
    async fn describe_table_or_model(&self, path: &[String], name: &str) -> Result<Description> {
        let table = self.describe_resource(path, "bigquery.tables.get").await;
        let may_be_model = match &table {
            Ok(table) => table.kind == EntryKind::Model,
            Err(error) => error.status() == Some(404),
        };
        if !may_be_model {
            return table;
        }
        match self.describe_model(&path[..2], name).await {
            Err(Error::HtmlReply { .. }) => table,
            Err(error) if matches!(error.status(), Some(400 | 404 | 501)) => table,
            model => model,
        }
    }

    async fn describe_resource(
        &self,
        path: &[String],
        permission: &'static str,
    ) -> Result<Description> {
        let resource = self.resource(&address(path, "")).await;
        resource.map(description).map_err(with_permission_hint(permission))
    }

    /// tabledata.list, which is free, and whose rows come without their schema.
    pub(super) async fn preview(&self, path: &[String], limit: u64) -> Result<Page> {
        let table = self.resource::<Resource>(&address(path, "")).await;
        let table = table.map_err(with_permission_hint("bigquery.tables.get"))?;
        let columns = schema::columns(&table.schema.unwrap_or_default().fields);
        let format = exact_timestamps(schema::has_picoseconds(&columns));
        let rows = format!("{}&maxResults={limit}&formatOptions.{format}", address(path, "/data"));
        let body = self
            .transport
            .get(&rows)
            .await
            .map_err(with_permission_hint("bigquery.tables.getData"))?;
        super::page(columns.into(), &body, parse::<TableData>(&body)?.total_rows.map(Int64::count))
    }
}

/// Names the permission that a denied call takes, unless BigQuery's own message names one.
pub(super) fn with_permission_hint(permission: &'static str) -> impl Fn(Error) -> Error {
    move |mut error| {
        if let Error::Refused(refusal) = &mut error
            && refusal.reason.as_deref() == Some("accessDenied")
            && !refusal.message.contains("bigquery.")
        {
            let message = refusal.message.trim_end_matches('.');
            refusal.message = format!("{message}. This takes the permission {permission}.");
        }
        error
    }
}

impl Resource {
    fn kind(&self) -> EntryKind {
        match self.r#type.as_deref() {
            _ if self.project_reference.is_some() => EntryKind::Project,
            _ if self.dataset_reference.is_some() => EntryKind::Dataset,
            _ if self.routine_reference.is_some() => EntryKind::Routine,
            _ if self.model_reference.is_some() => EntryKind::Model,
            Some("MODEL") => EntryKind::Model,
            Some("VIEW") => EntryKind::View,
            Some("MATERIALIZED_VIEW") => EntryKind::MaterializedView,
            Some("EXTERNAL") => EntryKind::ExternalTable,
            Some("SNAPSHOT") => EntryKind::Snapshot,
            _ => EntryKind::Table,
        }
    }

    fn partitioning(&self) -> Option<String> {
        let by_range = || Some(format!("By ranges of {}", self.partition_column()?));
        let Some(time) = &self.time_partitioning else { return by_range() };
        let unit = time.r#type.as_deref().unwrap_or("DAY").to_lowercase();
        Some(format!("By {unit} on {}", self.partition_column()?))
    }

    fn partition_column(&self) -> Option<String> {
        let partitioning = self.time_partitioning.as_ref().or(self.range_partitioning.as_ref())?;
        Some(partitioning.field.clone().unwrap_or("_PARTITIONTIME".into()))
    }

    pub(super) fn facts(&self) -> Vec<(String, Fact)> {
        let text = |text: Option<String>| text.filter(|text| !text.is_empty()).map(Fact::Text);
        let timestamp = |at: Option<Int64>| at.map(|at| Fact::Moment(at.0));
        let labels = self.labels.iter().flatten();
        let labels: Vec<_> =
            labels.map(|(key, value)| format!("{key}: {}", value.as_str().unwrap_or(""))).collect();
        let files = self.external_data_configuration.as_ref().and_then(|e| e.source_uris.as_ref());
        let lifetime =
            |ms: Int64| format!("{} days after they are made", ms.0 as f64 / (DAY * 1000) as f64);
        let filter = self.require_partition_filter.filter(|is_required| *is_required);
        let facts = [
            ("Name", text(self.friendly_name.clone())),
            ("Partitioned", text(self.partitioning())),
            ("Partition filter", text(filter.map(|_| "Required".into()))),
            ("Partitions", self.num_partitions.map(|count| Fact::Count(count.count()))),
            ("Files", text(files.map(|uris| uris.join(", ")))),
            ("Location", text(self.location.clone())),
            ("Created", timestamp(self.creation_time)),
            ("Modified", timestamp(self.last_modified_time)),
            ("Expires", timestamp(self.expiration_time)),
            ("Tables expire", text(self.default_table_expiration_ms.map(lifetime))),
            ("Labels", text(Some(labels.join(", ")))),
        ];
        Fact::those_known(facts)
    }
}

fn entry(resource: Resource) -> Option<Entry> {
    let kind = resource.kind();
    let name = match kind {
        EntryKind::Project => resource.project_reference?.project_id?,
        EntryKind::Dataset => resource.dataset_reference?.dataset_id?,
        EntryKind::Routine => resource.routine_reference?.routine_id? + ROUTINE_MARK,
        _ => match resource.model_reference {
            Some(model) => model.model_id?,
            None => resource.table_reference?.table_id?,
        },
    };
    // Only projects have generated ids, so only they show a label.
    let is_shown =
        |label: &String| kind == EntryKind::Project && !label.is_empty() && *label != name;
    Some(Entry { label: resource.friendly_name.filter(is_shown), name, kind })
}

fn description(resource: Resource) -> Description {
    let kind = resource.kind();
    // BigQuery reports 0 for what it does not store.
    let is_stored = !matches!(kind, EntryKind::View | EntryKind::ExternalTable);
    Description {
        kind,
        facts: resource.facts(),
        partitioned_by: resource.partition_column().into_iter().collect(),
        clustered_by: resource.clustering.and_then(|by| by.fields).unwrap_or_default(),
        comment: resource.description,
        fields: fields(&resource.schema.unwrap_or_default().fields),
        rows: resource.num_rows.filter(|_| is_stored).map(Int64::count),
        bytes: resource.num_bytes.filter(|_| is_stored).map(Int64::count),
        sql: resource.view.or(resource.materialized_view).and_then(|view| view.query),
        has_free_preview: matches!(kind, EntryKind::Table | EntryKind::Snapshot),
        has_access_list: kind == EntryKind::Dataset,
    }
}

fn fields(schema: &Option<Vec<FieldSchema>>) -> Vec<Field> {
    let field = |(sent, column): (&FieldSchema, _)| Field {
        required: sent.mode.as_deref() == Some("REQUIRED"),
        comment: sent.description.clone(),
        fields: fields(&sent.fields),
        ..Field::from(&column)
    };
    schema.iter().flatten().zip(schema::columns(schema)).map(field).collect()
}
