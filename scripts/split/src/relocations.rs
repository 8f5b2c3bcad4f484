//! Which addresses the code and the data hold. Only the linker can tell them from other numbers.
//!
//! The format is that of <https://github.com/WebAssembly/tool-conventions/blob/main/Linking.md>.

use std::{
    collections::{BTreeMap, HashMap},
    ops::Range,
};

use anyhow::{Context, Result, bail};
use wasmparser::{
    BinaryReader, DataKind, KnownCustom, Linking, Name, Operator, Parser, Payload, RelocationEntry,
    RelocationType, SymbolInfo, TypeRef,
};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Pointee {
    /// A place in the function table.
    Slot(u32),
    /// All the addresses of one object.
    Data(Range<u32>),
}

pub struct Relocations {
    /// By name, since wasm-bindgen numbers the functions anew. It moves no slot and no data.
    pub in_functions: HashMap<String, Vec<Pointee>>,
    /// By the address of the pointer.
    pub in_data: BTreeMap<u32, Pointee>,
}

impl Relocations {
    /// Reads a binary as the linker wrote it, with `--emit-relocs`.
    pub fn read(linked: &[u8]) -> Result<Self> {
        let layout = Layout::read(linked)?;
        let mut found = Self { in_functions: HashMap::new(), in_data: BTreeMap::new() };
        for (at, pointee) in layout.pointers(&layout.code)? {
            let (_, function) = layout.code.piece_at(at)?;
            let name = layout.names.get(&function).context("a function has no name")?;
            found.in_functions.entry((*name).into()).or_default().push(pointee);
        }
        for (at, pointee) in layout.pointers(&layout.data)? {
            let (start, address) = layout.data.piece_at(at)?;
            found.in_data.insert(address + (at - start) as u32, pointee);
        }
        Ok(found)
    }
}

#[derive(Default)]
struct Layout<'a> {
    file: &'a [u8],
    code: Section,
    data: Section,
    symbols: Vec<SymbolInfo<'a>>,
    names: HashMap<u32, &'a str>,
}

#[derive(Default)]
struct Section {
    start: usize,
    /// Each function's index or each segment's address, by where its bytes are in the file.
    pieces: BTreeMap<usize, u32>,
    relocations: Option<Vec<RelocationEntry>>,
}

impl Section {
    fn piece_at(&self, at: usize) -> Result<(usize, u32)> {
        let piece = self.pieces.range(..=at).next_back().context("a relocation is out of place")?;
        Ok((*piece.0, *piece.1))
    }
}

impl<'a> Layout<'a> {
    fn read(file: &'a [u8]) -> Result<Self> {
        let mut layout = Self { file, ..Self::default() };
        let mut functions = 0;
        for payload in Parser::new(0).parse_all(file) {
            match payload? {
                Payload::ImportSection(imports) => {
                    for import in imports.into_imports() {
                        functions += u32::from(matches!(import?.ty, TypeRef::Func(_)));
                    }
                }
                Payload::CodeSectionStart { range, .. } => layout.code.start = range.start,
                Payload::CodeSectionEntry(body) => {
                    layout.code.pieces.insert(body.range().start, functions);
                    functions += 1;
                }
                Payload::DataSection(segments) => {
                    layout.data.start = segments.range().start;
                    for segment in segments {
                        let segment = segment?;
                        let start = segment.range.end - segment.data.len();
                        layout.data.pieces.insert(start, address_of(&segment.kind)?);
                    }
                }
                Payload::CustomSection(custom) => layout.take(custom.name(), custom.as_known())?,
                _ => {}
            }
        }
        Ok(layout)
    }

    fn take(&mut self, name: &str, section: KnownCustom<'a>) -> Result<()> {
        match section {
            KnownCustom::Reloc(section) => {
                let entries = Some(section.entries().into_iter().collect::<Result<_, _>>()?);
                match name {
                    "reloc.CODE" => self.code.relocations = entries,
                    "reloc.DATA" => self.data.relocations = entries,
                    _ => {}
                }
            }
            KnownCustom::Linking(parts) => {
                for part in parts {
                    if let Linking::SymbolTable(symbols) = part? {
                        self.symbols = symbols.into_iter().collect::<Result<_, _>>()?;
                    }
                }
            }
            KnownCustom::Name(parts) => {
                for part in parts {
                    if let Name::Function(names) = part? {
                        let names = names.into_iter().map(|it| it.map(|it| (it.index, it.name)));
                        self.names = names.collect::<Result<_, _>>()?;
                    }
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Each with its place in the file.
    fn pointers(&self, section: &Section) -> Result<Vec<(usize, Pointee)>> {
        use RelocationType::*;
        let mut pointers = Vec::new();
        for entry in section.relocations.as_ref().context("it was linked without --emit-relocs")? {
            let at = section.start + entry.offset as usize;
            let mut value = BinaryReader::new(&self.file[at..], at);
            let pointee = match entry.ty {
                TableIndexSleb => Pointee::Slot(value.read_var_i32()?.cast_unsigned()),
                TableIndexI32 => Pointee::Slot(value.read_u32()?),
                MemoryAddrLeb => self.object(entry, value.read_var_u32()?)?,
                MemoryAddrSleb => self.object(entry, value.read_var_i32()?.cast_unsigned())?,
                MemoryAddrI32 => self.object(entry, value.read_u32()?)?,
                FunctionIndexLeb | TypeIndexLeb | GlobalIndexLeb | TableNumberLeb => continue,
                other => bail!("a relocation of the type {other:?} cannot be followed"),
            };
            pointers.push((at, pointee));
        }
        Ok(pointers)
    }

    /// An address may lie outside its object, where the compiler has folded an index into it.
    fn object(&self, entry: &RelocationEntry, address: u32) -> Result<Pointee> {
        let Some(SymbolInfo::Data { symbol: Some(object), .. }) =
            self.symbols.get(entry.index as usize)
        else {
            bail!("the address {address} belongs to no object");
        };
        let start = address.wrapping_sub(entry.addend as u32);
        Ok(Pointee::Data(start..start + object.size))
    }
}

fn address_of(segment: &DataKind) -> Result<u32> {
    if let DataKind::Active { offset_expr, .. } = segment
        && let Operator::I32Const { value } = offset_expr.get_operators_reader().read()?
    {
        return Ok(value.cast_unsigned());
    }
    bail!("a data segment has no fixed address")
}
