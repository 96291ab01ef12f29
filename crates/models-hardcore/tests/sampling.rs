//! Samples and estimates against enumeration and known values.
//!
//! Every test is seeded. Each comparison has a false alarm rate of 1e-6 or less unless it says otherwise.

use std::collections::HashMap;

use models_hardcore::mcmc_kernels::Target;
use models_hardcore::mcmc_kernels::run::Doubt;
use models_hardcore::mcmc_sites::{Field, Graph};
use models_hardcore::{Fugacity, HardCore, HardCoreError, Report, Scan, Settings, Sites, Update};
use petgraph::prelude::{StableUnGraph, UnGraphMap};
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

fn model(name: &str, lambda: f64) -> HardCore {
    HardCore::on(Sites::named(name, 0).unwrap(), Fugacity::new(lambda).unwrap())
}

fn run(model: &HardCore, update: Update, scan: Scan, settings: &Settings) -> Report {
    model.sampler(update, scan).unwrap().run(settings).unwrap().report
}

/// Every configuration with its probability.
fn law(model: &HardCore) -> Vec<(Vec<u32>, f64)> {
    let (field, states) = (Field::new(model).unwrap(), Field::states(model).unwrap());
    let z: f64 = states.iter().map(|state| field.log_weight(state).exp()).sum();
    states.iter().map(|state| (state.clone(), field.log_weight(state).exp() / z)).collect()
}

/// Pearson's test.
fn fits(counts: &HashMap<Vec<u32>, f64>, law: &[(Vec<u32>, f64)]) -> bool {
    let total: f64 = counts.values().sum();
    let count = |state| counts.get(state).copied().unwrap_or(0.0);
    let statistic: f64 =
        law.iter().map(|(state, p)| (count(state) - total * p).powi(2) / (total * p)).sum();
    law.iter().map(|(state, _)| count(state)).sum::<f64>() == total
        && ChiSquared::new(law.len() as f64 - 1.0).unwrap().sf(statistic) > 1e-6
}

fn tally(states: impl Iterator<Item = Vec<u32>>) -> HashMap<Vec<u32>, f64> {
    let mut counts = HashMap::new();
    states.take(60_000).for_each(|state| *counts.entry(state).or_default() += 1.0);
    counts
}

fn uneven(lambda: f64) -> HardCore {
    let mut model = model("grid:3x3", lambda);
    model.set_fugacity(4, Fugacity::new(3.3).unwrap()).unwrap();
    model.set_fugacity(5, Fugacity::new(0.4).unwrap()).unwrap();
    model.pin(0, true).unwrap();
    model.pin(8, false).unwrap();
    model
}

#[test]
fn chains_as_lanes_and_single_lanes_sample_the_enumerated_law() {
    type Make = fn(f64) -> HardCore;
    let makers: [Make; 5] = [
        |l| model("petersen", l),
        |l| model("cycle:6", l),
        |l| model("torus:3x3", l),
        |l| model("triangular:3x3", l),
        uneven,
    ];
    let methods = [
        (Update::Auto, Scan::Auto, 64, 1.0),
        (Update::Gibbs, Scan::Auto, 5, 2.5),
        (Update::Metropolis, Scan::Auto, 70, 1.0),
        (Update::Metropolis, Scan::Auto, 20, 0.6),
        (Update::Tempering, Scan::Auto, 24, 3.0),
        (Update::Gibbs, Scan::Random, 4, 1.5),
        (Update::Metropolis, Scan::Systematic, 1, 2.0),
    ];
    makers.par_iter().for_each(|make| {
        for (update, scan, chains, lambda) in methods {
            let (model, settings) =
                (make(lambda), Settings { chains: Some(chains), ..Settings::seeded(1) });
            let sampled = model.sampler(update, scan).unwrap().run(&settings).unwrap();
            assert_eq!(sampled.report.verdict, Ok(()));
            let counts = tally(sampled.into_states().unwrap().map(Result::unwrap));
            assert!(fits(&counts, &law(&model)), "{update:?} {scan:?} on {model:?}");
            assert!(!fits(&counts, &law(&make(1.2 * lambda))));
        }
    });
}

