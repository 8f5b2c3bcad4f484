//! JSON Lines, an array of rows, or one object that holds the table.

use foldhash::HashMap;
use jobdeck_core::{Error, Result};
use serde_json::value::RawValue;

use super::{
    Input, MAX_COLUMNS, Text, extension,
    json_frame::{Frame, Grid},
    line_breaks,
};
use crate::import::{
    FileOptions, Flow, Orientation,
    cells::{Cell, Chunk},
    invalid,
    json_cell::{JsonCell, Key, Members, cell_of, members, with_stand_ins},
    notes::excerpt,
};

/// One value must be in memory whole.
const MAX_VALUE_BYTES: usize = 256 << 20;

pub(super) async fn read(
    input: &Input,
    options: &FileOptions,
    chunk: Chunk,
    mut take: impl AsyncFnMut(&Chunk) -> Flow,
) -> Result<()> {
    // In such a file a lone object is a row, whatever it holds.
    let is_lines = matches!(&*extension(input.name()), "jsonl" | "ndjson");
    let mut source = Text::new(input, options)?;
    let mut text = String::new();
    let mut at = 0;
    let mut line = 1;
    let mut table = Table { chunk, ..Table::default() };
    let mut is_first = true;
    let mut in_array = false;
    loop {
        let gap = |byte: &u8| byte.is_ascii_whitespace() || *byte == b',';
        let skipped = text.as_bytes()[at..].iter().take_while(|byte| gap(byte)).count();
        line += line_breaks(&text.as_bytes()[at..at + skipped]);
        at += skipped;
        let rest = &text[at..];
        let opens = is_first && !in_array && rest.starts_with('[') && !is_lines_of_arrays(rest);
        if opens || (in_array && rest.starts_with(']')) {
            at += 1;
            in_array = !in_array;
            continue;
        }
        let mut values = serde_json::Deserializer::from_str(rest).into_iter::<&RawValue>();
        let value = values.next();
        let after = &rest[values.byte_offset()..];
        let length = match value {
            Some(Ok(value)) => value.get().len(),
            Some(Err(ref error)) if is_cut(error, rest) => rest.len(),
            _ => 0,
        };
        if length > MAX_VALUE_BYTES {
            return Err(invalid(format!("The value at line {line} is over the limit of 256 MiB.")));
        }
        match value {
            // A number or a file may go on in the next piece.
            Some(Ok(value)) if source.has_ended() || !after.trim_start().is_empty() => {
                let is_whole_file = is_first && !in_array && after.trim_start().is_empty();
                let object = (is_whole_file && !is_lines).then(|| members(value.get())).flatten();
                match object.map(|object| unwrap(input, options, object)) {
                    Some(Unwrapped::Frame(frame)) => return table.write(frame, line, take).await,
                    Some(Unwrapped::List(rows)) => {
                        let start = rows.as_ptr() as usize - text.as_ptr() as usize;
                        line += line_breaks(&text.as_bytes()[at..start]);
                        text.truncate(start + rows.len());
                        at = start;
                        continue;
                    }
                    Some(Unwrapped::Row) | None => {}
                }
                table.add(value, line)?;
                line += line_breaks(value.get().as_bytes());
                at = text.len() - after.len();
                is_first = false;
            }
            Some(Err(error)) if source.has_ended() || !is_cut(&error, rest) => {
                text = with_stand_ins(rest).ok_or_else(|| not_json(rest, line, &error))?;
                at = 0;
            }
            None if source.has_ended() && in_array => {
                return Err(invalid(format!("The JSON is cut short at line {line}.")));
            }
            None if source.has_ended() => break,
            _ => {
                text.drain(..std::mem::take(&mut at));
                source.more(&mut text, line).await?;
            }
        }
        if table.chunk.is_full() {
            if take(table.finish(source.done())).await?.is_break() {
                return Ok(());
            }
            table.chunk.clear();
        }
    }
    take(table.finish(1.0)).await.map(drop)
}

fn is_lines_of_arrays(text: &str) -> bool {
    let (first, rest) = text.split_once('\n').unwrap_or_default();
    first.trim_end().ends_with(']') && rest.trim_start().starts_with('[')
}

/// Whether more text could mend `error`. A number that stops at its point is not reported as cut,
/// nor is the start of a word that JSON lacks.
fn is_cut(error: &serde_json::Error, text: &str) -> bool {
    let last_line = || text.rsplit('\n').next().unwrap_or_default();
    error.is_eof()
        || error.line() as u64 > line_breaks(text.as_bytes())
            && error.column() + "Infinity".len() >= last_line().len()
}

fn not_json(text: &str, first_line: u64, error: &serde_json::Error) -> Error {
    let lines = error.line().saturating_sub(1);
    let message = error.to_string();
    let cause = message.split(" at line").next().unwrap_or_default();
    let found = text.lines().nth(lines).and_then(|line| line.get(error.column().checked_sub(1)?..));
    let found = found.map(|found| format!(" at “{}”", excerpt(found))).unwrap_or_default();
    invalid(format!("Line {} is not valid JSON: {cause}{found}.", first_line + lines as u64))
}

