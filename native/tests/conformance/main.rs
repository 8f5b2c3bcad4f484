//! What every engine must do, over real HTTP. `./dev test-engines` adds the engines that are real.

mod cases;
mod servers;

macro_rules! on_server {
    ($case:ident $server:ident $(#[$attribute:meta])*) => {
        #[test]
        $(#[$attribute])*
        fn $case() {
            futures::executor::block_on(crate::cases::$case(&crate::servers::$server()));
        }
    };
}

/// Runs every case on what `servers::$server` gives.
macro_rules! conformance {
    ($($(#[$attribute:meta])* $server:ident),* $(,)?) => {$(
        mod $server {
            crate::cases::each_case!(on_server $server $(#[$attribute])*);
        }
    )*};
}

conformance! {
    fake_bigquery,
    fake_dremio,
    fake_trino,
    #[ignore = "./dev test-engines starts the emulator"]
    bigquery_emulator,
    #[ignore = "./dev test-engines starts Trino"]
    trino,
}

/// It answers a submit only once the job has ended, so it has no job to cancel.
mod bqemulator {
    macro_rules! unless_slow {
        (a_slow_job_is_pending_and_can_be_canceled) => {};
        ($case:ident) => {
            on_server!($case bqemulator #[ignore = "./dev test-engines starts the emulator"]);
        };
    }
    crate::cases::each_case!(unless_slow);
}
