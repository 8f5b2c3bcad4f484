//! The engine-neutral catalog.

use serde::{Deserialize, Serialize};

use crate::{
    Millis,
    data::{Column, Kind},
};

/// The end of the name of an [`EntryKind::Routine`].
pub(crate) const ROUTINE_MARK: &str = "()";

/// One child of a container.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The last part of its path.
    pub name: String,
    /// What it is.
    pub kind: EntryKind,
    /// A friendlier name, where it has one.
    pub label: Option<String>,
}

impl Entry {
    /// An entry without a label.
    pub fn new(name: impl Into<String>, kind: EntryKind) -> Self {
        Self { name: name.into(), kind, label: None }
    }
}

/// What an entry is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum EntryKind {
    Project,
    Dataset,
    Source,
    Space,
    Folder,
    Catalog,
    Schema,
    #[default]
    Table,
    View,
    MaterializedView,
    ExternalTable,
    Snapshot,
    /// A function or procedure. It may be named like a table, so its entry's name ends in `()`.
    Routine,
    /// A trained model.
    Model,
    /// A file that the engine has not been told how to read.
    File,
}

impl EntryKind {
    /// Whether it has children rather than rows.
    pub fn is_container(self) -> bool {
        use EntryKind::*;
        matches!(self, Project | Dataset | Source | Space | Folder | Catalog | Schema)
    }

    /// Whether it has columns.
    pub fn has_columns(self) -> bool {
        self.has_rows() && self != Self::File
    }

    /// Whether a query can select from it.
    pub fn has_rows(self) -> bool {
        !self.is_container() && !matches!(self, Self::Routine | Self::Model)
    }

    /// What SQL calls the entry of this kind at `path`.
    pub fn sql_path(self, path: &[String]) -> Vec<String> {
        let mut path = path.to_vec();
        if let (Self::Routine, Some(name)) = (self, path.last_mut()) {
            *name = name.trim_end_matches(ROUTINE_MARK).into();
        }
        path
    }

    /// What to call it inside a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Project => "project",
            Self::Dataset => "dataset",
            Self::Source => "source",
            Self::Space => "space",
            Self::Folder => "folder",
            Self::Catalog => "catalog",
            Self::Schema => "schema",
            Self::Table => "table",
            Self::View => "view",
            Self::MaterializedView => "materialized view",
            Self::ExternalTable => "external table",
            Self::Snapshot => "snapshot",
            Self::Routine => "routine",
            Self::Model => "model",
            Self::File => "file",
        }
    }
}

/// One page of a container's children.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct EntryPage {
    /// The children. A page can be empty and still have a next one.
    pub entries: Vec<Entry>,
    /// Pass this to get the next page.
    pub next: Option<String>,
    /// Says which children the engine had to leave out.
    pub warning: Option<String>,
}

/// What an engine tells of a table, a view or a container. What it does not know is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Description {
    /// What it is.
    pub kind: EntryKind,
    /// What its owner wrote about it.
    pub comment: Option<String>,
    /// Its columns.
    pub fields: Vec<Field>,
    /// How many rows it has.
    pub rows: Option<u64>,
    /// How large it is.
    pub bytes: Option<u64>,
    /// Its partitioning columns.
    pub partitioned_by: Vec<String>,
    /// Its clustering columns.
    pub clustered_by: Vec<String>,
    /// A view's query, or a routine's body.
    pub sql: Option<String>,
    /// Anything else worth showing, by its label.
    pub facts: Vec<(String, Fact)>,
    /// Its first rows can be read without a job and without a bill.
    pub has_free_preview: bool,
    /// It has an access list that can be read and changed.
    pub has_access_list: bool,
}

/// A value that the page formats for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Fact {
    Text(String),
    Count(u64),
    Moment(Millis),
}

impl Fact {
    /// The facts that have a value.
    pub(crate) fn those_known<'a>(
        facts: impl IntoIterator<Item = (&'a str, Option<Self>)>,
    ) -> Vec<(String, Self)> {
        facts.into_iter().filter_map(|(label, fact)| Some((label.into(), fact?))).collect()
    }
}

/// A column of a table, or a field of a record.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    /// As the engine names it.
    pub name: String,
    /// In the engine's spelling, but without the fields of a record: `ARRAY<STRUCT>`.
    pub type_name: String,
    /// It holds a list.
    pub repeated: bool,
    /// It is never NULL.
    pub required: bool,
    /// What its owner wrote about it.
    pub comment: Option<String>,
    /// The fields of a record, or of the records in a list.
    pub fields: Vec<Field>,
}

impl From<&Column> for Field {
    fn from(column: &Column) -> Self {
        let mut element = column;
        while let Kind::List(item) = &element.kind {
            element = item;
        }
        let (fields, type_name) = match &element.kind {
            Kind::Struct(parts) => {
                let record = element.type_name.split(['<', '(']).next().unwrap_or_default();
                let type_name = column.type_name.replacen(&element.type_name, record, 1);
                (parts.iter().map(Self::from).collect(), type_name)
            }
            _ => (Vec::new(), column.type_name.clone()),
        };
        let repeated = matches!(column.kind, Kind::List(_));
        Self { name: column.name.clone(), type_name, repeated, fields, ..Self::default() }
    }
}
