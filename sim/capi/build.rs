//! Names the shared library, so that a program records that name and not a path.

fn main() {
    let var = |name: &str| std::env::var(name).unwrap_or_default();
    let argument = if var("CARGO_CFG_TARGET_VENDOR") == "apple" {
        "-Wl,-install_name,@rpath/libspeleo.dylib".to_owned()
    } else if var("CARGO_CFG_TARGET_ENV") == "msvc" {
        // The command's debug file is speleo.pdb too.
        format!("/PDB:{}\\libspeleo.pdb", var("OUT_DIR"))
    } else if var("CARGO_CFG_TARGET_FAMILY") == "unix" {
        "-Wl,-soname,libspeleo.so".to_owned()
    } else {
        return;
    };
    println!("cargo::rustc-link-arg-cdylib={argument}");
    println!("cargo::rerun-if-changed=build.rs");
}
