//! Files to import.

use std::{
    io::{Cursor, Write},
    slice,
};

use jobdeck_workbench::import::{ColumnType, FileOptions, preview};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::support::World;

/// Previews and imports a file, as guessed and then with a type chosen for its first column.
pub fn import(name: &str, bytes: &[u8]) {
    let world = World::new();
    let file = world.files.add(name, bytes);
    let chosen = ColumnType::ALL[bytes.len() % ColumnType::ALL.len()];
    let typed =
        FileOptions { types: [(0, chosen)].into(), skip_bad_rows: true, ..FileOptions::default() };
    for options in [FileOptions::default(), typed] {
        let Ok(preview) =
            world.run(preview(&world.platform, slice::from_ref(&file), &options, true))
        else {
            return;
        };
        if let Ok(loaded) = world.import(&file, &options) {
            assert!(preview.error.is_some() || preview.rows.len() == loaded.row_count().min(30));
        }
        if preview.columns.iter().all(|column| column.read_as.is_none()) {
            return;
        }
    }
}

/// A workbook, or else the XML of its one sheet: a changed archive seldom passes its checksums.
pub fn workbook(bytes: &[u8]) {
    if bytes.starts_with(b"PK") {
        return import("a.xlsx", bytes);
    }
    let relation = |kind: &str, target: &str| {
        let kinds = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
        let relation = format!(r#"<Relationship Id="r" Type="{kinds}/{kind}" Target="{target}"/>"#);
        format!("<Relationships>{relation}</Relationships>")
    };
    let parts: [(&str, Vec<u8>); 6] = [
        ("_rels/.rels", relation("officeDocument", "xl/workbook.xml").into()),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/s.xml").into()),
        ("xl/workbook.xml", WORKBOOK.into()),
        ("xl/styles.xml", STYLES.into()),
        ("xl/sharedStrings.xml", "<sst><si><t>name</t></si></sst>".into()),
        ("xl/worksheets/s.xml", bytes.into()),
    ];
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        let stored = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
        archive.start_file(name, stored).unwrap();
        archive.write_all(&content).unwrap();
    }
    import("a.xlsx", archive.finish().unwrap().get_ref());
}

const WORKBOOK: &str = r#"<workbook><sheets><sheet name="S" r:id="r"/></sheets></workbook>"#;
/// A plain number, a date and time, and a duration.
const STYLES: &str = r#"<styleSheet><cellXfs>
    <xf numFmtId="0"/><xf numFmtId="22"/><xf numFmtId="46"/></cellXfs></styleSheet>"#;
