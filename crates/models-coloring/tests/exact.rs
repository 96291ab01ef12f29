//! Kernels, guarantees and the search for a start, checked without sampling.

use models_coloring::mcmc_kernels::{
    Audit, SiteGibbs, SiteHastings, StateGraph, Weights, hastings_matrix,
};
use models_coloring::mcmc_sites::{Field, Graph, audit_kernel};
use models_coloring::{
    Answer, Coloring, ColoringError, Method, Proof, Scan, Sites, Update, Weight,
};
use rayon::prelude::*;

const METHODS: [Method; 3] = [Method::Gibbs, Method::Metropolis, Method::Kempe];
const SCANS: [Scan; 3] = [Scan::Auto, Scan::Random, Scan::Systematic];
const WEIGHTS: [Weight; 2] = [Weight::Uniform, Weight::InverseColors];
const PRISM: [(usize, usize); 9] =
    [(0, 1), (1, 2), (0, 2), (3, 4), (4, 5), (3, 5), (0, 3), (1, 4), (2, 5)];

fn model(name: &str, colors: usize) -> Coloring {
    Coloring::on(Sites::named(name, 0).unwrap(), colors).unwrap()
}

fn edges(vertices: usize, edges: &[(usize, usize)], colors: usize) -> Coloring {
    Coloring::on(Graph::from_edges(vertices, edges.iter().copied()).unwrap().into(), colors)
        .unwrap()
}

/// Every graph on so many vertices.
fn all_graphs(vertices: usize) -> Vec<Vec<(usize, usize)>> {
    let pairs: Vec<(usize, usize)> =
        (0..vertices).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    let graph = |chosen: usize| {
        pairs
            .iter()
            .enumerate()
            .filter(|(bit, _)| chosen >> bit & 1 == 1)
            .map(|(_, &pair)| pair)
            .collect()
    };
    (0..1 << pairs.len()).map(graph).collect()
}

fn audit(model: &Coloring, method: Method, scan: Scan) -> Audit {
    model.audit(Update::Only(method), scan).unwrap().0
}

fn mean_colors_used(model: &Coloring) -> f64 {
    let (states, audit) =
        (Field::states(model).unwrap(), audit(model, Method::Gibbs, Scan::Random));
    let used =
        |state: &Vec<u32>| state.iter().collect::<std::collections::HashSet<_>>().len() as f64;
    states
        .iter()
        .zip(audit.matrix().stationary().unwrap().probabilities())
        .map(|(state, p)| p * used(state))
        .sum()
}

#[test]
fn the_five_cycle_has_its_known_values() {
    let weighted = model("cycle:5", 4).weighted(Weight::InverseColors);
    for (method, gap) in [(Method::Gibbs, 0.089_426_621), (Method::Metropolis, 0.063_037_739)] {
        let audit = audit(&weighted, method, Scan::Random);
        assert!((audit.matrix().spectral_gap().unwrap() - gap).abs() < 1e-9);
        assert!(audit.matrix().states() == 240 && (audit.ln_z().exp() - 70.0).abs() < 1e-11);
    }
    assert!((mean_colors_used(&weighted) - 24.0 / 7.0).abs() < 1e-12);
    assert!((mean_colors_used(&model("cycle:5", 4)) - 3.5).abs() < 1e-12);
}

#[test]
fn the_weighted_law_is_not_the_uniform_one() {
    for (weight, z, two_colors) in [(Weight::InverseColors, 5.0, 0.6), (Weight::Uniform, 12.0, 0.5)]
    {
        let path = model("path:3", 3).weighted(weight);
        assert!((audit(&path, Method::Kempe, Scan::Auto).ln_z().exp() - z).abs() < 1e-13);
        assert!((3.0 - mean_colors_used(&path) - two_colors).abs() < 1e-13);
    }
}

#[test]
fn the_triangle_is_frozen_then_periodic_then_ergodic() {
    assert_eq!(audit(&model("complete:3", 3), Method::Gibbs, Scan::Random).classes().len(), 6);
    assert!(model("complete:3", 3).audit(Update::Auto, Scan::Auto).unwrap().0.is_ergodic());
    for (colors, count, period) in [(4, 24, 2), (5, 60, 1)] {
        let triangle = model("complete:3", colors);
        let states = Field::states(&triangle).unwrap();
        let adjacent = |&(a, b): &(usize, usize)| {
            states[a].iter().zip(&states[b]).filter(|(x, y)| x != y).count() == 1
        };
        let moves = StateGraph::new(
            count,
            (0..count).flat_map(|a| (0..a).map(move |b| (a, b))).filter(adjacent),
        )
        .unwrap();
        let walk =
            hastings_matrix(&Weights::new(vec![1.0; count]).unwrap(), &moves.metropolis_proposal())
                .unwrap();
        assert_eq!(walk.classes()[0].period, period);
        assert!(METHODS.iter().all(|&method| audit(&triangle, method, Scan::Random).is_ergodic()));
    }
}

