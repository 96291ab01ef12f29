//! Graphs. `w` keeps weights, and `f` names the format, which waives the checks for other formats.
#![no_main]

use std::collections::BTreeSet;
use std::path::Path;

use mcmc_formats::{GraphFile, GraphFormat, GraphOptions, Names, WriteError, write_graph};
use mcmc_fuzz::{Case, accepted};

fn by_name(names: &Names, edges: &[(u32, u32)]) -> BTreeSet<BTreeSet<String>> {
    let name = |vertex: u32| names.get(vertex as usize).into_owned();
    let vertices = (0..names.count() as u32).map(|vertex| [name(vertex)].into());
    vertices.chain(edges.iter().map(|&(a, b)| [name(a), name(b)].into())).collect()
}

fn reads_back(GraphFile { names, edges, .. }: &GraphFile, format: GraphFormat) {
    let (file, mut bytes) = (format!("g.{}", format.words()[0]), Vec::new());
    match write_graph(&mut bytes, Path::new(&file), format, names, edges) {
        Err(WriteError::Name { name, .. }) if name.is_empty() || name.contains('\\') => return,
        written => written.unwrap(),
    }
    let read = GraphFile::from_bytes(&file, &bytes, GraphOptions::default()).unwrap();
    let kept = if format == GraphFormat::Graph6 { &Names::Numbered(names.count()) } else { names };
    assert_eq!(by_name(&read.names, &read.edges), by_name(kept, edges), "{format}");
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(case) = Case::new(input) else { return };
    let options = GraphOptions {
        format: case.has('f').then(|| GraphFormat::of(Path::new(case.name))),
        header: case.header(),
        separator: case.separator(),
        weights: case.has('w'),
    };
    let Some(graph) = accepted(GraphFile::from_bytes(case.name, case.bytes, options)) else {
        return;
    };
    assert!(graph.edges.is_sorted_by(|one, other| one < other));
    assert!(graph.edges.iter().all(|&(a, b)| a < b && (b as usize) < graph.names.count()));
    assert!(graph.weights.iter().all(|weights| weights.len() == graph.edges.len()));
    if graph.names.count() <= 100 {
        reads_back(&graph, GraphFormat::ALL[input.len() % GraphFormat::ALL.len()]);
    }
});
