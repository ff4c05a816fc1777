//! The engine's layers use only those above them, and no modules import each other in a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// Each may use those before it.
const LAYERS: [&str; 9] =
    ["lattice", "schema", "density", "generate", "world", "build", "dig", "query", "compose"];

/// For each module, as `layer::module`, the modules that it names. An item that a layer
/// re-exports counts as `layer::*`.
type Imports = BTreeMap<String, BTreeSet<String>>;

fn sources(folder: &Path, module: &[String], found: &mut Vec<(Vec<String>, String)>) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_stem().unwrap().to_str().unwrap();
        let mut module = module.to_vec();
        module.extend((name != "mod").then(|| name.to_owned()));
        if path.is_dir() {
            sources(&path, &module, found);
        } else if name != "tests" {
            found.push((module, fs::read_to_string(&path).unwrap()));
        }
    }
}

/// The paths from the crate's root that a file's code names, outside its comments and tests.
fn paths_in(module: &[String], source: &str) -> Vec<Vec<String>> {
    let code = source.split("#[cfg(test)]\nmod tests {").next().unwrap();
    // Visibility imports nothing.
    let code = code.replace("pub(in crate::", "pub(in ");
    let lines = code.lines().map(|line| line.split("//").next().unwrap());
    let words = lines.flat_map(|line| {
        // Only a macro's inner module has an indented one, and that means the file itself.
        let is_inner = line.trim_start().starts_with("$(pub use super::");
        line.split(|c: char| !c.is_alphanumeric() && !"_:".contains(c)).filter(move |_| !is_inner)
    });
    let resolve = |word: &str| {
        let segments: Vec<_> = word.split("::").collect();
        let ups = segments.iter().take_while(|&&segment| segment == "super").count();
        let (base, rest) = match segments[..] {
            ["crate", _, ..] => (&module[..0], &segments[1..]),
            ["super", _, ..] => (&module[..module.len() - ups], &segments[ups..]),
            _ => return None,
        };
        Some(base.iter().cloned().chain(rest.iter().map(|&rest| rest.to_owned())).collect())
    };
    words.filter_map(resolve).collect()
}

fn imports(files: &[(Vec<String>, String)]) -> Imports {
    let name = |path: &[String]| {
        let is_module =
            files.iter().any(|(module, _)| module.len() == 2 && path.starts_with(module));
        format!("{}::{}", path[0], if is_module { &path[1] } else { "*" })
    };
    let mut imports = Imports::new();
    for (module, source) in files.iter().filter(|(module, _)| LAYERS.contains(&&*module[0])) {
        let from = name(module);
        let used = paths_in(module, source).into_iter().map(|path| name(&path));
        imports.entry(from.clone()).or_default().extend(used.filter(|to| *to != from));
        // A layer's own file declares, and so uses, all of its modules.
        if module.len() > 1 {
            imports.entry(name(&module[..1])).or_default().insert(from);
        }
    }
    imports
}

fn engine() -> Imports {
    let mut files = Vec::new();
    sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[], &mut files);
    let roots: BTreeSet<_> = files.iter().map(|(module, _)| module[0].as_str()).collect();
    assert_eq!(roots, LAYERS.into_iter().chain(["lib", "spec"]).collect());
    imports(&files)
}

fn upward(imports: &Imports) -> Vec<String> {
    let rank = |module: &str| LAYERS.iter().position(|layer| module.starts_with(layer));
    let pairs = imports.iter().flat_map(|(from, used)| used.iter().map(move |to| (from, to)));
    let wrong = pairs.filter(|(from, to)| rank(to).is_none() || rank(to) > rank(from));
    wrong.map(|(from, to)| format!("{from} uses {to}")).collect()
}

/// What is left once every module that no circle passes through is gone.
fn circles(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        imports.retain(|module, used| {
            used.retain(|other| before.contains_key(other));
            !used.is_empty() && before.values().any(|used| used.contains(module))
        });
        if imports == before {
            return imports;
        }
    }
}

#[test]
fn a_layer_uses_only_those_above_it() {
    let imports = engine();
    assert!(imports["build::mesh"].contains("world::snapshot"));
    assert_eq!(upward(&imports), [""; 0]);
}

#[test]
fn no_modules_import_each_other() {
    assert_eq!(circles(engine()), Imports::new());
}

#[test]
fn the_checks_find_a_circle_and_a_use_of_a_later_layer() {
    let file =
        |path: &str, source: &str| (path.split('/').map(Into::into).collect(), source.into());
    let imports = imports(&[
        file("world/field", "use super::edits::Edits;"),
        file("world/edits", ""),
        file("world/edits/store", "use super::super::field::Field;\nuse crate::dig::fall::Piece;"),
        file("dig/fall", "// use crate::query::Hit;"),
    ]);
    assert_eq!(upward(&imports), ["world::edits uses dig::fall"]);
    assert_eq!(Vec::from_iter(circles(imports).into_keys()), ["world::edits", "world::field"]);
}
