//! A cell opens as a tree, a little at a time.

use jobdeck_workbench::protocol::InspectRaw;
use serde_json::json;

use super::*;

/// One BigQuery cell.
fn open<'a>(world: &World, page: &'a Page, field: Json, cell: Json) -> Grid<'a> {
    Grid::literal(world, page, "q", &json!([field]), &json!([{"f": [{"v": cell}]}]))
}

impl Grid<'_> {
    fn node(&self, node: &[u32], offset: u32) -> Result<Node> {
        self.page.call(Inspect {
            result: self.id(),
            row: 0,
            column: first(),
            node: node.into(),
            offset,
        })
    }
}

fn lines(node: &Node) -> Vec<String> {
    let line = |Entry { label, type_name, preview, children, .. }: &Entry| {
        format!("{label} {type_name} {} {children}", preview.as_deref().unwrap_or("∅"))
    };
    node.children.iter().map(line).collect()
}

#[wasm_bindgen_test(unsupported = test)]
fn a_struct_opens_into_fields_and_on_into_json() {
    let world = World::new();
    let page = world.page();
    let fields = json!([{"name": "id", "type": "INTEGER"}, {"name": "doc", "type": "JSON"}]);
    let json = r#"{"n":9007199254740993,"n":null,"s":["a\nb"]}"#;
    let cell = json!({"f": [{"v": null}, {"v": json}]});
    let grid = open(&world, &page, json!({"name": "r", "type": "RECORD", "fields": fields}), cell);

    assert_eq!(
        lines(&grid.node(&[], 0).unwrap()),
        ["id INT64 ∅ 0".into(), format!("doc JSON {json} 3")]
    );
    let members = ["n number 9007199254740993 0", "n null null 0", r#"s array ["a\nb"] 1"#];
    assert_eq!(lines(&grid.node(&[1], 0).unwrap()), members);
    let copied =
        page.call(CopyNode { result: grid.id(), row: 0, column: first(), node: vec![1, 2, 0] });
    assert_eq!(copied.unwrap(), "a\nb");
    assert!(grid.node(&[1, 3], 0).is_err() && grid.node(&[u32::MAX], u32::MAX).is_err());

    let field = |position| grid.window(0..1, first().field(position)).unwrap();
    assert_eq!(field(0).cell(0, 0), Some(Cell::Null));
    assert_eq!(field(1).cell(0, 0), Some(Cell::Cut(&json[..20])));
}

#[wasm_bindgen_test(unsupported = test)]
fn a_large_cell_comes_in_pages() {
    let world = World::new();
    let page = world.page();
    let long = "語".repeat(100_000);
    let document = json!([Vec::from_iter(0..450), long]).to_string();
    let grid = open(&world, &page, json!({"name": "t", "type": "STRING"}), document.into());
    let pages = |node| {
        let next = |before: &Node| Some(grid.node(&[node], before.next?).unwrap());
        std::iter::successors(grid.node(&[node], 0).ok(), next).collect::<Vec<_>>()
    };
    assert_eq!(Vec::from_iter(pages(0).iter().map(|page| page.children.len())), [200, 200, 50]);
    assert_eq!(lines(&pages(0)[2])[49], "449 number 449 0");
    assert_eq!(pages(1).len(), 5);
    assert!(pages(1).into_iter().map(|page| page.text).collect::<String>() == long);
}

#[wasm_bindgen_test(unsupported = test)]
fn escaped_letters_are_shown_as_letters_and_the_raw_text_keeps_them() {
    let world = World::new();
    let page = world.page();
    let key = "k".repeat(300);
    let json =
        format!(r#"{{"{key}":"caf\u00e9\/","list":["\ud83d\ude00 \\u00e9 \" \u0022 \n \ud83d"]}}"#);
    let grid = open(&world, &page, json!({"name": "j", "type": "JSON"}), json.clone().into());
    let list = r#"list array ["😀 \\u00e9 \" \u0022 \n \ud83d"] 1"#;
    assert_eq!(lines(&grid.node(&[], 0).unwrap()), [&format!("{key} string \"café/\" 0"), list]);
    let raw = InspectRaw { result: grid.id(), row: 0, column: first(), offset: 0 };
    assert_eq!(page.call(raw).unwrap().text, json);
}
