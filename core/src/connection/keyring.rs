//! The token of one connection, for as long as the server takes it.

use std::{cell::RefCell, rc::Rc};

use super::{Auth, AuthSession};
use crate::{Error, Result, sync::Signal};

/// Holds a sign-in. Clients that share one are signed in and out together.
pub struct Keyring {
    /// How its connection signs in.
    pub auth: Auth,
    session: RefCell<Option<AuthSession>>,
    changed: Rc<Signal>,
}

impl Keyring {
    /// An empty keyring, which raises `changed` at each sign-in and sign-out.
    pub fn new(auth: Auth, changed: Rc<Signal>) -> Rc<Self> {
        Rc::new(Self { auth, session: RefCell::default(), changed })
    }

    /// What to sign a call with: nothing, if the connection needs no sign-in.
    pub fn session(&self) -> Result<Option<AuthSession>> {
        match self.auth {
            Auth::None => Ok(None),
            _ => self.session.borrow().clone().map(Some).ok_or(Error::SignInNeeded),
        }
    }

    /// Forgets the token.
    pub fn sign_out(&self) {
        self.set(None);
    }

    pub(crate) fn set(&self, session: Option<AuthSession>) {
        self.session.replace(session);
        self.changed.raise();
    }

    /// The server refused `session`. A newer sign-in, made while the call was out, stays.
    pub(crate) fn reject(&self, session: &AuthSession) -> Error {
        if self.session.borrow().as_ref() == Some(session) {
            self.set(None);
        }
        Error::SignInNeeded
    }

    pub(crate) async fn signed_in(&self) {
        self.changed.when(|| self.session().ok()).await;
    }
}
