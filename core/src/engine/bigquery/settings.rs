//! What a BigQuery connection can set.

use serde_json::Value;

use super::wire::Object;
use crate::{
    Result,
    connection::{Auth, LABELS, google::DRIVE_SCOPE},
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
            Setting::new(
                "ceiling_gib_billed",
                "Ceiling per query (GiB)",
                "No confirmation lets a query bill more. None if blank.",
            )
            .advanced(),
            Setting::new(LABELS, "Labels", "On every job, such as team=finance, env=prod.")
                .advanced(),
            Setting::new("priority", "Priority", "interactive or batch. Interactive if blank.")
                .advanced(),
            Setting::new(
                "timeout_seconds",
                "Timeout (seconds)",
                "BigQuery tries to stop a job that takes longer. Its own limit if blank.",
            )
            .advanced(),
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
                DRIVE_SCOPE,
                "Google Drive scope",
                "drive.readonly or drive, for tables over Google Sheets. None if blank.",
            )
            .only_with(Auth::Google)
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

pub(super) fn check_drive_scope(setup: &Setup) -> Result<()> {
    match setup.connection.setting(DRIVE_SCOPE) {
        None | Some("drive.readonly" | "drive") => Ok(()),
        Some(_) => Err(setup.invalid(DRIVE_SCOPE, "must be drive.readonly or drive")),
    }
}

pub(super) fn cost_guard(setup: &Setup) -> Result<CostGuard> {
    // Rounded up, since BigQuery takes a cap of 0 for no cap.
    let bytes = |gib: f64| (gib * f64::from(1 << 30)).ceil() as u64;
    let ceiling = number(setup, "ceiling_gib_billed")?.map(bytes);
    let cap = bytes(number(setup, "max_gib_billed")?.unwrap_or(100.0));
    Ok(CostGuard {
        max_bytes_billed: cap.min(ceiling.unwrap_or(u64::MAX)),
        ceiling,
        usd_per_tib: number(setup, "usd_per_tib")?.unwrap_or(6.25),
    })
}

fn number(setup: &Setup, key: &str) -> Result<Option<f64>> {
    let Some(text) = setup.connection.setting(key) else { return Ok(None) };
    match text.parse::<f64>() {
        Ok(number) if number > 0.0 && number <= 1e9 => Ok(Some(number)),
        _ => Err(setup.invalid(key, "must be a number above 0 and up to 1000000000, such as 2.5")),
    }
}

/// What a connection puts into each job's configuration, over the job's own settings.
pub(super) struct JobOptions {
    labels: Vec<(String, String)>,
    priority: Option<String>,
    timeout_ms: Option<u64>,
}

impl JobOptions {
    pub(super) fn new(setup: &Setup) -> Result<Self> {
        let labels = setup.pairs(LABELS)?;
        if labels.len() > 64 || !labels.iter().all(is_label) {
            let why = "takes up to 64 labels, whose keys and values have up to 63 lower-case letters, \
                       digits, _ and -, and whose keys start with a letter";
            return Err(setup.invalid(LABELS, why));
        }
        let priority = setup.connection.setting("priority").map(str::to_uppercase);
        if !matches!(priority.as_deref(), None | Some("INTERACTIVE" | "BATCH")) {
            return Err(setup.invalid("priority", "must be interactive or batch"));
        }
        let timeout_ms = number(setup, "timeout_seconds")?.map(|it| (it * 1000.0).ceil() as u64);
        Ok(Self { labels, priority, timeout_ms })
    }

    pub(super) fn apply(&self, configuration: &mut Object) {
        if !self.labels.is_empty() {
            let own = configuration.get("labels").and_then(Value::as_object);
            let mut labels = own.cloned().unwrap_or_default();
            labels.extend(
                self.labels.iter().map(|(key, value)| (key.clone(), value.as_str().into())),
            );
            configuration.insert("labels".into(), labels.into());
        }
        if let (Some(priority), Some(Value::Object(query))) =
            (&self.priority, configuration.get_mut("query"))
        {
            query.insert("priority".into(), priority.as_str().into());
        }
        if let Some(timeout) = self.timeout_ms {
            configuration.insert("jobTimeoutMs".into(), timeout.to_string().into());
        }
    }
}

fn is_label((key, value): &(String, String)) -> bool {
    let is_part = |text: &str| {
        let is_allowed = |c: char| c.is_alphanumeric() && !c.is_uppercase() || "_-".contains(c);
        text.chars().count() <= 63 && text.chars().all(is_allowed)
    };
    key.starts_with(char::is_alphabetic) && is_part(key) && is_part(value)
}
