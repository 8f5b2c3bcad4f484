//! What a BigQuery connection can set.

use crate::{
    Result,
    connection::Auth,
    engine::{EngineInfo, Setting, Setup},
    model::CostGuard,
};

pub(in crate::engine) fn info() -> EngineInfo {
    EngineInfo {
        id: "bigquery".into(),
        title: "BigQuery".into(),
        auth: vec![Auth::Google, Auth::Token, Auth::None],
        settings: vec![
            Setting::new(
                "project",
                "Billing project",
                "The id of the project that runs and pays for jobs.",
            )
            .required(),
            Setting::new(
                "client_id",
                "OAuth client id",
                "Of a web client that is registered for this page's address.",
            )
            .required()
            .only_with(Auth::Google),
            Setting::new(
                "max_gib_billed",
                "Cap per query (GiB)",
                "A query that would bill more needs your confirmation. 100 if blank.",
            ),
            Setting::new("usd_per_tib", "Price per TiB (USD)", "For estimates. 6.25 if blank.")
                .advanced(),
            Setting::new(
                "location",
                "Location",
                "Where jobs run, such as EU. If blank, where their data is.",
            )
            .advanced(),
            Setting::new("url", "URL", "The root of an emulator or proxy. Google's if blank.")
                .advanced(),
            Setting::new(
                "authorization_url",
                "Sign-in page",
                "An OAuth authorization endpoint. Google's if blank.",
            )
            .only_with(Auth::Google)
            .advanced(),
        ],
    }
}

pub(super) fn cost_guard(setup: &Setup) -> Result<CostGuard> {
    let number = |key, default| {
        let Some(text) = setup.connection.setting(key) else { return Ok(default) };
        let number = text.parse::<f64>().ok().filter(|number| *number > 0.0 && *number <= 1e9);
        number.ok_or_else(|| {
            setup.invalid(key, "must be a number above 0 and up to 1000000000, such as 2.5")
        })
    };
    Ok(CostGuard {
        // Rounded up, since BigQuery takes a cap of 0 for no cap.
        max_bytes_billed: (number("max_gib_billed", 100.0)? * f64::from(1 << 30)).ceil() as u64,
        usd_per_tib: number("usd_per_tib", 6.25)?,
    })
}
