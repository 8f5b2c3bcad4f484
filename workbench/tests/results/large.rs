//! A result that is larger than memory gives the same answers as one that fits.

use fastrand::Rng;
use jobdeck_core::result::{Filter, Test};

use super::{stored::world_with_trino, *};

const SMALL_MEMORY: u64 = 100_000;
const W: &str = "SELECT -- fake: data=workload rows=6000 page_rows=100";

fn small_page(world: &Rc<World>) -> Page {
    let page = world.page();
    page.bench.set_memory_limit(SMALL_MEMORY);
    page
}

fn scratch_files(world: &World) -> usize {
    world.disk.files.borrow().keys().filter(|(folder, _)| folder.contains("scratch")).count()
}

fn random_view(rng: &mut Rng, columns: usize) -> View {
    let column = |rng: &mut Rng| ColumnPath::top(rng.usize(..columns));
    let key = |rng: &mut Rng| SortKey { column: column(rng), descending: rng.bool() };
    let filter = |rng: &mut Rng| {
        let test = Test::Contains(rng.u8(..10).to_string());
        Filter { column: column(rng), test, negated: rng.bool() }
    };
    View {
        sort: (0..rng.u8(..3)).map(|_| key(rng)).collect(),
        filters: (0..rng.u8(..2)).map(|_| filter(rng)).collect(),
        search: if rng.u8(..3) == 0 { rng.u32(..2000).to_string() } else { String::new() },
        zone: None,
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn views_profiles_and_exports_agree_with_those_in_memory() {
    let rng = &mut Rng::with_seed(7);
    let (roomy, cramped) = (world_with_trino(World::new()), world_with_trino(World::new()));
    let (roomy_page, cramped_page) = (roomy.page(), small_page(&cramped));
    let grids = [&roomy_page, &cramped_page].map(|page| Grid::open(page, Trino, W));
    let columns = roomy_page.call(GetResult { result: grids[0].id() }).unwrap().columns.len();
    let paths: Vec<_> = (0..columns).map(ColumnPath::top).collect();
    let mut spilled_views = 0;
    for _ in 0..16 {
        let (view, column) = (random_view(rng, columns), paths[rng.usize(..columns)].clone());
        let (place, search) = (rng.f64(), rng.u8(..10).to_string());
        let answers = |world: &World, grid: &Grid| {
            let (page, result) = (grid.page, grid.id());
            let rows = grid.set_view(view.clone()).unwrap().rows;
            let start = (place * rows as f64) as u64;
            grid.fetch(start..start + 30);
            world.advance(1000);
            let export = grid.export(ExportFormat::ExactCsv, ExportScope::View(paths.clone()));
            let (task, column, search) = (TASK, column.clone(), search.clone());
            (
                grid.cells(start..start + 30),
                world.site.file(&page.call(export).unwrap().address),
                page.call(ProfileColumn { result: result.clone(), task, column: column.clone() })
                    .unwrap(),
                page.call(ListValues { result, task, column, search, limit: 20 }).unwrap(),
            )
        };
        assert!(answers(&roomy, &grids[0]) == answers(&cramped, &grids[1]), "{view:?} {column:?}");
        cramped.advance(1000);
        spilled_views += usize::from(scratch_files(&cramped) > 0);
        assert!(grids[1].state().loaded_rows < 6000 || scratch_files(&cramped) > 0);
    }
    assert!(spilled_views >= 8 && scratch_files(&roomy) == 0, "{spilled_views}");
}

#[wasm_bindgen_test(unsupported = test)]
fn a_view_of_many_batches_scrolls_and_is_never_charted_as_something_else() {
    let world = world_with_trino(World::new());
    let page = world.page();
    page.bench.set_memory_limit(7 << 20);
    let grid = Grid::open(&page, BigQuery, "SELECT -- fake: rows=400000");
    assert_eq!(grid.set_view(descending()).unwrap().rows, 400_000);
    assert!(scratch_files(&world) > 1);
    for row in [399_999, 0, 200_000] {
        grid.fetch(row..row + 1);
        world.advance(1000);
        assert_eq!(grid.cells(row..row + 1), [(399_999 - row).to_string()]);
    }
    let copy = CopyNode { result: grid.id(), row: 399_998, column: first(), node: Vec::new() };
    assert_eq!(page.call(copy).unwrap(), "1");
    let chart =
        DrawChart { result: grid.id(), task: TASK, request: ChartRequest::default(), zoom: None };
    assert!(matches!(page.call(chart), Err(Error::MemoryLimit { .. })));
}

#[wasm_bindgen_test(unsupported = test)]
fn scratch_files_go_with_their_view_their_result_and_their_page() {
    let world = world_with_trino(World::new());
    let page = small_page(&world);
    let grid = Grid::open(&page, Trino, W);
    let job = grid.id().job().unwrap().clone();
    let files_after = |action: &dyn Fn()| {
        action();
        world.advance(1000);
        scratch_files(&world)
    };
    assert!(files_after(&|| _ = grid.set_view(descending()).unwrap()) > 0);
    assert!(files_after(&|| _ = world.page()) > 0, "another browser tab leaves them alone");
    assert_eq!(files_after(&|| _ = grid.set_view(View::default()).unwrap()), 0);

    grid.set_view(descending()).unwrap();
    drop(page);
    let page = small_page(&world);
    assert_eq!(files_after(&|| ()), 0);
    page.call(GetResult { result: job.clone().into() }).unwrap();
    Grid { page: &page, id: job.into() }.set_view(descending()).unwrap();
    page.call(SignOut { connection: Trino.name() }).unwrap();
    assert_eq!(world.disk.file_bytes(), 0);
}

#[wasm_bindgen_test(unsupported = test)]
fn without_room_for_scratch_files_the_view_stays_and_nothing_is_lost() {
    let world = world_with_trino(World::new());
    let page = small_page(&world);
    let grid = Grid::open(&page, Trino, W);
    world.advance(1000);
    let stored = world.disk.file_bytes();
    world.disk.quota.set(stored * 3 / 2);
    let error = grid.set_view(descending()).unwrap_err().to_string();
    assert!(error.contains("no room"), "{error}");
    world.advance(1000);
    assert_eq!((world.disk.file_bytes(), grid.cells(0..1)), (stored, vec!["0".into()]));
}
