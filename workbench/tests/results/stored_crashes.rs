//! Pages die while they store, files are torn and the quota runs out. Whatever a result then shows
//! is right, and one that lacks rows says so.

use std::collections::BTreeMap;

use fastrand::Rng;

use super::{
    stored::{SERVERS, exported, world_with_trino},
    *,
};

const EPISODES: u64 = 60;

/// A query whose first column counts from `first`.
struct Query {
    job: JobKey,
    first: u64,
    rows: u64,
}

/// What became of a result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fate {
    Whole,
    MarkedIncomplete,
    SomeRowsFail,
    Gone,
}

#[test]
fn no_stored_result_shows_wrong_or_missing_rows_unmarked() {
    let mut fates = BTreeMap::<Fate, u32>::new();
    for seed in 0..EPISODES {
        for fate in episode(seed) {
            *fates.entry(fate).or_default() += 1;
        }
    }
    assert!(fates.len() == 4 && fates.values().all(|count| *count >= 10), "{fates:?}");
}

fn episode(seed: u64) -> Vec<Fate> {
    let (world, rng) = (world_with_trino(World::seeded(seed)), &mut Rng::with_seed(seed));
    let disk = &world.disk;
    disk.delay_ms.set(rng.u64(1..40));
    if rng.bool() {
        disk.quota.set(rng.u64(20_000..600_000));
        disk.claimed_quota.set(rng.bool().then_some(10 << 30));
    }
    let (mut queries, mut fates) = (Vec::<Query>::new(), Vec::new());
    for _ in 0..3 {
        let pages = [world.page(), world.page()];
        pages[0].bench.set_memory_limit(1 << rng.u32(15..22));
        let (first, rows) = (rng.u64(..1_000_000), rng.u64(..6000));
        let sql = format!("SELECT -- fake: first={first} rows={rows} run_ms=900 stream_ms=900");
        let job = pages[0].run(SERVERS[rng.usize(..3)], &sql);
        pages[0].until(&job, |record| record.has_rows());
        queries.push(Query { job: job.clone(), first, rows });
        for page in &pages {
            page.send(GetResult { result: job.clone().into() });
        }
        for page in pages {
            // Both may also be filling the gaps of an earlier result.
            let earlier = &queries[rng.usize(..queries.len())].job;
            let (format, scope) = (ExportFormat::ExactCsv, ExportScope::All);
            page.send(Export {
                result: earlier.clone().into(),
                task: TASK,
                format,
                scope,
                formats: Vec::new(),
            });
            world.advance(rng.u64(..900));
            drop(page);
        }
        if rng.u8(..3) == 0 {
            tear_a_file(disk, rng);
        }

        let page = world.page();
        world.network.offline.set(true);
        fates.extend(queries.iter().map(|query| check(&world, &page, query, seed)));
        world.advance(10_000);
        let listed: u64 =
            page.call(ListStoredResults {}).unwrap().results.iter().map(|it| it.bytes).sum();
        assert!(listed > 0 || disk.file_bytes() == 0, "seed {seed} leaves files of no result");
        world.network.offline.set(false);
    }
    fates
}

/// What a power cut can do to a file whose write had ended.
fn tear_a_file(disk: &Disk, rng: &mut Rng) {
    let mut files = disk.files.borrow_mut();
    let Some(name) = rng.choice(files.keys()).cloned() else { return };
    let other = rng.choice(files.values()).unwrap().clone();
    let file = files.get_mut(&name).unwrap();
    let at = rng.usize(..file.len());
    match rng.u8(..5) {
        0 => file.truncate(at),
        1 => file[at..].fill(0),
        2 => file[at] ^= 1 << rng.u8(..8),
        3 => *file = other,
        _ => _ = files.remove(&name),
    }
}

fn check(world: &World, page: &Page, query: &Query, seed: u64) -> Fate {
    let Ok(opened) = page.call(GetResult { result: query.job.clone().into() }) else {
        return Fate::Gone;
    };
    let (grid, state) = (Grid { page, id: query.job.clone().into() }, opened.state);
    let count = state.total_rows.unwrap();
    assert!(count == query.rows || count < query.rows && state.is_incomplete, "seed {seed}");

    grid.fetch(ALL);
    world.advance(600_000);
    let cells = grid.cells(ALL);
    for (cell, expected) in cells.iter().zip(query.first..) {
        assert!(*cell == expected.to_string() || cell == "Failed", "seed {seed}: {cell}");
    }
    if cells.iter().any(|cell| cell == "Failed") {
        assert!(grid.state().failure.is_some(), "seed {seed}");
        assert!(exported(world, &grid).is_err(), "seed {seed}");
        assert!(grid.set_view(descending()).is_err(), "seed {seed}");
        return Fate::SomeRowsFail;
    }
    grid.set_view(descending()).unwrap();
    let (rows, notes) = exported(world, &grid).unwrap();
    assert!(rows.into_iter().eq((query.first..query.first + count).rev()), "seed {seed}");
    assert_eq!(notes.iter().any(|note| note.contains("incomplete")), state.is_incomplete);
    if state.is_incomplete { Fate::MarkedIncomplete } else { Fate::Whole }
}
