//! A connection that is signed in, and stays so.

use std::{cell::RefCell, rc::Rc, time::Duration};

use futures::task::LocalSpawnExt;
use jobdeck_core::{
    Error,
    connection::Connection,
    job::{Client, JobHandle},
    port::Clock,
};

use crate::{
    config::Config,
    context::Context,
    failure::{Exit, Failure, Result},
    secrets::{self, SecretSource},
};

/// A new token that is refused sooner than this has not expired: it is wrong.
const SHORTEST_TOKEN_LIFE: Duration = Duration::from_secs(5);

pub struct Server {
    pub connection: Connection,
    /// After a 401 its calls wait for the sign-in to be renewed.
    pub client: Client,
    secret: Option<SecretSource>,
    /// Why there will be no further sign-in.
    sign_in_failure: Rc<RefCell<Option<Failure>>>,
}

impl Server {
    /// Checks the settings of the connection `name`, and that it has a secret. Nothing is sent.
    pub fn open(context: &Context, config: &Config, name: Option<&str>) -> Result<Self> {
        let connection = config.connection(name)?.clone();
        let client = Client::new(&connection, &context.platform).map_err(Failure::usage)?;
        let secret = SecretSource::of(&connection, &config.connections)?;
        if let Some(secret) = secret.as_ref().filter(|secret| secret.is_shared) {
            let server = client.config().server.clone();
            let earlier = context.server_with_shared_secret.replace(server.clone());
            if earlier.is_some() && earlier != server {
                let own = secrets::prefix(&connection);
                let name = &secret.variable;
                return Err(Failure::usage(format!("{name} would be sent to two servers.")).note(
                    format!(
                        "Give each connection its own, such as {}.",
                        name.replacen("JOBDECK_", &own, 1)
                    ),
                ));
            }
        }
        let client = client.waiting_for_sign_in();
        Ok(Self { connection, client, secret, sign_in_failure: Rc::default() })
    }

    /// Opens a connection and signs in to it.
    pub async fn connect(context: &Context, name: Option<&str>) -> Result<Self> {
        let server = Self::open(context, &Config::load(context)?, name)?;
        server.sign_in(context).await?;
        Ok(server)
    }

    pub async fn sign_in(&self, context: &Context) -> Result {
        let Some(secret) = self.secret.clone() else { return Ok(()) };
        context.interrupt.unless_stopped(sign_in(&self.client, &secret)).await??;
        let (client, clock) = (self.client.clone(), context.platform.clock.clone());
        let failure = self.sign_in_failure.clone();
        let renewals = async move {
            failure.replace(renew(&client, &secret, &*clock).await.err());
            client.keyring().close();
        };
        context.spawner.spawn_local(renewals).expect("the pool runs until the command ends");
        Ok(())
    }

    /// Waits until a sign-in that the server has refused is renewed, and tells whether it was.
    pub async fn is_renewed(&self) -> bool {
        self.client.keyring().signed_in().await.is_ok()
    }

    /// What to tell the user of a call's error.
    pub fn explain(&self, error: Error) -> Failure {
        match (&error, self.sign_in_failure.borrow().clone()) {
            (Error::SignInNeeded | Error::Stopped(_), Some(failure)) => failure,
            _ => error.into(),
        }
    }

    /// The outcome of a call that starts no job, so that a stop can abandon it.
    pub async fn call<T>(
        &self,
        context: &Context,
        call: impl Future<Output = jobdeck_core::Result<T>>,
    ) -> Result<T> {
        context.interrupt.unless_stopped(call).await?.map_err(|error| self.explain(error))
    }

    /// The text by which another process finds a job.
    pub fn handle_text(&self, handle: &JobHandle) -> String {
        self.handle_of_id(&handle.full_id())
    }

    pub fn handle_of_id(&self, id: &str) -> String {
        format!("{}/{id}", self.connection.name)
    }
}

/// The connection's name, if a handle's text has one, and the job's id.
pub fn split_handle(text: &str) -> (Option<&str>, &str) {
    text.trim().rsplit_once('/').map_or((None, text.trim()), |(name, id)| (Some(name), id))
}

async fn sign_in(client: &Client, secret: &SecretSource) -> Result {
    let signed_in = client.sign_in(secret.credential().await?).await;
    let source = format!("The secret came from {}.", secret.variable);
    signed_in.map(drop).map_err(|error| Failure::from(error).note(source))
}

/// Signs in again after each 401, until that is of no use.
async fn renew(client: &Client, secret: &SecretSource, clock: &dyn Clock) -> Result {
    let mut renewed_at = None;
    loop {
        client.keyring().signed_out().await;
        let was_just_renewed = renewed_at.is_some_and(|at| client.since(at) < SHORTEST_TOKEN_LIFE);
        if was_just_renewed || !secret.can_renew() {
            let message = format!("The server refused the sign-in from {}.", secret.variable);
            return Err(Failure::new(Exit::Failed, message)
                .note("It may be mistyped, expired or for another server."));
        }
        sign_in(client, secret).await?;
        renewed_at = Some(clock.now());
    }
}
