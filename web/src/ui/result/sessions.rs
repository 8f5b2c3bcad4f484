//! Keeps the sessions of the results that were shown last.

use std::sync::Arc;

use jobdeck_workbench::id::ResultId;
use leptos::prelude::*;

use super::Session;

/// How many results keep their layout while out of sight.
const REMEMBERED: usize = 50;

#[derive(Clone, Copy)]
pub struct Sessions {
    owner: StoredValue<Owner>,
    /// Latest last. Each view of a session holds a copy of its `Arc`.
    sessions: StoredValue<Vec<(Session, Arc<Owner>)>>,
}

impl Sessions {
    /// Puts into the context sessions that last as long as the current component.
    pub fn provide() {
        let owner = StoredValue::new(Owner::new());
        provide_context(Self { owner, sessions: StoredValue::default() });
    }

    /// The session of `id`, which lasts at least as long as the current component.
    pub(super) fn of(self, id: ResultId) -> Session {
        let mut sessions = self.sessions.write_value();
        let known = sessions.iter().position(|(session, _)| session.id() == id);
        let (session, owner) = known.map(|at| sessions.remove(at)).unwrap_or_else(|| {
            let owner = self.owner.read_value().child();
            (owner.with(|| Session::new(id)), Arc::new(owner))
        });
        let idle = sessions.iter().position(|(session, owner)| {
            Arc::strong_count(owner) == 1 && session.work.with_untracked(Vec::is_empty)
        });
        if let Some(oldest) = idle.filter(|_| sessions.len() >= REMEMBERED) {
            let (session, owner) = sessions.remove(oldest);
            session.show_comparison(None);
            owner.cleanup();
        }
        sessions.push((session, owner.clone()));
        on_cleanup(move || drop(owner));
        session
    }
}
