//! Changing a catalog, and preparing the jobs that do.

use jobdeck_core::{
    Result,
    catalog::{AccessList, Action, Form, Plan},
};

use super::Catalogs;
use crate::protocol::*;

impl Catalogs {
    pub(crate) async fn list_actions(&self, call: ListActions) -> Result<Vec<Action>> {
        Ok(self.connections.client(&call.connection)?.actions())
    }

    pub(crate) async fn get_form(&self, call: GetForm) -> Result<Form> {
        self.connections.client(&call.connection)?.form(&call.action, &call.path).await
    }

    pub(crate) async fn plan_form(&self, call: PlanForm) -> Result<Plan> {
        self.connections.client(&call.connection)?.plan(&call.action, &call.path, &call.answers)
    }

    pub(crate) async fn apply_form(&self, call: ApplyForm) -> Result<()> {
        let catalog = self.catalog(&call.connection)?;
        let outcome = catalog.client.apply(&call.action, &call.path, &call.answers).await;
        // A call whose reply was lost may have been carried out all the same.
        catalog.expire(call.path.get(..1).unwrap_or_default());
        outcome
    }

    pub(crate) async fn get_access(&self, call: GetAccess) -> Result<AccessList> {
        self.connections.client(&call.connection)?.access(&call.path).await
    }

    pub(crate) async fn set_access(&self, call: SetAccess) -> Result<AccessList> {
        let client = self.connections.client(&call.connection)?;
        client.set_access(&call.path, &call.version, &call.grants).await
    }
}