/// Where the rows are in a file that is one object.
enum Unwrapped<'a> {
    Frame(Frame<'a>),
    /// The text of its one array of objects.
    List(&'a str),
    Row,
}

fn unwrap<'a>(
    input: &Input,
    options: &FileOptions,
    object: Vec<(Key<'a>, &'a RawValue)>,
) -> Unwrapped<'a> {
    if let Some(frame) = Frame::split(&object) {
        return Unwrapped::Frame(frame);
    }
    let is_rows =
        |text: &&str| text.strip_prefix('[').is_some_and(|t| t.trim_start().starts_with('{'));
    let lists: Vec<_> = object.iter().map(|(_, value)| value.get()).filter(is_rows).collect();
    if let [rows] = lists[..] {
        let note = "The rows are the JSON object's one list. Its other members are left out.";
        input.note(note.to_owned());
        return Unwrapped::List(rows);
    }
    let Some(grid) = Grid::of(object) else { return Unwrapped::Row };
    let orientation = options.orientation.unwrap_or_else(|| grid.orientation());
    input.orientation.set(Some(orientation));
    match orientation {
        Orientation::Columns => Unwrapped::Frame(grid.by_columns()),
        Orientation::Rows => Unwrapped::Frame(grid.by_rows()),
        Orientation::Values => Unwrapped::Row,
    }
}

#[derive(Default)]
struct Table {
    chunk: Chunk,
    names: Vec<String>,
    /// A name that occurs twice in one row has two columns.
    columns: HashMap<String, Vec<usize>>,
}

type Slots<'a> = Vec<Option<JsonCell<'a>>>;

impl Table {
    fn add(&mut self, row: &RawValue, line: u64) -> Result<()> {
        let mut slots = Vec::new();
        self.place_all(row, &mut slots).map_err(|error| not_json(row.get(), line, &error))?;
        self.end_row(&slots, line)
    }

    fn place_all<'a>(
        &mut self,
        row: &'a RawValue,
        slots: &mut Slots<'a>,
    ) -> serde_json::Result<()> {
        match row.get().as_bytes() {
            [b'{', ..] => {
                for (Key(name), value) in serde_json::from_str::<Members>(row.get())?.0 {
                    self.place(&name, cell_of(value)?, slots);
                }
            }
            [b'[', ..] => {
                for item in serde_json::from_str::<Vec<&RawValue>>(row.get())? {
                    self.place("", cell_of(item)?, slots);
                }
            }
            _ => self.place("value", cell_of(row)?, slots),
        }
        Ok(())
    }

    /// Hands all rows of `frame`, which starts on `line`, to `take`.
    async fn write(
        mut self,
        frame: Frame<'_>,
        line: u64,
        mut take: impl AsyncFnMut(&Chunk) -> Flow,
    ) -> Result<()> {
        let mut labels = frame.labels.into_iter();
        for (done, row) in frame.rows.iter().enumerate() {
            let mut slots = Vec::new();
            if let Some(label) = labels.next() {
                self.place("index", label, &mut slots);
            }
            for (name, value) in row {
                let cell = cell_of(value).map_err(|error| not_json(value.get(), line, &error))?;
                self.place(name, cell, &mut slots);
            }
            self.end_row(&slots, line)?;
            if self.chunk.is_full() {
                if take(self.finish(done as f32 / frame.rows.len() as f32)).await?.is_break() {
                    return Ok(());
                }
                self.chunk.clear();
            }
        }
        take(self.finish(1.0)).await.map(drop)
    }

    fn place<'a>(&mut self, name: &str, cell: JsonCell<'a>, slots: &mut Slots<'a>) {
        let is_taken = |column: &usize| slots.get(*column).is_some_and(Option::is_some);
        let same_name = self.columns.get(name).map_or(&[][..], Vec::as_slice);
        let column = match same_name.get(same_name.partition_point(is_taken)) {
            Some(column) => *column,
            None if self.names.len() > MAX_COLUMNS => return,
            None => {
                self.columns.entry(name.into()).or_default().push(self.names.len());
                self.names.push(name.into());
                self.names.len() - 1
            }
        };
        slots.resize(slots.len().max(column + 1), None);
        slots[column] = Some(cell);
    }

    fn end_row(&mut self, slots: &Slots, line: u64) -> Result<()> {
        if self.names.len() > MAX_COLUMNS {
            return Err(invalid(format!(
                "By line {line} there are over {MAX_COLUMNS} different keys."
            )));
        }
        for slot in slots {
            self.chunk
                .push(slot.as_ref().map_or(Cell::NULL, |(text, kind)| Cell { text, kind: *kind }));
        }
        self.chunk.end_row(line);
        Ok(())
    }

    fn finish(&mut self, done: f32) -> &Chunk {
        self.chunk.names = Some(self.names.clone());
        self.chunk.done = done;
        &self.chunk
    }
}
