//! Sources, spaces, folders and datasets.

use super::{api::Api, schema, wire::FieldSchema};
use crate::{
    Result,
    catalog::{Description, Entry, EntryKind, EntryPage, Fact, Field},
    engine::transport::{escaped, page_token},
};

resources! {
    /// The root, whose children are its `data`, or anything below it.
    Entity {
        data: Vec<Child>,
        children: Vec<Child>,
        next_page_token: String,
        entity_type: String,
        r#type: String,
        description: String,
        fields: Vec<FieldSchema>,
        sql: String,
        sql_context: Vec<String>,
        format: Format;
        created_at: String,
    }

    Child { path: Vec<String>, r#type: String, container_type: String, dataset_type: String }

    Format { r#type: String }
}

impl Api {
    pub(super) async fn children(&self, path: &[String], page: Option<&str>) -> Result<EntryPage> {
        let page = page_token(page);
        let entity: Entity = match path {
            [] => self.get("/catalog").await?,
            _ => self.get(&format!("{}?maxChildren=1000{page}", by_path(path))).await?,
        };
        let children = entity.data.or(entity.children).unwrap_or_default();
        let entries = children.into_iter().filter_map(entry).collect();
        Ok(EntryPage { entries, next: entity.next_page_token, warning: None })
    }

    pub(super) async fn describe_entry(&self, path: &[String]) -> Result<Description> {
        let entity: Entity = self.get(&format!("{}?maxChildren=1", by_path(path))).await?;
        let kind = match (entity.entity_type.as_deref(), entity.r#type.as_deref()) {
            (Some("dataset"), Some("VIRTUAL_DATASET")) => EntryKind::View,
            (Some("dataset"), _) => EntryKind::Table,
            (Some("file"), _) => EntryKind::File,
            (Some("source"), _) => EntryKind::Source,
            (Some("space" | "home"), _) => EntryKind::Space,
            _ => EntryKind::Folder,
        };
        let created = entity.created_at.and_then(|at| at.parse::<jiff::Timestamp>().ok());
        let context = entity.sql_context.filter(|path| !path.is_empty());
        let facts = [
            ("Format", entity.format.and_then(|format| format.r#type).map(Fact::Text)),
            ("Context of its SQL", context.map(|path| Fact::Text(path.join(".")))),
            ("Created", created.map(|at| Fact::Moment(at.as_millisecond()))),
        ];
        Ok(Description {
            kind,
            comment: entity.description,
            fields: schema::columns(&entity.fields).iter().map(Field::from).collect(),
            sql: entity.sql,
            facts: Fact::those_known(facts),
            ..Description::default()
        })
    }
}

fn by_path(path: &[String]) -> String {
    path.iter().fold("/catalog/by-path".into(), |all, part| format!("{all}/{}", escaped(part)))
}

fn entry(child: Child) -> Option<Entry> {
    let kind = match (child.r#type?.as_str(), child.container_type.as_deref()) {
        ("DATASET", _) if child.dataset_type.as_deref() == Some("VIRTUAL") => EntryKind::View,
        ("DATASET", _) => EntryKind::Table,
        ("FILE", _) => EntryKind::File,
        ("CONTAINER", Some("SOURCE")) => EntryKind::Source,
        ("CONTAINER", Some("SPACE" | "HOME")) => EntryKind::Space,
        ("CONTAINER", Some("FOLDER")) => EntryKind::Folder,
        // Functions, and whatever else has neither rows nor children.
        _ => return None,
    };
    // File sources send the last part already quoted.
    let name = child.path?.pop()?;
    let inside = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
    Some(Entry::new(inside.map(|name| name.replace("\"\"", "\"")).unwrap_or(name), kind))
}
