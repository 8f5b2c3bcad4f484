//! The top-level modules of the core, the workbench and the page import one way.

#![cfg(not(target_arch = "wasm32"))]

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    path::Path,
};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// The text of each file, by its path below the folder that is checked.
type Sources = BTreeMap<String, String>;
/// For each module, those that it names, and a file that does so.
type Graph = BTreeMap<String, BTreeMap<String, String>>;

/// A path that some code names, from the crate's root.
struct Reference {
    path: Vec<String>,
    /// The name that `as` gives it.
    alias: Option<String>,
}

/// Finds the paths that start with `crate`, `super` or `self` in the code of `module`. It goes by
/// tokens, so the arguments of macros count, and comments and strings do not.
fn find_references(code: TokenStream, module: &[String], found: &mut Vec<Reference>) {
    let tokens: Vec<_> = code.into_iter().collect();
    let mut rest = &tokens[..];
    loop {
        rest = match rest {
            [] => return,
            [
                TokenTree::Ident(keyword),
                TokenTree::Ident(name),
                TokenTree::Group(body),
                after @ ..,
            ] if keyword == "mod" => {
                find_references(body.stream(), &[module, &[name.to_string()]].concat(), found);
                after
            }
            [TokenTree::Ident(start), after @ ..]
                if ["crate", "super", "self"].iter().any(|word| start == word)
                    && after_separator(after).is_some() =>
            {
                read_path(rest, module.to_vec(), found)
            }
            [TokenTree::Group(group), after @ ..] => {
                find_references(group.stream(), module, found);
                after
            }
            [_, after @ ..] => after,
        };
    }
}

/// The tokens behind a leading `::`.
fn after_separator(tokens: &[TokenTree]) -> Option<&[TokenTree]> {
    let is_colon = |token: &TokenTree| token.to_string() == ":";
    let (separator, after) = tokens.split_at_checked(2)?;
    separator.iter().all(is_colon).then_some(after)
}

/// Reads a path that goes on from `path` and may branch in braces. Gives the tokens behind it.
fn read_path<'a>(
    mut tokens: &'a [TokenTree],
    mut path: Vec<String>,
    found: &mut Vec<Reference>,
) -> &'a [TokenTree] {
    while let Some((first, after)) = tokens.split_first() {
        match first {
            TokenTree::Group(group) if group.delimiter() == Delimiter::Brace => {
                let inner: Vec<_> = group.stream().into_iter().collect();
                for branch in inner.split(|token| token.to_string() == ",") {
                    if !branch.is_empty() {
                        read_path(branch, path.clone(), found);
                    }
                }
                return after;
            }
            TokenTree::Ident(name) if name == "crate" => path.clear(),
            TokenTree::Ident(name) if name == "super" => _ = path.pop(),
            TokenTree::Ident(name) if name == "self" => {}
            segment => path.push(segment.to_string()),
        }
        tokens = after;
        let Some(next) = after_separator(tokens) else { break };
        tokens = next;
    }
    let alias = match tokens {
        [TokenTree::Ident(keyword), alias, ..] if keyword == "as" => Some(alias.to_string()),
        _ => None,
    };
    found.push(Reference { path, alias });
    tokens
}

/// The module of a file, below the folder.
fn module_of(file: &str) -> Vec<String> {
    let steps = file.trim_end_matches(".rs").split('/');
    steps.filter(|step| !["mod", "lib"].contains(step)).map(String::from).collect()
}

/// How the top-level modules of a folder import each other. `root` is the folder's own module.
fn import_graph(sources: &Sources, root: &[String]) -> Graph {
    let references_in = |file: &str| {
        let mut found = Vec::new();
        let module = [root, &module_of(file)].concat();
        find_references(sources[file].parse().expect(file), &module, &mut found);
        found.retain(|reference| reference.path.starts_with(root) && reference.path != root);
        found
    };

    // Each name that the root has, and the module that it comes from.
    let mut owners = BTreeMap::new();
    for file in sources.keys() {
        if let Some(module) = module_of(file).first() {
            owners.insert(module.clone(), module.clone());
            continue;
        }
        for Reference { path, alias } in references_in(file) {
            let name = alias.unwrap_or_else(|| path[path.len() - 1].clone());
            owners.entry(name).or_insert(path[root.len()].clone());
        }
    }

    let mut graph = Graph::new();
    for file in sources.keys() {
        let Some(from) = module_of(file).first().cloned() else { continue };
        let imports = graph.entry(from.clone()).or_default();
        for Reference { path, .. } in references_in(file) {
            let name = &path[root.len()];
            let Some(to) = owners.get(name) else {
                panic!("{file} takes `{name}` from the root. Move that into a module.")
            };
            if *to != from {
                imports.insert(to.clone(), file.clone());
            }
        }
    }
    graph
}