#[test]
fn the_tuned_site_kernels_are_the_generic_ones() {
    let same = |a: Audit, b: Audit| {
        (a.matrix().to_array() - b.matrix().to_array()).iter().all(|error| error.abs() < 1e-14)
    };
    // The lists reach across several words of colours.
    let mut wide = model("path:3", 300);
    for (vertex, list) in
        [(0, vec![0, 63, 64, 299]), (1, vec![1, 63, 64, 128, 256, 299]), (2, vec![0, 64, 256])]
    {
        wide.restrict(vertex, list).unwrap();
    }
    let mut hub = model("path:3", 65);
    hub.pin(0, 64).unwrap();
    hub.restrict(2, [3, 64]).unwrap();
    for (model, weight) in [model("cycle:5", 4), model("path:1", 64), wide, hub]
        .iter()
        .flat_map(|model| WEIGHTS.map(|weight| (model, weight)))
    {
        let model = model.clone().weighted(weight);
        let gibbs =
            audit_kernel(&model, || Field::new(&model).map(SiteGibbs), Scan::Systematic).unwrap();
        assert!(same(audit(&model, Method::Gibbs, Scan::Systematic), gibbs));
        let metropolis =
            audit_kernel(&model, || Field::new(&model).map(SiteHastings::metropolis), Scan::Random)
                .unwrap();
        assert!(same(audit(&model, Method::Metropolis, Scan::Random), metropolis));
    }
}

/// Checks invariance, and that whatever is claimed of irreducibility and period is true.
fn check_every_kernel(model: &Coloring) {
    for (weight, method, scan) in WEIGHTS
        .into_iter()
        .flat_map(|w| METHODS.into_iter().flat_map(move |m| SCANS.map(|s| (w, m, s))))
    {
        let model = model.clone().weighted(weight);
        let (audit, known) =
            (audit(&model, method, scan), model.ergodicity(Update::Only(method), scan).unwrap());
        assert!(
            audit.is_invariant() && (scan != Scan::Random || audit.is_reversible()),
            "{method:?} {scan:?} {model:?}"
        );
        let aperiodic = audit.classes().iter().all(|class| class.period == 1);
        for (answer, truth) in
            [(&known.irreducible, audit.is_irreducible()), (&known.aperiodic, aperiodic)]
        {
            match answer {
                Answer::Guaranteed(_) => assert!(truth, "{known:?} {scan:?} {model:?}"),
                Answer::Disproved(_) => assert!(!truth, "{known:?} {scan:?} {model:?}"),
                Answer::Unknown(_) => {
                    assert!(method == Method::Metropolis, "{known:?} {scan:?} {model:?}")
                }
            }
        }
    }
}

#[test]
fn every_kernel_keeps_both_laws_and_its_answers_hold_on_every_small_graph() {
    let graphs: Vec<_> = (1..=4)
        .flat_map(|vertices| all_graphs(vertices).into_iter().map(move |graph| (vertices, graph)))
        .collect();
    graphs.par_iter().for_each(|(vertices, graph)| {
        for colors in 1..=if graph.len() > 3 { 4 } else { 3 } {
            let mut models = vec![edges(*vertices, graph, colors); 3];
            models[1].pin(0, 0).unwrap();
            (0..*vertices).for_each(|vertex| {
                models[2]
                    .restrict(vertex, [vertex, vertex + 1].map(|color| (color % colors) as u32))
                    .unwrap()
            });
            models.iter().filter(|model| model.find().is_ok()).for_each(check_every_kernel);
        }
    });
    // A leaf of this broom tosses several coins at once before it searches the hub.
    let broom = edges(10, &(2..10).map(|leaf| (0, leaf)).chain([(1, 2)]).collect::<Vec<_>>(), 2);
    let cubic = [model("petersen", 3), model("regular:8,3", 3), edges(6, &PRISM, 3)];
    [model("grid:3x3", 2), model("cycle:6", 3), model("bipartite:1x7", 3), broom]
        .into_iter()
        .chain(cubic)
        .collect::<Vec<_>>()
        .par_iter()
        .for_each(check_every_kernel);
}

