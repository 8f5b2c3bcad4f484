//! The fields in which a user gives a token or a password.

use futures::{FutureExt, TryFutureExt, future::LocalBoxFuture};
use jobdeck_core::{
    Result,
    connection::{Auth, Connection, Credential, Secret},
};
use leptos::prelude::*;

use super::{google, sign_on};
use crate::ui::{backend::Backend, kit::TextField, state::app};

/// What has been typed. It goes when its dialog closes.
#[derive(Clone, Copy)]
pub struct Credentials {
    user: RwSignal<String>,
    secret: RwSignal<String>,
    backend: Backend,
}

impl Credentials {
    pub fn new(user: RwSignal<String>) -> Self {
        Self { user, secret: RwSignal::default(), backend: app().backend }
    }

    pub fn fields(self, auth: Auth, required: bool) -> AnyView {
        let Self { user, secret, .. } = self;
        match auth {
            Auth::None | Auth::Google | Auth::OAuth2 => ().into_any(),
            Auth::Token => {
                let hint =
                    "An access token, or a personal one. It is kept until this browser tab closes.";
                view! { <TextField label="Token" value=secret secret=true required hint /> }
                    .into_any()
            }
            Auth::Password => {
                let hint = "It is exchanged for a token, and never stored.";
                view! {
                    <TextField label="User name" value=user required />
                    <TextField label="Password" value=secret secret=true required hint />
                }
                .into_any()
            }
        }
    }

    /// What was typed, if anything.
    pub fn typed(self, auth: Auth) -> Option<Credential> {
        let secret = Some(self.secret.get_untracked()).filter(|secret| !secret.is_empty())?;
        match auth {
            Auth::None | Auth::Google | Auth::OAuth2 => None,
            Auth::Token => Some(Credential::Token(Secret::new(secret.trim()))),
            Auth::Password => {
                let user = self.user.read_untracked().trim().into();
                Some(Credential::Password { user, password: Secret::new(secret) })
            }
        }
    }

    /// What was typed, or what a sign-in window brings. Call it straight from a click, or the
    /// browser blocks that window.
    pub fn obtain(
        self,
        connection: &Connection,
    ) -> LocalBoxFuture<'static, Result<Option<Credential>>> {
        match connection.auth {
            Auth::Google => google::sign_in(connection, None).map_ok(Some).boxed_local(),
            Auth::OAuth2 => {
                sign_on::sign_in(self.backend, connection.clone()).map_ok(Some).boxed_local()
            }
            auth => std::future::ready(Ok(self.typed(auth))).boxed_local(),
        }
    }

    /// Makes the running effect follow what is typed.
    pub fn track(self) {
        self.user.track();
        self.secret.track();
    }

    pub fn clear(self) {
        self.secret.set(String::new());
    }
}
