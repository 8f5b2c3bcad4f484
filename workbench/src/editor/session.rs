//! A tab's state, as its jobs restore and change it.

use jobdeck_core::{
    connection::Connection,
    job::{Parameter, SessionState},
};

use super::RunRequest;
use crate::{protocol::EditorTab, record::JobRecord};

impl EditorTab {
    /// Takes the state of a job that is being submitted from it, so that it shows what is in force.
    /// What only a live session has stays as it is.
    pub fn restore_state(&mut self, request: &RunRequest) {
        if self.connection != request.connection {
            return;
        }
        let mut state = request.spec.state.clone();
        if state.server_session != self.state.server_session {
            self.state.leave_server_session();
        }
        state.transaction = self.state.transaction.take();
        let restored =
            std::mem::replace(&mut state.objects, std::mem::take(&mut self.state.objects));
        for object in restored.into_iter().filter(|object| object.definition.is_some()) {
            state.put_object(object);
        }
        self.state = state;
    }

    /// Whether `job`, which it awaits, has made its last change to the state.
    pub fn can_take_state(&self, job: &JobRecord) -> bool {
        let is_done =
            job.state().has_ended() || (!job.may_change_state && job.state_after.is_some());
        is_done && self.awaited_job.as_ref() == Some(&job.key)
    }

    /// Takes over what `job` has changed, and keeps what the user has changed meanwhile.
    pub fn take_state(&mut self, job: &JobRecord) {
        self.awaited_job = None;
        let state = match self.connection == job.connection {
            true => Some(&mut self.state),
            false => self.parked_states.get_mut(&job.connection),
        };
        if let Some(state) = state {
            state.apply_change(&job.spec.state, job.final_state());
        }
    }

    /// Moves to another connection, with the state that it last had there, or else in its context.
    pub fn move_to(&mut self, connection: &Connection) {
        let resumed =
            self.parked_states.remove(&connection.id).unwrap_or(Self::on(connection).state);
        let left = std::mem::replace(&mut self.connection, connection.id.clone());
        let state = std::mem::replace(&mut self.state, resumed);
        if state != SessionState::default() || self.awaited_job.is_some() {
            self.parked_states.insert(left, state);
        }
    }

    /// The first parameter of `job` to which the tab has since given another value or type.
    pub fn changed_parameter<'a>(&self, job: &'a JobRecord) -> Option<&'a Parameter> {
        job.spec.parameters.iter().find(|then| {
            let now = self.parameters.iter().find(|now| now.is_named(&then.name));
            now.is_some_and(|now| !now.has_type_of(then) || now.value != then.value)
        })
    }
}
