//! A dataset's trained models.

use super::{api::Api, catalog::address, routines::SqlField};
use crate::{
    Result,
    catalog::{Description, EntryKind, Fact, Field},
    engine::transport::escaped,
};

resources! {
    Model { model_type: String, feature_columns: Vec<SqlField>, label_columns: Vec<SqlField> }
}

impl Api {
    pub(super) async fn describe_model(&self, dataset: &[String], id: &str) -> Result<Description> {
        let address = address(dataset, &format!("/models/{}", escaped(id)));
        let (model, common): (Model, _) =
            self.resource_with_common(&address, "bigquery.models.getMetadata").await?;
        let mut facts = Fact::those_known([("Type", model.model_type.map(Fact::Text))]);
        facts.extend(common.facts());
        let columns = |columns: Option<Vec<SqlField>>, role: &'static str| {
            columns
                .into_iter()
                .flatten()
                .map(move |it| Field { comment: Some(role.into()), ..it.field() })
        };
        Ok(Description {
            kind: EntryKind::Model,
            comment: common.description,
            fields: columns(model.feature_columns, "Feature")
                .chain(columns(model.label_columns, "Label"))
                .collect(),
            facts,
            ..Description::default()
        })
    }
}