#[test]
fn sites_as_lanes_sample_the_enumerated_law() {
    // Lattices large enough to be packed have too many states to list. But given that a window's
    // border is empty, the window has the law of a small grid, wherever it lies.
    let cases = [
        ("torus:33x31", 2.5, Update::Auto),
        ("torus:32x30", 1.0, Update::Auto),
        ("grid:30x33", 1.0, Update::Metropolis),
    ];
    cases.par_iter().for_each(|&(name, lambda, update)| {
        let lattice = model(name, lambda);
        let columns: usize = name.rsplit('x').next().unwrap().parse().unwrap();
        let settings = Settings { chains: Some(2), sweeps: Some(500), ..Settings::seeded(1) };
        let states = lattice
            .sampler(update, Scan::Auto)
            .unwrap()
            .run(&settings)
            .unwrap()
            .into_states()
            .unwrap();
        let windows = states.step_by(3).flat_map(|state| {
            let state = state.unwrap();
            let corners = (0..9)
                .flat_map(|row| (0..9).map(move |column| (3 * row + 1) * columns + 3 * column + 1));
            let border = |at: usize| {
                [
                    at - columns,
                    at - columns + 1,
                    at - 1,
                    at + 2,
                    at + columns - 1,
                    at + columns + 2,
                    at + 2 * columns,
                    at + 2 * columns + 1,
                ]
            };
            let open = corners.filter(|&at| border(at).iter().all(|&site| state[site] == 0));
            open.map(|at| {
                [at, at + 1, at + columns, at + columns + 1].map(|site| state[site]).to_vec()
            })
            .collect::<Vec<_>>()
        });
        let counts = tally(windows);
        assert!(fits(&counts, &law(&model("grid:2x2", lambda))), "{name}");
        assert!(!fits(&counts, &law(&model("grid:2x2", 1.2 * lambda))));
    });
}

#[track_caller]
fn assert_density(report: &Report, exact: f64) {
    let density = report.estimate("density").unwrap();
    assert_eq!(report.verdict, Ok(()));
    assert!(
        (density.mean - exact).abs() < 5.0 * density.mcse.unwrap(),
        "{density:?} is not {exact}"
    );
}

#[test]
fn known_densities() {
    for (name, lambda, exact) in [
        ("torus:256x256", 1.0, 0.226_570_8),
        ("torus:129x131", 0.5, 0.171_847_04),
        ("triangular:99x99", 2.0, 0.189_851_698),
        ("triangular:100x101", 1.0, 0.162_432_921),
        // Ordered: this converges only because shifts carry the chains between the three phases.
        ("triangular:66x66", 50.0, 0.326_217_265),
        ("grid:8x8", 3.8, 23.126_448_186 / 64.0),
        ("cycle:100001", 1.0, (5.0 - 5.0_f64.sqrt()) / 10.0),
    ] {
        assert_density(
            &run(&model(name, lambda), Update::Auto, Scan::Auto, &Settings::seeded(1)),
            exact,
        );
    }
    let precise = Settings { ess: 20_000.0, ..Settings::seeded(1) };
    assert_density(
        &run(&model("torus:4x4", 1.0), Update::Metropolis, Scan::Auto, &precise),
        0.238_223_4,
    );
}

#[test]
fn intervals_cover_the_exact_density_under_the_stopping_rule() {
    // Of 400 honest 95% intervals, fewer than 357 or more than 397 cover with probability below 2e-6.
    // Error bars that ignored autocorrelation would cover about 300.
    for (name, lambda, chains) in [
        ("grid:4x4", 2.0, None),
        ("grid:4x4", 2.0, Some(4)),
        ("torus:4x4", 1.0, None),
        ("torus:64x64", 1.0, None),
    ] {
        let model = model(name, lambda);
        let exact = match Field::states(&model) {
            Ok(_) => law(&model)
                .iter()
                .map(|(state, p)| p * f64::from(state.iter().sum::<u32>()) / 16.0)
                .sum(),
            Err(_) => 0.226_570_8,
        };
        let covers = |&seed: &u64| {
            let report = run(
                &model,
                Update::Auto,
                Scan::Auto,
                &Settings { chains, ..Settings::seeded(seed) },
            );
            let density = report.estimate("density").unwrap();
            report.verdict.is_ok() && (density.mean - exact).abs() < 1.96 * density.mcse.unwrap()
        };
        let covered = (0..400).into_par_iter().filter(covers).count();
        assert!((357..=397).contains(&covered), "{name} with {chains:?} chains: {covered}");
    }
}

