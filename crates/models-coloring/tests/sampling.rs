//! Samples and estimates against enumeration.
//!
//! Every test is seeded, and each comparison has a false alarm rate of 1e-6 or less.

use std::collections::HashMap;

use models_coloring::mcmc_kernels::Target;
use models_coloring::mcmc_kernels::run::Doubt;
use models_coloring::mcmc_sites::{Field, Graph};
use models_coloring::{Coloring, Method, Report, Scan, Settings, Sites, Update, Weight};
use petgraph::prelude::UnGraphMap;
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

fn model(name: &str, colors: usize, weight: Weight) -> Coloring {
    Coloring::on(Sites::named(name, 0).unwrap(), colors).unwrap().weighted(weight)
}

fn draw(model: &Coloring, update: Update, scan: Scan, chains: usize) -> Vec<Vec<u32>> {
    let sampled = model
        .sampler(update, scan)
        .unwrap()
        .0
        .run(&Settings { chains: Some(chains), ..Settings::seeded(1) })
        .unwrap();
    assert_eq!(sampled.report.verdict, Ok(()));
    sampled.into_states().unwrap().take(40_000).map(Result::unwrap).collect()
}

/// Pearson's test of samples against a model's law.
fn fits(samples: &[Vec<u32>], model: &Coloring) -> bool {
    let (field, states) = (Field::new(model).unwrap(), Field::states(model).unwrap());
    let mut counts: HashMap<_, f64> = states.iter().map(|state| (state, 0.0)).collect();
    samples.iter().for_each(|sample| *counts.get_mut(sample).expect("a proper colouring") += 1.0);
    let scale = samples.len() as f64
        / states.iter().map(|state| field.log_weight(state).exp()).sum::<f64>();
    let term = |state| (counts[state], scale * field.log_weight(state).exp());
    let statistic = states
        .iter()
        .map(term)
        .map(|(count, expected)| (count - expected).powi(2) / expected)
        .sum();
    ChiSquared::new(states.len() as f64 - 1.0).unwrap().sf(statistic) > 1e-6
}

#[test]
fn every_kernel_samples_its_law_and_not_the_other() {
    let kernels = [
        (Method::Metropolis, Scan::Auto, 64),
        (Method::Metropolis, Scan::Auto, 3),
        (Method::Metropolis, Scan::Random, 4),
        (Method::Gibbs, Scan::Auto, 4),
        (Method::Kempe, Scan::Auto, 4),
        (Method::Tempering, Scan::Auto, 20),
    ];
    let plain = |weight| model("cycle:5", 4, weight);
    // With few chains, the first class often has all three colours, and vouches for them.
    let bushy = |weight| model("path:7", 3, weight);
    let pinned = |weight| {
        let mut model = model("path:4", 5, weight);
        model.pin(1, 4).unwrap();
        model
    };
    let listed = |weight| {
        let mut model = pinned(weight);
        model.restrict(3, [0, 2, 4]).unwrap();
        model
    };
    let makers: [&(dyn Fn(Weight) -> Coloring + Sync); 4] = [&plain, &bushy, &pinned, &listed];
    makers.par_iter().for_each(|make| {
        for (method, scan, chains) in kernels {
            for [weight, other] in
                [[Weight::Uniform, Weight::InverseColors], [Weight::InverseColors, Weight::Uniform]]
            {
                let samples = draw(&make(weight), Update::Only(method), scan, chains);
                assert!(
                    fits(&samples, &make(weight)),
                    "{method:?} {scan:?} {chains} {:?}",
                    make(weight)
                );
                assert!(
                    !fits(&samples, &make(other)),
                    "{method:?} {scan:?} {chains} {:?}",
                    make(weight)
                );
            }
        }
    });
}

#[test]
fn the_default_is_uniform_where_single_site_moves_are_frozen() {
    for (name, colors) in [("complete:4", 4), ("complete:3", 3), ("grid:3x4", 2), ("petersen", 3)] {
        let model = model(name, colors, Weight::Uniform);
        assert!(fits(&draw(&model, Update::Auto, Scan::Auto, 4), &model), "{name}");
    }
}

#[test]
fn tempering_is_uniform_on_latin_squares_and_where_kempe_moves_are_reducible() {
    let edges = [(0, 1), (1, 2), (2, 0), (3, 4), (4, 5), (5, 3), (0, 3), (1, 4), (2, 5)];
    let prism = Coloring::on(Graph::from_edges(6, edges.into_iter()).unwrap().into(), 3).unwrap();
    assert!(fits(&draw(&prism, Update::Auto, Scan::Auto, 64), &prism));
    let squares = model("rook:4x4", 4, Weight::Uniform);
    for update in [Update::Auto, Update::Only(Method::Tempering)] {
        assert!(fits(&draw(&squares, update, Scan::Auto, 64), &squares));
    }
}

fn run(model: &Coloring, update: Update, settings: &Settings) -> Report {
    model.sampler(update, Scan::Auto).unwrap().0.run(settings).unwrap().report
}

