//! Opening the workbench, and picking up again after a sleep or an outage.

use super::{Answer, Workbench};
use crate::{
    Error, Result,
    connection::{Credential, SiteConfig},
    engine::engines,
    port::Shelf,
    protocol::{EditorTab, Open, Wake, Workspace},
    race::until,
};

impl Answer for Open {
    async fn answer(self, bench: &Workbench) -> Result<Workspace> {
        bench.connections.site.replace(self.site);
        let (config, mut tabs) =
            futures::join!(bench.fetch_config(), bench.all::<EditorTab>(Shelf::Tabs));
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
        let engines = engines()
            .into_iter()
            .filter(|engine| engine.id != super::connections::EMBEDDED)
            .collect();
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

impl Workbench {
    /// The site's `config.json`, which is optional.
    async fn fetch_config(&self) -> Result<SiteConfig> {
        const PATIENCE: std::time::Duration = std::time::Duration::from_secs(10);
        let url = format!("{}/config.json", self.connections.site.borrow().trim_end_matches('/'));
        let platform = &self.host.platform;
        let Ok(request) = http::Request::get(url).body(Vec::new()) else {
            return Ok(SiteConfig::default());
        };
        let response = until(platform.clock.sleep(PATIENCE), platform.http.send(request)).await;
        let response =
            response.and_then(Result::ok).filter(|response| !response.status().is_server_error());
        self.connections.config_missed.set(response.is_none());
        let missed = || {
            Error::Invalid(
                "config.json could not be fetched, so the site's connections are missing.".into(),
            )
        };
        let response = response.ok_or_else(missed)?;
        // For a missing file, hosts answer 404, 403 or the site's own page.
        if !response.status().is_success() || response.body().trim_ascii_start().starts_with(b"<") {
            return Ok(SiteConfig::default());
        }
        SiteConfig::parse(response.body())
    }
}
