//! Browsing and changing catalogs on the fake servers, through the workbench.

mod columns;
mod datasets;
mod projects;
mod tables;
mod transfers;
mod tree;
mod upload;

use std::rc::Rc;

use jobdeck_core::{Error, Result, catalog::*, job::*};
use jobdeck_fakes::{Effect, Fault};
use jobdeck_workbench::{id::JobKey, protocol::*, record::JobRecord};
use serde_json::{Value, json};
use wasm_bindgen_test::wasm_bindgen_test;

use crate::support::{Server::*, *};

/// A path whose parts are joined by `/`.
fn path(text: &str) -> Path {
    text.split('/').filter(|part| !part.is_empty()).map(String::from).collect()
}

/// A user at one connection's catalog.
struct Browser {
    world: Rc<World>,
    page: Page,
    server: Server,
}

impl Browser {
    fn new(server: Server) -> Self {
        let world = World::new();
        Self { page: world.page(), world, server }
    }

    fn connection(&self) -> String {
        self.server.name()
    }

    /// The tree's first rows, once nothing more is being listed for it.
    fn tree(&self, outline: &Outline) -> TreeWindow {
        loop {
            let (connection, outline) = (self.connection(), outline.clone());
            let window = self.page.call(GetTree { connection, outline, offset: 0, limit: 50 });
            match window.unwrap() {
                window if window.busy => self.world.advance(100),
                window => return window,
            }
        }
    }

    /// The tree as text, with each row under its parent indented by a space.
    fn lines(&self, outline: &Outline) -> Vec<String> {
        let line = |row: TreeRow| " ".repeat(row.level() - 1) + &row.text;
        self.tree(outline).rows.into_iter().map(line).collect()
    }

    fn names(&self, at: &str) -> Vec<String> {
        let entries =
            self.page.call(ListChildren { connection: self.connection(), path: path(at) });
        entries.unwrap().into_iter().map(|entry| entry.name).collect()
    }

    fn describe(&self, at: &str) -> Result<Description> {
        self.page.call(DescribeEntry { connection: self.connection(), path: path(at) })
    }

    /// An action's form as a user would send it who changes only `changes`.
    fn fill(&self, action: &str, at: &str, changes: &[(&str, &str)]) -> PlanForm {
        let (connection, action, path) = (self.connection(), action.to_owned(), path(at));
        let call =
            GetForm { connection: connection.clone(), action: action.clone(), path: path.clone() };
        let form = self.page.call(call).unwrap();
        let mut answers = Answers::default();
        answers.values.extend(form.inputs.into_iter().map(|input| (input.key, input.initial)));
        for (key, value) in changes {
            *answers.values.get_mut(*key).expect("the form has this input") = value.to_string();
        }
        PlanForm { connection, action, path, answers }
    }

    fn apply(&self, PlanForm { connection, action, path, answers }: PlanForm) -> Result<()> {
        self.page.call(ApplyForm { connection, action, path, answers })
    }

    fn start(&self, form: PlanForm) -> JobKey {
        let spec = self.page.call(form).unwrap().job.expect("the action is a job");
        self.page.call(Run { connection: self.connection(), spec }).unwrap().key
    }

    fn run(&self, form: PlanForm) -> JobRecord {
        self.page.ended(&self.start(form))
    }

    fn last_configuration(&self) -> Value {
        self.world.jobs(self.server).pop().expect("a job has run").configuration
    }
}

fn opened(paths: &[&str]) -> Outline {
    Outline { opened: paths.iter().map(|at| (path(at), true)).collect(), ..Outline::default() }
}

fn searched(text: &str) -> Outline {
    Outline { search: text.into(), ..Outline::default() }
}
