//! A workbench, for what only it can do: keeping a result.

use futures::{StreamExt, channel::mpsc};
use jobdeck_core::{
    import::{Load, Source},
    job::{JobKey, JobSpec, Phase},
    protocol::*,
    workbench::Workbench,
};
use jobdeck_web::worker::host;

pub struct Bench {
    workbench: Workbench,
    messages: mpsc::UnboundedReceiver<Message>,
}

impl Bench {
    pub async fn open() -> Self {
        let (sender, messages) = mpsc::unbounded();
        let post = move |text: String| _ = sender.unbounded_send(Message::decode(&text).unwrap());
        let mut bench = Self { workbench: Workbench::new(host("oracle").0, post), messages };
        bench.call(Open { site: "http://127.0.0.1:1/".into(), sessions: Vec::new() }).await;
        bench
    }

    pub async fn keep(&mut self, sql: &str, table: &str) {
        let source = Source::Result(self.run(JobSpec::query(sql)).await);
        self.run(Load { table: table.into(), replace: true, source }.to_spec()).await;
    }

    async fn run(&mut self, spec: JobSpec) -> JobKey {
        let job = self.call(Run { connection: "Local".into(), spec }).await.key;
        loop {
            let record = self.call(GetJob { job: job.clone() }).await.unwrap();
            if record.state().has_ended() {
                assert_eq!(record.state().phase(), Phase::Completed, "{:?}", record.state());
                return job;
            }
            self.messages.next().await;
        }
    }

    async fn call<C: Call>(&mut self, call: C) -> C::Reply {
        self.workbench.handle(&encode_request(0, &call));
        loop {
            if let Some(Message::Reply(_, reply)) = self.messages.next().await {
                return decode_reply::<C>(&reply.unwrap()).unwrap();
            }
        }
    }
}
