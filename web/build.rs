//! `jobdeck-split` learns from relocations which data and function pointers each function uses.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|arch| arch == "wasm32") {
        for binary in ["page", "worker"] {
            println!("cargo::rustc-link-arg-bin={binary}=--emit-relocs");
        }
    }
}
