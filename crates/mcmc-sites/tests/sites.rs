//! Graphs, families and classes.

use mcmc_sites::{Graph, Sites, SitesError};

fn named(name: &str) -> Sites {
    Sites::named(name, 0).unwrap()
}

#[test]
fn every_family_has_its_size() {
    for (name, vertices, edges, max_degree) in [
        ("grid:3x4", 12, 17, 4),
        ("grid:2x3x4", 24, 46, 5),
        ("Torus:4X5", 20, 40, 4),
        ("torus:2x2", 4, 4, 2),
        ("torus:3x3x3", 27, 81, 6),
        ("king:8x8", 64, 210, 8),
        ("triangular:9x9", 81, 243, 6),
        ("path:1", 1, 0, 0),
        ("cycle:2", 2, 1, 1),
        ("cycle:5", 5, 5, 2),
        ("complete:6", 6, 15, 5),
        ("bipartite:20x25", 45, 500, 25),
        ("rook:4x3", 12, 30, 5),
        ("hypercube:0", 1, 0, 0),
        ("hypercube:4", 16, 32, 4),
        ("petersen", 10, 15, 3),
        ("torus:32768x32768", 1 << 30, 1 << 31, 4),
    ] {
        let sites = named(name);
        assert_eq!(
            (sites.vertices(), sites.edges(), sites.max_degree()),
            (vertices, edges, max_degree),
            "{name}"
        );
    }
}

#[test]
fn lattices_count_what_they_list_and_no_neighbours_share_a_class() {
    let planes = ["grid", "torus", "king", "triangular", "rook", "bipartite"].into_iter().flat_map(
        |family| (1..8).flat_map(move |a| (1..8).map(move |b| format!("{family}:{a}x{b}"))),
    );
    let cubes = (0..128).map(|i| {
        format!("{}:{}x{}x{}", ["grid", "torus"][i / 64], i / 16 % 4 + 1, i / 4 % 4 + 1, i % 4 + 1)
    });
    for name in planes.chain(cubes).chain(["petersen".into(), "regular:200,7".into()]) {
        let Ok(sites) = Sites::named(&name, 0) else {
            assert!(name.starts_with("triangular") && name.contains(['1', '2']));
            continue;
        };
        let graph = sites.graph().unwrap();
        assert_eq!(
            (sites.edges(), sites.max_degree()),
            (graph.edges().count(), graph.max_degree()),
            "{name}"
        );
        assert!(graph.edges().all(|(a, b)| sites.class_of(a) != sites.class_of(b)), "{name}");
        assert!((0..sites.vertices()).all(|site| sites.class_of(site) < sites.classes()));
    }
}

#[test]
fn a_bipartite_graph_gets_two_classes_in_any_numbering() {
    // Greedy in the order of the numbers would need three.
    assert_eq!(
        Sites::from(Graph::from_edges(5, [(0, 2), (2, 3), (3, 1)].into_iter()).unwrap()).classes(),
        2
    );
    assert_eq!(named("hypercube:7").classes(), 2);
}

#[test]
fn random_regular_graphs_are_regular_and_follow_their_seed() {
    for (n, degree) in
        (1..12).flat_map(|n| (0..n).map(move |d| (n, d))).chain([(200, 100), (200, 197)])
    {
        match Sites::named(&format!("regular:{n},{degree}"), 1) {
            Ok(sites) => assert!(
                (0..n).all(|vertex| sites.graph().unwrap().neighbors(vertex).len() == degree)
            ),
            Err(_) => assert_eq!(n * degree % 2, 1),
        }
    }
    let graph = |seed| Sites::named("regular:100,3", seed).unwrap().graph().unwrap().clone();
    assert!(graph(1) == graph(1) && graph(1) != graph(2));
}

#[test]
fn malformed_and_huge_names_are_refused() {
    for name in [
        "",
        "tours:4x4",
        "grid",
        "grid:4",
        "grid:4x",
        "grid:-1x4",
        "grid:2.5x4",
        "king:2x2x2",
        "petersen:3",
        "regular:5,5",
    ] {
        assert!(matches!(Sites::named(name, 0), Err(SitesError::Shape(_))), "{name}");
    }
    for name in ["grid:0x4", "complete:0", "rook:3x0", "bipartite:0x0"] {
        assert_eq!(Sites::named(name, 0).unwrap_err(), SitesError::Empty, "{name}");
    }
    for name in [
        "torus:9999999x9999999",
        "path:99999999999999999999999",
        "complete:100000",
        "hypercube:64",
        "regular:4000000000,4",
    ] {
        assert!(matches!(Sites::named(name, 0), Err(SitesError::TooLarge { .. })), "{name}");
    }
}

#[test]
fn repeated_edges_merge_and_loops_are_refused() {
    let graph = Graph::from_edges(3, [(0, 1), (1, 0), (0, 1)].into_iter()).unwrap();
    assert_eq!(
        (graph.neighbors(0), graph.neighbors(1), graph.neighbors(2)),
        (&[1][..], &[0][..], &[][..])
    );
    assert_eq!(Graph::from_edges(2, [(1, 1)].into_iter()), Err(SitesError::Loop(1)));
    assert!(matches!(
        Graph::from_edges(2, [(0, 2)].into_iter()),
        Err(SitesError::NoSuchVertex { .. })
    ));
}
