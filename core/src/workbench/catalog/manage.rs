//! The answers to calls that change the catalog, or prepare a job that does.

use crate::{
    Error, Result,
    catalog::{AccessList, Action, Form, Plan},
    engine::Steward,
    job::{Client, Patience},
    protocol::*,
    workbench::{Answer, Workbench},
};

fn steward(client: &Client) -> Result<&dyn Steward> {
    let none = || Error::Invalid("This connection's catalog is changed with SQL only.".into());
    client.engine.steward().ok_or_else(none)
}

impl Answer for ListActions {
    async fn answer(self, bench: &Workbench) -> Result<Vec<Action>> {
        Ok(steward(&bench.client(&self.connection)?).map(Steward::actions).unwrap_or_default())
    }
}

impl Answer for GetForm {
    async fn answer(self, bench: &Workbench) -> Result<Form> {
        let client = bench.client(&self.connection)?;
        let form = async || steward(&client)?.form(&self.action, &self.path, bench.now()).await;
        client.retry(Patience::Brief, form).await
    }
}

impl Answer for PlanForm {
    async fn answer(self, bench: &Workbench) -> Result<Plan> {
        steward(&bench.client(&self.connection)?)?.plan(&self.action, &self.path, &self.answers)
    }
}

impl Answer for ApplyForm {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let catalog = bench.catalog(&self.connection)?;
        let steward = steward(&catalog.client)?;
        steward.plan(&self.action, &self.path, &self.answers)?;
        let outcome = steward.apply(&self.action, &self.path, &self.answers).await;
        // A call whose reply was lost may have been carried out all the same.
        catalog.expire(self.path.get(..1).unwrap_or_default());
        outcome
    }
}

impl Answer for GetAccess {
    async fn answer(self, bench: &Workbench) -> Result<AccessList> {
        let client = bench.client(&self.connection)?;
        client.retry(Patience::Brief, async || steward(&client)?.access(&self.path).await).await
    }
}

impl Answer for SetAccess {
    async fn answer(self, bench: &Workbench) -> Result<AccessList> {
        let client = bench.client(&self.connection)?;
        steward(&client)?.set_access(&self.path, &self.version, &self.grants).await
    }
}
