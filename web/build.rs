//! `jobdeck-split` learns from relocations which data and function pointers each function uses.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    for binary in ["page", "worker"] {
        println!("cargo::rustc-link-arg-bin={binary}=--emit-relocs");
    }
}
