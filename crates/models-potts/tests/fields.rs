//! Every kernel against the law exactly, and estimates against enumeration and Onsager.
//!
//! The statistical tests are seeded, and each comparison has a false alarm rate of 1e-6 or less.

use std::collections::HashMap;

use models_potts::mcmc_kernels::{SiteHastings, Target};
use models_potts::mcmc_sites::{
    Counting, Field, Graph, Law, Model, audit_gibbs, audit_kernel, count,
};
use models_potts::{Kind, Method, Potts, PottsError, Report, Scan, Settings, Sites, Update};
use rayon::prelude::*;
use statrs::distribution::{ChiSquared, ContinuousCDF};

const METHODS: [Method; 3] = [Method::Gibbs, Method::Metropolis, Method::SwendsenWang];

fn model(name: &str, kind: Kind, beta: f64) -> Potts {
    Potts::on(Sites::named(name, 0).unwrap(), kind, beta).unwrap()
}

/// A triangle with a tail, in every variety of couplings, fields and pins.
fn varieties(kind: Kind, beta: f64) -> Vec<Potts> {
    let edges = [(0, 1), (1, 2), (0, 2), (2, 3)];
    let plain =
        Potts::on(Graph::from_edges(4, edges.into_iter()).unwrap().into(), kind, beta).unwrap();
    let field = &[0.3, -0.4, 0.1][..plain.values()];
    let with = |base: &Potts, change: &dyn Fn(&mut Potts) -> Result<(), PottsError>| {
        let mut model = base.clone();
        change(&mut model).map(|()| model).unwrap()
    };
    let signed = with(&plain, &|model| model.set_coupling(1, 0, -1.0));
    let repelling = with(&plain, &|model| {
        edges.into_iter().try_for_each(|(a, b)| model.set_coupling(a, b, -0.7))
    });
    let real = with(&plain, &|model| model.set_coupling(2, 3, 0.35));
    let fielded = [&plain, &signed].map(|base| with(base, &|model| model.set_uniform_field(field)));
    let local = with(&real, &|model| model.set_field(1, field).and_then(|()| model.pin(3, 1)));
    let pinned = with(&signed, &|model| model.pin(0, 1));
    [plain, signed, repelling, real, local, pinned].into_iter().chain(fielded).collect()
}

#[test]
fn every_kernel_is_ergodic_wherever_it_is_allowed() {
    let cycling = ["grid:2x2", "cycle:6", "path:1"]
        .into_iter()
        .flat_map(|name| [0.0, 0.01, 0.6].map(|beta| model(name, Kind::Ising, beta)));
    let kinds = [Kind::Ising, Kind::Potts(2), Kind::Potts(3)]
        .into_iter()
        .flat_map(|kind| [0.0, 0.8, -0.5].map(|beta| varieties(kind, beta)));
    let models: Vec<Potts> = cycling
        .chain(kinds.flatten())
        .chain([model("bipartite:1x7", Kind::Ising, 0.2), model("cycle:3", Kind::Potts(5), 1.0)])
        .collect();
    models.par_iter().for_each(|model| {
        for (method, scan) in METHODS.into_iter().flat_map(|method| {
            [Scan::Auto, Scan::Random, Scan::Systematic].map(|scan| (method, scan))
        }) {
            match model.sampler(Update::Only(method), scan) {
                Ok(_) => assert!(
                    model.audit(Update::Only(method), scan).unwrap().0.is_ergodic(),
                    "{method:?} {scan:?} {model:?}"
                ),
                Err(_) => assert!(
                    method == Method::SwendsenWang
                        || method == Method::Metropolis && scan != Scan::Auto
                ),
            }
        }
    });
    let ring = model("cycle:6", Kind::Ising, 0.6);
    assert!(
        !ring.audit(Update::Only(Method::Metropolis), Scan::Systematic).unwrap().0.is_irreducible()
    );
}

