//! One episode: a stormy stretch in which the user works, then calm, then the checks.

use std::{rc::Rc, time::Duration};

use fastrand::Rng;
use jobdeck_core::{
    Millis, Result,
    connection::{Credential, Secret},
    job::Phase,
    port::Clock,
};
use jobdeck_fakes::Fake;
use jobdeck_workbench::{protocol::*, record::JobRecord};

use super::{
    bugs::Bug,
    checks::Checked,
    plan::{self, JOBS_PER_EPISODE, Plan, one_in, up_to},
    support::{Server, World, config_of},
    tab::{Sent, Tab},
    trace::{Failure, Note},
};

/// Longer than any delay, timeout and pause between retries.
const SETTLING_MS: u64 = 15 * 60_000;
/// A cancel may be lost with a tab that dies this soon after the press.
const CANCEL_STORED_MS: Millis = 100;
/// A known fault: a stream's end is shown before it is stored, so a tab that dies this soon after
/// leaves the job as cut off.
const END_STORED_MS: Millis = 100;
/// The longest time from marking a job as sent to its request, which is that of a few commits.
const LEAVING_MS: Millis = 100;

pub struct Episode {
    pub server: Server,
    pub world: Rc<World>,
    pub rng: Rng,
    pub tabs: Vec<Tab>,
    pub jobs: Vec<Watched>,
    /// Whether anything goes wrong but resent submits.
    pub is_stormy: bool,
    /// The bytes that each tab has for rows, if so few that streams must wait or give way.
    pub memory_limit: Option<u64>,
    /// The requests of each tab that has died.
    pub past_calls: Vec<Vec<Sent>>,
    /// When the network will be back.
    pub online_at: Option<Millis>,
    pub notes: Vec<Note>,
    bug: Option<Bug>,
}

/// A job that the user ran, and what the user saw of it.
pub struct Watched {
    pub plan: Plan,
    /// The tab and the call that ran it, until that is answered.
    pub run: Option<(usize, u32)>,
    /// The tab in which the user ran it.
    pub tab: usize,
    pub acknowledged: bool,
    /// When it was last marked as sent.
    pub leaving_at: Millis,
    /// A tab died between that mark and the request, so that nobody can know whether it left.
    pub died_while_leaving: bool,
    /// Its tab died or the network went before it had ended.
    pub was_cut_off: bool,
    pub cancel_pressed: bool,
    /// When Cancel was pressed, if it has to reach the server.
    pub cancel_owed: Option<Millis>,
    /// Each end that any tab showed, and when.
    pub ends_shown: Vec<(Millis, Phase)>,
    /// Its entry in the history at the very end.
    pub stored: Option<JobRecord>,
}

impl Episode {
    pub fn play(server: Server, seed: u64, bug: Option<Bug>) -> Result<Self, Failure> {
        let _on_panic = super::trace::SeedOnPanic(server, seed);
        let mut episode = Self::new(server, seed, bug);
        match episode.storm().and_then(|()| episode.calm()) {
            Ok(()) => Ok(episode),
            Err(violation) => {
                Err(Failure { server, seed, trace: episode.trace(violation.job), violation })
            }
        }
    }

    fn new(server: Server, seed: u64, bug: Option<Bug>) -> Self {
        let mut rng = Rng::with_seed(seed);
        let world = World::seeded(rng.u64(..));
        world.network.config.replace(config_of(&[server], "token"));
        let is_stormy = !one_in(&mut rng, 10);
        let mut fake = world.fake(server);
        fake.seed(rng.u64(..));
        fake.settings.latency_ms = up_to(&mut rng, 300);
        fake.settings.first_model = one_in(&mut rng, 4);
        for fault in plan::faults(&mut rng, server).into_iter().filter(|_| is_stormy) {
            fake.add_fault(fault);
        }
        fake.add_fault(plan::resends(&mut rng, server));
        let is_stream = server == Server::Trino;
        fake.settings.auth_proxy = is_stream && rng.bool();
        drop(fake);
        let memory_limit = (is_stream && one_in(&mut rng, 5)).then(|| 1 + up_to(&mut rng, 50_000));
        let tab_count = if one_in(&mut rng, 3) { 2 } else { 1 };
        let tabs =
            (0..tab_count).map(|_| Tab::open(&world, Vec::new(), memory_limit, bug)).collect();
        let (jobs, past_calls, online_at, notes) = Default::default();
        Self {
            server,
            world,
            rng,
            tabs,
            jobs,
            is_stormy,
            memory_limit,
            past_calls,
            online_at,
            notes,
            bug,
        }
    }

