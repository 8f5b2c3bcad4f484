//! The connections, and the sign-ins that this browser tab holds.

use std::collections::BTreeMap;

use jobdeck_core::{
    Result,
    connection::{AuthSession, Color, Credential},
    engine::{Capabilities, EngineInfo},
    job::JobSpec,
};
use jobdeck_workbench::{
    editor::{default_connection, find_connection},
    protocol::{ConnectionInfo, EditorTab, Event, SignIn, SignOut},
    record::JobRecord,
};
use leptos::prelude::*;

use crate::ui::{backend::Backend, browser::storage::WebStorage};

const SESSIONS: &str = "jobdeck.sessions";

#[derive(Clone, Copy)]
pub struct Connections {
    backend: Backend,
    pub all: RwSignal<Vec<ConnectionInfo>>,
    /// The last names of those that are gone, by id.
    former: RwSignal<BTreeMap<String, String>>,
    pub engines: RwSignal<Vec<EngineInfo>>,
    pub sessions: RwSignal<Vec<(String, AuthSession)>>,
}

impl Connections {
    pub(super) fn new(backend: Backend) -> Self {
        let connections = Self {
            backend,
            all: RwSignal::default(),
            former: RwSignal::default(),
            engines: RwSignal::default(),
            sessions: RwSignal::new(WebStorage::Session.get(SESSIONS).unwrap_or_default()),
        };
        // A reload must not bring back a sign-in that has ended, here or through another browser tab.
        backend.subscribe(move |event| match event {
            Event::Connections(all) => {
                connections.all.set(all.clone());
                connections.forget_sessions(|id| untrack(|| connections.needs_sign_in(id)));
            }
            Event::FormerConnections(former) => {
                connections.former.set(former.clone());
                connections.forget_sessions(|id| former.contains_key(id));
            }
            _ => {}
        });
        connections
    }

    pub fn find(self, id: &str) -> Option<ConnectionInfo> {
        self.all.read().iter().find(|info| info.connection.id == id).cloned()
    }

    /// The server and the project that a connection's calls go to.
    pub fn destination(self, id: &str) -> Option<[Option<String>; 2]> {
        let ConnectionInfo { connection, server, billing_project, .. } = self.find(id)?;
        Some([server, billing_project.or(connection.setting("project").map(String::from))])
    }

    pub fn billing_project(self, id: &str) -> Option<String> {
        self.find(id)?.billing_project
    }

    /// What would ask now what `job` asked.
    pub fn spec_to_repeat(self, job: &JobRecord) -> JobSpec {
        job.spec_to_repeat(untrack(|| self.billing_project(&job.connection)).as_deref())
    }

    /// The id of the connection that is now called `name`.
    pub fn id_of(self, name: &str) -> Option<String> {
        let all = self.all.read();
        all.iter().find(|info| info.connection.name == name).map(|info| info.connection.id.clone())
    }

    /// What a connection is called, or was last. A link's connection that is not set up has its name
    /// as its id.
    pub fn name(self, id: &str) -> String {
        let present = self.find(id).map(|info| info.connection.name);
        present.or_else(|| self.former.read().get(id).cloned()).unwrap_or_else(|| id.into())
    }

    pub fn color(self, id: &str) -> Option<Color> {
        self.all.read().iter().find(|info| info.connection.id == id)?.connection.color
    }

    /// An empty tab on a connection, in its default context.
    pub fn blank_tab(self, id: &str) -> EditorTab {
        match untrack(|| self.find(id)) {
            Some(info) => EditorTab::on(&info.connection),
            None => EditorTab { connection: id.into(), ..EditorTab::default() },
        }
    }

    /// The id of the connection that new work starts on, if one is set.
    pub fn default_id(self) -> Option<String> {
        Some(default_connection(&self.all.read_untracked())?.id.clone())
    }

    /// The id of the connection that a link means by `name`.
    pub fn meant_by(self, name: &str) -> Option<String> {
        Some(find_connection(&self.all.read_untracked(), name)?.id.clone())
    }

    pub fn is_removed(self, id: &str) -> bool {
        self.former.read().contains_key(id)
    }

    /// Its name, marked if it has been removed, since another may have that name by now.
    pub fn label(self, id: &str) -> String {
        let name = self.name(id);
        if self.is_removed(id) { format!("{name} (removed)") } else { name }
    }

    /// What a connection can do. One that does not exist can do nothing.
    pub fn capabilities(self, id: &str) -> Capabilities {
        self.find(id).map_or(Capabilities::UNKNOWN, |info| info.capabilities)
    }

    pub fn needs_sign_in(self, id: &str) -> bool {
        self.find(id).is_some_and(|info| info.needs_sign_in)
    }

    /// The ids and names of the connections that are `wanted`, as the options of a `Select`.
    pub fn options(self, wanted: fn(&ConnectionInfo) -> bool) -> Vec<(String, String)> {
        let all = self.all.read();
        let connections = all.iter().filter(|info| wanted(info)).map(|info| &info.connection);
        connections.map(|it| (it.id.clone(), it.name.clone())).collect()
    }

    /// The options for all connections that the history may have jobs of.
    pub fn options_with_removed(self) -> Vec<(String, String)> {
        let mut options = self.options(|_| true);
        options.extend(self.former.get().into_keys().map(|id| (id.clone(), self.label(&id))));
        options
    }

    pub fn sessions(self) -> Vec<(String, AuthSession)> {
        self.sessions.get_untracked()
    }

    pub async fn sign_in(self, connection: String, credential: Credential) -> Result<()> {
        let call = SignIn { connection: connection.clone(), credential };
        let session = self.backend.call(call).await?;
        self.forget_sessions(|id| id == connection);
        self.sessions.write().push((connection, session));
        self.store_sessions();
        Ok(())
    }

    pub fn sign_out(self, connection: &str) {
        self.backend.send(SignOut { connection: connection.into() });
        self.forget_sessions(|id| id == connection);
    }

    fn forget_sessions(self, has_ended: impl Fn(&str) -> bool) {
        if self.sessions.read_untracked().iter().any(|(id, _)| has_ended(id)) {
            self.sessions.write().retain(|(id, _)| !has_ended(id));
            self.store_sessions();
        }
    }

    fn store_sessions(self) {
        WebStorage::Session.set(SESSIONS, &*self.sessions.read_untracked());
    }
}