#[test]
fn the_tuned_kernels_are_the_generic_ones() {
    for model in [Kind::Ising, Kind::Potts(3)].into_iter().flat_map(|kind| varieties(kind, 0.8)) {
        let tuned =
            |method, scan| model.audit(Update::Only(method), scan).unwrap().0.matrix().to_array();
        let gibbs = audit_gibbs(&model, Scan::Auto).unwrap();
        let metropolis =
            audit_kernel(&model, || Field::new(&model).map(SiteHastings::metropolis), Scan::Random)
                .unwrap();
        for errors in [
            tuned(Method::Gibbs, Scan::Auto) - gibbs.matrix().to_array(),
            tuned(Method::Metropolis, Scan::Random) - metropolis.matrix().to_array(),
        ] {
            assert!(errors.iter().all(|error| error.abs() < 1e-14), "{model:?}");
        }
    }
}

#[test]
fn the_kernels_for_many_values_keep_the_law() {
    let mut path = model("path:3", Kind::Potts(9), 0.8);
    path.set_coupling(0, 1, -0.3).unwrap();
    let tuned = path.audit(Update::Only(Method::Gibbs), Scan::Random).unwrap().0;
    let errors =
        tuned.matrix().to_array() - audit_gibbs(&path, Scan::Random).unwrap().matrix().to_array();
    assert!(errors.iter().all(|error| error.abs() < 1e-14));
    for model in [model("path:2", Kind::Potts(6), 1.5), model("cycle:3", Kind::Potts(3), 0.7)] {
        assert!(model.audit(Update::Only(Method::Hybrid), Scan::Auto).unwrap().0.is_ergodic());
    }
}

#[test]
fn many_values_are_measured_as_their_states_say() {
    for (name, method, chains) in [
        ("grid:20x31", Method::Metropolis, 1),
        ("petersen", Method::Metropolis, 64),
        ("petersen", Method::Hybrid, 1),
    ] {
        let model = model(name, Kind::Potts(130), 2.0);
        let settings = Settings { chains: Some(chains), sweeps: Some(8), ..Settings::seeded(1) };
        let run =
            model.sampler(Update::Only(method), Scan::Auto).unwrap().0.run(&settings).unwrap();
        let (state, mut counts) = (run.state().unwrap(), [[0.0_f64; 3]; 130]);
        for (site, &value) in state.iter().enumerate() {
            counts[value as usize][model.sites().class_of(site).min(2)] += 1.0;
        }
        let most = |figure: fn(&[f64; 3]) -> f64| {
            counts.iter().map(figure).fold(0.0, f64::max) / state.len() as f64
        };
        let order = (130.0 * most(|counts| counts.iter().sum()) - 1.0) / 129.0;
        assert!((run.kept[[0, 7, 1]] - order).abs() < 1e-12);
        assert!((run.kept[[0, 7, 3]] - 2.0 * most(|[a, b, _]| (a - b).abs())).abs() < 1e-12);
    }
}

#[test]
fn an_ordered_lattice_needs_neither_clusters_nor_random_starts() {
    // Just past the window, where a disordered phase would show most.
    let torus = model("torus:16x16", Kind::Potts(5), 1.25);
    let run =
        |update| torus.sampler(update, Scan::Auto).unwrap().0.run(&Settings::seeded(1)).unwrap();
    assert_eq!(torus.sampler(Update::Auto, Scan::Auto).unwrap().1, Method::Metropolis);
    // This open grid is as far past the torus' transition, but most of its weight is disordered.
    assert_eq!(model("grid:16x16", Kind::Potts(65_536), 5.883).starts().len(), 4);
    let [plain, tempered] = [Update::Auto, Update::Only(Method::Tempering)]
        .map(|update| run(update).trusted().unwrap().report.estimate("energy").cloned().unwrap());
    assert!(
        (plain.mean - tempered.mean).abs()
            < 5.5 * plain.mcse.unwrap().hypot(tempered.mcse.unwrap())
    );
}

/// Every state with its log weight and its probability.
fn law(model: &Potts) -> Vec<(Vec<u32>, f64, f64)> {
    let (field, states) = (Field::new(model).unwrap(), Field::states(model).unwrap());
    let z: f64 = states.iter().map(|state| field.log_weight(state).exp()).sum();
    states
        .iter()
        .map(|state| (state.clone(), field.log_weight(state), field.log_weight(state).exp() / z))
        .collect()
}

#[test]
fn one_edge_has_the_correlation_of_its_convention() {
    for (kind, correlation) in [(Kind::Ising, 0.462_117), (Kind::Potts(2), 0.244_919)] {
        let found: f64 = law(&model("path:2", kind, 0.5))
            .iter()
            .map(|(state, _, p)| if state[0] == state[1] { *p } else { -p })
            .sum();
        assert!((found - correlation).abs() < 1e-6);
    }
}