/// Each import that is part of a cycle.
fn imports_in_cycles(graph: &Graph) -> Vec<String> {
    let reaches = |start: &String, goal: &String| {
        let mut seen = BTreeSet::new();
        let mut pending = vec![start];
        while let Some(module) = pending.pop() {
            if seen.insert(module) {
                pending.extend(graph[module].keys());
            }
        }
        seen.contains(goal)
    };
    let mut cyclic = Vec::new();
    for (from, imports) in graph {
        for (to, file) in imports {
            if reaches(to, from) {
                cyclic.push(format!("{file} imports {to}"));
            }
        }
    }
    cyclic
}

fn read_sources(folder: &Path, prefix: &str, sources: &mut Sources) {
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = format!("{prefix}{}", path.file_name().unwrap().display());
        if path.is_dir() {
            read_sources(&path, &format!("{name}/"), sources);
        } else if name.ends_with(".rs") {
            sources.insert(name, fs::read_to_string(path).unwrap());
        }
    }
}

/// Checks a folder as it is, and then with `low` made to import `high`, which imports it.
#[track_caller]
fn check_folder(folder: &str, root: &[String], low: &str, high: &str) {
    let mut sources = Sources::new();
    read_sources(&Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder), "", &mut sources);
    let cyclic = imports_in_cycles(&import_graph(&sources, root));
    assert!(cyclic.is_empty(), "{folder} has a cycle:\n{}", cyclic.join("\n"));

    let planted = format!("{low}/planted.rs");
    sources.insert(planted.clone(), format!("use super::super::{high};"));
    let cyclic = imports_in_cycles(&import_graph(&sources, root));
    assert!(cyclic.contains(&format!("{planted} imports {high}")), "a planted cycle is missed");
}

#[test]
fn the_core_has_no_cycle() {
    check_folder("core/src", &[], "error", "job");
}

#[test]
fn the_workbench_has_no_cycle() {
    check_folder("workbench/src", &[], "id", "jobs");
}

#[test]
fn the_command_has_no_cycle() {
    check_folder("cli/src", &[], "failure", "commands");
}

#[test]
fn the_page_has_no_cycle() {
    check_folder("web/src/ui", &["ui".into()], "state", "editor");
}

#[test]
fn every_way_to_name_a_module_counts() {
    for (code, is_cycle) in [
        ("use crate::high::Thing;", true),
        ("use crate::{low::Own, high::{self, Thing}};", true),
        ("use super::super::high::*;", true),
        ("use crate::Renamed;", true),
        ("fn f() -> Vec<crate::high::Thing> {}", true),
        ("fn f() { view! { <p>{crate::high::text()}</p> } }", true),
        ("macro_rules! m { () => { $crate::high::Thing } }", true),
        ("mod inner { use super::super::super::high; }", true),
        ("mod inner { use super::super::high; }", false),
        ("use super::high;", false),
        ("/// See [`crate::high`].\nconst TEXT: &str = \"crate::high\";", false),
        ("pub(crate) fn high(self) {}", false),
    ] {
        let files = [
            ("lib.rs", "pub use self::high::Thing as Renamed;"),
            ("high.rs", "use crate::middle;"),
            ("middle/mod.rs", "use super::low;"),
            ("low/part.rs", code),
        ];
        let sources = files.map(|(file, code)| (file.into(), code.into())).into();
        let cyclic = imports_in_cycles(&import_graph(&sources, &[]));
        assert_eq!(cyclic.len(), if is_cycle { 3 } else { 0 }, "{code}");
    }
}
