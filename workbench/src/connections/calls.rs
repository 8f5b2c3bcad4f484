//! The answers to calls that change connections, or sign in to them.

use jobdeck_core::{
    Error, Result,
    connection::{AuthSession, Connection, Credential},
};

use super::{Connections, load::check_name};
use crate::protocol::*;

impl Connections {
    fn check_own(&self, name: &str) -> Result<()> {
        match self.entry(name)?.defined_by {
            DefinedBy::User => Ok(()),
            _ => Err(Error::Invalid(format!(
                "\"{name}\" is part of this site and cannot be changed here."
            ))),
        }
    }

    pub(crate) async fn save_connection(&self, mut call: SaveConnection) -> Result<()> {
        call.connection.name = call.connection.name.trim().into();
        call.connection.settings.retain(|_, value| !value.trim().is_empty());
        self.check(&call.connection)?;
        if call.replaces.as_ref() != Some(&call.connection.name) {
            check_name(&call.connection.name, self.entries.borrow().iter())?;
        }
        if let Some(old) = &call.replaces {
            self.check_own(old)?;
            self.move_projects(old, Some(&call.connection.name)).await;
            self.store.delete::<Connection>(old);
        }
        self.store.put(&call.connection.name, &call.connection);
        self.save_own().await;
        Ok(())
    }

    pub(crate) async fn remove_connection(&self, call: RemoveConnection) -> Result<()> {
        self.check_own(&call.name)?;
        self.move_projects(&call.name, None).await;
        self.store.delete::<Connection>(&call.name);
        self.save_own().await;
        Ok(())
    }

    pub(crate) async fn test_connection(&self, call: TestConnection) -> Result<()> {
        let client = self.check(&call.connection)?;
        let saved = || {
            self.client(&call.connection.name)
                .ok()?
                .keyring()
                .session()
                .ok()?
                .map(Credential::Session)
        };
        if let Some(credential) = call.credential.or_else(saved) {
            client.sign_in(credential).await?;
        }
        let was_signed_in = client.keyring().session().is_ok();
        client.check().await.map_err(|error| match error {
            Error::SignInNeeded if was_signed_in => {
                Error::Invalid("The server rejected the token.".into())
            }
            error => error,
        })
    }

    pub(crate) async fn warm_up(&self, call: WarmUp) -> Result<()> {
        if let Ok(storage) = self.client(&call.connection)?.storage() {
            storage.warm_up().await;
        }
        Ok(())
    }

    pub(crate) async fn sign_in(&self, call: SignIn) -> Result<AuthSession> {
        self.client(&call.connection)?.sign_in(call.credential).await
    }

    pub(crate) async fn sign_out(&self, call: SignOut) -> Result<()> {
        self.client(&call.connection)?.keyring().sign_out();
        Ok(())
    }
}
