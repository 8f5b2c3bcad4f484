//! The connections, and the sign-ins that this browser tab holds.

use jobdeck_core::{
    Result,
    connection::{AuthSession, Credential},
    engine::{Capabilities, EngineInfo},
};
use jobdeck_workbench::protocol::{ConnectionInfo, Event, SignIn, SignOut};
use leptos::prelude::*;

use crate::ui::{backend::Backend, browser::storage::WebStorage};

const SESSIONS: &str = "jobdeck.sessions";

#[derive(Clone, Copy)]
pub struct Connections {
    backend: Backend,
    pub all: RwSignal<Vec<ConnectionInfo>>,
    pub engines: RwSignal<Vec<EngineInfo>>,
    sessions: StoredValue<Vec<(String, AuthSession)>>,
}

impl Connections {
    pub(super) fn new(backend: Backend) -> Self {
        let all = RwSignal::default();
        backend.subscribe(move |event| {
            if let Event::Connections(connections) = event {
                all.set(connections.clone());
            }
        });
        let sessions = StoredValue::new(WebStorage::Session.get(SESSIONS).unwrap_or_default());
        Self { backend, all, engines: RwSignal::default(), sessions }
    }

    pub fn find(self, name: &str) -> Option<ConnectionInfo> {
        self.all.read().iter().find(|info| info.connection.name == name).cloned()
    }

    /// What a connection can do. One that does not exist can do nothing.
    pub fn capabilities(self, name: &str) -> Capabilities {
        self.find(name).map_or(Capabilities::UNKNOWN, |info| info.capabilities)
    }

    pub fn needs_sign_in(self, name: &str) -> bool {
        self.find(name).is_some_and(|info| info.needs_sign_in)
    }

    /// The names of the connections that are `wanted`, as the options of a `Select`.
    pub fn options(self, wanted: fn(&ConnectionInfo) -> bool) -> Vec<(String, String)> {
        let all = self.all.read();
        let names = all.iter().filter(|info| wanted(info)).map(|info| &info.connection.name);
        names.map(|name| (name.clone(), name.clone())).collect()
    }

    pub fn sessions(self) -> Vec<(String, AuthSession)> {
        self.sessions.get_value()
    }

    pub async fn sign_in(self, connection: String, credential: Credential) -> Result<()> {
        let call = SignIn { connection: connection.clone(), credential };
        let session = self.backend.call(call).await?;
        self.keep_session(&connection, Some(session));
        Ok(())
    }

    pub fn sign_out(self, connection: &str) {
        self.backend.send(SignOut { connection: connection.into() });
        self.keep_session(connection, None);
    }

    fn keep_session(self, connection: &str, session: Option<AuthSession>) {
        let mut sessions = self.sessions.write_value();
        sessions.retain(|(name, _)| name != connection);
        sessions.extend(session.map(|session| (connection.into(), session)));
        WebStorage::Session.set(SESSIONS, &*sessions);
    }
}
