//! Ctrl+C, SIGTERM and `--timeout`: the reasons to stop early.

#[cfg(unix)]
use std::io::{self, IsTerminal};
use std::{
    cell::Cell,
    rc::Rc,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use jobdeck_core::{Millis, display, port::Clock, sync::until};
use signal_hook::consts::{SIGINT, SIGTERM};

use crate::failure::{Exit, Failure, Result};

/// How often signals are looked for. Those that come together count as one: `timeout` sends each
/// to its child and again to its process group.
const TICK: Duration = Duration::from_millis(100);
/// How long a stop may wait for the server's confirmation.
const PATIENCE: Millis = 60_000;

#[derive(Clone, Copy)]
enum Cause {
    CtrlC,
    Terminate,
    Timeout(Duration),
}

pub struct Interrupt {
    clock: Rc<dyn Clock>,
    began: Millis,
    timeout: Cell<Option<Duration>>,
    /// The number of a signal that has not been looked at, or 0.
    signal: Arc<AtomicUsize>,
    /// Why and since when the command is stopping.
    stop: Cell<Option<(Cause, Millis)>>,
    is_repeated: Cell<bool>,
    is_put_off: Cell<bool>,
}

impl Interrupt {
    pub fn new(clock: Rc<dyn Clock>) -> Self {
        Self {
            began: clock.now(),
            clock,
            timeout: Cell::default(),
            signal: Arc::default(),
            stop: Cell::default(),
            is_repeated: Cell::default(),
            is_put_off: Cell::default(),
        }
    }

    /// From now on signals do not end the process. Every wait must then go through this type.
    pub fn catch_signals(&self) {
        let catch = |signal, meaning: i32| {
            signal_hook::flag::register_usize(signal, self.signal.clone(), meaning as usize)
                .expect("these signals can be caught");
        };
        catch(SIGINT, SIGINT);
        catch(SIGTERM, SIGTERM);
        // Under `nohup` a hang-up must stay ignored. It takes the terminal from both outputs, and
        // on Linux from the input too.
        #[cfg(unix)]
        if io::stdout().is_terminal()
            || io::stderr().is_terminal()
            || cfg!(target_os = "linux") && io::stdin().is_terminal()
        {
            catch(signal_hook::consts::SIGHUP, SIGTERM);
        }
    }

    pub fn set_timeout(&self, timeout: Option<Duration>) {
        self.timeout.set(timeout);
    }

    /// Fails if the command is to stop.
    pub fn check(&self) -> Result {
        self.look();
        match self.stop.get().filter(|_| !self.is_put_off.get()) {
            None => Ok(()),
            Some((Cause::CtrlC, _)) => Err(Failure::new(Exit::Interrupted, "Interrupted.")),
            Some((Cause::Terminate, _)) => Err(Failure::new(Exit::Terminated, "Terminated.")),
            Some((Cause::Timeout(limit), _)) => {
                let limit = display::duration(limit.as_millis() as Millis);
                Err(Failure::new(Exit::Failed, format!("The timeout of {limit} has passed.")))
            }
        }
    }

    /// Ends as soon as the command is to stop.
    pub async fn requested(&self) -> Failure {
        loop {
            match self.check() {
                Ok(()) => self.clock.sleep(TICK).await,
                Err(stop) => return stop,
            }
        }
    }

    /// The outcome of `work`, which is dropped if the command is to stop.
    pub async fn unless_stopped<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        match until(self.requested(), work).await {
            Some(outcome) => Ok(outcome),
            None => Err(self.requested().await),
        }
    }

    /// The outcome of `work`, which a stop has to wait for. `None` after a second Ctrl+C, or once
    /// the stop has waited too long.
    pub async fn unless_abandoned<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let abandoned = async {
            let is_overdue = |(_, since)| self.clock.now() - since > PATIENCE;
            while !self.is_repeated.get() && !self.stop.get().is_some_and(is_overdue) {
                self.clock.sleep(TICK).await;
                self.look();
            }
        };
        until(abandoned, work).await
    }

    /// Like `unless_abandoned`, for `work` that would itself give way to the stop.
    pub async fn despite_stop<T>(&self, work: impl Future<Output = T>) -> Result<T> {
        self.is_put_off.set(true);
        let outcome = self.unless_abandoned(work).await;
        self.is_put_off.set(false);
        match outcome {
            Some(outcome) => Ok(outcome),
            None => Err(self.requested().await),
        }
    }

    fn look(&self) {
        let now = self.clock.now();
        let signal = self.signal.swap(0, Ordering::Relaxed) as i32;
        if let Some((_, since)) = self.stop.get() {
            let is_second_press = signal == SIGINT && now - since > 2 * TICK.as_millis() as Millis;
            return self.is_repeated.update(|is_repeated| is_repeated || is_second_press);
        }
        let has_passed =
            |limit: &Duration| i128::from(now - self.began) >= limit.as_millis() as i128;
        let cause = match signal {
            SIGINT => Some(Cause::CtrlC),
            SIGTERM => Some(Cause::Terminate),
            _ => self.timeout.get().filter(has_passed).map(Cause::Timeout),
        };
        self.stop.set(cause.map(|cause| (cause, now)));
    }
}
