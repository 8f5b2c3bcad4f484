//! `compare`.

use std::time::Duration;

use jobdeck_core::{
    display::{count, counted},
    result::{self, Pairing, Report, Results, SIDE_NAMES, Side, Tolerance, Verdict, Work},
};

use crate::{
    args::{CompareArgs, OutputArgs},
    config::Config,
    context::Context,
    failure::{Exit, Failure, Result},
    output::{Output, print},
    query::{Query, Source, check_all_used},
    reading::Reader,
    script::Script,
};

pub async fn compare(context: &Context, args: CompareArgs) -> Result {
    let queries = queries(context, &args)?;
    context.interrupt.catch_signals();
    context.interrupt.set_timeout(args.deadline.timeout);
    let wanted = OutputArgs { output: args.output.clone(), format: args.format };
    let is_wanted = wanted.output.is_some() || wanted.format.is_some();
    let output = is_wanted.then(|| Output::open(context, &wanted)).transpose()?;
    let script = |at: usize| Script {
        label: format!("{}: ", queries[at].name),
        ..Script::new(context, &queries[at], &args.guards)
    };
    for (at, query) in queries.iter().enumerate() {
        script(at).confirm_writes().await?;
        query.server.sign_in(context).await?;
    }
    let sides = [load(&script(0), 0, &args.key).await?, load(&script(1), 1, &args.key).await?];

    let keys: Vec<_> = args.key.iter().map(String::as_str).collect();
    let tolerance = args.tolerance.map(Tolerance::Absolute);
    let tolerance = tolerance.or(args.relative_tolerance.map(Tolerance::Relative));
    let pairing = Pairing::by_name(sides[0].table.columns(), sides[1].table.columns(), &keys);
    let pairing = Pairing { tolerance: tolerance.unwrap_or_default(), ..pairing };
    if pairing.pairs.is_empty() {
        return Err(Failure::new(Exit::Different, "The two sides have no column name in common."));
    }
    context.terminal.show_progress("Comparing");
    let work = &mut Work::new(|_, _, _| context.platform.clock.sleep(Duration::ZERO));
    let comparison =
        context.interrupt.unless_stopped(result::compare(&sides, &pairing, work)).await??;
    context.terminal.clear_progress();

    let text = report_text(&comparison.report, &pairing, &queries);
    let takes_stdout = output.as_ref().is_some_and(Output::is_stdout);
    if let Some(output) = output {
        output.write_only(&Results::from_table(&comparison.differences, None)).await?;
        if let Some(why) = &comparison.truncation {
            context.terminal.warn(why);
        }
    }
    context.terminal.clear_progress();
    match takes_stdout {
        true => context.terminal.say(&text),
        false => print(&text).await?,
    }
    match comparison.report.verdict() {
        Verdict::Equal => Ok(()),
        Verdict::EqualInPairedColumns if args.common_columns => Ok(()),
        Verdict::EqualInPairedColumns => Err(Failure::new(Exit::Different, "")
            .note("Add --common-columns to accept columns that only one side has.")),
        _ => Err(Failure::new(Exit::Different, "")),
    }
}

fn queries(context: &Context, args: &CompareArgs) -> Result<[Query; 2]> {
    if args.connection.len() > 2 {
        return Err(Failure::usage("Give -c once for both sides, or once for each."));
    }
    let config = Config::load(context)?;
    let query = |path, connection: Option<&String>| {
        Query::new(
            context,
            &config,
            Source::read(path)?,
            connection.map(String::as_str),
            &args.values,
        )
    };
    let left = query(&args.left, args.connection.first())?;
    let right = query(&args.right, args.connection.last())?;
    check_all_used(&args.values, &[&left, &right])?;
    Ok([left, right])
}

async fn load(script: &Script<'_>, at: usize, keys: &[String]) -> Result<Side> {
    let mut loader = Loader { keys, side: None };
    let loaded = script.run(&mut loader).await;
    let no_table = || Failure::new(Exit::Failed, "The SQL gave no table.");
    let (side, name) = (SIDE_NAMES[at], &script.query.name);
    let note = format!("The {side} side, {name}, could not be loaded, so nothing was compared.");
    loaded.and_then(|()| loader.side.ok_or_else(no_table)).map_err(|failure| failure.note(note))
}

/// Holds all rows of one side.
struct Loader<'a> {
    keys: &'a [String],
    side: Option<Side>,
}

impl Reader for Loader<'_> {
    fn takes_all(&self) -> bool {
        false
    }

    async fn read(&mut self, results: &Results) -> Result {
        let names: Vec<_> = results.columns().iter().map(|column| column.name.as_str()).collect();
        let is_column =
            |key: &str| names.iter().any(|name| name.to_lowercase() == key.to_lowercase());
        if let Some(key) = self.keys.iter().find(|key| !is_column(key)) {
            return Err(Failure::new(Exit::Failed, format!("The key {key} is not a column."))
                .note(format!("The columns are: {}.", names.join(", "))));
        }
        if let Some(why) = results.progress().truncation {
            return Err(Failure::new(Exit::Failed, why));
        }
        let is_comparable = || result::check_comparable(results.progress().known_rows);
        results.load_while(0..u64::MAX, || is_comparable().is_ok()).await?;
        is_comparable()?;
        self.side = Some(Side::load(results).await?);
        Ok(())
    }
}

fn report_text(report: &Report, pairing: &Pairing, queries: &[Query; 2]) -> String {
    let side = |at: usize| {
        let Query { name, server, .. } = &queries[at];
        format!("{name} on {}, {}", server.connection.name, counted(report.rows[at], "row"))
    };
    let mut lines = vec![("Left", side(0)), ("Right", side(1)), ("Same", count(report.same))];
    if pairing.has_key() {
        lines.push(("Changed", count(report.changed)));
    }
    lines.extend([("Only left", count(report.only[0])), ("Only right", count(report.only[1]))]);
    if report.duplicate_keys > 0 {
        lines.push(("Duplicate keys", count(report.duplicate_keys)));
    }
    for column in &report.columns {
        if column.changed > 0 {
            lines.push(("Changed cells", format!("{}: {}", column.name, count(column.changed))));
        }
        if let Some([left, right]) = &column.types {
            lines.push(("Different types", format!("{}: {left} → {right}", column.name)));
        }
    }
    for (side, names) in SIDE_NAMES.iter().zip(&report.unpaired) {
        if !names.is_empty() {
            lines.push(("Not compared", format!("{} (only {side})", names.join(", "))));
        }
    }
    let lines: String = lines.iter().map(|(label, text)| format!("{label:<17}{text}\n")).collect();
    format!("{}\n\n{lines}", report.verdict_text(pairing))
}