#[track_caller]
fn assert_near(report: &Report, name: &str, exact: f64) {
    let watched = report.estimate(name).map(|summary| (summary.mean, summary.mcse));
    let (mean, mcse) =
        watched.or(report.figure(name).map(|figure| (figure.value, figure.mcse))).unwrap();
    assert_eq!(report.verdict, Ok(()));
    assert!(
        (mean - exact).abs() <= 5.5 * mcse.unwrap_or(0.0) + 1e-9,
        "{name}: {mean} ± {mcse:?} is not {exact}"
    );
}

#[test]
fn samples_and_every_figure_match_enumeration() {
    let cases: Vec<(Potts, f64)> =
        [(Kind::Ising, 0.5), (Kind::Ising, -0.4), (Kind::Potts(3), 0.9), (Kind::Potts(3), -0.6)]
            .into_iter()
            .flat_map(|(kind, beta)| {
                varieties(kind, beta).into_iter().map(move |model| (model, beta))
            })
            .collect();
    cases.par_iter().for_each(|(model, beta)| {
        let (law, wrong, values) =
            (law(model), law(&model.clone().at(1.5 * beta).unwrap()), model.values() as f64);
        let order = |state: &[u32]| {
            (0..3).map(|value| state.iter().filter(|&&found| found == value).count()).max().unwrap()
                as f64
        };
        let m = |power| {
            law.iter()
                .map(|(state, _, p)| {
                    p * ((values * order(state) / 4.0 - 1.0) / (values - 1.0)).powi(power)
                })
                .sum::<f64>()
        };
        let e =
            |power| law.iter().map(|(_, log, p)| p * (-log / beta / 4.0).powi(power)).sum::<f64>();
        for (sampler, _) in METHODS
            .iter()
            .chain(&[Method::Tempering])
            .filter_map(|&method| model.sampler(Update::Only(method), Scan::Auto).ok())
        {
            let sampled = sampler.run(&Settings { ess: 4000.0, ..Settings::seeded(1) }).unwrap();
            assert_near(&sampled.report, "energy", e(1));
            assert_near(&sampled.report, "abs_magnetization", m(1));
            assert_near(&sampled.report, "specific_heat", beta * beta * 4.0 * (e(2) - e(1) * e(1)));
            assert_near(&sampled.report, "susceptibility", beta * 4.0 * (m(2) - m(1) * m(1)));
            assert_near(&sampled.report, "binder_cumulant", 1.0 - m(4) / (3.0 * m(2) * m(2)));
            let mut counts = HashMap::<_, f64>::new();
            sampled
                .into_states()
                .unwrap()
                .take(20_000)
                .for_each(|state| *counts.entry(state.unwrap()).or_default() += 1.0);
            let fits = |law: &[(Vec<u32>, f64, f64)]| {
                let statistic = law
                    .iter()
                    .map(|(state, _, p)| {
                        (counts.get(state).unwrap_or(&0.0) - 2e4 * p).powi(2) / (2e4 * p)
                    })
                    .sum();
                ChiSquared::new(law.len() as f64 - 1.0).unwrap().sf(statistic) > 1e-7
            };
            assert!(fits(&law) && !fits(&wrong), "{model:?}");
        }
    });
}

#[test]
fn a_cold_glass_is_right_by_default() {
    let mut glass = model("torus:4x5", Kind::Ising, 3.0);
    glass.set_random_signs(0).unwrap();
    let edges: Vec<_> = glass.sites().graph().unwrap().edges().collect();
    let gains: Vec<f64> =
        edges.iter().map(|&(a, b)| glass.edge_log_weight([a, b], [0, 0])).collect();
    let (mut z, mut energy, mut magnetization) = (0.0, 0.0, 0.0);
    for state in 0..1_u32 << 20 {
        let sign = |&(a, b): &(usize, usize)| 1.0 - 2.0 * f64::from((state >> a ^ state >> b) & 1);
        let log: f64 = edges.iter().zip(&gains).map(|(edge, gain)| gain * sign(edge)).sum();
        z += log.exp();
        energy -= log.exp() * log / 60.0;
        magnetization += log.exp() * (f64::from(state.count_ones()) / 10.0 - 1.0).abs();
    }
    let report = glass.sample(&Settings::seeded(1)).unwrap().report().clone();
    assert!(report.tempering.is_some());
    assert_near(&report, "energy", energy / z);
    assert_near(&report, "abs_magnetization", magnetization / z);
}

