//! What an engine says if it can change its catalog.

use async_trait::async_trait;

use super::contract::unsupported;
use crate::{
    Millis, Result,
    catalog::{AccessList, Action, Answers, Form, Grant, Plan},
};

/// Each method takes the path of the entry that the user started from, and makes one attempt.
#[async_trait(?Send)]
pub(crate) trait Steward {
    fn actions(&self) -> Vec<Action>;

    /// An action's form, filled in as far as the entry allows.
    async fn form(&self, action: &str, path: &[String], now: Millis) -> Result<Form>;

    /// Checks the answers, and works out what they would do.
    fn plan(&self, action: &str, path: &[String], answers: &Answers) -> Result<Plan>;

    /// Carries out an action whose plan has no job.
    async fn apply(&self, action: &str, _path: &[String], _answers: &Answers) -> Result<()> {
        Err(Action::unknown(action))
    }

    async fn access(&self, _path: &[String]) -> Result<AccessList> {
        Err(unsupported("show access lists"))
    }

    async fn set_access(
        &self,
        _path: &[String],
        _version: &str,
        _grants: &[Grant],
    ) -> Result<AccessList> {
        Err(unsupported("change access lists"))
    }
}
