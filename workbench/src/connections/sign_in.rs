//! Signing in, and testing settings with the sign-in that belongs to them.

use jobdeck_core::{
    Error, Result,
    check::{Check, Report},
    connection::{Auth, AuthSession, Connection, Credential, Secret, SignOnRequest, USER},
    job::Client,
};

use super::Connections;
use crate::protocol::{
    BeginSignOn, CheckConnection, DefinedBy, PollSignOn, SignIn, SignOut, TestConnection,
};

impl Connections {
    pub(crate) async fn sign_in(&self, call: SignIn) -> Result<AuthSession> {
        let mut credential = call.credential;
        if let Credential::Token(_) | Credential::Expiring { .. } = credential {
            // On a client of its own, so that a bad token replaces no good one and wakes no job.
            let trial = self.check(&self.connection(&call.connection)?)?;
            let mut session = trial.sign_in(credential).await?;
            match check_token(&trial).await {
                // The server knows the user, who only lacks something that this one call needs.
                Err(Error::Refused(refusal)) if !refusal.transient && refusal.status != 401 => {}
                outcome => outcome?,
            }
            if session.renew_at().is_some() {
                // A renewal names the account, so that it cannot sign in as another.
                session = session.of_user(trial.account().await.unwrap_or_default());
            }
            credential = Credential::Session(session);
        }
        self.client(&call.connection)?.sign_in(credential).await
    }

    pub(crate) async fn begin_sign_on(&self, call: BeginSignOn) -> Result<SignOnRequest> {
        self.check(&call.connection)?.begin_sign_on().await
    }

    pub(crate) async fn poll_sign_on(&self, call: PollSignOn) -> Result<Option<Secret>> {
        self.check(&call.connection)?.poll_sign_on(&call.request).await
    }

    pub(crate) async fn sign_out(&self, call: SignOut) -> Result<()> {
        self.client(&call.connection)?.keyring().sign_out();
        Ok(())
    }

    /// Signs in with those of the page's sessions whose connections are there by now.
    pub(super) async fn restore_sessions(&self) {
        for (id, session) in self.unrestored_sessions.take() {
            match self.client(&id) {
                // A session for another server is dropped, and the user is asked as usual.
                Ok(client) => _ = client.sign_in(Credential::Session(session)).await,
                Err(_) => self.unrestored_sessions.borrow_mut().push((id, session)),
            }
        }
    }

    pub(crate) async fn test_connection(&self, call: TestConnection) -> Result<()> {
        let trial = self.signed_in_trial(&call.connection, call.credential).await?;
        check_token(&trial).await
    }

    pub(crate) async fn check_connection(&self, call: CheckConnection) -> Result<Report> {
        let CheckConnection { connection, credential } = call;
        let client = match self.find(&connection.id) {
            Some(entry) if entry.defined_by == DefinedBy::BuiltIn => entry.client,
            _ => self.signed_in_trial(&connection, credential).await?,
        };
        Ok(Check::new(&client).run(&connection, |_| true).await)
    }

    /// A client of its own for settings that need not be saved.
    async fn signed_in_trial(
        &self,
        connection: &Connection,
        credential: Option<Credential>,
    ) -> Result<Client> {
        let trial = self.check(connection)?;
        let saved = || self.session_for(connection, &trial).map(Credential::Session);
        let Some(credential) = credential.or_else(saved) else {
            let missing = match connection.auth {
                Auth::None => return Ok(trial),
                Auth::Token => "Enter a token to test these settings.",
                Auth::Password => "Enter the password to test these settings.",
                Auth::OAuth2 => "Sign in to test these settings.",
                Auth::Google => "Sign in with Google to test these settings.",
            };
            return Err(Error::Invalid(missing.into()));
        };
        trial.sign_in(credential).await?;
        Ok(trial)
    }

    /// The present sign-in of the saved connection, if it is one that `edited` would lead to.
    fn session_for(&self, edited: &Connection, client: &Client) -> Option<AuthSession> {
        let saved = self.entry(&edited.id).ok()?;
        let session = saved.client.keyring().session().ok()??;
        // The sign-in dialog takes any user name, whatever the settings say. A site's only suggest one.
        let named_user = edited.setting(USER).filter(|_| saved.defined_by == DefinedBy::User);
        let is_other_user = session.user().zip(named_user).is_some_and(|(has, wants)| has != wants);
        let is_same = saved.has_server_of(client) && saved.connection.signs_in_like(edited);
        (is_same && !is_other_user).then_some(session)
    }
}

async fn check_token(client: &Client) -> Result<()> {
    client.check().await.map_err(|error| match error {
        Error::SignInNeeded => Error::Invalid(
            "The server rejected the token. It may be mistyped, expired or for another server."
                .into(),
        ),
        error => error,
    })
}
