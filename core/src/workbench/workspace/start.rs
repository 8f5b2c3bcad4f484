//! Opening the workbench, and picking up again after a sleep or an outage.

use crate::{
    Error, Result,
    connection::Credential,
    engine::engines,
    protocol::{Open, Wake, Workspace},
    workbench::{Answer, Workbench, connections::EMBEDDED},
};

impl Answer for Open {
    async fn answer(self, bench: &Workbench) -> Result<Workspace> {
        bench.connections.site.replace(self.site);
        let (config, mut tabs) = futures::join!(bench.fetch_config(), bench.open_tabs());
        let mut problems = bench.load_site_connections(config);
        problems.extend(bench.load_own_connections().await);
        for (name, session) in self.sessions {
            if let Ok(client) = bench.client(&name) {
                // A session for another server is dropped, and the user is asked as usual.
                _ = client.sign_in(Credential::Session(session)).await;
            }
        }
        bench.resume_jobs().await;
        if let count @ 1.. = bench.vault.unreadable.take() {
            problems.push(Error::Invalid(format!(
                "{count} stored items are damaged or from a newer Jobdeck. They are kept, but not shown."
            )));
        }
        if !bench.is_open.replace(true) {
            bench.spawn(async |bench| bench.publish_connections().await);
            bench.opened.raise();
        }
        tabs.sort_by_key(|tab| tab.position);
        let engines = engines().into_iter().filter(|engine| engine.id != EMBEDDED).collect();
        Ok(Workspace { connections: bench.connection_infos(), engines, tabs, problems })
    }
}

impl Answer for Wake {
    async fn answer(self, bench: &Workbench) -> Result<()> {
        bench.wake_clients();
        if bench.connections.config_missed.get() {
            bench.load_site_connections(bench.fetch_config().await);
        }
        bench.save().await;
        bench.resume_jobs().await;
        Ok(())
    }
}
