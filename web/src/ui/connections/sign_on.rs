//! A server's own single sign-on, in a pop-up. The token comes from the server, not from that window.

use jobdeck_core::{
    Error, Millis, Result,
    connection::{Connection, Credential},
};
use jobdeck_workbench::protocol::{BeginSignOn, PollSignOn};

use crate::ui::{
    backend::Backend,
    browser::{now, sign_in_window},
    kit::sleep,
};

/// Trino's own limit, by default.
const PATIENCE_MINUTES: Millis = 15;
/// For a server that does not hold the call.
const PAUSE_MILLIS: u32 = 200;

/// Opens the pop-up at once, while the click still allows it, and gives the token.
pub fn sign_in(
    backend: Backend,
    connection: Connection,
) -> impl Future<Output = Result<Credential>> {
    let popup = sign_in_window::open("about:blank");
    async move {
        let popup = popup?;
        let request = match backend.call(BeginSignOn { connection: connection.clone() }).await {
            Ok(request) => request,
            Err(error) => {
                _ = popup.close();
                return Err(error);
            }
        };
        _ = popup.location().replace(&request.page);
        let deadline = now() + PATIENCE_MINUTES * 60_000;
        while now() < deadline {
            let poll = PollSignOn { connection: connection.clone(), request: request.clone() };
            if let Some(token) = backend.call(poll).await? {
                return Ok(Credential::Token(token));
            }
            sleep(PAUSE_MILLIS).await;
        }
        Err(Error::Invalid(format!("Nobody signed in within {PATIENCE_MINUTES} minutes.")))
    }
}
