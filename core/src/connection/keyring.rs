//! The token of one connection, for as long as the server takes it.

use std::{cell::RefCell, rc::Rc};

use super::{Auth, Session};
use crate::{Error, Result, race::Signal};

pub(crate) struct Keyring {
    pub auth: Auth,
    session: RefCell<Option<Session>>,
    changed: Rc<Signal>,
}

impl Keyring {
    pub(crate) fn new(auth: Auth, changed: Rc<Signal>) -> Rc<Self> {
        Rc::new(Self { auth, session: RefCell::default(), changed })
    }

    /// What to sign a call with: nothing, if the connection needs no sign-in.
    pub(crate) fn session(&self) -> Result<Option<Session>> {
        match self.auth {
            Auth::None => Ok(None),
            _ => self.session.borrow().clone().map(Some).ok_or(Error::SignInNeeded),
        }
    }

    pub(crate) fn set(&self, session: Option<Session>) {
        self.session.replace(session);
        self.changed.raise();
    }

    /// The server refused `session`. A newer sign-in, made while the call was out, stays.
    pub(crate) fn reject(&self, session: &Session) -> Error {
        if self.session.borrow().as_ref() == Some(session) {
            self.set(None);
        }
        Error::SignInNeeded
    }

    pub(crate) async fn signed_in(&self) {
        self.changed.when(|| self.session().ok()).await;
    }
}
