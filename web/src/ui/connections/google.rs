//! Google sign-in in a pop-up, so that this page and its local tables stay as they are.

use jobdeck_core::{
    Error, Result,
    connection::{Connection, Credential, google},
};
use leptos::prelude::*;

use crate::ui::{
    browser::{
        address, random_id,
        sign_in_window::{self, Channel, Frame},
    },
    kit::{Alert, Loading, Notice, Tasks, sleep},
};

/// Tells the pop-up that its answer has arrived.
const RECEIVED: &str = "received";
const PATIENCE_MILLIS: u32 = 2000;
/// How often a silent renewal's frame is looked at, and how long apart.
const FRAME_LOOKS: (u32, u32) = (100, 100);

/// Opens the pop-up at once, and gives the token that the user comes back with. Naming the `account`
/// spares the user the choice of one.
pub fn sign_in(
    connection: &Connection,
    account: Option<&str>,
) -> impl Future<Output = Result<Credential>> + use<> {
    let state = random_id();
    let opened = google::sign_in_url(connection, &address::site(), &state).and_then(|address| {
        let unsupported = "This browser cannot pass the sign-in from its window to this page.";
        let channel = Channel::join().ok_or(Error::Invalid(unsupported.into()))?;
        sign_in_window::open(&match account {
            Some(account) => google::renewal_url(address, account, false),
            None => address,
        })?;
        Ok(channel)
    });
    async move {
        let mut channel = opened?;
        loop {
            let fragment = channel.next().await;
            if google::is_redirect(&fragment) {
                channel.post(RECEIVED);
                return google::read_redirect(&fragment, &state);
            }
        }
    }
}

/// A new token for `account` without any window, if the browser lets a frame use Google's cookies.
pub async fn renew_silently(connection: &Connection, account: &str) -> Option<Credential> {
    let state = random_id();
    let address = google::sign_in_url(connection, &address::site(), &state).ok()?;
    let frame = Frame::open(&google::renewal_url(address, account, true))?;
    let (looks, pause) = FRAME_LOOKS;
    for _ in 0..looks {
        sleep(pause).await;
        if let Some(fragment) = frame.fragment().filter(|it| google::is_redirect(it)) {
            return google::read_redirect(&fragment, &state).ok();
        }
    }
    None
}

pub fn unrequested_sign_in() -> Error {
    Error::Invalid("No page of Jobdeck is waiting for this sign-in, so it was ignored.".into())
}

/// The whole page when it was loaded as the end of a sign-in. It hands the answer over and closes.
#[component]
pub fn SignInLanding(fragment: String) -> impl IntoView {
    let (received, gave_up) = (RwSignal::new(false), RwSignal::new(false));
    let tasks = Tasks::here();
    tasks.spawn(async move {
        let Some(mut channel) = Channel::join() else { return };
        channel.post(&fragment);
        while channel.next().await != RECEIVED {}
        received.set(true);
        sign_in_window::close();
    });
    tasks.spawn(async move {
        sleep(PATIENCE_MILLIS).await;
        gave_up.set(true);
    });
    let message = move || match (received.get(), gave_up.get()) {
        (true, _) => view! { <Notice text="You can close this window." /> }.into_any(),
        (_, true) => view! {
            <Alert error=unrequested_sign_in()>
                <a class="button" href="./">
                    "Open Jobdeck"
                </a>
            </Alert>
        }
        .into_any(),
        _ => view! { <Loading text="Finishing the sign-in…" /> }.into_any(),
    };
    view! { <main class="splash">{message}</main> }
}
