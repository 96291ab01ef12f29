//! The tuned rules against the law and against known spectra, without sampling.

use models_hardcore::mcmc_kernels::{Audit, SiteGibbs, SiteHastings};
use models_hardcore::mcmc_sites::{self, Field, Graph, SitesError};
use models_hardcore::{Fugacity, HardCore, HardCoreError, Scan, Sites, Update};

fn model(name: &str, lambda: f64) -> HardCore {
    HardCore::on(Sites::named(name, 0).unwrap(), Fugacity::new(lambda).unwrap())
}

fn edges(vertices: usize, edges: &[(usize, usize)]) -> HardCore {
    HardCore::on(
        Graph::from_edges(vertices, edges.iter().copied()).unwrap().into(),
        Fugacity::UNIFORM,
    )
}

fn uneven() -> HardCore {
    let mut model = model("grid:3x4", 0.7);
    model.set_fugacity(1, Fugacity::new(5.0).unwrap()).unwrap();
    model.set_fugacity(6, Fugacity::UNIFORM).unwrap();
    model.pin(4, true).unwrap();
    model.pin(11, false).unwrap();
    model
}

#[test]
fn partition_functions_and_gaps_on_small_grids() {
    for (name, lambda, z, gaps) in [
        ("grid:2x2", 1.0, 7.0, [0.073_223_305, 0.146_446_609, 0.4375]),
        ("grid:3x3", 1.0, 63.0, [0.023_537_453, 0.047_074_906, 0.341_278_415]),
        ("grid:3x3", 2.5, 849.281_25, [0.007_598_341, 0.010_637_678, 0.110_478_846]),
    ] {
        let chains = [
            (Update::Gibbs, Scan::Random),
            (Update::Metropolis, Scan::Random),
            (Update::Gibbs, Scan::Systematic),
        ];
        for ((update, scan), gap) in chains.into_iter().zip(gaps) {
            let audit = model(name, lambda).audit(update, scan).unwrap();
            assert!((audit.ln_z().exp() / z - 1.0).abs() < 1e-13);
            assert!(
                (audit.matrix().spectral_gap().unwrap() - gap).abs() < 1e-9,
                "{name} {update:?} {scan:?}"
            );
            assert!(audit.is_ergodic());
            assert_eq!(audit.is_reversible(), scan == Scan::Random);
        }
    }
}

#[test]
fn independent_sets_are_counted() {
    let counts = [
        ("cycle:5", 11),
        ("petersen", 76),
        ("torus:3x3", 34),
        ("torus:4x4", 743),
        ("king:4x4", 314),
        ("hypercube:3", 35),
    ];
    for (name, count) in counts {
        assert_eq!(Field::states(&model(name, 1.0)).unwrap().len(), count, "{name}");
    }
    assert_eq!(Field::states(&edges(3, &[(0, 1), (1, 0)])).unwrap().len(), 6);
    assert!(
        (model("grid:2x2", 2.0).audit(Update::Auto, Scan::Auto).unwrap().ln_z().exp() - 17.0).abs()
            < 1e-13
    );
}

#[test]
fn the_tuned_rules_are_the_generic_kernels_of_the_law() {
    let same = |a: Audit, b: Audit| {
        (a.matrix().to_array() - b.matrix().to_array()).iter().all(|error| error.abs() < 1e-14)
    };
    for model in [model("petersen", 1.0), model("cycle:5", 2.5), model("grid:2x3", 0.3), uneven()] {
        for scan in [Scan::Random, Scan::Systematic, Scan::Auto] {
            let gibbs =
                mcmc_sites::audit_kernel(&model, || Field::new(&model).map(SiteGibbs), scan)
                    .unwrap();
            assert!(same(model.audit(Update::Gibbs, scan).unwrap(), gibbs));
            let metropolis = mcmc_sites::audit_kernel(
                &model,
                || Field::new(&model).map(SiteHastings::metropolis),
                scan,
            )
            .unwrap();
            assert!(
                scan == Scan::Auto
                    || same(model.audit(Update::Metropolis, scan).unwrap(), metropolis)
            );
        }
    }
}

#[test]
fn the_automatic_scan_is_always_ergodic() {
    let names = [
        "path:1",
        "path:2",
        "grid:2x2",
        "grid:3x3",
        "cycle:6",
        "torus:3x3",
        "complete:4",
        "bipartite:3x4",
        "bipartite:3x0",
    ];
    let models = names.iter().flat_map(|name| {
        [1e-300, 1e-30, 0.5, 0.875, 1.0, 2.5, 1e30].map(|lambda| model(name, lambda))
    });
    for model in models.chain([uneven(), model("torus:4x4", 1.0)]) {
        for update in [Update::Auto, Update::Gibbs, Update::Metropolis] {
            assert!(
                model.audit(update, Scan::Auto).unwrap().is_ergodic(),
                "{update:?} on {model:?}"
            );
        }
    }
}

#[test]
fn reducible_chains_are_refused_and_the_audit_shows_why() {
    let refused = |model: &HardCore, scan| {
        matches!(model.sampler(Update::Metropolis, scan), Err(HardCoreError::Reducible(_)))
    };
    let grid = model("grid:3x3", 1.0);
    let audit = grid.audit(Update::Metropolis, Scan::Systematic).unwrap();
    assert!(audit.is_invariant() && audit.classes().iter().all(|class| class.closed));
    assert_eq!(audit.classes().len(), 17);
    assert!(refused(&grid, Scan::Systematic) && !refused(&grid, Scan::Random));

    let apart = edges(4, &[]);
    assert_eq!(apart.audit(Update::Metropolis, Scan::Random).unwrap().classes()[0].period, 2);
    assert!(refused(&apart, Scan::Random));
}

#[test]
fn the_metropolis_sweeps_that_are_not_refused_are_ergodic_on_every_graph_of_five_vertices() {
    let pairs: Vec<(usize, usize)> = (0..5).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    for chosen in 0..1 << pairs.len() {
        let edges = pairs
            .iter()
            .enumerate()
            .filter(|(bit, _)| chosen >> bit & 1 == 1)
            .map(|(_, &pair)| pair);
        let sites = Sites::from(Graph::from_edges(5, edges).unwrap());
        for lambda in [0.5, 2.0] {
            let model = HardCore::on(sites.clone(), Fugacity::new(lambda).unwrap());
            assert!(model.audit(Update::Metropolis, Scan::Systematic).unwrap().is_ergodic());
        }
    }
}

#[test]
fn impossible_models_are_typed_errors() {
    for lambda in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert!(Fugacity::new(lambda).is_err());
    }
    let mut path = model("path:3", 1.0);
    path.pin(0, true).unwrap();
    assert_eq!(path.pin(1, true), Err(HardCoreError::AdjacentPins("0".into(), "1".into())));
    assert_eq!(path.pin(3, false), Err(SitesError::NoSuchNode("3".into()).into()));
    let looped = petgraph::graph::UnGraph::<(), ()>::from_edges([(0, 1), (1, 1)]);
    assert_eq!(HardCore::new(&looped, Fugacity::UNIFORM).unwrap_err(), SitesError::Loop(1).into());
    for name in ["grid:5x5", "torus:30000x30000"] {
        assert!(model(name, 1.0).audit(Update::Auto, Scan::Auto).is_err());
    }
}
