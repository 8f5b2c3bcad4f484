//! Following the state through a script that its engine runs as one job.

use super::{ObjectKind, SessionObject, SessionState, Transaction};
use crate::sql::{self, Dialect, SessionStatement};

impl SessionState {
    /// The state once the statements of `sql` have run, as far as their text tells. A setting that
    /// is given an expression becomes an object, since only the server knows its value.
    pub fn after_script(&self, sql: &str, dialect: Dialect) -> Self {
        let mut state = self.clone();
        for statement in sql::split(sql, dialect).map(|at| &sql[at]) {
            match SessionStatement::of(statement, dialect) {
                Some(change) => state.take_change(change),
                None => {
                    for change in sql::nested_changes(statement, dialect) {
                        state.take_nested_change(change);
                    }
                }
            }
        }
        state
    }

    /// Takes a change from within a block, which may not have run.
    fn take_nested_change(&mut self, change: SessionStatement) {
        match change {
            SessionStatement::Set { name, .. } => {
                self.take_change(SessionStatement::Set { name, literal: None });
            }
            // A block's variables end with it.
            SessionStatement::Declare(_) | SessionStatement::Drop(_) => {}
            _ => self.take_change(change),
        }
    }

    fn take_change(&mut self, change: SessionStatement) {
        match change {
            SessionStatement::Set { name, literal } if name.starts_with("@@") => {
                let unknown = SessionObject::new(ObjectKind::Variable, &name);
                self.remove_object(&unknown);
                match (name.as_str(), literal, &mut self.context[..]) {
                    ("@@time_zone", Some(zone), _) => self.time_zone = Some(zone),
                    ("@@dataset_id", Some(dataset), [project, ..]) => {
                        self.context = vec![std::mem::take(project), dataset];
                    }
                    // An empty project is the one that the job runs in.
                    ("@@dataset_id", Some(dataset), []) => {
                        self.context = vec![String::new(), dataset]
                    }
                    ("@@dataset_project_id", Some(project), [old, ..]) => *old = project,
                    ("@@dataset_project_id", Some(project), []) => self.context = vec![project],
                    ("@@time_zone" | "@@dataset_id" | "@@dataset_project_id", None, _) => {
                        self.put_object(unknown);
                    }
                    _ => {}
                }
            }
            SessionStatement::Declare(names) => {
                for name in names {
                    self.put_object(SessionObject::new(ObjectKind::Variable, name));
                }
            }
            SessionStatement::CreateTemporary { name, is_function } => {
                self.put_object(SessionObject::temporary(name, is_function));
            }
            SessionStatement::Drop(name) => {
                self.remove_object(&SessionObject::temporary(&name, false));
                self.remove_object(&SessionObject::temporary(name, true));
            }
            SessionStatement::Begin => {
                self.transaction = Some(Transaction { id: "script".into(), has_failed: false });
            }
            SessionStatement::Commit | SessionStatement::Rollback => self.transaction = None,
            _ => {}
        }
    }
}