#[test]
fn two_phases_give_the_exact_density_or_no_answer() {
    for (left, right) in [(20, 25), (12, 14), (10, 22), (6, 7)] {
        let (a, b) = (2.0_f64.powi(left), 2.0_f64.powi(right));
        let exact = (a * f64::from(left) + b * f64::from(right))
            / 2.0
            / (a + b - 1.0)
            / f64::from(left + right);
        for chains in [1, 2, 4, 64] {
            let settings =
                Settings { chains: Some(chains), sweeps: Some(60_000), ..Settings::seeded(1) };
            let report = run(
                &model(&format!("bipartite:{left}x{right}"), 1.0),
                Update::Auto,
                Scan::Auto,
                &settings,
            );
            if report.verdict.is_ok() || (left, chains) == (6, 64) {
                assert_density(&report, exact);
            }
        }
    }
}

#[test]
fn the_default_turns_to_tempering_where_chains_stick() {
    let (a, b) = (7.0_f64.powi(20), 7.0_f64.powi(25));
    let two_sides = 6.0 / 7.0 * (20.0 * a + 25.0 * b) / (a + b - 1.0) / 45.0;
    for (name, exact) in [("bipartite:20x25", two_sides), ("grid:12x12", 58.824_150_745 / 144.0)] {
        let model = model(name, 6.0);
        let sampler = model.sampler(Update::Auto, Scan::Auto).unwrap();
        let sampled = sampler.run(&Settings::seeded(1)).unwrap();
        assert!(matches!(sampled.abandoned, Some(Doubt::Stuck(_))), "{name}");
        assert!(sampled.report.tempering.unwrap().round_trips >= 100);
        assert_density(&sampled.report, exact);
    }
}

#[test]
fn a_lattice_with_sites_as_lanes_is_tempered_too() {
    let settings = Settings { chains: Some(4), ..Settings::seeded(1) };
    let report = run(&model("torus:32x32", 1.0), Update::Tempering, Scan::Auto, &settings);
    assert_density(&report, 0.226_570_8);
}

#[test]
fn a_ladder_that_has_not_been_climbed_does_not_converge() {
    let settings = Settings { sweeps: Some(200), ess: 1.0, ..Settings::seeded(1) };
    let report = run(&model("torus:32x32", 20.0), Update::Tempering, Scan::Auto, &settings);
    assert!(matches!(report.verdict, Err(Doubt::FewRoundTrips { .. })), "{:?}", report.verdict);
}

#[test]
fn tempering_is_the_same_on_any_number_of_threads() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let settings = Settings { sweeps: Some(300), ..Settings::seeded(1) };
        pool.install(|| run(&model("grid:30x30", 6.0), Update::Tempering, Scan::Auto, &settings))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn an_ordered_torus_needs_its_shifts() {
    let (torus, settings) =
        (model("torus:64x64", 8.0), Settings { sweeps: Some(20_000), ..Settings::seeded(1) });
    let stuck = run(&torus, Update::Gibbs, Scan::Auto, &settings);
    assert!(stuck.estimate("density").unwrap().rhat.unwrap() < 1.01);
    assert!(
        matches!(stuck.verdict, Err(Doubt::Shortfall { quantity, .. }) if quantity == "imbalance")
    );
    let mut samples = torus.sample(&settings).unwrap();
    let imbalance = samples.report().estimate("imbalance").unwrap();
    assert!(imbalance.mean.abs() < 5.0 * imbalance.mcse.unwrap());
    let even = |set: &Vec<usize>| {
        2 * set.iter().filter(|&site| (site / 64 + site % 64) % 2 == 0).count() > set.len()
    };
    assert!((60..=140).contains(&samples.by_ref().take(200).filter(even).count()));
}

#[test]
fn marginals_match_enumeration() {
    for (model, chains) in
        [(uneven(1.5), 64), (model("torus:4x4", 3.0), 100), (model("bipartite:2x5", 1.0), 64)]
    {
        let law = law(&model);
        for (site, found) in
            model.occupation(&Settings { chains: Some(chains), ..Settings::seeded(1) }).unwrap()
        {
            let exact: f64 = law.iter().map(|(state, p)| p * f64::from(state[site])).sum();
            assert!(
                (found.probability - exact).abs() <= 6.0 * found.mcse.unwrap() + 1e-12,
                "{site}: {found:?}"
            );
            assert!(found.mcse.unwrap() < 0.02);
        }
    }
    // On a long path, an end is occupied with probability 1/φ², and its neighbour with 1/φ³.
    let path = model("path:5000", 1.0)
        .occupation(&Settings { sweeps: Some(20_000), ..Settings::seeded(1) })
        .unwrap();
    for (site, exact) in [(0, 0.381_966), (1, 0.236_068), (4998, 0.236_068), (4999, 0.381_966)] {
        assert!((path[site].1.probability - exact).abs() < 0.02);
    }
}

