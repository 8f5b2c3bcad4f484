//! A dataset's functions and procedures.

use super::{api::Api, catalog::address};
use crate::{
    Result,
    catalog::{Description, EntryKind, Fact, Field},
    engine::transport::escaped,
};

resources! {
    Routine {
        routine_type: String,
        language: String,
        arguments: Vec<Argument>,
        return_type: SqlType,
        return_table_type: TableType,
        definition_body: String,
    }

    Argument { name: String, mode: String, argument_kind: String, data_type: SqlType }

    SqlType {
        type_kind: String,
        array_element_type: Box<SqlType>,
        range_element_type: Box<SqlType>,
        struct_type: StructType,
    }

    StructType { fields: Vec<SqlField> }

    TableType { columns: Vec<SqlField> }

    SqlField { name: String, r#type: SqlType }
}

impl Api {
    pub(super) async fn describe_routine(
        &self,
        dataset: &[String],
        id: &str,
    ) -> Result<Description> {
        let address = address(dataset, &format!("/routines/{}", escaped(id)));
        let (routine, common): (Routine, _) =
            self.resource_with_common(&address, "bigquery.routines.get").await?;
        let arguments = routine.arguments.iter().flatten().map(Argument::text);
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let own = [
            ("Type", routine.routine_type.map(|it| it.to_lowercase().replace('_', " "))),
            ("Language", routine.language),
            ("Arguments", Some(arguments).filter(|it| !it.is_empty())),
            ("Returns", routine.return_type.as_ref().map(SqlType::text)),
        ];
        let mut facts = Fact::those_known(own.map(|(label, text)| (label, text.map(Fact::Text))));
        facts.extend(common.facts());
        let columns = routine.return_table_type.and_then(|table| table.columns);
        Ok(Description {
            kind: EntryKind::Routine,
            comment: common.description,
            fields: columns.iter().flatten().map(SqlField::field).collect(),
            sql: routine.definition_body,
            facts,
            ..Description::default()
        })
    }
}

impl Argument {
    fn text(&self) -> String {
        let of_any_type =
            || Some(self.argument_kind.as_ref()?.replace("FIXED_", "").replace('_', " "));
        let type_name = self.data_type.as_ref().map(SqlType::text).or_else(of_any_type);
        let parts = [self.mode.clone(), self.name.clone(), type_name];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}

impl SqlType {
    /// As GoogleSQL spells it.
    fn text(&self) -> String {
        let kind = self.type_kind.as_deref().unwrap_or_default();
        if let Some(element) = self.array_element_type.as_ref().or(self.range_element_type.as_ref())
        {
            return format!("{kind}<{}>", element.text());
        }
        let Some(record) = &self.struct_type else { return kind.into() };
        let fields = record.fields.iter().flatten().map(SqlField::field);
        let fields = fields.map(|it| format!("{} {}", it.name, it.type_name).trim().to_owned());
        format!("{kind}<{}>", fields.collect::<Vec<_>>().join(", "))
    }
}

impl SqlField {
    pub(super) fn field(&self) -> Field {
        Field {
            name: self.name.clone().unwrap_or_default(),
            type_name: self.r#type.as_ref().map(SqlType::text).unwrap_or_default(),
            ..Field::default()
        }
    }
}
