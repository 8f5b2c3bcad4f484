//! The token of one connection, for as long as the server takes it.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use super::{Auth, AuthSession, Secret};
use crate::{Error, Result, sync::Signal};

/// Holds a sign-in. Clients that share one are signed in and out together.
pub struct Keyring {
    is_needed: bool,
    session: RefCell<Option<AuthSession>>,
    generation: Cell<u64>,
    was_rejected: Cell<bool>,
    is_closed: Cell<bool>,
    changed: Rc<Signal>,
}

impl Keyring {
    /// An empty keyring, which raises `changed` at each sign-in and sign-out.
    pub fn new(auth: Auth, changed: Rc<Signal>) -> Rc<Self> {
        Rc::new(Self {
            is_needed: auth != Auth::None,
            session: RefCell::default(),
            generation: Cell::new(0),
            was_rejected: Cell::new(false),
            is_closed: Cell::new(false),
            changed,
        })
    }

    /// What to sign a call with: nothing, if the connection needs no sign-in.
    pub fn session(&self) -> Result<Option<AuthSession>> {
        if !self.is_needed {
            return Ok(None);
        }
        self.session.borrow().clone().map(Some).ok_or(Error::SignInNeeded)
    }

    /// Changes whenever someone else may be signed in, but not when a token is only renewed.
    pub fn generation(&self) -> u64 {
        self.generation.get()
    }

    /// Whether it is signed out because the server refused its token.
    pub fn was_rejected(&self) -> bool {
        self.was_rejected.get()
    }

    /// Forgets the token.
    pub fn sign_out(&self) {
        self.set(None);
    }

    /// Forgets the token, and fails the calls that wait for a sign-in, since none will come.
    pub fn close(&self) {
        self.is_closed.set(true);
        self.sign_out();
    }

    pub(crate) fn set(&self, session: Option<AuthSession>) {
        let is_same_user = match (&*self.session.borrow(), &session) {
            (Some(old), Some(new)) if old.user.is_some() => old.user == new.user,
            (old, new) => old == new,
        };
        self.generation.update(|count| count + u64::from(!is_same_user));
        self.was_rejected.set(false);
        self.session.replace(session);
        self.changed.raise();
    }

    /// The server gave `token` in place of that of `expired`. A sign-in or sign-out since then stays.
    pub(crate) fn refresh(&self, expired: &AuthSession, token: Secret) {
        if let Some(session) = self.session.borrow_mut().as_mut().filter(|it| *it == expired) {
            session.token = token;
        }
    }

    /// The server refused `session`. A newer sign-in, made while the call was out, stays.
    pub(crate) fn reject(&self, session: &AuthSession) -> Error {
        if self.session.borrow().as_ref() == Some(session) {
            self.set(None);
            self.was_rejected.set(true);
        }
        Error::SignInNeeded
    }

    /// Ends as soon as a sign-in is needed.
    pub async fn signed_out(&self) {
        self.changed.when(|| self.session().err()).await;
    }

    /// Ends as soon as it is signed in, or with an error once it is [closed](Self::close).
    pub async fn signed_in(&self) -> Result<()> {
        const CLOSED: &str =
            "The connection has been removed, or its server or sign-in has changed.";
        let outcome = || match self.session() {
            Ok(_) => Some(Ok(())),
            Err(_) => self.is_closed.get().then(|| Err(Error::Stopped(CLOSED.into()))),
        };
        self.changed.when(outcome).await
    }
}