/// The mean number of colours used on a path, from the law of that number vertex by vertex.
fn colors_used_on_a_path(vertices: usize, colors: usize, weight: Weight) -> f64 {
    let mut law = vec![0.0; colors + 1];
    law[1] = 1.0;
    for _ in 1..vertices {
        let fresh = |used: usize| (colors - used) as f64 / (colors - 1) as f64;
        law = (0..=colors)
            .map(|used| {
                if used == 0 {
                    0.0
                } else {
                    law[used] * (1.0 - fresh(used)) + law[used - 1] * fresh(used - 1)
                }
            })
            .collect();
    }
    let moment =
        |power: i32| (1..=colors).map(|used| law[used] * (used as f64).powi(power)).sum::<f64>();
    if weight == Weight::Uniform { moment(1) } else { 1.0 / moment(-1) }
}

#[test]
fn many_colors_and_long_paths_have_the_exact_mean() {
    // The last is packed with its sites as lanes.
    let cases = [(12, 8, 64), (40, 70, 64), (30, 300, 64), (6, 5000, 64), (1100, 260, 4)];
    cases.par_iter().for_each(|&(vertices, colors, chains)| {
        for (weight, method) in [Weight::Uniform, Weight::InverseColors]
            .into_iter()
            .flat_map(|w| [(w, Method::Metropolis), (w, Method::Gibbs)])
        {
            let settings = Settings {
                chains: Some(chains),
                ess: if vertices == 12 { 1e5 } else { 2000.0 },
                ..Settings::seeded(1)
            };
            let report = run(
                &model(&format!("path:{vertices}"), colors, weight),
                Update::Only(method),
                &settings,
            );
            let (used, exact) = (
                report.estimate("colors_used").unwrap(),
                colors_used_on_a_path(vertices, colors, weight),
            );
            assert_eq!(report.verdict, Ok(()));
            assert!(
                (used.mean - exact).abs() < 5.5 * used.mcse.unwrap(),
                "{vertices} {colors} {weight:?} {method:?}: {used:?} is not {exact}"
            );
            let other = colors_used_on_a_path(vertices, colors, Weight::Uniform);
            assert!(
                vertices != 12
                    || weight == Weight::Uniform
                    || (used.mean - other).abs() > 5.5 * used.mcse.unwrap()
            );
        }
    });
}

#[test]
fn a_stuck_hub_is_seen_although_the_chain_is_irreducible() {
    let (star, settings) = (
        model("bipartite:1x300", 4, Weight::Uniform),
        Settings { sweeps: Some(20_000), ..Settings::seeded(1) },
    );
    let stuck = run(&star, Update::Only(Method::Metropolis), &settings);
    assert!(matches!(stuck.verdict, Err(Doubt::Shortfall { .. })));
    assert_eq!(stuck.estimate("colors_used").unwrap().sd, 0.0);
    assert_eq!(run(&star, Update::Auto, &settings).verdict, Ok(()));
}

#[test]
fn results_are_keyed_by_the_users_node_ids() {
    let graph = UnGraphMap::<&str, ()>::from_edges([("c", "a"), ("a", "b")]);
    let mut model = Coloring::new(&graph, 4).unwrap();
    model.pin("a", 2).unwrap();
    model.restrict("b", [1, 2, 3]).unwrap();
    let found = model.marginals(&Settings::seeded(1)).unwrap();
    for ((node, found), (name, exact)) in found.iter().zip([
        ("c", [1.0, 1.0, 0.0, 1.0]),
        ("a", [0.0, 0.0, 3.0, 0.0]),
        ("b", [0.0, 1.5, 0.0, 1.5]),
    ]) {
        assert!(
            *node == name
                && found
                    .iter()
                    .zip(exact)
                    .all(|(found, thirds)| (found.probability - thirds / 3.0).abs() < 0.08)
        );
    }
    model.pin("c", 0).unwrap();
    model.restrict("b", [1, 2]).unwrap();
    assert_eq!(
        model.sample(&Settings::seeded(1)).unwrap().next().unwrap(),
        [("c", 0), ("a", 2), ("b", 1)]
    );
}

#[test]
fn a_chain_without_a_guarantee_never_converges() {
    let torus = model("torus:7x7", 3, Weight::Uniform);
    let verdict = run(&torus, Update::Only(Method::Kempe), &Settings::seeded(1)).verdict;
    assert!(matches!(verdict, Err(Doubt::Unproven(_))), "{verdict:?}");
    assert!(torus.sample(&Settings::seeded(1)).unwrap().report().tempering.is_some());
}

#[test]
fn seeded_output_is_pinned() {
    let sum = |(name, method)| {
        let (model, settings) = (
            model(name, 7, Weight::InverseColors),
            Settings { sweeps: Some(10), ..Settings::seeded(1) },
        );
        let state = model
            .sampler(Update::Only(method), Scan::Auto)
            .unwrap()
            .0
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
            .map(|(site, &color)| site * color as usize)
            .sum::<usize>()
    };
    let runs = [
        ("torus:64x64", Method::Metropolis),
        ("petersen", Method::Metropolis),
        ("petersen", Method::Gibbs),
        ("petersen", Method::Kempe),
    ];
    assert_eq!(runs.map(sum), [24_943_994, 190, 118, 138]);
}
