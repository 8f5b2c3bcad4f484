//! Rows on their way into a table. DuckDB inserts some while the next are being made.

use std::{collections::VecDeque, rc::Rc};

use arrow_array::RecordBatch;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::SchemaRef;
use futures::{FutureExt, future::LocalBoxFuture};

use super::instance::LocalSession;
use crate::{Result, data::arrays::arrow_error};

/// DuckDB plans each insert anew, so small batches go together until they are this large.
const LEAST_INSERT_BYTES: usize = 1 << 20;
/// While DuckDB has its next insert already, they go together until they are this large.
const BUSY_INSERT_BYTES: usize = 6 << 20;
/// DuckDB takes in 122,880 rows quickly and then stops to compress them, so the two sides work at
/// once only if about that many can wait. A cancel waits for them too.
const MOST_WAITING_BYTES: usize = 24 << 20;

pub(super) struct Inserts {
    session: Rc<LocalSession>,
    table: Rc<str>,
    unsent: Option<(SchemaRef, StreamWriter<Vec<u8>>)>,
    /// Those that DuckDB has not been seen to finish, oldest first, each with its size.
    sent: VecDeque<(LocalBoxFuture<'static, Result<()>>, usize)>,
}

impl Inserts {
    pub(super) fn new(session: Rc<LocalSession>, table: &str) -> Self {
        Self { session, table: table.into(), unsent: None, sent: VecDeque::new() }
    }

    /// Its error may be that of earlier rows.
    pub(super) async fn add(&mut self, rows: &RecordBatch) -> Result<()> {
        if rows.num_rows() == 0 {
            return Ok(());
        }
        if self.unsent.as_ref().is_some_and(|(schema, _)| schema != rows.schema_ref()) {
            self.send()?;
        }
        let (_, stream) = match &mut self.unsent {
            Some(unsent) => unsent,
            none => {
                let stream = StreamWriter::try_new(Vec::new(), rows.schema_ref());
                none.insert((rows.schema(), stream.map_err(arrow_error)?))
            }
        };
        stream.write(rows).map_err(arrow_error)?;
        let unsent_bytes = stream.get_ref().len();
        while let Some(outcome) = self.sent.front_mut().and_then(|(it, _)| it.now_or_never()) {
            self.sent.pop_front();
            outcome?;
        }
        let least_bytes = if self.sent.len() > 1 { BUSY_INSERT_BYTES } else { LEAST_INSERT_BYTES };
        if unsent_bytes >= least_bytes {
            self.send()?;
        }
        // However large they are, one waits behind the one that is being inserted.
        while self.sent.len() > 1 && self.waiting_bytes() > MOST_WAITING_BYTES {
            self.finish_oldest().await?;
        }
        Ok(())
    }

    /// Ends once all rows are in the table.
    pub(super) async fn finish(&mut self) -> Result<()> {
        self.send()?;
        while !self.sent.is_empty() {
            self.finish_oldest().await?;
        }
        Ok(())
    }

    fn send(&mut self) -> Result<()> {
        let Some((_, stream)) = self.unsent.take() else { return Ok(()) };
        let stream = stream.into_inner().map_err(arrow_error)?;
        let bytes = stream.len();
        let session = self.session.clone();
        let table = self.table.clone();
        let insert = async move {
            session.connection.insert(&table, stream).await.map_err(|error| session.failure(error))
        };
        // The first poll sends it. An outcome that is known at once still comes in its turn.
        let mut insert = insert.boxed_local();
        if let Some(outcome) = (&mut insert).now_or_never() {
            insert = std::future::ready(outcome).boxed_local();
        }
        self.sent.push_back((insert, bytes));
        Ok(())
    }

    fn waiting_bytes(&self) -> usize {
        self.sent.iter().map(|(_, bytes)| bytes).sum()
    }

    async fn finish_oldest(&mut self) -> Result<()> {
        match self.sent.pop_front() {
            Some((insert, _)) => insert.await,
            None => Ok(()),
        }
    }
}
