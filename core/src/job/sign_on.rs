//! Signing in on a web page, and who that turned out to be.

use super::{Client, retry::RetryPolicy};
use crate::{
    Result,
    connection::{Secret, SignOnRequest},
    engine::{SingleSignOn, unsupported},
};

impl Client {
    /// Begins the server's single sign-on. Send the user to its page, and call
    /// [`poll_sign_on`](Self::poll_sign_on) until that gives the token to [`sign_in`](Self::sign_in) with.
    pub async fn begin_sign_on(&self) -> Result<SignOnRequest> {
        self.single_sign_on()?.begin().await
    }

    /// The token, if the user signs in within the seconds for which the server holds the call.
    pub async fn poll_sign_on(&self, request: &SignOnRequest) -> Result<Option<Secret>> {
        let sign_on = self.single_sign_on()?;
        self.retry(RetryPolicy::Brief, async || sign_on.token(request).await).await
    }

    /// Whom the server takes the present sign-in for, if it tells.
    pub async fn account(&self) -> Result<Option<String>> {
        self.engine.account().await
    }

    fn single_sign_on(&self) -> Result<&dyn SingleSignOn> {
        self.engine.parts().single_sign_on.ok_or_else(|| unsupported("use a single sign-on"))
    }
}
