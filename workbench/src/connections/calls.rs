//! The answers to calls that change connections.

use jobdeck_core::{Error, Result, connection::Connection};

use super::{
    Connections, Projects,
    load::check_name,
    stored::{StoredConnection, random_id},
};
use crate::protocol::*;

impl Connections {
    /// The connection `id`, if the user may change it.
    pub(crate) fn own(&self, id: &str) -> Result<Connection> {
        let entry = self.entry(id)?;
        match entry.defined_by {
            DefinedBy::User => Ok(entry.connection),
            _ => Err(Error::Invalid(format!(
                "\"{}\" is part of this site and cannot be changed here.",
                entry.connection.name
            ))),
        }
    }

    pub(crate) async fn add_connection(&self, call: AddConnection) -> Result<String> {
        let id = random_id(self.context.random());
        self.store_own(Connection { id: id.clone(), ..call.connection }).await?;
        Ok(id)
    }

    pub(crate) async fn save_connection(&self, call: SaveConnection) -> Result<()> {
        let Connection { name, mut former_names, .. } = self.own(&call.connection.id)?;
        former_names.push(name);
        former_names.retain(|name| name != call.connection.name.trim());
        self.store_own(Connection { former_names, ..call.connection }).await
    }

    async fn store_own(&self, mut connection: Connection) -> Result<()> {
        connection.name = connection.name.trim().into();
        connection.settings.retain(|_, value| !value.trim().is_empty());
        self.check(&connection)?;
        let is_other = |other: &&super::Entry| other.connection.id != connection.id;
        check_name(&connection.name, self.entries.borrow().iter().filter(is_other))?;
        // It takes over the name and being the default.
        for other in self.own_connections().into_iter().filter(|it| it.id != connection.id) {
            let mut yielding = other.clone();
            yielding.is_default &= !connection.is_default;
            yielding.former_names.retain(|name| *name != connection.name);
            if yielding != other {
                self.store.put(&other.id, &StoredConnection::Own(yielding));
            }
        }
        self.store.put(&connection.id.clone(), &StoredConnection::Own(connection));
        self.save_own().await;
        Ok(())
    }

    /// Forgets all of a connection but its name.
    pub(crate) async fn remove(&self, id: &str) -> Result<()> {
        let name = self.own(id)?.name;
        self.store.delete::<Projects>(id);
        self.store.put(id, &StoredConnection::Removed { id: id.into(), name });
        self.save_own().await;
        Ok(())
    }

    pub(crate) async fn warm_up(&self, call: WarmUp) -> Result<()> {
        if let Ok(storage) = self.client(&call.connection)?.storage() {
            storage.warm_up().await;
        }
        Ok(())
    }
}
