//! An entry's description and figures.

use jobdeck_core::{
    catalog::{Description, Fact},
    connection::LOCAL,
};
use jobdeck_workbench::import::Origin;
use leptos::prelude::*;

use crate::ui::{
    kit::{fact, format},
    local::KeptOrigin,
    state::Place,
};

pub(super) fn facts(place: Place, entry: &Description) -> AnyView {
    let other = |(label, value): &(String, Fact)| {
        let value = match value {
            Fact::Text(text) => text.clone(),
            Fact::Count(count) => format::count(*count),
            Fact::Moment(moment) => format::moment(*moment),
        };
        view! {
            <dt>{label.clone()}</dt>
            <dd>{value}</dd>
        }
    };
    let clustering = Some(entry.clustered_by.join(", ")).filter(|columns| !columns.is_empty());
    // Anyone can write a server's comments, so only Local's can say where a table was kept from.
    let comment = |text: String| match Origin::from_comment(&text) {
        Some(origin) if place.connection == LOCAL => {
            view! { <KeptOrigin path=place.path origin /> }.into_any()
        }
        _ => view! { <p>{text}</p> }.into_any(),
    };
    let noun = entry.kind.noun();
    view! {
        {entry.comment.clone().filter(|text| !text.is_empty()).map(comment)}
        <dl class="facts">
            {fact("Kind", Some(noun[..1].to_uppercase() + &noun[1..]))}
            {fact("Rows", entry.rows.map(format::count))}
            {fact("Size", entry.bytes.map(format::bytes))}
            {fact("Clustered by", clustering)}
            {entry.facts.iter().map(other).collect_view()}
        </dl>
    }
    .into_any()
}