    fn storm(&mut self) -> Checked {
        while self.jobs.len() < JOBS_PER_EPISODE {
            self.run_job();
            self.dabble()?;
        }
        (0..5).try_for_each(|_| self.dabble())
    }

    /// With the faults gone, all must come to rest unaided, and again after a last reload.
    fn calm(&mut self) -> Checked {
        self.note(None, "the faults end".into());
        self.world.fake(self.server).clear_faults();
        self.tabs.iter().for_each(|tab| tab.fuse.set(u64::MAX));
        self.settle()?;
        if self.server == Server::Trino {
            // A stream's rows go with their tab.
            for tab in 0..self.tabs.len() {
                (0..self.jobs.len()).try_for_each(|job| self.read_stream(tab, job, true))?;
            }
        }
        (0..self.tabs.len()).for_each(|tab| self.restart(tab));
        self.settle()?;
        self.read_history()?;
        self.check_jobs()?;
        (0..self.jobs.len()).try_for_each(|job| self.read_rows(0, job, true))?;
        self.check_requests()
    }

    fn settle(&mut self) -> Checked {
        // An endless job may surface only once a late request has arrived.
        for wait in [30_000, SETTLING_MS / 3, SETTLING_MS] {
            self.look_at_active_jobs();
            self.cancel_endless_jobs();
            self.pass(wait);
        }
        self.check_at_rest()
    }

    pub fn pass(&mut self, millis: u64) {
        let end = self.world.now() + millis as Millis;
        while self.world.now() < end {
            self.wait(end, |_| false);
        }
    }

    /// Makes a call and waits. There is no reply if the tab dies, or hangs for too long.
    pub fn ask<C: Call>(&mut self, tab: usize, call: C) -> Option<Result<C::Reply>> {
        let (life, id) = (self.tabs[tab].fuse.clone(), self.tabs[tab].page.send(call));
        let (end, mut reply) = (self.world.now() + SETTLING_MS as Millis, None);
        while reply.is_none() && life.get() > 0 && self.world.now() < end {
            self.wait(end, |tabs| {
                reply = tabs[tab].page.reply::<C>(id);
                reply.is_some()
            });
        }
        reply
    }

    /// Runs the world until `end`, until `is_done`, or until a tab needs seeing to.
    fn wait(&mut self, end: Millis, mut is_done: impl FnMut(&[Tab]) -> bool) {
        let (world, tabs) = (&self.world, &self.tabs);
        let end = tabs
            .iter()
            .filter_map(|tab| tab.sign_in_at)
            .chain(self.online_at)
            .fold(end, Millis::min);
        let _alarm = world.clock.sleep(Duration::from_millis((end - world.now()).max(0) as u64));
        let has_news = |tab: &Tab| tab.is_dead() || !tab.page.inbox.borrow().events.is_empty();
        world.until(|| {
            (is_done(tabs) || world.now() >= end || tabs.iter().any(has_news)).then_some(())
        });
        if self.online_at.take_if(|at| *at <= self.world.now()).is_some() {
            self.go_online();
        }
        for tab in 0..self.tabs.len() {
            self.take_news(tab);
            if self.tabs[tab].is_dead() {
                self.restart(tab);
            } else if self.tabs[tab].sign_in_at.take_if(|at| *at <= self.world.now()).is_some() {
                self.sign_in(tab);
            }
        }
    }