#[test]
fn a_small_stuck_part_shows_in_the_marginals() {
    let stuck = (0..20).flat_map(|a| (20..40).map(move |b| (a, b)));
    let model = HardCore::on(Graph::from_edges(200_000, stuck).unwrap().into(), Fugacity::UNIFORM);
    let doubt = model.occupation(&Settings { chains: Some(8), ..Settings::seeded(1) }).unwrap_err();
    assert!(matches!(doubt, HardCoreError::NotConverged(Doubt::Sampler(_))), "{doubt}");
}

#[test]
fn results_are_keyed_by_the_users_node_ids() {
    let graph = UnGraphMap::<&str, ()>::from_edges([("c", "a"), ("a", "b")]);
    let mut model = HardCore::new(&graph, Fugacity::UNIFORM).unwrap();
    model.pin("a", true).unwrap();
    assert!(model.sample(&Settings::seeded(1)).unwrap().take(100).all(|set| set == ["a"]));

    let mut graph = StableUnGraph::<(), ()>::from_edges([(0, 1), (1, 2), (2, 3)]);
    graph.remove_node(1.into());
    let found =
        HardCore::new(&graph, Fugacity::UNIFORM).unwrap().occupation(&Settings::seeded(1)).unwrap();
    assert_eq!(found.iter().map(|(node, _)| node.index()).collect::<Vec<_>>(), [0, 2, 3]);
    assert!(
        (found[0].1.probability - 0.5).abs() < 0.04
            && (found[2].1.probability - 1.0 / 3.0).abs() < 0.04
    );
}

#[test]
fn a_dense_graph_runs_unpacked_and_has_its_exact_density() {
    // The states of a clique are the empty set and each vertex.
    let model =
        HardCore::on(Sites::named("complete:150", 0).unwrap(), Fugacity::new(0.01).unwrap());
    let samples = model.sample(&Settings::seeded(1)).unwrap();
    let density = samples.report().estimate("density").unwrap();
    assert_eq!(samples.report().chains, 4);
    assert!((density.mean - 0.01 / 2.5).abs() < 5.0 * density.mcse.unwrap());
}

#[test]
fn seeded_output_is_pinned() {
    let sum = |name, lambda, update, scan| {
        let (model, settings) =
            (model(name, lambda), Settings { sweeps: Some(10), ..Settings::seeded(1) });
        let state = model
            .sampler(update, scan)
            .unwrap()
            .run(&settings)
            .unwrap()
            .into_states()
            .unwrap()
            .next();
        state
            .unwrap()
            .unwrap()
            .iter()
            .enumerate()
            .map(|(site, &value)| site * value as usize)
            .sum::<usize>()
    };
    let sums = [
        sum("torus:64x64", 1.0, Update::Auto, Scan::Auto),
        sum("grid:65x70", 2.5, Update::Metropolis, Scan::Auto),
        sum("regular:500,3", 2.5, Update::Gibbs, Scan::Auto),
        sum("regular:500,3", 1.0, Update::Metropolis, Scan::Random),
    ];
    assert_eq!(sums, [1_866_297, 3_314_027, 37_980, 28_765]);
}

#[test]
fn a_rare_sticky_state_widens_the_error_bar() {
    // The first vertex blocks all others, and holds on for about 1000 sweeps. Z = 1 + 6λ + 2λ².
    let edges = [
        (0, 1),
        (0, 2),
        (0, 3),
        (0, 4),
        (0, 5),
        (1, 3),
        (1, 4),
        (2, 3),
        (2, 4),
        (2, 5),
        (3, 4),
        (3, 5),
        (4, 5),
    ];
    let model = HardCore::on(
        Graph::from_edges(6, edges.into_iter()).unwrap().into(),
        Fugacity::new(1000.0).unwrap(),
    );
    assert_density(
        &run(&model, Update::Auto, Scan::Auto, &Settings::seeded(562)),
        4_006_000.0 / 2_006_001.0 / 6.0,
    );
}
