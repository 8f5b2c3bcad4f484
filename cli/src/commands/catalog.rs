//! `ls` and `describe`.

use jobdeck_core::{
    catalog::{Description, Entry, EntryKind, Fact, Field},
    sql::{context_text, parse_context},
};

use crate::{
    args::{ConnectionArg, OutputArgs},
    context::Context,
    failure::{Exit, Failure, Result},
    output::{Cell, Listing, Output},
    server::Server,
};

fn parse_path(text: &str) -> Result<Vec<String>> {
    parse_context(text).map_err(|_| {
        Failure::usage(format!("\"{text}\" is not a dotted name such as acme.sales.orders."))
            .note("Put double quotes around a part that has a space or a dot.")
    })
}

pub async fn list(
    context: &Context,
    path: Option<&str>,
    on: &ConnectionArg,
    output: &OutputArgs,
) -> Result {
    let path = path.map(parse_path).transpose()?.unwrap_or_default();
    let output = Output::open(context, output)?;
    let server = Server::connect(context, on.connection.as_deref()).await?;
    let entries = contents(context, &server, &path).await?;
    let cells = |entry: Entry| {
        vec![("name", Cell::text(entry.name)), ("kind", Cell::text(entry.kind.noun()))]
    };
    output.write_listing(Listing::new(Entry::new("", EntryKind::Table), entries, cells)).await
}

/// The children of the container at `path`. Engines also list nothing for a table or a name that
/// they do not have, so then its parent is asked.
async fn contents(context: &Context, server: &Server, path: &[String]) -> Result<Vec<Entry>> {
    let entries = children(context, server, path).await?;
    let ([], [parent @ .., name]) = (&entries[..], path) else { return Ok(entries) };
    // Not every project that can be read is listed.
    if parent.is_empty() {
        return Ok(entries);
    }
    let siblings = children(context, server, parent).await?;
    let (connection, path) = (&server.connection.name, context_text(path));
    let why = match siblings.iter().find(|it| it.name.to_lowercase() == name.to_lowercase()) {
        Some(entry) if entry.kind.is_container() => return Ok(entries),
        Some(entry) => format!("{path} is a {}. Use `jobdeck describe`.", entry.kind.noun()),
        None => format!("{connection} has no {path}."),
    };
    Err(Failure::new(Exit::Failed, why))
}

async fn children(context: &Context, server: &Server, path: &[String]) -> Result<Vec<Entry>> {
    let (mut entries, mut page) = (Vec::new(), None);
    loop {
        let listed = server.call(context, server.client.children(path, page.as_deref())).await?;
        entries.extend(listed.entries);
        if let Some(warning) = listed.warning {
            context.terminal.warn(&warning);
        }
        page = listed.next;
        if page.is_none() {
            return Ok(entries);
        }
    }
}

pub async fn describe(
    context: &Context,
    path: &str,
    on: &ConnectionArg,
    output: &OutputArgs,
) -> Result {
    let parts = parse_path(path)?;
    let mut output = Output::open(context, output)?;
    let server = Server::connect(context, on.connection.as_deref()).await?;
    let description = server.call(context, server.client.describe_entry(&parts)).await?;
    // An engine may describe a container by its path alone, without looking for it.
    if description == (Description { kind: description.kind, ..Description::default() })
        && description.kind.is_container()
    {
        contents(context, &server, &parts).await?;
    }
    if output.is_for_people() {
        output.write_text(&facts(&description)).await?;
        if description.fields.is_empty() {
            return output.finish();
        }
    }
    let mut fields = Vec::new();
    flatten("", description.fields, &mut fields);
    let cells = |field: Field| {
        vec![
            ("name", Cell::text(field.name)),
            ("type", Cell::text(field.type_name)),
            ("required", Cell::Flag(Some(field.required))),
            ("comment", Cell::Text(field.comment)),
        ]
    };
    output.write_listing(Listing::new(Field::default(), fields, cells)).await
}

/// Each field under its dotted name, followed by its own fields.
fn flatten(parent: &str, fields: Vec<Field>, all: &mut Vec<Field>) {
    for mut field in fields {
        let (name, parts) = (format!("{parent}{}", field.name), std::mem::take(&mut field.fields));
        all.push(Field { name: name.clone(), ..field });
        flatten(&format!("{name}."), parts, all);
    }
}

fn facts(description: &Description) -> String {
    let names = |names: &[String]| Cell::Text((!names.is_empty()).then(|| names.join(", ")));
    let mut facts = vec![
        ("Kind", Cell::text(description.kind.noun())),
        ("Comment", Cell::Text(description.comment.clone())),
        ("Rows", Cell::Count(description.rows)),
        ("Size", Cell::Bytes(description.bytes)),
        ("Partitioned by", names(&description.partitioned_by)),
        ("Clustered by", names(&description.clustered_by)),
    ];
    for (label, fact) in &description.facts {
        let cell = match fact {
            Fact::Text(text) => Cell::text(text),
            Fact::Count(count) => Cell::Count(Some(*count)),
            Fact::Moment(moment) => Cell::Moment(Some(*moment)),
        };
        facts.push((label, cell));
    }
    facts.push(("SQL", Cell::Text(description.sql.clone())));
    let known: Vec<_> =
        facts.iter().filter_map(|(label, it)| Some((*label, it.for_people()?))).collect();
    let width = known.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    known.iter().map(|(label, text)| format!("{label:<width$}  {text}\n")).collect()
}
