//! What a first visit shows: an example, and under it the three ways to begin.

use icondata_core::Icon as IconData;
use leptos::prelude::*;

use crate::ui::{
    commands::{IMPORT_FILE, RUN},
    connections::manage_connections,
    kit::{Button, icons},
    state::app,
};

pub const EXAMPLE: &str = "\
-- Wildlife strikes reported to the US Federal Aviation Administration, 1990 to 2002.
SELECT species,
       count(*) AS strikes,
       sum(cost_total) AS cost_usd,
       round(avg(speed_knots), 1) AS avg_knots,
       max(flight_date) AS latest
FROM birdstrikes
GROUP BY species
ORDER BY strikes DESC;";

#[component]
pub fn Welcome() -> impl IntoView {
    let app = app();
    let engines: Vec<_> =
        app.connections.engines.get_untracked().into_iter().map(|it| it.title).collect();
    let ways = [
        way(
            icons::LuPlay,
            "Try the example",
            format!("The query above reads a sample table. {} submits it.", RUN.shortcut()),
            (move || {
                RUN.run(app);
                app.editor.focus.notify();
            })
            .into(),
        ),
        way(
            icons::LuFileUp,
            "Query a file…",
            "CSV, Excel, JSON or Parquet. It stays in this browser.".into(),
            (move || IMPORT_FILE.run(app)).into(),
        ),
        way(
            icons::LuPlug,
            "Connect a warehouse…",
            format!("{}. Their jobs share one history.", engines.join(", ")),
            (move || manage_connections(app, Some(String::new()))).into(),
        ),
    ];
    view! {
        <div class="welcome">
            <h2>"A SQL workbench in your browser"</h2>
            <p>"Query a warehouse or the built-in Local database, and see every value exactly."</p>
            <ul>{ways}</ul>
        </div>
    }
}

fn way(icon: IconData, label: &'static str, about: String, on_click: Callback<()>) -> AnyView {
    view! { <li><Button icon label on_click /><p>{about}</p></li> }.into_any()
}
