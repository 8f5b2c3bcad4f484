//! What every command has at hand.

use std::{cell::RefCell, path::PathBuf, time::Duration};

use futures::executor::LocalSpawner;
use jobdeck_core::port::Platform;

use crate::{args::Common, interrupt::Interrupt, terminal::Terminal};

pub struct Context {
    pub config_path: Option<PathBuf>,
    pub platform: Platform,
    pub spawner: LocalSpawner,
    pub terminal: Terminal,
    pub interrupt: Interrupt,
    /// The server that has been given a secret which is not for one connection by name.
    pub server_with_shared_secret: RefCell<Option<String>>,
}

impl Context {
    pub fn new(common: Common, spawner: LocalSpawner) -> Self {
        let platform = jobdeck_native::platform();
        Self {
            config_path: common.config.filter(|path| !path.as_os_str().is_empty()),
            terminal: Terminal::new(common.quiet, common.verbose),
            interrupt: Interrupt::new(platform.clock.clone()),
            platform,
            spawner,
            server_with_shared_secret: RefCell::default(),
        }
    }

    pub async fn sleep(&self, duration: Duration) {
        self.platform.clock.sleep(duration).await;
    }
}
