//! What an `EXPLAIN` gives.

use std::rc::Rc;

use jobdeck_core::{connection::Connection, job::Client, port::Platform, result::Results};

use crate::support::{
    Recorder, World,
    tables::{strings, table},
};

/// Each engine keeps the text, and makes a tree of it.
pub fn read(text: &str) {
    let world = World::new();
    let database = Rc::new(Recorder::default());
    let platform = Platform { database: Some(database), ..world.platform.clone() };
    let server = |engine| Connection::new("E", engine).with("url", "https://engine.test");
    for connection in [server("dremio"), server("trino"), Connection::new("E", "local")] {
        let client = Client::new(&connection, &platform).unwrap();
        let results = Results::from_table(&table(&[strings([text])]), None);
        let plan = world.run(client.read_plan(&results)).unwrap();
        assert_eq!(plan.text.as_deref(), Some(text));
        assert!(plan.nodes.first().is_none_or(|root| root.depth == 0));
        assert!(plan.nodes.windows(2).all(|pair| pair[1].depth <= pair[0].depth + 1));
    }
}
