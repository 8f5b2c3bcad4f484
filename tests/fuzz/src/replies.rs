//! An engine's replies.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use async_trait::async_trait;
use futures::TryStreamExt;
use jobdeck_core::{
    Result,
    connection::Connection,
    job::{Client, Waited},
    port::{Http, NoReply, Platform},
    result::cell_text,
};
use jobdeck_fakes::{Request, Response};

use crate::support::{HOUR, World};

/// Runs a query on a server that answers each call with the next line of `bytes`.
pub fn query(engine: &str, bytes: &[u8]) {
    let world = World::new();
    let lines = bytes.split(|byte| *byte == b'\n').map(Vec::from);
    let http = Rc::new(Canned(RefCell::new(lines.collect())));
    let mut connection = Connection::new("E", engine).with("url", "https://engine.test");
    if engine == "bigquery" {
        connection = connection.with("project", "p");
    }
    let client = Client::new(&connection, &Platform { http, ..world.platform.clone() }).unwrap();
    _ = world.run(print_rows(&client));
}

async fn print_rows(client: &Client) -> Result<()> {
    let Waited::Succeeded(success) = client.query("SELECT 1", HOUR).await? else { return Ok(()) };
    let results = success.results().await?;
    let mut batches = results.stream(0);
    while let Some(batch) = batches.try_next().await? {
        for (column, array) in results.columns().iter().zip(batch.columns()) {
            (0..array.len()).for_each(|row| _ = cell_text(column, array, row));
        }
    }
    Ok(())
}

struct Canned(RefCell<VecDeque<Vec<u8>>>);

#[async_trait(?Send)]
impl Http for Canned {
    async fn send(&self, _: Request) -> Result<Response, NoReply> {
        let body = self.0.borrow_mut().pop_front();
        let status = if body.is_some() { 200 } else { 400 };
        Ok(http::Response::builder().status(status).body(body.unwrap_or_default()).unwrap())
    }
}
