//! What holds for every graph, and for every file however damaged.

use std::collections::BTreeSet;
use std::path::Path;

use mcmc_formats::{
    GraphFile, GraphFormat, GraphOptions, Names, ReadError, WriteError, write_graph,
};
use proptest::collection::{btree_set, vec};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

type Edges = Vec<(u32, u32)>;

/// Names that mean something in one format or another.
const AWKWARD: [&str; 22] = [
    "source", "target", "from", "to", "graph", "node", "edge", "p", "{", "[", "#", "# x", "%",
    "//", "=1+1", "'=1+1", "01", "&amp;", "sep=", "<?xml", " ", "",
];

fn graphs(name: impl Strategy<Value = String>) -> impl Strategy<Value = (Vec<String>, Edges)> {
    let names = btree_set(name, 1..9).prop_map(Vec::from_iter).prop_shuffle();
    (names, vec(any::<[Index; 2]>(), 0..14)).prop_map(|(names, pairs)| {
        let ends = pairs.iter().map(|pair| pair.map(|end| end.index(names.len()) as u32));
        let edges: BTreeSet<_> =
            ends.filter(|[a, b]| a != b).map(|[a, b]| (a.min(b), a.max(b))).collect();
        (names, edges.into_iter().collect())
    })
}

fn any_name() -> impl Strategy<Value = String> {
    prop_oneof![
        "[0-9]{1,2}",
        "[ -~\t\né연]{1,5}",
        "[ab ,;|\"\\\\]{1,4}",
        "[a-c]{19,22}",
        select(&AWKWARD[..]).prop_map(String::from)
    ]
}

/// A graph in terms of its names alone.
fn by_name(names: &Names, edges: &[(u32, u32)]) -> BTreeSet<BTreeSet<String>> {
    let name = |vertex: u32| names.get(vertex as usize).into_owned();
    let vertices = (0..names.count() as u32).map(|vertex| [name(vertex)].into());
    vertices.chain(edges.iter().map(|&(a, b)| [name(a), name(b)].into())).collect()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
    })]

    #[test]
    fn what_is_written_reads_back((names, edges) in graphs(any_name())) {
        let names = Names::Listed(names);
        for format in GraphFormat::ALL {
            let (file, mut bytes) = (format!("g.{}", format.words()[0]), Vec::new());
            if let Err(error) = write_graph(&mut bytes, Path::new(&file), format, &names, &edges) {
                let excused = matches!(&error, WriteError::Name { name, .. } if name.is_empty() || name.contains('\\'));
                prop_assert!(excused, "{error}");
                continue;
            }
            let text = String::from_utf8_lossy(&bytes);
            let read = GraphFile::from_bytes(&file, &bytes, GraphOptions::default());
            let read = read.map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?;
            let kept = if format == GraphFormat::Graph6 { &Names::Numbered(names.count()) } else { &names };
            prop_assert_eq!(by_name(&read.names, &read.edges), by_name(kept, &edges), "{}", text);
            prop_assert_eq!((read.self_loops, read.repeated_edges), (0, 0));
        }
    }

    #[test]
    fn damage_gives_a_graph_or_a_message(
        (names, edges) in graphs(any_name()),
        format in select(&GraphFormat::ALL[..]),
        damage in vec((any::<Index>(), 0..4_usize, "[ -~\t\r\n\u{a0}é]{0,3}|[0-9]{9,21}"), 1..4),
        weights: bool,
    ) {
        let mut bytes = Vec::new();
        let _ = write_graph(&mut bytes, Path::new(""), format, &Names::Listed(names), &edges);
        for (at, length, text) in damage {
            let at = at.index(bytes.len() + 1);
            bytes.splice(at..bytes.len().min(at + length), text.bytes());
        }
        let options = GraphOptions { weights, ..GraphOptions::default() };
        match GraphFile::from_bytes(&format!("g.{}", format.words()[0]), &bytes, options) {
            Ok(read) => {
                prop_assert!(read.edges.is_sorted_by(|one, other| one < other));
                prop_assert!(read.edges.iter().all(|&(a, b)| a < b && (b as usize) < read.names.count()));
                prop_assert!(read.weights.is_none_or(|weights| weights.len() == read.edges.len()));
            }
            Err(error) => prop_assert!(matches!(error, ReadError::Invalid { .. }), "{error}"),
        }
    }

    #[test]
    fn an_edge_list_reads_the_same_however_it_was_saved(
        (names, edges) in graphs("[0-9]{1,3}|[A-Z]é[a-z]#?"),
        mark in select(&[",", ";", "\t", " ", "|", ", ", "   "][..]),
        end in select(&["\n", "\r\n", "\r", "\n\n"][..]),
        [title, margin, quotes, extra, utf16] in any::<[bool; 5]>(),
    ) {
        prop_assume!(!edges.is_empty());
        let row = |cells: [&str; 3]| {
            let cells = cells[..2 + usize::from(extra)].iter();
            let cells: Vec<_> = cells.map(|&cell| if quotes { format!("\"{cell}\"") } else { cell.into() }).collect();
            format!("{}{}{end}", if margin { mark } else { "" }, cells.join(mark))
        };
        let rows = edges.iter().map(|&(a, b)| row([&names[a as usize], &names[b as usize], "0.5"]));
        let top = if title { format!("Friends{end}") } else { String::new() };
        let text = format!("\u{feff}{top}{}{}", row(["FROM", "To", "w"]), rows.collect::<String>());
        let bytes = if utf16 { text.encode_utf16().flat_map(u16::to_le_bytes).collect() } else { text.clone().into_bytes() };
        let read = GraphFile::from_bytes("g", &bytes, GraphOptions::default());
        let read = read.map_err(|error| TestCaseError::fail(format!("{error}\n{text}")))?;
        let proper = |mut graph: BTreeSet<BTreeSet<String>>| { graph.retain(|ends| ends.len() == 2); graph };
        prop_assert_eq!(proper(by_name(&read.names, &read.edges)), proper(by_name(&Names::Listed(names), &edges)));
    }
}