#[test]
fn answers_name_their_condition_and_auto_takes_a_guaranteed_kernel() {
    let auto = |model: &Coloring| model.ergodicity(Update::Auto, Scan::Auto).unwrap();
    for (model, method, status, words) in [
        (model("torus:30000x30000", 6), Method::Metropolis, "guaranteed", "maximum degree + 2"),
        (model("grid:50x50", 4), Method::Metropolis, "guaranteed", "degeneracy + 2"),
        (model("bipartite:1x500", 3), Method::Kempe, "guaranteed", "bipartite"),
        (model("complete:4", 4), Method::Kempe, "guaranteed", "maximum degree + 1"),
        (model("king:20x20", 5), Method::Kempe, "guaranteed", "degeneracy + 1"),
        (model("regular:1000,3", 3), Method::Kempe, "guaranteed", "q = maximum degree"),
        (model("regular:12,4", 3), Method::Kempe, "guaranteed", "all 24"),
        (edges(6, &PRISM, 3), Method::Tempering, "guaranteed", "share a colour"),
        (model("torus:21x21", 3), Method::Tempering, "guaranteed", "share a colour"),
        (model("torus:129x129", 3), Method::Kempe, "unknown", "not bipartite"),
    ] {
        let known = auto(&model);
        assert!(
            known.method == method
                && known.irreducible.status() == status
                && known.irreducible.reason().contains(words),
            "{known:?}"
        );
    }
    let kempe = edges(6, &PRISM, 3).ergodicity(Update::Only(Method::Kempe), Scan::Auto).unwrap();
    assert!(matches!(kempe.irreducible, Answer::Disproved(reason) if reason.contains("only 6")));
    // Pinning both ends of a path to use up the middle's spare colour voids the guarantee.
    let mut pinned = model("cycle:6", 3);
    assert!(auto(&pinned).is_guaranteed());
    [(0, 0), (3, 0)].into_iter().for_each(|(vertex, color)| pinned.pin(vertex, color).unwrap());
    assert!(!auto(&pinned).irreducible.reason().contains("q ≥"));
    let frozen =
        model("king:40x40", 4).sampler(Update::Only(Method::Gibbs), Scan::Auto).err().unwrap();
    assert!(matches!(frozen, ColoringError::NotErgodic(_)));
}

#[track_caller]
fn assert_found(model: &Coloring) {
    use models_coloring::mcmc_kernels::Target;
    use models_coloring::mcmc_sites::{Law, Model};
    model.find().unwrap();
    for start in model.starts() {
        let state = (0..model.sites().vertices())
            .map(|site| start.value(model.sites(), site))
            .collect::<Vec<_>>();
        assert!(state.iter().all(|&color| (color as usize) < model.values()));
        assert_eq!(Field::new(model).unwrap().log_weight(&state), 0.0);
    }
}

#[test]
fn a_start_is_found_exactly_when_one_exists() {
    for graph in all_graphs(5) {
        for colors in 1..=4 {
            let mut listed = edges(5, &graph, colors + 1);
            (0..5).for_each(|vertex| {
                listed
                    .restrict(
                        vertex,
                        [vertex, vertex * vertex + 1].map(|color| (color % (colors + 1)) as u32),
                    )
                    .unwrap()
            });
            for model in [edges(5, &graph, colors), listed] {
                match Field::first_states(&model, 1).unwrap().len() {
                    0 => assert!(matches!(model.find(), Err(ColoringError::NoneExists(_)))),
                    _ => assert_found(&model),
                }
            }
        }
    }
    // Greedy in the order of these numbers fails.
    assert_found(&edges(4, &[(0, 2), (2, 3), (3, 1)], 2));
}

#[test]
fn tight_instances_are_solved() {
    for (name, colors) in [
        ("torus:101x99", 3),
        ("rook:9x9", 9),
        ("regular:2000,4", 3),
        ("regular:300,8", 4),
        ("complete:300", 300),
        ("triangular:31x32", 4),
    ] {
        assert_found(&model(name, colors));
    }
}

#[test]
fn none_exists_needs_a_proof() {
    for (name, colors, proof) in [
        ("complete:200", 199, Proof::Clique(200)),
        ("king:50x50", 3, Proof::Clique(4)),
        ("cycle:100001", 2, Proof::Exhausted),
    ] {
        assert_eq!(model(name, colors).find(), Err(ColoringError::NoneExists(proof)), "{name}");
    }
    assert_eq!(model("regular:400,30", 6).find(), Err(ColoringError::NoneFound));
    assert!(matches!(
        model("petersen", 2).audit(Update::Auto, Scan::Auto),
        Err(ColoringError::NoneExists(_))
    ));
}

#[test]
fn impossible_settings_are_typed_errors() {
    assert_eq!(
        Coloring::on(Sites::named("petersen", 0).unwrap(), 0).unwrap_err(),
        ColoringError::Colors(0)
    );
    assert_eq!(
        model("petersen", 3).pin(0, 3),
        Err(ColoringError::NoSuchColor { color: 3, colors: 3 })
    );
    assert_eq!(model("petersen", 3).restrict(1, []), Err(ColoringError::EmptyList("1".into())));
}