    fn take_news(&mut self, index: usize) {
        let tab = &mut self.tabs[index];
        for job in &mut self.jobs {
            let reply =
                job.run.filter(|run| run.0 == index).and_then(|run| tab.page.reply::<Run>(run.1));
            if let Some(reply) = reply {
                (job.run, job.acknowledged) = (None, reply.is_ok());
            }
        }
        if let Some(reply) = tab.signing_in.and_then(|id| tab.page.reply::<SignIn>(id)) {
            tab.signing_in = None;
            match reply {
                Ok(session) => tab.sessions = vec![(self.server.name(), session)],
                // The dialog stays open, and the user tries again once any `Retry-After` has passed.
                Err(_) => tab.sign_in_at = Some(self.world.now() + 10_000),
            }
        }
        let opened = tab.page.reply::<Open>(tab.opening);
        let opened = opened.map(|workspace| Event::Connections(workspace.unwrap().connections));
        let events = std::mem::take(&mut tab.page.inbox.borrow_mut().events);
        for event in opened.into_iter().chain(events) {
            match event {
                Event::Job(record) => self.show(index, *record),
                Event::Connections(all) => {
                    let name = self.server.name();
                    if all.iter().any(|info| info.connection.name == name && info.needs_sign_in) {
                        let at = self.world.now() + up_to(&mut self.rng, 20_000) as Millis;
                        self.tabs[index].sign_in_at.get_or_insert(at);
                    }
                }
                _ => {}
            }
        }
    }

    pub fn show(&mut self, tab: usize, record: JobRecord) {
        let job = self.number_of(&record);
        if self.tabs[tab].shown.get(&job).is_some_and(|known| known.revision > record.revision) {
            return;
        }
        if !record.submission.is_unsent()
            && self.tabs[tab].shown.get(&job).is_some_and(|known| known.submission.is_unsent())
        {
            self.jobs[job].leaving_at = self.world.now();
        }
        let phase = record.state().phase();
        if record.state().has_ended() {
            self.jobs[job].ends_shown.push((self.world.now(), phase));
        }
        let JobRecord { key, revision, blocked_by, .. } = &record;
        self.note(
            Some(job),
            format!(
                "tab {tab} shows {key} as {phase:?}, revision {revision}, blocked by {blocked_by:?}"
            ),
        );
        self.tabs[tab].shown.insert(job, record);
    }

    pub fn number_of(&self, record: &JobRecord) -> usize {
        self.jobs.iter().position(|job| job.plan.sql == record.spec.sql).expect("the user ran it")
    }

    fn sign_in(&mut self, tab: usize) {
        // The dialog is still checking the last token.
        if self.tabs[tab].signing_in.is_some() {
            self.tabs[tab].sign_in_at = Some(self.world.now() + 10_000);
            return;
        }
        let token = format!("token-{}", self.notes.len());
        self.note(None, format!("tab {tab} signs in"));
        self.world.fake(self.server).add_token(&token, u64::MAX);
        let credential = Credential::Token(Secret::new(token));
        let id = self.tabs[tab].page.send(SignIn { connection: self.server.name(), credential });
        self.tabs[tab].signing_in = Some(id);
    }

    /// The tab's workbench and tasks go. The store stays.
    fn restart(&mut self, tab: usize) {
        self.note(None, format!("tab {tab} restarts"));
        let old = self.tabs.remove(tab);
        old.fuse.set(0);
        let calls = old.calls.take();
        drop(old.page);
        let sessions = if one_in(&mut self.rng, 4) { Vec::new() } else { old.sessions };
        self.tabs.insert(tab, Tab::open(&self.world, sessions, self.memory_limit, self.bug));
        for job in &mut self.jobs {
            let was_its_tab =
                job.tab == tab || calls.iter().any(|call| call.submits(&job.plan.sql));
            let is_stored = |(at, _): &(Millis, Phase)| self.world.now() - at >= END_STORED_MS;
            job.was_cut_off |= !job.ends_shown.iter().any(is_stored) && was_its_tab;
            job.run.take_if(|run| run.0 == tab);
            job.died_while_leaving |= self.world.now() - job.leaving_at < LEAVING_MS;
            job.cancel_owed.take_if(|at| self.world.now() - *at < CANCEL_STORED_MS);
        }
        self.past_calls.push(calls);
    }
}

impl Drop for Episode {
    /// A dead workbench is a cycle of references that keeps its world, so this empties the world.
    fn drop(&mut self) {
        *self.world.fake(self.server) = Fake::bigquery();
        self.world.site.collections.take();
    }
}
