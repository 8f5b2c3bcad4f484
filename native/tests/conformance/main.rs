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
