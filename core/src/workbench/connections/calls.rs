//! The answers to calls that change connections, or sign in to them.

use super::load::check_name;
use crate::{
    Error, Result,
    connection::{Credential, Session},
    port::Shelf,
    protocol::*,
    workbench::{Answer, Workbench},
};

impl Workbench {
    fn check_own(&self, name: &str) -> Result<()> {
        match self.entry(name)?.source {
            Source::User => Ok(()),
            _ => Err(Error::Invalid(format!(
                "\"{name}\" is part of this site and cannot be changed here."
            ))),
        }
    }
}

impl Answer for SaveConnection {
    async fn answer(mut self, bench: &Workbench) -> Result<()> {
        self.connection.name = self.connection.name.trim().into();
        self.connection.settings.retain(|_, value| !value.trim().is_empty());
        bench.check_connection(&self.connection)?;
        if self.replaces.as_ref() != Some(&self.connection.name) {
            check_name(&self.connection.name, bench.connections.entries.borrow().iter())?;
        }
        if let Some(old) = &self.replaces {
            bench.check_own(old)?;
            bench.move_projects(old, Some(&self.connection.name)).await;
            bench.delete(Shelf::Connections, old);
        }
        bench.put(Shelf::Connections, &self.connection.name, Some(&self.connection));
        bench.save_own_connections().await;
        Ok(())
    }
}

impl Answer for RemoveConnection {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.check_own(&self.name)?;
        bench.move_projects(&self.name, None).await;
        bench.delete(Shelf::Connections, &self.name);
        bench.save_own_connections().await;
        Ok(())
    }
}

impl Answer for TestConnection {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        let client = bench.check_connection(&self.connection)?;
        let saved = || {
            bench
                .client(&self.connection.name)
                .ok()?
                .keyring
                .session()
                .ok()?
                .map(Credential::Session)
        };
        if let Some(credential) = self.credential.or_else(saved) {
            client.sign_in(credential).await?;
        }
        let was_signed_in = client.keyring.session().is_ok();
        client.check().await.map_err(|error| match error {
            Error::SignInNeeded if was_signed_in => {
                Error::Invalid("The server rejected the token.".into())
            }
            error => error,
        })
    }
}

impl Answer for WarmUp {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.client(&self.connection)?.engine.warm_up().await;
        Ok(())
    }
}

impl Answer for SignIn {
    async fn answer(self, bench: &Workbench) -> Result<Session> {
        let session = bench.client(&self.connection)?.sign_in(self.credential).await?;
        bench.resume_jobs().await;
        Ok(session)
    }
}

impl Answer for SignOut {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.client(&self.connection)?.keyring.set(None);
        Ok(())
    }
}