#[test]
fn onsagers_values_and_the_critical_torus() {
    let cases = [
        (0.3, Update::Auto, Method::Metropolis, -0.704_499_070_8, None),
        (0.35, Update::Only(Method::Gibbs), Method::Gibbs, -0.879_806_045_3, None),
        (0.5, Update::Auto, Method::Metropolis, -1.745_564_575_3, Some(0.911_319_377_9)),
        (
            0.6,
            Update::Only(Method::SwendsenWang),
            Method::SwendsenWang,
            -1.909_086_177_7,
            Some(0.973_608_667_4),
        ),
        (0.440_686_793_5, Update::Auto, Method::SwendsenWang, -1.419_076, None),
    ];
    cases.par_iter().for_each(|&(beta, update, expected, energy, magnetization)| {
        let torus = model("torus:128x128", Kind::Ising, beta);
        let (sampler, method) = torus.sampler(update, Scan::Auto).unwrap();
        let report = sampler.run(&Settings::seeded(1)).unwrap().report;
        assert_eq!(method, expected);
        assert_near(&report, "energy", energy);
        magnetization
            .into_iter()
            .for_each(|exact| assert_near(&report, "abs_magnetization", exact));
    });
}

#[test]
fn one_chain_on_a_dense_graph_has_the_exact_energy() {
    for (kind, beta) in [(Kind::Ising, 0.02), (Kind::Potts(3), 0.03)] {
        let ln_z =
            |beta| count(&model("complete:16", kind, beta), &Counting::seeded(1)).unwrap().ln_z();
        let (clique, settings) =
            (model("complete:16", kind, beta), Settings { chains: Some(1), ..Settings::seeded(1) });
        let exact = (ln_z(beta - 1e-5) - ln_z(beta + 1e-5)) / 2e-5 / 16.0;
        assert_near(clique.sample(&settings).unwrap().report(), "energy", exact);
    }
}

#[test]
fn packed_lattices_and_glasses_agree_with_exact_energies() {
    // On a ring this long each edge is independent, whatever the signs.
    let mut glass = model("cycle:3001", Kind::Ising, 0.7);
    glass.set_random_signs(1).unwrap();
    let agree = 1.2_f64.exp() / (1.2_f64.exp() + 7.0);
    for (model, exact) in
        [(glass, -0.7_f64.tanh()), (model("cycle:5001", Kind::Potts(8), 1.2), -agree)]
    {
        let sampler = model.sampler(Update::Only(Method::Metropolis), Scan::Auto).unwrap().0;
        assert_near(&sampler.run(&Settings::seeded(1)).unwrap().report, "energy", exact);
    }
}

#[test]
fn chains_in_one_word_are_independent() {
    // If they shared random bits, their mean would scatter several times more than its error bar.
    // The sum of 100 squared scores leaves this range with probability 1e-6.
    let ring = model("cycle:40", Kind::Ising, 0.3);
    let score = |seed| {
        let report = ring
            .sampler(Update::Auto, Scan::Auto)
            .unwrap()
            .0
            .run(&Settings::seeded(seed))
            .unwrap()
            .report;
        let energy = report.estimate("energy").unwrap();
        ((energy.mean + 0.3_f64.tanh()) / energy.mcse.unwrap()).powi(2)
    };
    assert!(
        (45.0..186.0)
            .contains(&(0..100).into_par_iter().map(score).collect::<Vec<_>>().iter().sum::<f64>())
    );
}

#[test]
fn impossible_models_are_typed_errors() {
    let mut path = model("path:3", Kind::Ising, 1.0);
    assert_eq!(path.pin(0, 10), Err(PottsError::NoSuchValue { value: 10, values: 2 }));
    assert!(matches!(path.set_coupling(0, 2, 1.0), Err(PottsError::NoSuchEdge(..))));
    assert!(matches!(path.set_coupling(0, 1, f64::NAN), Err(PottsError::Number { .. })));
    assert!(path.set_field(0, &[1.0]).is_err() && path.at(f64::INFINITY).is_err());
}
