//! Where the user is in the catalogs.

use std::collections::HashMap;

use jobdeck_core::catalog::{AccessList, Grant, Path};
use jobdeck_workbench::protocol::{Call, Event};
use leptos::prelude::*;

use crate::ui::{backend::Backend, kit::restarting};

/// An entry of a connection's catalog.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub connection: String,
    pub path: Path,
}

#[derive(Clone, Copy)]
pub struct Catalogs {
    backend: Backend,
    /// The entry whose page is shown in the output pane.
    pub page: RwSignal<Option<Place>>,
    /// The containers and tables that the user has opened or closed.
    pub opened: RwSignal<Vec<(Place, bool)>>,
    /// Edits to access lists that are not saved yet, each with the list that it started from.
    pub access_drafts: StoredValue<HashMap<Place, (AccessList, Vec<Grant>)>>,
    changed: Trigger,
}

impl Catalogs {
    pub(super) fn new(backend: Backend) -> Self {
        let changed = Trigger::new();
        backend.subscribe(move |event| {
            if matches!(event, Event::CatalogChanged(_) | Event::Connections(_)) {
                changed.notify();
            }
        });
        Self {
            backend,
            page: RwSignal::default(),
            opened: RwSignal::default(),
            access_drafts: StoredValue::default(),
            changed,
        }
    }

    /// Notified whenever what is at `place` may have changed or is to be read anew, for as long as
    /// the current component lives.
    pub fn expiry_of(self, place: Place) -> Trigger {
        let expired = Trigger::new();
        self.backend.subscribe(move |event| {
            let is_affected = match event {
                Event::CatalogExpired(connection, path) => {
                    *connection == place.connection && place.path.starts_with(path)
                }
                // Other settings or another sign-in may see other rows.
                Event::Connections(_) => true,
                _ => false,
            };
            if is_affected {
                expired.notify();
            }
        });
        expired
    }

    /// The reply to `call`, asked for again whenever the call or a catalog changes.
    pub fn follow<C>(
        self,
        call: impl Fn() -> Option<C> + 'static,
    ) -> Memo<Option<jobdeck_core::Result<C::Reply>>>
    where
        C: Call<Reply: Clone + PartialEq + Send + Sync>,
    {
        let latest = RwSignal::new(None);
        restarting(move || {
            self.changed.track();
            self.backend.restarts();
            let reply = self.backend.call(call()?);
            Some(async move { latest.set(Some(reply.await)) })
        });
        Memo::new(move |_| latest.get())
    }
}
