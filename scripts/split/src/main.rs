//! `jobdeck-split LIST BINARY REST` rewrites BINARY as a starter, and writes the rest to REST.
//!
//! In the starter, each function that LIST names is a stub, which has the rest linked and then
//! calls the function there.

mod deferred;
mod rest;
mod starter;
mod time_zones;

use std::{
    env, fs,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
};

use anyhow::{Context, Result, bail};
use walrus::Module;

use crate::deferred::Deferred;

fn main() -> Result<()> {
    let [list, binary_path, rest_path] = &env::args().skip(1).collect::<Vec<_>>()[..] else {
        bail!("usage: jobdeck-split LIST BINARY REST");
    };
    let list = fs::read_to_string(list).with_context(|| format!("cannot read {list}"))?;
    let binary = fs::read(binary_path).with_context(|| format!("cannot read {binary_path}"))?;
    let build = BuildHasherDefault::<DefaultHasher>::new().hash_one((&list, &binary));

    let mut module = Module::from_buffer(&binary)?;
    let slots = starter::reduce(&mut module, &Deferred::parse(&list), build)?;
    module.emit_wasm_file(binary_path)?;

    let mut module = Module::from_buffer(&binary)?;
    rest::reduce(&mut module, &slots, build)?;
    module.emit_wasm_file(rest_path)
}
