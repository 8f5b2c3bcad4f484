//! What every engine must do, over real HTTP. `./dev test-engines` adds the engines that are real.

mod cases;
mod servers;

/// Runs every case on what `servers::$server` gives.
macro_rules! conformance {
    ($($(#[$attribute:meta])* $server:ident),* $(,)?) => {$(
        mod $server {
            conformance!(@cases $server [$(#[$attribute])*]
                values_arrive_exactly
                an_empty_result_has_its_columns
                a_long_result_is_whole_and_in_order
                a_stored_handle_works_in_a_new_client_or_is_refused
                a_failure_tells_its_cause
                a_slow_job_is_pending_and_can_be_canceled
                a_write_tells_its_count
            );
        }
    )*};
    (@cases $server:ident [$(#[$attribute:meta])*]) => {};
    (@cases $server:ident [$(#[$attribute:meta])*] $case:ident $($rest:ident)*) => {
        #[test]
        $(#[$attribute])*
        fn $case() {
            futures::executor::block_on(crate::cases::$case(&crate::servers::$server()));
        }
        conformance!(@cases $server [$(#[$attribute])*] $($rest)*);
    };
}

conformance! {
    fake_bigquery,
    fake_dremio,
    #[ignore = "./dev test-engines starts the emulator"]
    bigquery_emulator,
    #[ignore = "./dev test-engines starts Trino"]
    trino,
}
