//! `jobdeck-split LIST LINKED BINARY REST` rewrites BINARY as a starter, and writes the rest to REST.
//! LINKED is what wasm-bindgen made BINARY from.
//!
//! In the starter, each function that LIST names is a stub, which has the rest linked and then
//! calls the function there.

mod constants;
mod deferred;
mod reach;
mod relocations;
mod rest;
mod starter;

use std::{
    env, fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use anyhow::{Context, Result, bail};
use walrus::Module;

use crate::{deferred::Deferred, relocations::Relocations};

fn main() -> Result<()> {
    let [list, linked, binary_path, rest_path] = &env::args().skip(1).collect::<Vec<_>>()[..]
    else {
        bail!("usage: jobdeck-split LIST LINKED BINARY REST");
    };
    let read = |path: &str| fs::read(path).with_context(|| format!("cannot read {path}"));
    let (list, binary) = (String::from_utf8(read(list)?)?, read(binary_path)?);
    let relocations = Relocations::read(&read(linked)?).with_context(|| linked.clone())?;
    let build = BuildHasherDefault::<DefaultHasher>::new().hash_one((&list, &binary));

    let mut module = parse(&binary)?;
    let slots = starter::reduce(&mut module, &Deferred::parse(&list), &relocations, build)?;
    module.emit_wasm_file(binary_path)?;

    let mut module = parse(&binary)?;
    rest::reduce(&mut module, &slots, build)?;
    module.emit_wasm_file(rest_path)
}

fn parse(binary: &[u8]) -> Result<Module> {
    let mut module = Module::from_buffer(binary)?;
    // wasm-bindgen passes these on, although they no longer fit.
    for section in ["linking", "reloc.CODE", "reloc.DATA"] {
        module.customs.remove_raw(section);
    }
    Ok(module)
}
