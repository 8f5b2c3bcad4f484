//! Making the sign-in of a good test count, so that the user is not asked twice.

use std::time::Duration;

use jobdeck_core::{
    Millis,
    connection::{Connection, Credential},
};
use leptos::prelude::*;

use crate::ui::{browser::now, state::App};

/// What a sign-in window brought for settings that are not saved yet. It goes with its form.
#[derive(Clone, Copy, Default)]
pub struct TestedSignIn(StoredValue<Option<(Connection, Credential, Millis)>>);

impl TestedSignIn {
    /// Takes a `credential` that was obtained `at` some time and has worked for `tested`. It signs
    /// in to the saved connection if it holds for that, and otherwise waits for the save.
    pub async fn accept(self, app: App, tested: Connection, credential: Credential, at: Millis) {
        let saved = untrack(|| app.connections.find(&tested.id));
        match saved.filter(|saved| shares_sign_in(&saved.connection, &tested)) {
            // If that fails, the form goes on offering Sign in.
            Some(saved) if saved.needs_sign_in => {
                _ = app.connections.sign_in(tested.id, aged(credential, at)).await
            }
            None if tested.auth.uses_page() => self.0.set_value(Some((tested, credential, at))),
            _ => {}
        }
    }

    /// The credential that is waiting, if it holds for `edited`.
    pub fn get(self, edited: &Connection) -> Option<Credential> {
        let (tested, credential, at) = self.0.get_value()?;
        shares_sign_in(&tested, edited).then(|| aged(credential, at))
    }

    pub fn forget(self) {
        self.0.set_value(None);
    }
}

/// Whether the saved connection is signed in, in a way that holds for the `edited` one too.
pub fn has_sign_in_for(app: App, edited: &Connection) -> bool {
    let saved = app.connections.find(&edited.id);
    saved.is_some_and(|saved| !saved.needs_sign_in && shares_sign_in(&saved.connection, edited))
}

fn shares_sign_in(one: &Connection, other: &Connection) -> bool {
    one.signs_in_like(other) && one.setting("url") == other.setting("url")
}

/// A lifetime counts from the sign-in, so the time since the token was issued comes off it.
fn aged(credential: Credential, issued_at: Millis) -> Credential {
    let Credential::Expiring { token, lifetime } = credential else { return credential };
    let age = Duration::from_millis((now() - issued_at).max(0) as u64);
    Credential::Expiring { token, lifetime: lifetime.saturating_sub(age) }
}
