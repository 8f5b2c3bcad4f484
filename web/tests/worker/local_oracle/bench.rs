//! A workbench, for what only it can do: keeping a result.

use std::rc::Rc;

use futures::{StreamExt, channel::mpsc};
use jobdeck_core::{
    engine::IfExists,
    job::{JobSpec, Phase},
};
use jobdeck_web::worker::host;
use jobdeck_workbench::{
    Answer, Workbench,
    id::JobKey,
    import::{Load, LoadSource},
    protocol::*,
    record::JobRecord,
};

pub struct Bench {
    workbench: Rc<Workbench>,
    events: mpsc::UnboundedReceiver<Event>,
}

impl Bench {
    pub async fn open() -> Self {
        let (sender, events) = mpsc::unbounded();
        let workbench =
            Workbench::new(host("oracle").0, move |event| _ = sender.unbounded_send(event));
        workbench
            .call(Open { site: "http://127.0.0.1:1/".into(), sessions: Vec::new() })
            .await
            .unwrap();
        Self { workbench, events }
    }

    pub async fn keep(&mut self, sql: &str, table: &str) {
        let query =
            self.complete(Run { connection: "Local".into(), spec: JobSpec::query(sql) }).await;
        let source = LoadSource::Result(query.into());
        self.complete(RunLoad {
            load: Load { table: table.into(), if_exists: IfExists::Replace, source },
        })
        .await;
    }

    async fn complete(&mut self, start: impl Answer<Reply = JobRecord>) -> JobKey {
        let job = self.workbench.call(start).await.unwrap().key;
        loop {
            if let Some(Event::Job(record)) = self.events.next().await
                && record.key == job
                && record.state().has_ended()
            {
                assert_eq!(record.state().phase(), Phase::Completed, "{:?}", record.state());
                return job;
            }
        }
    }
}
